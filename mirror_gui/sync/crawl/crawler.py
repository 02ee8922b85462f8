"""Follows the site's links from its start, and asks the server about whatever cannot be trusted."""

import queue
import time
from collections import deque
from collections.abc import Mapping, Sequence, Set
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

from mirror_gui.errors import Remedy
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Crashed, Failed, NotModified, Redirected
from mirror_gui.links.media import HTML, is_page
from mirror_gui.links.roles import Role
from mirror_gui.model.files import Snapshot
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.progress import REPORT_EVERY_SECONDS
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.browser.process import Browser
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.address_watch import AddressWatch
from mirror_gui.sync.crawl.downloader import Answer, Downloader
from mirror_gui.sync.crawl.duplicates import Duplicates
from mirror_gui.sync.crawl.frontier import Frontier
from mirror_gui.sync.crawl.last_good import LastGood
from mirror_gui.sync.crawl.node_updates import NodeUpdater, mark_declined
from mirror_gui.sync.crawl.parameters import ParameterCheck
from mirror_gui.sync.crawl.recorder import Recorder, SpareTime
from mirror_gui.sync.crawl.redirects import Redirects
from mirror_gui.sync.crawl.ripples import Ripples
from mirror_gui.sync.crawl.scan_queue import Callback, ScanQueue
from mirror_gui.sync.crawl.screening import Screen
from mirror_gui.sync.download_log import Download, DownloadLog
from mirror_gui.sync.job import Job
from mirror_gui.sync.probes import Prober
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.session import sign_in_expired
from mirror_gui.workers import Workers

COMMIT_EVERY_SECONDS = 2
_SITE_IS_DOWN = (
    Fault.NO_NETWORK,
    Fault.UNKNOWN_HOST,
    Fault.CONNECTION_REFUSED,
    Fault.PROXY,
    Fault.PROXY_SIGN_IN,
    Fault.BOT_PROTECTION,
    Fault.CERTIFICATE,
    Fault.CERTIFICATE_EXPIRED,
    Fault.SIGN_IN,
)


@dataclass(frozen=True, slots=True)
class CrawlResult:
    """What the crawl stage hands on."""

    nodes: NodeTable  # the shadow index, where later stages record each file's path and fixed bytes
    reached: Sequence[Node]  # all that belongs in the copy
    declined: Mapping[Node, tuple[Verdict, str]]  # what is linked or listed and left out, and why
    surplus: Set[str]  # views that stay until the user agrees to a clean-up
    start: Node | None  # of a site with no listing
    moved_to: str  # the address to which the site sends its readers for good, if it does
    was_online: bool
    requests: int
    downloaded: int

    def followed_by(self, later: "CrawlResult") -> "CrawlResult":
        """This crawl with what a second one found, which made no request."""
        return replace(
            self,
            nodes=later.nodes,
            reached=later.reached,
            declined=later.declined,
            start=later.start,
        )


def crawl(
    job: Job,
    copy: Copy,
    comparison: Comparison,
    client: Client | None,
    workers: Workers,
    browser: Browser | None,
    publishes: bool,
    in_spare_time: SpareTime,
) -> CrawlResult:
    """Goes through the site. Without a client it trusts all that is stored, and makes no request."""
    nodes, state = NodeTable(job.store.database), job.store.state
    updater = NodeUpdater(job, nodes, comparison, follows_a_check=publishes and state.only_checked)
    if publishes and not (copy.published or copy.found):
        updater.on_fixed = job.destination.prepare
    if Remedy.CLEAN_UP in job.allowed or not copy.published:
        state.may_drop_views = True
    result = Crawler(
        job, copy.published, nodes, comparison, updater, client, workers, browser, in_spare_time
    ).run()
    state.systems, state.surplus = sorted(comparison.rulebook.systems), sorted(result.surplus)
    _forward_moved_pages(copy.published, nodes, comparison)
    for node, (verdict, detail) in result.declined.items():
        if node.status is not Status.SAVED:  # a saved one keeps its file until the run is published
            mark_declined(nodes, node, verdict, detail)
    return result


def _forward_moved_pages(published: Snapshot, nodes: NodeTable, comparison: Comparison) -> None:
    """Leads links to a moved page's old address to its new file, even if the server has no redirect."""
    unlisted = [
        each for each in published.values() if each.listed_id and each.address not in comparison.entries
    ]
    key_by_id = {entry.id: key for key, entry in comparison.entries.items()} if unlisted else {}
    for record in unlisted:
        old, new = nodes.by_key.get(record.address), nodes.by_key.get(key_by_id.get(record.listed_id, ""))
        if old and new and old.status is Status.MISSING:
            nodes.update(old, redirect_to=new.id)


