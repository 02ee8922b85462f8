"""Fetch threads. Each origin has a queue and threads of its own, so a slow one holds up no other."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from heapq import heapify, heappop, heappush
from itertools import count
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
_AWAITED, _EARLY, _USUAL = range(3)  # priorities


class _OriginQueue:
    def __init__(self, lock: threading.Lock, is_site: bool) -> None:
        self.is_site = is_site
        self.requests: list[tuple[int, int, Request]] = []  # a heap, by priority and then by number
        self.filled = threading.Condition(lock)
        self.threads = 0
        self.idle = 0


class FetchPool:
    """Fetches submitted requests on threads, and hands each reply to `deliver`."""

    def __init__(
        self, client: Client, monitor: Monitor, connections: int, deliver: Callable[[Reply], None]
    ) -> None:
        self._client = client
        self._monitor = monitor
        self._connections = max(1, connections)
        self._deliver = deliver
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._queues: dict[str, _OriginQueue] = {}
        self._unserved: dict[_OriginQueue, None] = {}  # queues that wait for their first thread, oldest first
        self._numbers = count()
        self._working = 0
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed.set()
            for queue in self._queues.values():
                queue.filled.notify_all()
        until = time.monotonic() + _ENDING_SECONDS
        for thread in self._threads:
            thread.join(max(0, until - time.monotonic()))

    def submit(self, request: Request, early: bool = False) -> None:
        """Queues a request. Unless the run is cancelled or the pool is left, one deliver() call follows.

        An `early` one goes ahead of the usual ones, and an awaited one ahead of both.
        """
        origin = origin_of(request.url)
        priority = _AWAITED if request.is_awaited else _EARLY if early else _USUAL
        with self._lock:
            queue = self._queues.get(origin)
            if queue is None:
                queue = self._queues[origin] = _OriginQueue(self._lock, origin == self._client.site_origin)
            heappush(queue.requests, (priority, next(self._numbers), request))
            queue.filled.notify()
            self._add_thread(queue)

    def hurry(self, ticket: int) -> None:
        """Puts a request among the awaited ones, if it is still queued."""
        with self._lock:
            for queue in self._queues.values():
                for place, (_, number, request) in enumerate(queue.requests):
                    if request.ticket == ticket:
                        queue.requests[place] = _AWAITED, number, request
                        heapify(queue.requests)
                        return

    def _add_thread(self, queue: _OriginQueue) -> None:
        if len(queue.requests) <= queue.idle or queue.threads >= self._connections or self._is_over():
            return
        if queue.is_site or self._working < (_ROOMY_THREADS if queue.threads else _MOST_THREADS):
            thread = threading.Thread(target=self._work, args=(queue,), name="fetch", daemon=True)
            thread.start()
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            self._unserved.pop(queue, None)
            self._working += 1
            queue.threads += 1
        elif not queue.threads:
            self._unserved[queue] = None

    def _work(self, queue: _OriginQueue) -> None:
        with suppress(Cancelled), self._client.on_this_thread(self._closed):
            while request := self._next(queue):
                self._hand_over(self._client.fetch(request))

    def _next(self, queue: _OriginQueue) -> Request | None:
        """Waits for a request. None retires the thread, and gives its place to a queue that has none."""
        with self._lock:
            if not (queue.requests or self._unserved or self._is_over()):
                queue.idle += 1
                queue.filled.wait_for(lambda: queue.requests or self._is_over(), _IDLE_SECONDS)
                queue.idle -= 1
            if queue.requests and not self._is_over():
                *_, request = heappop(queue.requests)
                self._add_thread(queue)  # there may be room now that there was not at submit()
                return request
            self._working -= 1
            queue.threads -= 1
            if self._unserved:
                self._add_thread(next(iter(self._unserved)))
            return None

    def _hand_over(self, reply: Reply) -> None:
        if self._closed.is_set():
            if isinstance(reply, Downloaded):
                reply.discard()
            return
        try:
            self._deliver(reply)
        except Cancelled:
            raise
        except Exception as error:  # the receiver would otherwise wait for this reply for ever
            self._deliver(Crashed(reply.request, error))

    def _is_over(self) -> bool:
        return self._closed.is_set() or self._monitor.cancelled.is_set()
