"""Changing one file of a site folder while it keeps its owner, permissions and access lists."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from mirror_gui.disk import when_unlocked

Metadata = dict[str, Any]  # JSON


def metadata_of(path: Path) -> Metadata:
    status = path.stat()
    attributes = {}
    if sys.platform == "linux":  # access lists are extended attributes there
        with suppress(OSError):
            attributes = {name: os.getxattr(path, name).hex() for name in os.listxattr(path)}
    return {
        "mode": stat.S_IMODE(status.st_mode),
        "owner": [status.st_uid, status.st_gid],
        "attributes": attributes,
        "edited": status.st_mtime_ns,
    }


def set_metadata(path: Path, metadata: Metadata) -> bool:
    """Sets the owner, mode and attributes as far as it may, and says whether all were set."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, *metadata["owner"])
    if sys.platform == "linux":
        for name in metadata_of(path)["attributes"].keys() - metadata["attributes"].keys():
            with suppress(OSError):
                os.removexattr(path, name)  # inherited from the folder
        for name, value in metadata["attributes"].items():
            with suppress(OSError):
                os.setxattr(path, name, bytes.fromhex(value))
    with suppress(OSError):
        os.chmod(path, metadata["mode"])
    return {**metadata_of(path), "edited": metadata["edited"]} == metadata


def create(file: Path, content: Path, temporary: Path, metadata: Metadata) -> None:
    try:
        copy_durably(content, temporary)
        if metadata:
            os.utime(temporary, ns=(metadata["edited"], metadata["edited"]))
            set_metadata(temporary, metadata)
        when_unlocked(lambda: os.replace(temporary, file))
    finally:
        temporary.unlink(missing_ok=True)


def overwrite(file: Path, content: Path, temporary: Path) -> None:
    """Replaces a file's content: by a rename if all its metadata can be copied, or else in place."""
    if sys.platform == "linux" and file.stat().st_nlink == 1:
        try:
            temporary.touch(0o600)
            if set_metadata(temporary, metadata_of(file)):
                copy_durably(content, temporary)
                when_unlocked(lambda: os.replace(temporary, file))
                return
        finally:
            temporary.unlink(missing_ok=True)
    when_unlocked(lambda: _write_in_place(file, content))


def is_torn(file: Path, one: Path, other: Path) -> bool:
    """True if it is what an interrupted write in place leaves: the start of one, the rest of the other."""
    data, first, second = file.read_bytes(), one.read_bytes(), other.read_bytes()
    for new, old in ((first, second), (second, first)):
        written = next((at for at, (a, b) in enumerate(zip(data, new, strict=False)) if a != b), len(new))
        written = min(written, len(data))
        if data[written:] == old[written:]:
            return True
    return False


def copy_durably(source: Path, target: Path) -> None:
    with source.open("rb") as reading, target.open("wb") as writing:
        shutil.copyfileobj(reading, writing)
        writing.flush()
        os.fsync(writing.fileno())


def flush_folder(folder: Path) -> None:
    """Flushes a folder's list of names to the disk. Windows and some shares have no such call."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _write_in_place(file: Path, content: Path) -> None:
    with content.open("rb") as reading, file.open("r+b") as writing:
        shutil.copyfileobj(reading, writing)
        writing.truncate()
        writing.flush()
        os.fsync(writing.fileno())
