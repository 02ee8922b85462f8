"""Outside sites: the register of who links in, and notices that they send us."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mirror_gui.app.core import App
from mirror_gui.app.folders import refresh_index
from mirror_gui.app.moving import make_plan
from mirror_gui.app.reports import viewing
from mirror_gui.errors import UsageError
from mirror_gui.moves.outside.csv_import import HEADER, read_csv
from mirror_gui.moves.outside.entries import checked_links
from mirror_gui.moves.outside.following import dead_links, steps_for
from mirror_gui.moves.outside.importing import BadRow
from mirror_gui.moves.outside.notice_xml import IncomingNotice, read_notice
from mirror_gui.moves.outside.register import OutsideLink, Register
from mirror_gui.moves.outside.shadow_import import is_shadow_record, read_shadow_record, read_shadow_web
from mirror_gui.moves.outside.watch import draft_change_notices
from mirror_gui.moves.plan import Plan
from mirror_gui.moves.reports.spreadsheet import csv_bytes
from mirror_gui.moves.reports.writing import Export, ExportWriter
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site import MEGABYTE, Site

LARGEST_FILE_MEGABYTES = 50


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    already_known: int
    bad_rows: tuple[BadRow, ...]  # left out; the good ones are in


@dataclass(frozen=True, slots=True)
class NoticePlan:
    notice: IncomingNotice
    plan: Plan
    dead_links: tuple[tuple[str, str], ...]  # (our page, their removed address): only a person can mend these


def outside_links(app: App, site: Site) -> list[OutsideLink]:
    return Register(app.site_folder(site)).all()


def add_outside_link(
    app: App, site: Site, their_page: str, our_page: str, email: str = "", *, wants_changes: bool = False
) -> list[OutsideLink]:
    """One link for each address in `email`. Adding a known link again sets its `wants_changes`."""
    with viewing(app, site) as (public, _):
        links = checked_links(public, their_page, our_page, email, wants_changes)
    added = Register(app.site_folder(site)).add(links)
    draft_change_notices(app.site_folder(site), site)  # notes how the page reads today
    return [link for link, _ in added]


def remove_outside_links(app: App, site: Site, ids: Iterable[int]) -> list[OutsideLink]:
    return Register(app.site_folder(site)).remove(ids)


def import_outside_links(
    app: App, site: Site, source: Path, monitor: Monitor, *, our_page: str = ""
) -> Imported:
    """From a CSV file, a folder of shadow records, or one record, whose page `our_page` may name."""
    with viewing(app, site) as (public, _):
        if source.is_dir():
            reading = read_shadow_web(source, public, monitor)
        elif is_shadow_record(data := _read(source)):
            reading = read_shadow_record(data, source, our_page, public)
        else:
            reading = read_csv(data, source.name, public, monitor)
    added = sum(is_new for _, is_new in Register(app.site_folder(site)).add(reading.links))
    draft_change_notices(app.site_folder(site), site)
    return Imported(added, len(reading.links) - added, tuple(reading.bad_rows))


def export_outside_links(
    app: App, site: Site, file: Path, monitor: Monitor, *, overwrite: bool = False
) -> Export:
    """As CSV that can be imported again."""
    rows = [
        (link.their_page, link.our_path, link.email, "yes" if link.wants_changes else "no")
        for link in outside_links(app, site)
    ]
    ExportWriter(app.site_folder(site), monitor, overwrite).write_file(file, csv_bytes(HEADER, rows))
    return Export(file, 1, len(rows))


def plan_from_notice(app: App, site: Site, file: Path, monitor: Monitor) -> NoticePlan:
    """`file` is the XML of another site's notice, or the .eml that carries it. Nothing is changed."""
    notice = read_notice(_read(file), file.name)
    if site.is_mirrored:
        advice = "Pass the notice on to whoever looks after the website."
        raise UsageError(f"“{site.name}” is a copy, so its links cannot be changed here.", advice)
    refresh_index(app, site, monitor)
    with viewing(app, site) as (public, store):
        if own := next((old for old, _ in notice.moves if public.is_ours(old)), None):
            raise UsageError(
                f"The notice speaks of this site's own page {own}.", "Use it on a site that links here."
            )
        index = ShadowIndex(store.database)
        steps, dead = steps_for(notice, index), dead_links(notice, index)
    return NoticePlan(notice, make_plan(app, site, steps, monitor) if steps else Plan(site.id, ()), dead)


def _read(file: Path) -> bytes:
    try:
        if file.stat().st_size > LARGEST_FILE_MEGABYTES * MEGABYTE:
            raise UsageError(f"{file} is larger than {LARGEST_FILE_MEGABYTES} MB.", "Is it the right file?")
        return file.read_bytes()
    except OSError as error:
        advice = "Check its name, and close it in any other program."
        raise UsageError(f"{file} could not be read: {error.strerror}.", advice, str(error)) from error
