"""Makes a file name its own encoding, since on a disk no HTTP header does it."""

import re

from mirror_gui.links import charsets
from mirror_gui.links.media import CSS, HTML
from mirror_gui.links.scan.records import Edit, Scan

BROWSERS_LOOK_AT = 1024  # bytes
# A <meta> ahead of the doctype would change how the page is laid out.
_PROLOGUE = re.compile(
    rb"(?:(?:\s++|<!--.*?-->|(?!))*+"
    rb"""<(?:\?xml[^>]*+|!doctype[^>]*+|(?:html|head)(?=[\s>])(?:[^>"']++|"[^"]*+"|'[^']*+'|(?!))*+)>|(?!))*+""",
    re.I | re.S,
)
_MARK = re.compile(rb"\xef\xbb\xbf|\xff(?=\s*+<)")  # a byte order mark; the second is UTF-16's, in a view
_XML_VERSION = re.compile(rb"""<\?xml\s+version\s*=\s*["'][^"']*["']""")


def declaration_edits(data: bytes, media_type: str, charset: str, scan: Scan) -> list[Edit]:
    if charsets.marked_encoding(data):
        return []
    if charsets.is_wide(scan.encoding):
        return [Edit(0, 0, charsets.BYTE_ORDER_MARKS[scan.encoding])]
    is_stated = bool(charsets.encoding_named(charset))
    if media_type == HTML:
        return _page_edits(data, is_stated, scan)
    if not is_stated:
        return []
    name = scan.encoding.encode()
    if label := charsets.leading_label(data, media_type == CSS):
        is_right = charsets.declared_encoding(label[1].decode("latin-1")) == scan.encoding
        return [] if is_right else [Edit(*label.span(1), name)]
    if _reads_as_ascii(data):
        return []
    if media_type == CSS:
        return [Edit(0, 0, b'@charset "%b";' % name)]
    if scan.encoding == charsets.UTF8:
        return []
    if version := _XML_VERSION.match(data):
        return [Edit(version.end(), version.end(), b' encoding="%b"' % name)]
    return [Edit(0, 0, b'<?xml version="1.0" encoding="%b"?>' % name)]


def start_of_head(view: bytes) -> int:
    """The earliest place where an element may be added."""
    mark = _MARK.match(view)
    start = mark.end() if mark else 0
    prologue = _PROLOGUE.match(view, start)
    return prologue.end() if prologue else start


def _page_edits(data: bytes, is_stated: bool, scan: Scan) -> list[Edit]:
    name = scan.encoding.encode()
    wrong = [span for span, label in scan.labels if charsets.declared_encoding(label) != scan.encoding]
    is_stated = is_stated or len(wrong) < len(scan.labels)
    if not is_stated and scan.encoding != charsets.UTF8:
        return []  # only our guess, and the browser's is better
    if not is_stated and _reads_as_ascii(data):
        return []
    edits = [Edit(start, end, name) for start, end in wrong]
    if scan.labels and scan.labels[0][0][1] < BROWSERS_LOOK_AT:
        return edits
    if _reads_as_ascii(data) and not scan.loads_text:
        return edits
    position = start_of_head(data)
    meta = b'<meta charset="%b">' % name
    if position + len(meta) > BROWSERS_LOOK_AT and scan.encoding == charsets.UTF8:
        return [*edits, Edit(0, 0, charsets.BYTE_ORDER_MARKS[charsets.UTF8])]
    return [*edits, Edit(position, position, meta)]


def _reads_as_ascii(data: bytes) -> bool:
    return data.isascii() and b"\x1b" not in data  # ISO-2022-JP switches alphabets with this byte
