"""The files that wait to be scanned for links. They go to the workers in batches."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from mirror_gui.links.media import is_page
from mirror_gui.store.nodes import Node
from mirror_gui.sync.crawl.node_updates import NodeUpdater
from mirror_gui.sync.tasks import Scanned, ScanTask, scan_files
from mirror_gui.workers import Workers

# The trip to a worker and back costs about as much as scanning an ordinary page.
BATCH_FILES = 16
BATCH_BYTES = 1_000_000
BATCHES_AHEAD = 4  # each holds its links in memory until they are recorded

Callback = Callable[[], None]


class ScanQueue:
    """Scans files in batches. It calls `post` on any thread; what is posted ends in `on_scanned`."""

    def __init__(
        self,
        updater: NodeUpdater,
        workers: Workers,
        post: Callable[[Callback], None],
        on_scanned: Callable[[Node], None],
    ) -> None:
        self._updater, self._workers, self._post, self._on_scanned = updater, workers, post, on_scanned
        self._waiting: deque[Node] = deque()
        self._batches = 0

    def add(self, node: Node) -> None:
        """Pages come last, since a page in the browser may be waiting for a script or a picture."""
        self._waiting.insert(len(self._waiting) if is_page(node.media_type) else 0, node)

    def is_batch_due(self) -> bool:
        """Whether to start a batch. One that is not full goes only when the workers have none."""
        return bool(self._waiting) and self._batches < (
            BATCHES_AHEAD if len(self._waiting) >= BATCH_FILES else 1
        )

    def start_batch(self) -> None:
        nodes, tasks, size = list[Node](), list[ScanTask](), 0
        while self._waiting and len(tasks) < BATCH_FILES and size < BATCH_BYTES:
            node = self._waiting.popleft()
            if task := self._updater.scan_task(node):
                nodes.append(node)
                tasks.append(task)
                size += node.size
            else:
                self._on_scanned(node)
        if tasks:
            self._batches += 1
            future = self._workers.submit(scan_files, tasks, size)
            future.add_done_callback(lambda _: self._post(partial(self._record, nodes, tasks, future)))

    def _record(self, nodes: list[Node], tasks: list[ScanTask], future: Future[list[Scanned]]) -> None:
        self._batches -= 1
        for node, task, scan in zip(nodes, tasks, future.result(), strict=True):
            self._updater.scanned(node, task, scan)
            self._on_scanned(node)
