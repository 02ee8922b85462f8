"""Opens the newly recorded pages from the proposed files, with no network, and repeats their steps."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mirror_gui.disk import discard
from mirror_gui.links.addresses import path_of, split_fragment
from mirror_gui.links.media import is_page
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.files import Snapshot
from mirror_gui.model.recording import Recording, Result, Seen, Step
from mirror_gui.offline.reader.page import page_script_files
from mirror_gui.offline.runtime import runtime_files
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.browser.process import TABS, Browser, NoBrowser, PageLost, Tab
from mirror_gui.sync.browser.stored_site import StoredSite
from mirror_gui.sync.browser.visit import Visit
from mirror_gui.sync.fix.inputs import inputs_of
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.rules import Rulebook

MOST_LOST_AT_REST = 0.1  # of the words. Slide shows and clocks make no two visits quite the same
MOST_LOST_BY_A_CONTROL = 0.5
MOST_LOST_PICTURES = 0.2
MOST_OPTIONS = 2  # of a drop-down

# A request that fails is judged by its address. Those that the recorder refuses fail without this error.
_REQUEST_FAILED = "Failed to fetch"
_HAS_FIGURE = re.compile(r"\d").search


class Fault(NamedTuple):
    step: int
    words: str
    spoils_the_page: bool = False  # so that its snapshot is better


def try_offline(job: Job, nodes: NodeTable, files: Snapshot, browser: Browser) -> bool:
    """Records how each page did. Returns whether any fell back to its snapshot, and must be fixed again."""
    recordings = job.store.recordings
    pages = [page for page in unchecked_pages(job, nodes) if page.path in files]
    if not pages:
        return False
    threads, has_fallen_back = ThreadPoolExecutor(TABS, "check"), False
    with offered(job, digests_of_copy(job, files), browser) as folder:
        checker = Checker(job, nodes, browser, folder)
        try:
            futures = [threads.submit(checker.judge, page, recordings.by_key[page.key]) for page in pages]
            for done, (page, future) in enumerate(zip(pages, futures, strict=True)):
                job.monitor.report("Trying the copy with no internet", done, len(pages))
                recordings.put(page.key, judged := replace(job.monitor.wait_for(future), steps=[]))
                if judged.result is Result.FALLS_BACK:
                    has_fallen_back = True
                    nodes.update(page, fixed="")
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
    nodes.commit()
    return has_fallen_back


def unchecked_pages(job: Job, nodes: NodeTable) -> list[Node]:
    recordings = job.store.recordings.by_key.items()
    keys = (key for key, recording in recordings if recording.result is Result.PENDING)
    return [nodes.by_key[key] for key in keys if key in nodes.by_key]


def digests_of_copy(job: Job, files: Snapshot) -> dict[str, str]:
    """Path → digest, of the site's `files` and the scripts that the app adds to them."""
    inputs = inputs_of(job)
    everything = files | runtime_files(inputs, files) | page_script_files(inputs, files)
    return {path: record.digest for path, record in everything.items()}


@contextmanager
def offered(job: Job, digests: Mapping[str, str], browser: Browser) -> Iterator[Path]:
    """Yields a folder that the browser takes for the copy, which may be in Dropbox, or not there yet.

    It is empty at first, and gains the files that pages load.
    """
    folder = job.store.folder.resolve() / "check"
    shutil.rmtree(without_length_limit(folder), ignore_errors=True)
    browser.offer_copy(folder, {path: job.store.content.location(each) for path, each in digests.items()})
    try:
        yield folder
    finally:
        shutil.rmtree(without_length_limit(folder), ignore_errors=True)


