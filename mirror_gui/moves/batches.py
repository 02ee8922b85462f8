"""Reading many files, in other processes when there are enough bytes to repay starting them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import TypeVar

from mirror_gui.workers import Workers, for_each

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
