"""Links and Map: on the sample site, and on a site folder with broken links and orphans."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from mirror_gui.app.folders import add_site_folder, refresh_index
from mirror_gui.moves.notices.register import NewLink, Register
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.links.tab import LinksTab, Show
from mirror_gui.ui.tabs.map.tab import MapTab
from tools.screenshots.stage import Stage

_DEPARTMENTS = {
    "people": ("Holidays", "Pay dates", "Parental leave", "Training", "Pensions"),
    "sales": ("Price list", "Discounts", "Regions", "Contracts"),
    "office": ("Parking", "Canteen menu", "Meeting rooms", "First aid"),
    "computers": ("Passwords", "Printers", "Working from home"),
}


def scenes(stage: Stage) -> Iterator[tuple[str, QWidget]]:
    app, sample = stage.workspace.app, stage.sample()
    yield "links", stage.window(sample, "links")
    window = stage.window(sample, "map")
    yield "map", window
    links, site_map = window.tab("links"), window.tab("map")
    assert isinstance(links, LinksTab) and isinstance(site_map, MapTab)
    site_map.select("rates/index.html")
    yield "map-page", window

    folder = stage.folder / "Intranet"
    folder.mkdir()
    intranet = add_site_folder(app, folder)
    yield "links-empty", stage.window(intranet, "links")
    yield "map-empty", stage.window(intranet, "map")

    for path, text in _intranet():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    refresh_index(app, intranet, Monitor())
    outside = NewLink("https://partner.example/suppliers", "sales/price-list.html", "web@partner.example")
    Register(app.site_folder(intranet)).add([outside])
    stage.workspace.site_changed.emit(intranet.id)
    yield "map-problems", window
    site_map.select("sales/price-list.html")
    yield "map-page-problems", window
    stage.window(intranet, "links")
    links.filter.setCurrentIndex(Show.BROKEN)
    yield "links-broken", window


def _intranet() -> Iterator[tuple[str, str]]:
    menu = ["index.html", *(f"{department}/index.html" for department in _DEPARTMENTS)]

    def page(title: str, *targets: str) -> str:
        links = (f'<a href="/{target}">More</a>' for target in (*menu, *targets))
        return "\n".join([f"<title>{title} | Intranet</title>", *links])

    yield "index.html", page("Welcome", "office/canteen-menu.html", "people/holidays.html")
    yield "archive/party.html", page("Summer party")
    yield "archive/move.html", page("The office move", "office/parking.html")
    for department, titles in _DEPARTMENTS.items():
        paths = [f"{department}/{title.lower().replace(' ', '-')}.html" for title in titles]
        yield f"{department}/index.html", page(department.title(), *paths)
        for title, path in zip(titles, paths, strict=True):
            related = {
                "sales": ("sales/price-list.html", "sales/discounts.html", "sales/last-year.pdf"),
                "people": ("computers/passwords.html",),
                "computers": ("office/meeting-rooms.html", "people/training.html"),
            }
            yield path, page(title, *related.get(department, ()))
