"""One thread's wait for the network: it notices Cancel, silence and a reply that only drips."""

import io
import math
import socket
import threading
import time
from typing import TYPE_CHECKING

from mirror_gui.errors import Cancelled
from mirror_gui.sync.fetch.limits import Limits
from mirror_gui.sync.fetch.messages import Fault
from mirror_gui.sync.fetch.trouble import Trouble

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# Every wait is cut into steps this long. Shutting a socket does not wake its reader on every system.
STEP_SECONDS = 0.1
_BUFFER_BYTES = 32 * 1024


class Line:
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

    def begin_reply(self) -> None:
        self._answered = False
        self._heard_at = self._paced_at = time.monotonic()
        self._since_paced = 0
        self._deadline = math.inf

    def finish_within(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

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
            raise Trouble(Fault.TIMEOUT, f"Nothing came for {allowed:g} s", unreached=not self._answered)

    def _check_pace(self, count: int) -> None:
        now = time.monotonic()
        self._since_paced += count
        if self._since_paced >= self.limits.drip_bytes or not self._answered:
            self._paced_at, self._since_paced = now, 0
        elif now - self._paced_at > self.limits.drip_seconds:
            raise Trouble(Fault.TIMEOUT, f"{self._since_paced} bytes came in {self.limits.drip_seconds:g} s")
        if now > self._deadline:
            raise Trouble(Fault.NEVER_ENDS, "The reply does not end")


class LineReader(io.RawIOBase):
    """Stands in for the socket that http.client reads a reply from."""

    def __init__(self, sock: socket.socket, line: Line) -> None:
        self._sock = sock
        self._line = line
        # While this is open, the socket outlives a connection that was told to close after the reply.
        self._hold = sock.makefile("rb", buffering=0)
        sock.settimeout(STEP_SECONDS)

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, _BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        return self._line.receive(self._sock, buffer)

    def close(self) -> None:
        self._hold.close()
        super().close()
