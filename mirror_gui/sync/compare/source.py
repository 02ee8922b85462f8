"""From the bytes of a castlist or sitemap to its text, or to an error that says what it is instead."""

import codecs
import gzip
import io
import json
import re
import zlib
from contextlib import suppress
from typing import Literal

import webencodings

from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import MirrorError
from mirror_gui.links.addresses import host_of, is_web, origin_of, path_of, resolve, split_fragment
from mirror_gui.words import named

MOST_BYTES = 64 * MEGABYTE  # also after unpacking; a castlist of 100,000 assets has about 15 MB

_MOST_GZIP_LAYERS = 2  # a .gz file that the server compressed once more
_DECLARED = re.compile(rb"""<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""", re.IGNORECASE)
# Not allowed in XML, yet they get in with pasted titles, included files and old editors.
_STRAY = "".join(map(chr, [*range(9), 11, 12, *range(14, 32), 0xFEFF]))
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}

Kind = Literal["castlist", "sitemap", "page", "empty", "other"]

_START_BYTES = 256 * 1024
FEED_ROOTS = ("rss", "rdf", "feed")  # the sitemap protocol accepts RSS and Atom
_ROOTS: dict[str, Kind] = {"castlist": "castlist"}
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

Noun = Literal["castlist", "sitemap"]

ASK_TO_MEND = "Ask whoever looks after the site to correct it, then sync again."
_TRY_AGAIN = "Sync again in a while. If it stays that way, tell whoever looks after the site."
_CHECK_ADDRESS = "Check the address by opening it in a browser."
_MOST_LINES_NAMED = 5
_MOST_QUOTED = 80
# An address whose path no URL parser would alter: no odd character, dot segment or second leading slash.
_PLAIN_ADDRESS = re.compile(r"(https?://[\w.:-]++|)((?:/[\w~-][\w~.-]*+)++/?)", re.ASCII)


def unpacked(data: bytes, most: int) -> tuple[bytes, bool]:
    """Undoes gzip, stopping soon after `most` bytes. Also says whether the packed data was whole."""
    is_whole = True
    for _ in range(_MOST_GZIP_LAYERS):
        if not data.startswith(b"\x1f\x8b"):
            break
        result = io.BytesIO()
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
                while result.tell() <= most and (piece := packed.read1(MEGABYTE // 16)):
                    result.write(piece)
        except (EOFError, OSError, zlib.error):
            is_whole = False
        data = result.getvalue()
    return data, is_whole


def text_of(data: bytes) -> str:
    """The text of a listing, without the control characters that XML forbids."""
    text = _decoded(data)
    for character in _STRAY:
        if character in text:
            text = text.replace(character, "")
    return text


def _decoded(data: bytes) -> str:
    """Decodes without guessing: a detector takes a few Windows-1252 letters for another code page."""
    utf = json.detect_encoding(data)  # by the byte order mark, or by the zeros of the first character
    if not utf.startswith("utf-8"):
        return data.decode(utf, "replace")
    with suppress(UnicodeDecodeError):
        # Text in an older encoding is almost never valid UTF-8, whereas declarations are often wrong.
        return codecs.getincrementaldecoder("utf-8")().decode(data)
    declared = _DECLARED.search(data, 0, 1024)
    known = webencodings.lookup(declared[1].decode()) if declared else None
    if known and not known.name.startswith("utf-") and utf != "utf-8-sig":
        return str(known.codec_info.decode(data, "replace")[0])
    return data.decode("utf-8", "surrogateescape").translate(_WINDOWS_1252)


_ROOTS |= dict.fromkeys(("urlset", "sitemapindex", *FEED_ROOTS), "sitemap")


def sniff(data: bytes) -> Kind:
    """Tells from its start what kind of file this is."""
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


class Source:
    """One castlist or sitemap that is being read: resolves its addresses, and words its errors."""

    def __init__(self, noun: Noun, address: str) -> None:
        self.noun = noun
        self.address = address
        self.title = f"The {noun} at {origin_of(address)}{path_of(address)}"  # a query may hold a token
        self.warnings: list[str] = []
        self.complete = True
        self._origins: dict[str, str | None] = {}
        self._host_starts = ("www.", host_of(address) + "/")

    def text_from(self, data: bytes) -> str:
        """Unpacks and decodes the file. Raises MirrorError unless it is of the expected kind."""
        data, is_whole = unpacked(data, MOST_BYTES)
        if len(data) > MOST_BYTES:
            raise self.too_large()
        if not is_whole:
            raise self.cut_short("The gzip data is incomplete or damaged")
        text = text_of(data)
        kind = kind_of(text)
        if kind == self.noun:
            return text
        if kind == "empty":
            raise self.error("is empty: the server sent nothing.", _TRY_AGAIN)
        if kind == "page":
            advice = "It may be an error or sign-in page. Open the address in a browser to see what it says."
            raise self.error(f"is really a web page (HTML), not a {self.noun}.", advice)
        if kind == "other" and _ends_before_its_root(text):
            raise self.cut_short("It ends before its first element")
        actual = f"not a {self.noun}" if kind == "other" else f"really a {kind}"
        raise self.error(f"is {actual}.", _CHECK_ADDRESS)

    def web_address(self, written: str) -> str | None:
        """An entry's absolute address, without a fragment; None if it is no web address."""
        if plain := _PLAIN_ADDRESS.fullmatch(written):  # parsing each one would take a third of the time
            start, path = plain.groups()
            if start not in self._origins:
                self._origins[start] = resolve(self.address, start + "/")
            origin = self._origins[start]
            return origin and origin[:-1] + path
        if written.startswith(self._host_starts) and "/" in written:
            written = "//" + written
        url = resolve(self.address, written)
        return split_fragment(url)[0] if url and is_web(url) else None

    def warn(self, what: str, lines: list[int], consequence: str) -> None:
        """Adds one warning for all the lines that share a flaw."""
        if lines := list(dict.fromkeys(lines)):
            numbers = named([str(line) for line in lines], _MOST_LINES_NAMED)
            where = f"line {numbers}" if len(lines) == 1 else f"lines {numbers}"
            self.warnings.append(f"{self.title} has {what} on {where}. {consequence}")

    def error(self, what: str, advice: str = ASK_TO_MEND, detail: str = "") -> MirrorError:
        return MirrorError(f"{self.title} {what}", advice, detail)

    def cut_short(self, detail: str) -> MirrorError:
        return self.error("is cut short: its end is missing.", _TRY_AGAIN, detail)

    def lists_nothing(self, things: str) -> MirrorError:
        return self.error(f"is empty: it lists no {things}.", _TRY_AGAIN)

    def too_large(self) -> MirrorError:
        advice = "Check the address. A site this large needs a sitemap index with several smaller sitemaps."
        return self.error(f"is larger than the limit of {MOST_BYTES // MEGABYTE} MB.", advice)


def quoted(value: str) -> str:
    return f"“{value[:_MOST_QUOTED]}…”" if len(value) > _MOST_QUOTED else f"“{value}”"


def _ends_before_its_root(text: str) -> bool:
    text = text.strip()
    if text.lower().startswith("<?xml"):
        text = text.partition(">")[2].strip()
    return not text or (text.startswith("<") and ">" not in text)
