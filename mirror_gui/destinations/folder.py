"""A copy in a folder on this computer."""

import os
import shutil
import stat
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from mirror_gui.destinations.dropbox_client import dropbox_around
from mirror_gui.destinations.protocol import (
    SAVED_MEANWHILE,
    Delivery,
    Destination,
    Found,
    Place,
    Receipt,
    SecretStore,
    Upload,
    other_writer,
)
from mirror_gui.destinations.staging import STAGING, Staging
from mirror_gui.disk import (
    TEMPORARY_NAMES,
    digest_of,
    discard,
    disk_error,
    temporary_name,
    try_writing_in,
    when_unlocked,
    write_atomically,
)
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.links.names import fold, is_portable
from mirror_gui.links.paths import ancestors_of, parent_of
from mirror_gui.local_paths import typed_path, why_windows_refuses, without_length_limit
from mirror_gui.progress import Monitor

LOCK = ".~site-mirror.lock.tmp"  # Dropbox does not sync a name of this form
WINDOWS_ONLINE_ONLY = 0x400000 | 0x1000
MACOS_ONLINE_ONLY = 0x40000000
MOST_LOCKED_FILES = 5  # beyond this the folder is the trouble, and waiting for each file would take hours
_OUT_OF_SIGHT = (FileNotFoundError, PermissionError)  # just deleted, or a system folder on a drive
_LINK = "link:"


class _SavedMeanwhile(Exception):
    pass


class FolderPlace(Place):
    @classmethod
    def parse(cls, typed: str) -> Self:
        path, headline = typed_path(typed), f"“{typed}” does not lead to a folder."
        if sys.platform == "win32" and (fault := why_windows_refuses(path)):
            raise UsageError(fault, "Choose another name for the folder.")
        try:
            return cls(str(path.expanduser().resolve()))
        except (RuntimeError, OSError) as error:  # "~nobody", or links that go round in a circle
            raise UsageError(headline, "Check its spelling.", str(error)) from None

    @property
    def key(self) -> str:
        return os.path.normcase(self.label)

    @property
    def local_folder(self) -> Path:
        return Path(self.label)

    @property
    def web_address(self) -> str:
        return self.local_folder.as_uri()

    def open(self, secrets: SecretStore, monitor: Monitor) -> Destination:
        return FolderDestination(self.local_folder, shared=dropbox_around(self.local_folder) is not None)


