"""Streams the body of a good reply to a file, decoding and hashing it on the way."""

import hashlib
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from mirror_gui.disk import MEGABYTE, appending_to, write_whole
from mirror_gui.fetch import headers as parse
from mirror_gui.fetch.errors import Trouble, trouble_from_error
from mirror_gui.fetch.messages import Downloaded, Request
from mirror_gui.fetch.scratch import Partial, Scratch, version_of
from mirror_gui.fetch.sniffing import looks_like_text, media_type_of
from mirror_gui.fetch.transport import Line
from mirror_gui.links.addresses import path_of
from mirror_gui.links.media import is_page
from mirror_gui.model.reasons import Fault

OFFERED = "gzip, deflate"
GZIP_START = b"\x1f\x8b"

_INFLATED_BYTES = 256 * 1024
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
                    piece = inflater.decompress(data, _INFLATED_BYTES)
                except zlib.error:
                    raise Trouble(Fault.UNREADABLE, "The compressed data is damaged") from None
                if piece:
                    yield piece
                data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                if inflater.eof or len(piece) < _INFLATED_BYTES:
                    break
    if not inflater.eof:
        raise Trouble(Fault.CUT_SHORT, "The compressed data ends early")


_PIECE_BYTES = 64 * 1024
_CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,18})-\d+/(\d{1,18})")
_GZIP_EXTENSIONS = (".gz", ".tgz")
_STREAM_TYPES = ("multipart/x-mixed-replace", "text/event-stream")  # internet radio sends icy- headers


class Body:
    def __init__(self, request: Request, reply: HTTPResponse, headers: parse.Headers, line: Line) -> None:
        self._request = request
        self._reply = reply
        self._headers = headers
        self._line = line
        self._codings = codings_in(headers["content-encoding"]) if "content-encoding" in headers else []
        self._total = None if self._codings else reply.length_remaining
        self._may_be_cut = reply.length_remaining is None and not (reply.chunked or self._codings)
        self._digest = hashlib.sha256()
        self._size = 0
        self._received = 0

    def save(self, scratch: Scratch, partial: Partial | None) -> Downloaded:
        is_part = "content-range" in self._headers or (partial and partial.range_headers())
        start = self._take_up(partial) if self._reply.status == 206 and is_part else b""
        headers = self._headers
        declared, charset = parse.content_type(headers.get("content-type", ""))
        disposition = headers.get("content-disposition", "")
        filename = parse.filename(disposition) if disposition else ""
        self._check_wanted(declared)
        self._check_size(self._total or 0)
        if self._total is None and (declared in _STREAM_TYPES or "icy-name" in headers):
            raise Trouble(Fault.NEVER_ENDS, "A live stream")

        pieces = self._pieces()
        if self._codings:
            name = (filename or path_of(self._request.url)).lower()
            is_gzip_file = name.endswith(_GZIP_EXTENSIONS) and not is_page(declared)
            pieces = decoded(pieces, self._codings, is_gzip_file=is_gzip_file)
        first = next(pieces, b"")
        is_attachment = disposition.lower().startswith("attachment")
        media_type = media_type_of(
            declared, start or first, self._request.url, filename, is_attachment=is_attachment
        )
        self._check_wanted(media_type)

        file = scratch.new_file()
        self._store(chain([first], pieces), file, partial)
        robots_tags = self._reply.headers.getlist("x-robots-tag") if "x-robots-tag" in headers else []
        return Downloaded(
            self._request,
            file,
            self._digest.hexdigest(),
            self._size,
            media_type,
            charset,
            filename,
            headers.get("etag", ""),
            headers.get("last-modified", ""),
            parse.forbids_following(robots_tags),
            self._may_be_cut,
            self._reply.status,
        )

    def _take_up(self, partial: Partial | None) -> bytes:
        """Makes sure that a 206 reply continues what we have, hashes that, and returns its start."""
        span = _CONTENT_RANGE.fullmatch(self._headers.get("content-range", ""))
        if span and int(span[1]) == 0 and not self._codings:
            self._total = int(span[2])
            return b""
        if not (
            span
            and partial
            and partial.about
            and not self._codings
            and (int(span[1]), int(span[2])) == (partial.offset, partial.total)
            and version_of(self._headers) == version_of(partial.about) != ""
        ):
            if partial:
                partial.discard()
            raise Trouble(Fault.CUT_SHORT, "The server sent another part than the one asked for")
        self._headers = partial.about | self._headers
        self._total = partial.total
        self._size = self._received = partial.offset
        with partial.file.open("r+b") as file:
            file.truncate(partial.offset)
            start = piece = file.read(MEGABYTE)
            while piece:
                self._line.check()
                self._digest.update(piece)
                piece = file.read(MEGABYTE)
        self._line.begin_reply()  # the time spent hashing was not the server's silence
        return start

    def _store(self, pieces: Iterator[bytes], file: Path, partial: Partial | None) -> None:
        if partial and not self._size:
            if (self._total or 0) >= self._line.limits.resume_bytes and version_of(self._headers):
                partial.begin(self._headers, self._total or 0)
            elif partial.about:
                partial.discard()
        if partial and partial.about:
            try:
                self._append(pieces, partial.file)
            except OSError:
                partial.discard()  # on a full disk, the space is worth more than the head start
                raise
            finally:
                partial.offset = self._size
            partial.file.replace(file)
            partial.discard()
            return
        try:
            self._append(pieces, file)
        except BaseException:
            file.unlink(missing_ok=True)
            raise

    def _append(self, pieces: Iterator[bytes], path: Path) -> None:
        with appending_to(path) as descriptor:
            for piece in pieces:
                self._line.check()
                self._check_size(self._size + len(piece))
                write_whole(descriptor, piece)
                self._digest.update(piece)
                self._size += len(piece)
        if self._total is not None and self._size != self._total:
            raise Trouble(Fault.CUT_SHORT, f"{self._size} of {self._total} bytes came")

    def _pieces(self) -> Iterator[bytes]:
        reply = self._reply
        if reply.length_remaining is None:
            self._line.finish_within(self._line.limits.endless_seconds)
        while True:
            try:
                piece = reply.read(_PIECE_BYTES, decode_content=False)
            except (OSError, HTTPError) as error:
                raise trouble_from_error(error) from None
            if not piece:
                return
            self._received += len(piece)
            # A short piece is the last one. If more was promised, it must not be sniffed or decoded.
            if len(piece) == self._received < _PIECE_BYTES and reply.length_remaining:
                raise Trouble(Fault.CUT_SHORT, f"{reply.length_remaining} bytes are missing")
            yield piece
            if reply.length_remaining == 0:
                return

    def _check_wanted(self, media_type: str) -> None:
        if not self._request.accept_page and is_page(media_type):
            raise Trouble(Fault.UNWANTED_PAGE, media_type)

    def _check_size(self, size: int) -> None:
        most = self._request.max_bytes
        if most is not None and size > most:
            raise Trouble(Fault.TOO_LARGE, f"More than {_amount(most)}")
        growth = self._line.limits.decompressed_bytes
        if most is None and self._codings and size - self._received > growth:
            raise Trouble(Fault.TOO_LARGE, f"Grows by more than {_amount(growth)} when decompressed")


def _amount(count: int) -> str:
    return f"{count / MEGABYTE:,.0f} MB" if count >= 10 * MEGABYTE else f"{count:,} bytes"
