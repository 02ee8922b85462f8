"""Files written and flushed beside a copy, ready to be renamed into it."""

import hashlib
import itertools
import os
import shutil
import threading
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from mirror_gui.destinations.protocol import Upload
from mirror_gui.errors import Cancelled
from mirror_gui.store.content import ContentLost

STAGING = ".~site-mirror.tmp"  # Dropbox does not sync names that begin so
THREADS = 8  # flushing is mostly waiting, and the disk merges flushes that arrive together
CHUNK = 1 << 20


class Staging:
    def __init__(self, root: Path) -> None:
        self.folder = root / STAGING
        shutil.rmtree(self.folder, ignore_errors=True)  # what a killed run left
        self.folder.mkdir()  # not its parents: a copy that has vanished must not be made again
        self._pool = ThreadPoolExecutor(THREADS, "staging")
        self._numbers = itertools.count()
        self._closing = threading.Event()
        self._spare: defaultdict[str, list[Future[str]]] = defaultdict(list)

    def prepare(self, upload: Upload) -> None:
        """Starts on a file that will probably be wanted, under this path or another."""
        self._spare[upload.digest].append(self._start(upload))

    def file_for(self, upload: Upload) -> Future[str]:
        spare = self._spare.get(upload.digest)
        return spare.pop() if spare else self._start(upload)

    def _new_name(self) -> str:
        return f"{self.folder}{os.sep}.~{next(self._numbers)}.tmp"

    def close(self) -> None:
        self._closing.set()
        self._pool.shutdown(cancel_futures=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self, upload: Upload) -> Future[str]:
        return self._pool.submit(self._copy_checked, upload, self._new_name())

    def _copy_checked(self, upload: Upload, target: str) -> str:
        digest = hashlib.sha256()
        try:
            source = upload.source.open("rb", buffering=0)
        except FileNotFoundError:
            raise ContentLost(upload.digest) from None
        with source, Path(target).open("wb") as stream:
            while chunk := source.read(min(CHUNK, upload.size + 1)):
                if self._closing.is_set():
                    raise Cancelled
                digest.update(chunk)
                stream.write(chunk)
            stream.flush()
            os.fsync(stream.fileno())
        if digest.hexdigest() != upload.digest:
            raise ContentLost(upload.digest)
        return target
