"""Where copies are kept: how a place is spelt, and the destination that stands for it.

A place is a folder on this computer, or "dropbox:/path" for one that is reached through Dropbox's API.
"""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import platformdirs

from mirror_gui.app.dropbox.account import connect, records_folder
from mirror_gui.app.secrets import Secrets
from mirror_gui.destinations.dropbox_client import dropbox_around
from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.destinations.protocol import Destination
from mirror_gui.errors import UsageError
from mirror_gui.links.names import is_portable
from mirror_gui.progress import Monitor

if TYPE_CHECKING:
    from mirror_gui.app.app import App

DROPBOX = "dropbox:"
FOLDER_FOR_COPIES = "Site Mirror"
_EXAMPLE = f"{DROPBOX}/{FOLDER_FOR_COPIES}/Media Kit"
# scheme://… or user@host:…. One letter before the colon is a drive.
_REMOTE = re.compile(r"([a-z][a-z0-9+.-]+:)[/\\]|[^\s/\\@]+@[\w.-]+:", re.IGNORECASE)


def place_of(folder: str | Path) -> str:
    """The one spelling under which a place is stored."""
    text = str(folder).strip()
    if not text or "\0" in text:
        raise UsageError("No folder was given.", "Say where the copy should be kept.")
    if (path := api_path(text)) is not None:
        return DROPBOX + _tidied(path)
    if remote := _REMOTE.match(text):
        kind = f"that begins with “{remote[1]}”" if remote[1] else "on another computer"
        advice = f"Give a folder on this computer or on a connected drive, or one such as {_EXAMPLE}"
        raise UsageError(f"Site Mirror cannot keep files in a place {kind}.", advice)
    try:
        return str(Path(text).expanduser().resolve())
    except (RuntimeError, OSError) as error:  # "~nobody", or links that go round in a circle
        raise UsageError(f"“{text}” does not lead to a folder.", "Check its spelling.", str(error)) from None


def api_path(place: str) -> str | None:
    """None for a place on this computer."""
    return place[len(DROPBOX) :] if place[: len(DROPBOX)].lower() == DROPBOX else None


def local_folder(place: str) -> Path | None:
    """None for a copy that is not on this computer."""
    return Path(place) if api_path(place) is None else None


def path_in_dropbox(place: str) -> str | None:
    """Such as "/Site Mirror/Media Kit", for either kind of place. None if it is not in Dropbox."""
    if (folder := local_folder(place)) is None:
        return api_path(place)
    top = dropbox_around(folder)
    return "/" + "/".join(folder.relative_to(top).parts) if top else None


def is_in_dropbox(place: str) -> bool:
    return path_in_dropbox(place) is not None


def web_address(place: str) -> str:
    """Where the owner of a copy in Dropbox sees it in a browser."""
    return "https://www.dropbox.com/home" + quote(path_in_dropbox(place) or "")


def suggested_folder(app: "App", name: str, parent: Path | None = None) -> Path:
    """A folder that is not in use, named after the site."""
    parent = parent or platformdirs.user_documents_path() / FOLDER_FOR_COPIES
    folders = (parent / each for each in _folder_names(name))
    return next(folder for folder in folders if not (folder.exists() or app.sites.at_folder(folder)))


def suggested_api_path(app: "App", name: str) -> str:
    """One that no site on this computer uses. Dropbox is not asked."""
    taken = {(api_path(site.folder) or "").casefold() for site in app.sites.all()}
    paths = (f"/{FOLDER_FOR_COPIES}/{each}" for each in _folder_names(name))
    return next(path for path in paths if path.casefold() not in taken)


def destination_at(place: str, secrets: Secrets, monitor: Monitor | None = None) -> Destination:
    if (path := api_path(place)) is None:
        return FolderDestination(Path(place), shared=is_in_dropbox(place))
    from mirror_gui.destinations.dropbox_api.destination import DropboxDestination

    return DropboxDestination(connect(secrets, monitor or Monitor()), path, records_folder(secrets.home))


def name_for_disk(site_name: str, longest: int, otherwise: str) -> str:
    """A site's name as every system accepts it for a file or folder."""
    words = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', " ", site_name).split()
    name = " ".join(words)[:longest].strip(". ")
    return name if is_portable(name) else otherwise


def _folder_names(site_name: str) -> Iterator[str]:
    stem = name_for_disk(site_name, 50, "Site")
    return (f"{stem} {number}" if number > 1 else stem for number in itertools.count(1))


def _tidied(path: str) -> str:
    parts = [part.strip() for part in unicodedata.normalize("NFC", path).replace("\\", "/").split("/")]
    if not any(parts):
        raise UsageError("The copy needs a folder of its own in Dropbox.", f"Write it as {_EXAMPLE}")
    if bad := next((part for part in parts if part and not is_portable(part)), None):
        advice = 'Leave out < > : " | ? * and a full stop at the end, and keep it short.'
        raise UsageError(f"“{bad}” cannot be the name of a folder in Dropbox.", advice)
    return "/" + "/".join(filter(None, parts))
