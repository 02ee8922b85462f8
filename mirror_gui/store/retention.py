"""Which old versions to keep: all for a day, one a day for a month, then one a month, within a budget."""

from collections import Counter
from collections.abc import Container, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from mirror_gui.model.files import Version
from mirror_gui.store.site_store import SiteStore
from mirror_gui.store.state import ClockReading

DAY = 24 * 3600
MONTH = 31 * DAY


def note_clock(store: SiteStore, now: float) -> None:
    """Records the time at the end of a run. If it has gone backwards, either reading may be wrong."""
    last, versions = store.state.clock, store.history.versions()
    misdated = [
        each.id
        for each in versions
        if each.id in last.misdated
        or (each.id >= last.newest_version and each.time > now)
        or (each.id > last.newest_version and each.time < last.time)
    ]
    store.state.clock = ClockReading(now, versions[-1].id if versions else 0, misdated)
    store.database.commit()


def outlived(versions: Sequence[Version], now: float, misdated: Container[int] = ()) -> list[int]:
    """The versions to drop. Each day's or month's last stays, as does the one current a day ago.

    A misdated version may belong to any day, so it stays, and so does the one before it.
    """
    dropped = []
    for version, successor in pairwise(versions):
        is_in_doubt = version.id in misdated or successor.id in misdated or successor.time < version.time
        if is_in_doubt or now - successor.time < DAY:
            continue
        period = "%Y-%m-%d" if now - version.time < MONTH else "%Y-%m"
        if len({datetime.fromtimestamp(each.time).strftime(period) for each in (version, successor)}) == 1:
            dropped.append(version.id)
    return dropped


def history_bytes(store: SiteStore) -> int:
    """The space that would be freed if only the newest version were kept."""
    superseded = _superseded(store)
    return sum(each.size for each in _without(store.current_digests(), superseded)) if superseded else 0


def thin(store: SiteStore, now: float, budget_bytes: int, sweep: bool = True) -> None:
    """Drops versions, then deletes the stored files that nothing needs any more.

    Without `sweep`, only files that were stored or superseded lately are looked at, not the whole store.
    """
    last, superseded = store.state.clock, _superseded(store)
    candidates = store.content.loose().union(each.digest for each in superseded)
    # Two runs must agree that a version is old, since the clock may be wrong for one.
    noted = [each for each in store.history.versions() if each.id <= last.newest_version]
    for version in (dropped := outlived(noted, min(now, last.time), last.misdated)):
        store.history.drop(version)
    current = store.current_digests()
    _drop_oldest(store, _without(current, _superseded(store) if dropped else superseded), budget_bytes)
    store.commit_durably()
    in_history = store.digests_in("version_files")
    if sweep:
        store.content.sweep(current | in_history)
    else:
        store.content.delete(candidates - current - in_history - {""})
    store.content.set_loose(current - in_history)
    store.comparisons.keep_only(lambda digest: digest in current or digest in in_history)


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


def _without(current: Container[str], files: list[_OldFile]) -> list[_OldFile]:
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