class Crawler:
    """Runs a crawl on one thread. The frontier gives it addresses; downloads and scans post back."""

    def __init__(
        self,
        job: Job,
        published: Snapshot,
        nodes: NodeTable,
        comparison: Comparison,
        updater: NodeUpdater,
        client: Client | None,
        workers: Workers,
        browser: Browser | None,
        in_spare_time: SpareTime,
    ) -> None:
        self._job, self._nodes, self._comparison, self._updater = job, nodes, comparison, updater
        self._client, self._rulebook = client, comparison.rulebook
        self._frontier = Frontier(job, nodes, comparison, updater)
        self._downloader = Downloader(job, nodes, comparison, self._frontier, self._post_answer)
        self._scans = ScanQueue(updater, workers, self._post_callback, self._on_scanned)
        self._last_good = LastGood(nodes, comparison, published, updater)
        self._duplicates = Duplicates(job.store.content, published, comparison)
        self._ripples = Ripples(nodes, comparison.advice) if comparison.advice.is_trusted else None
        self._moves = AddressWatch(job, self._rulebook)
        self._has_dropped_links = False  # so the frontier may hold what nothing needs any more
        prober = client and Prober(job, client, self._rulebook)
        self._screen = Screen(job, published, nodes, updater, prober) if prober else None
        self._parameters = ParameterCheck(job, self._rulebook, prober) if prober else None
        self._redirects = Redirects(
            nodes, comparison, self._frontier, updater, self._screen, self._request, self._make_stale
        )
        self._events: queue.SimpleQueue[Callback] = queue.SimpleQueue()  # from other threads
        self._recorder = browser and Recorder(
            job,
            nodes,
            comparison,
            self._frontier,
            updater,
            browser,
            self._downloader,
            self._events.put,
            may_start_early=client is not None and not published,
            in_spare_time=in_spare_time,
        )
        self._callbacks: deque[Callback] = deque()  # recording scans and following links
        self._busy: set[int] = set()  # with a request or a scan under way
        self._answered: dict[int, bool] = {}  # node id → whether the whole file came
        self._downloaded = self._requests = 0

    def run(self) -> CrawlResult:
        client, frontier = self._client, self._frontier
        with DownloadLog(self._job.store) as log:
            for download in log.left_over():
                self._record(self._updater.node(download.key, download.url), download)
            self._nodes.commit()
            with (
                self._downloader.connected(client, log) if client else nullcontext(),
                closing(self._recorder) if self._recorder else nullcontext(),
            ):
                self._crawl()
            self._nodes.commit()
            log.clear()
        return CrawlResult(
            self._nodes,
            frontier.reached(),
            {self._nodes.by_id[each]: why for each, why in frontier.declined.items()},
            frontier.surplus,
            frontier.start,
            self._moves.new_address,
            client is not None,
            self._requests,
            self._downloaded,
        )

    def _crawl(self) -> None:
        if self._parameters:
            self._parameters.pasted_address()
            self._parameters.listing(entry.url for entry in self._comparison.listing.entries)
        self._frontier.seed()
        self._drain()
        while (
            self._reconsider_redirects()
            or self._record_pages()
            or self._ask_again_for_generated_scripts()
            or self._keep_the_unlinked()
            or self._drop_the_unlinked()
        ):
            self._drain()
        if self._screen:
            self._screen.finish()

    def _drain(self) -> None:
        """Works until nothing is left, also once the doubtful pages have been judged."""
        self._work()
        while self._screen and (judged := self._screen.judge(self._frontier.is_named)):
            for node in judged:
                self._go_on_from(node)
            self._work()

    def _work(self) -> None:
        """The event loop. Asking comes before scanning, so that no connection stands idle."""
        waiting = self._frontier.waiting
        step = "Checking and downloading" if self._client else "Reading the stored pages"
        report_at, commit_at = 0.0, time.monotonic() + COMMIT_EVERY_SECONDS
        recorder = self._recorder
        while waiting or self._callbacks or self._busy or (recorder and recorder.under_way):
            if (now := time.monotonic()) >= report_at:
                report_at, total = now + REPORT_EVERY_SECONDS / 2, len(self._frontier.trails)
                if recorder:
                    recorder.start_early(self._busy)
                if looking := recorder and recorder.progress:
                    self._job.monitor.report("Looking at pages in a browser", *looking)
                else:
                    self._job.monitor.report(step, max(0, total - len(self._busy) - len(waiting)), total)
                if now >= commit_at:
                    commit_at = now + COMMIT_EVERY_SECONDS
                    self._nodes.commit()
            if not self._events.empty():
                self._events.get()()
            elif waiting:
                self._consider(*waiting.popleft())
            elif self._scans.is_batch_due():
                self._scans.start_batch()
            else:
                if recorder:
                    recorder.answer(self._busy)
                if self._callbacks:
                    self._callbacks.popleft()()
                else:
                    with suppress(queue.Empty):
                        self._events.get(timeout=0.1)()
        self._job.monitor.report(step, len(self._frontier.trails), len(self._frontier.trails))

    def _consider(self, node: Node, revalidate: bool) -> None:
        """Asks the server about an address, or trusts what is stored and goes on from it."""
        if node.id in self._busy:
            return
        limit = self._job.site.rules.max_file_bytes
        if limit is not None and node.size > limit and node.status is Status.SAVED:
            # The limit has been lowered since.
            self._nodes.update(node, status=Status.SKIPPED, reason=Fault.TOO_LARGE.value)
        if self._comparison.is_unlisted_feed(node, node.media_type):
            self._updater.found_feed(node, node.media_type)
            return
        if self._client and node.status is not Status.ALIAS:
            stale = node.recheck or self._comparison.is_stale(node)
            if node.id not in self._answered:
                if stale or revalidate or self._comparison.thorough or self._comparison.is_doubtful(node):
                    self._request(node, conditional=not stale)
                    return
            elif (
                node.recheck and node.status is Status.SAVED and not (self._answered[node.id] or node.reason)
            ):
                self._request(node, conditional=False)  # found to be stale after it had answered 304
                return
        self._go_on_from(node)

    def _request(self, node: Node, conditional: bool, url: str = "") -> None:
        self._busy.add(node.id)
        self._requests += 1
        self._downloader.ask(node, conditional, url)

    def _post_answer(self, node: Node, answer: Answer) -> None:
        self._events.put(partial(self._on_answer, node, answer))

    def _on_answer(self, node: Node, answer: Answer) -> None:
        self._busy.discard(node.id)
        self._answered[node.id] = isinstance(answer, Download)
        if isinstance(answer, Crashed):
            raise answer.error
        if isinstance(answer, Download):
            self._downloaded += 1
            self._record(node, answer)
            self._moves.answered(node)
        elif isinstance(answer, NotModified):
            self._moves.answered(node)
            self._updater.confirmed(node)
        elif isinstance(answer, Redirected):
            self._moves.redirected(node, answer)
            self._redirects.take(node, answer)
        else:
            self._on_failure(node, answer)
        if node.id not in self._busy:
            self._go_on_from(node)

    def _record(self, node: Node, download: Download) -> None:
        if self._screen and (damage := self._screen.damage(node, download)):
            self._updater.failed(node, Fault.WRONG_REPLY, damage)
            return
        if self._comparison.is_unlisted_feed(node, download.media_type):
            self._updater.found_feed(node, download.media_type)
            return
        if self._ripples and download.digest != node.original:
            self._ripples.note(node)
        for twin in self._updater.downloaded(node, download):
            self._make_stale(twin)

    def _on_failure(self, node: Node, reply: Failed) -> None:
        if node is self._frontier.start and reply.fault in _SITE_IS_DOWN:
            raise error_for(reply)
        recorder = self._recorder if reply.fault is Fault.NOT_FOUND else None
        if routed := recorder and recorder.route_page(node, self._comparison.stamp(node.key, HTML)):
            self._record(node, routed)
            return
        signed_in = self._job.credentials
        if (
            reply.fault is Fault.SIGN_IN
            and signed_in
            and node.original
            and self._rulebook.is_own_host(node.key)
        ):
            raise sign_in_expired()
        is_new_file = reply.fault is Fault.UNWANTED_PAGE and node.status is not Status.SAVED
        if is_new_file and self._screen and self._screen.last_good(node):  # under a new cache stamp
            reply = Failed(reply.request, Fault.WRONG_REPLY, "A web page came in place of the file")
        self._updater.failed(node, reply.fault, reply.detail)

    def _make_stale(self, node: Node) -> None:
        if node.status is Status.SAVED and not self._answered.get(node.id):
            self._nodes.update(node, recheck=True)
            if node.id in self._frontier.trails:
                self._frontier.waiting.append((node, True))

    def _go_on_from(self, node: Node) -> None:
        if node.redirect_to is not None:
            self._frontier.follow_redirect(node, revalidate=node.id in self._answered)
        elif node.status is Status.SAVED and node.original and not node.scanned:
            self._busy.add(node.id)
            self._scans.add(node)
        elif node.status is Status.SAVED:
            self._callbacks.append(partial(self._expand, node))

    def _post_callback(self, callback: Callback) -> None:
        self._events.put(partial(self._callbacks.append, callback))

    def _on_scanned(self, node: Node) -> None:
        self._busy.discard(node.id)
        while self._updater.doubtful_links and self._parameters:
            url = self._updater.doubtful_links.pop(0)
            self._parameters.link(url, self._nodes.by_key[self._rulebook.key_of(url)].address)
        start = self._frontier.start
        if self._parameters and start and node is chain_from(start, self._nodes)[-1]:
            linked = (
                self._nodes.by_id[each] for each, roles in self._nodes.links_of(node) if roles & Role.NAVIGATE
            )
            self._parameters.sessions(node, (each.address for each in linked))
        for stale in self._ripples.made_stale_by(node) if self._ripples else ():
            self._make_stale(stale)
        self._expand(node)
        self._fix_again()
        if node.recheck:
            self._consider(node, False)  # it may have been found stale while it was being scanned

    def _fix_again(self) -> None:
        """Queues the files that were fixed on a wrong guess, to be redone while downloads go on."""
        for node in self._updater.take_misguessed():
            if node.id not in self._busy and not node.fixed:
                self._busy.add(node.id)
                self._scans.add(node)

    def _expand(self, node: Node) -> None:
        # A file that is not fixed yet was fetched by a run that did not finish.
        is_fresh = self._answered.get(node.id, not node.fixed)
        if node.status is not Status.SAVED or (self._screen and self._screen.detains(node, is_fresh)):
            return
        if (pair := self._duplicates.pair_with(node)) and self._frontier.may_drop(pair[1], Verdict.SORTING):
            kept, duplicate = pair
            self._updater.found_duplicate(duplicate, of=kept)
            self._go_on_from(duplicate)
            self._has_dropped_links |= kept is node
        if node.status is Status.SAVED:
            self._frontier.expand(node, recheck_files=is_fresh)
            if self._recorder:
                self._recorder.meet(node)

    def _record_pages(self) -> bool:
        """Has the browser look at the pages that are due. Returns whether there is more to crawl."""
        return bool(self._recorder and self._recorder.start_round())

    def _ask_again_for_generated_scripts(self) -> bool:
        scripts = self._recorder.take_generated_scripts() if self._recorder and self._client else []
        for node in scripts:
            self._request(node, conditional=True)
        return bool(scripts)

    def _keep_the_unlinked(self) -> bool:
        """Keeps the pages that a quick check has not reached. A list that it passed over may have them."""
        frontier, advice = self._frontier, self._comparison.advice
        unlinked = [
            node
            for node in (self._nodes if advice.is_trusted else ())
            if node.id not in frontier.trails and node.id not in frontier.declined
            if node.status is Status.SAVED
            and node.path
            and is_page(node.media_type)
            and node.key not in advice.gone
        ]
        for node in unlinked:
            self._has_dropped_links |= node.id not in self._answered  # it may turn out to be gone
            frontier.keep(node)
        return bool(unlinked)

    def _drop_the_unlinked(self) -> bool:
        """Goes through what is stored once more if links have gone. Returns whether it does."""
        is_due, self._has_dropped_links = self._has_dropped_links, False
        if self._recorder and self._recorder.has_dropped_links:
            is_due, self._recorder.has_dropped_links = True, False
        if is_due:
            self._frontier.start_again()
        return is_due

    def _reconsider_redirects(self) -> bool:
        """Settles redirect loops and last good files. Returns whether there is more to crawl."""
        redirecting = [node for node in self._frontier.reached() if node.status is Status.REDIRECT]
        self._redirects.ask_again_after_cookies(redirecting)
        if self._busy:
            return True
        changed = self._last_good.appoint(self._frontier.reached()) if self._client else []
        for node in changed:
            if node.id in self._frontier.trails:
                self._go_on_from(node)
        self._redirects.break_loops(redirecting)
        return bool(changed)
