"""One page to open, with one search, for the copies that stand in one folder."""

import hashlib
import logging
from collections.abc import Set

from mirror_gui.app.app import App
from mirror_gui.destinations.backends import destination_at, place_at
from mirror_gui.destinations.protocol import Place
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
        elif len(names) > 1:
            _update_in_the_cloud(app, parent, names, monitor)
    except (MirrorError, OSError) as error:
        log.warning("The page for all sites could not be written: %s", error)


def _update_on_disk(app: App, parent: Place, names: Set[str], monitor: Monitor) -> None:
    folder = parent.local_folder
    assert folder
    listed = _names_in((folder / SHARED_LIST).read_bytes()) if (folder / SHARED_LIST).exists() else set()
    if len(there := {name for name in names | listed if (folder / name / FACTS).exists()}) > 1:
        _write(app, parent, there, monitor)
    elif listed:
        if (folder / SHARED_PAGE).exists() and _OURS in (folder / SHARED_PAGE).read_bytes():
            (folder / SHARED_PAGE).unlink()
        (folder / SHARED_LIST).unlink()


def _update_in_the_cloud(app: App, parent: Place, names: Set[str], monitor: Monitor) -> None:
    """Remembers what it wrote, so that an idle hour asks the service nothing more."""
    written = JsonFile(app.home / "shared-pages.json")
    wanted = hashlib.sha256(_page() + data_script(sorted(names))).hexdigest()
    if written.get(parent.key) != wanted:
        listed = destination_at(parent.label, app.secrets, monitor).read(SHARED_LIST)
        _write(app, parent, names | _names_in(listed or b""), monitor)  # another computer may keep some
        written.set(parent.key, wanted)


def _write(app: App, parent: Place, names: Set[str], monitor: Monitor) -> None:
    destination = destination_at(parent.label, app.secrets, monitor)
    page = destination.read(SHARED_PAGE)
    if page is None or _OURS in page:
        if page != _page():
            destination.write(SHARED_PAGE, _page())
        if destination.read(SHARED_LIST) != (listing := data_script(sorted(names))):
            destination.write(SHARED_LIST, listing)


def _page() -> bytes:
    return reader_page("All sites", is_shared=True)


def _names_in(listing: bytes) -> set[str]:
    try:
        return {name for name in data_of(listing) if isinstance(name, str) and not {"/", "\\"} & set(name)}
    except (ValueError, TypeError):
        return set()
