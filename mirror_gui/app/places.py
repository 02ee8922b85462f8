"""Where copies are kept: how a place is spelt, and the destination that stands for it."""

from pathlib import Path

from mirror_gui.app.secrets import Secrets
from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.destinations.protocol import Destination
from mirror_gui.errors import UsageError


def place_of(folder: str | Path) -> str:
    """The one spelling under which a place is stored."""
    if not str(folder).strip() or "\0" in str(folder):
        raise UsageError("No folder was given.", "Say where the copy should be kept.")
    return str(Path(str(folder).strip()).expanduser().resolve())


def local_folder(place: str) -> Path | None:
    """None for a copy that is not on this computer."""
    return Path(place)


def destination_at(place: str, secrets: Secrets) -> Destination:
    return FolderDestination(Path(place))
