"""Symbolic links as things of their own, which a publish compares and writes as it does files."""

import errno
import os
import posixpath
import sys
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from mirror_gui.index.folder.walk import Contents, is_ignored
from mirror_gui.links.paths import ancestors_of, parent_of

_MARK = "link:"
_UNSUPPORTED = (errno.EPERM, errno.ENOSYS, errno.EOPNOTSUPP)


def as_digest(text: str) -> str:
    """What stands for a symbolic link with this text, where a file has its digest. It is stored."""
    return _MARK + text


def text_in(digest: str) -> str:
    """The reverse of `as_digest`; "" for the digest of a file."""
    return digest.removeprefix(_MARK) if digest.startswith(_MARK) else ""


def outermost(contents: Contents) -> set[str]:
    """The shortcuts that are not reached by way of another."""
    return {path for path in contents.shortcuts if contents.shortcuts.isdisjoint(ancestors_of(path))}


def portable_text(contents: Contents, shortcut: str) -> str:
    """A text that leads to the same place in any copy of the site; "" if the shortcut leads out of it."""
    text, folder = os.readlink(contents.root / shortcut), parent_of(shortcut)
    parts = posixpath.normpath(posixpath.join(folder, text)).split("/")
    if sys.platform != "win32" and parts[0] not in ("", "..") and not any(map(is_ignored, parts)):
        return text
    if shortcut in contents.real_places:
        return posixpath.relpath(f"/{contents.real_places[shortcut]}", f"/{folder}")
    return ""


def is_at_or_below(path: str, tops: Set[str]) -> bool:
    return bool(tops) and not tops.isdisjoint((path, *ancestors_of(path)))


def without(contents: Contents, tops: Set[str]) -> Contents:
    """The contents less these paths and all below them."""

    def stays(path: str) -> bool:
        return not is_at_or_below(path, tops)

    return Contents(
        contents.root,
        {path: stamp for path, stamp in contents.stamps.items() if stays(path)},
        set(filter(stays, contents.folders)),
        set(filter(stays, contents.shortcuts)),
        {path: place for path, place in contents.real_places.items() if stays(path)},
        list(filter(stays, contents.unreadable)),
    )


def as_files(contents: Contents, shortcuts: Set[str]) -> Contents:
    """The contents with each of these shortcuts as an empty file, in place of what it leads to."""
    flat = without(contents, shortcuts)
    flat.stamps |= {path: f"0:{(contents.root / path).lstat().st_mtime_ns:x}:0" for path in shortcuts}
    return flat


def can_be_made_in(folder: Path) -> bool:
    """Whether the disk takes symbolic links. Only making one tells; on Windows, few may."""
    if sys.platform == "win32":
        return False
    trial, status = folder / f".~{os.getpid():x}.tmp", folder.stat()
    try:
        trial.symlink_to(trial.name)
    except OSError as error:
        return error.errno not in _UNSUPPORTED
    trial.unlink()
    with suppress(OSError):
        os.utime(folder, ns=(status.st_atime_ns, status.st_mtime_ns))
    return True
