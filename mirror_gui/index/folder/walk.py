"""Walks a site folder, without opening any file."""

import hashlib
import os
import re
import stat
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mirror_gui.errors import MirrorError
from mirror_gui.links.paths import ancestors_of
from mirror_gui.local_paths import shown, without_length_limit
from mirror_gui.model.tree import Tree
from mirror_gui.progress import Monitor

FILE_MANAGER_LITTER = (".DS_Store", "Thumbs.db")
_NOT_PART_OF_A_SITE = re.compile(r"\.git|\.svn|\.hg|\.~[0-9a-f]+\.tmp")
_UNDECODABLE = re.compile("[\ud800-\udfff]")
_JUNCTION = 0xA0000003  # the reparse tag of a Windows folder link


def is_ignored(name: str) -> bool:
    return name in FILE_MANAGER_LITTER or _NOT_PART_OF_A_SITE.fullmatch(name) is not None


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[0], 16)


def lasting_part(stamp: str) -> str:
    """The size and the time of the last edit, which stay the same when a file is moved."""
    return stamp.rpartition(":")[0]


@dataclass
class Contents:
    root: Path
    stamps: dict[str, str] = field(default_factory=dict)  # for each file; differs once the file does
    folders: set[str] = field(default_factory=set)
    shortcuts: set[str] = field(default_factory=set)  # symbolic links, which are read but never written
    real_places: dict[str, str] = field(default_factory=dict)  # of the shortcuts that lead into the site
    unreadable: list[str] = field(default_factory=list)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.stamps, self.folders)

    @cached_property
    def state(self) -> str:
        """A hash of the walk, which is the same for two only if nothing changed in between."""
        everything = repr((sorted(self.stamps.items()), sorted(self.folders)))
        return hashlib.sha256(everything.encode()).hexdigest()

    @cached_property
    def by_size_and_date(self) -> dict[str, list[str]]:
        alike: dict[str, list[str]] = {}
        for path, stamp in self.stamps.items():
            alike.setdefault(lasting_part(stamp), []).append(path)
        return alike

    def is_behind_shortcut(self, path: str) -> bool:
        return not self.shortcuts.isdisjoint((path, *ancestors_of(path)))

    def real_path(self, path: str) -> str:
        """The site's own name for what a path reaches by way of a shortcut; otherwise the path itself."""
        for each in (path, *ancestors_of(path)) if self.real_places else ():
            if each in self.real_places:
                return (self.real_places[each] + path[len(each) :]).lstrip("/")
        return path


def walk(root: Path, monitor: Monitor) -> Contents:
    contents = Contents(without_length_limit(root))
    waiting = [""]
    while waiting:
        monitor.report("Looking through the folder", len(contents.stamps))
        folder = waiting.pop()
        try:
            with os.scandir(contents.root / folder) as found:
                entries = list(found)
        except OSError as error:
            if not folder:
                advice = "If it is on a drive or a network share, connect that and try again."
                headline = f"The folder {shown(root)} could not be opened."
                raise MirrorError(headline, advice, str(error)) from error
            contents.unreadable.append(folder)
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}" if folder else entry.name
            if not is_ignored(entry.name) and _note(contents, entry, path):
                waiting.append(path)
    return contents


def _note(contents: Contents, entry: os.DirEntry[str], path: str) -> bool:
    """Records one entry. Returns True for a folder to look into."""
    if _UNDECODABLE.search(entry.name):
        contents.unreadable.append(_UNDECODABLE.sub("\ufffd", path))
        return False
    try:
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
            contents.shortcuts.add(path)
            status = os.stat(entry.path)
            real, root = Path(entry.path).resolve(), contents.root.resolve()
            if real.is_relative_to(root) and not any(map(is_ignored, real.relative_to(root).parts)):
                contents.real_places[path] = "/".join(real.relative_to(root).parts)
    except FileNotFoundError:
        return False
    except OSError:
        contents.unreadable.append(path)
        return False
    if stat.S_ISREG(status.st_mode):
        contents.stamps[path] = f"{status.st_size:x}:{status.st_mtime_ns:x}:{status.st_ctime_ns % 2**32:x}"
    if not stat.S_ISDIR(status.st_mode):
        return False
    contents.folders.add(path)
    return path not in contents.shortcuts or not _leads_round(contents.root, path)


def _leads_round(root: Path, shortcut: str) -> bool:
    target = (root / shortcut).resolve()
    return any((root / folder).resolve().is_relative_to(target) for folder in ("", *ancestors_of(shortcut)))
