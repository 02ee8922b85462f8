"""Reads one sitemap, sitemap index or feed."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from mirror_gui.links.addresses import host_of
from mirror_gui.model.listing import Entry
from mirror_gui.sync.compare.dates import normal_date
from mirror_gui.sync.compare.listing import add_entry, looks_like_page, spellings
from mirror_gui.sync.compare.source import FEED_ROOTS, Source, find_root
from mirror_gui.sync.compare.xml_records import Fields, read_records


@dataclass(frozen=True, slots=True)
class Sitemap:
    entries: tuple[Entry, ...]
    children: tuple[str, ...] = ()  # the sitemaps that an index names
    warnings: tuple[str, ...] = ()
    complete: bool = True
    is_feed: bool = False


class _Full(Exception):
    """Stops the parser."""


def read_sitemap(data: bytes, address: str, most: float = math.inf) -> Sitemap:
    """Reads up to the first entry beyond `most`. An empty one is no error: an index often names such."""
    source = Source("sitemap", address)
    entries: dict[str, Entry] = {}
    children: dict[str, None] = {}
    unusable: list[int] = []

    def add(element: str, line: int, fields: Fields) -> None:
        url = source.web_address(fields["loc"]) if fields.get("loc") else None
        if url is None:
            unusable.append(line)
        elif element == "sitemap":
            children[url] = None
        else:
            add_entry(entries, Entry("", url, normal_date(fields.get("lastmod", "")), looks_like_page(url)))
        if len(entries) > most:
            raise _Full

    text = source.text_from(data)
    root = find_root(text)
    if root and root["name"].lower() in FEED_ROOTS:
        return _read_feed(text, source)
    with suppress(_Full):
        if root:
            read_records(text, source, ("url", "sitemap"), add)
        else:
            for line, written in enumerate(map(str.strip, text.splitlines()), 1):
                if written and not written.startswith("#"):
                    add("url", line, {"loc": written} if written.lower().startswith(("http", "/")) else {})
    source.warn("an entry without a web address", unusable, "No file is removed meanwhile.")
    complete = source.complete and not unusable
    return Sitemap(tuple(entries.values()), tuple(children), tuple(source.warnings), complete)


def address_of_item(fields: Fields, source: Source) -> str | None:
    """The page that an entry of a feed is about."""
    permalink = fields["guid"] if fields.get("guid", "").startswith("http") else ""
    written = fields.get("link") or fields.get("link@href") or permalink
    return source.web_address(written) if written else None


def _read_feed(text: str, source: Source) -> Sitemap:
    entries: dict[str, Entry] = {}

    def add(_element: str, _line: int, fields: Fields) -> None:
        if url := address_of_item(fields, source):
            # Not RSS's pubDate, which stays the same when a page is edited.
            add_entry(entries, Entry("", url, normal_date(fields.get("updated", "")), looks_like_page(url)))

    read_records(text, source, ("item", "entry"), add)
    # An item may be about another site's page, and that site must not become part of this one.
    hosts = Counter(map(host_of, entries))
    own = spellings(source.address) & hosts.keys() or {host for host, _ in hosts.most_common(1)}
    kept = tuple(entry for entry in entries.values() if host_of(entry.url) in own)
    return Sitemap(kept, (), tuple(source.warnings), source.complete, is_feed=True)
