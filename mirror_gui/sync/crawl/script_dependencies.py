"""Has a page scanned again when its scripts change, since what they fetch counts as the page's link.

Only scripts that import or fetch something count here. A site without any pays nothing.
"""

from collections.abc import Mapping

from mirror_gui.links.media import is_page, is_script
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.rules import NEEDED
from mirror_gui.sync.tasks import Stored

_CARRIED = int(Role.CARRIED)
_MOST_OFFERED = 32  # scripts that travel with every scan, so that most pages are scanned only once


class ScriptDependencies:
    def __init__(self, store: SiteStore, nodes: NodeTable) -> None:
        self._store, self._nodes = store, nodes
        self._demanding = {key for key in store.state.demanding_scripts if key in nodes.by_key}
        self._carried = {node.id for node in store.nodes.carried()}
        self._to_scan_again: dict[Node, None] = {}

    def needed_by(self, page: Node) -> dict[str, Stored]:
        """The scripts and fetched markup without which the page's links cannot be known."""
        found = {}
        if (self._demanding or self._carried) and is_page(page.media_type):
            for target_id, roles in self._nodes.links_of(page):
                if roles & NEEDED:
                    target = self._nodes.by_id[target_id]
                    end = chain_from(target, self._nodes)[-1]
                    is_markup = roles & _CARRIED and is_page(end.media_type)
                    if (is_markup or end.key in self._demanding) and _is_readable(end):
                        found[target.key] = Stored.of(end)
        return found

    def for_scanning(self, page: Node) -> dict[str, Stored]:
        offered = self._demanding if len(self._demanding) <= _MOST_OFFERED else ()
        scripts = (self._nodes.by_key[key] for key in offered)
        return {each.key: Stored.of(each) for each in scripts if _is_readable(each)} | self.needed_by(page)

    def scanned(
        self, node: Node, links: Mapping[int, int], given: Mapping[str, Stored], demands: bool
    ) -> None:
        self._carried.update(target for target, roles in links.items() if roles & _CARRIED)
        if demands or node.key in self._demanding:
            if demands != (node.key in self._demanding):
                self._demanding ^= {node.key}
                self._store.state.demanding_scripts = sorted(self._demanding)
            self._unsettle_users(node)
        if not self.needed_by(node).items() <= given.items():
            self._unsettle(node)

    def changed(self, node: Node) -> None:
        """Notes that an address has other bytes now, or leads somewhere else."""
        chain = chain_from(node, self._nodes)
        is_markup = node.id in self._carried and is_page(chain[-1].media_type)
        if is_markup or (len(chain) > 1 and any(each.key in self._demanding for each in chain)):
            self._unsettle_users(node)
        if node.id in self._carried:
            self._carried.update(each.id for each in chain)

    def take_unsettled(self) -> list[Node]:
        pages, self._to_scan_again = self._to_scan_again, {}
        return [page for page in pages if not page.scanned]

    def _unsettle_users(self, used: Node) -> None:
        """Marks the pages that use a script. A page links straight to each one that it is known to reach."""
        redirects = (node for node in self._nodes if node.redirect_to is not None)
        for name in (used, *(node for node in redirects if used in chain_from(node, self._nodes))):
            for user in self._nodes.sources_of(name, NEEDED):
                if is_page(user.media_type):
                    self._unsettle(user)

    def _unsettle(self, page: Node) -> None:
        self._nodes.update(page, scanned=False, fixed="")
        self._to_scan_again[page] = None


def _is_readable(node: Node) -> bool:
    is_saved = node.status is Status.SAVED and bool(node.original) and node.size <= LARGEST_SCANNED_BYTES
    return is_saved and (is_page(node.media_type) or is_script(node.media_type))
