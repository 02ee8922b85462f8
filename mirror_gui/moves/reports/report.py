"""The report on a whole site."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from urllib.parse import unquote

from mirror_gui.links.media import has_links
from mirror_gui.moves.batches import work_through
from mirror_gui.moves.reports.chains import redirect_findings
from mirror_gui.moves.reports.copy_reader import CopyReader
from mirror_gui.moves.reports.examining import Examined, examine, missing_anchors
from mirror_gui.moves.reports.findings import Problem, Report
from mirror_gui.moves.reports.folder_reader import FolderReader
from mirror_gui.moves.reports.orphans import orphans
from mirror_gui.moves.reports.public_site import PublicSite
from mirror_gui.moves.reports.readers import Reader
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore


def reader_for(public: PublicSite, store: SiteStore) -> Reader:
    return CopyReader(public.site, store) if public.site.is_mirrored else FolderReader(public, store)


def build_report(
    public: PublicSite, store: SiteStore, linked_from_outside: Collection[str], monitor: Monitor
) -> Report:
    reader = reader_for(public, store)
    paths = [path for path, file in public.files.items() if has_links(file.media_type)]
    paths.sort(key=lambda path: path.rpartition("/"))
    size = sum(public.files[path].size for path in paths)
    examined: dict[str, Examined] = {}
    for path, result in zip(paths, work_through(partial(examine, reader), paths, size), strict=True):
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
