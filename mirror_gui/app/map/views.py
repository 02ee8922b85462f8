"""What the map shows at one place: cards, and the links between them. Words and colours are the window's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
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
    is_main: bool = True  # the others are drawn only for the card that is pointed at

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

    @property
    def is_thinned(self) -> bool:
        return not all(edge.is_main for edge in self.edges)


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


def group_view(outline: Outline, keys: Sequence[str], with_menus: bool, monitor: Monitor) -> View:
    graph, trail = outline.graph, outline.follow(keys)
    crumbs = crumbs_for(trail)
    here = tuple(group.key for group in trail[1:])
    parts = outline.parts(trail[-1])
    cards = [card_for(graph, part, Place((*here, part.key))) for part in paced(parts, monitor)]
    rest = len(parts)
    if elsewhere := len(graph.files) - len(trail[-1].files):
        cards.append(Card(Kind.REST_OF_SITE, goal=crumbs[-2].goal, count=elsewhere))
    weights = _weights(graph, parts, with_menus, monitor)
    edges = [
        Edge(first, second, weights[first][second], weights[second][first])
        for second in range(len(cards))
        for first in range(second)
        if weights[first][second] or weights[second][first]
    ]
    return View(Place(here), crumbs, cards, _thinned(edges, rest), graph.is_counted)


def _weights(graph: SiteGraph, parts: list[Group], with_menus: bool, monitor: Monitor) -> list[Counter[int]]:
    """Links from each part to each. The last position stands for the rest of the site."""
    rest = len(parts)
    position_of = [rest] * len(graph.files) + [-1] * len(graph.addresses)
    for position, part in enumerate(parts):
        for number in part.files:
            position_of[number] = position
    unfolded = position_of.copy()
    for number in () if with_menus else graph.menu:
        unfolded[number] = -1
    weights = [Counter[int]() for _ in range(rest + 1)]
    ends: list[list[int]] = [[] for _ in weights]
    for number, targets in paced(enumerate(graph.targets if graph.is_counted else ()), monitor):
        positions = position_of if number == graph.start else unfolded
        ends[position_of[number]] += [positions[target] for target in targets]
    for counted, each in paced(zip(weights, ends, strict=True), monitor):
        counted.update(each)
    return weights


def _thinned(edges: list[Edge], rest: int) -> list[Edge]:
    """Keeps each card's strongest tie, and then the strongest of all, up to five lines for four cards."""
    ranked = sorted(edges, key=lambda edge: (edge.second == rest, -edge.weight))
    main: set[Edge] = set()
    tied: set[int] = set()
    for edge in ranked:
        if not tied.issuperset(edge[:2]):
            main.add(edge)
            tied.update(edge[:2])
    spare = max(0, len(tied) * 5 // 4 - len(main))
    main.update([edge for edge in ranked if edge not in main][:spare])
    return [edge._replace(is_main=edge in main) for edge in reversed(ranked)]
