"""A copy in a bucket."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

import msgspec

from mirror_gui.destinations.protocol import Delivery, Found, Receipt, Upload
from mirror_gui.destinations.remote import keep_record
from mirror_gui.destinations.s3.bucket import Bucket, RemoteObject
from mirror_gui.destinations.s3.delivery import DeliveryRun
from mirror_gui.destinations.s3.failures import Refused, not_allowed
from mirror_gui.destinations.s3.hashing import usual_etag
from mirror_gui.destinations.s3.listing import Listing
from mirror_gui.destinations.s3.multipart import MultipartUploads
from mirror_gui.errors import MirrorError
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost


class _Kept(msgspec.Struct):
    """A small file as it was last read or written, so that an unchanged manifest is not downloaded."""

    etag: str
    digest: str
    data: bytes


class S3Destination:
    """A copy in a bucket, for one job. A file's stamp is its ETag."""

    shared = True

    def __init__(self, label: str, bucket: Bucket, records: Path) -> None:
        self.label = label
        self._bucket = bucket
        self._all_records = records
        self._listing = Listing(bucket)

    def check_writable(self) -> None:
        """Proves the keys and the bucket. Whether they may write shows only on upload."""
        self._bucket.check()

    def survey(self, known: Sequence[str] = ()) -> dict[str, Found]:
        self._listing.survey(known)
        return {path: Found(each.etag) for path, each in self._listing.objects.items()}

    def read(self, path: str) -> bytes | None:
        kept, buffer = self._kept(path), io.BytesIO()
        try:
            got = self._bucket.download(
                self._listing.spelling(path), buffer, unless=kept.etag if kept else ""
            )
        except Refused as refusal:
            if kept and refusal.code == "NotModified":
                return kept.data
            raise
        if got is None:
            return None
        self._keep(path, got.etag, buffer.getvalue())
        return buffer.getvalue()

    def write(self, path: str, data: bytes) -> None:
        try:
            etag = self._bucket.put(path, data, None)
        except Refused as refusal:
            if refusal.code == "AccessDenied":
                raise not_allowed(
                    "write to that folder of", self._bucket.connection.bucket, "s3:PutObject"
                ) from None
            headline = f"{self.label}/{path} could not be written. {refusal.why_not}"
            raise MirrorError(headline, "Ask the bucket’s administrator.", refusal.detail) from None
        self._listing.note_written(path, RemoteObject(etag, len(data)))
        self._keep(path, etag, data)

    def fetch(self, path: str, into: Path) -> None:
        with into.open("wb") as stream:
            got = self._bucket.download(self._listing.spelling(path), stream)
        if got is None:
            into.unlink()
            raise MirrorError(f"{self.label}/{path} is no longer there.", "Sync again.")
        self._listing.note_digest(path, *got)

    def holds(self, path: str, digest: str, stored: Path) -> bool:
        if (found := self._listing.objects.get(path)) is None:
            return False
        with suppress(ContentLost):
            if usual_etag(stored, digest, self._bucket.connection.monitor) == found.etag:
                self._listing.note_digest(path, found.etag, digest)
            elif stored.stat().st_size != found.size:
                return False
        return self._listing.digest_of(path, found) == digest

    def locked(self) -> AbstractContextManager[None]:
        """Locks nothing, as a bucket cannot. Each change names the ETag that it expects instead."""
        return nullcontext()

    def prepare(self, upload: Upload) -> None:
        """Sends nothing early: an object shows as soon as it is written."""

    def tidy(self) -> None:
        """Does nothing: an unfinished upload is kept for the next run, whose delivery ends or drops it."""

    def deliver(self, delivery: Delivery, receipt: Receipt, monitor: Monitor) -> None:
        self._bucket.connection.monitor = monitor
        multipart = MultipartUploads(self._bucket, self._records)
        DeliveryRun(self._bucket, self._listing, multipart, receipt).deliver(delivery)

    @cached_property
    def _records(self) -> Path:
        """Two stores may each have a bucket of this name."""
        return self._all_records / _file_name_for(f"{self._bucket.connection.endpoint} {self.label}")

    def _kept(self, path: str) -> _Kept | None:
        with suppress(OSError, msgspec.DecodeError):
            kept = msgspec.msgpack.decode((self._records / _file_name_for(path)).read_bytes(), type=_Kept)
            if hashlib.sha256(kept.data).hexdigest() == kept.digest:
                return kept
        return None

    def _keep(self, path: str, etag: str, data: bytes) -> None:
        kept = _Kept(etag, hashlib.sha256(data).hexdigest(), data)
        keep_record(self._records / _file_name_for(path), msgspec.msgpack.encode(kept))


def _file_name_for(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
