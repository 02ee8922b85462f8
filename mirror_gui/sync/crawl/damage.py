"""Tells from its bytes that a reply cannot be a new version of the file that its address held."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from mirror_gui.links.addresses import host_of, path_of
from mirror_gui.links.diff.likeness import bare_wording
from mirror_gui.links.media import SVG, is_page, looks_like_text, plain_type
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.files import FileRecord
from mirror_gui.model.reasons import Fault
from mirror_gui.store.content import ContentLost, ContentStore
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.redirect_chains import chain_from

FEWEST_ALIKE = 3
_END_BYTES = 1_000_000
_MESSAGE_TYPES = ("text/plain", "application/json", "application/problem+json", "application/xml")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:!doctype\s+html|html|head|body|br|b|div|h1|p|title)\b", re.I)
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.I)
_HEAD_END = re.compile(rb"</head\s*>", re.I)
_BODY = re.compile(rb"<body\b", re.I)
# How each format begins, and the mark that stands near its end.
_FORMATS = {
    b"%PDF": b"%%EOF",
    b"\x89PNG": b"IEND",
    b"\xff\xd8\xff": b"\xff\xd9",
    b"PK\x03\x04": b"PK\x05\x06",
}
_TRAILER_BYTES = 2048


class Sample(NamedTuple):
    data: bytes  # of a large file, only its start and its end
    media_type: str

    @classmethod
    def of(cls, file: Path, media_type: str) -> "Sample":
        with file.open("rb") as stream:
            start = stream.read(_END_BYTES)
            stream.seek(max(len(start), file.stat().st_size - _END_BYTES))
            return cls(start + stream.read(), plain_type(media_type))


def damage_in(new: Sample, old: Sample, may_be_cut: bool) -> str:
    """What is wrong with the new version, in words for the user; empty if nothing is."""
    if not old.data.strip():
        return ""
    if not new.data.strip():
        return "The reply was empty"
    if _is_message(new, old):
        return f"{'A web page' if is_page(new.media_type) else 'A message'} came in place of the file"
    if _lacks_its_end(new, old) or (may_be_cut and old.data != new.data and old.data.startswith(new.data)):
        return "The reply was cut off"
    return ""


def _is_message(new: Sample, old: Sample) -> bool:
    if is_page(old.media_type):
        return new.media_type in _MESSAGE_TYPES or new.media_type.startswith("image/")
    if is_page(new.media_type) or (_MARKUP.match(new.data) and not _MARKUP.match(old.data)):
        return True
    if not looks_like_text(new.data) or new.data[:4] == old.data[:4] or new.media_type == SVG:
        return False
    was_binary = old.data.startswith(tuple(_FORMATS)) or not looks_like_text(old.data)
    if was_binary and not old.media_type.startswith("text/"):
        return new.media_type == old.media_type or new.media_type in _MESSAGE_TYPES
    has_shrunk = len(new.data) * 2 < len(old.data)
    return new.media_type != old.media_type and new.media_type in _MESSAGE_TYPES and has_shrunk


def _lacks_its_end(new: Sample, old: Sample) -> bool:
    if is_page(old.media_type) and is_page(new.media_type):
        if _PAGE_END.search(new.data) or not _PAGE_END.search(old.data):
            return False
        # A minifier that leaves out the closing tags leaves out the head's as well.
        ends_in_head = old.data.startswith(new.data[:200]) and not _BODY.search(new.data)
        return ends_in_head or bool(_HEAD_END.search(new.data))
    marks = [end for start, end in _FORMATS.items() if new.data.startswith(start)]
    marks += [b"</svg>"] if new.media_type == SVG else []
    return any(mark in old.data[-_TRAILER_BYTES:] and mark not in new.data[-_END_BYTES:] for mark in marks)


def became_alike(files: list[FileRecord], nodes: NodeTable, content: ContentStore) -> list[Node]:
    """Finds three or more of these files that used to differ, and now show one thing."""
    # Titles sort out the few candidates, so that a new template does not have every page read again.
    by_title: defaultdict[str, list[tuple[FileRecord, Node, Node]]] = defaultdict(list)
    for record in files:
        if node := nodes.by_key.get(record.address):
            end = chain_from(node, nodes)[-1]
            if _where_sent(node, end) or (
                end.status is Status.SAVED and end.fixed != record.digest and is_page(end.media_type)
            ):
                by_title[_where_sent(node, end) or end.title].append((record, node, end))
    for candidates in by_title.values():
        if len(candidates) < FEWEST_ALIKE:
            continue
        by_wording: defaultdict[str, list[tuple[FileRecord, Node]]] = defaultdict(list)
        for record, node, end in candidates:
            now = _where_sent(node, end) or _wording(content, end.original, end.size, node.key)
            by_wording[now].append((record, node))
        for group in by_wording.values():
            if len(group) >= FEWEST_ALIKE:
                before = {_wording(content, old.digest, old.size, old.address) for old, _ in group}
                if len(before) >= FEWEST_ALIKE:
                    return [node for _, node in group]
    return []


def _where_sent(node: Node, end: Node) -> str:
    """Names where a page now sends readers, if that is a sign-in or outside the site; else empty."""
    if node.status is Status.SAVED and node.reason == Fault.SIGN_IN:
        return "<sign-in>"
    return (
        f"<{host_of(end.key)}{path_of(end.key)}>" if end is not node and end.status is Status.OUTSIDE else ""
    )


def _wording(content: ContentStore, digest: str, size: int, address: str) -> str:
    try:
        text = bare_wording(content.read(digest)) if size <= LARGEST_SCANNED_BYTES else None
    except ContentLost:
        text = None
    if text is None:
        return digest or address
    # A sign-in page often names the address that was asked for.
    for echo in (address, quote(address, safe=""), path_of(address), quote(path_of(address), safe="")):
        text = text.replace(echo.encode(), b"") if len(echo) > 3 else text
    return hashlib.sha256(text).hexdigest()
