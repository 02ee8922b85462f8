"""The link report of a whole site: broken links, missing anchors, redirect chains and orphans.

The graph says what is broken and what is an orphan. The files are read for lines and anchors.
"""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from mirror_gui.index.addresses import PublicSite
from mirror_gui.index.graph import build_graph
from mirror_gui.index.reader import Page, Reader, Unreadable
from mirror_gui.index.resolver import Resolution, Resolver
from mirror_gui.links.media import CSS, has_links
from mirror_gui.links.scan.records import Syntax, holds_code
from mirror_gui.model.findings import Condition, Finding, Place, Problem, Report
from mirror_gui.model.graph import SiteGraph
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import BREAKING_CASE, ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import counted
from mirror_gui.workers import parallel_map

_PROBLEMS = {
    Condition.MISSING: Problem.BROKEN,
    Condition.UNPARSABLE: Problem.UNPARSABLE,
    Condition.LETTER_CASE: Problem.LETTER_CASE,
    Condition.NOT_CHECKED: Problem.NOT_CHECKED,
}
# Routes of a script, a search for text, and views of a picture or film.
_NOT_ANCHORS = ("/", "!", ":~:", "svgView(", "xywh=", "t=")

_Refreshes = Mapping[str, tuple[Place, Resolution]]  # by the page that holds the meta refresh


class _Examined(NamedTuple):
    """What one file contributes to the report."""

    links: int
    findings: list[Finding]
    anchors: set[str] | None  # None when they cannot be known, as in a page that a server computes
    wanted: dict[str, set[str]]  # for each linked file, the fragments that links ask for
    includes: list[str]
    refresh: tuple[Place, Resolution] | None = None


def build_report(
    public: PublicSite, store: SiteStore, linked_from_outside: Collection[str], monitor: Monitor
) -> Report:
    reader = Reader(public.site, store)
    examined = _examine_all(public, reader, monitor)
    found = [finding for result in examined.values() for finding in result.findings]
    findings = [finding for finding in found if finding.problem is not Problem.REDIRECT]
    findings += _broken_without_a_line(ShadowIndex(store.database), reader.resolver, found)

    wrong = dict(_wrong_anchors(examined))
    for done, (path, missing) in enumerate(wrong.items(), 1):
        findings += _missing_anchors(reader, path, missing)
        monitor.report("Checking anchors", done, len(wrong))

    redirected = [finding for finding in found if finding.problem is Problem.REDIRECT]
    refreshes = {path: result.refresh for path, result in examined.items() if result.refresh}
    findings += _redirects(redirected, reader.resolver.by_address.values(), refreshes)

    monitor.report("Looking for orphans")
    graph = build_graph(public, store, monitor)
    findings += _orphans(graph, linked_from_outside)

    order = {problem: number for number, problem in enumerate(Problem)}
    findings.sort(key=lambda finding: (order[finding.problem], finding))
    links = sum(result.links for result in examined.values())
    minds_case = any(each.reason == BREAKING_CASE for each in ShadowIndex(store.database).troubled())
    return Report(len(public.files), links, graph.broken_links, tuple(findings), minds_case=minds_case)


def _examine_all(public: PublicSite, reader: Reader, monitor: Monitor) -> dict[str, _Examined]:
    paths = [
        path for path, file in public.files.items() if has_links(file.media_type) or reader.has_code(path)
    ]
    paths.sort(key=lambda path: path.rpartition("/"))
    results = parallel_map(partial(_examine, reader), paths, lambda path: public.files[path].size, monitor)
    examined = {}
    for path, result in zip(paths, results, strict=True):
        examined[path] = result
        monitor.report("Checking links", len(examined), len(paths))
    return examined


def _examine(reader: Reader, path: str) -> _Examined:
    try:
        page = reader.read(path)
    except Unreadable as error:
        return _Examined(0, [Finding(Problem.NOT_CHECKED, path, detail=str(error))], None, {}, [])
    wanted: dict[str, set[str]] = {}
    for text, end in page.resolutions.items():
        if "#" in text and end and end.has_file and (name := _anchor_in(text)):
            wanted.setdefault(end.target, set()).add(name)
    includes, refresh = page.includes(), page.refresh()
    is_computed = (
        page.has_server_code or page.media_type == CSS or not all(each.has_file for each in includes)
    )
    anchors = None if is_computed else page.anchors()
    if anchors and path in wanted:
        wanted[path] -= anchors
    findings, included = list(_faulty_links(page)), [each.target for each in includes]
    return _Examined(len(page.links), findings, None if refresh else anchors, wanted, included, refresh)


