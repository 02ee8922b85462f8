"""Uploads of large files in parts, which a later run takes up where a killed one stopped."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from mirror_gui.destinations.protocol import Upload
from mirror_gui.destinations.remote import keep_record
from mirror_gui.destinations.s3.bucket import Bucket
from mirror_gui.destinations.s3.failures import Refused
from mirror_gui.destinations.s3.hashing import part_size

_LOST = ("NoSuchUpload", "InvalidPart")


class _Progress(msgspec.Struct):
    path: str
    digest: str
    upload_id: str
    etags: list[str]  # of the parts that have arrived


class MultipartUploads:
    """Only uploads that `records` names are touched: any other in the bucket is someone else's."""

    def __init__(self, bucket: Bucket, records: Path) -> None:
        self._bucket = bucket
        self._records = records

    def send(self, upload: Upload, path: str, expected: str, before_it_shows: Callable[[], None]) -> str:
        """Uploads a file as `path`. Returns its ETag."""
        record = self._records / f"{hashlib.sha256(path.encode()).hexdigest()}.upload"
        progress = _read(record)
        if progress and progress.digest != upload.digest:
            self._drop(record)
            progress = None
        try:
            return self._send(upload, path, expected, before_it_shows, record, progress)
        except Refused as refusal:
            if refusal.code not in _LOST:
                raise
        self._drop(record)
        before_it_shows()  # an upload is also gone once it is complete, and that reply may have been lost
        return self._send(upload, path, expected, before_it_shows, record, None)

    def drop_unfinished(self) -> None:
        """Gives up what earlier runs began. Stores charge for parts, and do not show them."""
        for record in self._records.glob("*.upload"):
            self._drop(record)

    def _send(
        self,
        upload: Upload,
        path: str,
        expected: str,
        before_it_shows: Callable[[], None],
        record: Path,
        progress: _Progress | None,
    ) -> str:
        size = part_size(upload.size)
        with open(upload.source, "rb") as stream:
            if progress is None:
                progress = _Progress(
                    path, upload.digest, self._bucket.begin_parts(path, stream.read(size)), []
                )
                keep_record(record, msgspec.json.encode(progress))
            stream.seek(size * len(progress.etags))
            while part := stream.read(size):
                progress.etags.append(
                    self._bucket.put_part(path, progress.upload_id, len(progress.etags) + 1, part)
                )
                keep_record(record, msgspec.json.encode(progress))
        before_it_shows()
        etag = self._bucket.join_parts(path, progress.upload_id, progress.etags, expected)
        with suppress(OSError):
            record.unlink()
        return etag

    def _drop(self, record: Path) -> None:
        if progress := _read(record):
            with suppress(Refused):  # it is gone already, or the keys may not do this
                self._bucket.drop_parts(progress.path, progress.upload_id)
        with suppress(OSError):
            record.unlink()


def _read(record: Path) -> _Progress | None:
    try:
        return msgspec.json.decode(record.read_bytes(), type=_Progress)
    except (OSError, msgspec.DecodeError):
        return None
