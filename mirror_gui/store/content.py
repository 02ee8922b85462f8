"""Originals and fixed files, each kept once under its SHA-256."""

import hashlib
import os
from collections.abc import Container, Iterator
from pathlib import Path

from mirror_gui.store.disk import appending_to, digest_of, temporary_name, write_whole


class ContentLost(Exception):
    """A stored file is gone or no longer matches its digest."""

    def __init__(self, digest: str) -> None:
        super().__init__(digest)
        self.digest = digest


class ContentStore:
    """Files are not flushed to disk one by one; instead each is checked against its digest when used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prefix = os.path.join(folder, "")

    def file(self, digest: str) -> Path:
        return Path(self.location(digest))

    def location(self, digest: str) -> str:
        """As `file`, at a fraction of the time and memory."""
        return f"{self._prefix}{digest[:2]}{os.sep}{digest}"

    def is_whole(self, digest: str) -> bool:
        try:
            return bool(digest) and digest_of(self.location(digest)) == digest
        except FileNotFoundError:
            return False

    def read(self, digest: str) -> bytes:
        if not digest:
            raise ContentLost(digest)
        try:
            with open(self.location(digest), "rb", buffering=0) as stream:
                data = stream.readall()
        except FileNotFoundError:
            raise ContentLost(digest) from None
        if hashlib.sha256(data).hexdigest() != digest:
            raise ContentLost(digest)
        return data

    def take(self, file: Path, digest: str) -> None:
        """Moves `file`, which is on the same disk, into the store."""
        target = self.location(digest)
        try:
            os.replace(file, target)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(file, target)
        except PermissionError:
            # Windows: a reader has the stored twin open.
            if not self.is_whole(digest):
                raise
            file.unlink()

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

    def sweep(self, wanted: Container[str]) -> None:
        for entry in self._entries():
            if entry.name not in wanted:
                try:
                    os.unlink(entry.path)
                except PermissionError:
                    continue  # open in a preview; the next sweep takes it

    def size_of(self, digest: str) -> int:
        try:
            return os.stat(self.location(digest)).st_size if digest else 0
        except FileNotFoundError:
            return 0

    def _entries(self) -> Iterator[os.DirEntry[str]]:
        for entry in list(os.scandir(self.folder)) if self.folder.is_dir() else ():
            yield from list(os.scandir(entry.path)) if entry.is_dir() else (entry,)
