"""Finds the queries that return one page, such as its sort orders, or a pager that repeats its query."""

from functools import cache

from mirror_gui.links.diff.substance import Substance, substance_of
from mirror_gui.links.media import is_page
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.files import Snapshot
from mirror_gui.store.content import ContentStore
from mirror_gui.store.nodes import Node
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.tasks import Stored


class Duplicates:
    """Is told of each page that a crawl reaches. Which one stays does not depend on their order."""

    def __init__(self, content: ContentStore, published: Snapshot, comparison: Comparison) -> None:
        self._published, self._comparison = published, comparison
        self._unread: dict[tuple[str, str], Node | None] = {}  # the first page of each path and title
        self._best: dict[tuple[str, str, bytes], Node] = {}
        self._substance = cache(lambda stored: substance_of(stored.load(content)))

    def pair_with(self, page: Node) -> tuple[Node, Node] | None:
        """If a page that was met before is the same: the one that stays, and its duplicate."""
        if not (is_page(page.media_type) and page.original and page.size <= LARGEST_SCANNED_BYTES):
            return None
        place = page.key.partition("?")[0], page.title
        if (first := self._unread.setdefault(place, page)) is page:
            return None
        if first:
            self._unread[place] = None
            self._best[*place, self._of(first).unordered] = first
        other = self._best.setdefault((*place, self._of(page).unordered), page)
        kept, duplicate = sorted((other, page), key=self._rank)
        # Where the server ignores the query, the page's scripts may not.
        is_up_to_scripts = page.kind and self._of(page).exact == self._of(other).exact
        if other is page or is_up_to_scripts or duplicate.key in self._comparison.entries:
            return None
        self._best[*place, self._of(page).unordered] = kept
        return kept, duplicate

    def _of(self, page: Node) -> Substance:
        return self._substance(Stored.of(page))

    def _rank(self, page: Node) -> tuple[bool, bool, bool, int, str]:
        record = self._published.get(page.path or "")
        is_published = record is not None and record.address == page.key
        return (
            "?" in page.key,
            page.key not in self._comparison.entries,
            not is_published,
            len(page.key),
            page.key,
        )
