"""Two texts compared word by word, in time that stays close to linear.

difflib alone takes minutes on a long page. So what both texts share at their ends, and then lines or words
that occur equally often in both, cut them into stretches that are small enough for it.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from mirror_gui.links.charsets import decode
from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.media import is_page
from mirror_gui.links.scan.scanner import encoding_of

LONGEST_LINE = 600  # characters; a longer one is broken, so that part of it can be folded away
_MOST_PAIRS = 10_000  # difflib's work grows with the product of the two lengths
_DEEPEST = 6
# Chinese and Japanese put no space between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\n|[$€£]?\d(?:[\d.,:]{{0,40}}\d)?\b ?|[^\W{_UNSPACED}]{{1,80}} ?|[^\n] ?")


class Mark(Enum):
    SAME = auto()
    ADDED = auto()
    REMOVED = auto()


class Piece(NamedTuple):
    mark: Mark
    text: str


Line = tuple[Piece, ...]
_Stretch = tuple[bool, Sequence[str], Sequence[str]]  # whether it is the same, the old items, the new


class Readable(NamedTuple):
    data: bytes
    media_type: str
    charset: str
    title: str


def is_changed(line: Line) -> bool:
    return any(piece.mark is not Mark.SAME for piece in line)


def words_of(text: str) -> list[str]:
    """Words, figures and signs, each with the space after it."""
    return _WORD.findall(text)


def compare_readables(files: tuple[Readable | None, Readable | None]) -> list[Line]:
    """Compares the wording of two files. A page's title comes first if it changed."""
    old, new = files
    retitled = bool(old and new and old.title != new.title)
    texts = {each: _text_of(each, retitled) if each else "" for each in set(files)}
    return compare_texts(texts[old], texts[new])


def compare_texts(old: str, new: str) -> list[Line]:
    lines: list[Line] = []
    for same, before, after in stretches(old.splitlines(), new.splitlines()):
        if same or not (before and after):
            mark = Mark.SAME if same else Mark.ADDED if after else Mark.REMOVED
            lines += _as_lines([Piece(mark, "\n".join(after or before))])
        else:
            lines += _as_lines(list(_compare_words("\n".join(before), "\n".join(after))))
    return lines


def _text_of(file: Readable, with_title: bool) -> str:
    if not is_page(file.media_type):
        return decode(file.data, encoding_of(file.data, file.media_type, file.charset))
    return (f"{file.title}\n" if with_title else "") + visible_text(file.data, file.charset)


def _compare_words(old: str, new: str) -> Iterator[Piece]:
    """Each word carries the space after it, which is left out of the comparison."""
    old_words, new_words = words_of(old), words_of(new)
    bare = ([word.rstrip(" ") for word in words] for words in (old_words, new_words))
    old_at = new_at = 0
    for same, before, after in stretches(*bare):
        removed = "".join(old_words[old_at : old_at + len(before)])
        added = "".join(new_words[new_at : new_at + len(after)])
        old_at, new_at = old_at + len(before), new_at + len(after)
        if same:
            yield Piece(Mark.SAME, added + (" " if removed.endswith(" ") and not added.endswith(" ") else ""))
        else:
            yield from (Piece(Mark.REMOVED, removed), Piece(Mark.ADDED, added))


def _as_lines(pieces: list[Piece]) -> Iterator[Line]:
    line: list[Piece] = []
    length = 0
    for mark, text in pieces:
        for number, part in enumerate(text.split("\n")):
            start = 0
            if number and line:
                yield tuple(line)
                line, length = [], 0
            while start < len(part):
                end = start + LONGEST_LINE
                if end < len(part):
                    end = part.rfind(" ", start + LONGEST_LINE // 2, end) + 1 or end
                line.append(Piece(mark, part[start:end]))
                length += len(line[-1].text)
                start = end
                if start < len(part) or length >= LONGEST_LINE:
                    yield tuple(line)
                    line, length = [], 0
    if line:
        yield tuple(line)


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[_Stretch]:
    """Splits two sequences into stretches that are in turn the same and different."""
    found = (each for each in _divide(old, new, _DEEPEST) if each[1] or each[2])
    for same, run in groupby(found, itemgetter(0)):
        parts = list(run)
        yield same, [item for part in parts for item in part[1]], [item for part in parts for item in part[2]]


def _divide(old: Sequence[str], new: Sequence[str], depth: int) -> Iterator[_Stretch]:
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    head, tail = old[:start], old[len(old) - end :]
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    yield True, head, head
    if old and new and len(old) * len(new) <= _MOST_PAIRS:
        for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new, False).get_opcodes():
            yield tag == "equal", old[old_from:old_to], new[new_from:new_to]
    elif old and new and depth and (anchors := _anchors(old, new)):
        old_from = new_from = 0
        for old_to, new_to in [*anchors, (len(old), len(new))]:
            if old_to > old_from or new_to > new_from:
                yield from _divide(old[old_from:old_to], new[new_from:new_to], depth - 1)
            yield True, old[old_to : old_to + 1], new[new_to : new_to + 1]
            old_from, new_from = old_to + 1, new_to + 1
    else:
        yield False, old, new
    yield True, tail, tail


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of positions that hold the same item, rising on both sides. Items that occur once are best."""
    in_old, in_new = Counter(old), Counter(new)
    even = {item for item, count in in_old.items() if in_new[item] == count}
    usable = {item for item in even if in_old[item] == 1} or even or in_old.keys() & in_new.keys()
    places: defaultdict[str, list[int]] = defaultdict(list)
    for at in reversed(range(len(new))):
        if new[at] in usable:
            places[new[at]].append(at)
    return _longest_rise([(at, places[item].pop()) for at, item in enumerate(old) if places.get(item)])


def _longest_rise(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    ends: list[int] = []  # for each length of run, the pair that ends it lowest
    earlier = []
    for number, (_, position) in enumerate(pairs):
        length = bisect_left(ends, position, key=lambda each: pairs[each][1])
        earlier.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [number]
    run, number = [], ends[-1] if ends else -1
    while number >= 0:
        run.append(pairs[number])
        number = earlier[number]
    return run[::-1]
