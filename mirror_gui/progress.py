"""How long work reports its progress and learns that it should stop."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from mirror_gui.errors import Cancelled

Answer = TypeVar("Answer")
REPORT_EVERY_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Progress:
    step: str
    done: int = 0
    total: int = 0  # 0 while it is unknown


class Monitor:
    """A job's progress and cancellation. It passes on each step's first and last report, and some between."""

    def __init__(self, listener: Callable[[Progress], None] | None = None) -> None:
        self.cancelled = threading.Event()
        self._listener = listener
        self._step = ""
        self._reported_at = 0.0

    def cancel(self) -> None:
        self.cancelled.set()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, step: str, done: int = 0, total: int = 0) -> None:
        """Reports progress. It raises Cancelled when the job should stop, so a loop needs only this call."""
        self.check()
        if self._listener is None:
            return
        now = time.monotonic()
        if step != self._step or 0 < total <= done or now - self._reported_at >= REPORT_EVERY_SECONDS:
            self._step, self._reported_at = step, now
            self._listener(Progress(step, done, total))

    def wait_for(self, future: Future[Answer]) -> Answer:
        while not (future.done() or wait([future], REPORT_EVERY_SECONDS).done):
            self.check()
        return future.result()

    def next_from(self, waiting: queue.SimpleQueue[Answer]) -> Answer:
        while True:
            self.check()
            with suppress(queue.Empty):
                return waiting.get(timeout=REPORT_EVERY_SECONDS)

    def sleep(self, seconds: float) -> None:
        if self.cancelled.wait(seconds):
            raise Cancelled
