"""Reasons to refuse a plan whose steps make sense."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from mirror_gui.index.folder.walk import Contents
from mirror_gui.links.paths import ancestors_of, is_within, name_of, parent_of
from mirror_gui.local_paths import shown
from mirror_gui.model.plan import BrokenLink, Obstacle, Refusal
from mirror_gui.moves.plan.rearrangement import Rearrangement
from mirror_gui.words import counted, named

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def for_breaks(breaks: Sequence[BrokenLink], advice: str) -> Iterator[Refusal]:
    if pages := tuple(sorted({each.path for each in breaks})):
        headline = f"This would break {counted(len(breaks), 'link')}, in {named(pages)}."
        yield Refusal(Obstacle.BREAKS_LINKS, headline, advice, pages)


def for_locks(locked: Iterable[str], renames: Mapping[str, str | None]) -> Iterator[Refusal]:
    if paths := tuple(lock for lock in locked if any(is_within(path, lock) for path in renames)):
        headline = f"This would change what is locked as a permanent address: {named(paths)}."
        yield Refusal(Obstacle.PERMANENT, headline, "Leave it where it is, or override the lock.", paths)


def for_the_disk(contents: Contents, change: Rearrangement, written: Iterable[str]) -> Iterator[Refusal]:
    """Refuses shortcuts and read-only or open files. `written` are edited, replaced, added or deleted."""
    moving = {} if change.already_moved else change.places
    tops = [path for path in moving if parent_of(path) not in moving]
    arrivals = [new for new in moving.values() if new]
    files = sorted(written)
    root = contents.root

    shortcuts = [path for path in files if contents.is_behind_shortcut(path)]
    shortcuts += [path for path in (*tops, *arrivals) if contents.is_behind_shortcut(parent_of(path))]
    if moving:
        shortcuts += [
            path
            for path in contents.shortcuts
            if _would_dangle(root, path, change) and not _new_text(root, path, change)
        ]
    if paths := tuple(sorted(set(shortcuts))):
        headline = f"This would write through, or break, a shortcut (a symbolic link): {named(paths)}."
        yield Refusal(Obstacle.SHORTCUT, headline, "Replace the shortcut with the real thing first.", paths)

    folders = {_existing_folder(contents, path) for path in (*files, *tops, *arrivals)}
    read_only = [path for path in (*files, *sorted(folders)) if _is_read_only(root / path)]
    if paths := tuple(path or shown(root) for path in read_only):
        advice = "Make it writable, or ask someone who may."
        yield Refusal(Obstacle.READ_ONLY, f"This is read-only: {named(paths)}.", advice, paths)

    open_in_office = [path for path in moving if name_of(path).startswith(("~$", ".~lock."))]
    if paths := tuple([path for path in files if _is_locked(root / path)] + sorted(open_in_office)):
        headline = f"Another program has this open: {named(paths)}."
        yield Refusal(Obstacle.IN_USE, headline, "Close it there, then try again.", paths)


def retargeted_shortcuts(contents: Contents, change: Rearrangement) -> dict[str, str]:
    """The symbolic links that must say something else to lead where they do now, with their new texts."""
    root, moving = contents.root, bool(change.places) and not change.already_moved
    dangling = sorted(path for path in contents.shortcuts if moving and _would_dangle(root, path, change))
    real = (path for path in dangling if not contents.is_behind_shortcut(parent_of(path)))
    return {path: text for path in real if (text := _new_text(root, path, change))}


def _existing_folder(contents: Contents, path: str) -> str:
    return next((folder for folder in ancestors_of(path) if folder in contents.folders), "")


def _is_read_only(file: Path) -> bool:
    try:
        mode = file.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return False
    if sys.platform == "win32" and stat.S_ISDIR(mode):
        return False  # there, the mark on a folder means only that it has its own icon
    return not mode & _WRITE_BITS or not os.access(file, os.W_OK)


def _is_locked(file: Path) -> bool:
    try:
        if sys.platform == "win32":
            if file.is_file() and os.access(file, os.W_OK):  # opening a folder is refused too
                file.open("r+b").close()
        else:
            import fcntl

            with file.open("rb") as stream:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:
        return False  # not there yet, or on a disk that has no locks
    return False


def _would_dangle(root: Path, shortcut: str, change: Rearrangement) -> bool:
    place = change.place_of(shortcut)
    if place is None:
        return False
    root, text = Path(shown(root)), shown(os.readlink(root / shortcut))
    was, now = (Path(os.path.normpath(root / parent_of(path) / text)) for path in (shortcut, place))
    if not was.is_relative_to(root):
        return was != now
    target = change.place_of(was.relative_to(root).as_posix())
    return target is None or root / target != now


def _new_text(root: Path, shortcut: str, change: Rearrangement) -> str:
    """A symbolic link's new text; "" if its target goes, or on Windows, where few may make one."""
    if sys.platform == "win32":
        return ""
    text = os.readlink(root / shortcut)
    target = Path(os.path.normpath(root / parent_of(shortcut) / text))
    place = (
        change.place_of(target.relative_to(root).as_posix()) if target.is_relative_to(root) else str(target)
    )
    if place is None:
        return ""
    start = root / parent_of(change.place_of(shortcut) or "")
    return str(root / place) if os.path.isabs(text) else os.path.relpath(root / place, start)