class FolderDestination:
    def __init__(self, folder: Path, shared: bool = False) -> None:
        self.label = str(folder)
        self.shared = shared
        self._root = without_length_limit(folder)
        self._prefix = os.path.join(self._root, "")
        self._early: Staging | None = None
        self._early_lock = ExitStack()
        self._is_locked = False
        self._was_there = False
        self._seen: dict[str, str] | None = None  # each file's stamp when it was last looked at
        self._made: list[Path] = []  # folders made only to stage in, innermost first

    def check_writable(self) -> None:
        with self._errors():
            nearest = next((each for each in (self._root, *self._root.parents) if each.exists()), self._root)
            try_writing_in(nearest)

    def survey(self, known: Sequence[str] = ()) -> dict[str, Found]:
        with self._errors():
            self._was_there = self._root.is_dir()
            found = _files_below(str(self._root)) if self._was_there else {}
            absent = {path for path in known if path not in found}
            for path in list(found) if absent else ():
                composed = unicodedata.normalize("NFC", path)
                if composed in absent:
                    if not self._file(composed).exists():  # the pages link to the composed name
                        os.renames(self._file(path), self._file(composed))
                    found[composed] = found.pop(path)
            self._seen = {path: each.stamp for path, each in found.items()}
            return found

    def read(self, path: str) -> bytes | None:
        with self._errors(), suppress(FileNotFoundError, NotADirectoryError):
            return self._file(path).read_bytes()
        return None

    def write(self, path: str, data: bytes) -> None:
        with self._errors():
            self._file(path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._file(path), data)
            if self._seen is not None:
                self._seen[path] = _stamp(self._file(path))

    def fetch(self, path: str, into: Path) -> None:
        with self._errors():
            self._look_again(path)
            when_unlocked(partial(shutil.copyfile, self._file(path), into, follow_symlinks=False))

    def holds(self, path: str, digest: str, stored: Path) -> bool:
        with self._errors(), suppress(FileNotFoundError, IsADirectoryError):
            self._look_again(path)
            return digest_of(self._file(path)) == digest
        return False

    @contextmanager
    def locked(self) -> Iterator[None]:
        with ExitStack() as held:
            if not self._is_locked:
                with self._errors():
                    if not self._was_there:
                        self._made = [each for each in (self._root, *self._root.parents) if not each.exists()]
                        self._root.mkdir(parents=True, exist_ok=True)
                    held.enter_context(folder_lock(self._root, self.label))
                self._is_locked = True
                held.callback(setattr, self, "_is_locked", False)
            yield

    def deliver(self, delivery: Delivery, receipt: Receipt, monitor: Monitor) -> None:
        with self.locked(), self._errors():
            staging, self._early = self._early or Staging(self._root), None
            try:
                # Everything is on the disk before anything is replaced, so a full disk changes nothing.
                numbers = staging.finish(delivery.uploads, monitor)
                self._swap_in(delivery, lambda path: staging.file(numbers[path]), receipt, monitor)
            finally:
                staging.close()

    def prepare(self, upload: Upload) -> None:
        if self._early is None:
            self._early_lock.enter_context(self.locked())
            with self._errors():
                self._early = Staging(self._root)
        self._early.prepare(upload)

    def tidy(self) -> None:
        if self._early:
            self._early.close()
            self._early = None
        self._early_lock.close()
        with suppress(OSError, MirrorError):
            leftovers = [*self._root.glob(TEMPORARY_NAMES)]
            if leftovers or any(self._file(name).exists() for name in (STAGING, LOCK)):
                with folder_lock(self._root, self.label):  # they may be another writer's
                    shutil.rmtree(self._root / STAGING, ignore_errors=True)
                    for leftover in leftovers:
                        discard(leftover)
            while self._made:
                self._made.pop(0).rmdir()  # only if it is still empty

    def _swap_in(
        self, delivery: Delivery, staged: Callable[[str], str], receipt: Receipt, monitor: Monitor
    ) -> None:
        for path in delivery.in_the_way:
            self._remove(path, receipt, monitor)
        folders = {""}
        for step in (delivery.new, [*delivery.replaced, *delivery.start_page]):
            for upload in step:
                monitor.check()
                if not is_portable(path := upload.path):
                    raise ValueError(f"not a name for a copy: {path!r}")
                if parent_of(path) not in folders and self._is_behind_a_link(path):
                    receipt.refused[path] = "A symbolic link stands where it needs a folder."
                    continue
                self._make_folders(path, folders)
                self._land(path, staged(path), receipt, monitor)
            if receipt.refused:
                return
        landed = {fold(upload.path): upload.path for upload in delivery.new} if delivery.removed else {}
        for path in delivery.removed:
            monitor.check()
            if (twin := landed.get(fold(path))) and self._is_same_file(path, twin):
                self._respell(path, twin)  # a disk that ignores case: deleting the old would delete the new
                receipt.removed.add(path)
            elif path not in receipt.removed:
                self._remove(path, receipt, monitor)

    def _land(self, path: str, staged: str, receipt: Receipt, monitor: Monitor) -> None:
        target = self._prefix + path.replace("/", os.sep)
        stamp = _stamp(staged)

        def replace() -> None:
            if not (old := self._unchanged_stamp(path, target)) or old.startswith(_LINK):
                os.replace(staged, target)
                return
            with self._displacing(target, old) as displaced:
                with suppress(OSError):  # not every disk has hard links
                    os.link(target, displaced)
                os.replace(staged, target)

        if _attempt(replace, path, receipt, monitor):
            receipt.stamps[path] = stamp
            if self._seen is not None:
                self._seen[path] = stamp

    def _remove(self, path: str, receipt: Receipt, monitor: Monitor) -> None:
        target = str(self._file(path))

        def remove() -> None:
            if os.path.isdir(target) and not os.path.islink(target):
                raise IsADirectoryError
            if old := self._unchanged_stamp(path, target):
                with self._displacing(target, old) as displaced:
                    os.replace(target, displaced)

        if self._is_behind_a_link(path):
            receipt.removed.add(path)  # what lies there is no part of the copy
        elif _attempt(remove, path, receipt, monitor):
            receipt.removed.add(path)
            self._remove_empty_folders(path)

    @contextmanager
    def _displacing(self, target: str, stamp: str) -> Iterator[str]:
        """A second name for a file on its way out. If it was saved at the last instant, it is put back."""
        displaced = self._prefix + temporary_name()
        try:
            yield displaced
        finally:
            if _stamp(displaced) not in ("", stamp):
                os.replace(displaced, target)
                raise _SavedMeanwhile
            discard(displaced)

    def _look_again(self, path: str) -> None:
        if self._seen and path in self._seen:
            self._seen[path] = _stamp(self._file(path))

    def _unchanged_stamp(self, path: str, target: str) -> str:
        """The stamp of the file that is about to go, if any. Raises if it is not the one that was seen."""
        stamp = _stamp(target)
        if stamp and self._seen is not None and stamp != self._seen.get(path):
            # On a disk that ignores case, it may have been seen under another spelling.
            twins = (each for each, seen in self._seen.items() if seen == stamp)
            if fold(path) not in map(fold, twins):
                raise _SavedMeanwhile
        return stamp

    def _is_behind_a_link(self, path: str) -> bool:
        return any(self._file(folder).is_symlink() for folder in ancestors_of(path))

    def _is_same_file(self, path: str, other: str) -> bool:
        return self._file(path).exists() and self._file(path).samefile(self._file(other))

    def _respell(self, old: str, new: str) -> None:
        folder = self._root
        for was, now in zip(old.split("/"), new.split("/"), strict=True):
            if was != now:
                with suppress(PermissionError):  # the links work in either spelling on such a disk
                    os.rename(folder / was, folder / now)
            folder /= now

    def _make_folders(self, path: str, made: set[str]) -> None:
        folder = path.rpartition("/")[0]
        if folder not in made:
            self._make_folders(folder, made)
            self._file(folder).mkdir(exist_ok=True)
            made.add(folder)

    def _remove_empty_folders(self, path: str) -> None:
        with suppress(OSError):
            while path := path.rpartition("/")[0]:
                self._file(path).rmdir()

    def _file(self, path: str) -> Path:
        return self._root / path

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise disk_error(error, self.label) from error


