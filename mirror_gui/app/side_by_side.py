"""One page to open, with one search, for the copies that stand in one folder."""

import hashlib
import logging
from collections.abc import Set

from mirror_gui.app.app import App
from mirror_gui.destinations.backends import destination_at, place_at
from mirror_gui.destinations.dropbox_client import client_around
from mirror_gui.destinations.protocol import Destination, Place, SingleFiles
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.offline.reader.files import FACTS, SHARED_LIST, SHARED_PAGE, data_of, data_script
from mirror_gui.offline.reader.page import reader_page
from mirror_gui.progress import Monitor
from mirror_gui.store.jsonfile import JsonFile

log = logging.getLogger(__name__)
_OURS = b'<meta name="generator" content="Site Mirror">'


def update_shared_page(app: App, site: Site, monitor: Monitor) -> None:
    """Writes or removes the page beside the site's copy. The copy itself does not depend on it."""
    parent = place_at(site.folder).parent
    if parent is None or app.sites.at_folder(parent.label):
        return
    names = app.folders_beside(site)
    try:
        if parent.local_folder:
            _update_on_disk(app, parent, names, monitor)
        else:
            _update_in_the_cloud(app, parent, names, monitor)
    except (MirrorError, OSError) as error:
        log.warning("The page for all sites could not be written: %s", error)


def _update_on_disk(app: App, parent: Place, names: Set[str], monitor: Monitor) -> None:
    folder = parent.local_folder
    assert folder
    if (client := client_around(folder)) and client.team_space == folder:
        return  # the top of a team space is the whole company's
    listed = _names_in((folder / SHARED_LIST).read_bytes()) if (folder / SHARED_LIST).exists() else set()
    if len(there := {name for name in names | listed if (folder / name / FACTS).exists()}) > 1:
        _write(destination_at(parent.label, app.secrets, monitor), there)
    elif listed:
        if (folder / SHARED_PAGE).exists() and _OURS in (folder / SHARED_PAGE).read_bytes():
            (folder / SHARED_PAGE).unlink()
        (folder / SHARED_LIST).unlink()


def _update_in_the_cloud(app: App, parent: Place, names: Set[str], monitor: Monitor) -> None:
    """Remembers what it wrote, so that an idle hour asks the service nothing more."""
    written = JsonFile(app.home / "shared-pages.json")
    before = written.get(parent.key)
    if before == _state(names) or not (before or len(names) > 1):
        return
    if (files := parent.single_files(app.secrets, monitor)) is None:
        return
    listed = _names_in(files.read(SHARED_LIST) or b"")  # another computer may keep some
    there = {name for name in names | listed if files.read(f"{name}/{FACTS}") is not None}
    if len(there) > 1:
        _write(files, there)
    elif listed:
        if _OURS in (files.read(SHARED_PAGE) or b""):
            files.delete(SHARED_PAGE)
        files.delete(SHARED_LIST)
    written.set(parent.key, _state(names & there))


def _state(names: Set[str]) -> str:
    return hashlib.sha256(_page() + data_script(sorted(names))).hexdigest()


def _write(files: Destination | SingleFiles, names: Set[str]) -> None:
    page = files.read(SHARED_PAGE)
    if page is None or _OURS in page:
        if page != _page():
            files.write(SHARED_PAGE, _page())
        if files.read(SHARED_LIST) != (listing := data_script(sorted(names))):
            files.write(SHARED_LIST, listing)


def _page() -> bytes:
    return reader_page("All sites", is_shared=True)


def _names_in(listing: bytes) -> set[str]:
    try:
        names = {name for name in data_of(listing) if isinstance(name, str)}
    except (ValueError, TypeError):
        return set()
    return {name for name in names if name.strip(".") and not {"/", "\\"} & set(name)}
