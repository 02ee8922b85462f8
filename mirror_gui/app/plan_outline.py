"""The site as a plan's steps would leave it, ready to be shown as a tree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mirror_gui.links.names import fold
from mirror_gui.links.paths import ancestors_of, inside, is_within, name_of, parent_of
from mirror_gui.model.plan import Delete, Move, Step
from mirror_gui.model.tree import Tree
from mirror_gui.moves.plan.rearrangement import Refused, as_usage_error, rearrange, site_path
from mirror_gui.progress import Monitor


@dataclass(frozen=True)
class Outline:
    tree: Tree
    children: Mapping[str, Sequence[str]]  # folders first
    origins: Mapping[str, str]  # where each path is today; a folder that is still to be made has none
    locks: frozenset[str]  # by today's paths
    unfilled: frozenset[str]  # new folders that nothing has been moved into, so no step makes them
    searchable: Sequence[tuple[str, str]]  # (folded path, path)

    def matching(self, text: str) -> list[str]:
        found = self.searchable
        for word in fold(text).split():
            found = [each for each in found if word in each[0]]
        return [path for _, path in found]

    def is_locked(self, path: str) -> bool:
        return self.origins.get(path) in self.locks

    def was_moved(self, path: str) -> bool:
        """Whether a step of its own moved this path, and not just one of its folder."""
        origin = self.origins.get(path, path)
        same_folder = self.origins.get(parent_of(path)) == parent_of(origin)
        return origin != path and not (same_folder and name_of(origin) == name_of(path))

    def folder_named(self, typed: str, root: Path) -> str:
        """A typed folder, spelt as the site spells it. Raises UsageError for a place outside the site."""
        with as_usage_error():
            folder = site_path(typed, root) if typed else ""
        return self.tree.spelling(folder) or folder

    def check(self, moves: Sequence[Move], root: Path) -> None:
        """Tries these moves, and raises UsageError for a name that is unfit or taken."""
        with as_usage_error():
            rearrange(self.tree, moves, root)


def outline_of(
    tree: Tree,
    steps: Sequence[Step],
    new_folders: Collection[str],
    locks: Iterable[str],
    root: Path,
    monitor: Monitor,
) -> Outline:
    origins = {path: path for path in tree.files | tree.folders}
    for step in steps:
        monitor.check()
        if isinstance(step, Move | Delete):
            try:
                change = rearrange(tree, [step], root)
            except Refused:
                continue  # The plan says why.
            tree = change.after
            origins = {
                new: origin for path, origin in origins.items() if (new := change.place_of(path)) is not None
            }
    shown = Tree(tree.files, tree.folders.union(new_folders) - tree.files)
    searchable = [each for paths in (shown.folders - {""}, shown.files) for each in _in_order(paths)]
    children = defaultdict(list)
    for _, path in searchable:
        children[parent_of(path)].append(path)
    return Outline(shown, dict(children), origins, frozenset(locks), shown.folders - tree.folders, searchable)


def _in_order(paths: Iterable[str]) -> list[tuple[str, str]]:
    return sorted((fold(path), path) for path in paths)


def outermost(paths: Collection[str]) -> list[str]:
    """What is inside a chosen folder goes with it, and needs no step of its own."""
    chosen = set(paths)
    return sorted(path for path in chosen if path and chosen.isdisjoint(ancestors_of(path)))


def moves_into(paths: Collection[str], folder: str) -> list[Move]:
    """The moves that put these paths into a folder; none if the folder is among them."""
    if any(is_within(folder, path) for path in paths):
        return []
    return [Move(path, inside(folder, name_of(path))) for path in paths if parent_of(path) != folder]
