"""A place in Dropbox, written "dropbox:/path". Only opening one loads the SDK."""

import unicodedata
from pathlib import Path
from typing import Self
from urllib.parse import quote

from mirror_gui.destinations.protocol import Destination, Place, SecretStore
from mirror_gui.errors import UsageError
from mirror_gui.links.names import is_portable
from mirror_gui.progress import Monitor

PREFIX = "dropbox:"


class DropboxPlace(Place):
    service = "Dropbox"
    example = f"{PREFIX}/Site Mirror/Media Kit"

    @classmethod
    def parse(cls, typed: str) -> Self:
        parts = [part.strip() for part in unicodedata.normalize("NFC", typed).replace("\\", "/").split("/")]
        if not any(parts):
            raise UsageError("The copy needs a folder of its own in Dropbox.", f"Write it as {cls.example}")
        if bad := next((part for part in parts if part and not is_portable(part)), None):
            advice = 'Leave out < > : " | ? * and a full stop at the end, and keep it short.'
            raise UsageError(f"“{bad}” cannot be the name of a folder in Dropbox.", advice)
        return cls(f"{PREFIX}/" + "/".join(filter(None, parts)))

    @property
    def path(self) -> str:
        return self.label[len(PREFIX) :]

    @property
    def key(self) -> str:
        return self.label.casefold()

    @property
    def web_address(self) -> str:
        return "https://www.dropbox.com/home" + quote(self.path)

    def open(self, secrets: SecretStore, monitor: Monitor) -> Destination:
        from mirror_gui.destinations.dropbox_api.connection import connect
        from mirror_gui.destinations.dropbox_api.destination import DropboxDestination

        return DropboxDestination(connect(secrets, monitor), self.path, records_folder(secrets.home))


def records_folder(home: Path) -> Path:
    """The cache of listings and unfinished uploads. Losing it costs only time."""
    return home / "dropbox-records"
