"""The helper process that shows pages. Ending it is the one sure way to stop a page that hangs."""

import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from mirror_gui.errors import MirrorError
from mirror_gui.sync.crawl.browser.messages import HELPER_FLAG, Order, Setup, Shown, to_line

START_SECONDS = 60.0
GRACE_SECONDS = 5.0  # after a page's own time, for handing over what it shows
_POLL_SECONDS = 0.05


class BrowserProcess:
    """Runs the helper, for one thread. It starts when first needed, and again after a crash."""

    def __init__(self, setup: Setup, log: Path, check: Callable[[], None]) -> None:
        self._setup, self._log, self._check = setup, log, check
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def show(self, order: Order) -> Shown | None:
        """Has the helper show a page. None if the page hung or crashed."""
        if self._process is None:
            self._start()
        if line := self._ask(order, order.seconds + GRACE_SECONDS):
            return Shown(**json.loads(line))
        self.end()
        return None

    def end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()  # it keeps nothing on disk, and Chromium's own processes follow it
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()

    def _start(self) -> None:
        # -P keeps the current folder, which may be a copy of a site, off the import path.
        words = [HELPER_FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", "mirror_gui.browser_helper"]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, *words],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        self._lines = queue.SimpleQueue()
        threading.Thread(target=_read, args=(self._process.stdout, self._lines), daemon=True).start()
        if not self._ask(self._setup, START_SECONDS):
            self.end()
            raise MirrorError(
                "The embedded browser could not be started.",
                "Install Site Mirror again, or turn off “This site builds its pages with JavaScript”.",
                self._log.read_text("utf-8", "replace")[-600:].strip(),
            )

    def _ask(self, message: Setup | Order, seconds: float) -> bytes:
        assert self._process and self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(to_line(message))
            self._process.stdin.flush()
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self._check()
            with suppress(queue.Empty):
                return self._lines.get(timeout=_POLL_SECONDS)
        return b""


def _read(stream: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            lines.put(line if line.endswith(b"\n") else b"")
    lines.put(b"")
