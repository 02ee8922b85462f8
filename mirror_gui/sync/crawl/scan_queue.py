"""The files of a walk that wait to be scanned. They go to the workers in batches."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from mirror_gui.store.nodes import Node
from mirror_gui.sync.crawl.node_updates import Recorder
from mirror_gui.sync.tasks import Scanned, ScanTask, scan_file
from mirror_gui.workers import Workers

# The trip to a worker and back costs about as much as scanning an ordinary page.
BATCH_FILES = 16
BATCH_BYTES = 1_000_000
BATCHES_AHEAD = 6  # each holds its links in memory until they are recorded
# Until this much waits, one batch at a time. That starts no second process, and leaves a core free.
BACKLOG_FILES = 150
BACKLOG_BYTES = 5_000_000
MANY_FILES = 60
SMALL_BYTES = 200_000
MOST_SMALL_FILES = 200  # with a quick server the connections are always idle, and the walk is what is slow
AMPLE_REQUESTS = 8  # with fewer for each connection, new links cannot wait for a batch to fill

Chore = Callable[[], None]


def _scan_files(tasks: list[ScanTask]) -> list[Scanned]:
    return [scan_file(task) for task in tasks]


class ScanQueue:
    """`post` may be called on any thread; the walk does the chore, which ends in `on_scanned`."""

    def __init__(
        self,
        recorder: Recorder,
        workers: Workers,
        post: Callable[[Chore], None],
        on_scanned: Callable[[Node], None],
    ) -> None:
        self._recorder, self._workers, self._post, self._on_scanned = recorder, workers, post, on_scanned
        self._waiting: deque[Node] = deque()
        self._waiting_bytes = self._batches = 0
        self._most_batches = 1
        self._small_files_left = MOST_SMALL_FILES

    def add(self, node: Node) -> None:
        self._waiting.append(node)
        self._waiting_bytes += node.size
        if len(self._waiting) > BACKLOG_FILES or self._waiting_bytes > BACKLOG_BYTES:
            self._most_batches = BATCHES_AHEAD

    def is_batch_due(self, requests_each: float) -> bool:
        """`requests_each`: how many are left for each connection."""
        enough = 1 if requests_each < AMPLE_REQUESTS else BATCH_FILES
        return len(self._waiting) >= enough and self._batches < self._most_batches

    def has_small_file(self) -> bool:
        return bool(self._waiting and self._small_files_left) and self._waiting[-1].size <= SMALL_BYTES

    def scan_small_file(self) -> None:
        """On this thread, for when the connections stand idle and the workers are still starting."""
        self._small_files_left -= 1
        node = self._waiting.pop()
        self._waiting_bytes -= node.size
        if task := self._recorder.scan_task(node):
            self._recorder.scanned(node, task, scan_file(task))
        self._on_scanned(node)

    def start_batch(self, unfinished_files: int) -> None:
        nodes, tasks, size = list[Node](), list[ScanTask](), 0
        while self._waiting and len(tasks) < BATCH_FILES and size < BATCH_BYTES:
            node = self._waiting.popleft()
            self._waiting_bytes -= node.size
            if task := self._recorder.scan_task(node):
                nodes.append(node)
                tasks.append(task)
                size += node.size
            else:
                self._on_scanned(node)
        if not tasks:
            return
        if tasks[0].early_path and unfinished_files > MANY_FILES:
            self._workers.expect_much()
        self._batches += 1
        future = self._workers.submit(_scan_files, tasks, size)
        future.add_done_callback(lambda _: self._post(partial(self._record, nodes, tasks, future)))

    def _record(self, nodes: list[Node], tasks: list[ScanTask], future: Future[list[Scanned]]) -> None:
        self._batches -= 1
        for node, task, scan in zip(nodes, tasks, future.result(), strict=True):
            self._recorder.scanned(node, task, scan)
            self._on_scanned(node)
