"""First start, the frame round the tabs, settings and menus."""

import threading
from collections.abc import Iterator

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QDialog, QWidget

from mirror_gui.app import folders, sites
from mirror_gui.app.status import update_status
from mirror_gui.errors import Outcome
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.frame.site_list import ALL_SITES
from mirror_gui.ui.frame.window import MainWindow
from mirror_gui.ui.settings.dialogs import SettingsDialog
from tests.support.server import LoopbackSite, Reply, page
from tools.screenshots.stage import Stage

Scenes = Iterator[tuple[str, QWidget]]


def scenes(stage: Stage) -> Scenes:
    with LoopbackSite() as server:
        links = "".join(f'<a href="/prices/{number}.html">{number}</a>' for number in range(6))
        server.routes |= {f"/prices/{number}.html": page(f"Item {number}") for number in range(6)}
        server.routes |= {"/": page(links, title="Price list"), "/prices/": page(links, title="Price list")}
        server.routes["/staff/"] = Reply(status=401, headers={"WWW-Authenticate": "Basic"})
        yield from _first_start(stage, server)
        yield from _frame(stage, server)
        yield from _dialogs(stage)


def _first_start(stage: Stage, server: LoopbackSite) -> Scenes:
    window = stage.window()
    assert window.add_page
    form = window.add_page.website
    yield "start", window
    for name, address in (("question", "prices/"), ("password", "staff/"), ("failing", "no-such-page")):
        form.address.clear()
        form.address.setText(server.url + address)
        yield f"start-{name}", window
    form.address.clear()
    form.more.toggle.click()
    yield "start-options", window
    window.add_page.switch_button.click()
    yield "start-folder", window


def _frame(stage: Stage, server: LoopbackSite) -> Scenes:
    app = stage.workspace.app
    sample = stage.sample()
    yield "frame-sample", stage.window(sample)
    (stage.folder / "prices").mkdir()
    (stage.folder / "prices" / "index.html").write_text("An older copy")
    prices = sites.add_site(
        app, sites.look_at(app, server.url, Monitor()).choices[0], str(stage.folder / "prices")
    )
    stage.sync(prices)
    window = stage.window(prices)
    yield "frame-failing", window
    window.banner.buttons[0].click()
    stage.settle()
    yield "frame-notice", window
    server.routes = {"/": page("Closed", title="Price list")}
    stage.sync(prices)
    yield "frame-held", window
    yield from _site_folder(stage)
    stage.edit_sample()
    stage.sync(sample)
    yield "frame", stage.window(sample)
    yield from _working(stage, sample, window)
    update_status(app, sample, outcome=Outcome.OFFLINE)
    yield "frame-offline", stage.window(sample)
    window.show_site(ALL_SITES)
    yield "overview", window
    for name, opener in (
        ("digest", window.overview.digest_button),
        ("travel-all", window.overview.travel_button),
    ):
        opener.click()
        yield from _dialog(name, window)
    window.show_guide()
    yield from _dialog("guide", window)
    window.begin_adding()
    yield "frame-adding", window


def _site_folder(stage: Stage) -> Scenes:
    root = stage.folder / "Intranet"
    (root / "staff").mkdir(parents=True)
    (root / "index.html").write_text('<title>Intranet</title><a href="staff/phones.html">Phones</a>')
    (root / "staff" / "phones.html").write_text('<title>Phones</title><a href="../index.html">Home</a>')
    site = folders.add_site_folder(stage.workspace.app, root)
    window, news = stage.window(site, "links"), stage.running.states.folder_news
    stage.wait_until(lambda: site.id in news)
    (root / "staff").rename(root / "people")
    stage.wait_until(lambda: news[site.id].noticed)
    yield "frame-folder", window
    window.site_actions.edit(site)
    yield from _dialog("settings-folder", window)


def _working(stage: Stage, site: Site, window: MainWindow) -> Scenes:
    release = threading.Event()

    def work(monitor: Monitor) -> None:
        for done in (300, 412):
            monitor.report("Downloading", done, 1173)
            monitor.sleep(2.5)
        release.wait()

    task = stage.workspace.start(site, "Syncing", work)
    stage.is_held = True
    stage.wait_until(lambda: task.progress.done == 412)
    try:
        yield "frame-working", window
    finally:
        release.set()
        stage.is_held = False


def _dialogs(stage: Stage) -> Scenes:
    site = stage.sample()
    window = stage.window(site)
    menus = {"more": window.header.more_menu, "options": window.app_menu, "tray": stage.running.tray.menu}
    for name, menu in menus.items():
        menu.popup(QPoint())
        yield f"menu-{name}", menu
        menu.close()
    settings = SettingsDialog(stage.workspace, site, window)
    settings.rules.exclude.setPlainText("/news/")
    stage.wait_until(lambda: settings.preview.buttons)
    for position, name in enumerate(("general", "rules", "copy", "connection")):
        settings.tabs.setCurrentIndex(position)
        yield f"settings-{name}", settings
    settings.close()
    window.site_actions.remove(site)
    yield from _dialog("remove", window)


def _dialog(name: str, window: QWidget) -> Scenes:
    dialog = next(each for each in window.findChildren(QDialog) if each.isVisible())
    yield name, dialog
    dialog.close()
