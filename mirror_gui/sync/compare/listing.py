"""What a castlist or a sitemap says, in one form."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from mirror_gui.links.addresses import host_of
from mirror_gui.links.media import is_page, media_type_for


class Entry(NamedTuple):
    id: str  # text, so "020" is not "20"; empty in a sitemap
    url: str  # absolute, without a fragment
    date: str  # one spelling for one moment; empty when none is given
    is_page: bool


class Template(NamedTuple):
    id: str
    name: str
    date: str


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[Entry, ...]
    templates: tuple[Template, ...] = ()
    warnings: tuple[str, ...] = ()  # whole sentences for the user
    complete: bool = True  # a listing that was read only in part removes nothing
    is_feed: bool = False  # it names only the latest pages
    address: str = field(default="", compare=False)  # where it came from, after redirects


_MOST_DATES = 8


def looks_like_page(url: str) -> bool:
    media_type = media_type_for(url)
    return not media_type or is_page(media_type)


def spellings(url: str) -> set[str]:
    """The host of an address, with and without www."""
    bare = host_of(url).removeprefix("www.")
    return {bare, f"www.{bare}"} if re.search(r"\.[a-z]", bare) else {host_of(url)}


def add_entry(entries: dict[str, Entry], entry: Entry) -> bool:
    """False if the address is there already. It then keeps both dates, so that a change in either counts."""
    known = entries.setdefault(entry.url, entry)
    if known.date != entry.date:
        dates = {*known.date.split(" + "), entry.date} - {""}
        entries[entry.url] = known._replace(date=" + ".join(sorted(dates)[-_MOST_DATES:]))
    return known is entry
