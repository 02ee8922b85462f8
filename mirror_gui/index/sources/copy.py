"""Reading the stored original of a mirrored file, so that lines are those of the live site."""

import re
from functools import cached_property

from mirror_gui.fetch.errors import describe
from mirror_gui.index.sources.protocol import UNPARSABLE, Lead, Page, Reader, Unreadable
from mirror_gui.links.addresses import is_web, resolve
from mirror_gui.links.names import fold
from mirror_gui.links.scan.records import holds_code
from mirror_gui.links.scan.scanner import scan
from mirror_gui.model.findings import Condition
from mirror_gui.model.reasons import Fault
from mirror_gui.model.site import Site
from mirror_gui.store.content import ContentLost
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.rules import Rulebook

_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)


class CopyReader(Reader):
    def __init__(self, site: Site, store: SiteStore) -> None:
        nodes = NodeTable(store.database)
        saved = [node for node in nodes if node.status is Status.SAVED and node.path]
        self._site = site
        self._content = store.content
        self._originals = {
            node.path: (node.original, node.media_type, node.charset, node.address)
            for node in reversed(saved)
        }
        by_folded = {fold(node.key): node.key for node in saved}
        self.leads = {node.key: _lead_of(node, nodes, by_folded) for node in nodes}
        self._folder = ""
        self._known: dict[str, Lead | None] = {}

    def bytes_of(self, path: str) -> bytes:
        try:
            return self._content.read(self._originals[path][0])
        except (ContentLost, KeyError, OSError) as error:
            raise Unreadable("Its original is not on this computer; a thorough sync brings it.") from error

    def read(self, path: str) -> Page:
        data = self.bytes_of(path)
        _, media_type, charset, address = self._originals[path]
        found = scan(data, media_type, charset, server_code=False)
        base = resolve(address, found.base.text, found.encoding) if found.base else None
        base = base if base and is_web(base) else address
        if (folder := base[: base.partition("?")[0].rfind("/") + 1]) != self._folder:
            self._folder, self._known = folder, {}
        links = [link for link in found.links if not link.is_include]
        known, leads = self._known, {}
        for text in {link.text for link in links}:
            head = text.partition("#")[0]
            if not head and base == address:
                leads[text] = Lead(Condition.EXISTS, path) if text else None
            elif not head or "?" in head:
                leads[text] = self._lead(base, head, found.encoding)
            else:
                if head not in known:
                    known[head] = self._lead(base, head, found.encoding)
                leads[text] = known[head]
        return Page(data, media_type, found.encoding, False, links, leads)

    def _lead(self, base: str, written: str, encoding: str) -> Lead | None:
        if _OTHER_SCHEME.match(written) or holds_code(written):
            return None
        url = resolve(base, written, encoding)
        if url is None:
            return UNPARSABLE
        if not is_web(url):
            return None
        return self.leads.get(self._rulebook.key_of(url)) or Lead(Condition.OUTSIDE, url)

    @cached_property
    def _rulebook(self) -> Rulebook:
        """Made at the first read, since it cannot be sent to another process."""
        return Rulebook(self._site.scope, self._site.rules)


def _cause(node: Node) -> str:
    cause = describe(Fault(node.reason))[0] if node.reason in set(Fault) else "It could not be fetched"
    return cause.rstrip(".") + "."


def _lead_of(start: Node, nodes: NodeTable, by_folded: dict[str, str]) -> Lead:
    *passed, node = chain_from(start, nodes)
    stops = [each.address for each in passed if each.status is Status.REDIRECT]
    chain = (*stops, node.address) if stops else ()
    if node.status is Status.REDIRECT or (
        node.status is Status.MISSING and node.reason == Fault.REDIRECT_LOOP
    ):
        return Lead(Condition.MISSING, start.address, "Its redirects go round in a circle.")
    if node.status is Status.SAVED and node.path:
        return Lead(Condition.EXISTS, node.path, "", chain)
    if node.status is Status.MISSING:
        twin = by_folded.get(fold(node.key))
        detail = f"It differs from {twin} only in letter case." if twin else _cause(node)
        return Lead(Condition.MISSING, node.address, detail, chain)
    if node.status is Status.FAILED:
        return Lead(Condition.NOT_CHECKED, node.address, _cause(node), chain)
    return Lead(
        Condition.OUTSIDE if node.status is Status.OUTSIDE else Condition.NOT_COPIED, node.address, "", chain
    )
