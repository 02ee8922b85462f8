"""Where copies are kept: how a place is spelt, and the destination that stands for it.

A place is a folder on this computer, or "dropbox:/path" for one that is reached through Dropbox's API.
"""

import unicodedata
from pathlib import Path
from urllib.parse import quote

from mirror_gui.app.dropbox_account import connect, records_folder
from mirror_gui.app.secrets import Secrets
from mirror_gui.destinations.dropbox_client import ClientFolder, client_folders, dropbox_around
from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.destinations.protocol import Destination
from mirror_gui.errors import UsageError
from mirror_gui.links.names import is_portable
from mirror_gui.progress import Monitor

__all__ = [
    "DROPBOX",
    "ClientFolder",
    "api_path",
    "client_folders",
    "destination_at",
    "is_in_dropbox",
    "local_folder",
    "path_in_dropbox",
    "place_of",
    "web_address",
]

DROPBOX = "dropbox:"
_EXAMPLE = f"{DROPBOX}/Site Mirror/Media Kit"


def place_of(folder: str | Path) -> str:
    """The one spelling under which a place is stored."""
    text = str(folder).strip()
    if not text or "\0" in text:
        raise UsageError("No folder was given.", "Say where the copy should be kept.")
    if (path := api_path(text)) is not None:
        return DROPBOX + _tidied(path)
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


def destination_at(place: str, secrets: Secrets, monitor: Monitor | None = None) -> Destination:
    if (path := api_path(place)) is None:
        return FolderDestination(Path(place), shared=is_in_dropbox(place))
    from mirror_gui.destinations.dropbox_api.destination import DropboxDestination

    return DropboxDestination(connect(secrets, monitor or Monitor()), path, records_folder(secrets.home))


def _tidied(path: str) -> str:
    parts = [part.strip() for part in unicodedata.normalize("NFC", path).replace("\\", "/").split("/")]
    if not any(parts):
        raise UsageError("The copy needs a folder of its own in Dropbox.", f"Write it as {_EXAMPLE}")
    if bad := next((part for part in parts if part and not is_portable(part)), None):
        advice = 'Leave out < > : " | ? * and a full stop at the end, and keep it short.'
        raise UsageError(f"“{bad}” cannot be the name of a folder in Dropbox.", advice)
    return "/" + "/".join(filter(None, parts))
