"""The few pictures that the docs show. None may give away a path or a port of this computer."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from mirror_gui.app import sites
from mirror_gui.model.plan import Move
from mirror_gui.model.site import CopyRules, Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.travel import TravelDialog
from tests.support.server import LoopbackSite, page
from tools.screenshots.scenes.move import add_intranet
from tools.screenshots.scenes.review import wait_for_the_page
from tools.screenshots.stage import Stage

Scenes = Iterator[tuple[str, QWidget]]
SIZE = (1100, 680)
_PRICE_LIST = {
    "Prices": '<form action="https://shop.example/order" method="post"></form>',
    "Dealers": '<a href="https://maps.example/dealers">Map</a>',
    "Brochures": '<iframe src="https://video.example/embed/tour"></iframe>',
    "Warranty": "",
    "Delivery": "",
}


def scenes(stage: Stage) -> Scenes:
    window = stage.window()
    assert window.add_page
    window.add_page.website.place.set_place("~/Documents/Site Mirror/Media kit")
    yield "first-start", window
    sample = stage.sample()
    yield from _sample(stage, sample)

    tab = stage.window(add_intranet(stage), "move").tab("move")
    tab.draft.add([Move("handbook", "people/handbook")])
    stage.settle()
    tab.select("people/handbook")
    yield "move", window
    with LoopbackSite() as server:
        yield from _price_list(stage, server)


def _sample(stage: Stage, site: Site) -> Scenes:
    stage.edit_sample()
    stage.sync(site)
    window = stage.window(site, "changes")
    window.banner.hide()  # The offer to edit the sample, which no real site has.
    window.tab("changes").browser.select("rates/index.html")
    wait_for_the_page(stage)
    yield "main-window", window
    site_map = stage.window(site, "map").tab("map")
    site_map.go_to(next(card.goal for card in site_map.canvas.drawing.view.cards if card.folder == "news"))
    yield "map", window
    for _ in range(2):
        stage.edit_sample()
        stage.sync(site)
    stage.window(site, "history").banner.hide()
    yield "history", window


def _price_list(stage: Stage, server: LoopbackSite) -> Scenes:
    app = stage.workspace.app
    menu = "".join(f'<a href="{name.lower()}.html">{name}</a>' for name in _PRICE_LIST)
    for name, body in _PRICE_LIST.items():
        server.routes[f"/{name.lower()}.html"] = page(name + body, title=name)
    server.routes["/"] = page(menu, title="Price list")
    chosen = sites.look_at(app, server.url, Monitor()).choices[0]
    site = sites.add_site(app, chosen, str(stage.folder / "Price list"), rules=CopyRules(this_host_only=True))
    stage.sync(site)
    dialog = TravelDialog(stage.workspace, site, stage.window(site))
    dialog.open()
    yield "ready-to-travel", dialog
    dialog.close()
    server.routes = {"/": page("Closed for repairs", title="Price list")}
    stage.sync(site)
    yield "held-sync", stage.window(site, "problems")
