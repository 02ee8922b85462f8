"""What a link report finds."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Problem(StrEnum):
    BROKEN = "broken"
    DEAD_OUTSIDE = "dead-outside"
    UNPARSABLE = "unparsable"
    MISSING_ANCHOR = "missing-anchor"
    LETTER_CASE = "letter-case"
    ORPHAN = "orphan"
    REDIRECT = "redirect"
    NOT_CHECKED = "not-checked"


HEADINGS = {
    Problem.BROKEN: "Broken links",
    Problem.DEAD_OUTSIDE: "Dead links to other sites",
    Problem.UNPARSABLE: "Links that are no address",
    Problem.MISSING_ANCHOR: "Links to a missing #anchor",
    Problem.LETTER_CASE: "Links in the wrong letter case",
    Problem.ORPHAN: "Orphans",
    Problem.REDIRECT: "Redirects",
    Problem.NOT_CHECKED: "Not checked",
}


class Finding(NamedTuple):
    problem: Problem
    path: str  # the file that holds the link, or the orphan; empty for a redirect that no file links to
    line: int = 0  # 0 when it is about the whole file
    link: str = ""  # as written
    target: str = ""  # a path in the site, or an address
    detail: str = ""  # a sentence for the user
    chain: tuple[str, ...] = ()  # for a redirect: each stop, from the first to the last


class BrokenTarget(NamedTuple):
    """Something that is not there, with the links to it."""

    target: str
    findings: tuple[Finding, ...]
    suggestion: str = ""  # a path in the site that is probably meant

    @property
    def pages(self) -> int:
        return len({each.path for each in self.findings})


def by_target(findings: Iterable[Finding]) -> list[BrokenTarget]:
    """The most linked first. Links in the wrong letter case have the right file as their target."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.target, []).append(finding)
    ordered = sorted(groups.items(), key=lambda each: (-len(each[1]), each[0]))
    return [BrokenTarget(target, tuple(found)) for target, found in ordered]


@dataclass(frozen=True, slots=True)
class Report:
    files: int
    links: int
    broken_links: int  # a file's many links to one address count as one, although each is a finding
    findings: tuple[Finding, ...]  # by problem, then by path and line
    outside: int | None = None  # how many addresses on other sites it covers; None if they were not asked
    minds_case: bool = False  # so the links in the wrong letter case count as broken
    broken_targets: tuple[BrokenTarget, ...] = ()  # the most linked first

    @property
    def broken(self) -> list[Finding]:
        return self.of(Problem.BROKEN) + self.of(Problem.LETTER_CASE) * self.minds_case

    def of(self, problem: Problem) -> list[Finding]:
        return [finding for finding in self.findings if finding.problem is problem]


class Condition(StrEnum):
    """What is at the other end of a link."""

    EXISTS = "exists"
    LETTER_CASE = "letter-case"  # it exists, in other letter case
    MISSING = "missing"
    OUTSIDE = "outside"  # on another site
    NOT_COPIED = "not-copied"  # left out of the copy by a rule, or not needed in it
    NOT_CHECKED = "not-checked"  # the site did not answer
    UNPARSABLE = "unparsable"


class Place(NamedTuple):
    line: int
    link: str  # as written
