"""The real media type of a reply whose header gives none, or one that says nothing."""

import codecs
import re

from mirror_gui.links.media import is_page, media_type_for

UNKNOWN_TYPE = "application/octet-stream"

_MISSING = frozenset({"", "unknown/unknown", "application/unknown"})
_GENERIC = _MISSING | {
    UNKNOWN_TYPE,
    "binary/octet-stream",
    "application/binary",
    "application/download",
    "application/x-download",
    "application/force-download",
}
_SIGNATURES = [
    (re.compile(start, re.DOTALL), media_type)
    for start, media_type in (
        (rb"%PDF-", "application/pdf"),
        (rb"\x89PNG\r\n", "image/png"),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF....WEBP", "image/webp"),
        (rb"....ftypavif", "image/avif"),
        (rb"....ftyp(?:isom|mp4)", "video/mp4"),
        (rb"wOFF", "font/woff"),
        (rb"wOF2", "font/woff2"),
    )
]
_PROLOGUE = rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+"
_HTML_TAGS = rb"!doctype\s+html|html|head|body|title|meta|link|script|style|iframe|table|div|h1|p|a|br"
_HTML = re.compile(_PROLOGUE + rb"<(?:" + _HTML_TAGS + rb")[\s>]", re.IGNORECASE | re.DOTALL)
_SVG = re.compile(_PROLOGUE + rb"(?:<!DOCTYPE svg|<svg[\s>])", re.DOTALL)
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_START_BYTES = 1024


def media_type_of(declared: str, start: bytes, url: str, filename: str, *, is_attachment: bool) -> str:
    """As in a browser, only a reply with no type at all can turn out to be a page."""
    if declared not in _GENERIC:
        return declared
    start = start[:_START_BYTES]
    named = (media_type_for(filename) if filename else "") or media_type_for(url)
    if named and not is_page(named):
        return named
    for signature, media_type in _SIGNATURES:
        if signature.match(start):
            return media_type
    if _SVG.match(start):
        return "image/svg+xml"
    may_be_page = declared in _MISSING and not is_attachment
    if may_be_page and (_HTML.match(start) or (named and start.lstrip().startswith(b"<"))):
        return "text/html"
    return UNKNOWN_TYPE


def looks_like_text(start: bytes) -> bool:
    """Strict, as it decides whether bytes that are labelled as compressed may be saved as they are."""
    start = start[:_START_BYTES]
    if _BINARY.search(start):
        return False
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return bool(_HTML.match(start))
    return True
