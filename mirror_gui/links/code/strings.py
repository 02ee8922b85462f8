"""What PHP's and JavaScript's strings have in common: paths, addresses, and the markup that they print."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from mirror_gui.links import charsets
from mirror_gui.links.code.references import UNKNOWN, Part, Piece, Reference, Use
from mirror_gui.links.scan.html import scan_markup
from mirror_gui.links.scan.source import Source

_ENDINGS = (
    "s?html?|xhtml|php|phtml|inc|tpl|aspx?|jsp|css|m?js|json|xml|txt|csv|ini|svg|png|jpe?g|gif|webp|avif|ico"
    "|pdf|docx?|xlsx?|pptx?|zip|mp[34]|webm|ogg|wav|vtt|woff2?|ttf|wasm"
)
FILE_ENDING = rb"\.(?:%b)(?=[\"'`?#\\])" % _ENDINGS.encode()
MARKUP_HINT = rb"(?:href|src|action)\s?="
_FILE_ENDING = re.compile(FILE_ENDING)
_MARKUP_HINT = re.compile(MARKUP_HINT.decode() + r"|url\(|srcset=", re.IGNORECASE)
_HAS_ENDING = re.compile(rf"\.(?:{_ENDINGS})\Z", re.IGNORECASE)
_PATH = re.compile(r"(?:https?:)?[\w./\\%~@+,() -]{0,300}")
_QUOTED_BEFORE = re.compile(rb"""([\w./\\%~@+:\x80-\xff-]+)["'`]""")  # matched backwards
_PLACEHOLDER = re.compile(r"(%(?:\d\$)?[sd](?![0-9a-fA-F])|\{\{.*?\}\}|<%.*?%>)")
_NO_FILE = re.compile(r"#|(?!https?:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)
SERVER_CODE = re.compile(rb"\x01+")  # as a source's view shows it
_COMPUTED = b"<?=?>"


def literal(data: bytes, start: int, end: int) -> Piece:
    """The text that stands between two offsets, which holds no escape."""
    try:
        return Piece(Part.TEXT, data[start:end].decode(), start, end)
    except UnicodeDecodeError:  # one character for each byte, so that offsets within it stay right
        return Piece(Part.TEXT, data[start:end].decode("ascii", "replace").replace("\ufffd", "*"), start, end)


def text_pieces(view: bytes, start: int, end: int) -> Iterator[Piece]:
    """The text of a string, in which the server may fill something in."""
    for code in SERVER_CODE.finditer(view, start, end):
        if code.start() > start:
            yield literal(view, start, code.start())
        yield UNKNOWN
        start = code.end()
    if end > start:
        yield literal(view, start, end)


def has_file_ending(text: str) -> bool:
    return _HAS_ENDING.search(text) is not None


def may_name_a_file(pieces: Sequence[Piece]) -> bool:
    texts = [piece.text for piece in pieces if piece.part is Part.TEXT]
    is_suggestive = any(has_file_ending(text) or ("/" in text and text.strip("./")) for text in texts)
    return is_suggestive and all(map(_PATH.fullmatch, texts))


def without_query(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """An address up to its query or fragment."""
    for number, piece in enumerate(pieces):
        if piece.part is Part.TEXT and (mark := re.search("[?#]", piece.text)):
            return (*pieces[:number], *[cut(piece, 0, mark.start())] * bool(mark.start()))
    return tuple(pieces)


def cut(piece: Piece, start: int, end: int) -> Piece:
    """The characters of a text from `start` to `end`."""
    text = piece.text[start:end]
    if not piece.is_editable:
        return Piece(Part.TEXT, text)
    first = piece.start + len(piece.text[:start].encode())
    return Piece(Part.TEXT, text, first, first + len(text.encode()))


def address(use: Use, start: int, end: int, pieces: Sequence[Piece], is_needed: bool) -> Iterator[Reference]:
    """The reference for an address, unless it can name no file. Only a plain one keeps its query."""
    head = without_query(pieces)
    texts = [piece.text for piece in head if piece.part is Part.TEXT]
    if any(texts) and not (head[0].part is Part.TEXT and _NO_FILE.match(head[0].text)):
        yield Reference(use, start, end, tuple(pieces) if len(pieces) == 1 else head, is_needed)


def holds_markup(pieces: Sequence[Piece]) -> bool:
    text = "".join(piece.text for piece in pieces if piece.part is Part.TEXT)
    return "<" in text and _MARKUP_HINT.search(text) is not None


def printed_links(pieces: Sequence[Piece], at: int, use: Use, is_needed: bool) -> Iterator[Reference]:
    """The links in the markup that these pieces make. `at` is where they stand in the file."""
    pieces = [part for piece in pieces for part in around(_PLACEHOLDER, piece)]
    chunks = [piece.text.encode() if piece.part is Part.TEXT else _COMPUTED for piece in pieces]
    offsets = [0, *accumulate(map(len, chunks))]
    markup = b"".join(chunks) + _COMPUTED + b"\"'>"  # a later statement may end the tag
    for link in scan_markup(Source(markup, charsets.UTF8, server_code=True), charsets.UTF8, False).links:
        parts: list[Piece] = []
        number = bisect_right(offsets, link.start) - 1
        while number < len(pieces) and offsets[number] < link.end:
            piece, chunk = pieces[number], chunks[number]
            if piece.part is Part.TEXT:
                first, last = (max(0, each - offsets[number]) for each in (link.start, link.end))
                piece = cut(piece, *(len(chunk[:each].decode(errors="ignore")) for each in (first, last)))
            parts += [piece] * bool(piece.text or piece.part is not Part.TEXT)
            number += 1
        parts += [UNKNOWN] * (link.end > offsets[-1])
        if placed := [part for part in parts if part.is_editable]:
            yield from address(use, placed[0].start, placed[-1].end, parts, is_needed)
        else:
            yield from address(use, at, at, parts, is_needed)


def quoted_paths(data: bytes, start: int, end: int) -> Iterator[Reference]:
    """The quoted names of files in text that is not parsed, such as JSON. They are never rewritten."""
    seen = set()
    for ending in _FILE_ENDING.finditer(data, start, end):
        before = _QUOTED_BEFORE.match(data[max(start, ending.start() - 200) : ending.start()][::-1])
        if before and (written := before[1][::-1] + ending[0]) not in seen:
            seen.add(written)
            piece = Piece(Part.TEXT, written.decode(errors="replace").replace("\\/", "/"))
            yield Reference(Use.OTHER, ending.end() - len(written), ending.end(), (piece,))


def around(placeholder: re.Pattern[str], piece: Piece) -> Iterator[Piece]:
    """A text with what printf, a template or glob() fills in marked as unknown."""
    if piece.part is not Part.TEXT:
        yield piece
        return
    done = 0
    for found in placeholder.finditer(piece.text):
        yield from (cut(piece, done, found.start()), UNKNOWN)
        done = found.end()
    yield cut(piece, done, len(piece.text))
