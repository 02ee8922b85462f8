"""Turns the changes between two states of a copy into edits."""

from collections.abc import Collection, Container, Iterator, Sequence
from functools import partial

from mirror_gui.edits.comparing import compare_pairs
from mirror_gui.edits.grouping import wording_edits
from mirror_gui.edits.pictures import picture_edits
from mirror_gui.edits.renames import with_renames
from mirror_gui.edits.repeats import without_repeats
from mirror_gui.links.media import VAGUE_TYPES, is_document
from mirror_gui.model.edits import Edit, EditKind, Edits, Spot
from mirror_gui.model.files import Change, ChangeKind, FileRecord, Snapshot
from mirror_gui.model.titles import title_of, usual_ending
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore

MOST_PAGES_FOR_A_STAR = 5  # a new menu is on the starred pages too, and must not bury the rest
_RANK = {kind: rank for rank, kind in enumerate(EditKind)}


def find_edits(
    store: SiteStore,
    changes: Sequence[Change],
    before: Snapshot,
    after: Snapshot,
    starred: Collection[str],
    monitor: Monitor,
    hurry: bool = False,
) -> Edits:
    """In a `hurry`, files that would take more than a moment to compare are left pending."""
    index, ending = ShadowIndex(store.database), usual_ending(after.values())
    changes = [each for each in changes if each.differs]
    real = [each for each in changes if each.kind is not ChangeKind.RELINKED]
    read = with_renames([each for each in real if is_for_readers(each.record, index)])
    files = [Spot(each.record.path, title_of(each.record, ending), each) for each in read]
    pairs = [(file, (old, file.change.record)) for file in files if (old := _other_version(file.change))]
    answers = compare_pairs(store, [pair for _, pair in pairs], monitor, hurry)
    compared = [(file, found) for (file, _), found in zip(pairs, answers, strict=True) if found]
    compared = list(without_repeats(compared))
    replaced = [each for each in real if each.kind is ChangeKind.STALE]

    def pages_showing(path: str) -> list[tuple[str, str]]:
        pages = (after.get(each.path) for each in index.links_to(path))
        return [(each.path, title_of(each, ending)) for each in pages if each and each.is_page]

    pictures = (each for each in replaced if each.record.media_type.startswith("image/"))
    edits = [
        *wording_edits([(file, found.differences) for file, found in compared]),
        *(Edit(EditKind.FILE, "", "", [file], found.note) for file, found in compared if found.note),
        *_comings_and_goings(files),
        *picture_edits(pictures, compared, before, after, pages_showing),
        *_recordings(replaced),
    ]
    explained = {
        record.path
        for edit in edits
        for spot in edit.spots
        for record in (spot.change.record, spot.change.old)
        if record
    }
    pending = len(pairs) - len(compared)
    others = sum(each.record.path not in explained for each in changes) - pending
    titles = {title_of(each, ending) for each in after.values() if each.title} if edits else set()
    edits = sorted((_with_stars(each, starred) for each in edits), key=partial(_order, titles))
    return Edits(edits, max(0, others), pending)


def is_for_readers(record: FileRecord, index: ShadowIndex) -> bool:
    """Whether it is a page or a document. Scripts' data and fonts have vague types too, but no link."""
    if record.media_type in VAGUE_TYPES:
        return index.is_opened_by_readers(record.path)
    return record.is_page or bool(record.address and is_document(record.media_type))


def _other_version(change: Change) -> FileRecord | None:
    old = change.old
    return old if old and old.digest != change.record.digest else None


def _comings_and_goings(files: Sequence[Spot]) -> Iterator[Edit]:
    for file in files:
        if file.change.kind is ChangeKind.NEW:
            yield Edit(EditKind.NEW, "", file.title, [file])
        elif file.change.kind is ChangeKind.REMOVED:
            yield Edit(EditKind.REMOVED, file.title, "", [file])
        elif file.change.kind is ChangeKind.MOVED and file.change.old:
            yield Edit(EditKind.RENAMED, file.change.old.path, file.path, [file])


def _recordings(replaced: Sequence[Change]) -> Iterator[Edit]:
    for each in replaced:
        if each.record.media_type.startswith(("audio/", "video/")):
            yield Edit(EditKind.FILE, "", "", [Spot(each.record.path, title_of(each.record), each)])


def _with_stars(edit: Edit, starred: Collection[str]) -> Edit:
    def is_starred(spot: Spot) -> bool:
        return spot.path in starred or bool(spot.change.old and spot.change.old.path in starred)

    if not (starred and any(map(is_starred, edit.spots))):
        return edit
    spots = sorted(edit.spots, key=lambda spot: not is_starred(spot))
    return edit._replace(spots=spots, is_starred=len(spots) <= MOST_PAGES_FOR_A_STAR)


def _order(titles: Container[str], edit: Edit) -> tuple[object, ...]:
    """Among equals, changed words come first. Last are the names of other pages, which a new one shifts."""
    first, rank = edit.spots[0], float(_RANK[edit.kind])
    if edit.kind is EditKind.WORDING and first.change.record.is_page:
        before, after = edit.surroundings
        lines = {f"{before}{words}{after}".strip() for words in (edit.removed, edit.added)} - {first.title}
        if any(line in titles for line in lines):
            rank = len(_RANK)
        elif not (edit.removed and edit.added):
            rank = _RANK[EditKind.FILE] + 0.5
    return not edit.is_starred, len(edit.spots), rank, first.path
