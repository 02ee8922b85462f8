"""Decides what a redirect means: a move, a detour for a cookie, a random page, a sign-in or a loop."""

from collections import Counter
from collections.abc import Callable, Iterable

from mirror_gui.fetch.messages import Redirected
from mirror_gui.links.addresses import split_fragment
from mirror_gui.links.media import is_page
from mirror_gui.model.reasons import Fault
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.frontier import Frontier
from mirror_gui.sync.crawl.node_updates import NodeUpdater
from mirror_gui.sync.crawl.screening import Screen
from mirror_gui.sync.redirect_chains import chain_from, is_sign_in_address

MOST_REDIRECTS_TO_SELF = 5  # to set a cookie, or to another spelling of the same address


class Redirects:
    """`request` takes a node, whether to ask conditionally, and an address to use in place of its own."""

    def __init__(
        self,
        nodes: NodeTable,
        comparison: Comparison,
        frontier: Frontier,
        updater: NodeUpdater,
        screen: Screen | None,
        request: Callable[[Node, bool, str], None],
        make_stale: Callable[[Node], None],
    ) -> None:
        self._nodes, self._comparison, self._frontier, self._updater = nodes, comparison, frontier, updater
        self._rulebook, self._screen = comparison.rulebook, screen
        self._request, self._make_stale = request, make_stale
        self._self_redirects: Counter[int] = Counter()
        self._set_a_cookie: set[int] = set()
        self._first_targets: dict[int, str] = {}  # of redirects that are being asked for again

    def take(self, node: Node, reply: Redirected) -> None:
        """Records a redirect, or asks again, or refuses it as no true answer."""
        url, fragment = split_fragment(reply.location)
        key = self._rulebook.key_of(url)
        if key == node.key:
            self._self_redirects[node.id] += 1
            if self._self_redirects[node.id] > MOST_REDIRECTS_TO_SELF:
                self._updater.failed(node, Fault.REDIRECT_LOOP, "")
            else:
                self._request(node, bool(reply.request.etag or reply.request.last_modified), url)
            return
        end = chain_from(node, self._nodes)[-1]
        if is_sign_in_address(key) and end.status is Status.SAVED and not is_sign_in_address(end.key):
            self._updater.failed(node, Fault.SIGN_IN, "Redirected to a sign-in page")
            return
        is_new = node.redirect_to is None or self._nodes.by_id[node.redirect_to].key != key
        # A start page that leads to another host takes the whole site along, which holds the run.
        leaves_the_site = node is self._frontier.start and not self._rulebook.is_own_host(key)
        if (
            reply.temporary
            and is_new
            and end is not node
            and end.status is Status.SAVED
            and is_page(end.media_type)
        ):
            # A link to a random page keeps the one that it has.
            if node.id not in self._first_targets:
                self._first_targets[node.id] = key
                self._request(node, False, "")
                return
            if self._first_targets[node.id] != key:
                return
        may_doubt = reply.temporary and is_new and not leaves_the_site
        if may_doubt and self._screen and (doubt := self._screen.doubt_about_redirect(node, url)):
            self._updater.failed(node, Fault.WRONG_REPLY, doubt)
            return
        target = self._updater.node(key, url)
        if node.recheck or self._comparison.is_stale(node):
            self._make_stale(target)
        if reply.set_cookie:
            self._set_a_cookie.add(node.id)
        self._updater.redirected(node, target, fragment)

    def ask_again_after_cookies(self, redirecting: Iterable[Node]) -> None:
        """A detour to get a cookie is no loop, so its start is asked for once more."""
        for node in redirecting:
            chain = chain_from(node, self._nodes)
            if chain[-1].redirect_to == node.id and (
                cookies := self._set_a_cookie & {each.id for each in chain}
            ):
                self._set_a_cookie -= cookies
                self._request(node, False, "")

    def break_loops(self, redirecting: Iterable[Node]) -> None:
        for node in redirecting:
            if chain_from(node, self._nodes)[-1].redirect_to == node.id:
                loop = Fault.REDIRECT_LOOP.value
                self._nodes.update(node, status=Status.MISSING, redirect_to=None, reason=loop)
