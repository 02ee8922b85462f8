"""Replaces the rules for a folder's files with one for the folder, for hosts that take only so many."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mirror_gui.links.names import fold
from mirror_gui.links.paths import ancestors_of, relocated
from mirror_gui.model.exports import Redirect


def by_folder(
    rules: Sequence[Redirect], in_use: Iterable[str], most: int
) -> tuple[list[Redirect], list[Redirect]]:
    """Gives the rules that are still needed, and up to `most` for folders, to be tried after those.

    Only a folder with no file left gets one, as some hosts follow a rule even where there is a file.
    """
    occupied = {fold(each) for path in in_use for each in (path.rstrip("/"), *ancestors_of(path))}
    votes: Counter[Redirect] = Counter()
    for rule in rules:
        vacant = [move for move in _folder_moves(rule) if fold(move.old) not in occupied]
        votes.update(vacant[-1:])
    folders: dict[str, str] = {}
    for (old, new), count in votes.most_common():
        if count > 1 and len(folders) < most:
            folders.setdefault(old, new)

    def is_covered(rule: Redirect) -> bool:
        folder = next((each for each in ancestors_of(rule.old) if each in folders), None)
        return folder is not None and relocated(rule.old, folder, folders[folder]) == rule.new

    innermost_first = sorted(folders.items(), reverse=True)
    return [rule for rule in rules if not is_covered(rule)], [
        Redirect(f"{old}/", f"{new}/") for old, new in innermost_first
    ]


def _folder_moves(rule: Redirect) -> list[Redirect]:
    """The moves of a folder that would explain a rule, innermost first.

    None leads to the top, where a made-up address such as /old//other.example would become another host's.
    """
    old, new, moves = rule.old.split("/"), rule.new.split("/"), []
    while len(old) > 2 and len(new) > 2 and old.pop() == new.pop():
        moves.append(Redirect("/".join(old), "/".join(new)))
    return moves
