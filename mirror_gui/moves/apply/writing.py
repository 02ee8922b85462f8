"""Changing one file of a site folder while it keeps its owner, permissions and access lists."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from mirror_gui.disk import when_unlocked
from mirror_gui.moves.apply import access_lists

Metadata = dict[str, Any]  # JSON


def metadata_of(path: Path) -> Metadata:
    status = path.stat()
    return {
        "mode": stat.S_IMODE(status.st_mode),
        "owner": [status.st_uid, status.st_gid],
        "attributes": access_lists.read(path),
        "edited": status.st_mtime_ns,
    }


def set_metadata(path: Path, metadata: Metadata) -> bool:
    """Sets the owner, mode and attributes as far as it may, and says whether all were set."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, *metadata["owner"])
    if "attributes" in metadata:
        access_lists.write(path, metadata["attributes"])
    with suppress(OSError):
        os.chmod(path, metadata["mode"])
    return all(value == metadata.get(name) for name, value in metadata_of(path).items() if name != "edited")


def make_folder(folder: Path) -> None:
    """Makes a folder with its parent's owner and permissions, whatever the umask."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir()
        if sys.platform != "win32":  # there it inherits them
            parent = folder.parent.stat()
            with suppress(OSError):
                os.chown(folder, parent.st_uid, parent.st_gid)
            with suppress(OSError):
                folder.chmod(stat.S_IMODE(parent.st_mode))


def link(file: Path, other: Path, temporary: Path) -> bool:
    """Makes `file` another name of `other`, if the disk allows it."""
    try:
        os.link(other, temporary)
        when_unlocked(lambda: os.replace(temporary, file))
    except OSError:
        return False
    finally:
        remove(temporary)
    return True


def point(shortcut: Path, text: str, temporary: Path) -> None:
    """Gives a symbolic link a new text."""
    make_shortcut(shortcut, text, temporary, metadata_of_shortcut(shortcut))


def metadata_of_shortcut(shortcut: Path) -> Metadata:
    status = shortcut.lstat()
    return {"owner": [status.st_uid, status.st_gid], "edited": status.st_mtime_ns}


def make_shortcut(shortcut: Path, text: str, temporary: Path, metadata: Metadata) -> None:
    """Makes a symbolic link, in place of any file or link that is there."""
    try:
        os.symlink(text, temporary)
        if sys.platform != "win32":
            with suppress(OSError):
                os.lchown(temporary, *metadata["owner"])  # a server may follow only its owner's links
            if edited := metadata.get("edited"):
                with suppress(OSError):
                    os.utime(temporary, ns=(edited, edited), follow_symlinks=False)
        os.replace(temporary, shortcut)
    finally:
        remove(temporary)


def create(file: Path, content: Path, temporary: Path, metadata: Metadata) -> None:
    try:
        copy_durably(content, temporary)
        if metadata:
            if "edited" in metadata:
                os.utime(temporary, ns=(metadata["edited"], metadata["edited"]))
            set_metadata(temporary, metadata)
        when_unlocked(lambda: os.replace(temporary, file))
    finally:
        remove(temporary)


def overwrite(file: Path, content: Path, temporary: Path) -> None:
    """Replaces a file's content: by a rename if all its metadata can be copied, or else in place.

    A file with several names is always renamed over, since another may be a backup's.
    """
    metadata, is_shared = metadata_of(file), file.stat().st_nlink > 1
    try:
        temporary.touch(0o600)
        copy_durably(content, temporary)
        if set_metadata(temporary, metadata) or is_shared:
            when_unlocked(lambda: os.replace(temporary, file))
            return
    finally:
        remove(temporary)
    when_unlocked(lambda: _write_in_place(file, content))


def remove(temporary: Path) -> None:
    when_unlocked(lambda: temporary.unlink(missing_ok=True))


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
