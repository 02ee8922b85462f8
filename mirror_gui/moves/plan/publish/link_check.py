"""Checks the links of production as a publish would leave it."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from mirror_gui.documents.links import links_in
from mirror_gui.index.addresses import is_index_page
from mirror_gui.index.folder.code_resolver import Certainty, CodeFile, CodeResolver
from mirror_gui.index.folder.extractor import INCLUDED, ExtractTask, LinkExtractor, media_type_of, read_as
from mirror_gui.index.folder.includers import Includers, includers_of, inherited_bases
from mirror_gui.index.folder.indexer import broken_paths
from mirror_gui.index.folder.walk import Contents, size_in
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.addresses import is_web, path_of
from mirror_gui.links.code.reading import may_name_files
from mirror_gui.links.code.references import Code
from mirror_gui.links.paths import parent_of
from mirror_gui.links.roles import Role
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
    either = Tree(after.files | folders[1].stamps.keys())
    reading = _Reading(mapper, either, folders, arriving, codes, monitor)
    reading.read(staying.union(arriving), includers, {})
    # What arrives may be included by other pages than before, and its links start from those.
    earlier, includers = includers, reading.includers(after, index, includers)
    bases = inherited_bases(includers, codes)
    changed = {path for path in includers.keys() | earlier.keys() if includers.get(path) != earlier.get(path)}
    reading.read(after.files & (changed | (bases.keys() & reading.roles.keys())), includers, bases)
    for path, roles in sorted(reading.roles.items()):
        for target in sorted(each[1:] for each in roles if each[0] == "/" and each[:4] != "/../"):
            found = after.find(target)
            if found is None or (found.file is None and target in working):
                yield BrokenLink(path, 0, target)
    # Code is resolved in both trees: a file that it opens only if it is there counts if it is there now.
    broken = set()
    for tree in (after, either):
        resolver = CodeResolver(mapper, tree, codes)
        for path in sorted(reading.roles.keys() & codes.keys()):
            for reference, end in resolver.links(CodeFile(path, codes[path], includers.get(path, ()))):
                is_checked = end.certainty is Certainty.EXACT and (reference.is_needed or tree is not after)
                if is_checked and not end.is_outside and end.path[:3] != "../" and not after.find(end.path):
                    broken.add(BrokenLink(path, 0, end.path))
    yield from sorted(broken)


class _Reading:
    """Reads files from the folder whose version will be served. Their code is put into `codes`."""

    def __init__(
        self,
        mapper: UrlMapper,
        tree: Tree,
        folders: tuple[Contents, Contents],
        arriving: Collection[str],
        codes: dict[str, Code],
        monitor: Monitor,
    ) -> None:
        self._mapper, self._folders, self._arriving = mapper, folders, arriving
        self._tree, self._codes, self._monitor = tree, codes, monitor
        self.roles: dict[str, dict[str, int]] = {}  # by file, as `Extracted` gives them

    def read(self, paths: Collection[str], includers: Includers, bases: Mapping[str, str]) -> None:
        for contents, is_test in zip(self._folders, (True, False), strict=True):
            tasks = [
                ExtractTask(path, includers.get(path, ()), bases.get(path, ""))
                for path in sorted(paths)
                if (path in self._arriving) == is_test
                and may_name_files(path, read_as(path, path in includers))
            ]
            self._read_from(contents, tasks)

    def includers(self, after: Tree, index: ShadowIndex, earlier: Includers) -> Includers:
        """Who includes what afterwards. A page that was not read again includes what it did."""
        included: dict[str, set[str]] = defaultdict(set)
        loaders, followed_to = defaultdict(list), set()
        for part, pages in earlier.items():
            for page in after.files.intersection(pages).difference(self.roles):
                included[page].add(part)
        for path, roles in self.roles.items():
            for target, role in roles.items():
                if target[0] == "/" and (found := after.find(target[1:])) and found.file:
                    if role & INCLUDED == INCLUDED:
                        included[path].add(found.file)
                    elif role & Role.EMBED:
                        loaders[found.file].append(path)
                    elif found.file != path:
                        followed_to.add(found.file)

        def is_visited(path: str) -> bool:
            return path in followed_to or is_index_page(path) or index.is_followed_to(path)

        resolver = CodeResolver(self._mapper, after, self._codes)
        return includers_of(resolver, self._codes, included, loaders.__getitem__, is_visited)

    def _read_from(self, contents: Contents, tasks: list[ExtractTask]) -> None:
        extractor = LinkExtractor(contents.root, self._mapper, self._tree)
        results = parallel_map(
            extractor, tasks, lambda each: size_in(contents.stamps[each.path]), self._monitor
        )
        for done, (task, extracted) in enumerate(zip(tasks, results, strict=True), 1):
            self._monitor.report("Checking links", done, len(tasks))
            self._codes[task.path], self.roles[task.path] = extracted.code, extracted.roles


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
