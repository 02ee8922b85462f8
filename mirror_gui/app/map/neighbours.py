"""One page in the middle, with what points in on one side and what it points to on the other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mirror_gui.app.map.outline import Group, Kind, Outline
from mirror_gui.app.map.views import Card, Edge, Place, View, card_for, crumbs_for
from mirror_gui.words import one_line

MOST_ROWS = 8


class _Branch(NamedTuple):
    key: str
    card: Card
    opened: Callable[[int], list["_Branch"]] | None = None  # given the rows that there is room for


def page_view(outline: Outline, place: Place, outside_pages: Sequence[str], with_menus: bool) -> View:
    graph = outline.graph
    number = graph.numbers[place.page]
    sides = _Sides(outline, with_menus)
    inward = _column(sides.inward(number, outside_pages), place.inward, lambda k: place._replace(inward=k))
    outward = _column(sides.outward(number), place.outward, lambda k: place._replace(outward=k))
    middle = card_for(graph, outline.single(number), None)
    cards = [middle, *inward, *outward]
    edges = [
        Edge(position, 0, card.count) if position <= len(inward) else Edge(0, position, card.count)
        for position, card in enumerate(cards)
        if position and card.kind is not Kind.SHOW_ALL
    ]
    totals = (len(graph.sources[number]) + len(outside_pages), len(graph.targets[number]))
    above = crumbs_for(outline.trail_to(number))
    crumbs = [*(crumb for crumb in above if crumb.kind in (Kind.FOLDER, Kind.SECTION)), middle]
    return View(place, crumbs, cards, edges, graph.is_counted, len(inward), totals)


def _column(
    branches: list[_Branch], keys: tuple[str, ...], place_with: Callable[[tuple[str, ...]], Place]
) -> list[Card]:
    total = sum(branch.card.count for branch in branches)
    followed: tuple[str, ...] = ()
    for key in keys:
        opened = next((branch.opened for branch in branches if branch.key == key), None)
        if opened is None:
            break
        branches, followed = opened(MOST_ROWS - 1), (*followed, key)
    cards = [
        replace(branch.card, goal=place_with((*followed, branch.key))) if branch.opened else branch.card
        for branch in branches
    ]
    return [Card(Kind.SHOW_ALL, goal=place_with(()), count=total), *cards] if followed else cards


def _fitted(branches: list[_Branch], rows: int) -> list[_Branch]:
    if len(branches) <= rows:
        return branches
    rest = branches[rows - 1 :]
    card = Card(Kind.MORE, count=sum(branch.card.count for branch in rest))
    return [*branches[: rows - 1], _Branch("more", card, lambda room: _fitted(rest, room))]


def _addresses(kind: Kind, texts: Sequence[str]) -> list[_Branch]:
    singles = [_Branch(text, Card(kind, one_line(text), count=1)) for text in sorted(texts)]
    if len(singles) <= 1:
        return singles
    return [_Branch(kind.name, Card(kind, count=len(singles)), lambda rows: _fitted(singles, rows))]


class _Sides:
    def __init__(self, outline: Outline, with_menus: bool) -> None:
        self._outline = outline
        self._graph = outline.graph
        self._with_menus = with_menus

    def inward(self, number: int, outside_pages: Sequence[str]) -> list[_Branch]:
        graph = self._graph
        sources = set(graph.sources[number])
        folded = {each for each in sources if number in graph.folded(each, self._with_menus)}
        last = self._menu(Kind.BY_MENU, folded, []) + _addresses(Kind.OUTSIDE_SITE, outside_pages)
        return self._gathered(sources - folded, MOST_ROWS - len(last)) + last

    def outward(self, number: int) -> list[_Branch]:
        graph = self._graph
        broken = graph.broken.get(number, [])
        targets = set(graph.targets[number]).difference(broken)
        folded = targets & graph.folded(number, self._with_menus)
        files, online = self._files_and_addresses(targets - folded)
        first = _addresses(Kind.BROKEN, [graph.addresses[each] for each in broken])
        last = online + self._menu(Kind.MENU, *self._files_and_addresses(folded))
        return first + self._gathered(files, MOST_ROWS - len(first) - len(last)) + last

    def _files_and_addresses(self, numbers: set[int]) -> tuple[set[int], list[_Branch]]:
        addresses = self._graph.addresses
        texts = [addresses[each] for each in numbers if each in addresses]
        return {each for each in numbers if each not in addresses}, _addresses(Kind.ONLINE, texts)

    def _menu(self, kind: Kind, files: set[int], online: list[_Branch]) -> list[_Branch]:
        count = len(files) + sum(branch.card.count for branch in online)
        card = Card(kind, count=count)
        menu = _Branch("menu", card, lambda rows: self._gathered(files, rows - len(online)) + online)
        return [menu] if count else []

    def _gathered(self, files: set[int], rows: int, within: Group | None = None) -> list[_Branch]:
        """Groups them as the site's outline does, and opens as many of the groups as there is room for."""
        groups = self._holding(within or self._outline.top, files)
        for _ in range(rows):
            for group in sorted(groups, key=lambda each: len(groups[each])):
                parts = self._holding(group, groups[group]) if group.kind is not Kind.FILE else {}
                if parts and len(groups) - 1 + len(parts) <= rows:
                    del groups[group]
                    groups.update(parts)
                    break
            else:
                break
        branches = [self._branch(group, members) for group, members in groups.items()]
        branches.sort(
            key=lambda each: (-each.card.count, -each.card.pages, each.card.name.casefold(), each.key)
        )
        return _fitted(branches, rows)

    def _holding(self, group: Group, files: set[int]) -> dict[Group, set[int]]:
        """The first groups below this one that tell the files apart."""
        if len(files) <= 1:
            return {self._outline.single(number): files for number in files}
        parts = {part: held for part in self._parts(group) if (held := files.intersection(part.files))}
        if len(parts) == 1:
            return self._holding(next(iter(parts)), files)
        return {
            part if len(held) > 1 else self._outline.single(min(held)): held for part, held in parts.items()
        }

    def _parts(self, group: Group) -> Iterator[Group]:
        """A group's parts, with "more folders" opened: one that is small in the site may be large here."""
        for part in self._outline.parts(group):
            yield from self._parts(part) if part.kind is Kind.MORE_FOLDERS else (part,)

    def _branch(self, group: Group, members: set[int]) -> _Branch:
        if group.kind is Kind.FILE:
            return _Branch(group.key, card_for(self._graph, group, Place()))
        card = card_for(self._graph, replace(group, files=sorted(members)), None)
        if group.kind is Kind.FOLDER:
            card = replace(
                card, name=one_line(group.folder.removeprefix(self._outline.top.folder).rstrip("/"))
            )
        key = f"{group.key} {self._graph.files[min(members)].path}"
        return _Branch(key, card, lambda rows: self._gathered(members, rows, group))
