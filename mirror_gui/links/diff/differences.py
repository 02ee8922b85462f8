"""The separate differences between two texts, each with the words round it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from mirror_gui.links.diff.words import stretches, words_of

CONTEXT_CHARACTERS = 60
MOST_WORDS_BETWEEN = 2  # of two differences that are read as one
LEAST_LIKENESS = 0.4  # of a line and the one that it became
_MOST_PAIRS = 2500
_SHORT_LINE = 30


class Line(NamedTuple):
    text: str
    place: str = ""  # such as "page 2"


class Difference(NamedTuple):
    removed: str  # these two end in the space that follows them
    added: str
    before: str  # these two are of the new text
    after: str
    place: str
    joint: str | None  # what stands between it and the one before, if the two may be read as one
    is_line: bool

    @property
    def words(self) -> tuple[str, str]:
        return self.removed.strip(), self.added.strip()


class _Hunk(NamedTuple):
    removed: str
    added: str
    at: int  # in the new text
    place: str = ""  # of whole lines that are removed
    is_line: bool = False


def differences(old: Sequence[Line], new: Sequence[Line], flows: bool = False) -> list[Difference]:
    """In the order of the text. With `flows`, the end of a line means no more than a space."""
    text = "".join(line.text + (" " if flows else "\n") for line in new)
    starts = list(accumulate((len(line.text) + 1 for line in new), initial=0))
    found: list[Difference] = []
    earlier = None
    for hunk in _hunks(old, new, starts, flows):
        end = hunk.at + len(hunk.added)
        line = min(bisect_right(starts, hunk.at), len(new)) - 1
        place = hunk.place or (new[line].place if new else "")
        before, after = (
            text[max(0, hunk.at - CONTEXT_CHARACTERS) : hunk.at],
            text[end : end + CONTEXT_CHARACTERS],
        )
        if hunk.is_line and not hunk.added:
            after = "\n" + after
        joint = _joint(earlier, hunk, text) if earlier and found[-1].place == place else None
        found.append(Difference(hunk.removed, hunk.added, before, after, place, joint, hunk.is_line))
        earlier = hunk
    return found


def _hunks(old: Sequence[Line], new: Sequence[Line], starts: list[int], flows: bool) -> Iterator[_Hunk]:
    old_at = new_at = 0
    for same, before, after in stretches([each.text for each in old], [each.text for each in new]):
        if not same and flows:
            was, now = ("".join(f"{each} " for each in side) for side in (before, after))
            hunks = _word_hunks(was, now, starts[new_at])
            yield from (each if after else each._replace(place=old[old_at].place) for each in hunks)
        elif not same:
            at = starts[new_at]
            for was, now in _paired(before, after):
                if (
                    was
                    and now
                    and (_likeness(was, now) >= LEAST_LIKENESS or was.split()[0] == now.split()[0])
                ):
                    yield from _word_hunks(was, now, at)
                else:
                    yield _Hunk(was, now, at, "" if now else old[old_at].place, is_line=True)
                at += len(now) + bool(now)
        old_at, new_at = old_at + len(before), new_at + len(after)


def _word_hunks(old: str, new: str, at: int) -> Iterator[_Hunk]:
    old_words, new_words = words_of(old), words_of(new)
    old_at = new_at = 0
    for same, before, after in stretches(
        *([word.rstrip() for word in each] for each in (old_words, new_words))
    ):
        added = "".join(new_words[new_at : new_at + len(after)])
        if not same:
            yield _Hunk("".join(old_words[old_at : old_at + len(before)]), added, at)
        old_at, new_at, at = old_at + len(before), new_at + len(after), at + len(added)


def _paired(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each line with the one that it became. One that came or went is paired with ""."""
    if 1 < len(old) * len(new) <= _MOST_PAIRS:
        scores = ((_likeness(was, now), -i, -j) for i, was in enumerate(old) for j, now in enumerate(new))
        anchors: list[tuple[int, int]] = []
        for _, i, j in sorted((each for each in scores if each[0] >= LEAST_LIKENESS), reverse=True):
            if all((-i - a) * (-j - b) > 0 for a, b in anchors):
                anchors.append((-i, -j))
        old_at = new_at = 0
        for i, j in sorted(anchors):
            yield from _by_position(old[old_at:i], new[new_at:j])
            yield old[i], new[j]
            old_at, new_at = i + 1, j + 1
        old, new = old[old_at:], new[new_at:]
    yield from _by_position(old, new)


def _by_position(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
    else:
        yield from [*((each, "") for each in old), *(("", each) for each in new)]


def _likeness(one: str, other: str) -> float:
    if max(len(one), len(other)) <= _SHORT_LINE:
        return SequenceMatcher(None, one, other, False).ratio()
    first, second = (Counter(map(str.rstrip, words_of(each))) for each in (one, other))
    shared = (first & second).total()
    # A line that only grew or shrank is the same line, however much was added.
    return max(
        2 * shared / (first.total() + second.total()), LEAST_LIKENESS * (first <= second or second <= first)
    )


def _joint(earlier: _Hunk, hunk: _Hunk, text: str) -> str | None:
    between = text[earlier.at + len(earlier.added) : hunk.at]
    if earlier.is_line and hunk.is_line:
        # Lines that each took another's place stay apart, as the rows of a price list should.
        are_swaps = all((earlier.removed, earlier.added, hunk.removed, hunk.added))
        return "\n" if between in ("", "\n") and not are_swaps else None
    are_figures = all(any(map(str.isdigit, each.removed + each.added)) for each in (earlier, hunk))
    is_near = "\n" not in between and len(words_of(between)) <= MOST_WORDS_BETWEEN
    return between if is_near and not (are_figures or earlier.is_line or hunk.is_line) else None
