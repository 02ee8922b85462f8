"""Parsing in other processes, so that it holds up neither the downloads nor the window."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from typing import Self, TypeVar

from mirror_gui.errors import MirrorError
from mirror_gui.progress import Monitor

Task = TypeVar("Task")
Answer = TypeVar("Answer")

BYTES_BEFORE_PROCESSES = 1_500_000  # below this, starting a process takes longer than the work
MOST_BYTES_MEANWHILE = 400_000  # of a task that does not wait for processes that are starting
BATCH_BYTES = 8 * 1024 * 1024  # large, since the function and all it holds travel with each batch
BATCHES_IN_HAND = 4
MOST_PROCESSES = 2  # each costs about 50 MB
NICENESS = 10  # any higher, and a busy computer would leave them next to no time


class Workers:
    """Does the first tasks at once in the caller's thread, and starts processes only for a large job.

    With `give_way`, those have a lower priority, so that a reply from the network finds a core free.
    """

    def __init__(self, give_way: bool = False) -> None:
        self._give_way = give_way
        self._bytes = 0
        self._pool: Executor | None = None
        self._has_answered = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
        if isinstance(error, BrokenExecutor):
            headline = "Reading the site's files stopped unexpectedly."
            advice = "The computer may be short of memory. Try again."
            raise MirrorError(headline, advice, str(error)) from error

    def submit(self, work: Callable[[Task], Answer], task: Task, size: int) -> Future[Answer]:
        self._bytes += size
        if not self._pool and self._bytes > BYTES_BEFORE_PROCESSES:
            self._pool = _start_processes(self._give_way)
            self._pool.submit(int).add_done_callback(lambda _: self._has_answered.set())
        if self._pool and (self._has_answered.is_set() or size > MOST_BYTES_MEANWHILE):
            return self._pool.submit(work, task)
        future: Future[Answer] = Future()
        future.set_result(work(task))
        return future


def parallel_map(
    work: Callable[[Task], Answer],
    tasks: Iterable[Task],
    size_of: Callable[[Task], int],
    monitor: Monitor,
    workers: Workers | None = None,
    batch_bytes: int | None = None,
) -> Iterator[Answer]:
    """Like `map`, in other processes if the job is large. Only a few batches are in hand at any time.

    `size_of` gives the bytes that a task will read. `workers` are for a caller that has some running already.
    """
    batch_bytes = batch_bytes or BATCH_BYTES
    batches = _batches(tasks, size_of, batch_bytes)
    first = list(islice(batches, BATCHES_IN_HAND))
    if sum(size for _, size in first) < BATCHES_IN_HAND * batch_bytes:  # so these are all
        yield from (work(task) for batch, _ in first for task in batch)
        return
    waiting: deque[Future[list[Answer]]] = deque()
    with nullcontext(workers) if workers else Workers() as pool:
        for batch, size in chain(first, batches):
            waiting.append(pool.submit(partial(_do_each, work), batch, size))
            if len(waiting) == BATCHES_IN_HAND:
                yield from monitor.wait_for(waiting.popleft())
        while waiting:
            yield from monitor.wait_for(waiting.popleft())


def _batches(
    tasks: Iterable[Task], size_of: Callable[[Task], int], batch_bytes: int
) -> Iterator[tuple[list[Task], int]]:
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        size += size_of(task)
        if size >= batch_bytes:
            yield batch, size
            batch, size = [], 0
    if batch:
        yield batch, size


def _do_each(work: Callable[[Task], Answer], tasks: list[Task]) -> list[Answer]:
    return [work(task) for task in tasks]


def _start_processes(give_way: bool) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    count = min(MOST_PROCESSES, os.cpu_count() or 1)
    return ProcessPoolExecutor(count, get_context("spawn"), _prepare_process, (give_way,))


def _prepare_process(give_way: bool) -> None:
    if give_way and sys.platform != "win32":
        os.nice(NICENESS)
    end_with_parent()


def end_with_parent() -> None:
    """Has a worker process end when its parent does, and not before."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's business
    threading.Thread(target=_wait_for_parent, daemon=True).start()


def _wait_for_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
