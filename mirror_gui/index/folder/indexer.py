"""The shadow index of a site folder.

Each path that is a file, or that a link names, has a node. What a link names
depends on its file alone; what the name leads to is settled afresh whenever files come or go.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass

from mirror_gui.index.folder.extractor import INCLUDED, ExtractTask, LinkExtractor, media_type_of
from mirror_gui.index.folder.walk import Contents, size_in
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.media import has_links
from mirror_gui.links.paths import parent_of
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.progress import Monitor
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.workers import parallel_map

# Raise it when the same file would now give other links, so that indexes are built again.
READER_VERSION = 1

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
        self._ids: dict[str, int] = {}  # by target, as `Extracted` gives it

    def read_changed(self) -> None:
        stamps, includers = self._contents.stamps, self._state.includers
        known = {node.path: node for node in self.nodes if node.status is Status.SAVED}
        for path, node in known.items():
            if path not in stamps:
                self.nodes.set_links(node, {})
                self.nodes.update(node, stamp="", title="", size=0, media_type="", detail="", scanned=False)
        stale = [path for path in sorted(stamps) if path not in known or known[path].stamp != stamps[path]]
        for path in stale:
            described = {"media_type": media_type_of(path), "size": size_in(stamps[path])}
            self.nodes.update(self._node(path), stamp=stamps[path], reason="", detail="", **described)
        self._read([path for path in stale if has_links(media_type_of(path))], includers)

    def finish(self) -> None:
        stamps, includers = self._contents.stamps, self._state.includers
        self._settle(self._contents.tree)
        now = self._includers()
        again = [path for path in now.keys() | includers.keys() if now.get(path) != includers.get(path)]
        if again := sorted(path for path in again if path in stamps and has_links(media_type_of(path))):
            self._read(again, now)
            self._settle(self._contents.tree)
        self._state.includers = now
        self._forget_unlinked()

    def _node(self, path: str) -> Node:
        return self.nodes.by_id[self._id("/" + path)]

    def _id(self, target: str) -> int:
        if target not in self._ids:
            key = self._mapper.address_of(target[1:]) if target.startswith("/") else target
            self._ids[target] = self.nodes.get_or_add(key).id
        return self._ids[target]

    def _read(self, paths: list[str], includers: Mapping[str, tuple[str, ...]]) -> None:
        tasks = [ExtractTask(path, includers.get(path, ())) for path in paths]
        extractor, stamps = LinkExtractor(self._contents.root, self._mapper), self._contents.stamps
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
            self.nodes.update(node, title=extracted.title.encode(errors="replace").decode(), scanned=True)
            self.read += 1

    def _settle(self, tree: Tree) -> None:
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
            else:
                status, reason = Status.ALIAS, WRONG_CASE if found.wrong_case else ""
            target = None if file is None else self._node(file).id
            self.nodes.update(node, status=status, reason=reason, path=file, redirect_to=target)
        self.nodes.commit()  # what follows asks the database

    def _includers(self) -> dict[str, tuple[str, ...]]:
        direct: dict[str, set[str]] = defaultdict(set)
        for source, target in self._index.links_with(INCLUDED):
            if included := self.nodes.by_id[target].path:
                direct[included].add(self.nodes.by_id[source].path or "")
        return {path: tuple(sorted(_outermost(path, direct))) for path in direct}

    def _forget_unlinked(self) -> None:
        self.nodes.delete(
            node
            for node in self.nodes
            if node.status is not Status.SAVED and not self._index.is_linked(node.id)
        )


def _outermost(path: str, includers: Mapping[str, set[str]]) -> Iterable[str]:
    seen, waiting = {path}, [path]
    while waiting:
        further = includers.get(waiting.pop(), set()) - seen
        seen |= further
        waiting += further
    return (each for each in seen if each not in includers)
