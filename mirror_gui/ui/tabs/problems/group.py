"""One cause and all that it concerns, as the tab shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from mirror_gui.errors import Remedy


class Section(Enum):
    COPY = auto()
    SITE = auto()
    LEFT_OUT = auto()
    REPORT = auto()


class Step(Enum):
    """What a button under a group does."""

    REMEDY = auto()
    SYNC = auto()
    SETTINGS = auto()
    ACCEPT = auto()
    DISMISS = auto()
    REVIEW = auto()
    OPEN_KEPT = auto()
    CHECK_LINKS = auto()
    EXPORT = auto()


class Item(NamedTuple):
    text: str
    address: str = ""  # the pages that link to it can be looked up
    path: str = ""  # a file that can be shown under Links
    icon: str = ""


@dataclass(frozen=True, slots=True)
class Group:
    key: str
    section: Section
    icon: str
    headline: str
    advice: str
    summary: str = ""  # under its headline in the list
    items: Sequence[Item] = ()
    items_title: str = ""
    details: str = ""
    steps: tuple[Step, ...] = ()
    remedy: Remedy | None = None
