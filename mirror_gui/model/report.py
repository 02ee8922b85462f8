"""What a sync has to say for itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mirror_gui.errors import Outcome, Remedy
from mirror_gui.model.edits import Edit
from mirror_gui.model.files import Change
from mirror_gui.model.signals import Method


class Side(StrEnum):
    COPY = "copy"  # the copy is not up to date because of it
    SITE = "site"  # broken on the live site too
    LEFT_OUT = "left-out"  # by a rule or a limit


class Concerned(NamedTuple):
    address: str  # or a path in the copy
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Problem:
    side: Side
    cause: str
    headline: str
    advice: str
    items: tuple[Concerned, ...]
    remedy: Remedy | None = None


@dataclass(slots=True)
class Published:
    written: int = 0
    removed: int = 0
    put_back: list[str] = field(default_factory=list)  # deleted or edited by someone, and now right again
    kept_aside: list[str] = field(default_factory=list)
    kept_in: Path | None = None
    refused: dict[str, str] = field(default_factory=dict)  # path → why


@dataclass(slots=True)
class Report:
    thorough: bool = False
    changes: Sequence[Change] = ()
    edits: Sequence[Edit] = ()  # none for a first copy
    templates: Sequence[str] = ()  # names of those that changed
    requests: int = 0  # for files; the listing and robots.txt are not counted
    downloaded: int = 0
    files: int = 0
    pages: int = 0
    held: str = ""  # why
    moved_to: str = ""  # the site's new address, if that is why
    method: Method | None = None  # how quick checks go, if this run found that out
    rules_changed: bool = False  # by this run's options, and for good
    complete: bool = True  # false if the castlist or sitemap could be read only in part
    published: Published = field(default_factory=Published)
    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        if self.held:
            return Outcome.HELD
        behind = not self.complete or any(problem.side is Side.COPY for problem in self.problems)
        return Outcome.PARTIAL if behind else Outcome.DONE


@dataclass(frozen=True, slots=True)
class RulesPreview:
    pages: tuple[str, ...]  # paths that would be skipped, including those that only they lead to
    other_files: tuple[str, ...]
    pages_in_copy: int
