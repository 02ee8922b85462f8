"""Ends a fetch thread's waits, on Cancel or when the other side takes too long."""

import io
import math
import socket
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from mirror_gui.errors import Cancelled
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.messages import Limits
from mirror_gui.model.reasons import Fault

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

T = TypeVar("T")
# Every wait is cut into steps this long. Shutting a socket does not wake its reader on every system.
STEP_SECONDS = 0.1
_BUFFER_BYTES = 32 * 1024


class Deadline:
    """Ends one thread's waits: on Cancel, or when a reply stalls, drips or goes on for too long."""

    def __init__(self, limits: Limits, stops: tuple[threading.Event, ...]) -> None:
        self.limits = limits
        self._stops = stops
        self.begin_reply()

    def check(self) -> None:
        for stop in self._stops:
            if stop.is_set():
                raise Cancelled

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._stops[0].wait(min(left, STEP_SECONDS))
            self.check()

    def run(self, work: Callable[[], T], abandon: Callable[[], None] = lambda: None) -> T:
        """Does `work` on a thread that Cancel leaves behind, since nothing can interrupt a name look-up."""
        results: list[T] = []
        errors: list[Exception] = []

        def run() -> None:
            try:
                results.append(work())
            except Exception as error:
                errors.append(error)

        thread = threading.Thread(target=run, name="fetch-connect", daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                thread.join(STEP_SECONDS)
                self.check()
        except BaseException:
            abandon()
            thread.join(STEP_SECONDS)
            raise
        if errors:
            raise errors[0]
        return results[0]

    def begin_reply(self) -> None:
        self._answered = False
        self._heard_at = self._paced_at = time.monotonic()
        self._since_paced = 0
        self._ends_at = math.inf

    def finish_within(self, seconds: float) -> None:
        self._ends_at = time.monotonic() + seconds

    def receive(self, sock: socket.socket, buffer: "WriteableBuffer") -> int:
        while True:
            self.check()
            try:
                count = sock.recv_into(buffer)
            except TimeoutError:
                self._check_silence()
                self._check_pace(0)
                continue
            self._answered = True
            self._heard_at = time.monotonic()
            self._check_pace(count)
            return count

    def _check_silence(self) -> None:
        allowed = self.limits.stall_seconds if self._answered else self.limits.answer_seconds
        if time.monotonic() - self._heard_at > allowed:
            raise FetchError(Fault.TIMEOUT, f"Nothing came for {allowed:g} s", host_down=not self._answered)

    def _check_pace(self, count: int) -> None:
        now = time.monotonic()
        self._since_paced += count
        if self._since_paced >= self.limits.drip_bytes or not self._answered:
            self._paced_at, self._since_paced = now, 0
        elif now - self._paced_at > self.limits.drip_seconds:
            raise FetchError(
                Fault.TIMEOUT, f"{self._since_paced} bytes came in {self.limits.drip_seconds:g} s"
            )
        if now > self._ends_at:
            raise FetchError(Fault.NEVER_ENDS, "The reply does not end")


class DeadlineReader(io.RawIOBase):
    """Stands in for the socket that http.client reads a reply from, and reads under a deadline."""

    def __init__(self, sock: socket.socket, deadline: Deadline) -> None:
        self._sock = sock
        self._deadline = deadline
        # While this is open, the socket outlives a connection that was told to close after the reply.
        self._hold = sock.makefile("rb", buffering=0)

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, _BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        return self._deadline.receive(self._sock, buffer)

    def close(self) -> None:
        self._hold.close()
        super().close()
