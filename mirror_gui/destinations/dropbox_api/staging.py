"""Sending files' bytes into upload sessions. Nothing shows in Dropbox until a session is committed."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from dropbox.files import UploadSessionAppendBatchArgEntry, UploadSessionCursor

from mirror_gui.destinations.dropbox_api.connection import Connection
from mirror_gui.destinations.dropbox_api.failures import Refused
from mirror_gui.destinations.protocol import Upload
from mirror_gui.destinations.remote import ATTEMPTS, keep_record

CHUNK = 8 << 20  # the most that one request carries
FILES_IN_A_REQUEST = 50  # their list travels in a header, and this keeps it under the usual 8 KB
THREADS = 4


def batches(uploads: Sequence[Upload], most_files: int, most_bytes: int) -> Iterator[list[Upload]]:
    batch: list[Upload] = []
    size = 0
    for upload in uploads:
        if batch and (len(batch) == most_files or size + upload.size > most_bytes):
            yield batch
            batch, size = [], 0
        batch.append(upload)
        size += upload.size
    if batch:
        yield batch


class Stager:
    """Uploads files. `records` remembers how far each large one has got, so that a later run goes on."""

    def __init__(self, connection: Connection, records: Path) -> None:
        self._connection = connection
        self._records = records
        self._can_join = True

    def stage(self, uploads: Sequence[Upload], sent: Callable[[int], None]) -> dict[Upload, str]:
        """Uploads each file into a closed session. `sent` is told how many more files have gone."""
        small = [each for each in uploads if each.size <= CHUNK]
        opened, sessions = self._open_sessions(small), {}
        with ThreadPoolExecutor(THREADS) as pool:
            try:
                groups = batches(small, FILES_IN_A_REQUEST, CHUNK)
                for staged in pool.map(lambda group: self._send_small(group, opened), groups):
                    sessions.update(staged)
                    sent(len(staged))
            finally:
                pool.shutdown(cancel_futures=True)
        for upload in uploads:
            if upload.size > CHUNK:
                sessions[upload] = self._send_large(upload)
                sent(1)
        return sessions

    def forget(self, upload: Upload) -> None:
        """Forgets a session that has been used up."""
        if upload.size > CHUNK:
            with suppress(OSError):
                self._record(upload).unlink()

    def _open_sessions(self, small: list[Upload]) -> dict[Upload, str]:
        if len(small) > 2 and self._can_join:  # for fewer, it would save no call
            with suppress(Refused):
                opened = self._connection.call(lambda api: api.files_upload_session_start_batch(len(small)))
                return dict(zip(small, opened.session_ids, strict=True))
        return {}

    def _send_small(self, group: list[Upload], sessions: dict[Upload, str]) -> dict[Upload, str]:
        staged = {}
        if self._can_join and group[0] in sessions:
            body = b"".join(Path(each.source).read_bytes() for each in group)
            entries = [
                UploadSessionAppendBatchArgEntry(UploadSessionCursor(sessions[each], 0), each.size, True)
                for each in group
            ]
            try:
                result = self._connection.call(
                    lambda api: api.files_upload_session_append_batch(body, entries)
                )
                pairs = zip(group, result.entries, strict=True)
                staged = {each: sessions[each] for each, entry in pairs if entry.is_success()}
            except Refused:
                self._can_join = False
        return {
            each: staged.get(each) or self._start(Path(each.source).read_bytes(), close=True)
            for each in group
        }

    def _send_large(self, upload: Upload) -> str:
        """Goes on from the last chunk that was acknowledged. Dropbox may take or refuse one that it has."""
        session, offset = self._progress_of(upload)
        setbacks = 0
        with open(upload.source, "rb") as stream:
            while offset < upload.size:
                if not session:
                    session, offset = self._start(b"", close=False), 0
                keep_record(self._record(upload), f"{session} {offset}".encode())
                stream.seek(offset)
                chunk = stream.read(CHUNK)
                try:
                    self._append(session, offset, chunk, close=offset + len(chunk) == upload.size)
                    offset += len(chunk)
                except Refused as refusal:
                    if "closed" in refusal.tags:  # the last chunk arrived, and the reply did not
                        break
                    if offset < (reached := _offset_in(refusal)) < upload.size:
                        offset = reached
                    elif (setbacks := setbacks + 1) < ATTEMPTS:
                        session, offset = "", 0
                    else:
                        raise
        return session

    def _progress_of(self, upload: Upload) -> tuple[str, int]:
        with suppress(OSError, ValueError):
            session, offset = self._record(upload).read_text("ascii").split()
            if 0 <= int(offset) < upload.size:
                return session, int(offset)
        return "", 0

    def _start(self, data: bytes, close: bool) -> str:
        return str(self._connection.call(lambda api: api.files_upload_session_start(data, close)).session_id)

    def _append(self, session: str, offset: int, chunk: bytes, close: bool) -> None:
        cursor = UploadSessionCursor(session, offset)
        self._connection.call(lambda api: api.files_upload_session_append_v2(chunk, cursor, close))

    def _record(self, upload: Upload) -> Path:
        return self._records / f"{hashlib.sha256((upload.digest + upload.path).encode()).hexdigest()}.session"


def _offset_in(refusal: Refused) -> int:
    error: Any = refusal.error
    return int(error.get_incorrect_offset().correct_offset) if "incorrect_offset" in refusal.tags else 0
