"""A hash that stays the same while a file differs only in what a server makes up for each request.

A missed edit is worse than a needless write, so each rule here is narrow.
"""

import hashlib
import re
from collections.abc import Iterator

from mirror_gui.links.addresses import is_stamp
from mirror_gui.links.media import CSS, HTML, has_links, media_type_for, plain_type
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Link, Span
from mirror_gui.links.scan.scanner import scan
from mirror_gui.links.scan.source import Source
from mirror_gui.links.scan.tokenizer import Comment, Tag, keyword, plain_attributes, tag_pattern, walk

_TOKEN_NAME = (
    rb"(?:[\w.:$-]{0,40}(?:(?<!an)nonce|csrf|xsrf)[\w.-]{0,40}|_token|authenticity_token|form_(?:build_id|key|token)"
    rb"|__requestverificationtoken\w{0,60}|__viewstate\w{0,20}|__eventvalidation|__requestdigest)"
)
_IS_TOKEN = re.compile(_TOKEN_NAME, re.I).fullmatch
_TAGS = tag_pattern(plain_attributes(rb"name|nonce|data-"))
# A token has a digit or is hexadecimal, which keeps messages such as "nonce_error": "Expired" in the hash.
_SCRIPT_TOKEN = re.compile(
    rb"""(?:(?<!an)nonce|csrf|xsrf)(?:[_-]?token)?["']?\s{0,9}[:=]\s{0,9}(["'])"""
    rb"((?=[a-z+/=_-]*+\d|[a-f]++\1)[\w+/=-]{6,}+)\1",
    re.I,
)
_ONE_TIME_PARAMETER = re.compile(rb"(?:_wpnonce|_?(?:ajax_)?nonce|_?csrf(?:_?token)?)=", re.I)
_PARAMETER = re.compile(rb"(?:\?|&(?:amp;|#0*38;)?)([^&#]*+)")
_CONDITIONAL = re.compile(rb"<!--\s*+(?:\[if\b|<!\[endif|\[endif)", re.I)
_LEADING_COMMENT = re.compile(rb'(?:\xef\xbb\xbf|@charset "[^"]*+";|\s++|(?!))*+(/\*.*?\*/)', re.S)
_TIME = re.compile(rb"\d\d:\d\d|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d\d|\d{10}")
_STATIC_TYPES = ("text/css", "text/javascript", "image/", "font/")


def comparison_hash(data: bytes, media_type: str) -> str:
    media_type = plain_type(media_type)
    if not has_links(media_type):
        return hashlib.sha256(data).hexdigest()
    found = scan(data, media_type, server_code=False)
    source = Source(data, found.encoding)
    spans = _css_spans(source.view) if media_type == CSS else _markup_spans(source.view, media_type != HTML)
    masked = [source.span(*span) for span in spans]
    masked += [span for link in found.links if "?" in link.text for span in _stamp_spans(data, link)]
    pieces, done = [], 0
    for start, end in sorted(masked):
        pieces.append(data[done:start])
        done = max(done, end)
    # Caches append their comment on a line of its own.
    return hashlib.sha256(b"".join([*pieces, data[done:]]).strip()).hexdigest()


def _css_spans(view: bytes) -> Iterator[Span]:
    position = 0
    while comment := _LEADING_COMMENT.match(view, position):
        position = comment.end()
        if _TIME.search(comment[1]):
            yield comment.span(1)


def _markup_spans(view: bytes, is_xml: bool) -> Iterator[Span]:
    for token in walk(view, _TAGS, is_xml):
        if isinstance(token, Comment) and not _CONDITIONAL.match(view, token.start):
            yield token.start, token.end
        elif isinstance(token, Tag):
            yield from _tag_spans(view, token)


def _tag_spans(view: bytes, tag: Tag) -> Iterator[Span]:
    holder = None
    if tag.name == b"meta":
        holder = b"content"
    elif tag.name == b"input" and keyword(view, tag, b"type") == b"hidden":
        holder = b"value"
    for name, attribute in tag.attributes.items():
        if _IS_TOKEN(keyword(view, tag, b"name") if name == holder else name):
            yield attribute.start, attribute.end
    if tag.name == b"script":
        yield from (found.span(2) for found in _SCRIPT_TOKEN.finditer(view, tag.end, tag.content_end))


def _stamp_spans(data: bytes, link: Link) -> Iterator[Span]:
    """The version stamps in a link's query. In a link that the reader follows, a version counts."""
    is_static = media_type_for(link.text.partition("?")[0]).startswith(_STATIC_TYPES)
    is_needed = link.role in (Role.EMBED, Role.INLINE)
    query = data.find(b"?", link.start, link.end)
    for found in _PARAMETER.finditer(data, query, link.end) if query >= 0 else ():
        is_version = found[1].startswith(b"ver=")
        if (
            _ONE_TIME_PARAMETER.match(found[1])
            or (is_version and (is_needed or is_static))
            or (is_needed and is_static and is_stamp(found[1].decode("latin-1")))
        ):
            yield found.span(1)
