"""A copy in a folder on this computer."""

import hashlib
import os
import shutil
import stat
import sys
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from mirror_gui.destinations.protocol import Delivery, Found, Receipt, Upload
from mirror_gui.links.names import is_portable
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost
from mirror_gui.store.disk import digest_of, disk_error, when_unlocked, write_atomically

STAGING = ".~site-mirror.tmp"  # Dropbox does not sync names that begin so
STAGING_THREADS = 8  # flushing is mostly waiting, and the disk merges flushes that arrive together
CHUNK = 1 << 20
WINDOWS_ONLINE_ONLY = 0x400000 | 0x1000
MACOS_ONLINE_ONLY = 0x40000000
MOST_LOCKED_FILES = 5  # beyond this the folder is the trouble, and waiting for each file would take hours


class FolderDestination:
    def __init__(self, folder: Path, shared: bool = False) -> None:
        self.label = str(folder)
        self.shared = shared
        self._root = _without_length_limit(folder)

    def check_writable(self) -> None:
        with self._errors():
            nearest = next((each for each in (self._root, *self._root.parents) if each.exists()), self._root)
            with tempfile.TemporaryFile(dir=nearest, prefix=".~"):
                pass

    def survey(self, known: Sequence[str] = ()) -> dict[str, Found]:
        with self._errors():
            found = dict(_walk(str(self._root), "")) if self._root.is_dir() else {}
            absent = {path for path in known if path not in found}
            for path in list(found) if absent else ():
                composed = unicodedata.normalize("NFC", path)
                if composed in absent:
                    if not self._file(composed).exists():  # the pages link to the composed name
                        os.renames(self._file(path), self._file(composed))
                    found[composed] = found.pop(path)
            return found

    def read(self, path: str) -> bytes | None:
        with self._errors(), suppress(FileNotFoundError, NotADirectoryError):
            return self._file(path).read_bytes()
        return None

    def write(self, path: str, data: bytes) -> None:
        with self._errors():
            self._file(path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._file(path), data)

    def fetch(self, path: str, into: Path) -> None:
        with self._errors():
            when_unlocked(partial(shutil.copyfile, self._file(path), into, follow_symlinks=False))

    def holds(self, path: str, digest: str, stored: Path) -> bool:
        with self._errors(), suppress(FileNotFoundError, IsADirectoryError):
            return digest_of(self._file(path)) == digest
        return False

    def deliver(self, delivery: Delivery, receipt: Receipt, monitor: Monitor) -> None:
        staging = self._root / STAGING
        with self._errors():
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()  # not its parents: a folder that has vanished must not be made again
            try:
                staged = self._stage(delivery.uploads, staging, monitor)
                self._swap_in(delivery, staged, receipt, monitor)
            finally:
                shutil.rmtree(staging, ignore_errors=True)

    def _stage(self, uploads: list[Upload], staging: Path, monitor: Monitor) -> dict[str, Path]:
        """Everything is on the disk before anything is replaced, so a full disk changes nothing."""
        staged = {upload.path: staging / f".~{number}.tmp" for number, upload in enumerate(uploads)}
        with ThreadPoolExecutor(STAGING_THREADS) as pool:
            try:
                copies = pool.map(lambda each: _copy_checked(each, staged[each.path], monitor), uploads)
                for done, _ in enumerate(copies, 1):
                    monitor.report("Saving the copy", done, len(uploads))
            finally:
                pool.shutdown(cancel_futures=True)
        return staged

    def _swap_in(
        self, delivery: Delivery, staged: dict[str, Path], receipt: Receipt, monitor: Monitor
    ) -> None:
        folders = {""}
        for step in (delivery.new, [*delivery.replaced, *delivery.start_page]):
            for upload in step:
                monitor.check()
                if not is_portable(upload.path):
                    raise ValueError(f"not a name for a copy: {upload.path!r}")
                self._make_folders(upload.path, folders)
                stamp = _found(staged[upload.path].stat()).stamp
                with self._refusal(upload.path, receipt):
                    when_unlocked(
                        partial(os.replace, staged[upload.path], self._file(upload.path)), monitor.sleep
                    )
                    receipt.stamps[upload.path] = stamp
            if receipt.refused:
                return
        for path in delivery.removed:
            monitor.check()
            with self._refusal(path, receipt):
                when_unlocked(partial(self._file(path).unlink, missing_ok=True), monitor.sleep)
                receipt.removed.add(path)
                self._remove_empty_folders(path)

    @contextmanager
    def _refusal(self, path: str, receipt: Receipt) -> Iterator[None]:
        try:
            yield
        except PermissionError:
            if len(receipt.refused) >= MOST_LOCKED_FILES:
                raise
            receipt.refused[path] = "It is open in another program, or may not be changed."
        except IsADirectoryError:
            receipt.refused[path] = "A folder of that name is in the way."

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


def _without_length_limit(folder: Path) -> Path:
    text = str(folder.absolute())
    if sys.platform == "win32" and not text.startswith("\\\\?\\"):
        text = "\\\\?\\UNC" + text[1:] if text.startswith("\\\\") else "\\\\?\\" + text
    return Path(text)


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, Found]]:
    """A symbolic link counts as a file, so nothing is ever written through one."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".~"):
                continue
            try:
                if entry.is_dir(follow_symlinks=False):
                    yield from _walk(entry.path, f"{prefix}{entry.name}/")
                else:
                    yield prefix + entry.name, _found(entry.stat(follow_symlinks=False))
            except (FileNotFoundError, PermissionError):
                continue  # just deleted, or a system folder at the top of a drive


def _found(status: os.stat_result) -> Found:
    online_only = bool(
        getattr(status, "st_file_attributes", 0) & WINDOWS_ONLINE_ONLY
        or getattr(status, "st_flags", 0) & MACOS_ONLINE_ONLY
    )
    kind = "" if stat.S_ISREG(status.st_mode) else "link:"
    return Found(f"{kind}{status.st_size}:{status.st_mtime_ns}", online_only)


def _copy_checked(upload: Upload, target: Path, monitor: Monitor) -> None:
    digest = hashlib.sha256()
    try:
        source = upload.source.open("rb", buffering=0)
    except FileNotFoundError:
        raise ContentLost(upload.digest) from None
    with source, target.open("wb") as stream:
        while chunk := source.read(min(CHUNK, upload.size + 1)):
            monitor.check()
            digest.update(chunk)
            stream.write(chunk)
        stream.flush()
        os.fsync(stream.fileno())
    if digest.hexdigest() != upload.digest:
        raise ContentLost(upload.digest)