def _faulty_links(page: Page) -> Iterator[Finding]:
    texts = {text for text, end in page.resolutions.items() if end and (end.chain or end.detail)}
    links = [link for link in page.links if link.text in texts] if texts else []
    for link, (place, end) in zip(links, page.places(links), strict=True):
        if problem := _PROBLEMS.get(end.condition):
            yield Finding(problem, page.path, *place, end.target, end.detail)
        if end.chain and Syntax.REFRESH not in link.context:
            yield Finding(Problem.REDIRECT, page.path, *place, end.target, chain=end.chain)


def _broken_without_a_line(index: ShadowIndex, resolver: Resolver, found: Sequence[Finding]) -> set[Finding]:
    """The broken links that reading the files did not show, such as those that a script makes."""
    listed = {
        (each.path, each.target) for each in found if each.problem in (Problem.BROKEN, Problem.LETTER_CASE)
    }
    ends = ((path, resolver.by_address[address]) for path, address in index.broken_links())
    return {
        Finding(Problem.BROKEN, path, 0, end.target, end.target, end.detail)
        for path, end in ends
        if (path, end.target) not in listed
    }


def _anchor_in(text: str) -> str:
    name = text.partition("#")[2].partition(":~:")[0]
    return "" if name.lower() == "top" or name.startswith(_NOT_ANCHORS) or holds_code(text) else name


def _wrong_anchors(examined: Mapping[str, _Examined]) -> Iterator[tuple[str, set[tuple[str, str]]]]:
    """Each file that links to anchors that are not there, with (target, anchor) for each of them."""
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


def _anchors_with_includes(path: str, examined: Mapping[str, _Examined]) -> set[str] | None:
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


def _missing_anchors(reader: Reader, path: str, missing: Container[tuple[str, str]]) -> list[Finding]:
    """Reads a file once more for the lines of these (target, anchor), since few files need that."""
    try:
        page = reader.read(path)
    except Unreadable as error:
        return [Finding(Problem.NOT_CHECKED, path, detail=str(error))]
    texts = {
        text
        for text, end in page.resolutions.items()
        if end and end.has_file and (end.target, _anchor_in(text)) in missing
    }
    findings = []
    for place, end in page.places([link for link in page.links if link.text in texts]):
        detail = f"Nothing there is named “{unquote(_anchor_in(place.link))}”."
        findings.append(Finding(Problem.MISSING_ANCHOR, path, *place, end.target, detail))
    return findings


def _redirects(
    linked: Sequence[Finding], known: Iterable[Resolution], refreshes: _Refreshes
) -> Iterator[Finding]:
    """Reports each link that a server redirects, each refreshing page, and each other server redirect."""
    by_chain = {end.chain: end for end in known if end.chain}
    for finding in linked:
        yield _followed(finding, [], by_chain[finding.chain], refreshes)
    for path, (place, end) in refreshes.items():
        yield _followed(Finding(Problem.REDIRECT, path, *place), [path], end, refreshes)
    told = {stop for finding in linked for stop in finding.chain}
    told.update(stop for _, end in refreshes.values() for stop in end.chain)
    for chain in sorted(by_chain, key=len, reverse=True):
        if chain[0] not in told:
            told.update(chain)
            yield _followed(Finding(Problem.REDIRECT, "", link=chain[0]), [], by_chain[chain], refreshes)


def _followed(finding: Finding, stops: list[str], end: Resolution, refreshes: _Refreshes) -> Finding:
    """The finding with every stop, through server redirects and meta refreshes."""
    visited = set(stops)
    while True:
        stops += end.chain or [end.target]
        if end.target in visited:
            detail = "It goes round in a circle."
            break
        if not (end.has_file and end.target in refreshes):
            ending = ", ending at nothing" if end.condition is Condition.MISSING else ""
            detail = f"{counted(len(stops) - 1, 'step')}{ending}."
            break
        visited.add(end.target)
        end = refreshes[end.target][1]
    return finding._replace(target=end.target, detail=detail, chain=tuple(stops))


def _orphans(graph: SiteGraph, linked_from_outside: Collection[str]) -> Iterator[Finding]:
    for number in graph.orphans:
        file = graph.files[number]
        detail = (
            "Only other orphans link to it." if graph.sources[number] else "No file of the site links to it."
        )
        outside = " An outside site links to it." if file.path in linked_from_outside else ""
        script = " Another script may load it." if "javascript" in file.media_type else ""
        yield Finding(Problem.ORPHAN, file.path, detail=detail + outside + script)
