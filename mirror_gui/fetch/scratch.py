"""The files that downloads are written to, and the unfinished ones that wait to be resumed."""

import hashlib
import itertools
import json
import os
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mirror_gui.fetch.headers import SENDABLE, Headers
from mirror_gui.fetch.messages import Limits

_DAY_SECONDS = 24 * 60 * 60
_OWN_FILE = re.compile(r"([0-9a-f]+)(?:-\d+\.download|\.(part|about))")
# A 206 reply need not repeat these.
_KEPT_HEADERS = ("content-type", "content-disposition", "etag", "last-modified")


@dataclass(slots=True)
class Partial:
    """The place for one address's unfinished download. `about` holds the headers that it began with."""

    stem: str
    about: Headers | None = None
    offset: int = 0

    @property
    def file(self) -> Path:
        return Path(self.stem + ".part")

    @property
    def total(self) -> int:
        return int(self.about["content-length"]) if self.about else 0

    def load(self) -> None:
        try:
            about = json.loads(Path(self.stem + ".about").read_bytes())
            self.about = {name: str(about[name]) for name in (*_KEPT_HEADERS, "content-length")}
            # At least one byte is asked for, so that the server confirms the version.
            self.offset = min(self.file.stat().st_size, self.total - 1)
        except (OSError, ValueError, KeyError, TypeError):
            self.discard()

    def range_headers(self) -> dict[str, str]:
        if not (self.about and self.offset and version_of(self.about)):
            return {}
        return {
            "Range": f"bytes={self.offset}-",
            "If-Range": version_of(self.about),
            "Accept-Encoding": "identity",
        }

    def begin(self, headers: Headers, total: int) -> None:
        self.discard()
        self.about = {name: headers.get(name, "") for name in _KEPT_HEADERS} | {"content-length": str(total)}
        Path(self.stem + ".about").write_text(json.dumps(self.about), encoding="ascii")

    def discard(self) -> None:
        self.about, self.offset = None, 0
        self.file.unlink(missing_ok=True)
        Path(self.stem + ".about").unlink(missing_ok=True)


def version_of(headers: Headers) -> str:
    """The strong ETag, or "". Only that shows that two halves belong together: versions can share a date."""
    etag = headers.get("etag", "")
    return etag if SENDABLE.fullmatch(etag) and not etag.startswith("W/") else ""


class Scratch:
    def __init__(self, folder: Path, limits: Limits) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._prefix = f"{folder}{os.sep}"
        self._run = secrets.token_hex(6)
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._in_use: set[str] = set()
        self._unfinished: set[str] = set()  # known here, to spare every request a look at the disk
        self._sweep(limits)

    def new_file(self) -> Path:
        return self._folder / f"{self._run}-{next(self._numbers)}.download"

    @contextmanager
    def partial_for(self, url: str) -> Iterator[Partial | None]:
        """None while another thread is fetching the same address."""
        name = hashlib.sha256(url.encode()).hexdigest()[:32]
        with self._lock:
            is_free = name not in self._in_use
            self._in_use.add(name)
        if not is_free:
            yield None
            return
        partial = Partial(self._prefix + name)
        try:
            if name in self._unfinished:
                partial.load()
            yield partial
        finally:
            with self._lock:
                self._in_use.remove(name)
                (self._unfinished.add if partial.about else self._unfinished.discard)(name)

    def _sweep(self, limits: Limits) -> None:
        """Removes what killed runs left behind and nobody came back for."""
        now = time.time()
        for entry in list(os.scandir(self._folder)):
            if not (own := _OWN_FILE.fullmatch(entry.name)):
                continue
            with suppress(OSError):
                if now - entry.stat().st_mtime > (limits.partial_days if own[2] else 1) * _DAY_SECONDS:
                    os.unlink(entry.path)
                elif own[2]:
                    self._unfinished.add(own[1])
