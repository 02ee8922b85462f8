"""Which old versions to keep: all for a day, one a day for a month, then one a month, within a budget."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from mirror_gui.store.history import Version
from mirror_gui.store.site_store import SiteStore

DAY = 24 * 3600
MONTH = 31 * DAY


def outlived(versions: Sequence[Version], now: float) -> list[int]:
    """Of each day or month the last version stays, as does the one that was current a day ago."""
    dropped = []
    for version, successor in pairwise(versions):
        if now - successor.time < DAY:
            continue
        period = "%Y-%m-%d" if now - version.time < MONTH else "%Y-%m"
        if len({datetime.fromtimestamp(each.time).strftime(period) for each in (version, successor)}) == 1:
            dropped.append(version.id)
    return dropped


def history_bytes(store: SiteStore) -> int:
    """The space that would be freed if only the newest version were kept."""
    superseded = _superseded(store)
    return sum(each.size for each in _without_current(store, superseded))


def thin(store: SiteStore, now: float, budget_bytes: int, sweep: bool = True) -> None:
    """Drops versions, then deletes the stored files that nothing needs any more.

    Without `sweep`, those files wait for the next time unless the budget is what dropped a version.
    """
    for version in outlived(store.history.versions(), now):
        store.history.drop(version)
    superseded = _superseded(store)
    if sum(each.size for each in superseded) > budget_bytes:
        sweep = True
        _drop_oldest(store, _without_current(store, superseded), budget_bytes)
    store.commit_durably()
    if sweep:
        store.content.sweep(store.current_digests() | store.digests_in("version_files"))


class _OldFile(NamedTuple):
    digest: str
    size: int
    needed_before: int  # the first version that does without it


def _superseded(store: SiteStore) -> list[_OldFile]:
    needed_before: dict[str, int] = {}
    for successor, record in store.history.superseded():
        for digest in (record.digest, record.original):
            needed_before[digest] = max(successor, needed_before.get(digest, 0))
    return [
        _OldFile(digest, store.content.size_of(digest), version) for digest, version in needed_before.items()
    ]


def _without_current(store: SiteStore, files: list[_OldFile]) -> list[_OldFile]:
    current = store.current_digests() if files else set()
    return [each for each in files if each.digest not in current]


def _drop_oldest(store: SiteStore, files: list[_OldFile], budget_bytes: int) -> None:
    freed: Counter[int] = Counter()
    for each in files:
        freed[each.needed_before] += each.size
    used = freed.total()
    for oldest, successor in pairwise(store.history.versions()):
        if used <= budget_bytes:
            return
        store.history.drop(oldest.id)
        used -= freed[successor.id]
