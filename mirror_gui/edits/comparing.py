"""Compares the two versions of each changed page and document, once."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from mirror_gui.documents.reader import DocumentReader, has_text
from mirror_gui.documents.text import DocumentText, Unread
from mirror_gui.links.diff.differences import Difference, Line, differences
from mirror_gui.links.diff.text import Visible, visible_in
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.files import FileRecord
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost, ContentStore
from mirror_gui.store.site_store import SiteStore
from mirror_gui.workers import parallel_map

MOST_DIFFERENCES = 500  # in one file; one with more is listed as a whole
BYTES_IN_A_HURRY = 1_000_000
_BATCH_BYTES = 500_000
_SAVED_AT_ONCE = 1000
_STAMP = "stamp"
_NOT_STORED = "One of its versions is no longer stored."

Pair = tuple[FileRecord, FileRecord]  # older, newer


class Found(NamedTuple):
    differences: Sequence[Difference] = ()
    pictures_gone: Sequence[str] = ()  # addresses, as the page writes them
    pictures_came: Sequence[str] = ()
    note: str = ""  # why the differences may not be all


def compare_pairs(
    store: SiteStore, pairs: Sequence[Pair], monitor: Monitor, hurry: bool
) -> list[Found | None]:
    """What differs in each. In a `hurry`, that is None for those which would take more than a moment."""
    keys = [f"{old.digest} {new.digest}" for old, new in pairs]
    decode = msgspec.json.Decoder(Found).decode
    known = {key: decode(text) for key, text in store.comparisons.get(keys).items()}
    due = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
    if hurry:
        due = {key: pair for key, pair in due.items() if pair[1].is_page}
        due = due if sum(map(_size_of, due.values())) <= BYTES_IN_A_HURRY else {}
    unsaved: dict[str, str] = {}
    try:
        for done, (key, found) in enumerate(_compared(store.content, due, monitor), 1):
            known[key] = found
            if found.note != _NOT_STORED:
                unsaved[key] = msgspec.json.encode(found).decode()
            if len(unsaved) == _SAVED_AT_ONCE:
                store.comparisons.put(unsaved)
                unsaved = {}
            monitor.report("Comparing pages", done, len(due))
    finally:
        store.comparisons.put(unsaved)
    return [known.get(key) for key in keys]


def _size_of(pair: Pair) -> int:
    return pair[0].size + pair[1].size


def _compared(content: ContentStore, due: dict[str, Pair], monitor: Monitor) -> Iterator[tuple[str, Found]]:
    pages = {key: pair for key, pair in due.items() if pair[0].is_page and pair[1].is_page}
    tasks = ((content.folder, pair) for pair in pages.values())
    answers = parallel_map(_compare_pages, tasks, lambda task: _size_of(task[1]), monitor, None, _BATCH_BYTES)
    yield from zip(pages, answers, strict=True)
    with DocumentReader(monitor) as reader:
        for key, pair in due.items():
            if key not in pages:
                yield key, _compare_documents(content, pair, reader)


def _compare_pages(task: tuple[Path, Pair]) -> Found:
    folder, pair = task
    if max(each.size for each in pair) > LARGEST_SCANNED_BYTES:
        return Found(note=Unread.TOO_LARGE)
    try:
        old, new = (visible_in(ContentStore(folder).read(each.digest), each.charset) for each in pair)
    except ContentLost:
        return Found(note=_NOT_STORED)
    found = differences(_lines_of_page(old, pair[0]), _lines_of_page(new, pair[1]))
    # That an edited page has a new date goes without saying.
    found = [each for each in found if each.place != _STAMP] or [each._replace(place="") for each in found]
    gone, came = (
        list(dict.fromkeys(each for each in ours if each not in theirs and not each.startswith("data:")))
        for ours, theirs in ((old.pictures, set(new.pictures)), (new.pictures, set(old.pictures)))
    )
    return _within_limit(Found(found, gone, came))


def _lines_of_page(page: Visible, record: FileRecord) -> list[Line]:
    """The title comes last, so that an edit which the heading shares is shown there."""
    lines = [Line(each, _STAMP if each in page.stamps else "") for each in page.text.splitlines()]
    return [*lines, Line("·"), *([Line(record.title, "title")] if record.title else [])]


def _compare_documents(content: ContentStore, pair: Pair, reader: DocumentReader) -> Found:
    if not all(has_text(each.path) for each in pair):
        return Found(note=Unread.FORMAT)
    if not all(content.size_of(each.digest) == each.size for each in pair):
        return Found(note=_NOT_STORED)
    old, new = (reader.read(content.file(each.digest), each.path) for each in pair)
    unread = new.unread or old.unread
    if not (old.parts and new.parts):
        return Found(note=new.unread or "The text of its earlier version cannot be read.")
    found = differences(_lines_of(old), _lines_of(new), new.flows)
    return _within_limit(Found(found, note=unread or ("" if found else "Its text is the same.")))


def _lines_of(document: DocumentText) -> list[Line]:
    return [Line(line, part.place) for part in document.parts for line in part.text.splitlines()]


def _within_limit(found: Found) -> Found:
    if (count := len(found.differences)) <= MOST_DIFFERENCES:
        return found
    return found._replace(differences=(), note=f"It differs in {count:,} places.")
