"""A copy in a folder on this computer."""

import os
import shutil
import stat
import sys
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from mirror_gui.destinations.protocol import Delivery, Found, Receipt, Upload
from mirror_gui.destinations.staging import STAGING, Staging
from mirror_gui.links.names import fold, is_portable
from mirror_gui.progress import Monitor
from mirror_gui.store.disk import TEMPORARY_NAMES, digest_of, disk_error, when_unlocked, write_atomically

WINDOWS_ONLINE_ONLY = 0x400000 | 0x1000
MACOS_ONLINE_ONLY = 0x40000000
MOST_LOCKED_FILES = 5  # beyond this the folder is the trouble, and waiting for each file would take hours
_OUT_OF_SIGHT = (FileNotFoundError, PermissionError)  # just deleted, or a system folder on a drive


class FolderDestination:
    def __init__(self, folder: Path, shared: bool = False) -> None:
        self.label = str(folder)
        self.shared = shared
        self._root = _without_length_limit(folder)
        self._prefix = os.path.join(self._root, "")
        self._early: Staging | None = None
        self._surveyed: set[str] | None = None
        self._made: list[Path] = []  # folders made only to stage in, innermost first

    def check_writable(self) -> None:
        with self._errors():
            nearest = next((each for each in (self._root, *self._root.parents) if each.exists()), self._root)
            with tempfile.TemporaryFile(dir=nearest, prefix=".~"):
                pass

    def survey(self, known: Sequence[str] = ()) -> dict[str, Found]:
        with self._errors():
            found = _files_below(str(self._root)) if self._root.is_dir() else {}
            absent = {path for path in known if path not in found}
            for path in list(found) if absent else ():
                composed = unicodedata.normalize("NFC", path)
                if composed in absent:
                    if not self._file(composed).exists():  # the pages link to the composed name
                        os.renames(self._file(path), self._file(composed))
                    found[composed] = found.pop(path)
            self._surveyed = set(found)
            return found

    def read(self, path: str) -> bytes | None:
        with self._errors(), suppress(FileNotFoundError, NotADirectoryError):
            return self._file(path).read_bytes()
        return None

    def write(self, path: str, data: bytes) -> None:
        with self._errors():
            self._file(path).parent.mkdir(parents=True, exist_ok=True)
            if self._surveyed is not None:
                self._surveyed.add(path)
            write_atomically(self._file(path), data)

    def fetch(self, path: str, into: Path) -> None:
        with self._errors():
            when_unlocked(partial(shutil.copyfile, self._file(path), into, follow_symlinks=False))

    def holds(self, path: str, digest: str, stored: Path) -> bool:
        with self._errors(), suppress(FileNotFoundError, IsADirectoryError):
            return digest_of(self._file(path)) == digest
        return False

    def deliver(self, delivery: Delivery, receipt: Receipt, monitor: Monitor) -> None:
        with self._errors():
            staging, self._early = self._early or Staging(self._root), None
            try:
                # Everything is on the disk before anything is replaced, so a full disk changes nothing.
                numbers = staging.finish(delivery.uploads, monitor)
                self._swap_in(delivery, lambda path: staging.file(numbers[path]), receipt, monitor)
            finally:
                staging.close()

    def prepare(self, upload: Upload) -> None:
        if self._early is None:
            with self._errors():
                self._made = [each for each in (self._root, *self._root.parents) if not each.exists()]
                self._root.mkdir(parents=True, exist_ok=True)
                self._early = Staging(self._root)
        self._early.prepare(upload)

    def tidy(self) -> None:
        if self._early:
            self._early.close()
            self._early = None
        shutil.rmtree(self._root / STAGING, ignore_errors=True)
        with suppress(OSError):
            for leftover in self._root.glob(TEMPORARY_NAMES):
                leftover.unlink()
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
                if not is_portable(upload.path):
                    raise ValueError(f"not a name for a copy: {upload.path!r}")
                self._land(upload.path, staged(upload.path), folders, receipt, monitor)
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

    def _land(self, path: str, staged: str, folders: set[str], receipt: Receipt, monitor: Monitor) -> None:
        target = self._prefix + path.replace("/", os.sep)
        if self._came_since_survey(path, target):
            receipt.refused[path] = "Someone saved a file of that name during the sync."
            return
        self._make_folders(path, folders)
        stamp = _found(os.stat(staged)).stamp
        if _attempt(partial(os.replace, staged, target), path, receipt, monitor):
            receipt.stamps[path] = stamp
            if self._surveyed is not None:
                self._surveyed.add(path)

    def _came_since_survey(self, path: str, target: str) -> bool:
        if self._surveyed is None or path in self._surveyed or not os.path.lexists(target):
            return False
        return fold(path) not in map(fold, self._surveyed)

    def _remove(self, path: str, receipt: Receipt, monitor: Monitor) -> None:
        if _attempt(partial(self._file(path).unlink, missing_ok=True), path, receipt, monitor):
            receipt.removed.add(path)
            self._remove_empty_folders(path)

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


def _attempt(action: Callable[[], object], path: str, receipt: Receipt, monitor: Monitor) -> bool:
    """False if the file is refused, which the receipt then explains."""
    try:
        when_unlocked(action, monitor.sleep)
        return True
    except PermissionError:
        if len(receipt.refused) >= MOST_LOCKED_FILES:
            raise
        receipt.refused[path] = "It is open in another program, or may not be changed."
    except IsADirectoryError:
        receipt.refused[path] = "A folder of that name is in the way."
    return False


def _without_length_limit(folder: Path) -> Path:
    text = str(folder.absolute())
    if sys.platform == "win32" and not text.startswith("\\\\?\\"):
        text = "\\\\?\\UNC" + text[1:] if text.startswith("\\\\") else "\\\\?\\" + text
    return Path(text)


def _files_below(root: str) -> dict[str, Found]:
    """A symbolic link counts as a file, so nothing is ever written through one."""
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
    kind = "" if stat.S_ISREG(status.st_mode) else "link:"
    return Found(f"{kind}{status.st_size}:{status.st_mtime_ns}", online_only)
