"""A copy in Dropbox, for a computer that has no Dropbox client."""

import hashlib
import io
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from dropbox.content_hash import DropboxContentHasher, content_hash

from mirror_gui.destinations.dropbox_api.connection import Connection, HashMismatch
from mirror_gui.destinations.dropbox_api.delivery import DeliveryRun
from mirror_gui.destinations.dropbox_api.failures import Refused, why_not
from mirror_gui.destinations.dropbox_api.hashing import BLOCK, hash_of_one_block, hash_of_stored
from mirror_gui.destinations.dropbox_api.listing import Listing, key_of
from mirror_gui.destinations.dropbox_api.single_files import upload_whole
from mirror_gui.destinations.dropbox_api.staging import Stager
from mirror_gui.destinations.protocol import Delivery, Found, Receipt, Upload
from mirror_gui.destinations.remote import keep_record
from mirror_gui.errors import MirrorError
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost

_READ_AT_ONCE = 1 << 18


class DropboxDestination:
    """A copy in Dropbox, for one job. `read` and `holds` answer from the last survey, mostly with no call."""

    shared = True

    def __init__(self, label: str, connection: Connection, root: str, records: Path) -> None:
        self.label = label
        self._connection = connection
        self._root = root
        self._records = records / _file_name_for(f"team:{root}" if connection.in_team_space else root)
        self._listing = Listing(connection, root, self._records / "listing.json")

    def check_writable(self) -> None:
        """Proves the sign-in and the path. Whether the account has room shows only on upload."""
        self._listing.look_once()

    def survey(self, known: Sequence[str] = ()) -> dict[str, Found]:
        listing, spellings = self._listing, {key_of(path): path for path in known}
        listing.refresh()
        return {
            spellings.get(key) or listing.spelling(key): Found(file.content_hash)
            for key, file in listing.files.items()
        }

    def read(self, path: str) -> bytes | None:
        if (file := self._listing.get(path)) is None:
            return None
        record = self._records / _file_name_for(path)
        with suppress(OSError):
            if content_hash(data := record.read_bytes()) == file.content_hash:
                return data
        buffer = io.BytesIO()
        if not self._download_into(path, buffer):
            return None
        keep_record(record, buffer.getvalue())
        return buffer.getvalue()

    def write(self, path: str, data: bytes) -> None:
        self._listing.look_once()
        try:
            self._listing.note(path, upload_whole(self._connection, f"{self._root}/{path}", data))
        except Refused as refusal:
            headline = f"{self.label}/{path} could not be written. {why_not(refusal.tags)}"
            raise MirrorError(headline, "Choose another folder.", refusal.detail) from None
        keep_record(self._records / _file_name_for(path), data)

    def fetch(self, path: str, into: Path) -> None:
        with into.open("wb") as stream:
            is_there = self._download_into(path, stream)
        if not is_there:
            into.unlink()
            raise MirrorError(f"{self.label}/{path} is no longer there.", "Sync again.")

    def holds(self, path: str, digest: str, stored: Path) -> bool:
        if (file := self._listing.get(path)) is None:
            return False
        if file.size <= BLOCK:
            return file.content_hash == hash_of_one_block(digest)
        with suppress(ContentLost):
            return file.content_hash == hash_of_stored(stored, digest, self._connection.monitor)
        return self._download(path, lambda: None, lambda _: None) == digest

    def locked(self) -> AbstractContextManager[None]:
        """Locks nothing, as Dropbox cannot. Each change names the revision that it expects instead."""
        return nullcontext()

    def prepare(self, upload: Upload) -> None:
        """Sends nothing early: calls are rationed, and a file may yet be fixed differently."""

    def tidy(self) -> None:
        """Does nothing: Dropbox drops an unfinished upload by itself."""

    def deliver(self, delivery: Delivery, receipt: Receipt, monitor: Monitor) -> None:
        self._connection.monitor = monitor
        self._listing.look_once()
        stager = Stager(self._connection, self._records)
        DeliveryRun(self._connection, self._listing, stager, receipt).deliver(delivery)

    def _download_into(self, path: str, stream: BinaryIO) -> bool:
        return bool(self._download(path, lambda: stream.truncate(stream.seek(0)), stream.write))

    def _download(self, path: str, begin: Callable[[], object], take: Callable[[bytes], object]) -> str:
        """Downloads a file. Returns its SHA-256, or "" if it is not there. `begin` starts each attempt."""

        def download(api: Any) -> str:
            metadata, response = api.files_download(f"{self._root}/{path}")
            whole, of_blocks = hashlib.sha256(), DropboxContentHasher()
            begin()
            with closing(response):
                for piece in response.iter_content(_READ_AT_ONCE):
                    self._connection.monitor.check()
                    whole.update(piece)
                    of_blocks.update(piece)
                    take(piece)
            if of_blocks.hexdigest() != metadata.content_hash:
                raise HashMismatch
            return whole.hexdigest()

        try:
            return self._connection.call(download)
        except Refused as refusal:
            if "not_found" in refusal.tags:
                return ""
            raise


def _file_name_for(path: str) -> str:
    return hashlib.sha256(key_of(path).encode()).hexdigest()[:24]
