"""Originals and fixed files, each kept once under its SHA-256."""

import hashlib
import os
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mirror_gui.disk import (
    appending_to,
    digest_of,
    discard,
    open_when_unlocked,
    temporary_name,
    when_unlocked,
    write_whole,
)

_DIGEST = re.compile(r"[0-9a-f]{64}")
_EXTEND = os.O_WRONLY | os.O_APPEND


class ContentLost(Exception):
    """A stored file is gone or no longer matches its digest."""

    def __init__(self, digest: str) -> None:
        super().__init__(digest)
        self.digest = digest


class ContentStore:
    """Keeps files by digest. None is flushed to disk by itself; each is checked when it is used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prefix = os.path.join(folder, "")
        self._loose_list = self._prefix + "loose.txt"

    def file(self, digest: str) -> Path:
        return Path(self.location(digest))

    def location(self, digest: str) -> str:
        """The path that `file` gives, as a string, at a fraction of the time and memory."""
        return f"{self._prefix}{digest[:2]}{os.sep}{digest}"

    def is_whole(self, digest: str) -> bool:
        try:
            return bool(digest) and when_unlocked(lambda: digest_of(self.location(digest))) == digest
        except FileNotFoundError:
            return False

    def read(self, digest: str) -> bytes:
        if not digest:
            raise ContentLost(digest)
        try:
            with open_when_unlocked(self.location(digest)) as stream:
                data = stream.readall()
        except FileNotFoundError:
            raise ContentLost(digest) from None
        if hashlib.sha256(data).hexdigest() != digest:
            raise ContentLost(digest)
        return data

    def take(self, file: Path, digest: str) -> None:
        """Moves `file`, which is on the same disk, into the store."""
        self._note_loose(digest)
        when_unlocked(lambda: self._move(file, digest))

    def add(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        if not self.is_whole(digest):
            temporary = self.temporary_file()
            with appending_to(temporary) as descriptor:
                write_whole(descriptor, data)
            self.take(temporary, digest)
        return digest

    def temporary_file(self) -> Path:
        if not os.path.isdir(self._prefix):  # asking is quicker than failing
            self.folder.mkdir(exist_ok=True)
        return self.folder / temporary_name()

    def loose(self) -> set[str]:
        """The digests last given to `set_loose`, and all that any process has stored since."""
        try:
            return set(_DIGEST.findall(Path(self._loose_list).read_text("latin-1")))
        except FileNotFoundError:
            return set()

    def set_loose(self, digests: Iterable[str]) -> None:
        """Starts the list of files that may become garbage, which spares looking at all the others."""
        self.folder.mkdir(exist_ok=True)
        Path(self._loose_list).write_text("".join(f"{digest}\n" for digest in digests), "ascii")

    def delete(self, digests: Iterable[str]) -> None:
        for digest in digests:
            discard(self.location(digest))

    def sweep(self, wanted: Container[str]) -> None:
        """Goes through the whole store, and deletes every other file."""
        for entry in self._entries():
            if entry.name not in wanted:
                discard(entry.path)

    def size_of(self, digest: str) -> int:
        try:
            return os.stat(self.location(digest)).st_size if digest else 0
        except FileNotFoundError:
            return 0

    def _move(self, file: Path, digest: str) -> None:
        target = self.location(digest)
        try:
            try:
                os.rename(file, target)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(target), exist_ok=True)
                os.rename(file, target)
        except FileExistsError:  # Windows, where replacing a sound twin would fail those who read it
            if self.is_whole(digest):
                discard(file)
            else:
                os.replace(file, target)

    def _note_loose(self, digest: str) -> None:
        # There is no list yet during a first copy, which so pays nothing for it.
        with suppress(FileNotFoundError), open(os.open(self._loose_list, _EXTEND), "ab", 0) as stream:
            stream.write(f"{digest}\n".encode())

    def _entries(self) -> Iterator[os.DirEntry[str]]:
        for entry in list(os.scandir(self.folder)) if self.folder.is_dir() else ():
            yield from list(os.scandir(entry.path)) if entry.is_dir() else (entry,)
