"""What is known of one file in a copy, and the changes between two states of a copy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from mirror_gui.links.media import is_page


class FileRecord(NamedTuple):
    """One file of a copy. Stored as a JSON list in this order, so new fields go last and have a default."""

    path: str
    digest: str  # of the bytes in the copy
    size: int
    address: str = ""  # empty for a file that the app made, such as the start page
    media_type: str = ""
    title: str = ""
    original: str = ""  # digest of the bytes as fetched; empty in a copy that was taken over
    charset: str = ""
    listed_id: str = ""
    listed_date: str = ""
    uses_runtime: bool = False
    shown: str = ""  # digest of a snapshot that is in it, or that it is
    remade_from: str = ""  # digest of a file that held the same, as an earlier release fixed it

    @property
    def is_page(self) -> bool:
        return bool(self.address) and is_page(self.media_type)


Snapshot = dict[str, FileRecord]
Delta = Mapping[str, FileRecord | None]  # None: the path is removed


def site_files(snapshot: Snapshot) -> Snapshot:
    """The site's own files, without those that the app made."""
    return {path: record for path, record in snapshot.items() if record.address}


def delta_between(old: Snapshot, new: Snapshot) -> dict[str, FileRecord | None]:
    delta: dict[str, FileRecord | None] = {path: None for path in old if path not in new}
    delta.update((path, record) for path, record in new.items() if old.get(path) != record)
    return delta


def with_delta(snapshot: Snapshot, delta: Delta) -> Snapshot:
    return {path: record for path, record in {**snapshot, **delta}.items() if record}


class ChangeKind(StrEnum):
    NEW = "new"
    STALE = "stale"
    MOVED = "moved"
    REMOVED = "removed"
    RELINKED = "relinked"  # the same on the site, but something that it links to came, moved or went


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    record: FileRecord  # as it is now, or as it last was if it is removed
    old: FileRecord | None = None

    @property
    def differs(self) -> bool:
        """Whether the change alters the copy.

        False for a page that has a new date in the castlist and the same content.
        """
        return self.kind is not ChangeKind.STALE or self.old is None or self.old.digest != self.record.digest


def changes_between(old: Snapshot, new: Snapshot) -> list[Change]:
    """Changes to the site's own files, by kind and then by path."""
    gone = {path: record for path, record in old.items() if record.address and not _holds(new, path)}
    gone_by_identity = {
        identity: record for record in gone.values() for identity in (record.address, record.listed_id)
    }
    changes = []
    for path, record in new.items():
        if not record.address:
            continue
        if not _holds(old, path):
            earlier = gone_by_identity.get(record.listed_id or record.address)
            earlier = earlier or gone_by_identity.get(record.address)
            moved = earlier and gone.pop(earlier.path, None)
            changes.append(Change(ChangeKind.MOVED if moved else ChangeKind.NEW, record, moved))
            continue
        before = old[path]
        if before.digest not in (record.digest, record.remade_from):
            same_original = (before.original, before.shown) == (record.original, record.shown)
            changes.append(Change(ChangeKind.RELINKED if same_original else ChangeKind.STALE, record, before))
        elif before.listed_date and record.listed_date and before.listed_date != record.listed_date:
            changes.append(Change(ChangeKind.STALE, record, before))
    changes += [Change(ChangeKind.REMOVED, record, record) for record in gone.values()]
    order = list(ChangeKind)
    return sorted(
        changes, key=lambda each: (order.index(each.kind), not each.record.is_page, each.record.path)
    )


def _holds(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot and bool(snapshot[path].address)


@dataclass(frozen=True, slots=True)
class Layout:
    moves: tuple[tuple[str, str], ...] = ()  # (old, new) files or folders, oldest first
    forwards: tuple[tuple[str, str], ...] = ()  # (old path, address key) of each forwarding page
    # (address key, new path) of each file of a move that has not wholly landed. Any run completes it.
    moving: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    def place(self, path: str) -> str:
        for old, new in self.moves:
            old, new = old.rstrip("/"), new.rstrip("/")
            if path == old or path.startswith(old + "/"):
                path = (new + path[len(old) :]).lstrip("/")
        return path

    def renames_in(self, published: Snapshot) -> dict[str, str]:
        """The new path of each published file that has yet to move."""
        places = dict(self.moving)
        wanted = ((path, places.get(record.address, path)) for path, record in published.items())
        return {path: new for path, new in wanted if new != path}


@dataclass(frozen=True, slots=True)
class Version:
    id: int
    time: float
    cause: str  # "sync", "restore", "move" or "take-over"
    templates: tuple[str, ...]  # names of the templates that had changed
    files: int  # how many were written or removed
