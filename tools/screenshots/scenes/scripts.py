"""Pages that fail in the copy, a page that scripts build, and the browser's settings."""

import sys
import time
from collections.abc import Iterator
from unittest.mock import patch

from PySide6.QtWidgets import QWidget

from mirror_gui.app import sites
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.preview.change_preview import Pane
from mirror_gui.ui.settings.dialogs import SettingsDialog
from tests.support.failing_site import FAILING_SITE
from tests.support.server import LoopbackSite, Reply, page
from tools.screenshots.scenes.review import DRAWING_SECONDS, travel
from tools.screenshots.stage import Stage

Scenes = Iterator[tuple[str, QWidget]]


def scenes(stage: Stage) -> Scenes:
    for part in (_failing, _built, _no_browser):
        with LoopbackSite() as server:
            yield from part(stage, server)


def _synced(stage: Stage, server: LoopbackSite, name: str) -> Site:
    chosen = sites.look_at(stage.workspace.app, server.url, Monitor()).choices[0]
    site = sites.add_site(stage.workspace.app, chosen, str(stage.folder / name))
    stage.sync(site)
    return site


def _failing(stage: Stage, server: LoopbackSite) -> Scenes:
    server.routes |= FAILING_SITE
    site = _synced(stage, server, "Pumps")
    yield "problems-failing-pages", stage.window(site, "problems")
    yield from travel(stage, site, "travel-failing-pages")
    signed_in = stage.workspace.app.sites.update(site.id, username="ann")
    settings = SettingsDialog(stage.workspace, signed_in, stage.window(site))
    settings.tabs.setCurrentIndex(2)
    yield "settings-copy-signed-in", settings
    settings.close()


def _price_page(price: int) -> Reply:
    markup = f"<h1>Prices</h1><p>The garden pump costs ${price}, with delivery and two years of service.</p>"
    body = f"<main></main><script>document.querySelector('main').innerHTML = '{markup}'</script>"
    return page(body, title="Prices")


def _built(stage: Stage, server: LoopbackSite) -> Scenes:
    server.routes["/"] = _price_page(549)
    site = _synced(stage, server, "Prices")
    server.routes["/"] = _price_page(560)
    stage.sync(site)
    window = stage.window(site, "changes")
    yield "changes-built-wording", window
    window.tab("changes").browser.preview.panes.setCurrentIndex(Pane.PAGE)
    stage.settle()
    drawn_at = time.monotonic() + DRAWING_SECONDS
    stage.wait_until(lambda: time.monotonic() > drawn_at)
    yield "changes-built-page", window
    yield from travel(stage, site, "travel-tried")


def _no_browser(stage: Stage, server: LoopbackSite) -> Scenes:
    server.routes["/"] = page("<p>Open daily.</p><script>self.visits = 1</script>", title="Gardens")
    with patch.object(sys, "executable", str(stage.folder / "no-such-python")):
        site = _synced(stage, server, "Gardens")
        yield from travel(stage, site, "travel-no-browser")
        server.routes["/"] = page("<main></main><script>draw()</script>", title="Gardens")
        yield "problems-no-browser", stage.window(_synced(stage, server, "Blank"), "problems")
