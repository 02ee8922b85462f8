"""Sites that make up addresses without end: calendars, links that loop, and filters that combine."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mirror_gui.links.addresses import path_of
from mirror_gui.links.diff.substance import words_in
from mirror_gui.model.reasons import Verdict
from mirror_gui.sync.rules import MOST_FILES

MOST_CALENDAR_STEPS = 60
MOST_EMPTY_STEPS = 12
MOST_NUMBERED_STEPS = 500
MOST_FILTER_COMBINATIONS = 5_000
MOST_FOLDER_REPEATS = 4
LONGEST_ADDRESS = 2_000

_CALENDAR = re.compile(
    r"[/?&_-](?:cal|calendar|kalender|calendrier|agenda)\b"
    r"|[?&][\w-]*(?:date|day|week|month|year)=|[?&](?:m|y|ym)=\d|/events?/.*\d{4}[-/]\d\d",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(rb"[\w\x80-\xff]+")
_PART_OF_A_DATE = re.compile(rb"[0-3]?\d|[12]\d{3}")
_VALUE = re.compile(r"=[^&]*")


class Trail(NamedTuple):
    """How the crawl came to an address."""

    clicks: int = 0
    redirects: int = 0  # in a row
    calendar_steps: int = 0
    numbered_steps: int = 0
    referer: int = 0  # node id
    empty_steps: int = 0  # pages of a calendar in a row that had nothing on

    def followed(self, key: str) -> "Trail":
        tail = _after_host(key)
        if not _NUMBER.search(tail):
            return self
        return self._replace(
            calendar_steps=self.calendar_steps + bool(_CALENDAR.search(tail)),
            numbered_steps=self.numbered_steps + 1,
        )


class Traps:
    """Cuts off endless addresses. It is asked only about new ones, so a cut never removes anything."""

    def __init__(self, saved_keys: Iterable[str]) -> None:
        self._files = 0
        self._combinations: Counter[str] = Counter()
        for key in saved_keys:
            self._count(key)

    def admit(self, key: str, trail: Trail, echo_of: str = "") -> tuple[Verdict, str] | None:
        """Why the address is cut off and the pattern to name, or None after counting it in.

        `echo_of` is the page that links to it, if that page is a twin of the one before it.
        """
        if self._files >= MOST_FILES:
            return Verdict.TOO_MANY, f"more than {MOST_FILES:,} files"
        folders = path_of(key).split("/")[1:-1]
        repeated = [name for name, count in Counter(folders).items() if count > MOST_FOLDER_REPEATS]
        if repeated:
            return Verdict.ENDLESS, f"…/{repeated[0]}/{repeated[0]}/…"
        if echo_of and key.startswith(above := echo_of.rpartition("/")[0] + "/") and "/" in key[len(above) :]:
            return Verdict.ENDLESS, f"{path_of(above)}…, where every page is the same"
        if (
            len(key) > LONGEST_ADDRESS
            or trail.calendar_steps > MOST_CALENDAR_STEPS
            or trail.numbered_steps > MOST_NUMBERED_STEPS
            or self._combinations[key.partition("?")[0]] >= MOST_FILTER_COMBINATIONS
        ):
            return Verdict.ENDLESS, _NUMBER.sub("*", _VALUE.sub("=*", _after_host(key)))[:200]
        self._count(key)
        return None

    def has_room_for(self, key: str) -> bool:
        """Counts in a listed address, which is no trap, and returns whether the copy can hold it."""
        self._count(key)
        return self._files <= MOST_FILES

    def _count(self, key: str) -> None:
        self._files += 1
        if key.count("&") >= 2:
            self._combinations[key.partition("?")[0]] += 1


def shows_only_other_dates(page: bytes, earlier: bytes) -> bool:
    """Whether a page says no more than the one before it, but for dates and the name of a month."""
    now, before = (set(_WORD.findall(b" ".join(words_in(each)))) for each in (page, earlier))
    return sum(not _PART_OF_A_DATE.fullmatch(word) for word in now - before) <= 1


def is_beyond_the_calendar(key: str, trail: Trail, source: str) -> bool:
    """Whether a link on an empty page of a calendar leads to its days, or too far into the void."""
    is_next = _NUMBER.sub("", key) == _NUMBER.sub("", source)
    return bool(_CALENDAR.search(_after_host(key))) and (trail.empty_steps >= MOST_EMPTY_STEPS or not is_next)


def _after_host(key: str) -> str:
    return key[key.find("/", len("https://")) :]
