"""Looks for a copy whose folder someone has moved or renamed."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.app.places import local_folder
from mirror_gui.destinations.dropbox_client import dropbox_around
from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.sync.manifest import MANIFEST, read_manifest

MOST_FOLDERS = 20_000


def find_moved_copy(app: App, site: Site, monitor: Monitor) -> Path | None:
    """Looks through the Dropbox that held it, or else through the folder that did."""
    folder = local_folder(site.folder)
    if folder is None or os.path.exists(folder / MANIFEST):
        return None
    waiting = deque([dropbox_around(folder) or folder.parent])
    for _ in range(MOST_FOLDERS):
        monitor.check()
        if not waiting:
            break
        here = waiting.popleft()
        with suppress(OSError, MirrorError):
            if not (here / MANIFEST).exists():
                waiting += (Path(each) for each in os.scandir(here) if _may_hold_it(each))
            elif (manifest := read_manifest(FolderDestination(here), site)) and manifest.site.id == site.id:
                return None if app.sites.at_folder(here) else here
    return None


def _may_hold_it(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not entry.name.startswith(".")
