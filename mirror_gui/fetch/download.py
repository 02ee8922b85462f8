"""Saves the body of a reply to a file, decoding and hashing it on the way, and resumes a broken download."""

import hashlib
import json
import os
import re
import secrets
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from mirror_gui.disk import MEGABYTE, appending_to, discard, when_unlocked, write_whole
from mirror_gui.fetch import headers as parse
from mirror_gui.fetch.deadline import Deadline
from mirror_gui.fetch.errors import FetchError, from_exception
from mirror_gui.fetch.headers import SENDABLE, Headers
from mirror_gui.fetch.messages import Downloaded, Limits, Request
from mirror_gui.links.addresses import path_of
from mirror_gui.links.media import is_page, looks_like_text, media_type_of
from mirror_gui.model.reasons import Fault

OFFERED = "gzip, deflate"
GZIP_START = b"\x1f\x8b"

_INFLATED_BYTES = 256 * 1024
_GZIP, _ZLIB, _RAW = 31, 15, -15  # zlib's wbits for the three wrappings
_REAL_CODINGS = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress"})
_MOST_CODINGS = 3

_PIECE_BYTES = 64 * 1024
_CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,18})-\d+/(\d{1,18})")
_GZIP_EXTENSIONS = (".gz", ".tgz")
_STREAM_TYPES = ("multipart/x-mixed-replace", "text/event-stream")  # internet radio sends icy- headers

_DAY_SECONDS = 24 * 60 * 60
_OWN_FILE = re.compile(r"([0-9a-f]+)(?:-\d+\.download|\.(part|about))")
# A 206 reply need not repeat these.
_KEPT_HEADERS = ("content-type", "content-disposition", "etag", "last-modified")


@dataclass(slots=True)
class PartialDownload:
    """The place for one address's unfinished download. `headers` are those that it began with."""

    stem: str
    headers: Headers | None = None
    offset: int = 0

    @property
    def file(self) -> Path:
        return Path(self.stem + ".part")

    @property
    def total(self) -> int:
        return int(self.headers["content-length"]) if self.headers else 0

    def load(self) -> None:
        try:
            stored = json.loads(Path(self.stem + ".about").read_bytes())
            self.headers = {name: str(stored[name]) for name in (*_KEPT_HEADERS, "content-length")}
            # At least one byte is asked for, so that the server confirms the version.
            self.offset = min(self.file.stat().st_size, self.total - 1)
        except (OSError, ValueError, KeyError, TypeError):
            self.discard()

    def range_headers(self) -> dict[str, str]:
        if not (self.headers and self.offset and strong_etag(self.headers)):
            return {}
        return {
            "Range": f"bytes={self.offset}-",
            "If-Range": strong_etag(self.headers),
            "Accept-Encoding": "identity",
        }

    def begin(self, headers: Headers, total: int) -> None:
        self.discard()
        self.headers = {name: headers.get(name, "") for name in _KEPT_HEADERS} | {
            "content-length": str(total)
        }
        Path(self.stem + ".about").write_text(json.dumps(self.headers), encoding="ascii")

    def discard(self) -> None:
        self.headers, self.offset = None, 0
        when_unlocked(lambda: self.file.unlink(missing_ok=True))  # the next download would append to it
        discard(self.stem + ".about")


class DownloadFolder:
    """The files that downloads are written to, and the unfinished ones that wait to be resumed."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._prefix = f"{folder}{os.sep}"
        self._run = secrets.token_hex(6)
        self._numbers = count()
        self._lock = threading.Lock()
        self._in_use: set[str] = set()
        self._unfinished: set[str] = set()  # known here, to spare every request a look at the disk
        self._remove_stale(limits)

    def new_file(self) -> Path:
        return self._folder / f"{self._run}-{next(self._numbers)}.download"

    @contextmanager
    def partial_for(self, url: str) -> Iterator[PartialDownload | None]:
        """Reserves an address's unfinished download. None while another thread is fetching it."""
        name = hashlib.sha256(url.encode()).hexdigest()[:32]
        with self._lock:
            is_free = name not in self._in_use
            self._in_use.add(name)
        if not is_free:
            yield None
            return
        partial = PartialDownload(self._prefix + name)
        try:
            if name in self._unfinished:
                partial.load()
            yield partial
        finally:
            with self._lock:
                self._in_use.remove(name)
                (self._unfinished.add if partial.headers else self._unfinished.discard)(name)

    def _remove_stale(self, limits: Limits) -> None:
        """Removes what killed runs left behind and nobody came back for."""
        now = time.time()
        for entry in list(os.scandir(self._folder)):
            if not (own := _OWN_FILE.fullmatch(entry.name)):
                continue
            with suppress(OSError):
                if now - entry.stat().st_mtime > (limits.partial_days if own[2] else 1) * _DAY_SECONDS:
                    os.unlink(entry.path)
                elif own[2]:
                    self._unfinished.add(own[1])


