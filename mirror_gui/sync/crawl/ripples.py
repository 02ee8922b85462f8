"""Follows a change through the lists that show it, in a check that asks only about what signals name."""

from collections.abc import Iterator

from mirror_gui.links.addresses import without_page_number
from mirror_gui.links.media import is_page
from mirror_gui.store.nodes import Node, NodeTable
from mirror_gui.sync.compare.comparison import Advice

MOST_NEW_LISTS = 60  # for one page


class Ripples:
    def __init__(self, nodes: NodeTable, advice: Advice) -> None:
        self._nodes, self._advice = nodes, advice
        self._links_before: dict[Node, set[int]] = {}

    def note(self, page: Node) -> None:
        """Remembers a page's links before a download replaces them."""
        self._links_before.setdefault(page, self._targets_of(page))

    def made_stale_by(self, page: Node) -> Iterator[Node]:
        """The categories that a named page has joined or left, and the other pages of a shifted list."""
        if (before := self._links_before.pop(page, None)) is None:
            return
        now, by_id = self._targets_of(page), self._nodes.by_id
        shifted = [
            by_id[each] for each in sorted(before ^ now) if is_page(by_id[each].media_type or "text/html")
        ]
        if shifted and page.key in self._advice.named:
            yield from [each for each in shifted if each.original][-MOST_NEW_LISTS:]
        if shifted and before:
            own_list = without_page_number(page.key)
            yield from (by_id[each] for each in now if without_page_number(by_id[each].key) == own_list)

    def _targets_of(self, page: Node) -> set[int]:
        return {target for target, _ in self._nodes.links_of(page)}
