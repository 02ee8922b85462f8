"""Chooses the pages that are recorded while a long first copy is still downloading."""

from collections.abc import Callable, Iterable, Set

from mirror_gui.links.media import HTML, media_type_for
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.crawl.page_links import linked_by
from mirror_gui.sync.rules import NEEDED
from mirror_gui.sync.tasks import is_scanned

FEWEST_TO_COME = 200  # files. With fewer the crawl will soon be at rest, and has all pages to choose from

Trait = tuple[str, str]


class HeadStart:
    """Offers a page for each trait. Once the crawl is at rest, the sampler adds whatever is still owed."""

    def __init__(
        self, nodes: NodeTable, recorded_kinds: Iterable[str], hurry: Callable[[Node], None]
    ) -> None:
        self._nodes, self._hurry = nodes, hurry
        self._covered = {trait for kind in recorded_kinds for trait in _traits_of(kind)}
        self._kinds: set[str] = set()
        self._candidates: dict[Node, set[Trait]] = {}

    def meet(self, page: Node) -> None:
        if page.kind and page.kind not in self._kinds:
            self._kinds.add(page.kind)
            self._candidates[page] = _traits_of(page.kind)

    def has_time(self, to_come: Set[int]) -> bool:
        return len(to_come) >= FEWEST_TO_COME

    def take(self, to_come: Set[int]) -> Node | None:
        """The next page, once the links of its style sheets and scripts are known."""
        if not (page := self._best()):
            return None
        late = [
            file
            for file, roles in linked_by(page, self._nodes)
            if roles & NEEDED and file.id in to_come and is_scanned(media_type_for(file.key) or HTML)
        ]
        for file in late:
            self._hurry(file)
        if late:
            return None
        self._covered |= self._candidates.pop(page)
        return page

    def _best(self) -> Node | None:
        """The page with the most new traits, but at first the start page, whose controls most pages share."""
        self._candidates = {
            page: new
            for page, traits in self._candidates.items()
            if page.status is Status.SAVED and (new := traits - self._covered)
        }
        if not self._covered:
            return next(iter(self._candidates), None)
        return max(self._candidates, key=lambda page: len(self._candidates[page]), default=None)


def _traits_of(kind: str) -> set[Trait]:
    """Each word of a kind with the first, since a trait may mean something else to other scripts."""
    return {(kind.partition(" ")[0], word) for word in kind.split()}
