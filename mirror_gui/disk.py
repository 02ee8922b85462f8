"""Writing files so that a crash leaves the old or the new one, and saying why a write failed."""

import errno
import hashlib
import io
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from mirror_gui.errors import MirrorError
from mirror_gui.local_paths import shown

Result = TypeVar("Result")

# Dropbox, OneDrive and virus scanners hold files open for a moment on Windows.
LOCKED_FILE_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 2.0)
TEMPORARY_NAMES = f".~{'[0-9a-f]' * 12}.tmp"  # a pattern that matches `temporary_name`
_HELD_OPEN = (32, 33)  # Windows's sharing and lock violations
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)


def digest_of(file: Path | str) -> str:
    with open(file, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def open_when_unlocked(file: Path | str) -> io.FileIO:
    """Opens a file to read. Windows refuses that for an instant while another thread renames it."""
    return when_unlocked(lambda: open(file, "rb", buffering=0))


def temporary_name() -> str:
    """A name for a file that is being written, of a form that Dropbox does not sync."""
    return f".~{secrets.token_hex(6)}.tmp"


def when_unlocked(action: Callable[[], Result], sleep: Callable[[float], None] = time.sleep) -> Result:
    for wait in LOCKED_FILE_WAITS:
        try:
            return action()
        except PermissionError:
            sleep(wait)
    return action()


def discard(file: Path | str) -> None:
    """Deletes a scratch file. One that another program holds open is left for a later sweep."""
    with suppress(OSError):
        os.unlink(file)


def try_writing_in(folder: Path) -> None:
    """Raises what a write would, and leaves nothing behind."""
    if sys.platform == "win32":  # There `tempfile` takes a refusal for a clash of names, and never gives up.
        os.close(os.open(folder / temporary_name(), os.O_CREAT | os.O_WRONLY | os.O_TEMPORARY))
    else:
        tempfile.TemporaryFile(dir=folder, prefix=".~").close()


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
        discard(temporary)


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
    detail, place = str(error), shown(place)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full(place, detail)
    if held := held_file(error):
        advice = "Close it there, then try again. If a virus scanner or a backup has it, wait a minute."
        return MirrorError(f"{held} is open in another program.", advice, detail)
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        advice = "Choose another folder, or ask for permission to change this one."
        return MirrorError(f"Site Mirror is not allowed to write in {place}.", advice, detail)
    if isinstance(error, NotADirectoryError | FileExistsError) or _is_below_a_file(error):
        return MirrorError(f"A file stands where {place} needs a folder.", "Choose another folder.", detail)
    if isinstance(error, FileNotFoundError):
        advice = "If it is on a drive or a network share, connect that and try again."
        return MirrorError(f"The folder {place} is not there.", advice, detail)
    cause = error.strerror or "the disk did not answer"
    return MirrorError(f"{place} could not be written: {cause}.", "Check the drive, then try again.", detail)


def held_file(error: OSError) -> str:
    """The file that Windows refused because another program has it open, if that is the cause.

    The error itself often says only “access denied”. Renaming a file to its own name tells the two apart.
    """
    names = filter(None, (error.filename2, error.filename)) if isinstance(error, PermissionError) else ()
    for name in names:
        try:
            os.rename(name, name)
        except OSError as refusal:
            if getattr(refusal, "winerror", 0) in _HELD_OPEN:
                return shown(name)
    return ""


def _is_below_a_file(error: OSError) -> bool:
    """Windows reports that as a path that is not there."""
    missing = isinstance(error, FileNotFoundError) and error.filename
    return bool(missing) and any(map(os.path.isfile, Path(error.filename).parents))


MEGABYTE = 1024 * 1024
