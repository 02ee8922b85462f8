"""A plan that makes the production folder the same as a test folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mirror_gui.disk import digest_of
from mirror_gui.index.folder.extractor import ExtractTask, LinkExtractor, media_type_of
from mirror_gui.index.folder.indexer import broken_paths
from mirror_gui.index.folder.walk import Contents, size_in, walk
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.media import has_links
from mirror_gui.model.plan import BrokenLink, Obstacle, Plan
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.moves.plan import obstacles
from mirror_gui.moves.plan.impact import is_closed
from mirror_gui.moves.plan.rearrangement import Rearrangement, Refused
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import named
from mirror_gui.workers import parallel_map


def plan_publishing(
    draft: Plan, test_folder: Path, site: Site, store: SiteStore, live: Contents, monitor: Monitor
) -> Plan:
    test = _test_contents(test_folder, live.root, monitor)
    removed = sorted(live.stamps.keys() - test.stamps.keys())
    basis = {path: live.stamps[path] for path in removed}
    added: list[str] = []
    replaced: list[str] = []
    for done, path in enumerate(sorted(test.stamps), 1):
        monitor.report("Comparing the two folders", done, len(test.stamps))
        before = digest_of(live.root / path) if path in live.stamps else ""
        after = digest_of(test.root / path)
        if before != after:
            (replaced if before else added).append(path)
            basis[path] = f"{before}>{after}"
    tree = Tree(test.stamps, live.folders & test.folders)
    breaks = tuple(_new_breaks(site, store, test, tree, [*added, *replaced], monitor))
    change = Rearrangement(live.tree, tree, dict.fromkeys(removed))
    refusals = (
        *obstacles.for_breaks(breaks, "Mend them in the test folder, then publish."),
        *obstacles.for_the_disk(live, change, [*added, *replaced, *removed]),
    )
    return replace(
        draft,
        refusals=refusals,
        renames=change.renames,
        added=tuple(added),
        replaced=tuple(replaced),
        breaks=breaks,
        unread=tuple(path for path in sorted(test.stamps) if is_closed(media_type_of(path))),
        basis=basis,
    )


def _test_contents(folder: Path, production: Path, monitor: Monitor) -> Contents:
    real, other = folder.resolve(), production.resolve()
    if real.is_relative_to(other) or other.is_relative_to(real):
        headline = "The test folder and the production folder must be apart."
        raise Refused(Obstacle.INTO_ITSELF, headline, "Neither may be inside the other.")
    test = walk(folder, monitor)
    if test.unreadable:
        headline = f"Part of the test folder could not be read: {named(test.unreadable)}."
        raise Refused(Obstacle.NOT_FOUND, headline, "Ask for access to it, then try again.")
    if not test.stamps:
        advice = "Publishing it would delete the whole site. Check the folder."
        raise Refused(Obstacle.NOT_FOUND, f"The test folder {folder} is empty.", advice)
    return test


def _new_breaks(
    site: Site, store: SiteStore, test: Contents, tree: Tree, changed: Sequence[str], monitor: Monitor
) -> Iterator[BrokenLink]:
    """Links that would lead nowhere, less those that lead nowhere in production already."""
    mapper, index = UrlMapper.of(site), ShadowIndex(store.database)
    working = {mapper.path_at(each.address) or "": each for each in index.addresses() if each.path}
    lost = [target for name, target in working.items() if not ((found := tree.find(name)) and found.file)]
    suspects = index.paths_linking_to(lost).union(changed) & tree.files
    paths = sorted(path for path in suspects if has_links(media_type_of(path)))
    includers = store.state.includers
    tasks = [ExtractTask(path, includers.get(path, ())) for path in paths]
    extractor = LinkExtractor(test.root, mapper)
    results = parallel_map(extractor, tasks, lambda each: size_in(test.stamps[each.path]), monitor)
    already = broken_paths(site, store)
    for done, (path, extracted) in enumerate(zip(paths, results, strict=True), 1):
        monitor.report("Checking links", done, len(paths))
        for target in (each[1:] for each in extracted.roles if each[0] == "/" and each[:4] != "/../"):
            found = tree.find(target)
            is_broken = found is None or (found.file is None and target in working)
            if is_broken and (path, target) not in already:
                yield BrokenLink(path, 0, target)
