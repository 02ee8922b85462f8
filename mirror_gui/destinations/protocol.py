"""What a backend provides: a Place says where a copy is, and opens the Destination that holds its files."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self

from mirror_gui.errors import BusyError
from mirror_gui.links.paths import ancestors_of
from mirror_gui.progress import Monitor

if TYPE_CHECKING:
    from mirror_gui.fetch.auth import ProxyPasswords

SAVED_MEANWHILE = "Someone changed it during the sync. The next sync keeps their version."


def other_writer(label: str) -> BusyError:
    return BusyError(
        f"Another computer or user is syncing the copy in {label} at the same time.",
        "This run has left the copy to that one. Keep the site in Site Mirror in one place only.",
    )


class Found(NamedTuple):
    stamp: str  # changes whenever the file does, and is cheap to get
    online_only: bool = False  # a placeholder: reading it would download it


class Upload(NamedTuple):
    path: str
    source: str  # a file; making a Path for each of a first copy takes as long as renaming it
    digest: str  # SHA-256 of `source`; a destination raises ContentLost if the bytes do not match
    size: int


@dataclass(frozen=True, slots=True)
class Delivery:
    """One publish. Its steps are done in this order, so that the copy has no dead link at any moment."""

    new: Sequence[Upload] = ()
    replaced: Sequence[Upload] = ()
    start_page: Sequence[Upload] = ()
    removed: Mapping[str, str] = field(default_factory=dict)  # path → digest, which lets a move be seen

    @property
    def uploads(self) -> list[Upload]:
        return [*self.new, *self.replaced, *self.start_page]

    @property
    def in_the_way(self) -> list[str]:
        """Removals that cannot wait: a restore may want a file where a folder now is, or the reverse."""
        files = {upload.path for upload in self.new} if self.removed else set()
        folders = {folder for path in files for folder in ancestors_of(path)}
        return [path for path in self.removed if path in folders or not files.isdisjoint(ancestors_of(path))]


@dataclass(slots=True)
class Receipt:
    """What a delivery did. It is filled in on the way, so it is true even after an exception."""

    stamps: dict[str, str] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)
    refused: dict[str, str] = field(default_factory=dict)  # path → why, in plain words

    @property
    def overtaken(self) -> set[str]:
        """The paths that were refused because someone has saved a file there since it was looked at."""
        return {path for path, why in self.refused.items() if why == SAVED_MEANWHILE}


class Destination(Protocol):
    """Reads and writes the files of one copy. Paths are relative and use "/".

    Methods raise MirrorError for what the user can mend, and Cancelled.
    One serves one job: `read` and `holds` need not notice what others have done since the last survey.
    """

    @property
    def label(self) -> str:
        """The place, as the user knows it."""

    @property
    def shared(self) -> bool:
        """Whether another computer may be writing here too."""

    def check_writable(self) -> None:
        """Fails early, leaving nothing behind, if a copy could not be written here."""

    def survey(self, known: Sequence[str] = ()) -> dict[str, Found]:
        """Every file that is there; none if the place does not exist.

        A file that stands for one of the `known` paths under another Unicode form is listed as that path.
        """

    def read(self, path: str) -> bytes | None:
        """A small file, or None if it is not there."""

    def write(self, path: str, data: bytes) -> None:
        """Replaces a small file at once, creating the place if need be."""

    def fetch(self, path: str, into: Path) -> None:
        """Copies a file out."""

    def holds(self, path: str, digest: str, stored: Path) -> bool:
        """Whether the file has this SHA-256. `stored` has those bytes, if it exists."""

    def locked(self) -> AbstractContextManager[None]:
        """Keeps other writers out where the place can. Raises BusyError if one is at work."""

    def prepare(self, upload: Upload) -> None:
        """A file of a first copy is ready while others still download. `tidy` must follow."""

    def tidy(self) -> None:
        """Removes what this run, or a killed one, prepared and did not deliver."""

    def deliver(self, delivery: Delivery, receipt: Receipt, monitor: Monitor) -> None:
        """Writes and removes files, and notes each in the receipt.

        No file is ever seen half written. If a new file is refused, nothing after that step is done;
        if any file is refused, nothing is removed. A file that someone has saved since it was last
        surveyed, compared or fetched is refused as SAVED_MEANWHILE.
        """


class SingleFiles(Protocol):
    """Small files in a folder that holds more than a copy. It may be vast, so it is never listed."""

    def read(self, path: str) -> bytes | None: ...

    def write(self, path: str, data: bytes) -> None: ...

    def delete(self, path: str) -> None:
        """Deletes a file, if it is there."""


class SecretStore(Protocol):
    """Where a backend finds its credentials."""

    home: Path  # the data folder, in which a backend may keep a cache
    allows_ambient_credentials: bool  # those of the environment, of profiles and of a metadata service
    proxy_passwords: "ProxyPasswords | None"

    def has(self, name: str) -> bool: ...

    def get(self, name: str) -> str | None: ...


@dataclass(frozen=True)
class Place(ABC):
    """Where a copy is kept. Making one touches neither the disk nor the network."""

    # A backend in the table gives these two.
    service: ClassVar[str]  # ends "This copy is kept only in …"
    example: ClassVar[str]  # a whole place, as the user would write it

    label: str  # the one spelling under which it is stored and shown, with its scheme

    @classmethod
    @abstractmethod
    def parse(cls, typed: str) -> Self:
        """Tidies what the user wrote after the scheme. Raises UsageError if it cannot hold a copy."""

    @property
    def key(self) -> str:
        """A value that is equal for two labels of one place."""
        return self.label

    @property
    def name(self) -> str:
        """Its own folder's name."""
        return (self.local_folder or PurePosixPath(self.label)).name

    @property
    def parent(self) -> Self | None:
        """The place that holds it, unless that is the top of a disk or a service."""
        if folder := self.local_folder:
            return type(self)(str(folder.parent)) if folder.parent.name else None
        above = self.label.rpartition("/")[0]
        return type(self)(above) if above.partition(":")[2].strip("/") else None

    @property
    def local_folder(self) -> Path | None:
        """The copy's folder, or None if it is not on this computer."""
        return None

    @property
    @abstractmethod
    def web_address(self) -> str:
        """Where the owner sees the copy in a browser."""

    @abstractmethod
    def open(self, secrets: SecretStore, monitor: Monitor) -> Destination:
        """Returns a destination for one job."""

    def single_files(self, secrets: SecretStore, monitor: Monitor) -> SingleFiles | None:
        """Opens a service's folder for the page that the copies in it share. None if it can have none."""
        return None