class Checker:
    """Any thread may call it: it only reads the nodes."""

    def __init__(self, job: Job, nodes: NodeTable, browser: Browser, folder: Path) -> None:
        self._nodes, self._browser, self._folder = nodes, browser, folder
        self._content = job.store.content
        self._key_of = Rulebook(job.site.scope, job.site.rules).key_of
        self._site = StoredSite(browser, nodes, self._content)

    def passes(self, page: Node, recording: Recording) -> bool:
        """Whether one visit shows no fault."""
        with suppress(NoBrowser, PageLost):
            return not self._first_fault(page, recording, list(_worth_repeating(recording.steps)))[0]
        return False

    def judge(self, page: Node, recording: Recording) -> Recording:
        """A fault counts only if it comes again, and against what two visits to the live page agree on."""
        steps = list(_worth_repeating(recording.steps))
        try:
            fault, copy_picture = self._first_fault(page, recording, steps)
            if fault:
                steps, live_pictures = self._steady(page, steps)
                fault, copy_picture = self._first_fault(page, recording, steps)
        except NoBrowser as error:
            return replace(recording, result=Result.UNCHECKED, fault=str(error))
        except PageLost:
            return replace(
                recording, result=Result.UNCHECKED, fault="It hung or crashed in the browser.", attempts=1
            )
        if not fault:
            return replace(recording, result=Result.WORKS)
        result = Result.FALLS_BACK if fault.spoils_the_page else Result.CONTROL_FAILS
        pictures = live_pictures[fault.step], copy_picture
        live, copy = (self._content.add(picture) if picture else "" for picture in pictures)
        return replace(recording, result=result, fault=fault.words, pictures=(live, copy))

    def _first_fault(self, page: Node, recording: Recording, steps: list[Step]) -> tuple[Fault | None, bytes]:
        def open_tab(step: Step) -> AbstractContextManager[Tab]:
            path = (self._nodes.by_key[step.page] if step.page else page).path or ""
            return self._browser.tab(
                (self._folder / path).as_uri() + (f"?{step.query}" if step.query else "")
            )

        with Visit(open_tab, None) as visit:
            for number, step in enumerate(steps):
                try:
                    seen = visit.take(step, step.seen)
                except PageLost:
                    return Fault(number, "It hangs or crashes in the copy.", not number), b""
                if seen is None and _is_idle(step, steps[number - 1]):
                    continue
                if fault := self._compare(number, step, seen, recording):
                    return fault, self._picture(visit)
        return None, b""

    def _steady(self, page: Node, steps: list[Step]) -> tuple[list[Step], list[bytes]]:
        """Visits the live page again. Returns the steps with what both visits showed, and their pictures."""
        gate, open_tab = self._site.opening(page, lambda need: self._nodes.by_key.get(self._key_of(need.url)))
        steady, pictures = [], []
        with Visit(open_tab, gate) as visit:
            for step in steps:
                if again := visit.take(step):
                    steady.append(replace(step, seen=_in_common(step.seen, again)))
                    pictures.append(self._picture(visit))
        return steady, pictures

    def _compare(self, number: int, step: Step, seen: Seen | None, recording: Recording) -> Fault | None:
        live, is_at_rest = step.seen, not number
        what = "The page" if is_at_rest else f"“{step.label}”" if step.label else "One of its controls"
        if seen is None:
            return Fault(number, f"{what} is missing.")
        leads_on = any(map(self._saved_at, live.led_to))
        if leads_on and not any(url.startswith("file:") for url in seen.led_to):
            return Fault(number, f"{what} does not lead on to its page.")
        if live.led_to:
            return None
        lost = len(set(live.words).difference(seen.words))
        if lost > len(live.words) * (MOST_LOST_AT_REST if is_at_rest else MOST_LOST_BY_A_CONTROL):
            return Fault(number, f"{what} does not show the text that it does on the site.", is_at_rest)
        if seen.broken > live.broken or seen.pictures < live.pictures * (1 - MOST_LOST_PICTURES):
            return Fault(number, f"{what} lacks pictures that it has on the site.", is_at_rest)
        if missing := next((url for url in seen.missing if self._was_had(url, recording)), ""):
            return Fault(number, f"{what} cannot load {path_of(missing).rpartition('/')[2]}.")
        errors = [each for each in seen.errors if each != _REQUEST_FAILED and not live.errors]
        if errors := [each for each in errors if not self._ever_fails(recording, each)]:
            return Fault(number, f"{what} has a script error that it does not have on the site: {errors[0]}")
        return None

    def _ever_fails(self, recording: Recording, error: str) -> bool:
        """Whether the live page has that error too. A timer may bring it at another step."""
        return any(error in step.seen.errors for step in recording.steps)

    def _was_had(self, url: str, recording: Recording) -> bool:
        """Whether the live page got what the copy lacks."""
        key, node = self._key_of(split_fragment(url)[0]), self._saved_at(url)
        is_file = node is not None and not is_page(node.media_type)
        return url.startswith("file:") or is_file or bool(recording.data.get(key))

    def _saved_at(self, url: str) -> Node | None:
        node = self._nodes.by_key.get(self._key_of(split_fragment(url)[0]))
        end = chain_from(node, self._nodes)[-1] if node and node.path else None
        return end if end and end.status is Status.SAVED else None

    def _picture(self, visit: Visit) -> bytes:
        file = self._content.temporary_file()
        try:
            with suppress(PageLost, OSError):
                visit.tab.photograph(file)
                return file.read_bytes()
            return b""
        finally:
            discard(file)


def _worth_repeating(steps: list[Step]) -> Iterator[Step]:
    """All but a drop-down's later options, which work as its first ones do."""
    chosen: Counter[str] = Counter()
    for step in steps:
        chosen[step.control] += bool(step.option)
        if chosen[step.control] <= MOST_OPTIONS:
            yield step


def _is_idle(step: Step, before: Step) -> bool:
    """Whether its control has no name and showed nothing, like a placeholder while a picture loads."""
    has_shown = step.seen.words or step.seen.led_to or step.seen.pictures != before.seen.pictures
    return not (step.label or step.word or has_shown)


def _in_common(first: Seen, again: Seen) -> Seen:
    """What two visits agree on. Where figures differ, none counts: a clock's minutes may be the next to."""
    words, differing = set(first.words) & set(again.words), set(first.words) ^ set(again.words)
    if any(map(_HAS_FIGURE, differing)):
        words = {word for word in words if not _HAS_FIGURE(word)}
    return replace(
        first,
        words=sorted(words),
        pictures=min(first.pictures, again.pictures),
        broken=max(first.broken, again.broken),
        errors=first.errors + again.errors,
    )
