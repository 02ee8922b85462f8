"""Checks recorded pages while a long first copy is still downloading, to spare the check at its end."""

from collections.abc import Container, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Self

from msgspec.structs import replace

from mirror_gui.links.rewrite.scripts.page_scripts import ADDRESS_BOOK
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.model.recording import Recording, Result
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.browser.process import Browser
from mirror_gui.sync.crawl.page_links import linked_by
from mirror_gui.sync.fix.check import Checker, digests_of_copy, offered, unchecked_pages
from mirror_gui.sync.fix.rewrite import fix_files
from mirror_gui.sync.job import Job
from mirror_gui.sync.rules import NEEDED
from mirror_gui.sync.tasks import Fixed


class _Trial(NamedTuple):
    recording: Recording
    loaded: Future[dict[str, str]]  # path → digest of the files that it passed with; empty if it failed


class EarlyCheck:
    """Can only pass a page, and only if the files that it loaded turn out to be the final ones.

    The address book is the exception, as in later syncs: a page is not checked again because others arrive.
    """

    def __init__(self, job: Job, browser: Browser) -> None:
        self._job, self._browser, self._recordings = job, browser, job.store.recordings
        self._thread = ThreadPoolExecutor(1, "check")
        self._trials: dict[Node, _Trial] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def start(self, nodes: NodeTable, to_come: Container[int]) -> None:
        """Starts on the recorded pages whose files have all come, and have a name."""
        for page in unchecked_pages(self._job, nodes):
            recording = self._recordings.by_key[page.key]
            if page in self._trials or _leads_to_other_pages(recording):
                continue
            needed = [page, *(file for file, roles in linked_by(page, nodes) if roles & NEEDED)]
            saved = [file for file in needed if file.status is Status.SAVED]
            if not any(file.id in to_come for file in needed) and all(file.path for file in saved):
                nodes.commit()  # the runtime's files are made from the catalog
                digests = digests_of_copy(self._job, self._draft(page, saved, nodes))
                loaded = self._thread.submit(self._try, page, recording, nodes, digests)
                self._trials[page] = _Trial(recording, loaded)

    def finish(self, files: Snapshot) -> None:
        """Records the passes that hold for the proposed `files`. The other pages stay unchecked."""
        self._thread.shutdown(wait=False, cancel_futures=True)
        final = digests_of_copy(self._job, files) if self._trials else {}
        for page, (recording, trial) in self._trials.items():
            loaded = {} if trial.cancelled() else self._job.monitor.wait_for(trial)
            is_current = page.path in loaded and self._recordings.by_key.get(page.key) is recording
            if is_current and loaded.items() <= final.items():
                self._recordings.put(page.key, replace(recording, result=Result.WORKS, steps=[]))

    def _draft(self, page: Node, needed: list[Node], nodes: NodeTable) -> Snapshot:
        """The page and what it links to, under the names that were guessed for them."""
        linked = [*(file for file, _ in linked_by(page, nodes)), page]  # last, as another may share its name
        fixed = {file: Fixed(file.fixed, file.fixed_size) for file in linked if file.fixed}
        fixed.update(fix_files(self._job, nodes, [file for file in needed if not file.fixed]))
        return {
            file.path: _record(file.path, file, fixed[file]) for file in linked if file.path and file in fixed
        }

    def _try(
        self, page: Node, recording: Recording, nodes: NodeTable, digests: Mapping[str, str]
    ) -> dict[str, str]:
        with offered(self._job, digests, self._browser) as folder:
            if not Checker(self._job, nodes, self._browser, folder).passes(page, recording):
                return {}
            folder = without_length_limit(folder)
            paths = {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}
        return {path: digests.get(path, "") for path in paths - {ADDRESS_BOOK}}


def _leads_to_other_pages(recording: Recording) -> bool:
    """Only the finished copy can tell whether such a step arrives."""
    return any(step.page or step.seen.led_to for step in recording.steps)


def _record(path: str, file: Node, fixed: Fixed) -> FileRecord:
    about = file.key, file.media_type, file.title, file.original, file.charset
    return FileRecord(path, fixed.digest, fixed.size, *about, uses_runtime=bool(file.kind))