class Download:
    """The body of one good reply, on its way to a file."""

    def __init__(self, request: Request, reply: HTTPResponse, headers: Headers, deadline: Deadline) -> None:
        self._request = request
        self._reply = reply
        self._headers = headers
        self._deadline = deadline
        self._codings = codings_in(headers["content-encoding"]) if "content-encoding" in headers else []
        self._total = None if self._codings else reply.length_remaining
        self._may_be_cut = reply.length_remaining is None and not (reply.chunked or self._codings)
        self._digest = hashlib.sha256()
        self._size = 0
        self._received = 0

    def save(self, folder: DownloadFolder, partial: PartialDownload | None) -> Downloaded:
        is_part = "content-range" in self._headers or (partial and partial.range_headers())
        start = self._resume(partial) if self._reply.status == 206 and is_part else b""
        headers = self._headers
        declared, charset = parse.content_type(headers.get("content-type", ""))
        disposition = headers.get("content-disposition", "")
        filename = parse.filename(disposition) if disposition else ""
        self._check_wanted(declared)
        self._check_size(self._total or 0)
        if self._total is None and (declared in _STREAM_TYPES or "icy-name" in headers):
            raise FetchError(Fault.NEVER_ENDS, "A live stream")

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

        file = folder.new_file()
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

    def _resume(self, partial: PartialDownload | None) -> bytes:
        """Makes sure that a 206 reply continues what we have, hashes that, and returns its start."""
        span = _CONTENT_RANGE.fullmatch(self._headers.get("content-range", ""))
        if span and int(span[1]) == 0 and not self._codings:
            self._total = int(span[2])
            return b""
        if not (
            span
            and partial
            and partial.headers
            and not self._codings
            and (int(span[1]), int(span[2])) == (partial.offset, partial.total)
            and strong_etag(self._headers) == strong_etag(partial.headers) != ""
        ):
            if partial:
                partial.discard()
            raise FetchError(Fault.CUT_SHORT, "The server sent another part than the one asked for")
        self._headers = partial.headers | self._headers
        self._total = partial.total
        self._size = self._received = partial.offset
        with partial.file.open("r+b") as file:
            file.truncate(partial.offset)
            start = piece = file.read(MEGABYTE)
            while piece:
                self._deadline.check()
                self._digest.update(piece)
                piece = file.read(MEGABYTE)
        self._deadline.begin_reply()  # the time spent hashing was not the server's silence
        return start

    def _store(self, pieces: Iterator[bytes], file: Path, partial: PartialDownload | None) -> None:
        if partial and not self._size:
            if (self._total or 0) >= self._deadline.limits.resume_bytes and strong_etag(self._headers):
                partial.begin(self._headers, self._total or 0)
            elif partial.headers:
                partial.discard()
        if partial and partial.headers:
            try:
                self._append(pieces, partial.file)
            except OSError:
                partial.discard()  # on a full disk, the space is worth more than what has come
                raise
            finally:
                partial.offset = self._size
            when_unlocked(lambda: partial.file.replace(file))
            partial.discard()
            return
        try:
            self._append(pieces, file)
        except BaseException:
            discard(file)
            raise

    def _append(self, pieces: Iterator[bytes], path: Path) -> None:
        with appending_to(path) as descriptor:
            for piece in pieces:
                self._deadline.check()
                self._check_size(self._size + len(piece))
                write_whole(descriptor, piece)
                self._digest.update(piece)
                self._size += len(piece)
        if self._total is not None and self._size != self._total:
            raise FetchError(Fault.CUT_SHORT, f"{self._size} of {self._total} bytes came")

    def _pieces(self) -> Iterator[bytes]:
        reply = self._reply
        if reply.length_remaining is None:
            self._deadline.finish_within(self._deadline.limits.endless_seconds)
        while True:
            try:
                piece = reply.read(_PIECE_BYTES, decode_content=False)
            except (OSError, HTTPError) as error:
                raise from_exception(error) from None
            if not piece:
                return
            self._received += len(piece)
            # A short piece is the last one. If more was promised, it must not be sniffed or decoded.
            if len(piece) == self._received < _PIECE_BYTES and reply.length_remaining:
                raise FetchError(Fault.CUT_SHORT, f"{reply.length_remaining} bytes are missing")
            yield piece
            if reply.length_remaining == 0:
                return

    def _check_wanted(self, media_type: str) -> None:
        if not self._request.accept_page and is_page(media_type):
            raise FetchError(Fault.UNWANTED_PAGE, media_type)

    def _check_size(self, size: int) -> None:
        most = self._request.max_bytes
        if most is not None and size > most:
            raise FetchError(Fault.TOO_LARGE, f"More than {_amount(most)}")
        growth = self._deadline.limits.decompressed_bytes
        if most is None and self._codings and size - self._received > growth:
            raise FetchError(Fault.TOO_LARGE, f"Grows by more than {_amount(growth)} when decompressed")


