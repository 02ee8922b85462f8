"""What a rearrangement means for a whole site, be it a site folder or a copy."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mirror_gui.links.media import extension_of, has_links
from mirror_gui.moves.batches import work_through
from mirror_gui.moves.plan import EditedFile, Obstacle, Plan, Refusal
from mirror_gui.moves.planning.rearrangement import (
    Rearrangement,
)
from mirror_gui.moves.planning.survey import Surveyor, Visit
from mirror_gui.progress import Monitor
from mirror_gui.words import named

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


def survey(
    draft: Plan,
    surveyor: Surveyor,
    change: Rearrangement,
    visits: Sequence[Visit],
    sizes: Mapping[str, int],
    monitor: Monitor,
) -> Plan:
    """Reads each file that may hold a link or a path, once."""
    unread, wanted = [], []
    for visit in visits:
        if has_links(visit.media_type):
            if visit.may_change or change.places:
                wanted.append(visit)
        elif visit.media_type.startswith(_HOLD_NO_LINKS) or extension_of(visit.path) in _ARCHIVES:
            continue
        elif is_closed(visit.media_type) or sizes[visit.path] > _LARGEST_TEXT:
            unread.append(visit.path)
        elif change.places:
            wanted.append(visit)
    edited, basis, breaks, mentions = [], {}, [], []
    failed: list[str] = []
    size = sum(sizes[visit.path] for visit in wanted if visit.may_change)
    for done, (visit, found) in enumerate(zip(wanted, work_through(surveyor, wanted, size), strict=True), 1):
        monitor.report("Working out the plan", done, len(wanted))
        new_path = change.place_of(visit.path) or visit.path
        path = new_path if change.already_moved else visit.path
        if found.edits:
            edited.append(EditedFile(path, new_path, found.edits))
            basis[path] = found.digest
        breaks += [each._replace(path=path) for each in found.breaks]
        mentions += [each._replace(path=path) for each in found.mentions]
        if found.unread:
            (failed if visit.may_change and has_links(visit.media_type) else unread).append(path)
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


def is_closed(media_type: str) -> bool:
    """PDF and Office files may hold links that cannot be read here."""
    return media_type.startswith(_CLOSED_TYPES) and not media_type.startswith(_HOLD_NO_LINKS)


def sources_of(database: sqlite3.Connection, targets: Iterable[int]) -> set[str]:
    query = "SELECT source FROM links WHERE target = ?"
    sources = {source for target in targets for (source,) in database.execute(query, (target,))}
    rows = database.execute("SELECT id, path FROM nodes WHERE status = 'saved' AND path IS NOT NULL")
    return {path for node, path in rows if node in sources}


def _could_not_read(paths: list[str]) -> Iterable[Refusal]:
    if paths:
        headline = f"This could not be read, and may hold links that must change: {named(paths)}."
        yield Refusal(
            Obstacle.IN_USE, headline, "Close it in other programs, or ask for access.", tuple(paths)
        )
