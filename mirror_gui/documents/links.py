"""Finds the links in a PDF or an Office file.

Every plan asks this of every document, so it lays out no page and unpacks only the parts that hold links.
"""

import html
import mmap
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

_MOST_UNPACKED = 64 * 2**20
_PDF_KEY = re.compile(
    rb"/(?:(URI|U?F)\s*+(?:\(((?:[^()\\]|\\.|\([^()]*+\))*+)\)|<([\s0-9a-fA-F]++)>|(\d+\s+\d+)\s+R)"
    rb"|(ObjStm)\b|(Encrypt)\s*+[\d<])",
    re.DOTALL,
)
_PDF_STRING = re.compile(rb"\s*+(?:\(((?:[^()\\]|\\.|\([^()]*+\))*+)\)|<([\s0-9a-fA-F]++)>)", re.DOTALL)
_PDF_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|\r\n?|\n|(.))", re.DOTALL)
_STREAM = re.compile(rb"stream\r?\n?")
_IN_XML = re.compile(
    rb"""<Relationship\b(?=[^<>]*TargetMode=["']External)[^<>]*?\sTarget=(["'])(.*?)\1"""
    rb"""|xlink:href=(")(.*?)"|HYPERLINK[ (]+("|&quot;)(.*?)\5"""
)
_CHUNK = 65_536


class _Closed(Exception):
    """Some links may be out of reach."""


def links_in(file: Path) -> list[str] | None:
    """The addresses as they are written. None for a file that is locked, damaged or of an older format."""
    try:
        with file.open("rb") as stream:
            start = stream.read(1024)
            if start.startswith(b"PK"):
                with zipfile.ZipFile(stream) as package:
                    return list(dict.fromkeys(_package_links(package)))
            if b"%PDF-" in start:
                with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    return list(dict.fromkeys(_pdf_links(data)))
    except (_Closed, OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None
    return None if start else []


def _package_links(package: zipfile.ZipFile) -> Iterator[str]:
    parts = [each for each in package.infolist() if each.filename.endswith((".rels", ".xml"))]
    is_open_document = "content.xml" in package.namelist()
    if sum(each.file_size for each in parts) > _MOST_UNPACKED or not (
        is_open_document or "[Content_Types].xml" in package.namelist()
    ):
        raise _Closed
    for part in parts:
        for found in _IN_XML.finditer(package.read(part)):
            text = html.unescape(found[found.lastindex or 0].decode(errors="replace"))
            # OpenDocument takes the file for a folder, so only what climbs out of it is a link.
            if not is_open_document or text.startswith(("../", "/")) or ":" in text:
                yield text.removeprefix("../") if is_open_document else text


def _pdf_links(data: bytes | mmap.mmap, is_packed: bool = False) -> Iterator[str]:
    position = 0
    while found := _PDF_KEY.search(data, position):
        key, literal, digits, number, packed, locked = found.groups()
        position = found.end()
        if locked:
            raise _Closed
        if packed and not is_packed:
            yield from _pdf_links(_unpacked(data, position), True)
        elif number and key == b"URI":
            yield _pdf_object(data, number)
        elif key and not number and (text := _pdf_text(literal, digits)).isprintable():
            yield text


def _pdf_object(data: bytes | mmap.mmap, number: bytes) -> str:
    start = re.search(rb"(?<!\d)%b\s+obj" % number, data)
    if not (start and (found := _PDF_STRING.match(data, start.end()))):
        raise _Closed
    return _pdf_text(*found.groups())


def _pdf_text(literal: bytes | None, digits: bytes | None) -> str:
    if literal is None:
        digits = b"".join((digits or b"").split())
        raw = bytes.fromhex((digits + b"0" * (len(digits) % 2)).decode())
    else:
        raw = _PDF_ESCAPE.sub(
            lambda each: bytes([int(each[1], 8) % 256]) if each[1] else each[2] or b"", literal
        )
    return raw.decode("utf-16" if raw.startswith(b"\xfe\xff") else "utf-8", "replace")


def _unpacked(data: bytes | mmap.mmap, position: int) -> bytes:
    """The objects in the stream that begins next."""
    if not (stream := _STREAM.search(data, position)):
        raise _Closed
    if b"/Filter" not in data[max(0, position - 200) : stream.start()]:
        return b""  # they are plain, and are found where they stand
    inflater, objects = zlib.decompressobj(), b""
    for start in range(stream.end(), len(data), _CHUNK):
        objects += inflater.decompress(data[start : start + _CHUNK])
        if inflater.eof:
            return objects
        if len(objects) > _MOST_UNPACKED:
            break
    raise _Closed
