"""A site's files and the links between them, in memory. A graph never changes once it is built."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from mirror_gui.progress import Monitor

Item = TypeVar("Item")

_TURN_SECONDS = 0.002


class SiteFile(NamedTuple):
    number: int  # its position in `SiteGraph.files`
    path: str
    name: str  # its title less the ending that the site's titles share, or else its file name
    media_type: str
    is_page: bool


@dataclass(frozen=True, eq=False)
class SiteGraph:
    """Files are numbered in the order of their paths, and addresses after them.

    Several links from one file to one target count as one, and a file's links to itself as none.
    """

    files: Sequence[SiteFile]
    numbers: dict[str, int]  # by path
    start: int | None
    targets: Sequence[Sequence[int]]  # for each file
    sources: Sequence[Sequence[int]]  # for each file and address
    is_counted: bool = False  # False while only the files are known
    addresses: dict[int, str] = field(default_factory=dict)  # the targets that have no file
    broken: dict[int, list[int]] = field(default_factory=dict)  # for each file that has any
    orphans: frozenset[int] = frozenset()
    menu: frozenset[int] = frozenset()  # what nearly every page links to

    @property
    def broken_links(self) -> int:
        return sum(map(len, self.broken.values()))

    def folded(self, source: int, with_menus: bool) -> frozenset[int]:
        """The targets to leave out for this file. The menu is drawn once: from the start page."""
        return frozenset() if with_menus or source == self.start else self.menu

    def find(self, text: str, limit: int, monitor: Monitor) -> list[SiteFile]:
        """The files whose name or path holds every word, the closest first."""
        words = text.casefold().split()
        phrase = " ".join(words)
        ranked = []
        for file in paced(self.files if words else (), monitor):
            name, path = file.name.casefold(), file.path.casefold()
            if all(word in name or word in path for word in words):
                nearness = (phrase not in (name, path), not name.startswith(phrase), phrase not in name)
                ranked.append((nearness, not file.is_page, -len(self.sources[file.number]), file.number))
        return [self.files[each[-1]] for each in sorted(ranked)[:limit]]


def paced(items: Iterable[Item], monitor: Monitor) -> Iterator[Item]:
    """Lets go of the interpreter often. The window needs it for each event, and would wait 5 ms each time."""
    turn_ends = time.perf_counter() + _TURN_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > turn_ends:
            monitor.check()
            time.sleep(_TURN_SECONDS / 4)
            turn_ends = time.perf_counter() + _TURN_SECONDS


class IndexedFile(NamedTuple):
    id: int
    path: str
    address: str
    title: str
    media_type: str
    size: int
