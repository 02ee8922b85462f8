"""Where copies are kept, as the window and the command line need to know it."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from mirror_gui.destinations.backends import parse_place, place_at, remote_examples
from mirror_gui.destinations.dropbox_client import dropbox_around, is_running
from mirror_gui.links.names import name_for_disk
from mirror_gui.model.site import Site

if TYPE_CHECKING:
    from mirror_gui.app.app import App

FOLDER_FOR_COPIES = "Site Mirror"


def place_of(typed: str | Path) -> str:
    """The one spelling under which a place is stored."""
    return parse_place(typed).label


def place_help() -> str:
    """What may be written where a place is asked for."""
    return f"a folder, or a place such as {remote_examples()}"


def local_folder(place: str) -> Path | None:
    """The copy's folder, or None if it is not on this computer."""
    return place_at(place).local_folder


def web_address(place: str) -> str:
    """Where the owner of a copy sees it in a browser."""
    return place_at(place).web_address


def is_dropbox_running_for(sites: Iterable[Site]) -> dict[str, bool]:
    """By id, for the copies that are in a Dropbox folder: whether its program is there to pass them on."""
    folders = {site.id: local_folder(site.folder) for site in sites if site.is_mirrored}
    inside = [site_id for site_id, folder in folders.items() if folder and dropbox_around(folder)]
    return dict.fromkeys(inside, is_running()) if inside else {}


def suggested_folder(app: "App", name: str, parent: Path | None = None) -> Path:
    """A folder that is not in use, named after the site."""
    parent = parent or platformdirs.user_documents_path() / FOLDER_FOR_COPIES
    folders = (parent / each for each in folder_names(name))
    return next(folder for folder in folders if not (folder.exists() or app.sites.at_folder(folder)))


def folder_names(site_name: str) -> Iterator[str]:
    """Yields "Name", "Name 2", "Name 3" and so on."""
    stem = name_for_disk(site_name, 50, "Site")
    return (f"{stem} {number}" if number > 1 else stem for number in itertools.count(1))
