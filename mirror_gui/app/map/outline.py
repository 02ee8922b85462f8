"""A site as groups within groups, none with more parts than can be read at a glance."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain

from mirror_gui.index.addresses import is_index_page
from mirror_gui.model.graph import SiteGraph
from mirror_gui.words import one_line

MOST_PARTS = 15
_DIGITS = re.compile(r"([0-9]+)")


_SMALLEST = 3
_OWN_SHARE = 0.75  # Tables of contents hardly overlap; pages that merely have many links do.
_COVERED_SHARE = 0.7
# A page that lists nearly everything is an index. It counts only if nothing else explains the folder.
_LARGEST_SHARES = (0.4, 0.9)


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    SECTION = auto()  # a page of contents with what it lists
    RANGE = auto()  # a run of the alphabet
    PAGES = auto()  # those that lie beside a folder's subfolders
    OTHER_PAGES = auto()  # those that belong to no section
    OTHER_FILES = auto()
    MORE_FOLDERS = auto()
    # The rest appear only on the map.
    MORE = auto()
    MENU = auto()
    BY_MENU = auto()  # the pages that link here only because it is in the menu
    BROKEN = auto()
    ONLINE = auto()
    OUTSIDE_SITE = auto()
    SHOW_ALL = auto()


@dataclass(eq=False)
class Group:
    kind: Kind
    key: str  # tells it from the other parts of its parent, also after the site has changed
    name: str
    files: Sequence[int]
    folder: str  # that holds all of its files: empty, or ending in "/"
    head: int | None = None  # the page of contents
    parts: list["Group"] | None = field(default=None, repr=False)


class Outline:
    """A site's files in nested groups. A group is divided when it is first looked into."""

    def __init__(self, graph: SiteGraph) -> None:
        self.graph = graph
        everything = range(len(graph.files))
        self.top = Group(
            Kind.FOLDER, "", "", everything, self._common_folder(everything) if everything else ""
        )

    def parts(self, group: Group) -> list[Group]:
        if group.parts is None:
            group.parts = self._divide(group)
        return group.parts

    def follow(self, keys: Sequence[str]) -> list[Group]:
        """The groups from the top down, as far as they still exist."""
        trail = [self.top]
        for key in keys:
            part = next((each for each in self.parts(trail[-1]) if each.key == key), None)
            if part is None or part.kind is Kind.FILE:
                break
            trail.append(part)
        return trail

    def trail_to(self, number: int) -> list[Group]:
        """The groups that hold this file, from the top down."""
        trail = [self.top]
        while (part := next(p for p in self.parts(trail[-1]) if number in p.files)).kind is not Kind.FILE:
            trail.append(part)
        return trail

    def single(self, number: int) -> Group:
        file = self.graph.files[number]
        return Group(Kind.FILE, f"file:{file.path}", file.name, (number,), "")

    def _divide(self, group: Group) -> list[Group]:
        files, folder = self.graph.files, group.folder
        below: dict[str, list[int]] = {}
        loose: list[int] = []
        for number in group.files:
            name, slash, _ = files[number].path[len(folder) :].partition("/")
            (below.setdefault(name, []) if slash else loose).append(number)
        folders = [self._folder(folder, members) for members in below.values()]
        head = self._head(group, loose)
        pages = [number for number in loose if files[number].is_page and number not in head]
        others = [number for number in loose if not files[number].is_page and number not in head]
        first = [self.single(number) for number in head]
        if len(folders) + len(loose) <= MOST_PARTS:
            return [*first, *folders, *self._singles(pages), *self._singles(others)]
        if not (folders or pages):
            return [*first, *self._ranges(others, folder, MOST_PARTS - len(first))]
        last = self._bundle(Kind.OTHER_FILES, others, folder)
        room = MOST_PARTS - len(first) - len(last)
        if len(folders) + len(pages) <= room:
            return [*first, *folders, *self._singles(pages), *last]
        if len(folders) > room // 3 or (folders and len(pages) < len(group.files) / 2):
            last = self._bundle(Kind.PAGES, pages, folder) + last
            return [*first, *self._largest(folders, folder, MOST_PARTS - len(first) - len(last)), *last]
        room -= len(folders)
        divided = self._sections(pages, folder, room) or self._ranges(pages, folder, room)
        return [*first, *folders, *divided, *last]

    def _head(self, group: Group, loose: list[int]) -> list[int]:
        """The page to begin reading at, if there is one."""
        for known in (group.head, self.graph.start):
            if known is not None and known in loose:
                return [known]
        return [number for number in loose if is_index_page(self.graph.files[number].path)][:1]

    def _folder(self, parent: str, members: Sequence[int]) -> Group:
        """The group for a folder. One that holds only one file, or only the next folder, is passed over."""
        if len(members) == 1:
            return self.single(members[0])
        path = self._common_folder(members)
        return Group(Kind.FOLDER, f"folder:{path}", one_line(path[len(parent) : -1]), members, path)

    def _common_folder(self, members: Sequence[int]) -> str:
        folder, last = self.graph.files[members[0]].path, self.graph.files[members[-1]].path
        folder = folder[: folder.rfind("/") + 1]
        while not last.startswith(folder):
            folder = folder[: folder.rfind("/", 0, -1) + 1]
        return folder

    def _largest(self, folders: list[Group], parent: str, room: int) -> list[Group]:
        if len(folders) <= room:
            return folders
        if len(folders) > room * room:  # Paging through them by size would take too many clicks.
            runs = _runs(len(folders), room)
            return [_range(folders[run], parent) for run in runs]
        small = sorted(folders, key=lambda each: -len(each.files))[room - 1 :]
        members = sorted(number for each in small for number in each.files)
        rest = Group(Kind.MORE_FOLDERS, "more", f"{len(small):,}", members, parent)
        return [*(each for each in folders if each not in small), rest]

    def _sections(self, pages: list[int], folder: str, room: int) -> list[Group]:
        found = sections(self.graph, pages, room - 1)
        groups = []
        for head, members in found.items():
            page = self.graph.files[head]
            groups.append(Group(Kind.SECTION, f"section:{page.path}", page.name, members, folder, head))
        rest = sorted(set(pages).difference(*found.values()))
        return sorted(groups, key=_by_name) + self._bundle(Kind.OTHER_PAGES, rest, folder) if groups else []

    def _ranges(self, members: list[int], folder: str, room: int) -> list[Group]:
        singles = self._singles(members)
        return [_range(singles[run], folder) for run in _runs(len(singles), room)]

    def _singles(self, members: list[int]) -> list[Group]:
        return sorted(map(self.single, members), key=_by_name)

    def _bundle(self, kind: Kind, members: list[int], folder: str) -> list[Group]:
        name = one_line(folder.removeprefix(self.top.folder).rstrip("/").rpartition("/")[2])
        return [Group(kind, kind.name, name, members, folder)] if len(members) > 1 else self._singles(members)


