"""What one file shows by itself, and what it leaves to be compared with other files."""

from collections.abc import Container
from typing import NamedTuple
from urllib.parse import unquote

from mirror_gui.links.media import CSS
from mirror_gui.links.records import Link, Syntax, holds_code
from mirror_gui.links.roles import Role
from mirror_gui.moves.reports.findings import Finding, Problem
from mirror_gui.moves.reports.readers import Condition, Lead, Page, Reader, Unreadable

_PROBLEMS = {
    Condition.MISSING: Problem.BROKEN,
    Condition.UNPARSABLE: Problem.UNPARSABLE,
    Condition.LETTER_CASE: Problem.LETTER_CASE,
    Condition.NOT_CHECKED: Problem.NOT_CHECKED,
}
# Routes of a script, a search for text, and views of a picture or film.
_NOT_ANCHORS = ("/", "!", ":~:", "svgView(", "xywh=", "t=")


class Examined(NamedTuple):
    links: int
    findings: list[Finding]
    anchors: set[str] | None  # None when they cannot be known, as in a page that a server computes
    wanted: dict[str, set[str]]  # for each linked file, the fragments that links ask for
    includes: list[str]
    refresh: tuple[Finding, Lead] | None = None


def examine(reader: Reader, path: str) -> Examined:
    try:
        page = reader.read(path)
    except Unreadable as error:
        return Examined(0, [Finding(Problem.NOT_CHECKED, path, detail=str(error))], None, {}, [])
    wanted: dict[str, set[str]] = {}
    noteworthy, exists = set(), Condition.EXISTS
    for text, lead in page.leads.items():
        if lead is None:
            continue
        if lead.chain or (lead.condition is not exists and lead.condition in _PROBLEMS):
            noteworthy.add(text)
        if "#" in text and lead.has_file and (name := _anchor_in(text)):
            wanted.setdefault(lead.target, set()).add(name)
    links = [link for link in page.links if link.text in noteworthy] if noteworthy else []
    findings = [each for link, line in page.with_lines(links) for each in _findings(path, page, link, line)]
    special = [link for link in page.links if link.role is not Role.NAVIGATE or len(link.context) > 1]
    includes = [lead for link in special if link.is_include and (lead := page.leads[link.text])]
    is_computed = (
        page.has_server_code or page.media_type == CSS or not all(each.has_file for each in includes)
    )
    anchors = None if is_computed else page.anchors()
    if anchors and path in wanted:
        wanted[path] -= anchors
    refresh = _refresh(path, page, special)
    included = [lead.target for lead in includes]
    return Examined(len(page.links), findings, None if refresh else anchors, wanted, included, refresh)


def missing_anchors(reader: Reader, path: str, missing: Container[tuple[str, str]]) -> list[Finding]:
    """`missing` holds (file, anchor). Lines are counted only now, for the few files that need them."""
    try:
        page = reader.read(path)
    except Unreadable as error:
        return [Finding(Problem.NOT_CHECKED, path, detail=str(error))]
    targets = {
        text: lead.target
        for text, lead in page.leads.items()
        if lead and lead.has_file and (lead.target, _anchor_in(text)) in missing
    }
    return [
        Finding(
            *(Problem.MISSING_ANCHOR, path, line, link.text, targets[link.text]),
            detail=f"Nothing there is named “{unquote(_anchor_in(link.text))}”.",
        )
        for link, line in page.with_lines([link for link in page.links if link.text in targets])
    ]


def _anchor_in(text: str) -> str:
    name = text.partition("#")[2].partition(":~:")[0]
    return "" if name.lower() == "top" or name.startswith(_NOT_ANCHORS) or holds_code(text) else name


def _findings(path: str, page: Page, link: Link, line: int) -> list[Finding]:
    lead = page.leads[link.text]
    if lead is None:
        return []
    findings = []
    if problem := _PROBLEMS.get(lead.condition):
        findings.append(Finding(problem, path, line, link.text, lead.target, lead.detail))
    if lead.chain and Syntax.REFRESH not in link.context:
        findings.append(Finding(Problem.REDIRECT, path, line, link.text, lead.target, chain=lead.chain))
    return findings


def _refresh(path: str, page: Page, links: list[Link]) -> tuple[Finding, Lead] | None:
    for link, line in page.with_lines([link for link in links if Syntax.REFRESH in link.context]):
        lead = page.leads[link.text]
        if lead and lead.target != path and lead.condition is not Condition.UNPARSABLE:
            return Finding(Problem.REDIRECT, path, line, link.text), lead
    return None
