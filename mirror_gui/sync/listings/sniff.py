"""Tells by its content what an address gave: names and Content-Type headers are too often wrong."""

import re
from typing import Literal

from mirror_gui.sync.listings.decoding import text_of, unpacked

Kind = Literal["castlist", "sitemap", "page", "empty", "other"]

_START_BYTES = 256 * 1024
FEED_ROOTS = ("rss", "rdf", "feed")  # the sitemap protocol accepts RSS and Atom
_ROOTS: dict[str, Kind] = {"castlist": "castlist"}
_ROOTS |= dict.fromkeys(("urlset", "sitemapindex", *FEED_ROOTS), "sitemap")
_PROLOGUE = r"(?:\s++|<\?[^>]*+>|<!--.*?-->|<!doctype[^>\[]*+(?:\[.*?\]\s*+)?>)*+"
_ELEMENT = r"<(?P<tag>(?:[\w.-]++:)?(?P<name>[\w.-]++))"
_FIRST_ELEMENT = re.compile(_PROLOGUE + _ELEMENT, re.IGNORECASE | re.DOTALL)
_DECLARATION = re.compile(r"<\?xml\s", re.IGNORECASE)
_WHOLE_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_PAGE_PART = re.compile(
    r"<(?:a|b|br|center|div|form|frameset|h[1-6]|img|link|main|meta|p|pre|script|table|title|ul)[\s/>]",
    re.IGNORECASE,
)
_ADDRESS_LINE = re.compile(r"\s*+https?://\S++[ \t]*+(?:[\r\n]|\Z)", re.IGNORECASE)


def sniff(data: bytes) -> Kind:
    start, _ = unpacked(data, _START_BYTES)
    text = text_of(start[:_START_BYTES])
    return "other" if len(start) > _START_BYTES and not text.strip() else kind_of(text)


def kind_of(text: str) -> Kind:
    if not text or text.isspace():
        return "empty"
    if root := find_root(text):
        return _ROOTS[root["name"].lower()]
    start = text[:_START_BYTES]
    if _ADDRESS_LINE.match(start):
        return "sitemap"  # the plain form: one address on each line
    first = _FIRST_ELEMENT.match(start)
    name = first["name"].lower() if first else ""
    if name != "html" and (name == "svg" or _DECLARATION.match(start.lstrip())):
        return "other"
    if start.lstrip().startswith(("%PDF", "{", "PK")):
        return "other"
    return "page" if _WHOLE_PAGE.search(start) or _PAGE_PART.search(start) else "other"


def find_root(text: str) -> re.Match[str] | None:
    """The root element of a castlist or sitemap. The match starts above 0 if a notice stands before it."""
    starts = [0]
    declaration = _DECLARATION.search(text, 0, _START_BYTES)
    if declaration and not _WHOLE_PAGE.search(text, 0, declaration.start()):
        starts.append(declaration.start())
    for start in starts:
        first = _FIRST_ELEMENT.match(text, start, start + _START_BYTES)
        if first and first["name"].lower() in _ROOTS:
            return first
    return None
