"""Finds what was moved in the test folder, and the fewest renames that do the same in production."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path

from mirror_gui.disk import digest_of
from mirror_gui.index.folder.extractor import media_type_of
from mirror_gui.index.folder.walk import Contents, size_in
from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.media import is_page
from mirror_gui.links.paths import ancestors_of
from mirror_gui.model.tree import Tree
from mirror_gui.moves.plan.detect import folder_moves, followed, moves_between
from mirror_gui.moves.plan.rearrangement import Hop
from mirror_gui.progress import Monitor


def moved_files(
    live: Contents,
    test: Contents,
    gone: Set[str],
    arrived: Set[str],
    published: Mapping[str, str],
    known_moves: Iterable[tuple[str, str]],
    monitor: Monitor,
) -> dict[str, str]:
    """Pairs files that only production has with new ones: by the test folder's plans, then by content."""
    moves: dict[str, str] = {}
    taken: set[str] = set()

    def take(pairs: Iterable[tuple[str, str]]) -> None:
        for old, new in pairs:
            is_free = new not in live.tree and live.tree.files.isdisjoint(ancestors_of(new))
            if old in gone and new in arrived and is_free and old not in moves and new not in taken:
                moves[old] = new
                taken.add(new)

    take(known_moves)
    # An upload stays where it is, although someone has put a copy of it into the test folder.
    olds, news = {path for path in gone - moves.keys() if published.get(path)}, arrived - taken
    if olds and news:
        staying = dict.fromkeys(live.stamps.keys() & test.stamps.keys(), "")
        before, after = _fingerprints(live, olds, monitor), _fingerprints(test, news, monitor)
        found = {
            each.old: each.new
            for each in moves_between(staying | before, Contents(test.root, staying | after))
        }
        take((old, followed(old, found)) for old in sorted(olds))
    return moves


def _fingerprints(contents: Contents, paths: Set[str], monitor: Monitor) -> dict[str, str]:
    """Stamps, in the form that `moves_between` takes, that are the same for the same content."""
    stamps = {}
    for done, path in enumerate(paths, 1):
        monitor.report("Looking for moved files", done, len(paths))
        has_content = size_in(contents.stamps[path]) > 0
        stamps[path] = f"{has_content:d}:{_content_key(contents.root / path)}:"
    return stamps


def _content_key(file: Path) -> str:
    """A page goes by its wording, since a move rewrites its links."""
    wording = visible_text(file.read_bytes(), "").strip() if is_page(media_type_of(file.name)) else ""
    return hashlib.sha256(wording.encode(errors="replace")).hexdigest() if wording else digest_of(file)


def hops_for(tree: Tree, moves: Mapping[str, str]) -> Iterator[Hop]:
    """The renames that make these moves. A folder whose files all go to one new folder is renamed whole."""
    sizes = Counter(folder for path in tree.files for folder in ancestors_of(path))
    votes = Counter(pair for old, new in moves.items() for pair in folder_moves(old, new))
    folders, done = set(tree.folders), set[str]()
    whole = sorted(pair for pair, count in votes.items() if count == sizes[pair[0]] and all(pair))
    receiving = Tree(moves.values()).folders
    for old, new in (*whole, *sorted(moves.items())):
        is_taken = new in folders or tree.spelling(new) not in (None, old) or old in receiving
        if not done.isdisjoint(ancestors_of(old)) or (old not in moves and is_taken):
            continue
        missing = sorted(set(ancestors_of(new)) - folders)
        folders.update(missing)
        if old not in moves:
            done.add(old)
            folders.update(
                new + each[len(old) :] for each in tree.folders if f"{each}/".startswith(f"{old}/")
            )
        yield Hop(old, new, tuple(missing))
