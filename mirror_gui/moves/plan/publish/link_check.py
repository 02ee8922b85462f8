"""Checks the links of production as a publish would leave it."""

import posixpath
from collections.abc import Collection, Iterator, Mapping

from mirror_gui.documents.links import links_in
from mirror_gui.index.folder.code_resolver import Certainty, CodeFile, CodeResolver
from mirror_gui.index.folder.extractor import ExtractTask, LinkExtractor, media_type_of
from mirror_gui.index.folder.indexer import broken_paths
from mirror_gui.index.folder.walk import Contents, size_in
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.addresses import is_web, path_of
from mirror_gui.links.code.reading import may_name_files
from mirror_gui.links.code.references import Code
from mirror_gui.links.paths import parent_of
from mirror_gui.model.plan import BrokenLink, Mention
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.moves.plan.detect import folder_moves, followed
from mirror_gui.moves.plan.impact import is_closed
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.workers import parallel_map


def dead_links(
    site: Site,
    store: SiteStore,
    folders: tuple[Contents, Contents],
    after: Tree,
    arriving: Collection[str],
    moves: Mapping[str, str],
    monitor: Monitor,
) -> Iterator[BrokenLink]:
    """The links that would lead nowhere, in the files that arrive and those that link to what goes.

    `folders` are test and production: each file is read from the one whose version will be served.
    """
    mapper, index = UrlMapper.of(site), ShadowIndex(store.database)
    working = {mapper.path_at(each.address) or "": each for each in index.addresses() if each.path}
    lost = [target for name, target in working.items() if not ((found := after.find(name)) and found.file)]
    staying = (index.paths_linking_to(lost) & after.files).difference(arriving)
    includers = {
        moves.get(path, path): tuple(moves.get(page, page) for page in pages)
        for path, pages in store.state.includers.items()
    }
    codes = {
        path: code for path, code in store.state.code.items() if path in after.files and path not in arriving
    }
    for contents, suspects in zip(folders, (arriving, staying), strict=True):
        paths = sorted(path for path in suspects if may_name_files(path, media_type_of(path)))
        tasks = [ExtractTask(path, includers.get(path, ())) for path in paths]
        for path, target in _targets(contents, mapper, tasks, codes, monitor):
            found = after.find(target)
            if found is None or (found.file is None and target in working):
                yield BrokenLink(path, 0, target)
    # Code is resolved in both trees: a file that it opens only if it is there counts if it is there now.
    for tree in (after, Tree(after.files | folders[1].stamps.keys())):
        resolver = CodeResolver(mapper, tree, codes)
        for path in sorted(staying.union(arriving) & codes.keys()):
            for reference, end in resolver.links(CodeFile(path, codes[path], includers.get(path, ()))):
                is_checked = end.certainty is Certainty.EXACT and reference.is_needed == (tree is after)
                if is_checked and not end.is_outside and end.path[:3] != "../" and not after.find(end.path):
                    yield BrokenLink(path, 0, end.path)


def _targets(
    contents: Contents, mapper: UrlMapper, tasks: list[ExtractTask], codes: dict[str, Code], monitor: Monitor
) -> Iterator[tuple[str, str]]:
    """Each file with the paths that its markup links to. Its code is put into `codes`."""
    extractor = LinkExtractor(contents.root, mapper)
    results = parallel_map(extractor, tasks, lambda each: size_in(contents.stamps[each.path]), monitor)
    for done, (task, extracted) in enumerate(zip(tasks, results, strict=True), 1):
        monitor.report("Checking links", done, len(tasks))
        codes[task.path] = extracted.code
        for target in sorted(extracted.roles):
            if target[0] == "/" and target[:4] != "/../":
                yield task.path, target[1:]


def in_documents(
    site: Site, folders: tuple[Contents, Contents], after: Tree, arriving: Collection[str], monitor: Monitor
) -> tuple[tuple[Mention, ...], tuple[str, ...]]:
    """The links in PDF and Office files to what goes, and those files that could not be looked into."""
    mapper, (test, live) = UrlMapper.of(site), folders
    mentions, unread = [], []
    for path in sorted(each for each in after.files if is_closed(media_type_of(each))):
        monitor.check()
        links = links_in((test if path in arriving else live).root / path)
        unread += [path] * (links is None)
        for link in links or ():
            mapped = mapper.map(path, link if mapper.top or not is_web(link) else path_of(link))
            if mapped and mapped.path and live.tree.find(mapped.path) and not after.find(mapped.path):
                mentions.append(Mention(path, 0, link))
    return tuple(mentions), tuple(unread)


def missing_already(site: Site, store: SiteStore, moves: Mapping[str, str]) -> set[str]:
    """The paths that production links to in vain today, also as the moves would spell them."""
    folders = dict(pair for old, new in moves.items() for pair in folder_moves(old, new) if all(pair))
    missing = set()
    for path, target in broken_paths(site, store):
        missing |= {target, followed(target, folders)}
        if path in moves:
            relative = posixpath.relpath(f"/{target}", f"/{parent_of(path)}")
            moved = posixpath.normpath(posixpath.join(parent_of(moves[path]), relative))
            missing.add(moved + "/" * target.endswith("/"))
    return missing
