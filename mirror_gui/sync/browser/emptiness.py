"""Whether pages look as if scripts had yet to build them."""

import re

from mirror_gui.links.text import visible_text
from mirror_gui.store.content import ContentLost
from mirror_gui.store.site_store import SiteStore

_SAMPLE = 12
_LARGEST_BYTES = 300_000
_MOST_LETTERS = 80  # "Loading…", or a request to turn JavaScript on
_SCRIPT = re.compile(rb"<script\b", re.I)
_CONTENT = re.compile(rb"<(?:img|video|frame|iframe|object|embed)\b|http-equiv=.?refresh", re.I)
_LINK = re.compile(rb"<a\s[^<>]*href", re.I)
_UNSEEN = re.compile(rb"<(script|noscript)\b.*?(?:</\1|\Z)", re.I | re.S)
_FIRST_PAGES = f"""SELECT original, charset, size FROM nodes
    WHERE status = 'saved' AND media_type = 'text/html' AND original != '' ORDER BY id LIMIT {_SAMPLE}"""


def has_scripts(data: bytes) -> bool:
    return _SCRIPT.search(data) is not None


def looks_empty(data: bytes, charset: str = "") -> bool:
    if not has_scripts(data):
        return False
    shown = _UNSEEN.sub(b"", data)
    if _CONTENT.search(shown) or len(_LINK.findall(shown)) > 1:
        return False
    return len(visible_text(data, charset)) <= _MOST_LETTERS


def most_pages_look_empty(store: SiteStore) -> bool:
    """Judged by the pages that were found first."""
    pages = store.database.execute(_FIRST_PAGES).fetchall()
    try:
        empty = sum(
            size <= _LARGEST_BYTES and looks_empty(store.content.read(digest), charset)
            for digest, charset, size in pages
        )
    except ContentLost:
        return False
    return bool(empty * 2 > len(pages))
