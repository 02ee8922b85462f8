"""Turns the changes that a file needs into edits of its bytes, each with its line and context."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mirror_gui.index.folder.code_resolver import CodeFile
from mirror_gui.index.folder.extractor import as_address
from mirror_gui.index.url_mapper import head_of
from mirror_gui.links import charsets
from mirror_gui.links.media import extension_of
from mirror_gui.links.scan.records import Kind, Link, Span
from mirror_gui.links.splice import escape
from mirror_gui.model.plan import (
    ITS_FILE_MOVES,
    BrokenLink,
    Cause,
    Edit,
)
from mirror_gui.moves.plan.code_relinking import CodeRelinker, Rewrite
from mirror_gui.moves.plan.mentions import context_of
from mirror_gui.moves.plan.relinking import Verdict

_FILE_KEYWORD = re.compile(rb"""file(?=\s*=\s*["']\Z)""", re.IGNORECASE)


class LinkChange(NamedTuple):
    link: Link
    new: str | Verdict
    cause: Cause = ITS_FILE_MOVES


def link_edits_for(
    path: str, data: bytes, encoding: str, changes: Sequence[LinkChange]
) -> tuple[tuple[Edit, ...], tuple[BrokenLink, ...]]:
    """The edits and breaks of a file's markup."""
    edits, breaks = [], []
    line, counted_to = 1, 0
    newline = charsets.encode("\n" if b"\n" in data else "\r", encoding)
    for link, new, cause in sorted(changes, key=lambda each: each.link.start):
        line, counted_to = line + data.count(newline, counted_to, link.start), link.start
        if isinstance(new, Verdict):
            breaks += [BrokenLink(path, line, link.text)] * (new is Verdict.BREAKS)
            continue
        start, end, replacement = _replacement(data, link, new, encoding)
        if link.kind is Kind.INCLUDE_FILE and new.startswith("..") and not link.text.startswith(".."):
            start, replacement = _as_virtual(path, data, link, new) or (start, replacement)
        around = context_of(data, link.start, link.end, encoding)
        edits.append(Edit(start, end, replacement, line, link.text, new, *around, cause))
    return tuple(edits), tuple(breaks)


def code_edits_for(
    data: bytes, encoding: str, file: CodeFile, relinker: CodeRelinker, settled: list[Span]
) -> tuple[list[Edit], tuple[BrokenLink, ...], list[Span]]:
    """The edits, breaks and doubts of a file's code. What is accounted for is added to `settled`."""
    edits, breaks, doubts = [], [], []
    for reference in file.code.references:
        if relinker.is_understood(reference, file):
            settled += ((piece.start, piece.end) for piece in reference.pieces if piece.is_editable)
    for reference, outcome in relinker.outcomes(file):
        start, end = outcome[:2] if isinstance(outcome, Rewrite) else (reference.start, reference.end)
        written, line = charsets.decode(data[start:end], encoding), data.count(b"\n", 0, start) + 1
        if outcome is Verdict.BREAKS:
            breaks.append(BrokenLink(file.path, line, " ".join(written[:200].split())))
        elif isinstance(outcome, Rewrite) and outcome.before is None:
            new = outcome.after.encode().replace(b"{}", data[start:end], 1)
            shown = outcome.after.replace("{}", written, 1)
            edits.append(
                Edit(
                    start,
                    end,
                    new,
                    line,
                    written,
                    shown,
                    *context_of(data, start, end, encoding),
                    outcome.cause,
                )
            )
        elif isinstance(outcome, Rewrite) and data[start:end] == (outcome.before or "").encode():
            around = context_of(data, start, end, encoding)
            edits.append(
                Edit(start, end, outcome.after.encode(), line, written, outcome.after, *around, outcome.cause)
            )
        else:
            doubts.append((start, end))
        settled.append((start, end))
    return edits, tuple(breaks), doubts


def without_overlaps(edits: Sequence[Edit], doubts: list[Span]) -> tuple[Edit, ...]:
    """The edits in order. One that another already covers is added to `doubts` instead."""
    kept: list[Edit] = []
    for edit in sorted(set(edits)):
        if kept and edit.start < kept[-1].end:
            doubts.append((edit.start, edit.end))
        else:
            kept.append(edit)
    return tuple(kept)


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
