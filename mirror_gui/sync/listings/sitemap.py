"""Reads one sitemap or sitemap index."""

from dataclasses import dataclass

from mirror_gui.sync.listings.dates import normal_date
from mirror_gui.sync.listings.entries import add_entry, looks_like_page
from mirror_gui.sync.listings.model import Entry
from mirror_gui.sync.listings.records import Fields, read_records
from mirror_gui.sync.listings.sniff import find_root
from mirror_gui.sync.listings.source import Source


@dataclass(frozen=True, slots=True)
class Sitemap:
    entries: tuple[Entry, ...]
    children: tuple[str, ...] = ()  # the sitemaps that an index names
    warnings: tuple[str, ...] = ()
    complete: bool = True


def read_sitemap(data: bytes, address: str) -> Sitemap:
    """One that lists nothing is no error here, as an index often names such a part."""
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

    text = source.text_from(data)
    if find_root(text):
        read_records(text, source, ("url", "sitemap"), add)
    else:
        for line, written in enumerate(map(str.strip, text.splitlines()), 1):
            if written and not written.startswith("#"):
                add("url", line, {"loc": written} if written.lower().startswith(("http", "/")) else {})
    source.warn("an entry without a web address", unusable, "No file is removed meanwhile.")
    complete = source.complete and not unusable
    return Sitemap(tuple(entries.values()), tuple(children), tuple(source.warnings), complete)
