"""Guesses what a broken link was meant to lead to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property

from mirror_gui.links.paths import ancestors_of, name_of, parent_of
from mirror_gui.model.findings import BrokenTarget
from mirror_gui.model.tree import Tree

_NEAR = 0.8
_MOST_COMPARED = 500_000  # names; beyond this, the least linked targets get only the quick guesses


def with_suggestions(
    targets: Iterable[BrokenTarget], tree: Tree, moves: Mapping[str, str]
) -> tuple[BrokenTarget, ...]:
    """`moves` are the known moves of files and folders."""
    guesser = _Guesser(tree, moves)
    return tuple(each._replace(suggestion=guesser.guess(each.target)) for each in targets)


class _Guesser:
    def __init__(self, tree: Tree, moves: Mapping[str, str]) -> None:
        self._tree = tree
        self._moves = moves
        self._compared = 0

    def guess(self, target: str) -> str:
        path = target.removesuffix("/")
        if target in self._tree.files:  # the links have it in other letter case
            return target
        if "://" in target:
            return ""
        guess = self._moved(path) or self._near(path) or self._elsewhere(path)
        return guess + "/" * (guess in self._tree.folders and guess != "")

    def _moved(self, path: str) -> str:
        for old in (path, *ancestors_of(path)):
            if old in self._moves and (new := self._moves[old] + path[len(old) :]) in self._tree:
                return new
        return ""

    def _near(self, path: str) -> str:
        """A neighbour with much the same name. One with other digits is another year or page."""
        folder, name = parent_of(path), name_of(path)
        neighbours = self._neighbours.get((folder, _digits(name)), {})
        stem = name.lower().rpartition(".")[0] or name.lower()
        if len(same := [each for each in neighbours if each.rpartition(".")[0] == stem]) == 1:
            return neighbours[same[0]]
        self._compared += len(neighbours)
        if self._compared > _MOST_COMPARED:
            return ""
        # The ending is left out, or it would make all short names alike.
        ending = name.lower().removeprefix(stem)
        stems = {each.removesuffix(ending): each for each in neighbours if each.endswith(ending)}
        return next((neighbours[stems[each]] for each in get_close_matches(stem, stems, 1, _NEAR)), "")

    def _elsewhere(self, path: str) -> str:
        """The one file of that name whose path ends most like this one."""
        parts = path.lower().split("/")
        fitting: Sequence[str] = self._by_name.get(parts[-1], ())
        for depth in range(2, len(parts) + 1):
            if len(fitting) > 1:
                fitting = [each for each in fitting if each.lower().split("/")[-depth:] == parts[-depth:]]
        return fitting[0] if len(fitting) == 1 else ""

    @cached_property
    def _neighbours(self) -> dict[tuple[str, str], dict[str, str]]:
        neighbours: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for path in sorted(self._tree.files | self._tree.folders - {""}):
            neighbours[parent_of(path), _digits(name_of(path))][name_of(path).lower()] = path
        return neighbours

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._tree.files | self._tree.folders:
            if not name_of(path).startswith("index."):  # that name says nothing
                by_name[name_of(path).lower()].append(path)
        return by_name


def _digits(name: str) -> str:
    return "".join(re.findall(r"\d", name.rpartition(".")[0] or name))
