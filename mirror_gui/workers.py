"""Parsing in other processes, so that it holds up neither the downloads nor the window."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import partial
from typing import Self, TypeVar

from mirror_gui.errors import MirrorError

Task = TypeVar("Task")
Answer = TypeVar("Answer")

BYTES_BEFORE_PROCESSES = 1_500_000  # below this, starting a process takes longer than the work
MOST_PROCESSES = 2  # each costs about 50 MB
NICENESS = 10  # any higher, and a busy computer would leave them next to no time


def tune_interpreter(has_window: bool = False) -> None:
    """For a program's entry point, since it affects the whole process."""
    # By default a thread whose reply has come, or the event loop, waits 5 ms for each turn.
    sys.setswitchinterval(0.0005)
    # A large site is millions of small objects in no cycle, which frequent collections would walk in vain.
    if has_window:
        gc.set_threshold(10_000, 3, 300)  # short ones, as each holds up the event loop
    else:
        gc.set_threshold(100_000, 1, 100)


class Workers:
    """Does the first tasks at once in the caller's thread, and starts processes only for a large job.

    With `give_way`, those have a lower priority, so that a reply from the network finds a core free.
    """

    def __init__(self, give_way: bool = False) -> None:
        self._give_way = give_way
        self._bytes = 0
        self._pool: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
        if isinstance(error, BrokenExecutor):
            headline = "Reading the site's files stopped unexpectedly."
            advice = "The computer may be short of memory. Try again."
            raise MirrorError(headline, advice, str(error)) from error

    def expect_much(self) -> None:
        """For a caller that knows the job to be large, so that not even its first tasks hold anything up."""
        self._bytes += BYTES_BEFORE_PROCESSES

    def submit(self, work: Callable[[Task], Answer], task: Task, size: int) -> Future[Answer]:
        self._bytes += size
        if self._bytes > BYTES_BEFORE_PROCESSES:
            self._pool = self._pool or _start_processes(self._give_way)
            return self._pool.submit(work, task)
        future: Future[Answer] = Future()
        future.set_result(work(task))
        return future


def for_each(work: Callable[[Task], Answer]) -> Callable[[Sequence[Task]], list[Answer]]:
    """`work` for a batch of tasks, in a form that can be sent to another process."""
    return partial(_do_each, work)


def _do_each(work: Callable[[Task], Answer], tasks: Sequence[Task]) -> list[Answer]:
    return [work(task) for task in tasks]


def _start_processes(give_way: bool) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    count = min(MOST_PROCESSES, os.cpu_count() or 1)
    return ProcessPoolExecutor(count, get_context("spawn"), _prepare_process, (give_way,))


def _prepare_process(give_way: bool) -> None:
    if give_way and sys.platform != "win32":
        os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's business
    tune_interpreter()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_BYTES = 8 * 1024 * 1024
_BATCHES_AHEAD = 3


def work_through(work: Callable[[Item], Result], items: Sequence[Item], size: int) -> Iterator[Result]:
    """Results come in order. `size` is the bytes that all the items will take to read."""
    batches = size // BATCH_BYTES
    if batches <= _BATCHES_AHEAD:
        yield from map(work, items)
        return
    length = len(items) // batches + 1
    waiting: deque[Future[list[Result]]] = deque()
    with Workers() as workers:
        for start in range(0, len(items), length):
            waiting.append(workers.submit(for_each(work), items[start : start + length], BATCH_BYTES))
            if len(waiting) > _BATCHES_AHEAD:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
