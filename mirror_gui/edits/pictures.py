"""The pictures that changed, and those that pages gained, lost or swapped."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from mirror_gui.edits.comparing import Found
from mirror_gui.links.copy_links import path_behind
from mirror_gui.model.edits import Edit, EditKind, Spot
from mirror_gui.model.files import Change, FileRecord, Snapshot
from mirror_gui.model.titles import title_of

_SIZE = re.compile(r"(?:^\d+px-|-\d+x\d+(?=\.)|@\dx(?=\.))")  # of a smaller rendering of one picture


def picture_edits(
    replaced: Iterable[Change],
    pages: Iterable[tuple[Spot, Found]],
    before: Snapshot,
    after: Snapshot,
    pages_showing: Callable[[str], Sequence[tuple[str, str]]],
) -> list[Edit]:
    """`replaced`: pictures with other bytes. `pages_showing` gives the paths and titles for one."""
    spots: defaultdict[tuple[str, str], dict[str, Spot]] = defaultdict(dict)
    for change in replaced:
        picture = change.record
        for path, title in pages_showing(picture.path) or [(picture.path, title_of(picture))]:
            spots[_name(picture), _name(picture)].setdefault(
                path, Spot(path, title, change, picture=picture.path)
            )
    for spot, found in pages:
        if found.pictures_gone or found.pictures_came:
            for gone, came in _swaps(spot.change, found, before, after):
                shown = spot._replace(picture=came.path if came else "")
                spots[_name(gone), _name(came)].setdefault(spot.path, shown)
    return [Edit(EditKind.PICTURE, *names, list(each.values())) for names, each in spots.items()]


def _swaps(
    page: Change, found: Found, before: Snapshot, after: Snapshot
) -> Iterator[tuple[FileRecord | None, FileRecord | None]]:
    """A picture with only another name is no edit, and one with only other bytes is listed already."""
    assert page.old
    old, new = (
        _records(found.pictures_gone, page.old, before),
        _records(found.pictures_came, page.record, after),
    )
    shared = {mark for each in old for mark in (each.digest, each.path)}.intersection(
        mark for each in new for mark in (each.digest, each.path)
    )
    gone, came = (
        [each for each in side if shared.isdisjoint((each.digest, each.path))] for side in (old, new)
    )
    if len(gone) == len(came):
        yield from zip(gone, came, strict=True)
    else:
        yield from [*((each, None) for each in gone), *((None, each) for each in came)]


def _records(links: Sequence[str], page: FileRecord, files: Snapshot) -> list[FileRecord]:
    return [record for link in links if (record := files.get(path_behind(link, page.path) or ""))]


def _name(picture: FileRecord | None) -> str:
    return _SIZE.sub("", picture.path.rpartition("/")[2]) if picture else ""
