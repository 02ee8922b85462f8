"""Which old versions to keep: all for a day, one a day for a month, then one a month, within a budget."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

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
    return sum(_bytes_freed_by_version(store).values())


def thin(store: SiteStore, now: float, budget_bytes: int) -> None:
    """Drops versions, then deletes the stored files that nothing needs any more."""
    for version in outlived(store.history.versions(), now):
        store.history.drop(version)
    freed = _bytes_freed_by_version(store)
    used = sum(freed.values())
    versions = store.history.versions()
    for oldest, successor in pairwise(versions):
        if used <= budget_bytes:
            break
        store.history.drop(oldest.id)
        used -= freed.get(successor.id, 0)
    store.commit_durably()
    wanted = store.current_digests()
    for record in store.history.records():
        wanted.update((record.digest, record.original))
    store.content.sweep(wanted)


def _bytes_freed_by_version(store: SiteStore) -> dict[int, int]:
    """For each version, the bytes that go once every version before it is dropped."""
    needed_until: dict[str, int] = {}
    for successor, record in store.history.superseded():
        for digest in (record.digest, record.original):
            needed_until[digest] = max(successor, needed_until.get(digest, 0))
    freed: dict[int, int] = {}
    for digest in needed_until.keys() - (store.current_digests() if needed_until else ()):
        version = needed_until[digest]
        freed[version] = freed.get(version, 0) + store.content.size_of(digest)
    return freed
