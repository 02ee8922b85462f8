"""Site folders: adding one, and keeping its shadow index current."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mirror_gui.app.app import App
from mirror_gui.errors import UsageError
from mirror_gui.index.folder.serving import own_address
from mirror_gui.index.url_mapper import is_disk_path
from mirror_gui.links.addresses import host_of, origin_of, path_of, typed_address
from mirror_gui.links.media import HTML, XHTML
from mirror_gui.local_paths import typed_path
from mirror_gui.model.plan import Repair
from mirror_gui.model.site import Site, Source
from mirror_gui.model.tree import INDEX_PAGES
from mirror_gui.moves.history import UNFINISHED, PlanHistory, remembered_moves
from mirror_gui.moves.notices.drafts import draft_change_notices
from mirror_gui.progress import Monitor
from mirror_gui.store.nodes import Status
from mirror_gui.store.shadow_index import ShadowIndex

if TYPE_CHECKING:  # the engine is imported where it is used, so that the window's tabs open without it
    from mirror_gui.index.folder.indexer import Refreshed
    from mirror_gui.index.folder.walk import Contents
    from mirror_gui.moves.apply.session import MoveSession

# Within one process, a job waits for the watcher's refresh instead of being told that the site is busy.
_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True, slots=True)
class IndexReport:
    files: int
    pages: int
    read: int  # files that were read this time
    changed: bool
    state: str  # the same for two reports only if the folder is
    broken_links: int
    unreadable: tuple[str, ...]
    noticed: tuple[Repair, ...]  # moved outside the app, and not yet repaired or dismissed
    recovered: tuple[str, ...]  # what was done about an interrupted plan, in words
    notices: int  # drafted for those who asked to hear of changes
    found_address: str = ""  # worked out from the site's own links this time, and stored


def add_site_folder(
    app: App, folder: Path, address: str = "", aliases: Sequence[str] = (), name: str = ""
) -> Site:
    """Gives the site that the folder already is, if any. The index is built by `refresh_index`."""
    from mirror_gui.app.sites import salvaged

    folder = typed_path(folder).resolve()
    if known := app.sites.at_folder(folder):
        return _site_folder(known)
    if not folder.is_dir():
        advice = (
            "Choose the folder that holds the site's pages. If it is on a drive or a share, connect that."
        )
        raise UsageError(f"There is no folder {folder}.", advice)
    if app.home.resolve().is_relative_to(folder):
        advice = "Choose the folder that holds only the site's pages."
        raise UsageError(f"{folder} holds Site Mirror's own data.", advice)
    name = app.sites.unique_name(name or folder.name or str(folder))
    site = served_at(
        Site(app.sites.new_id(), name, Source.FOLDER, "", str(folder), interval_minutes=0), address, aliases
    )
    return app.sites.add(salvaged(app, site))


def set_addresses(app: App, site: Site, address: str, aliases: Sequence[str]) -> Site:
    """Where the folder is served, and the other names of that host or paths to that folder."""
    site = served_at(_site_folder(site), address, aliases)
    return app.sites.update(site.id, address=site.address, scope=site.scope)


def refresh_index(app: App, site: Site, monitor: Monitor) -> IndexReport:
    """Brings a site folder's index up to date, reading only the files that changed."""
    with open_session(app, _site_folder(site), monitor) as (session, recovered):
        opened = session.site
        session, contents, refreshed = refresh_with_address(app, session)
        index, found_address = (
            ShadowIndex(session.store.database),
            session.site.address * (session.site != opened),
        )
        site = session.site
        failed = [each.path for each in index.troubled() if each.path and each.status is Status.SAVED]
        return IndexReport(
            files=len(contents.stamps),
            pages=index.count_files(HTML, XHTML),
            read=refreshed.read,
            changed=refreshed.changed,
            state=contents.state,
            broken_links=len(index.broken_links()),
            unreadable=tuple(sorted([*contents.unreadable, *failed])),
            noticed=tuple(session.history.noticed()),
            recovered=tuple(recovered),
            notices=draft_change_notices(session.store.folder, site),
            found_address=found_address,
        )


def refresh_with_address(app: App, session: "MoveSession") -> tuple["MoveSession", "Contents", "Refreshed"]:
    """Refreshes a site folder's index. One with no address is given the one that its own links show."""
    contents, refreshed = session.refresh()
    if refreshed.changed and not session.site.address:
        known = ShadowIndex(session.store.database).addresses()
        outside = (each.address for each in known if each.status is Status.OUTSIDE)
        if address := own_address(outside, contents.tree, contents.root):
            stored = app.sites.get(session.site.id)
            session = replace(session, site=set_addresses(app, stored, address, stored.scope.aliases))
            contents, refreshed = session.refresh()
    return session, contents, refreshed


@contextmanager
def open_session(
    app: App, site: Site, monitor: Monitor, to_write: bool = False
) -> Iterator[tuple["MoveSession", list[str]]]:
    """Holds the site, after dealing with any interrupted plan; also gives what was done about that."""
    from mirror_gui.moves.apply.recovery import recover
    from mirror_gui.moves.apply.session import MoveSession

    turn = _turns[site.id]
    while not turn.acquire(timeout=0.1):
        monitor.report("Waiting for other work on this site")
    with ExitStack() as held:
        held.callback(turn.release)
        if not site.address:  # it may have been worked out since the caller read the site
            site = served_at(site, app.sites.get(site.id).address, site.scope.aliases)
        history = held.enter_context(PlanHistory(app.site_folder(site)))
        needs_copy = site.is_mirrored and (to_write or history.plans(*UNFINISHED))
        job = held.enter_context(app.job(site, monitor)) if needs_copy else None
        store = job.store if job else held.enter_context(app.locked(site))
        session = MoveSession(site, store, history, monitor, app.clock, job, partial(_moves_in, app))
        yield session, recover(session)


def _moves_in(app: App, folder: str) -> list[tuple[str, str]]:
    site = app.sites.at_folder(Path(folder))
    return remembered_moves(app.site_folder(site)) if site else []


def _site_folder(site: Site) -> Site:
    if site.is_mirrored:
        headline = f"{site.folder} is the copy of “{site.name}”, not a site folder."
        raise UsageError(headline, "Its links are indexed whenever it is synced.")
    return site


def served_at(site: Site, address: str, aliases: Sequence[str]) -> Site:
    """The site with these addresses, which are not stored."""
    origin = top = ""
    if address.strip():
        typed = typed_address(address)
        folder, _, last = path_of(typed).rpartition("/")
        origin = origin_of(typed)
        top = origin + (folder if last.lower() in ("", *INDEX_PAGES) else f"{folder}/{last}") + "/"
    names = [each.strip() for each in aliases if each.strip()]
    hosts = (each if is_disk_path(each) else host_of(typed_address(each)) for each in names)
    return replace(
        site, address=top, scope=replace(site.scope, origin=origin, aliases=tuple(dict.fromkeys(hosts)))
    )
