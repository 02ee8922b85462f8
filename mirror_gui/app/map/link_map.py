"""What the Links and Map screens know of one site, kept until its shadow index changes."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from mirror_gui.app.app import App
from mirror_gui.app.map.layout import Drawing, lay_out
from mirror_gui.app.map.neighbours import page_view
from mirror_gui.app.map.outline import Outline
from mirror_gui.app.map.views import Place, tree_view
from mirror_gui.index.addresses import PublicSite, is_index_page
from mirror_gui.index.graph import files_only, with_links
from mirror_gui.index.reader import Reader, Unreadable
from mirror_gui.index.resolver import Resolution
from mirror_gui.links.code.reading import may_name_files
from mirror_gui.model.graph import SiteFile, SiteGraph, paced
from mirror_gui.model.site import Site
from mirror_gui.moves.history import remembered_moves
from mirror_gui.moves.notices.register import Register
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import CATALOG

LARGE_SITE_FILES = 3000
Lines = tuple[int, ...]


class Targets(NamedTuple):
    """Where one file links, in the order of the file."""

    lines: dict[Resolution, Lines]
    unread: str = ""  # why there are none, if the file could not be read


def _pages_first(file: SiteFile) -> tuple[bool, bool]:
    return not file.is_page, "/" in file.path or not is_index_page(file.path)


class LinkMap:
    """A site's link graph, with what it takes to draw it and to find a link's line."""

    def __init__(self, app: App, public: PublicSite, graph: SiteGraph, stamp: object) -> None:
        self.site = public.site
        self.public = public
        self.graph = graph
        self.outline = Outline(graph)
        self.pages_first = sorted(graph.files, key=_pages_first)
        self.stamp = stamp
        self._app = app
        self._reader: Reader | None = None
        self._reading = threading.Lock()

    def drawing(self, place: Place, with_menus: bool, monitor: Monitor) -> Drawing:
        """The map at this place or, if that is gone, at the nearest one above it."""
        if place.page in self.graph.numbers:
            return lay_out(page_view(self.outline, place, self.outside_pages(place.page), with_menus))
        return lay_out(tree_view(self.outline, place.trail, with_menus, monitor))

    def outside_pages(self, path: str) -> list[str]:
        """The registered pages of other sites that link to this file."""
        links = Register(self._app.site_folder(self.site)).all()
        return sorted({link.their_page for link in links if link.our_path == path})

    def targets(self, path: str) -> Targets:
        """Where a file links. It is read again, since the index keeps no lines."""
        if not may_name_files(path, self.public.files[path].media_type):
            return Targets({})
        try:
            with self._reading:
                if self._reader is None:
                    with self._app.reading(self.site) as store:
                        self._reader = Reader(self.public.site, store)
                page = self._reader.read(path)
        except Unreadable as error:
            return Targets({}, str(error))
        lines: defaultdict[Resolution, list[int]] = defaultdict(list)
        for place, end in page.outgoing():
            lines[Resolution(end.condition, end.target or place.link, end.detail)].append(place.line)
        return Targets({end: tuple(dict.fromkeys(each)) for end, each in lines.items()})

    def lines_to(self, path: str, sources: Iterable[str], monitor: Monitor) -> dict[str, Lines]:
        """For each of `sources`, the lines on which it links to `path`."""
        found = {}
        for source in paced(sources, monitor):
            targets = self.targets(source).lines.items()
            ours = (lines for end, lines in targets if end.has_file and end.target == path)
            found[source] = tuple(sorted(set[int]().union(*ours)))
        return found


class LinkMapCache:
    """Keeps the link map of the last site until its index changes. Any thread may ask."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._last: LinkMap | None = None
        self._turn = threading.Lock()

    def get(self, site: Site, monitor: Monitor, *, hurry: bool = False) -> LinkMap:
        """Gives the site's link map. In a `hurry`, a large site's links wait for a second call."""
        with self._turn:
            monitor.check()
            stamp = self._stamp(site)
            last = self._last if self._last and self._last.stamp == stamp else None
            if last and (last.graph.is_counted or hurry):
                return last
            with self._app.reading(site) as store:
                index = ShadowIndex(store.database)
                index.begin_snapshot()
                public = last.public if last else PublicSite(site, index, remembered_moves(store.folder))
                graph = last.graph if last else files_only(public, monitor)
                if not hurry or len(graph.files) < LARGE_SITE_FILES:
                    graph = with_links(graph, public, store, monitor)
            self._last = LinkMap(self._app, public, graph, stamp)
            return self._last

    def _stamp(self, site: Site) -> object:
        """A value that differs after any write to the catalog. A reader only makes an empty log."""
        marks = []
        for name in (CATALOG, f"{CATALOG}-wal"):
            with suppress(OSError):
                status = (self._app.site_folder(site) / name).stat()
                if status.st_size:
                    marks.append((status.st_size, status.st_mtime_ns))
        return site, marks
