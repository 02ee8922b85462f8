"""The table from scheme to backend. A place without a scheme is a folder on this computer."""

import re
from pathlib import Path

from mirror_gui.destinations.dropbox_api.place import DropboxPlace, TeamSpacePlace
from mirror_gui.destinations.folder import FolderPlace
from mirror_gui.destinations.protocol import Destination, Place, SecretStore
from mirror_gui.destinations.s3.place import S3Place
from mirror_gui.errors import UsageError
from mirror_gui.progress import Monitor

BACKENDS: dict[str, type[Place]] = {
    "dropbox": DropboxPlace,
    "dropbox-team": TeamSpacePlace,
    "s3": S3Place,
}

# scheme://… or user@host:…. One letter before the colon is a drive.
_REMOTE = re.compile(r"([a-z][a-z0-9+.-]+:)[/\\]|[^\s/\\@]+@[\w.-]+:", re.IGNORECASE)


def parse_place(typed: str | Path) -> Place:
    """Reads a place as the user wrote it. Raises UsageError if no copy can be kept there."""
    text = str(typed).strip()
    if not text or "\0" in text:
        raise UsageError("No folder was given.", "Say where the copy should be kept.")
    _refuse_unknown_scheme(text)
    backend, rest = _split(text)
    return backend.parse(rest)


def place_at(label: str) -> Place:
    """The place that a stored label stands for."""
    backend, _ = _split(label)
    return backend(label)


def destination_at(label: str, secrets: SecretStore, monitor: Monitor | None = None) -> Destination:
    """Opens the place that a stored label stands for."""
    _refuse_unknown_scheme(label)  # a newer version may have stored it
    return place_at(label).open(secrets, monitor or Monitor())


def remote_examples() -> str:
    """An example of each backend's places, for help and advice."""
    return " or ".join(backend.example for backend in BACKENDS.values())


def _split(text: str) -> tuple[type[Place], str]:
    scheme, colon, rest = text.partition(":")
    backend = BACKENDS.get(scheme.lower()) if colon else None
    return (backend, rest) if backend else (FolderPlace, text)


def _refuse_unknown_scheme(text: str) -> None:
    if _split(text)[0] is FolderPlace and (remote := _REMOTE.match(text)):
        kind = f"that begins with “{remote[1]}”" if remote[1] else "on another computer"
        advice = f"Give a folder on this computer or on a connected drive, or one such as {remote_examples()}"
        raise UsageError(f"Site Mirror cannot keep files in a place {kind}.", advice)
