"""Places in Dropbox, written "dropbox:/path" or "dropbox-team:/path". Only opening one loads the SDK."""

import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

from mirror_gui.destinations.protocol import Destination, Place, SecretStore, SingleFiles
from mirror_gui.errors import UsageError
from mirror_gui.links.names import is_portable
from mirror_gui.progress import Monitor

if TYPE_CHECKING:
    from mirror_gui.destinations.dropbox_api.connection import Connection


class DropboxPlace(Place):
    """A path from the account's own folder, which in a team is the member's."""

    service = "Dropbox"
    prefix = "dropbox:"
    example = f"{prefix}/Site Mirror/Media Kit"
    _on_the_web = "https://www.dropbox.com/home"

    @classmethod
    def parse(cls, typed: str) -> Self:
        parts = [part.strip() for part in unicodedata.normalize("NFC", typed).replace("\\", "/").split("/")]
        if not any(parts):
            raise UsageError("The copy needs a folder of its own in Dropbox.", f"Write it as {cls.example}")
        if bad := next((part for part in parts if part and not is_portable(part)), None):
            advice = 'Leave out < > : " | ? * and a full stop at the end, and keep it short.'
            raise UsageError(f"“{bad}” cannot be the name of a folder in Dropbox.", advice)
        return cls(f"{cls.prefix}/" + "/".join(filter(None, parts)))

    @property
    def path(self) -> str:
        return self.label[len(self.prefix) :]

    @property
    def key(self) -> str:
        return self.label.casefold()

    @property
    def web_address(self) -> str:
        return self._on_the_web + quote(self.path)

    def open(self, secrets: SecretStore, monitor: Monitor) -> Destination:
        from mirror_gui.destinations.dropbox_api.destination import DropboxDestination

        return DropboxDestination(
            self.label, self.connect(secrets, monitor), self.path, records_folder(secrets.home)
        )

    def single_files(self, secrets: SecretStore, monitor: Monitor) -> SingleFiles:
        from mirror_gui.destinations.dropbox_api.single_files import DropboxFiles

        return DropboxFiles(self.connect(secrets, monitor), self.path)

    def connect(self, secrets: SecretStore, monitor: Monitor) -> "Connection":
        """A connection on which `path` means this place."""
        from mirror_gui.destinations.dropbox_api.connection import connect

        return connect(secrets, monitor, isinstance(self, TeamSpacePlace))


class TeamSpacePlace(DropboxPlace):
    """A path from the top of a team space, where the team folders are."""

    prefix = "dropbox-team:"
    example = f"{prefix}/Sales/Media Kit"
    _on_the_web = "https://www.dropbox.com/work"


def records_folder(home: Path) -> Path:
    """The cache of listings and unfinished uploads. Losing it costs only time."""
    return home / "dropbox-records"
