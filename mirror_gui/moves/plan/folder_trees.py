"""The folder tree before and after a plan, opened just far enough to show what changes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from mirror_gui.links.paths import ancestors_of, name_of, parent_of
from mirror_gui.model.plan import Fate, TreeRow
from mirror_gui.model.tree import Tree
from mirror_gui.moves.plan.rearrangement import Rearrangement

_MOST_CHANGES = 1000  # beyond this, the list of files serves better
_MOST_NEIGHBOURS = 8  # unchanged folders shown beside each other


def folder_trees(change: Rearrangement) -> tuple[tuple[TreeRow, ...], tuple[TreeRow, ...]]:
    if not 0 < len(change.tops) <= _MOST_CHANGES:
        return (), ()
    leaving = {old: Fate.DELETED if new is None else Fate.MOVED for old, new in change.tops.items()}
    arriving = {new: Fate.MOVED for new in change.tops.values() if new}
    made = {each: Fate.NEW for new in arriving for each in ancestors_of(new) if each not in change.before}
    opened = {folder for path in (*leaving, *arriving) for folder in ancestors_of(path)}
    return tuple(_rows(change.before, leaving, opened)), tuple(_rows(change.after, made | arriving, opened))


def _rows(tree: Tree, fates: Mapping[str, Fate], opened: set[str]) -> Iterator[TreeRow]:
    counts = Counter(folder for path in tree.files for folder in ancestors_of(path))
    children = defaultdict(list)
    for path in sorted(tree.folders - {""}) + sorted(tree.files.intersection(fates)):
        children[parent_of(path)].append(path)

    def below(folder: str, depth: int) -> Iterator[TreeRow]:
        hidden = set(
            [each for each in children[folder] if each not in fates and each not in opened][_MOST_NEIGHBOURS:]
        )
        for path in children[folder]:
            if path not in hidden:
                name = name_of(path) + "/" * (path in tree.folders)
                yield TreeRow(depth, name, counts[path], fates.get(path, Fate.STAYS))
                yield from below(path, depth + 1) if path in opened else ()
        if hidden:
            yield TreeRow(depth, "…", sum(counts[each] for each in hidden), Fate.STAYS)

    return below("", 0)
