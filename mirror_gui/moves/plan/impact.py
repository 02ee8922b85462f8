"""What a rearrangement means for each file, and for the whole site."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mirror_gui.documents.links import links_in
from mirror_gui.index.folder.code_resolver import CodeFile
from mirror_gui.index.folder.computed_base import starts_from_base
from mirror_gui.index.folder.extractor import as_address, pages_showing
from mirror_gui.links import charsets
from mirror_gui.links.code.reading import Reading, may_name_files, read_file
from mirror_gui.links.code.references import Code
from mirror_gui.links.media import HTML, extension_of, has_links
from mirror_gui.links.paths import folder_part
from mirror_gui.links.scan.records import Kind, Link, Scan, Span, Syntax
from mirror_gui.links.scan.scanner import scan
from mirror_gui.model.plan import (
    ITS_FILE_MOVES,
    BrokenLink,
    Cause,
    Edit,
    EditedFile,
    Mention,
    Obstacle,
    Plan,
    Refusal,
)
from mirror_gui.moves.plan.byte_edits import LinkChange, code_edits_for, link_edits_for, without_overlaps
from mirror_gui.moves.plan.code_relinking import CodeRelinker
from mirror_gui.moves.plan.folder_trees import folder_trees
from mirror_gui.moves.plan.mentions import MentionFinder
from mirror_gui.moves.plan.rearrangement import Rearrangement
from mirror_gui.moves.plan.relinking import Bases, Relinker, Verdict
from mirror_gui.progress import Monitor
from mirror_gui.words import named
from mirror_gui.workers import parallel_map

_LINK_TEXT = re.compile(
    rb"""[^<>]{0,300}>(?:\s*<\w+>)?\s*([^\s<>&"']*/[^\s<>&"']*)\s*(?:</\w+>\s*)?</[aA]>"""
)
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


class FileTask(NamedTuple):
    path: str
    file: str  # on the disk
    media_type: str
    may_change: bool  # by the shadow index; other files are only searched for mentions
    includers: tuple[str, ...] = ()
    base: str = ""  # the <base href> in another part of its page
    readers: tuple[str, ...] = ()  # the pages whose code reads it, perhaps as a template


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
        if may_name_files(task.path, task.media_type):
            if task.may_change or analyser.mentions:
                wanted.append(task)
        elif task.media_type.startswith(_HOLD_NO_LINKS) or extension_of(task.path) in _ARCHIVES:
            continue
        elif sizes[task.path] > _LARGEST_TEXT and not is_closed(task.media_type):
            unread.append(task.path)
        elif analyser.mentions:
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
            (failed if task.may_change and may_name_files(task.path, task.media_type) else unread).append(
                path
            )
    return replace(
        draft,
        refusals=tuple(_could_not_read(failed)),
        renames=change.renames,
        edited=tuple(edited),
        breaks=tuple(breaks),
        mentions=tuple(mentions),
        unread=tuple(sorted(unread)),
        basis=basis,
        trees=folder_trees(change),
    )


class ImpactAnalyser:
    """Reads one file, and says what the rearrangement means for it."""

    def __init__(self, relinker: Relinker, code: CodeRelinker | None = None) -> None:
        """`code` is for a site folder. A copy has no server code, and its scripts go through the runtime."""
        self._relinker = relinker
        self._code = code
        relinked = relinker.repointing.old_targets if relinker.repointing else ()
        self.mentions = MentionFinder(relinker.mapper, relinker.change, relinked)

    def __call__(self, task: FileTask) -> Impact:
        if is_closed(task.media_type):
            return self._of_document(task)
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
        suspects = self.mentions.suspects(task.path, searched)
        if not (suspects or task.may_change):
            return Impact()
        if self._code:
            reading = read_file(task.path, data, task.media_type, suspects, task.base)
        else:
            reading = Reading(scan(data, task.media_type, server_code=False), Code(), [])
        found, file = reading.scan, CodeFile(task.path, reading.code, task.includers)
        is_adrift = self._code is not None and _is_adrift(task, data, reading)
        changes = list(self._changes(task, data, reading, is_adrift)) if task.may_change or is_adrift else []
        doubts = [(link.start, link.end) for link, new, _ in changes if new is Verdict.UNSURE]
        edits, breaks = link_edits_for(task.path, data, found.encoding, changes)
        settled = [*reading.comments, *((link.start, link.end) for link, _, _ in changes)]
        if self._code and file.code.references:
            code_edits, code_breaks, code_doubts = code_edits_for(
                data, found.encoding, file, self._code, settled
            )
            edits, breaks = without_overlaps([*edits, *code_edits], doubts), breaks + code_breaks
            doubts += code_doubts
        digest = hashlib.sha256(data).hexdigest() if edits else ""
        if not (suspects or doubts or task.path in self._relinker.change.places):
            return Impact(digest, edits, breaks)
        if searched is not data:
            found, settled = scan(searched, task.media_type, charsets.UTF8, server_code=bool(self._code)), []
            doubts = []
        settled += self._heads(_with_base(found), searched)
        mentions = self.mentions.mentions(
            task.path, searched, suspects, sorted(settled), found.encoding, doubts
        )
        return Impact(digest, edits, breaks, mentions)

    def _of_document(self, task: FileTask) -> Impact:
        """A document is never edited, so each of its links that would have to change is a mention."""
        links = links_in(Path(task.file))
        if links is None:
            return Impact(unread=True)
        relinker, path = self._relinker, task.path
        bases = relinker.bases_of("", path, relinker.change.place_of(path) or path)

        def is_affected(link: str) -> bool:
            if relinker.is_followed(link, bases[0]) and relinker.relink(link, *bases) != link:
                return True
            # While the site's address is not known, any full link may be to it.
            is_unplaced = "://" in link and not relinker.mapper.top
            return is_unplaced and bool(self.mentions.suspects(path, link.encode()))

        return Impact(mentions=tuple(Mention(path, 0, link) for link in links if is_affected(link)))

    def _heads(self, links: Sequence[Link], data: bytes) -> list[Span]:
        """The spans of links up to their query, in which an old path is a mention."""
        computed = set(filter(self._is_computed, {link.text for link in links}))
        return [
            (start, end if "?" not in text or (query := data.find(b"?", start, end)) < 0 else query)
            for start, end, _, text, _, _ in links
            if text not in computed
        ]

    def _is_computed(self, text: str) -> bool:
        """Whether code makes this link. It is never rewritten, so an old path in it is a mention."""
        is_suspect = "<" in text or "{" in text or text[:11].lower() == "javascript:"
        return is_suspect and self._relinker.mapper.map("", text) is None

    def _changes(
        self, task: FileTask, data: bytes, reading: Reading, is_adrift: bool
    ) -> Iterator[LinkChange]:
        relinker, change, found = self._relinker, self._relinker.change, reading.scan
        pages = [(page, change.place_of(page)) for page in pages_showing(task.path, data, task.includers)]
        href = found.base.text if found.base else ""
        own = (task.path, change.place_of(task.path) or "")
        places = [(old, new) for old, new in pages if new is not None] or [own]
        bases = sorted({relinker.bases_of(href, *each) for each in places})
        own_bases = [(folder_part(own[0]), folder_part(own[1]))]
        reading_pages = [(page, now) for page in task.readers if (now := change.place_of(page))]
        reader_bases = sorted({relinker.bases_of(href, *each) for each in reading_pages})
        known: dict[str, tuple[str | Verdict, Cause]] = {}
        for link in _with_base(found):
            text = link.text
            if link is found.base:
                new: str | Verdict = relinker.rebase(text, *places[0])
                cause = relinker.cause_of(text, own_bases)
            elif link.kind is not Kind.PLAIN and link.is_include:
                new = self._new_include(link, *own) if self._code else text
                cause = relinker.cause_of(as_address(link), own_bases)
            else:
                if text not in known:
                    new = relinker.agreed(text, bases)
                    if reader_bases and starts_from_base(relinker.mapper, text):
                        new = self._in_template(text, new, bases, reader_bases)
                    if is_adrift and self._is_in_doubt(text, new, bases, task, reading):
                        new = Verdict.UNSURE
                    known[text] = new, ITS_FILE_MOVES if new == text else relinker.cause_of(text, bases)
                new, cause = known[text]
            if new != text:
                yield LinkChange(link, new, cause)
                if self._code and isinstance(new, str) and (words := _LINK_TEXT.match(data, link.end)):
                    yield from self._spelt_out(link, words, bases, cause)

    def _in_template(self, text: str, new: str | Verdict, own: Bases, readers: Bases) -> str | Verdict:
        """A template's link may start from itself or from its readers. It is changed only if all agree."""
        relinker = self._relinker
        working = [each for each in readers if relinker.is_followed(text, each[0])]
        wanted = {relinker.relink(text, *each) for each in working}
        if relinker.is_followed(text, own[0][0]):
            return new if wanted <= {new} or new is Verdict.BREAKS else Verdict.UNSURE
        return text if wanted <= {text} else Verdict.UNSURE  # it may be a placeholder

    def _is_in_doubt(
        self, text: str, new: str | Verdict, bases: Bases, task: FileTask, reading: Reading
    ) -> bool:
        """Whether a link of a file that is adrift may start from the site's top, or from some other page."""
        relinker, (old_base, new_base) = self._relinker, bases[0]
        if not starts_from_base(relinker.mapper, text):
            return False
        leads_from_top = relinker.is_followed(text, "")
        from_top = relinker.relink(text, "", "") if leads_from_top else text
        if reading.scan.base and leads_from_top:
            return new != from_top
        if relinker.is_followed(text, old_base):
            return False
        is_loose = leads_from_top or (reading.has_php and not task.includers)
        return from_top != text or (is_loose and new != text and old_base != new_base)

    def _spelt_out(
        self, link: Link, words: re.Match[bytes], bases: Bases, cause: Cause
    ) -> Iterator[LinkChange]:
        """The change to a link's words, where they spell its own address, whole or without its start."""
        mapper, base, shown = self._relinker.mapper, bases[0][0], words[1].decode("latin-1")
        target = mapper.map(base, link.text) if shown.isascii() else None
        for lead in ("", "/", "https://", "http://") if target else ():
            mapped = mapper.map(base, lead + shown)
            if mapped and target and (mapped.path, mapped.address) == (target.path, target.address):
                new = self._relinker.agreed(lead + shown, bases)
                if isinstance(new, str) and new != lead + shown:
                    new = new.split("://")[-1] if "://" in lead else new.removeprefix(lead)
                    yield LinkChange(Link(*words.span(1), link.role, shown, (Syntax.QUOTED,)), new, cause)
                return

    def _new_include(self, link: Link, old_path: str, new_path: str) -> str | Verdict:
        written = as_address(link)
        new = self._relinker.relink(written, folder_part(old_path), folder_part(new_path))
        if new == written:
            return link.text
        return unquote(new) if link.kind is Kind.INCLUDE_FILE and isinstance(new, str) else new


def _is_adrift(task: FileTask, data: bytes, reading: Reading) -> bool:
    """Whether links that seem broken may well work: code may show the file elsewhere, or compute its base."""
    if reading.scan.base:
        return reading.scan.base.dynamic
    return task.media_type == HTML and not task.includers and not re.search(rb"(?i)<html|<body", data)


def _with_base(found: Scan) -> list[Link]:
    if found.base is None or not found.base.end:  # it stands in code, or in another file
        return found.links
    return sorted([*found.links, found.base], key=lambda link: link.start)


def is_closed(media_type: str) -> bool:
    """Whether a file may hold links that cannot be rewritten, as PDF and Office files do."""
    return media_type.startswith(_CLOSED_TYPES) and not media_type.startswith(_HOLD_NO_LINKS)


def _could_not_read(paths: list[str]) -> Iterable[Refusal]:
    if paths:
        headline = f"This could not be read, and may hold links that must change: {named(paths)}."
        yield Refusal(
            Obstacle.IN_USE, headline, "Close it in other programs, or ask for access.", tuple(paths)
        )
