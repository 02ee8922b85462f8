"""Fetch threads. Each origin has a queue and threads of its own, so a slow one holds up no other."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from mirror_gui.errors import Cancelled
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Crashed, Downloaded, Reply, Request
from mirror_gui.links.addresses import origin_of
from mirror_gui.progress import Monitor

# Beyond the first number, another host gets a single thread; beyond the second it waits for one.
# The site's own host is exempt. Together they stay within the 256 open files that macOS allows.
_ROOMY_THREADS = 32
_MOST_THREADS = 64
_IDLE_SECONDS = 2.0  # how long a thread keeps its connection open with nothing to fetch
_ENDING_SECONDS = 1.0


class _Lane:
    def __init__(self, lock: threading.Lock, is_site: bool) -> None:
        self.is_site = is_site
        self.requests: deque[Request] = deque()
        self.filled = threading.Condition(lock)
        self.threads = 0
        self.idle = 0


class FetchPool:
    def __init__(
        self, client: Client, monitor: Monitor, connections: int, deliver: Callable[[Reply], None]
    ) -> None:
        self._client = client
        self._monitor = monitor
        self._connections = max(1, connections)
        self._deliver = deliver
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._lanes: dict[str, _Lane] = {}
        self._unserved: dict[_Lane, None] = {}  # lanes that wait for their first thread, oldest first
        self._working = 0
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed.set()
            for lane in self._lanes.values():
                lane.filled.notify_all()
        until = time.monotonic() + _ENDING_SECONDS
        for thread in self._threads:
            thread.join(max(0, until - time.monotonic()))

    def submit(self, request: Request) -> None:
        """Never blocks. Unless the run is cancelled or the pool is left, one deliver() call follows."""
        origin = origin_of(request.url)
        with self._lock:
            lane = self._lanes.get(origin)
            if lane is None:
                lane = self._lanes[origin] = _Lane(self._lock, origin == self._client.site_origin)
            lane.requests.append(request)
            lane.filled.notify()
            self._staff(lane)

    def _staff(self, lane: _Lane) -> None:
        if len(lane.requests) <= lane.idle or lane.threads >= self._connections or self._is_over():
            return
        if lane.is_site or self._working < (_ROOMY_THREADS if lane.threads else _MOST_THREADS):
            thread = threading.Thread(target=self._work, args=(lane,), name="fetch", daemon=True)
            thread.start()
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            self._unserved.pop(lane, None)
            self._working += 1
            lane.threads += 1
        elif not lane.threads:
            self._unserved[lane] = None

    def _work(self, lane: _Lane) -> None:
        with suppress(Cancelled), self._client.on_this_thread(self._closed):
            while request := self._next(lane):
                self._hand_over(self._client.fetch(request))

    def _next(self, lane: _Lane) -> Request | None:
        """None retires the calling thread, and gives its place to a lane that has none."""
        with self._lock:
            if not (lane.requests or self._unserved or self._is_over()):
                lane.idle += 1
                lane.filled.wait_for(lambda: lane.requests or self._is_over(), _IDLE_SECONDS)
                lane.idle -= 1
            if lane.requests and not self._is_over():
                request = lane.requests.popleft()
                self._staff(lane)  # there may be room now that there was not at submit()
                return request
            self._working -= 1
            lane.threads -= 1
            if self._unserved:
                self._staff(next(iter(self._unserved)))
            return None

    def _hand_over(self, reply: Reply) -> None:
        if self._closed.is_set():
            if isinstance(reply, Downloaded):
                with suppress(OSError):
                    reply.file.unlink()
            return
        try:
            self._deliver(reply)
        except Cancelled:
            raise
        except Exception as error:  # the receiver would otherwise wait for this reply for ever
            self._deliver(Crashed(reply.request, error))

    def _is_over(self) -> bool:
        return self._closed.is_set() or self._monitor.cancelled.is_set()
