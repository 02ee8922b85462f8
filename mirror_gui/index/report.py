"""The link report of a whole site: broken links, missing anchors, redirect chains and orphans."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from mirror_gui.index.addresses import PublicSite
from mirror_gui.index.sources.copy import CopyReader
from mirror_gui.index.sources.folder import FolderReader
from mirror_gui.index.sources.protocol import Lead, Page, Reader, Unreadable
from mirror_gui.links.media import CSS, has_links
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Link, Syntax, holds_code
from mirror_gui.model.findings import Condition, Finding, Problem, Report
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import counted
from mirror_gui.workers import parallel_map

Refreshes = Mapping[str, tuple[Finding, Lead]]  # by the page that holds the meta refresh


def redirect_findings(
    linked: Sequence[Finding], leads: Iterable[Lead], refreshes: Refreshes
) -> Iterator[Finding]:
    """One for each link that a server redirects, each refreshing page, and each other server redirect."""
    by_chain = {lead.chain: lead for lead in leads if lead.chain}
    for finding in linked:
        yield _followed(finding, [], by_chain[finding.chain], refreshes)
    for path, (finding, lead) in refreshes.items():
        yield _followed(finding, [path], lead, refreshes)
    told = {stop for finding in linked for stop in finding.chain}
    told.update(stop for _, lead in refreshes.values() for stop in lead.chain)
    for chain in sorted(by_chain, key=len, reverse=True):
        if chain[0] not in told:
            told.update(chain)
            yield _followed(Finding(Problem.REDIRECT, "", link=chain[0]), [], by_chain[chain], refreshes)


def _followed(finding: Finding, stops: list[str], lead: Lead, refreshes: Refreshes) -> Finding:
    visited = set(stops)
    while True:
        stops += lead.chain or [lead.target]
        if lead.target in visited:
            detail = "It goes round in a circle."
            break
        if not (lead.has_file and lead.target in refreshes):
            ending = ", ending at nothing" if lead.condition is Condition.MISSING else ""
            detail = f"{counted(len(stops) - 1, 'step')}{ending}."
            break
        visited.add(lead.target)
        lead = refreshes[lead.target][1]
    return finding._replace(target=lead.target, detail=detail, chain=tuple(stops))


# Servers, browsers and search engines use these without a link.
NEEDS_NO_LINK = re.compile(
    r"(^|/)(\.|web\.config$)|^(robots\.txt|favicon\.ico|apple-touch-icon[^/]*|sitemap[^/]*\.xml(\.gz)?"
    r"|castlist\.xml|_redirects|_headers|[45]\d\d\.\w*html?|global\.asax?)$",
    re.IGNORECASE,
)


def orphans(
    public: PublicSite, index: ShadowIndex, linked_from_outside: Collection[str], forwarding: Collection[str]
) -> Iterator[Finding]:
    file_of = index.file_ids()
    targets: dict[int, list[int]] = {}
    for source, target, _ in index.links():
        if source in file_of and target in file_of and file_of[source] != file_of[target]:
            targets.setdefault(file_of[source], []).append(file_of[target])
    linked = set[int]().union(*targets.values())
    start = public.start_page()
    waiting = [file.id for path, file in public.files.items() if path == start or NEEDS_NO_LINK.search(path)]
    reached = set(waiting)
    while waiting:
        fresh = set(targets.get(waiting.pop(), ())) - reached
        reached |= fresh
        waiting += fresh
    for path, file in public.files.items():
        if file.id in reached or path in forwarding or (start is None and file.id in linked):
            continue
        detail = "Only other orphans link to it." if file.id in linked else "No file of the site links to it."
        outside = " An outside site links to it." if path in linked_from_outside else ""
        script = " Another script may load it." if "javascript" in file.media_type else ""
        yield Finding(Problem.ORPHAN, path, detail=detail + outside + script)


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


def reader_for(public: PublicSite, store: SiteStore) -> Reader:
    return CopyReader(public.site, store) if public.site.is_mirrored else FolderReader(public, store)


def build_report(
    public: PublicSite, store: SiteStore, linked_from_outside: Collection[str], monitor: Monitor
) -> Report:
    reader = reader_for(public, store)
    paths = [path for path, file in public.files.items() if has_links(file.media_type)]
    paths.sort(key=lambda path: path.rpartition("/"))
    results = parallel_map(partial(examine, reader), paths, lambda path: public.files[path].size, monitor)
    examined: dict[str, Examined] = {}
    for path, result in zip(paths, results, strict=True):
        examined[path] = result
        monitor.report("Checking links", len(examined), len(paths))
    findings = [finding for result in examined.values() for finding in result.findings]
    wrong = dict(_wrong_anchors(examined))
    for done, (path, missing) in enumerate(wrong.items(), 1):
        findings += missing_anchors(reader, path, missing)
        monitor.report("Checking anchors", done, len(wrong))
    refreshes = {path: result.refresh for path, result in examined.items() if result.refresh}
    redirected = reader.leads.values() if isinstance(reader, CopyReader) else ()
    linked = [finding for finding in findings if finding.problem is Problem.REDIRECT]
    findings = [finding for finding in findings if finding.problem is not Problem.REDIRECT]
    findings += redirect_findings(linked, redirected, refreshes)
    monitor.report("Looking for orphans")
    findings += orphans(public, ShadowIndex(store.database), linked_from_outside, refreshes.keys())
    order = {problem: number for number, problem in enumerate(Problem)}
    findings.sort(key=lambda finding: (order[finding.problem], finding))
    return Report(len(public.files), sum(result.links for result in examined.values()), tuple(findings))


def _wrong_anchors(examined: Mapping[str, Examined]) -> Iterator[tuple[str, set[tuple[str, str]]]]:
    anchors = {path: _anchors_with_includes(path, examined) for path in examined}
    included = {path for result in examined.values() for path in result.includes}
    for path, result in examined.items():
        missing = {
            (target, name)
            for target, names in result.wanted.items()
            # In an included file, #name speaks of whichever page includes it.
            if (there := anchors.get(target)) is not None and not (target == path and path in included)
            for name in names - there
            if unquote(name) not in there
        }
        if missing:
            yield path, missing


def _anchors_with_includes(path: str, examined: Mapping[str, Examined]) -> set[str] | None:
    if not examined[path].includes:
        return examined[path].anchors
    names: set[str] = set()
    parts = [path]
    for part in parts:
        result = examined.get(part)
        if result is None or result.anchors is None:
            return None
        names |= result.anchors
        parts += [each for each in result.includes if each not in parts]
    return names
