"""Detects what someone moved in a folder, by comparing two walks of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from mirror_gui.index.folder.walk import Contents, lasting_part, size_in
from mirror_gui.links.paths import ancestors_of, name_of
from mirror_gui.model.plan import Repair
from mirror_gui.model.tree import Tree


def moves_between(old_stamps: Mapping[str, str], now: Contents) -> list[Repair]:
    """Finds moves: a file keeps its size and time of edit, and a folder moved if most of its files did."""
    gone = sorted(old_stamps.keys() - now.stamps.keys())
    arrived = sorted(now.stamps.keys() - old_stamps.keys())
    if not gone or not arrived:
        return []
    pairs = dict(
        _pairs({path: old_stamps[path] for path in gone}, {path: now.stamps[path] for path in arrived})
    )
    before = Tree(old_stamps)
    votes = Counter(move for old, new in pairs.items() for move in folder_moves(old, new))
    matched = Counter(folder for old in pairs for folder in ancestors_of(old))
    folders: dict[str, str] = {}
    for (old, new), count in sorted(votes.items()):
        is_whole_move = old not in now.tree and new not in before and count * 2 > matched[old]
        if is_whole_move and followed(old, folders) != new:
            folders[old] = new
    files = {old: new for old, new in pairs.items() if followed(old, folders) != new}
    return [Repair(old, new) for old, new in (folders | files).items()]


def combined(earlier: Sequence[Repair], later: Sequence[Repair], tree: Tree) -> list[Repair]:
    """Chains earlier moves with later ones, and drops those that no longer hold."""
    onward = {move.old: move.new for move in later}
    back = {move.new: move.old for move in earlier}
    moves = {move.old: followed(move.new, onward) for move in earlier}
    moves |= {followed(move.old, back): move.new for move in later}
    return [Repair(old, new) for old, new in moves.items() if old not in tree and new in tree]


def _pairs(gone: Mapping[str, str], arrived: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Pairs gone files with new ones by their stamps, then by their paths. What stays unclear is left."""
    olds, news = dict(gone), dict(arrived)
    for parts in (*range(max(path.count("/") for path in olds) + 1, 0, -1), 0):
        groups: dict[tuple[str, ...], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, stamps in enumerate((olds, news)):
            for path, stamp in stamps.items():
                if parts or size_in(stamp):
                    groups[lasting_part(stamp), *(path.split("/")[-parts:] if parts else ())][side].append(
                        path
                    )
        for old, new in groups.values():
            if len(old) == len(new) == 1:
                del olds[old[0]], news[new[0]]
                yield old[0], new[0]


def folder_moves(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each move of a folder that would explain this file's move."""
    for old_folder, new_folder in zip(ancestors_of(old), ancestors_of(new), strict=False):
        if name_of(old) != name_of(new):
            return
        old, new = old_folder, new_folder
        yield old, new


def followed(path: str, moves: Mapping[str, str]) -> str:
    old = next((each for each in (path, *ancestors_of(path)) if each in moves), None)
    return moves[old] + path[len(old) :] if old else path
