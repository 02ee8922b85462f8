"""The coordinator: walks the site from its start, and asks the server about whatever cannot be trusted."""

import queue
import time
from collections import deque
from contextlib import nullcontext, suppress
from functools import partial

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Crashed, Failed, NotModified, Redirected
from mirror_gui.links.addresses import split_fragment
from mirror_gui.model.reasons import Fault
from mirror_gui.progress import REPORT_EVERY_SECONDS
from mirror_gui.store.nodes import Edits, Node, NodeTable, Status
from mirror_gui.sync.compare.staleness import Expected
from mirror_gui.sync.crawl.downloader import Answer, Asker
from mirror_gui.sync.crawl.frontier import Frontier
from mirror_gui.sync.crawl.last_good import StandIns
from mirror_gui.sync.crawl.node_updates import REMARKS, Recorder
from mirror_gui.sync.crawl.parameters import ParameterCheck
from mirror_gui.sync.crawl.probes import Prober
from mirror_gui.sync.crawl.scan_queue import Chore, ScanQueue
from mirror_gui.sync.crawl.screening import Screen
from mirror_gui.sync.crawl.shape import edited_within_shape
from mirror_gui.sync.download_log import Arrival, Inbox
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import chain_from, is_sign_in_address
from mirror_gui.sync.rules import Rulebook
from mirror_gui.sync.session import sign_in_expired
from mirror_gui.workers import Workers

COMMIT_EVERY_SECONDS = 2
# Waiting for what may be the last replies is a better time for a large commit than after them.
LAST_REQUESTS = 3  # for each connection
MANY_NODES = 200
MOST_REDIRECTS_TO_SELF = 5  # to set a cookie, or to another spelling of the same address
_SITE_IS_DOWN = (
    Fault.NO_NETWORK,
    Fault.UNKNOWN_HOST,
    Fault.CONNECTION_REFUSED,
    Fault.PROXY,
    Fault.CERTIFICATE,
    Fault.CERTIFICATE_EXPIRED,
    Fault.SIGN_IN,
)
_SETTLED_BY_THE_SERVER = {fault.value for fault in Fault}