@contextmanager
def folder_lock(root: Path, label: str) -> Iterator[None]:
    """Locks a copy. The system frees it if its holder dies, and its file is there only while it is held."""
    root.stat()  # FileLock would make a vanished folder again
    lock = FileLock(file := root / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise other_writer(label) from None
    except (OSError, NotImplementedError):
        pass  # a share that has no locks; any other trouble shows at the first write
    try:
        yield
    finally:
        # The next holder's file must not go. Windows sees to that itself, and deletes only a closed file.
        steps = [file.unlink, lock.release]
        for step in reversed(steps) if sys.platform == "win32" else steps:
            with suppress(OSError):
                step()


def _attempt(action: Callable[[], object], path: str, receipt: Receipt, monitor: Monitor) -> bool:
    """Changes one file. Returns False if that is refused, which the receipt then explains."""
    try:
        when_unlocked(action, monitor.sleep)
        return True
    except PermissionError:
        if len(receipt.refused) >= MOST_LOCKED_FILES:
            raise
        receipt.refused[path] = "It is open in another program, or may not be changed."
    except _SavedMeanwhile:
        receipt.refused[path] = SAVED_MEANWHILE
    except IsADirectoryError:
        receipt.refused[path] = "A folder of that name is in the way."
    return False


def _stamp(file: Path | str) -> str:
    """A file's size and time, or "" if there is no such file."""
    try:
        status = os.lstat(file)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return "" if stat.S_ISDIR(status.st_mode) else _found(status).stamp


def _files_below(root: str) -> dict[str, Found]:
    """Lists a tree. A symbolic link counts as a file, so nothing is ever written through one."""
    found, folders = {}, [(root, "")]
    while folders:
        folder, prefix = folders.pop()
        try:
            entries = list(os.scandir(folder))
        except _OUT_OF_SIGHT:
            if not prefix:
                raise
            continue
        for entry in entries:
            if entry.name.startswith(".~"):
                continue
            try:
                if entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, f"{prefix}{entry.name}/"))
                else:
                    found[prefix + entry.name] = _found(entry.stat(follow_symlinks=False))
            except _OUT_OF_SIGHT:
                continue
    return found


def _found(status: os.stat_result) -> Found:
    online_only = bool(
        getattr(status, "st_file_attributes", 0) & WINDOWS_ONLINE_ONLY
        or getattr(status, "st_flags", 0) & MACOS_ONLINE_ONLY
    )
    kind = "" if stat.S_ISREG(status.st_mode) else _LINK
    return Found(f"{kind}{status.st_size}:{status.st_mtime_ns}", online_only)
