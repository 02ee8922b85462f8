"""Shows the browser the live site from the store, so that it sees just what the ordinary fetcher got."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from mirror_gui.links.addresses import split_route
from mirror_gui.links.charsets import encoding_named
from mirror_gui.links.media import plain_type
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.recording import Step
from mirror_gui.store.content import ContentStore
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.browser.gate import Gate, Need
from mirror_gui.sync.browser.process import Browser, Tab
from mirror_gui.sync.browser.proxy import Served

OpenTab = Callable[[Step], AbstractContextManager[Tab]]


class StoredSite:
    def __init__(self, browser: Browser, nodes: NodeTable, content: ContentStore) -> None:
        self._browser, self._nodes, self._content = browser, nodes, content

    def opening(self, page: Node, find: Callable[[Need], Node | None]) -> tuple[Gate, OpenTab]:
        """The gate for a visit to a page, and what opens its tabs. `find` gives the node for a request."""
        gate = Gate(lambda need: self._served(find(need)))

        def open_tab(step: Step) -> AbstractContextManager[Tab]:
            opened = self._nodes.by_key[step.page] if step.page else page
            address, route = split_route(opened.address)
            gate.url = f"{address.partition('?')[0]}?{step.query}" if step.query else address + route
            gate.page = self._served(opened)
            return self._browser.tab(gate.url, gate)

        return gate, open_tab

    def _served(self, node: Node | None) -> Served | None:
        if node and node.redirect_to is not None:
            return Served(302, location=self._nodes.by_id[node.redirect_to].address)
        if node and node.status is Status.SAVED and node.original and node.size <= LARGEST_SCANNED_BYTES:
            charset = encoding_named(node.charset)
            content_type = plain_type(node.media_type) + (f"; charset={charset}" if charset else "")
            return Served(200, self._content.read(node.original), content_type)
        return Served(404) if node and node.status is Status.MISSING else None
