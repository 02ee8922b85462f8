"""Finds each place where a site links to another."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mirror_gui.index.addresses import PublicSite
from mirror_gui.index.reader import Reader, Unreadable
from mirror_gui.links.addresses import host_of, is_web, split_fragment, without_credentials
from mirror_gui.links.media import has_links
from mirror_gui.links.scan.records import Kind
from mirror_gui.model.findings import Condition
from mirror_gui.progress import Monitor
from mirror_gui.store.site_store import SiteStore
from mirror_gui.workers import parallel_map


class LinkOut(NamedTuple):
    path: str
    line: int
    link: str  # as written
    url: str


def links_out(public: PublicSite, store: SiteStore, monitor: Monitor) -> Iterator[LinkOut]:
    paths = [path for path, file in public.files.items() if has_links(file.media_type)]
    paths.sort(key=lambda path: path.rpartition("/"))
    read = partial(_links_of, Reader(public.site, store))
    for done, links in enumerate(parallel_map(read, paths, lambda path: public.files[path].size, monitor), 1):
        monitor.report("Looking for links to other sites", done, len(paths))
        # What a copy leaves out of its own site is no link to another.
        yield from (link for link in links if not (public.site.is_mirrored and _is_own(public, link.url)))


def _is_own(public: PublicSite, url: str) -> bool:
    return public.is_ours(url) or host_of(url) == host_of(public.root)


def _links_of(reader: Reader, path: str) -> list[LinkOut]:
    try:
        page = reader.read(path)
    except Unreadable:  # the report says so
        return []
    outside = {
        text
        for text, end in page.resolutions.items()
        if end and end.condition in (Condition.OUTSIDE, Condition.NOT_COPIED) and is_web(end.target)
    }
    # A form's address answers only to the form.
    links = [link for link in page.links if link.text in outside and link.kind is not Kind.LIVE]
    return [
        LinkOut(path, *place, without_credentials(split_fragment(end.target)[0]))
        for place, end in page.places(links)
    ]
