"""Files written and flushed beside a copy, ready to be renamed into it."""

import hashlib
import os
import queue
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

from mirror_gui.destinations.protocol import Upload
from mirror_gui.disk import appending_to, open_when_unlocked, write_whole
from mirror_gui.progress import REPORT_EVERY_SECONDS, Monitor
from mirror_gui.store.content import ContentLost

STAGING = ".~site-mirror.tmp"  # Dropbox does not sync names that begin so
THREADS = 4  # flushing is mostly waiting, and the disk merges flushes that arrive together
CHUNK = 1 << 16


class Staging:
    """Files go by number, and there is no future for each: a first copy may have a quarter of a million."""

    def __init__(self, root: Path) -> None:
        self.folder = root / STAGING
        shutil.rmtree(self.folder, ignore_errors=True)  # what a killed run left
        self.folder.mkdir()  # not its parents: a copy that has vanished must not be made again
        self._waiting: queue.SimpleQueue[tuple[int, str, str] | None] = queue.SimpleQueue()
        self._ended: queue.SimpleQueue[tuple[int, Exception] | None] = queue.SimpleQueue()
        self._started = 0
        self._spare: dict[str, int] = {}
        self._closing = False
        self._threads = [
            threading.Thread(target=self._work, name="staging", daemon=True) for _ in range(THREADS)
        ]
        for thread in self._threads:
            thread.start()

    def prepare(self, upload: Upload) -> None:
        """Starts on a file that will probably be wanted, under this path or another."""
        if upload.digest not in self._spare:
            self._spare[upload.digest] = self._start(upload)

    def finish(self, uploads: Sequence[Upload], monitor: Monitor) -> dict[str, int]:
        """Returns once all of them are on the disk, with the number of each path's file."""
        numbers = {each.path: self._spare.pop(each.digest, 0) or self._start(each) for each in uploads}
        wanted, ended = set(numbers.values()), 0
        while ended < self._started:
            monitor.report("Saving the copy", ended, self._started)
            try:
                failure = self._ended.get(timeout=REPORT_EVERY_SECONDS)
            except queue.Empty:
                continue
            ended += 1
            if failure and failure[0] in wanted:
                raise failure[1]
        return numbers

    def file(self, number: int) -> str:
        return f"{self.folder}{os.sep}.~{number}.tmp"

    def close(self) -> None:
        self._closing = True
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            thread.join()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self, upload: Upload) -> int:
        self._started += 1
        self._waiting.put((self._started, upload.source, upload.digest))
        return self._started

    def _work(self) -> None:
        while (order := self._waiting.get()) and not self._closing:
            try:
                self._copy_checked(*order)
                self._ended.put(None)
            except Exception as error:
                self._ended.put((order[0], error))

    def _copy_checked(self, number: int, source: str, expected: str) -> None:
        digest = hashlib.sha256()
        try:
            reading = open_when_unlocked(source)
        except FileNotFoundError:
            raise ContentLost(expected) from None
        with reading, appending_to(self.file(number)) as descriptor:
            while (chunk := reading.read(CHUNK)) and not self._closing:
                digest.update(chunk)
                write_whole(descriptor, chunk)
            os.fsync(descriptor)
        if digest.hexdigest() != expected:
            raise ContentLost(expected)