class Walk:
    """Without a client it trusts everything that is stored, and makes no request."""

    def __init__(
        self,
        job: Job,
        nodes: NodeTable,
        expected: Expected,
        rulebook: Rulebook,
        workers: Workers,
        client: Client | None,
        thorough: bool,
    ) -> None:
        self._job, self._nodes, self._expected, self._rulebook = job, nodes, expected, rulebook
        self._client, self._thorough = client, thorough
        self.recorder = Recorder(job, nodes, expected, rulebook)
        keeps_nofollow = not job.store.state.ignored_robots
        self.frontier = Frontier(job.site, nodes, expected, rulebook, self.recorder, keeps_nofollow)
        self._stand_ins = StandIns(nodes, expected, job.store.ledger, self.recorder)
        prober = client and Prober(job, client, rulebook)
        self._screen = Screen(job, nodes, self.recorder, prober) if prober else None
        self._parameters = ParameterCheck(job, rulebook, prober) if prober else None
        self.downloaded = self.requests = 0
        self.refreshed: set[Node] = set()  # downloaded again because the listing said so
        self._events: queue.SimpleQueue[Chore] = queue.SimpleQueue()
        self._asker = Asker(job, nodes, expected, self.frontier, self._post_answer)
        self._busy: set[int] = set()  # with a request or a scan under way
        self._answered: dict[int, bool] = {}  # node id → whether the whole file came
        self._self_redirects: dict[int, int] = {}
        self._set_a_cookie: set[int] = set()
        self._chores: deque[Chore] = deque()  # recording scans and following links
        self._scans = ScanQueue(self.recorder, workers, self._post_chore, self._on_scanned)
        self._unanswered = 0
        self._resting: list[Node] | None = None  # trusted, and to be gone on from only if the shape changes
        self.only_edited: list[Node] | None = None  # set if the copy keeps its shape

    def run(self, may_keep_shape: bool = False) -> None:
        """`may_keep_shape`: the last run left nothing open, and the listing has only changed its dates."""
        edits = self._nodes.note_edits() if may_keep_shape else None
        with Inbox(self._job.store) as inbox:
            for arrival in inbox.left_over():
                self._record(self.recorder.node(arrival.key, arrival.url), arrival)
            self._nodes.commit()
            client = self._client
            with self._asker.connected(client, self._rulebook, inbox) if client else nullcontext():
                self._walk(edits)
            self._nodes.commit()
            inbox.clear()

    def must_ask_next_time(self, node: Node) -> bool:
        """Whether a quick check against the same listing would have a request to make."""
        if node.status is Status.ALIAS or self._is_feed(node, node.media_type):
            return False
        return node.recheck or self._expected.is_stale(node) or self._is_doubtful(node)

    def _walk(self, edits: Edits | None) -> None:
        if self._parameters:
            self._parameters.pasted_address()
            self._parameters.listing(entry.url for entry in self._expected.listing.entries)
        self.frontier.seed()
        self._resting = [] if edits and not self._thorough else None
        self._drain()
        while edits and self._catch_up_with_scripts():
            self._drain()
        self._nodes.stop_noting_edits()
        if edits and not self.frontier.files_to_recheck:
            self.only_edited = edited_within_shape(edits, self._nodes, self._expected, self._rulebook)
            if self.only_edited is not None:
                return
        resting, self._resting = self._resting or [], None
        self.frontier.arrivals.extend((node, False) for node in resting)
        self._drain()
        while self._catch_up_with_scripts() or self._reconsider_redirects():
            self._drain()
        if self._screen:
            self._screen.finish()

    def _drain(self) -> None:
        self._work()
        while self._screen and (judged := self._screen.judge(self.frontier.is_named)):
            for node in judged:
                self._go_on_from(node)
            self._work()

    def _work(self) -> None:
        """Asking comes before scanning, so that no connection stands idle."""
        arrivals = self.frontier.arrivals
        connections = max(1, self._job.site.connections)
        step = "Checking and downloading" if self._client else "Reading the stored pages"
        report_at, commit_at = 0.0, time.monotonic() + COMMIT_EVERY_SECONDS
        while arrivals or self._chores or self._busy:
            if (now := time.monotonic()) >= report_at:
                report_at, total = now + REPORT_EVERY_SECONDS / 2, len(self.frontier.trails)
                self._job.monitor.report(step, max(0, total - len(self._busy) - len(arrivals)), total)
                if now >= commit_at:
                    commit_at = now + COMMIT_EVERY_SECONDS
                    self._nodes.commit()
            if not self._events.empty():
                self._events.get()()
            elif arrivals:
                self._consider(*arrivals.popleft())
            elif self._scans.is_batch_due(self._unanswered / connections):
                self._scans.start_batch(len(self._busy))
            elif self._chores:
                self._chores.popleft()()
            elif self._unanswered < connections and self._scans.has_small_file():
                self._scans.scan_small_file()
            elif self._unanswered <= LAST_REQUESTS * connections and self._nodes.uncommitted > MANY_NODES:
                self._nodes.commit()
            else:
                with suppress(queue.Empty):
                    self._events.get(timeout=0.1)()
        self._job.monitor.report(step, len(self.frontier.trails), len(self.frontier.trails))

    def _consider(self, node: Node, revalidate: bool) -> None:
        if node.id in self._busy:
            return
        limit = self._job.site.rules.max_file_bytes
        if limit is not None and node.size > limit and node.status is Status.SAVED:
            # The limit has been lowered since.
            self._nodes.update(node, status=Status.SKIPPED, reason=Fault.TOO_LARGE.value)
        if self._is_feed(node, node.media_type):
            self.recorder.found_feed(node, node.media_type)
            return
        if self._client and node.status is not Status.ALIAS:
            stale = node.recheck or self._expected.is_stale(node)
            if node.id not in self._answered:
                if stale or revalidate or self._thorough or self._is_doubtful(node):
                    self._request(node, conditional=not stale)
                    return
            elif (
                node.recheck and node.status is Status.SAVED and not (self._answered[node.id] or node.reason)
            ):
                self._request(node, conditional=False)  # found to be stale after it had answered 304
                return
        if self._resting is None or node.id in self._answered:
            self._go_on_from(node)
        else:
            self._resting.append(node)

    def _is_feed(self, node: Node, media_type: str) -> bool:
        return self._rulebook.is_feed(node.key, media_type) and not self._expected.vouches_for(node)

    def _is_doubtful(self, node: Node) -> bool:
        if self._expected.is_undated(node):
            return True
        if node.status in (Status.SAVED, Status.REDIRECT):
            return node.reason not in ("", *REMARKS) or (node.status is Status.SAVED and not node.original)
        return node.status is Status.FAILED or not {node.reason, node.detail} & _SETTLED_BY_THE_SERVER

    def _request(self, node: Node, conditional: bool, url: str = "") -> None:
        self._busy.add(node.id)
        self.requests += 1
        self._unanswered += 1
        self._asker.ask(node, conditional, url)

    def _post_answer(self, node: Node, answer: Answer) -> None:
        self._events.put(partial(self._on_answer, node, answer))

    def _on_answer(self, node: Node, answer: Answer) -> None:
        self._busy.discard(node.id)
        self._unanswered -= 1
        self._answered[node.id] = isinstance(answer, Arrival)
        if isinstance(answer, Crashed):
            raise answer.error
        if isinstance(answer, Arrival):
            self.downloaded += 1
            self._record(node, answer)
        elif isinstance(answer, NotModified):
            self.recorder.confirmed(node)
        elif isinstance(answer, Redirected):
            self._on_redirect(node, answer)
        else:
            self._on_failure(node, answer)
        if node.id not in self._busy:
            self._go_on_from(node)

    def _record(self, node: Node, arrival: Arrival) -> None:
        if self._screen and (damage := self._screen.damage(node, arrival)):
            self.recorder.failed(node, Fault.WRONG_REPLY, damage)
            return
        if self._is_feed(node, arrival.media_type):
            self.recorder.found_feed(node, arrival.media_type)
            return
        if node.original and self.recorder.is_first_look(node, arrival):
            self.refreshed.add(node)
        for twin in self.recorder.downloaded(node, arrival):
            self._make_stale(twin)

    def _on_redirect(self, node: Node, reply: Redirected) -> None:
        url, fragment = split_fragment(reply.location)
        key = self._rulebook.key_of(url)
        if key == node.key:
            self._self_redirects[node.id] = self._self_redirects.get(node.id, 0) + 1
            if self._self_redirects[node.id] > MOST_REDIRECTS_TO_SELF:
                self._on_failure(node, Failed(reply.request, Fault.REDIRECT_LOOP))
            else:
                self._request(node, bool(reply.request.etag or reply.request.last_modified), url)
            return
        end = chain_from(node, self._nodes)[-1]
        if is_sign_in_address(key) and end.status is Status.SAVED and not is_sign_in_address(end.key):
            self.recorder.failed(node, Fault.SIGN_IN, "Redirected to a sign-in page")
            return
        is_new = node.redirect_to is None or self._nodes.by_id[node.redirect_to].key != key
        # A start page that leads to another host takes the whole site along, which holds the run.
        leaves_the_site = node is self.frontier.start and not self._rulebook.is_own_host(key)
        may_doubt = reply.temporary and is_new and not leaves_the_site
        if may_doubt and self._screen and (doubt := self._screen.doubt_about_redirect(node, url)):
            self.recorder.failed(node, Fault.WRONG_REPLY, doubt)
            return
        target = self.recorder.node(key, url)
        if node.recheck or self._expected.is_stale(node):
            self._make_stale(target)
        if reply.set_cookie:
            self._set_a_cookie.add(node.id)
        self.recorder.redirected(node, target, fragment)

    def _on_failure(self, node: Node, reply: Failed) -> None:
        if node is self.frontier.start and reply.fault in _SITE_IS_DOWN:
            raise error_for(reply)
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
        self.recorder.failed(node, reply.fault, reply.detail)

    def _make_stale(self, node: Node) -> None:
        if node.status is Status.SAVED and not self._answered.get(node.id):
            self._nodes.update(node, recheck=True)
            if node.id in self.frontier.trails:
                self.frontier.arrivals.append((node, True))

    def _go_on_from(self, node: Node) -> None:
        if node.redirect_to is not None:
            self.frontier.follow_redirect(node, revalidate=node.id in self._answered)
        elif node.status is Status.SAVED and node.original and not node.scanned:
            self._busy.add(node.id)
            self._scans.add(node)
        elif node.status is Status.SAVED:
            self._chores.append(partial(self._expand, node))

    def _post_chore(self, chore: Chore) -> None:
        self._events.put(partial(self._chores.append, chore))

    def _on_scanned(self, node: Node) -> None:
        self._busy.discard(node.id)
        while self.recorder.doubtful_links and self._parameters:
            url = self.recorder.doubtful_links.pop(0)
            self._parameters.link(url, self._nodes.by_key[self._rulebook.key_of(url)].address)
        self._expand(node)
        self._fix_again()
        if node.recheck:
            self._consider(node, False)  # it may have been found stale while it was being scanned

    def _fix_again(self) -> None:
        """While downloads go on, instead of after the last."""
        for node in self.recorder.take_misguessed():
            if node.id not in self._busy and not node.fixed:
                self._busy.add(node.id)
                self._scans.add(node)

    def _expand(self, node: Node) -> None:
        # A file that is not fixed yet was fetched by a run that did not finish.
        is_fresh = self._answered.get(node.id, not node.fixed)
        if node.status is Status.SAVED and not (self._screen and self._screen.detains(node, is_fresh)):
            self.frontier.expand(node, recheck_files=is_fresh)

    def _catch_up_with_scripts(self) -> bool:
        """Returns whether there is more to walk."""
        pages = [
            page for page in self.recorder.script_users.take_unsettled() if page.id in self.frontier.trails
        ]
        for page in pages:
            self._go_on_from(page)
        return bool(pages) or self.frontier.expand_put_off()

    def _reconsider_redirects(self) -> bool:
        """Returns whether there is more to walk."""
        redirecting = [node for node in self.frontier.reached() if node.status is Status.REDIRECT]
        for node in redirecting:
            chain = chain_from(node, self._nodes)
            if chain[-1].redirect_to == node.id and (
                cookies := self._set_a_cookie & {each.id for each in chain}
            ):
                self._set_a_cookie -= cookies  # a detour to get a cookie is no loop: ask once more
                self._request(node, conditional=False)
        if self._busy:
            return True
        changed = self._stand_ins.appoint(self.frontier.reached()) if self._client else []
        for node in changed:
            if node.id in self.frontier.trails:
                self._go_on_from(node)
        for node in redirecting:
            if chain_from(node, self._nodes)[-1].redirect_to == node.id:
                loop = Fault.REDIRECT_LOOP.value
                self._nodes.update(node, status=Status.MISSING, redirect_to=None, reason=loop)
        return bool(changed)
