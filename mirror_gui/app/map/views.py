"""What the map shows at one place: cards, and the links between them. Words and colours are the window's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mirror_gui.app.map.outline import Group, Kind, Outline
from mirror_gui.model.graph import SiteFile, SiteGraph, paced
from mirror_gui.progress import Monitor


class Place(NamedTuple):
    """A place on the map: the group that `trail` leads to, or a page, whose two sides can be opened up."""

    trail: tuple[str, ...] = ()
    page: str = ""
    inward: tuple[str, ...] = ()
    outward: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Card:
    kind: Kind
    name: str = ""  # for a range, its first and last names on two lines
    goal: Place | None = None  # where a click leads
    file: SiteFile | None = None
    folder: str = ""  # its path, if it stands for a whole folder
    count: int = 0  # of the files or addresses in it
    pages: int = 0
    broken: int = 0  # links
    orphans: int = 0


class Edge(NamedTuple):
    """A line between two cards, by their positions. `forth` links go from the first to the second."""

    first: int
    second: int
    forth: int
    back: int = 0

    @property
    def weight(self) -> int:
        return self.forth + self.back


@dataclass(frozen=True, slots=True)
class View:
    place: Place
    crumbs: Sequence[Card]  # from the whole site down to here
    cards: Sequence[Card]  # at a page: the page, then what points in, then what it points to
    edges: Sequence[Edge]
    is_counted: bool
    inward_cards: int = 0
    totals: tuple[int, int] = (0, 0)  # at a page: links in, and links out
    parents: Sequence[int] = ()  # in the tree: the position of each card's parent; -1 for the root
    chosen: int = 0  # in the tree: the card that was opened last


def card_for(graph: SiteGraph, group: Group, goal: Place | None) -> Card:
    files = graph.files
    broken = sum(len(graph.broken[number]) for number in graph.broken.keys() & group.files)
    file = files[group.files[0]] if group.kind is Kind.FILE else None
    return Card(
        group.kind,
        group.name,
        Place(page=file.path) if file and goal else goal,
        file,
        group.folder.rstrip("/") if group.kind is Kind.FOLDER else "",
        len(group.files),
        sum(files[number].is_page for number in group.files),
        broken,
        len(graph.orphans.intersection(group.files)),
    )


def crumbs_for(trail: Sequence[Group]) -> list[Card]:
    keys = tuple(group.key for group in trail[1:])
    return [
        Card(
            group.kind,
            group.name,
            Place(keys[:depth]),
            folder=group.folder.rstrip("/") if depth and group.kind is Kind.FOLDER else "",
        )
        for depth, group in enumerate(trail)
    ]


def tree_view(outline: Outline, keys: Sequence[str], with_menus: bool, monitor: Monitor) -> View:
    """The start page, with the parts of each group on the way to `keys`, and the last group's links."""
    graph, trail = outline.graph, outline.follow(keys)
    here = tuple(group.key for group in trail[1:])
    root = trail[0] if graph.start is None else outline.single(graph.start)
    groups, parents, chosen = [root], [-1], 0
    cards = [
        replace(card_for(graph, root, Place()), goal=Place()) if here else card_for(graph, root, Place())
    ]
    for depth, group in enumerate(trail):
        parent = chosen
        for part in paced(outline.parts(group), monitor):
            if part.key != root.key:
                is_open = here[depth : depth + 1] == (part.key,)
                chosen = len(cards) if is_open else chosen
                # A click on the chosen group closes it.
                goal = here[:depth] if is_open and part is trail[-1] else (*here[:depth], part.key)
                cards.append(card_for(graph, part, Place(goal)))
                groups.append(part)
                parents.append(parent)
    others = {at: each for at, each in enumerate(groups) if each not in trail and parents[at] != chosen}
    edges = (
        _links_of(graph, chosen, trail[-1], others, with_menus, monitor)
        if chosen and graph.is_counted
        else []
    )
    return View(
        Place(here), crumbs_for(trail), cards, edges, graph.is_counted, parents=parents, chosen=chosen
    )


def _links_of(
    graph: SiteGraph, chosen: int, group: Group, others: dict[int, Group], with_menus: bool, monitor: Monitor
) -> list[Edge]:
    """The links between one group and each of the others, by their positions."""
    position_of = {number: at for at, each in reversed(others.items()) for number in each.files}
    inside, folded = set(group.files), frozenset[int]() if with_menus else graph.menu
    forth, back = Counter[int | None](), Counter[int | None]()
    for number in paced(group.files, monitor):
        targets = (each for each in graph.targets[number] if each not in folded and each not in inside)
        # The start page's menu is how readers get anywhere, so it always counts.
        sources = (each for each in graph.sources[number] if number not in folded or each == graph.start)
        forth.update(map(position_of.get, targets))
        back.update(position_of.get(each) for each in sources if each not in inside)
    return [Edge(chosen, at, forth[at], back[at]) for at in others if forth[at] or back[at]]
