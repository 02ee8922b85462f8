"""The shadow index of a site folder.

Each path that is a file, or that a link names, has a node. What a link names
depends on its file alone, unless code computes its base; what the name leads to is settled afresh whenever
files come or go. What code names also depends on other files, so its references are stored and resolved
afresh each time.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache

from mirror_gui.index.addresses import is_index_page
from mirror_gui.index.folder.code_resolver import CodeFile, CodeResolver
from mirror_gui.index.folder.extractor import (
    INCLUDED,
    ExtractTask,
    LinkExtractor,
    outside_key,
    read_as,
    site_key,
)
from mirror_gui.index.folder.includers import Includers, includers_of, inherited_bases
from mirror_gui.index.folder.serving import ignores_letter_case
from mirror_gui.index.folder.walk import Contents, size_in
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.code.reading import may_name_files
from mirror_gui.links.code.references import Code
from mirror_gui.links.media import HTML
from mirror_gui.links.paths import parent_of
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import holds_code
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.progress import Monitor
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.shadow_index import BREAKING_CASE, ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.workers import parallel_map

# Raise it when the same file would now give other links, so that indexes are built again.
READER_VERSION = 4
_MOST_ROUNDS = 8

# Values of `Node.reason`.
NO_FILE = "no-file"
WRONG_CASE = "letter-case"
NO_INDEX_PAGE = "no-index-page"
UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Refreshed:
    read: int  # files
    changed: bool


def refresh(
    site: Site,
    store: SiteStore,
    contents: Contents,
    monitor: Monitor,
    on_change: Callable[[Mapping[str, str]], None] | None = None,
) -> Refreshed:
    """Reads the files that changed. `on_change` is first given the stamps that the index had until now."""
    settings = (READER_VERSION, site.folder, site.address, tuple(site.scope.aliases))
    is_current = store.state.index_settings == settings
    if is_current and store.state.index_state == contents.state:
        return Refreshed(0, False)
    index = ShadowIndex(store.database)
    if on_change:
        on_change(index.stamps())
    try:
        with nullcontext() if is_current else index.rebuilding():
            indexer = _Indexer(store, UrlMapper.of(site), contents, monitor)
            indexer.read_changed()
        store.state.index_settings = settings
        store.state.index_state = ""  # if the rest is interrupted, the next refresh does it
        indexer.finish()
        store.state.index_state = "" if indexer.failures else contents.state
        store.state.empty_folders = sorted(contents.folders.difference(map(parent_of, contents.stamps)))
        indexer.nodes.commit()
    except BaseException:
        store.database.rollback()
        raise
    return Refreshed(indexer.read, True)


def broken_paths(site: Site, store: SiteStore) -> set[tuple[str, str]]:
    """(file, the path that it names) for each broken link."""
    mapper = UrlMapper.of(site)
    return {(path, mapper.path_at(key) or "") for path, key in ShadowIndex(store.database).broken_links()}


class _Indexer:
    def __init__(self, store: SiteStore, mapper: UrlMapper, contents: Contents, monitor: Monitor) -> None:
        self.nodes = NodeTable(store.database)
        self.read = 0
        self.failures = 0
        self._state = store.state
        self._index = ShadowIndex(store.database)
        self._mapper = mapper
        self._contents = contents
        self._monitor = monitor
        self._codes = {path: code for path, code in store.state.code.items() if path in contents.stamps}
        self._ids: dict[str, int] = {}  # by target, as `Extracted` gives it

    def read_changed(self) -> None:
        stamps, includers = self._contents.stamps, self._state.includers
        known = {node.path: node for node in self.nodes if node.status is Status.SAVED}
        for path, node in known.items():
            if path not in stamps:
                self.nodes.set_links(node, {})
                self.nodes.update(node, stamp="", title="", size=0, media_type="", detail="", scanned=False)
        stale = [path for path in sorted(stamps) if path not in known or known[path].stamp != stamps[path]]
        if known.keys() != stamps.keys():
            stale = sorted({*stale, *(path for path, code in self._codes.items() if holds_code(code.base))})
        types = {path: read_as(path, path in includers) for path in stale}
        for path in stale:
            described = {"media_type": types[path], "size": size_in(stamps[path])}
            self.nodes.update(self._node(path), stamp=stamps[path], reason="", detail="", **described)
        self._read([path for path in stale if may_name_files(path, types[path])], includers, {})
        self._state.code = self._codes

    def finish(self) -> None:
        tree, includers = self._contents.tree, self._state.includers
        self._settle(tree)
        resolver = CodeResolver(self._mapper, tree, self._codes)
        # The links of an included file may show that another is also a page, or include one more .tpl.
        for done in range(_MOST_ROUNDS):
            now = self._includers(resolver)
            changed = [path for path in now.keys() | includers.keys() if now.get(path) != includers.get(path)]
            retyped = self._retype(changed, now)
            includers, bases = now, inherited_bases(now, self._codes)
            read_with = {path: code.base for path, code in self._codes.items() if code.is_base_inherited}
            again = {
                path for path, _ in bases.items() ^ read_with.items() if read_as(path, path in now) == HTML
            }
            again.update(filter(self._has_markup_links, changed), retyped & now.keys())
            if not (again or retyped):
                break
            self._read(sorted(again), now, bases)
            self._state.code = self._codes
            self._settle(tree)
            if retyped:
                resolver = CodeResolver(self._mapper, tree, self._codes)
            elif done:
                break
        if self._link_code(resolver, includers):
            self._settle(tree)
        self._state.includers = includers
        self._forget_unlinked()

    def _retype(self, paths: list[str], includers: Includers) -> set[str]:
        """Finds the files that become markup by being included, or cease to be, and forgets their links."""
        retyped = set()
        for path in self._contents.stamps.keys() & paths:
            node, media_type = self._node(path), read_as(path, path in includers)
            if node.media_type != media_type:
                self.nodes.set_links(node, {})
                self.nodes.update(node, media_type=media_type, title="", scanned=False)
                self._codes.pop(path, None)
                retyped.add(path)
        return retyped

    def _has_markup_links(self, path: str) -> bool:
        links = self.nodes.links_of(self._node(path)) if path in self._contents.stamps else ()
        return any(roles != Role.CODE for _, roles in links)

    def _link_code(self, resolver: CodeResolver, includers: Includers) -> bool:
        """Gives each file the links that its code makes. Returns whether any changed."""
        has_changed = False
        for path, code in self._codes.items():
            self._monitor.check()
            node, file = self._node(path), CodeFile(path, code, includers.get(path, ()))
            stored = dict(self.nodes.links_of(node))
            links = {target: rest for target, roles in stored.items() if (rest := roles & ~int(Role.CODE))}
            for _, target in resolver.links(file):
                number = self._id(outside_key(target.path) if target.is_outside else site_key(target.path))
                links[number] = links.get(number, 0) | int(Role.CODE)
            if links != stored:
                self.nodes.set_links(node, links)
                has_changed = True
        return has_changed

    def _node(self, path: str) -> Node:
        return self.nodes.by_id[self._id("/" + path)]

    def _id(self, target: str) -> int:
        if target not in self._ids:
            key = self._mapper.address_of(target[1:]) if target.startswith("/") else target
            self._ids[target] = self.nodes.get_or_add(key).id
        return self._ids[target]

    def _read(self, paths: list[str], includers: Includers, bases: Mapping[str, str]) -> None:
        tasks = [ExtractTask(path, includers.get(path, ()), bases.get(path, "")) for path in paths]
        extractor, stamps = (
            LinkExtractor(self._contents.root, self._mapper, self._contents.tree),
            self._contents.stamps,
        )
        results = parallel_map(extractor, tasks, lambda each: size_in(stamps[each.path]), self._monitor)
        ids = self._ids
        for done, (path, extracted) in enumerate(zip(paths, results, strict=True), 1):
            self._monitor.report("Reading links", done, len(paths))
            node = self._node(path)
            if extracted.error:  # its earlier links stay, and it is tried again next time
                self.nodes.update(node, stamp="0:0:0", reason=UNREADABLE, detail=extracted.error)
                self.failures += 1
                continue
            links = {ids.get(target) or self._id(target): roles for target, roles in extracted.roles.items()}
            self.nodes.set_links(node, links)
            self._codes.pop(path, None)
            if extracted.code != Code() and self._contents.real_path(path) == path:
                self._codes[path] = extracted.code
            self.nodes.update(node, title=extracted.title.encode(errors="replace").decode(), scanned=True)
            self.read += 1

    def _settle(self, tree: Tree) -> None:
        minds_case = cache(lambda: not ignores_letter_case(self._mapper, tree))
        for node in list(self.nodes):
            if node.status is Status.SAVED and node.path in tree.files:
                continue
            name = self._mapper.path_at(node.key)
            if name in tree.files:
                self.nodes.update(node, status=Status.SAVED, path=name, redirect_to=None)
                continue
            found = None if name is None else tree.find(name)
            file = found.file if found else None
            if name is None:
                status, reason = Status.OUTSIDE, ""
            elif found is None:
                status, reason = Status.MISSING, NO_FILE
            elif file is None:
                status, reason = Status.SKIPPED, NO_INDEX_PAGE
            elif found.wrong_case:
                status, reason = Status.ALIAS, BREAKING_CASE if minds_case() else WRONG_CASE
            else:
                status, reason = Status.ALIAS, ""
            target = None if file is None else self._node(file).id
            self.nodes.update(node, status=status, reason=reason, path=file, redirect_to=target)
        self.nodes.commit()  # what follows asks the database

    def _includers(self, resolver: CodeResolver) -> Includers:
        index, by_id = self._index, self.nodes.by_id
        included: dict[str, set[str]] = defaultdict(set)
        for source, target in index.links_with(INCLUDED):
            if part := by_id[target].path:
                included[by_id[source].path or ""].add(part)

        def loading(script: str) -> list[str]:
            return [node.path or "" for node in self.nodes.sources_of(self._node(script), Role.EMBED)]

        is_visited = cache(lambda path: is_index_page(path) or index.is_followed_to(path))
        found = includers_of(resolver, self._codes, included, loading, is_visited)
        return {path: pages for path, pages in found.items() if path in self._contents.tree.files}

    def _forget_unlinked(self) -> None:
        self.nodes.delete(
            node
            for node in self.nodes
            if node.status is not Status.SAVED and not self._index.is_linked(node.id)
        )
