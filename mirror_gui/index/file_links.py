"""One file's links, in both directions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from mirror_gui.index.addresses import PublicSite
from mirror_gui.index.reader import Reader, Unreadable
from mirror_gui.links.media import has_links
from mirror_gui.model.findings import Condition, Place
from mirror_gui.model.notices import OutsideLink
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.workers import parallel_map


class Incoming(NamedTuple):
    path: str
    title: str
    places: tuple[Place, ...]  # empty if the file could not be read, or changed since it was indexed


class Outgoing(NamedTuple):
    target: str  # a path in the site, or an address; empty for a link that is no address
    title: str
    condition: Condition
    detail: str
    places: tuple[Place, ...]


@dataclass(frozen=True, slots=True)
class FileLinks:
    path: str
    title: str
    address: str
    incoming: tuple[Incoming, ...]
    outgoing: tuple[Outgoing, ...]  # in the order of the file; links within it are left out
    outside: tuple[OutsideLink, ...]
    unread: str = ""  # why `outgoing` is empty, if the file could not be read


def links_of_file(
    public: PublicSite, store: SiteStore, path: str, registered: Iterable[OutsideLink], monitor: Monitor
) -> FileLinks:
    reader = Reader(public.site, store)
    sources = ShadowIndex(store.database).links_to(path)
    sizes = {source.path: source.size for source in sources}
    found = parallel_map(partial(_places, reader, path), sizes, sizes.__getitem__, monitor)
    incoming: list[Incoming] = []
    for source, places in zip(sources, found, strict=True):
        incoming.append(Incoming(source.path, source.title, places))
        monitor.report("Finding the lines", len(incoming), len(sources))
    outgoing, unread = [], ""
    try:
        if has_links(public.files[path].media_type) or reader.has_code(path):
            outgoing = _outgoing(reader, public, path)
    except Unreadable as error:
        unread = str(error)
    outside = tuple(link for link in registered if link.our_path == path)
    title, address = public.files[path].title, public.address(path)
    return FileLinks(path, title, address, tuple(incoming), tuple(outgoing), outside, unread)


def _places(reader: Reader, target: str, source: str) -> tuple[Place, ...]:
    try:
        page = reader.read(source)
    except Unreadable:
        return ()
    texts = {text for text, end in page.resolutions.items() if end and end.target == target and end.has_file}
    return tuple(place for place, _ in page.places([link for link in page.links if link.text in texts]))


def _outgoing(reader: Reader, public: PublicSite, path: str) -> list[Outgoing]:
    places: dict[tuple[str, Condition, str], list[Place]] = {}
    for place, end in reader.read(path).outgoing():
        places.setdefault((end.target, end.condition, end.detail), []).append(place)
    return [
        Outgoing(
            target, file.title if (file := public.files.get(target)) else "", condition, detail, tuple(each)
        )
        for (target, condition, detail), each in places.items()
    ]
