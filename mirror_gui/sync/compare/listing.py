"""What a castlist or a sitemap says, in one form."""

import re

from mirror_gui.links.addresses import host_of
from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.model.listing import Entry

_MOST_DATES = 8


def looks_like_page(url: str) -> bool:
    media_type = media_type_for(url)
    return not media_type or is_page(media_type)


def spellings(url: str) -> set[str]:
    """The host of an address, with and without www."""
    bare = host_of(url).removeprefix("www.")
    return {bare, f"www.{bare}"} if re.search(r"\.[a-z]", bare) else {host_of(url)}


def add_entry(entries: dict[str, Entry], entry: Entry) -> bool:
    """Adds an entry. Returns False for a known address, which keeps both dates so that either counts."""
    known = entries.setdefault(entry.url, entry)
    if known.date != entry.date:
        dates = {*known.date.split(" + "), entry.date} - {""}
        entries[entry.url] = known._replace(date=" + ".join(sorted(dates)[-_MOST_DATES:]))
    return known is entry
