"""Tells an edit from what a server makes up for each reply, by how fresh replies differ from each other.

A file is cut into units at its tags, quotation marks and lines, and a unit into tokens. A missed edit
is worse than a needless write, so whatever does not fit that pattern is an edit.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

_UNIT_ENDS = re.compile(rb'([<>"\n])')
_TOKEN = re.compile(rb"(\d+(?:[:.]\d+)+|[A-Za-z0-9]+|[\x80-\xff]+)")
_TIME = re.compile(rb"1\d{9}|\d\d?:\d\d:\d\d")
_WHOLE_UNIT = -1
_MOST_DIFFERENCES = 2000


class Place(NamedTuple):
    """Where a stored file holds a value that is made up."""

    unit: int
    token: int
    last: int  # a checksum of the value in the latest reply
    steady: tuple[int, ...] = ()  # in a whole unit: checksums of the tokens that every reply had


class Difference(NamedTuple):
    unit: int
    token: int
    stored: bytes
    fresh: list[bytes]  # in each reply, the oldest first
    is_figure_in_code: bool = False

    @property
    def is_made_up(self) -> bool:
        """Whether it keeps changing. An edit comes once; a lagging server only brings the old value back."""
        changes = sum(one != other for one, other in pairwise(self.fresh))
        return changes >= 2 and len(set(self.fresh) - {self.stored}) >= 2 and not self._has_steady_edit

    @property
    def has_settled(self) -> bool:
        """Whether the last two replies agree on something that the stored file lacks."""
        return len(self.fresh) > 1 and (
            self.fresh[-1] == self.fresh[-2] != self.stored or self._has_steady_edit
        )

    @property
    def is_time(self) -> bool:
        return _TIME.fullmatch(self.fresh[-1]) is not None

    @property
    def place(self) -> Place:
        steady = _tokens_in_all(self.fresh) if self.token == _WHOLE_UNIT else set()
        return Place(self.unit, self.token, crc32(self.fresh[-1]), tuple(sorted(map(crc32, steady))))

    @property
    def _has_steady_edit(self) -> bool:
        if self.token != _WHOLE_UNIT:
            return False
        figures = {each for each in _tokens_in_all(self.fresh[-2:]) if each[:1].isdigit()}
        return not (_tokens_in_all(self.fresh) | figures) <= set(_TOKEN.findall(self.stored))


def differences(stored: bytes, replies: Sequence[bytes]) -> list[Difference] | None:
    """Each place where a reply differs from the stored file. None if one is built otherwise."""
    old, *fresh = files = [_UNIT_ENDS.split(each) for each in (stored, *replies)]
    if not _are_built_alike(files):
        return None
    found: list[Difference] = []
    for unit in sorted({at for each in fresh for at in range(0, len(old), 2) if each[at] != old[at]}):
        found += _within(unit, old[unit], [each[unit] for each in fresh])
        if len(found) > _MOST_DIFFERENCES:
            return None
    return found


def places_of(found: Sequence[Difference]) -> list[Place]:
    """The places to remember. Made-up wording is not among them: an edit could hide beside it."""
    return [
        each.place
        for each in found
        if each.is_made_up and (each.token != _WHOLE_UNIT or len(each.stored.split()) <= 1)
    ]


def at_known_places(stored: bytes, reply: bytes, known: Sequence[Place]) -> list[Place] | None:
    """The places as they stand after a reply, if it differs only there and has new values. Otherwise None."""
    places = {(each.unit, each.token): each for each in known}
    if (found := differences(stored, [reply])) is None:
        return None
    units, seen = _UNIT_ENDS.split(reply), {}
    for each in found:
        is_whole = (each.unit, _WHOLE_UNIT) in places
        value = units[each.unit] if is_whole else each.fresh[0]
        place = places.get((each.unit, _WHOLE_UNIT if is_whole else each.token))
        if not place or place.last == crc32(value) or len(value.split()) > 1:
            return None
        if not set(place.steady) <= set(map(crc32, _TOKEN.findall(value))):
            return None
        seen[place.unit, place.token] = place._replace(last=crc32(value))
    return list((places | seen).values())


def _within(unit: int, stored: bytes, fresh: list[bytes]) -> Iterator[Difference]:
    old, *replies = pieces = [_TOKEN.split(each) for each in (stored, *fresh)]
    if not all(len(each) == len(old) and each[::2] == old[::2] for each in pieces):
        yield Difference(unit, _WHOLE_UNIT, stored, fresh)
        return
    for token in range(1, len(old), 2):
        if any(each[token] != old[token] for each in replies):
            is_figure = old[token].isdigit() and stored.startswith(b":")
            yield Difference(unit, token, old[token], [each[token] for each in replies], is_figure)


def _are_built_alike(files: list[list[bytes]]) -> bool:
    return all(len(each) == len(files[0]) and each[1::2] == files[0][1::2] for each in files)


def _tokens_in_all(values: Sequence[bytes]) -> set[bytes]:
    return set.intersection(*(set(_TOKEN.findall(each)) for each in values))
