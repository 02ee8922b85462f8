"""The sign-in window, on the sample site."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from mirror_gui.ui.browser.sign_in import open_sign_in
from mirror_gui.ui.proxy_dialog import ProxySignInDialog
from tools.screenshots.stage import Stage


def scenes(stage: Stage) -> Iterator[tuple[str, QWidget]]:
    site, loaded = stage.sample(), []
    window = open_sign_in(stage.workspace, site.address, site, None, lambda _: None)
    assert window
    window.view.loadFinished.connect(loaded.append)
    stage.wait_until(lambda: loaded)
    yield "sign-in", window
    window.done_button.click()
    yield "sign-in-unfinished", window
    window.prompt.ask("https://staff.example.com", "https://staff.example.com")
    window.banner.hide()
    yield "sign-in-password", window
    window.close()
    stage.workspace.app.proxy_sign_ins.note_wanted("proxy.example.com:8080")
    dialog = ProxySignInDialog(stage.workspace, None)
    dialog.open()
    yield "sign-in-proxy", dialog
    dialog.close()
