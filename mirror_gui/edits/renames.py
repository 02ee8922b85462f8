"""Finds the pages and documents that came in place of one that went."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter

from mirror_gui.model.files import Change, ChangeKind, FileRecord

_STAMP = re.compile(r"[A-Za-z\d]*\d[A-Za-z\d]*(?=.*\.)")


def with_renames(changes: Sequence[Change]) -> list[Change]:
    """Makes one move of a removed and a new file that alone share their bytes, title or undated name."""
    left = [each for each in changes if each.kind in (ChangeKind.NEW, ChangeKind.REMOVED)]
    result = [each for each in changes if each.kind not in (ChangeKind.NEW, ChangeKind.REMOVED)]
    signs: tuple[Callable[[FileRecord], str], ...] = (
        attrgetter("digest"),
        attrgetter("title"),
        _undated_name,
    )
    for sign in signs:
        alike: defaultdict[str, list[Change]] = defaultdict(list)
        for change in left:
            alike[sign(change.record)].append(change)
        left = []
        for name, group in alike.items():
            by_kind = {each.kind: each.record for each in group}
            if name and len(group) == len(by_kind) == 2:
                result.append(Change(ChangeKind.MOVED, by_kind[ChangeKind.NEW], by_kind[ChangeKind.REMOVED]))
            else:
                left += group
    return result + left


def _undated_name(record: FileRecord) -> str:
    """The same for rates-2025.pdf and rates-2026.pdf. A page's number, though, tells it from others."""
    name = "" if record.is_page else _STAMP.sub("", record.path.rpartition("/")[2])
    return name if name[:1].isalpha() else ""
