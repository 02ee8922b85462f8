"""Has pages recorded in the browser while the crawler fetches what they ask for, and indexes the result."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Container, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from html import escape

from msgspec.structs import replace

from mirror_gui.links.charsets import encode
from mirror_gui.links.media import HTML, is_page, is_script, media_type_for
from mirror_gui.links.rewrite.charset import start_of_head
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.model.recording import Recording, Result
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.browser.gate import Need
from mirror_gui.sync.browser.process import TABS, Browser, NoBrowser, PageLost
from mirror_gui.sync.browser.stored_site import StoredSite
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.downloader import Downloader
from mirror_gui.sync.crawl.frontier import Frontier
from mirror_gui.sync.crawl.head_start import HeadStart
from mirror_gui.sync.crawl.node_updates import NodeUpdater
from mirror_gui.sync.crawl.page_links import linked_by
from mirror_gui.sync.crawl.recording import Brief, PageRecorder
from mirror_gui.sync.crawl.sampling import Sampler, essence_of, page_at, settings_of
from mirror_gui.sync.download_log import Download
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import chain_from

_OUT_OF_REACH = (Fault.ROBOTS, Fault.TOO_LARGE, Fault.PRIVATE_ADDRESS, Fault.ACCOUNT, Verdict.OTHER_HOST)

MOST_VISITS = 3  # to a page in one run. The crawl may bring what outdates a recording just made
LONGEST_EARLY_WAIT_SECONDS = 5.0  # for one file. A page that waits longer may give up on it

Callback = Callable[[], None]
# Called while a head start has no page to record, with the ids of the nodes that have yet to arrive.
SpareTime = Callable[[NodeTable, Container[int]], None]


class Recorder:
    """Belongs to the crawler's thread, but for `_record` and what it is handed, which read or use `post`."""

    def __init__(
        self,
        job: Job,
        nodes: NodeTable,
        comparison: Comparison,
        frontier: Frontier,
        updater: NodeUpdater,
        browser: Browser,
        downloader: Downloader,
        post: Callable[[Callback], None],
        may_start_early: bool,
        in_spare_time: SpareTime,
    ) -> None:
        self._job, self._nodes, self._frontier, self._updater = job, nodes, frontier, updater
        self._rulebook, self._browser, self._post = comparison.rulebook, browser, post
        self._recordings = job.store.recordings
        self._sampler = Sampler(job, nodes)
        self._site = StoredSite(browser, nodes, job.store.content)
        self._threads = ThreadPoolExecutor(TABS, "recorder")
        self._awaited: list[tuple[Node, Future[Node | None]]] = []
        self._visits: Counter[Node] = Counter()
        self._has_given_scripts = False
        self._tried_searches: dict[str, Node] = {}  # a form's key → the page whose recording tried it
        self._searching = threading.Lock()
        self._fault = ""
        self.under_way = 0
        self.has_dropped_links = False  # so the frontier may hold what nothing needs any more
        self._downloader = downloader
        kinds = (each.kind for each in self._recordings.by_key.values())
        self._head_start = HeadStart(nodes, kinds, downloader.hurry) if may_start_early else None
        self._early: Node | None = None  # the page that is being recorded beside the crawl
        self._in_spare_time = in_spare_time
        self._was_kept_waiting = False

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def meet(self, page: Node) -> None:
        """Is told of each page whose links the crawl has followed."""
        if self._head_start and self._frontier.is_shown(page):
            self._head_start.meet(page)

    def start_early(self, busy: Set[int]) -> None:
        """Records one page at a time beside a long crawl. `busy`: the nodes that have yet to arrive."""
        if self._head_start and self._head_start.has_time(busy) and not self._early:
            self._early = self._head_start.take(busy)
            if self._early:
                self._start([self._early])
            else:
                self._in_spare_time(self._nodes, busy)

    def start_round(self) -> bool:
        """Starts on the pages that are due, once the crawl is at rest. Returns whether there are any."""
        self._head_start = None
        reached = self._frontier.reached()
        pages = [
            each
            for each in reached
            if each.kind and each.status is Status.SAVED and self._frontier.is_shown(each)
        ]
        stale = [page for page in self._sampler.stale(pages, reached) if self._visits[page] < MOST_VISITS]
        has_changed = bool(self._visits) or not all(page.fixed for page in pages)
        due = stale or [
            page for page in self._sampler.unrecorded(pages, has_changed) if page not in self._visits
        ]
        if self._fault:
            for page in stale:
                self._give_up(page, self._fault, attempts=0)
        if self._fault or not due:
            self._job.store.state.browser_fault = self._fault
            return False
        self._start(due)
        return True

    def _start(self, due: list[Node]) -> None:
        self._visits.update(due)
        others = [
            each for key, each in self._recordings.by_key.items() if self._nodes.by_key.get(key) not in due
        ]
        yields = Counter(each for recording in others for each in recording.yields.items())
        known = {control for (control, brought), count in yields.items() if not brought or count > 1}
        searched = {key for recording in others for key in recording.searches}
        for page in due:
            claim_search = partial(self._claim_search, page, searched)
            brief = Brief(page, self._linked_by(page), known, claim_search, self._page_at)
            self.under_way += 1
            future = self._threads.submit(self._record, brief)
            future.add_done_callback(lambda done, page=page: self._post(partial(self._finish, page, done)))  # type: ignore[misc]

    def take_generated_scripts(self) -> list[Node]:
        """Once: the scripts of this run's recordings that a program writes, and that tags name.

        A loader may number its modules anew once they have been asked for, as MediaWiki's does.
        """
        if self._has_given_scripts:
            return []
        self._has_given_scripts = True
        recordings = [each for page in self._visits if (each := self._recordings.by_key.get(page.key))]
        keys = {
            key
            for each in recordings
            for key, digest in each.scripts.items()
            if digest and key not in each.links and not is_script(media_type_for(key))
        }
        return [self._nodes.by_key[key] for key in sorted(keys)]

    @property
    def progress(self) -> tuple[int, int] | None:
        """Pages done and pages in all, while the crawl waits for them."""
        total = len(self._visits)
        return (total - self.under_way, total) if self.under_way and not self._early else None

    def answer(self, busy: Container[int]) -> None:
        """Hands the browser what has arrived. Nothing may be waiting in the frontier."""
        awaited, self._awaited = self._awaited, []
        for node, future in awaited:
            if node.id in busy:
                self._awaited.append((node, future))
            else:
                future.set_result(node if node.id in self._frontier.trails else None)

    def route_page(self, node: Node, stamp: str) -> Download | None:
        """The page for an address that the server does not know, if a router made the link to it."""
        entrance = self._nodes.by_id.get(self._frontier.trails[node.id].referer)
        recording = self._recordings.by_key.get(entrance.key) if entrance else None
        if not (entrance and recording and recording.is_built and recording.has_router):
            return None
        is_route = self._rulebook.is_own_host(node.key) and is_page(media_type_for(node.key) or HTML)
        if not (is_route and recording.links.get(node.key, 0) & Role.NAVIGATE):
            return None
        content = self._job.store.content
        data = content.read(entrance.original)
        if b"<base " not in data:  # its links to scripts may be relative
            base = encode(
                f'<base href="{escape(entrance.address)}">', encoding_of(data, HTML, entrance.charset)
            )
            data = data[: (head := start_of_head(data))] + base + data[head:]
        return Download(
            node.key,
            node.address,
            stamp,
            content.add(data),
            len(data),
            HTML,
            entrance.charset,
            "",
            "",
            "",
            False,
        )

    def _linked_by(self, page: Node) -> set[str]:
        """What the page's markup links to, and what its style sheets and scripts do."""
        old = self._recordings.by_key.get(page.key)
        return {page.key, *(node.key for node, _ in linked_by(page, self._nodes, old.links if old else ()))}

    def _record(self, brief: Brief) -> tuple[Recording, PageRecorder]:
        gate, open_tab = self._site.opening(brief.page, partial(self._supply, brief.page))
        recorder = PageRecorder(self._job, brief, gate, open_tab)
        return recorder.record(), recorder

    def _supply(self, page: Node, need: Need) -> Node | None:
        future, asked_at = Future[Node | None](), time.monotonic()
        self._post(partial(self._fetch, page, need, future))
        while not future.done():
            self._browser.check()
            with suppress(TimeoutError):
                future.result(0.1)
        self._was_kept_waiting |= time.monotonic() - asked_at > LONGEST_EARLY_WAIT_SECONDS
        return future.result()

    def _claim_search(self, page: Node, searched: set[str], key: str) -> bool:
        with self._searching:
            return key not in searched and self._tried_searches.setdefault(key, page) is page

    def _page_at(self, key: str) -> Node | None:
        page = page_at(key, self._nodes)
        return page if page and page.id in self._frontier.trails else None

    def _fetch(self, page: Node, need: Need, future: Future[Node | None]) -> None:
        node = self._updater.node(self._rulebook.key_of(need.url), self._rulebook.at_home(need.url))
        if need.headers and not node.kind:
            self._downloader.headers[node.key] = need.headers
        self._downloader.awaited.add(node.id)
        self._downloader.hurry(node)
        is_tagged = need.sort in ("picture", "other") or (need.sort == "script" and not need.is_module)
        self._frontier.offer_needed(page, node, int(Role.EMBED if is_tagged else Role.EMBED | Role.CARRIED))
        self._awaited.append((node, future))

    def _finish(self, page: Node, done: Future[tuple[Recording, PageRecorder]]) -> None:
        self.under_way -= 1
        is_early, self._early = page is self._early, None
        if is_early and (self._was_kept_waiting or isinstance(done.exception(), NoBrowser | PageLost)):
            self._leave_until_rest(page)
            return
        old = self._recordings.by_key.get(page.key) or Recording()
        try:
            recording, recorder = done.result()
        except NoBrowser as error:
            self._fault = str(error)
            del self._visits[page]
            return
        except PageLost:
            self.has_dropped_links, self._visits[page] = True, MOST_VISITS
            is_same = (old.kind, old.original) == (page.kind, page.original)
            self._give_up(page, "It hung or crashed in the browser.", old.attempts * is_same + 1)
            return
        for sources in (recording.scripts, recording.data):
            for key in sources:
                end = chain_from(self._nodes.by_key[key], self._nodes)[-1]
                sources[key] = (
                    end.original if end.status is Status.SAVED and end.id in self._frontier.trails else ""
                )
                recording.online += [key.partition("?")[0]] if end.reason in _OUT_OF_REACH else []
        recording.headers = {
            key: each for key, each in recording.headers.items() if key in self._downloader.headers
        }
        self._put(page, recording)
        self._updater.set_links(page, recorder.own_links, is_scripted=True)
        self.has_dropped_links |= recorder.has_guessed or not old.links.keys() <= recording.links.keys()
        self._frontier.expand(page, recheck_files=False)

    def _leave_until_rest(self, page: Node) -> None:
        """Forgets a visit that the crawl may have spoilt, and makes no more beside it."""
        self._head_start, self.has_dropped_links = None, True
        del self._visits[page]
        self._tried_searches = {key: each for key, each in self._tried_searches.items() if each is not page}

    def _give_up(self, page: Node, fault: str, attempts: int) -> None:
        """Notes that a page was not seen. What it was known to need stays in the copy."""
        old = self._recordings.by_key.get(page.key) or Recording()
        essence = essence_of(self._job.store.content.read(page.original), page.media_type, old.is_built)
        unseen = replace(old, result=Result.UNCHECKED, fault=fault, attempts=attempts, essence=essence)
        self._put(page, replace(unseen, scripts={}, data={}, steps=[], pictures=("", "")))

    def _put(self, page: Node, recording: Recording) -> None:
        old = self._recordings.by_key.get(page.key)
        recording.settings, recording.kind, recording.original = (
            settings_of(self._job),
            page.kind,
            page.original,
        )
        self._recordings.put(page.key, recording)
        if recording.shown or (old and old.shown):
            self._nodes.update(page, fixed="")
