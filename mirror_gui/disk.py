"""Writing files so that a crash leaves the old or the new one, and saying why a write failed."""

import errno
import hashlib
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mirror_gui.errors import MirrorError

# Dropbox, OneDrive and virus scanners hold files open for a moment on Windows.
LOCKED_FILE_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 2.0)
TEMPORARY_NAMES = f".~{'[0-9a-f]' * 12}.tmp"  # a pattern that matches `temporary_name`
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)


def digest_of(file: Path | str) -> str:
    with open(file, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def temporary_name() -> str:
    """A name for a file that is being written, of a form that Dropbox does not sync."""
    return f".~{secrets.token_hex(6)}.tmp"


def when_unlocked(action: Callable[[], object], sleep: Callable[[float], None] = time.sleep) -> None:
    for wait in LOCKED_FILE_WAITS:
        try:
            action()
            return
        except PermissionError:
            sleep(wait)
    action()


@contextmanager
def appending_to(file: Path | str) -> Iterator[int]:
    """A descriptor for `write_whole`. `open` makes four more system calls, each a wait for the GIL."""
    descriptor = os.open(file, _APPEND, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def write_whole(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


@contextmanager
def replacing(file: Path, sleep: Callable[[float], None] = time.sleep) -> Iterator[Path]:
    """A name to write under. What is there takes the place of `file`, unless the block raises."""
    temporary = file.with_name(temporary_name())
    try:
        yield temporary
        when_unlocked(lambda: os.replace(temporary, file), sleep)
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()


def write_atomically(file: Path, data: bytes, mode: int = 0o666) -> None:
    with (
        replacing(file) as temporary,
        open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream,
    ):
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def disk_full(place: Path | str, detail: str) -> MirrorError:
    return MirrorError(f"The disk that holds {place} is full.", "Free some space, then try again.", detail)


def disk_error(error: OSError, place: Path | str) -> MirrorError:
    detail = str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full(place, detail)
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        advice = "Choose another folder, or ask for permission to change this one."
        return MirrorError(f"Site Mirror is not allowed to write in {place}.", advice, detail)
    if isinstance(error, NotADirectoryError | FileExistsError):
        return MirrorError(f"A file stands where {place} needs a folder.", "Choose another folder.", detail)
    if isinstance(error, FileNotFoundError):
        advice = "If it is on a drive or a network share, connect that and try again."
        return MirrorError(f"The folder {place} is not there.", advice, detail)
    cause = error.strerror or "the disk did not answer"
    return MirrorError(f"{place} could not be written: {cause}.", "Check the drive, then try again.", detail)


MEGABYTE = 1024 * 1024
