"""Originals and fixed files, each kept once under its SHA-256."""

import hashlib
import os
from collections.abc import Container, Iterator
from pathlib import Path

from mirror_gui.store.disk import digest_of, temporary_name


class ContentLost(Exception):
    """A stored file is gone or no longer matches its digest."""

    def __init__(self, digest: str) -> None:
        super().__init__(digest)
        self.digest = digest


class ContentStore:
    """Files are not flushed to disk one by one; instead each is checked against its digest when used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def file(self, digest: str) -> Path:
        return Path(self.location(digest))

    def location(self, digest: str) -> str:
        """As `file`, at a fraction of the time and memory."""
        return os.path.join(self.folder, digest[:2], digest)

    def is_whole(self, digest: str) -> bool:
        try:
            return bool(digest) and digest_of(self.file(digest)) == digest
        except FileNotFoundError:
            return False

    def read(self, digest: str) -> bytes:
        try:
            data = self.file(digest).read_bytes() if digest else None
        except FileNotFoundError:
            data = None
        if data is None or hashlib.sha256(data).hexdigest() != digest:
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
            temporary.write_bytes(data)
            self.take(temporary, digest)
        return digest

    def temporary_file(self) -> Path:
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
            return self.file(digest).stat().st_size if digest else 0
        except FileNotFoundError:
            return 0

    def _entries(self) -> Iterator[os.DirEntry[str]]:
        for entry in list(os.scandir(self.folder)) if self.folder.is_dir() else ():
            yield from list(os.scandir(entry.path)) if entry.is_dir() else (entry,)
