"""Undoes Content-Encoding piece by piece, so that memory stays small whatever a reply grows to."""

import zlib
from collections.abc import Iterator
from itertools import chain

from mirror_gui.sync.fetch.messages import Fault
from mirror_gui.sync.fetch.sniffing import looks_like_text
from mirror_gui.sync.fetch.trouble import Trouble

OFFERED = "gzip, deflate"
GZIP_START = b"\x1f\x8b"

_PIECE_BYTES = 256 * 1024
_GZIP, _ZLIB, _RAW = 31, 15, -15  # zlib's names for the three wrappings
_REAL_CODINGS = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress"})
_MOST_CODINGS = 3


def codings_in(header: str) -> list[str]:
    """Leaves out "identity" and the charsets and such that servers put here by mistake."""
    return [name for word in header.lower().split(",") if (name := word.strip()) in _REAL_CODINGS]


def decoded(pieces: Iterator[bytes], codings: list[str], *, is_gzip_file: bool) -> Iterator[bytes]:
    """The first piece must be the whole reply or long enough to recognise."""
    if len(codings) > _MOST_CODINGS:
        raise Trouble(Fault.UNREADABLE, f"Compressed {len(codings)} times over")
    for coding in reversed(codings):
        pieces = _undone(pieces, coding, is_gzip_file)
    return pieces


def _undone(pieces: Iterator[bytes], coding: str, is_gzip_file: bool) -> Iterator[bytes]:
    first = next(pieces, b"")
    pieces = chain([first], pieces)
    wrapping = _wrapping_of(first, coding)
    # Some servers label a .tar.gz as gzip-encoded although that is the file itself.
    if wrapping == _GZIP and is_gzip_file and not (_peek(first, _GZIP) or b"").startswith(GZIP_START):
        wrapping = None
    return pieces if wrapping is None else _inflated(pieces, wrapping)


def _wrapping_of(start: bytes, coding: str) -> int | None:
    """None when the label is wrong and nothing is compressed."""
    if not start:
        return None
    if GZIP_START.startswith(start[:2]):
        return _GZIP
    if start[0] & 0x0F == 8 and int.from_bytes(start[:2]) % 31 == 0 and _peek(start, _ZLIB) is not None:
        return _ZLIB
    if coding in ("gzip", "x-gzip") or looks_like_text(start):  # real gzip always announces itself
        return None
    if coding == "deflate":
        return _RAW
    raise Trouble(Fault.UNREADABLE, f"Content-Encoding: {coding}")


def _peek(data: bytes, wrapping: int) -> bytes | None:
    try:
        return zlib.decompressobj(wrapping).decompress(data, 4096)
    except zlib.error:
        return None


def _inflated(pieces: Iterator[bytes], wrapping: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(wrapping)
    for data in pieces:
        while data:
            if inflater.eof:
                if wrapping != _GZIP or not GZIP_START.startswith(data[:2]):
                    return  # such as a comment that a cache appended; browsers ignore it too
                inflater = zlib.decompressobj(wrapping)
            while True:
                try:
                    piece = inflater.decompress(data, _PIECE_BYTES)
                except zlib.error:
                    raise Trouble(Fault.UNREADABLE, "The compressed data is damaged") from None
                if piece:
                    yield piece
                data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                if inflater.eof or len(piece) < _PIECE_BYTES:
                    break
    if not inflater.eof:
        raise Trouble(Fault.CUT_SHORT, "The compressed data ends early")
