"""A file's bytes as the scanners see them.

The scanners match ASCII syntax in `view`, where nothing else can pass for it: not half of a Shift_JIS or
UTF-16 character, nor server code. They read text and report offsets through the source.
"""

import re
from bisect import bisect_right
from html import unescape
from html.entities import html5

from mirror_gui.links.charsets import decode, is_wide
from mirror_gui.links.scan.records import Span, Syntax

_NOT_ASCII = b"\x80"
_SERVER_CODE = b"\x01"
_DOUBLE_BYTES = rb"(?:[\x81-\xfe][\x30-\x39\x40-\xfe])+"
_MULTIBYTE_RUNS = {
    "shift_jis": re.compile(rb"(?:[\x81-\x9f\xe0-\xfc][\x40-\xfc])+"),
    "iso-2022-jp": re.compile(rb"\x1b(?:\$[@B]|\(I)[^\x1b]*(?:\x1b\([BJ])?"),
    **dict.fromkeys(("big5", "gbk", "gb18030", "euc-kr"), re.compile(_DOUBLE_BYTES)),
}
_HIGH_BIT_UNLESS_ZERO = bytes([0] + [0x80] * 255)
_REFERENCE = re.compile(r"&(?:#[0-9]{1,32};?|#[xX][0-9a-fA-F]{1,32};?|[A-Za-z][A-Za-z0-9]{0,31}[;=]?)")
_REFERENCE_BYTES = re.compile(_REFERENCE.pattern.encode())
_SYNTAX_CHARACTER = re.compile(r"[\t\n\f\r -~]")
_CODE_HINTS = re.compile(rb"\?(?<=<\?)"), re.compile(rb"%(?<=<%)")  # quicker, as "<" is everywhere
_CODE_START = re.compile(rb"<\?(?!xml)|<%")


class Source:
    """A whole file."""

    context: tuple[Syntax, ...] = ()

    def __init__(self, data: bytes, encoding: str, server_code: bool = False):
        self._data = data
        self._encoding = encoding
        self._unit = 2 if is_wide(encoding) else 1
        view = _ascii_view(data, encoding)
        self.view = _without_server_code(view) if server_code else view
        self.is_direct = self._unit == 1  # offsets in the view are offsets in the file

    def text(self, start: int, end: int) -> str:
        return decode(self._data[start * self._unit : end * self._unit], self._encoding)

    def span(self, start: int, end: int) -> Span:
        return start * self._unit, end * self._unit


class Escaped(Source):
    """Part of another source, such as an attribute's value, with its character references decoded."""

    def __init__(self, parent: Source, start: int, end: int, syntax: Syntax):
        self._parent = parent
        self.context = (syntax, *parent.context)
        self.is_direct = False
        self._own_offsets, self._parent_offsets = [0], [start]
        pieces: list[bytes] = []
        done = start
        for found in _REFERENCE_BYTES.finditer(parent.view, start, end):
            meaning = _meaning(found[0].decode())
            if meaning is not None:
                stand_in = meaning.encode() if _SYNTAX_CHARACTER.fullmatch(meaning) else _NOT_ASCII
                pieces += parent.view[done : found.start()], stand_in
                self._own_offsets.append(self._own_offsets[-1] + found.start() - done + 1)
                self._parent_offsets.append(done := found.end())
        self.view = b"".join([*pieces, parent.view[done:end]])

    def text(self, start: int, end: int) -> str:
        return unescape_attribute(self._parent.text(self._outer(start), self._outer(end)))

    def span(self, start: int, end: int) -> Span:
        return self._parent.span(self._outer(start), self._outer(end))

    def _outer(self, offset: int) -> int:
        piece = bisect_right(self._own_offsets, offset) - 1
        return self._parent_offsets[piece] + offset - self._own_offsets[piece]


def unescape_attribute(value: str) -> str:
    """Decodes an attribute's references. Unlike html.unescape, it leaves "&copy=2" as browsers do."""
    return _REFERENCE.sub(lambda found: _meaning(found[0]) or found[0], value) if "&" in value else value


def _meaning(reference: str) -> str | None:
    if reference[1] != "#":
        return html5.get(reference[1:])
    # html.unescape drops control characters and noncharacters, which browsers keep.
    digits = reference[2:].rstrip(";").lower()
    return unescape(reference) or chr(int(digits[1:], 16) if digits[0] == "x" else int(digits))


def _ascii_view(data: bytes, encoding: str) -> bytes:
    if is_wide(encoding):
        size = len(data) // 2
        low, high = data[0 : size * 2 : 2], data[1 : size * 2 : 2]
        if encoding == "utf-16be":
            low, high = high, low
        return (int.from_bytes(low) | int.from_bytes(high.translate(_HIGH_BIT_UNLESS_ZERO))).to_bytes(size)
    runs = _MULTIBYTE_RUNS.get(encoding)
    return runs.sub(lambda run: _NOT_ASCII * len(run[0]), data) if runs else data


def _without_server_code(view: bytes) -> bytes:
    if not any(hint.search(view) for hint in _CODE_HINTS):
        return view
    last_close = {b"?>": view.rfind(b"?>"), b"%>": view.rfind(b"%>")}
    pieces: list[bytes] = []
    done = position = 0
    while opening := _CODE_START.search(view, position):
        close, position = opening[0][1:] + b">", opening.end()
        if last_close[close] >= position:
            position = view.index(close, position) + 2
        elif view.startswith((b"php", b"="), position) and close == b"?>":
            position = len(view)  # PHP may run to the end of the file
        else:
            continue
        pieces += view[done : opening.start()], _SERVER_CODE * (position - opening.start())
        done = position
    return b"".join([*pieces, view[done:]]) if pieces else view
