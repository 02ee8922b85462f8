"""Turns a node into a request, and its reply into an answer that outlives a kill."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, NotModified, Redirected, Reply, Request
from mirror_gui.fetch.pool import FetchPool
from mirror_gui.links.addresses import split_route
from mirror_gui.links.media import is_page
from mirror_gui.links.paths import parent_of
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.frontier import Frontier
from mirror_gui.sync.download_log import Download, DownloadLog
from mirror_gui.sync.job import Job
from mirror_gui.sync.privacy import PrivacyFilter
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.second_look import SecondLook
from mirror_gui.sync.session import SignInWatch

EARLY_IN_A_FOLDER = 10  # addresses

Answer = Download | NotModified | Redirected | Failed | Crashed


class Downloader:
    """Makes the crawl's requests. `on_answer` is called on a fetch thread."""

    def __init__(
        self,
        job: Job,
        nodes: NodeTable,
        comparison: Comparison,
        frontier: Frontier,
        on_answer: Callable[[Node, Answer], None],
    ) -> None:
        self._job, self._nodes, self._comparison, self._frontier = job, nodes, comparison, frontier
        self._on_answer = on_answer
        self.awaited: set[int] = set()  # the nodes that pages in the browser have asked for
        self._asked: set[int] = set()
        self._asked_in: Counter[str] = Counter()  # by folder
        recordings = job.store.recordings.by_key.values()
        self.headers = {key: each for recording in recordings for key, each in recording.headers.items()}

    @contextmanager
    def connected(self, client: Client, log: DownloadLog) -> Iterator[None]:
        job, rulebook, self._log = self._job, self._comparison.rulebook, log
        self._watch = SignInWatch(job.store, job.signed_in, client, rulebook) if job.signed_in else None
        self._privacy = PrivacyFilter(job, client.jar)
        self._named = set(map(rulebook.key_of, (job.site.address, *job.site.extra_addresses)))
        self._second_look = SecondLook(job, client, self._cleaned, self._is_file)
        self._pool = FetchPool(client, job.monitor, job.site.connections, self._deliver)
        with self._pool, self._watch or nullcontext():
            yield

    def ask(self, node: Node, conditional: bool, url: str = "") -> None:
        validated = conditional and node.status is Status.SAVED and bool(node.original)
        referer = self._nodes.by_id.get(self._frontier.trails[node.id].referer)
        rules = self._job.site.rules
        request = Request(
            split_route(url or node.address)[0],
            node.id,
            referer.address if referer else "",
            node.etag if validated else "",
            node.last_modified if validated else "",
            rules.max_file_bytes,
            accept_page=self._frontier.accepts_page(node),
            is_embedded=self._frontier.is_embedded(node),
            is_awaited=node.id in self.awaited,
            obey_robots=rules.obey_robots,
            saved_digest=node.original,
            headers=self.headers.get(node.key, {}),
        )
        self._asked.add(node.id)
        self._pool.submit(request, self._goes_early(node))

    def hurry(self, node: Node) -> None:
        """Puts a node's request ahead of the others, if it has one."""
        if node.id in self._asked:
            self._pool.hurry(node.id)

    def _goes_early(self, node: Node) -> bool:
        """Whether a link has led to one of the first addresses of a folder.

        Those are the likeliest to be a new kind of page or a dead link in a menu, which cost more if they
        come last. Numbered addresses keep their turn: the traps count steps, and need the shortest way.
        """
        folder, trail = parent_of(node.key.partition("?")[0]), self._frontier.trails[node.id]
        self._asked_in[folder] += 1
        is_among_first = self._asked_in[folder] <= EARLY_IN_A_FOLDER
        return is_among_first and bool(trail.referer) and not trail.numbered_steps

    def _deliver(self, reply: Reply) -> None:
        """Screens, cleans and stores a reply. This and what follows run on a fetch thread."""
        node = self._nodes.by_id[reply.request.ticket]
        answer: Answer
        if isinstance(reply := self._cleaned(reply), Downloaded):
            try:
                reply, made_up = self._second_look.settle(node, reply)
                stamp = self._comparison.stamp(node.key, reply.media_type)
                answer = self._log.add(node.key, stamp, reply, made_up)
            except Exception as error:  # the disk is full, or the run has just ended
                answer = Crashed(reply.request, error)
        else:
            answer = reply
        self._on_answer(node, answer)

    def _cleaned(self, reply: Reply) -> Reply:
        node = self._nodes.by_id[reply.request.ticket]
        if self._watch:
            reply = self._watch.screen(node, reply, is_start=node is self._frontier.start)
        if isinstance(reply, Downloaded):
            return self._privacy.apply(reply, is_wanted=node.key in self._named)
        return reply

    def _is_file(self, url: str) -> bool:
        node = self._nodes.by_key.get(self._comparison.rulebook.key_of(url))
        end = chain_from(node, self._nodes)[-1] if node else None
        return end is not None and bool(end.original) and not is_page(end.media_type)
