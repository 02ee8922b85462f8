"""Changes, Problems, History and Ready to travel."""

import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mirror_gui.app import folders, sites
from mirror_gui.model.site import CopyRules, Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.preview.browser import FILES
from mirror_gui.ui.preview.change_preview import Pane
from mirror_gui.ui.travel import TravelDialog
from tests.support.server import LoopbackSite, Reply, page
from tools.screenshots.stage import Stage

Scenes = Iterator[tuple[str, QWidget]]
DRAWING_SECONDS = 4


def scenes(stage: Stage) -> Scenes:
    sample = stage.sample()
    yield from _changes(stage, sample)
    yield from _history(stage, sample)
    yield from travel(stage, sample, "travel-ready")
    with LoopbackSite() as server:
        yield from _troubled_site(stage, server)
    with LoopbackSite() as server:
        yield from _closed_site(stage, server)
    yield from _site_folder(stage)


def _changes(stage: Stage, site: Site) -> Scenes:
    window = stage.window(site, "changes")
    browser = window.tab("changes").browser
    stage.edit_sample()
    stage.workspace.check(site)
    stage.settle()
    browser.select("rates/index.html")
    wait_for_the_page(stage)
    yield "changes-waiting", window
    stage.sync(site)
    browser.preview.panes.setCurrentIndex(Pane.FIXES)
    yield "changes-link-fixes", window
    browser.views.setCurrentIndex(FILES)
    browser.select("pictures/cover.png")
    yield "changes-picture", window
    stage.edit_sample()
    stage.sync(site)
    browser.select("index.html")
    browser.preview.panes.setCurrentIndex(Pane.PAGE)
    wait_for_the_page(stage)
    yield "changes-page", window


def wait_for_the_page(stage: Stage) -> None:
    stage.settle()
    drawn_at = time.monotonic() + DRAWING_SECONDS
    stage.wait_until(lambda: time.monotonic() > drawn_at)


def _history(stage: Stage, site: Site) -> Scenes:
    window = stage.window(site, "history")
    yield "history", window
    window.tab("history").changes_button.click()
    yield "history-comparing", window


def travel(stage: Stage, site: Site, name: str) -> Scenes:
    dialog = TravelDialog(stage.workspace, site, stage.window(site))
    dialog.open()
    yield name, dialog
    dialog.close()


def _troubled_site(stage: Stage, server: LoopbackSite) -> Scenes:
    app = stage.workspace.app
    app.limits = replace(app.limits, attempts=1)
    names = ("Prices", "Dealers", "Warranty", "Brochures", "Spare parts")
    menu = "".join(f'<a href="{name.lower()[:5]}.html">{name}</a>' for name in names)
    server.routes["/"] = page(menu, title="Price list")
    extras = (
        '<a href="old-offer.html">Offer</a><a href="/logout">Out</a><img src="http://127.0.0.2:1/logo.png">'
    )
    server.routes |= {f"/{name.lower()[:5]}.html": page(name + extras, title=name) for name in names}
    chosen = sites.look_at(app, server.url, Monitor()).choices[0]
    site = sites.add_site(app, chosen, str(stage.folder / "Price list"), rules=CopyRules(this_host_only=True))
    for tab in ("changes", "problems", "history"):
        yield f"{tab}-empty", stage.window(site, tab)
    stage.sync(site)
    (Path(site.folder) / "price.html").write_text("My own notes", encoding="utf-8")
    server.routes["/deale.html"] = Reply(status=500)
    stage.sync(site)
    window = stage.window(site, "problems")
    causes = window.tab("problems").causes
    causes.setCurrentRow(next(row for row, group in causes.groups.items() if group.key == "site:not-found"))
    yield "problems", window
    yield from travel(stage, site, "travel-out-of-date")

    server.routes["/"] = page("Closed for repairs", title="Price list")
    stage.sync(site)
    yield "problems-held", stage.window(site, "problems")
    server.routes["/"] = page("", fault="stall")
    stage.is_held = True
    yield from travel(stage, site, "travel-checking")
    stage.is_held = False
    stage.settle()
    shutil.rmtree(site.folder)
    yield from travel(stage, site, "travel-not-ready")
    yield "problems-error", stage.window(site, "problems")


def _closed_site(stage: Stage, server: LoopbackSite) -> Scenes:
    menu = "".join(f'<a href="{name}.html">{name}</a>' for name in ("leave", "expenses", "safety", "phones"))
    server.routes["/"] = page(menu, '<meta name="robots" content="nofollow">', title="Handbook")
    chosen = sites.look_at(stage.workspace.app, server.url, Monitor()).choices[0]
    site = sites.add_site(stage.workspace.app, chosen, str(stage.folder / "Handbook"))
    stage.sync(site)
    yield "pages-missing", stage.window(site, "history")
    yield "problems-pages-missing", stage.window(site, "problems")
    yield from travel(stage, site, "travel-pages-missing")


def _site_folder(stage: Stage) -> Scenes:
    root = stage.folder / "Intranet"
    root.mkdir()
    links = ("About.html", "forms/leave.pdf", "phone-list.html", "about.html#team")
    (root / "index.html").write_text("\n".join(f'<a href="{each}">x</a>' for each in links), encoding="utf-8")
    for name in ("about.html", "party-2019.html"):
        (root / name).write_text("<title>Staff</title>", encoding="utf-8")
    site = folders.add_site_folder(stage.workspace.app, root)
    folders.refresh_index(stage.workspace.app, site, Monitor())
    yield "problems-site-folder", (window := stage.window(site, "problems"))
    causes = window.tab("problems").causes
    causes.setCurrentRow(max(causes.groups))
    yield "problems-other-sites", window