def _by_name(group: Group) -> list[str]:
    """A sort key by which chapter 9 comes before chapter 10."""
    return [each.zfill(12) if each.isdigit() else each for each in _DIGITS.split(group.name.casefold())]


def _runs(count: int, room: int) -> list[slice]:
    """Cuts a list into two or more nearly equal runs, short enough to be shown whole if there is room."""
    runs = max(2, min(room, math.ceil(count / (MOST_PARTS - 3))))
    return [slice(count * run // runs, count * (run + 1) // runs) for run in range(runs)]


def _range(run: list[Group], folder: str) -> Group:
    if len(run) == 1:
        return run[0]
    members = sorted(number for each in run for number in each.files)
    return Group(Kind.RANGE, f"from:{run[0].key}", f"{run[0].name}\n{run[-1].name}", members, folder)


def sections(graph: SiteGraph, pages: Sequence[int], limit: int) -> dict[int, list[int]]:
    """Pages by the page of contents that they belong under; empty if the links show no such order.

    A page that is linked with none of the sections is left out.
    """
    inside = set(pages) - graph.menu
    listed = {page: inside.intersection(graph.targets[page]) for page in pages}
    for share in _LARGEST_SHARES:
        heads = _heads(listed, share * len(pages), limit)
        if len(set(heads.values())) > 1 and len(heads) >= _COVERED_SHARE * len(pages):
            _adopt_the_rest(graph, pages, heads)
            found: dict[int, list[int]] = {}
            for page in sorted(heads):
                found.setdefault(heads[page], []).append(page)
            return found
    return {}


def _heads(listed: dict[int, set[int]], largest: float, limit: int) -> dict[int, int]:
    """Gives each listed page the page of contents that lists it, taking the longest lists first."""
    candidates = [(-len(links), page) for page, links in listed.items() if _SMALLEST <= len(links) <= largest]
    heads: dict[int, int] = {}
    chosen: list[int] = []
    heapq.heapify(candidates)
    while candidates and len(chosen) < limit:
        page = heapq.heappop(candidates)[1]
        own = listed[page].difference(heads)
        if len(own) >= max(_SMALLEST, _OWN_SHARE * len(listed[page])):
            # A chapter shares neighbours with the part that lists it. A part that is only mentioned does not.
            if page not in heads or len(listed[page] & listed[heads[page]]) < _SMALLEST:
                chosen.append(page)
                heads[page] = page
            heads.update(dict.fromkeys(own, heads[page]))
    return heads


def _adopt_the_rest(graph: SiteGraph, pages: Sequence[int], heads: dict[int, int]) -> None:
    for page in pages:
        if page not in heads:
            linked = chain(graph.targets[page], graph.sources[page])
            votes = Counter(heads[each] for each in linked if each in heads)
            if votes:
                heads[page] = max(sorted(votes), key=votes.__getitem__)
