"""What a rearrangement means for each file, and for the whole site."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mirror_gui.index.folder.extractor import as_address, pages_showing
from mirror_gui.index.url_mapper import head_of
from mirror_gui.links import charsets
from mirror_gui.links.media import extension_of, has_links
from mirror_gui.links.paths import folder_part
from mirror_gui.links.scan.records import Kind, Link, Scan
from mirror_gui.links.scan.scanner import scan
from mirror_gui.links.splice import escape
from mirror_gui.model.plan import BrokenLink, Edit, EditedFile, Mention, Obstacle, Plan, Refusal
from mirror_gui.moves.plan.mentions import MentionFinder, context_of
from mirror_gui.moves.plan.rearrangement import Rearrangement
from mirror_gui.moves.plan.relinking import Relinker, Verdict
from mirror_gui.progress import Monitor
from mirror_gui.words import named
from mirror_gui.workers import parallel_map

_FILE_KEYWORD = re.compile(rb"""file(?=\s*=\s*["']\Z)""", re.IGNORECASE)
_LARGEST_TEXT = 64 * 1024 * 1024
_HOLD_NO_LINKS = ("image/", "audio/", "video/", "font/", "application/vnd.ms-fontobject", "application/wasm")
_CLOSED_TYPES = (
    "application/pdf",
    "application/msword",
    "application/rtf",
    "application/vnd.",
    "application/epub",
)
_ARCHIVES = frozenset({"zip", "gz", "tgz", "tar", "bz2", "xz", "7z", "rar"})


Bases = Sequence[tuple[str, str]]  # what links start from, before and after, for each page that shows them


class FileTask(NamedTuple):
    path: str
    file: str  # on the disk
    media_type: str
    may_change: bool  # by the shadow index; other files are only searched for mentions
    includers: tuple[str, ...] = ()


class Impact(NamedTuple):
    digest: str = ""  # of a file that has edits
    edits: tuple[Edit, ...] = ()
    breaks: tuple[BrokenLink, ...] = ()
    mentions: tuple[Mention, ...] = ()
    unread: bool = False


def with_impact(
    draft: Plan,
    analyser: "ImpactAnalyser",
    change: Rearrangement,
    tasks: Sequence[FileTask],
    sizes: Mapping[str, int],
    monitor: Monitor,
) -> Plan:
    """Fills in a plan's edits, breaks and mentions, reading once each file that may hold a link or a path."""
    unread, wanted = [], []
    for task in tasks:
        if has_links(task.media_type):
            if task.may_change or change.places:
                wanted.append(task)
        elif task.media_type.startswith(_HOLD_NO_LINKS) or extension_of(task.path) in _ARCHIVES:
            continue
        elif is_closed(task.media_type) or sizes[task.path] > _LARGEST_TEXT:
            unread.append(task.path)
        elif change.places:
            wanted.append(task)
    edited, basis, breaks, mentions = [], {}, [], []
    failed: list[str] = []
    impacts = parallel_map(analyser, wanted, lambda task: sizes[task.path] if task.may_change else 0, monitor)
    for done, (task, found) in enumerate(zip(wanted, impacts, strict=True), 1):
        monitor.report("Working out the plan", done, len(wanted))
        new_path = change.place_of(task.path) or task.path
        path = new_path if change.already_moved else task.path
        if found.edits:
            edited.append(EditedFile(path, new_path, found.edits))
            basis[path] = found.digest
        breaks += [each._replace(path=path) for each in found.breaks]
        mentions += [each._replace(path=path) for each in found.mentions]
        if found.unread:
            (failed if task.may_change and has_links(task.media_type) else unread).append(path)
    return replace(
        draft,
        refusals=tuple(_could_not_read(failed)),
        renames=change.renames,
        edited=tuple(edited),
        breaks=tuple(breaks),
        mentions=tuple(mentions),
        unread=tuple(sorted(unread)),
        basis=basis,
    )


class ImpactAnalyser:
    """Reads one file, and says what the rearrangement means for it."""

    def __init__(self, relinker: Relinker, is_copy: bool) -> None:
        self._relinker = relinker
        self._mentions = MentionFinder(relinker.mapper, relinker.change)
        self._is_copy = is_copy

    def __call__(self, task: FileTask) -> Impact:
        try:
            data = Path(task.file).read_bytes()
        except OSError:
            return Impact(unread=True)
        marked = charsets.marked_encoding(data)
        searched = (
            charsets.decode(data, marked).encode(errors="replace") if charsets.is_wide(marked) else data
        )
        if not has_links(task.media_type) and b"\0" in searched[:4096]:
            return Impact(unread=True)
        suspects = self._mentions.suspects(task.path, searched)
        if not (suspects or task.may_change):
            return Impact()
        found = scan(data, task.media_type, server_code=not self._is_copy)
        changes = list(self._changes(task, data, found)) if task.may_change else []
        edits, breaks = _describe(task.path, data, found.encoding, changes)
        if searched is not data:
            found = scan(searched, task.media_type, charsets.UTF8, server_code=not self._is_copy)
        links = _with_base(found)
        computed = set(filter(self._is_computed, {link.text for link in links}))
        spans = [(link.start, link.end) for link in links if link.text not in computed]
        mentions = self._mentions.mentions(task.path, searched, suspects, spans, found.encoding)
        return Impact(hashlib.sha256(data).hexdigest() if edits else "", edits, breaks, mentions)

    def _is_computed(self, text: str) -> bool:
        """Whether code makes this link. It is never rewritten, so an old path in it is a mention."""
        is_suspect = "<" in text or "{" in text or text[:11].lower() == "javascript:"
        return is_suspect and self._relinker.mapper.map("", text) is None

    def _changes(self, task: FileTask, data: bytes, found: Scan) -> Iterator[tuple[Link, str | Verdict]]:
        change, mapper, relink = self._relinker.change, self._relinker.mapper, self._relinker.relink
        pages = [(page, change.place_of(page)) for page in pages_showing(task.path, data, task.includers)]
        own = (task.path, change.place_of(task.path) or "")
        places = [(old, new) for old, new in pages if new is not None] or [own]
        new_base = ""
        if found.base:
            new_base = self._relinker.rebase(found.base.text, *places[0])
            places = [
                (mapper.base_of(old, found.base.text), mapper.base_of(new, new_base)) for old, new in places
            ]
        bases = sorted({(folder_part(old), folder_part(new)) for old, new in places})
        known: dict[str, str | Verdict] = {}
        for link in _with_base(found):
            text, new = link.text, known.get(link.text)
            if link is found.base:
                new = new_base
            elif link.kind is not Kind.PLAIN and link.is_include:
                new = text if self._is_copy else self._new_include(link, *own)
            elif new is None:
                new = known[text] = relink(text, *bases[0]) if len(bases) == 1 else self._agreed(text, bases)
            if new != text:
                yield link, new

    def _new_include(self, link: Link, old_path: str, new_path: str) -> str | Verdict:
        written = as_address(link)
        new = self._relinker.relink(written, folder_part(old_path), folder_part(new_path))
        if new == written:
            return link.text
        return unquote(new) if link.kind is Kind.INCLUDE_FILE and isinstance(new, str) else new

    def _agreed(self, text: str, bases: Bases) -> str | Verdict:
        """The new text for a link that serves several pages. It must go on working where it does now."""
        mappings = ((self._relinker.mapper.map(old, text), old, new) for old, new in bases)
        before = self._relinker.change.before
        working = [
            (old, new)
            for mapped, old, new in mappings
            if mapped and (mapped.path is None or before.find(mapped.path))
        ]
        wanted = {self._relinker.relink(text, old, new) for old, new in working}
        return Verdict.BREAKS if len(wanted) > 1 else next(iter(wanted), text)


def _with_base(found: Scan) -> list[Link]:
    return sorted([*found.links, found.base], key=lambda link: link.start) if found.base else found.links


def _describe(
    path: str, data: bytes, encoding: str, changes: Sequence[tuple[Link, str | Verdict]]
) -> tuple[tuple[Edit, ...], tuple[BrokenLink, ...]]:
    edits, breaks = [], []
    line, counted_to = 1, 0
    newline = charsets.encode("\n" if b"\n" in data else "\r", encoding)
    for link, new in changes:
        line, counted_to = line + data.count(newline, counted_to, link.start), link.start
        if isinstance(new, Verdict):
            breaks.append(BrokenLink(path, line, link.text))
            continue
        start, end, replacement = _replacement(data, link, new, encoding)
        if link.kind is Kind.INCLUDE_FILE and new.startswith("..") and not link.text.startswith(".."):
            start, replacement = _as_virtual(path, data, link, new) or (start, replacement)
        around = context_of(data, link.start, link.end, encoding)
        edits.append(Edit(start, end, replacement, line, link.text, new, *around))
    return tuple(edits), tuple(breaks)


def _replacement(data: bytes, link: Link, new: str, encoding: str) -> tuple[int, int, bytes]:
    """The span to replace and its new bytes. The query and fragment stay as they are, however escaped."""
    if link.kind is Kind.INCLUDE_FILE:
        return link.start, link.end, charsets.encode(new, encoding, "replace")
    old_head, new_head = head_of(link.text), head_of(new)
    if link.text[len(old_head) :] == new[len(new_head) :] and "&" not in old_head:
        written = charsets.encode(old_head, encoding, "replace")
        if data.startswith(written, link.start):
            return link.start, link.start + len(written), escape(link, new_head, encoding)
    return link.start, link.end, escape(link, new, encoding)


def _as_virtual(path: str, data: bytes, link: Link, new: str) -> tuple[int, bytes] | None:
    """Turns an include by file into one by address, where alone Apache accepts "..". ASP is the reverse."""
    keyword = _FILE_KEYWORD.search(data, max(0, link.start - 40), link.start)
    if keyword is None or extension_of(path) in ("asp", "aspx"):
        return None
    address = as_address(link._replace(text=new)).encode()
    return keyword.start(), b"virtual" + data[keyword.end() : link.start] + address


def is_closed(media_type: str) -> bool:
    """Whether a file may hold links that cannot be read here, as PDF and Office files do."""
    return media_type.startswith(_CLOSED_TYPES) and not media_type.startswith(_HOLD_NO_LINKS)


def _could_not_read(paths: list[str]) -> Iterable[Refusal]:
    if paths:
        headline = f"This could not be read, and may hold links that must change: {named(paths)}."
        yield Refusal(
            Obstacle.IN_USE, headline, "Close it in other programs, or ask for access.", tuple(paths)
        )