def strong_etag(headers: Headers) -> str:
    """The strong ETag, or "". Only that shows that two halves belong together: versions can share a date."""
    etag = headers.get("etag", "")
    return etag if SENDABLE.fullmatch(etag) and not etag.startswith("W/") else ""


def codings_in(header: str) -> list[str]:
    """The content codings in a header, without "identity" and what servers put there by mistake."""
    return [name for word in header.lower().split(",") if (name := word.strip()) in _REAL_CODINGS]


def decoded(pieces: Iterator[bytes], codings: list[str], *, is_gzip_file: bool) -> Iterator[bytes]:
    """Undoes content codings. The first piece must be the whole reply or long enough to recognise.

    urllib3's decoder would pass a stream that is cut short, or whose second member is damaged, as whole.
    """
    if len(codings) > _MOST_CODINGS:
        raise FetchError(Fault.UNREADABLE, f"Compressed {len(codings)} times over")
    for coding in reversed(codings):
        pieces = _decoded_once(pieces, coding, is_gzip_file)
    return pieces


def _decoded_once(pieces: Iterator[bytes], coding: str, is_gzip_file: bool) -> Iterator[bytes]:
    first = next(pieces, b"")
    pieces = chain([first], pieces)
    wbits = _wbits_for(first, coding)
    # Some servers label a .tar.gz as gzip-encoded although that is the file itself.
    if wbits == _GZIP and is_gzip_file and not (_peek(first, _GZIP) or b"").startswith(GZIP_START):
        wbits = None
    return pieces if wbits is None else _inflated(pieces, wbits)


def _wbits_for(start: bytes, coding: str) -> int | None:
    """Which wrapping the bytes really have. None when the label is wrong and nothing is compressed."""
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
    raise FetchError(Fault.UNREADABLE, f"Content-Encoding: {coding}")


def _peek(data: bytes, wbits: int) -> bytes | None:
    try:
        return zlib.decompressobj(wbits).decompress(data, 4096)
    except zlib.error:
        return None


def _inflated(pieces: Iterator[bytes], wbits: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(wbits)
    for data in pieces:
        while data:
            if inflater.eof:
                if wbits != _GZIP or not GZIP_START.startswith(data[:2]):
                    return  # such as a comment that a cache appended; browsers ignore it too
                inflater = zlib.decompressobj(wbits)
            while True:
                try:
                    piece = inflater.decompress(data, _INFLATED_BYTES)
                except zlib.error:
                    raise FetchError(Fault.UNREADABLE, "The compressed data is damaged") from None
                if piece:
                    yield piece
                data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                if inflater.eof or len(piece) < _INFLATED_BYTES:
                    break
    if not inflater.eof:
        raise FetchError(Fault.CUT_SHORT, "The compressed data ends early")


def _amount(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB" if size >= 10 * MEGABYTE else f"{size:,} bytes"
