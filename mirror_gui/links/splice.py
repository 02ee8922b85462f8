"""Puts new text into a file's bytes and leaves all the others as they are."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from mirror_gui.links.charsets import decode, encode, is_wide, marked_encoding
from mirror_gui.links.scan.records import Link, Syntax

_SAFE_ANYWHERE = re.compile(r"[A-Za-z0-9_./%#:?+~@!$*;=-]*")
_REFERENCES = {"&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;"}


def _reference(found: re.Match[str]) -> str:
    return _REFERENCES.get(found[0]) or f"&#{ord(found[0])};"


def _percent(found: re.Match[str]) -> str:
    return quote(found[0], safe="")


def _backslash(found: re.Match[str]) -> str:
    return "\\" + found[0] if found[0] in "\\() " else f"\\{ord(found[0]):06x} "


_ESCAPES = {
    Syntax.QUOTED: (re.compile(r"""[&"'<]"""), _reference),
    Syntax.UNQUOTED: (re.compile(r"""[&"'<>`\t\n\f\r ]"""), _reference),
    Syntax.CSS: (re.compile(r"""[\\()"'<>\x00-\x20]"""), _backslash),
    Syntax.SRCSET: (re.compile(r"[\t\n\f\r ]|^,|,\Z"), _percent),
    Syntax.REFRESH: (re.compile(r"""["']"""), _percent),
}


def escape(link: Link, text: str, encoding: str) -> bytes:
    """The bytes that make a link read as `text`, where it stands."""
    if not _SAFE_ANYWHERE.fullmatch(text):
        text = re.sub(r"[^\x00-\x7f]", lambda found: _writable(found[0], encoding), text)
        for syntax in link.context:
            pattern, replacement = _ESCAPES[syntax]
            text = pattern.sub(replacement, text)
    return encode(text, encoding)


def _writable(character: str, encoding: str) -> str:
    if decode(encode(character, encoding, "replace"), encoding) == character:
        return character
    return quote(character, errors="surrogateescape")


def splice(data: bytes, edits: Iterable[tuple[int, int, bytes]]) -> bytes:
    """Apply (start, end, new bytes) edits, given in any order. With none, the same object comes back."""
    pieces: list[bytes] = []
    done = 0
    for start, end, new in sorted(edits):
        if not done <= start <= end <= len(data):
            raise ValueError(f"The edit of bytes {start} to {end} overlaps another or leaves the file")
        pieces += data[done:start], new
        done = end
    return b"".join([*pieces, data[done:]]) if pieces else data


def line_of(data: bytes, offset: int) -> int:
    """The line, counted from 1, that holds this byte."""
    if is_wide(encoding := marked_encoding(data)):
        data = decode(data[:offset], encoding).encode()
        offset = len(data)
    return 1 + data.count(b"\n", 0, offset) + data.count(b"\r", 0, offset) - data.count(b"\r\n", 0, offset)
