"""Notes the dates of the folders that a plan touches, and gives them back."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mirror_gui.index.folder.walk import Contents
from mirror_gui.links.paths import parent_of, relocated
from mirror_gui.moves.apply.journal import Kind, Operation


class FolderDate(NamedTuple):
    """A folder before a plan. It is stored as a JSON list in this order."""

    path: str
    place: str  # after the plan
    edited: int  # nanoseconds
    names: str  # a digest of the names in it


def noted(operations: Sequence[Operation], contents: Contents) -> list[FolderDate]:
    """The folders whose dates these operations may change, as they are now."""
    origins = {folder: folder for folder in ("", *contents.folders)}  # by the place that each has reached
    touched: set[str] = set()
    for each in operations:
        paths = (each.path, each.after) if each.kind is Kind.RENAME else (each.path,)
        touched.update(origins[place] for place in (each.path, *map(parent_of, paths)) if place in origins)
        if each.kind is Kind.RENAME and each.path in origins:
            origins = {relocated(place, each.path, each.after): path for place, path in origins.items()}
    places = {path: place for place, path in origins.items()}
    dates = []
    for path in sorted(touched):
        folder = contents.root / path
        with suppress(OSError):
            dates.append(
                FolderDate(path, places.get(path, path), folder.stat().st_mtime_ns, _names_in(folder))
            )
    return dates


def dates_in(undo_data: Any) -> list[FolderDate]:
    """Plans of earlier releases have none."""
    return [FolderDate(*row) for row in undo_data.get("folders", ())]


def keep_for_moved(root: Path, dates: Iterable[FolderDate]) -> None:
    """After a plan, gives each moved folder the date that it had in its old place."""
    for date in dates:
        if date.place != date.path:
            _set_date(root / date.place, date)


def restore(root: Path, dates: Iterable[FolderDate]) -> None:
    """After an undo or a rollback, gives each folder its earlier date."""
    for date in dates:
        _set_date(root / date.path, date)


def _set_date(folder: Path, date: FolderDate) -> None:
    """A folder that has gained or lost a name since keeps the date that it has."""
    with suppress(OSError):  # it is gone, or only its owner may
        if not folder.is_symlink() and _names_in(folder) == date.names:
            os.utime(folder, ns=(folder.stat().st_atime_ns, date.edited))


def _names_in(folder: Path) -> str:
    names = sorted(os.fsencode(each.name) for each in folder.iterdir())
    return hashlib.sha256(b"/".join(names)).hexdigest()
