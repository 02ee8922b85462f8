"""One file's links, the report on a site, and exports of what the shadow index knows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.errors import UsageError
from mirror_gui.index.addresses import PublicSite, is_index_page, require_address
from mirror_gui.index.file_links import FileLinks, links_of_file
from mirror_gui.index.graph import build_graph
from mirror_gui.index.report import build_report
from mirror_gui.index.suggestions import with_suggestions
from mirror_gui.model.exports import Export
from mirror_gui.model.findings import HEADINGS, Report, by_target
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.moves.exports.listings import Listed, castlist, inventory, shadow_records, sitemap_files
from mirror_gui.moves.exports.writer import ExportWriter, csv_bytes
from mirror_gui.moves.history import PlanHistory, remembered_moves
from mirror_gui.moves.notices.register import Register
from mirror_gui.progress import Monitor
from mirror_gui.store.nodes import Status
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore

_STATUS_WORDS = {Status.SAVED: "exists", Status.NEW: "not checked"}


@contextmanager
def viewing(app: App, site: Site) -> Iterator[tuple[PublicSite, SiteStore]]:
    """Opens one state of the site's index for reading, and takes no lock."""
    moves = remembered_moves(app.site_folder(site))
    with app.reading(site) as store:
        index = ShadowIndex(store.database)
        index.begin_snapshot()
        public = PublicSite(site, index, moves)
        public.require_files()
        yield public, store


def file_links(app: App, site: Site, path: str, monitor: Monitor) -> FileLinks:
    """What links to a file, and where it links. `path` may be a folder with an index page, or an address."""
    registered = Register(app.site_folder(site)).all()
    with viewing(app, site) as (public, store):
        return links_of_file(public, store, public.require(path), registered, monitor)


def site_report(app: App, site: Site, monitor: Monitor) -> Report:
    registered = {link.our_path for link in Register(app.site_folder(site)).all()}
    with viewing(app, site) as (public, store):
        return _with_broken_targets(app, build_report(public, store, registered, monitor), public)


def _with_broken_targets(app: App, report: Report, public: PublicSite) -> Report:
    folder = app.site_folder(public.site)
    with PlanHistory(folder) as history:
        moves = dict(remembered_moves(folder)) | {move.old: move.new for move in history.noticed()}
    return replace(
        report, broken_targets=with_suggestions(by_target(report.broken), Tree(public.files), moves)
    )


def export_report(
    app: App, site: Site, report: Report, file: Path, monitor: Monitor, *, overwrite: bool = False
) -> Export:
    """Saves a report as CSV. Like each export, it needs `overwrite` to replace what it did not write."""
    header = ("Problem", "Page", "Line", "Link", "Target", "Details", "Redirects")
    rows = (
        (HEADINGS[problem], path, line or "", link, target, detail, " → ".join(chain))
        for problem, path, line, link, target, detail, chain in report.findings
    )
    ExportWriter(app.site_folder(site), monitor, overwrite).write_file(file, csv_bytes(header, rows))
    return Export(file, 1, len(report.findings))


def export_links(app: App, site: Site, file: Path, monitor: Monitor, *, overwrite: bool = False) -> Export:
    """Saves all links as CSV: one row for each file and each target that it links to."""
    rows = []
    with viewing(app, site) as (public, store):
        index = ShadowIndex(store.database)
        for done, (path, source) in enumerate(public.files.items(), 1):
            monitor.report("Listing links", done, len(public.files))
            for target, status in index.links_from(path).items():
                rows.append((path, source.title, target, _STATUS_WORDS.get(status, status.value)))
    data = csv_bytes(("Page", "Title", "Links to", "Target"), rows)
    ExportWriter(app.site_folder(site), monitor, overwrite).write_file(file, data)
    return Export(file, 1, len(rows))


def export_sitemap(app: App, site: Site, file: Path, monitor: Monitor, *, overwrite: bool = False) -> Export:
    """Saves a sitemap. Past 50,000 pages `file` becomes an index of numbered files beside it."""
    public, listed = _inventory(app, site, monitor)
    pages = [
        page._replace(address=page.address.rpartition("/")[0] + "/")
        if _answers_for_folder(public, page)
        else page
        for page in listed
        if page.kind == "html" and page.address.startswith(public.root)
    ]
    files = sitemap_files(pages, file.name, public.root)
    ExportWriter(app.site_folder(site), monitor, overwrite).write(file.name, file.parent, files)
    notes = (f"Put all {len(files)} files at the top of the site, {public.root}.",) if len(files) > 1 else ()
    return Export(file, len(files), len(pages), notes)


def export_castlist(app: App, site: Site, file: Path, monitor: Monitor, *, overwrite: bool = False) -> Export:
    _, listed = _inventory(app, site, monitor)
    ExportWriter(app.site_folder(site), monitor, overwrite).write_file(file, castlist(listed))
    return Export(file, 1, len(listed))


def export_shadow_web(
    app: App, site: Site, folder: Path, monitor: Monitor, *, overwrite: bool = False
) -> Export:
    outside = Register(app.site_folder(site)).all()
    with viewing(app, site) as (public, store):
        monitor.report("Listing links")
        records = shadow_records(build_graph(public, store, monitor), outside)
    # A record has the very name of its file, so here not even the user's word will do.
    place = folder.resolve()
    for other in app.sites.all():
        top = Path(other.folder).resolve()
        holds_site = top.is_relative_to(place) and any((place / path).is_relative_to(top) for path in records)
        if place.is_relative_to(top) or holds_site:
            headline = f"The records would land among the files of “{other.name}”."
            raise UsageError(headline, "Choose a folder of their own, outside the site.")
    ExportWriter(app.site_folder(site), monitor, overwrite).write("shadow web", folder, records)
    return Export(folder, len(records), len(records))


def _inventory(app: App, site: Site, monitor: Monitor) -> tuple[PublicSite, list[Listed]]:
    require_address(site)
    with viewing(app, site) as (public, store):
        return public, inventory(public, store, monitor)


def _answers_for_folder(public: PublicSite, page: Listed) -> bool:
    """Whether a page is listed under its folder's address. A mirrored page keeps its live address."""
    if public.site.is_mirrored or not is_index_page(page.path):
        return False
    return public.find(page.path.rpartition("/")[0] + "/") == page.path
