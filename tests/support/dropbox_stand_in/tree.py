"""The files of one account: case-insensitive, case-preserving, with revisions and a log of changes."""

import itertools
import re
import unicodedata
from dataclasses import dataclass, field

from tests.support.dropbox_stand_in.wire import content_hash, tag

_DISALLOWED = re.compile(r"desktop\.ini|thumbs\.db|\.ds_store|icon\r|\.dropbox|\.dropbox\.attr")
MOMENT = "2026-01-01T00:00:00Z"


class WriteError(Exception):
    """Its arguments are the tags."""


@dataclass
class Entry:
    name: str
    data: bytes | None = None  # None for a folder
    rev: str = ""
    about: dict = field(default_factory=dict)  # more of a folder's metadata


def lower(path):
    return unicodedata.normalize("NFC", path).lower()


class Tree:
    def __init__(self):
        self.entries = {}
        self.changes = []  # metadata, oldest first
        self.room = 1 << 40
        self._revisions = itertools.count(0x100000000)

    def files(self, root):
        """What a colleague's laptop would get: path below `root` -> bytes."""
        depth = root.count("/") + 1
        return {
            "/".join(self._spelling(key).split("/")[depth:]): self.entries[key].data
            for key in self.below(root)
            if self.entries[key].data is not None
        }

    def below(self, path):
        inside = lower(path) + "/"
        return [key for key in self.entries if key.startswith(inside)]

    def metadata(self, path):
        key = lower(path)
        entry = self.entries[key]
        # Dropbox promises the right case only for the last part.
        display = f"{key.rpartition('/')[0]}/{entry.name}"
        common = {"name": entry.name, "id": "id:stand-in", "path_lower": key, "path_display": display}
        if entry.data is None:
            return tag("folder", **common, **entry.about)
        times = {"client_modified": MOMENT, "server_modified": MOMENT}
        sums = {"size": len(entry.data), "content_hash": content_hash(entry.data)}
        return tag("file", **common, **times, **sums, rev=entry.rev)

    def write(self, path, data, mode="overwrite", rev=""):
        old = self.entries.get(lower(path))
        if old and old.data is None:
            raise WriteError("conflict", "folder")
        if old and old.data == data:
            return self.metadata(path)
        if old and (mode == "add" or (mode == "update" and rev != old.rev)):
            raise WriteError("conflict", "file")
        if (growth := len(data) - len(old.data if old else b"")) > self.room:
            raise WriteError("insufficient_space")
        self._add(path, data, old and old.name)
        self.room -= growth
        return self.metadata(path)

    def add_folder(self, path, **about):
        self._add(path, None)
        self.entries[lower(path)].about = about

    def delete(self, path):
        metadata = self.metadata(path)
        for key in [*self.below(path), lower(path)]:
            self.room += len(self.entries.pop(key).data or b"")
        self.changes.append(
            tag("deleted", **{k: metadata[k] for k in ("name", "path_lower", "path_display")})
        )
        return metadata

    def copy(self, old, new):
        if lower(new) in self.entries:
            raise WriteError("conflict", "file")
        inside = self.below(old)
        self._add(new, self.entries[lower(old)].data)
        for key in inside:
            self._add(lower(new) + key[len(lower(old)) :], self.entries[key].data, self.entries[key].name)
        return self.metadata(new)

    def _add(self, path, data, name=None):
        parent, _, last = unicodedata.normalize("NFC", path).rpartition("/")
        if _DISALLOWED.fullmatch(last.lower()):
            raise WriteError("disallowed_name")
        if not last or last != last.rstrip() or "\\" in last or len(last) > 255:
            raise WriteError("malformed_path")
        if parent and lower(parent) not in self.entries:
            self._add(parent, None)
        if parent and self.entries[lower(parent)].data is not None:
            raise WriteError("conflict", "file_ancestor")
        self.entries[lower(path)] = Entry(name or last, data, f"{next(self._revisions):x}")
        self.changes.append(self.metadata(path))

    def _spelling(self, key):
        return key and f"{self._spelling(key.rpartition('/')[0])}/{self.entries[key].name}"
