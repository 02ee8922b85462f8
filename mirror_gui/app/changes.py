"""The versions of a copy, and what changed: before a sync, in the last one, unseen, or between two."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from heapq import merge
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from mirror_gui.app.app import App
from mirror_gui.app.attempts import Attempt, attempts_of
from mirror_gui.app.previews import StoredCopy
from mirror_gui.errors import UsageError
from mirror_gui.model.files import Change, Version, changes_between, with_delta
from mirror_gui.model.site import Site
from mirror_gui.store.jsonfile import JsonFile
from mirror_gui.store.retention import history_bytes
from mirror_gui.store.site_store import KEPT_ASIDE

_LOOKED = "looked.json"


class Period(StrEnum):
    WAITING = "waiting"  # found by a check or a held run
    LAST_SYNC = "last-sync"  # the last one that changed a file
    UNSEEN = "unseen"


class Look(NamedTuple):
    """The newest version when the user looked at a site's changes."""

    version: int = 0
    time: float = 0  # 0: never


@dataclass(frozen=True, slots=True)
class Comparison:
    changes: tuple[Change, ...]
    templates: tuple[str, ...]
    before: StoredCopy
    after: StoredCopy
    fingerprint: int = field(init=False)  # tells one comparison from another without going through them

    def __post_init__(self) -> None:
        object.__setattr__(self, "fingerprint", hash(self.changes))


@dataclass(frozen=True, slots=True)
class RecentChanges:
    period: Period
    comparison: Comparison
    has_waiting: bool
    last_sync: Version | None
    is_first_copy: bool  # nothing came before, so everything is new
    look: Look  # the one that UNSEEN counts from
    newest: int


@dataclass(frozen=True, slots=True)
class ChangeList:
    changes: tuple[Change, ...]
    templates: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class HistoryOverview:
    versions: tuple[Version, ...]  # oldest first
    used_bytes: int
    budget_bytes: int
    kept_aside: Path | None  # the folder of edits and replaced files, which is never thinned
    attempts: Sequence[Attempt] = ()

    def timeline(self) -> list[Version | Attempt]:
        """Oldest first. Versions keep their own order, whatever the clock said."""
        return list(merge(self.versions, self.attempts, key=attrgetter("time")))


def comparison_of(app: App, site: Site, older: int, newer: int) -> Comparison:
    """What changed between two versions. 0 is the empty copy; a thinned one counts as the one before."""
    with app.reading(site) as store:
        versions = store.history.versions()
    for number in (older, newer):
        if not 0 <= number <= (versions[-1].id if versions else 0):
            raise UsageError(f"“{site.name}” has no version {number}.", "Choose one from its history.")
    templates = {name for each in versions if older < each.id <= newer for name in each.templates}
    before, after = StoredCopy(app, site, older), StoredCopy(app, site, newer)
    changes = changes_between(before.files, after.files) if older != newer else ()
    return Comparison(tuple(changes), tuple(sorted(templates)), before, after)


def recent_changes(
    app: App, site: Site, period: Period | None = None, shown: RecentChanges | None = None
) -> RecentChanges:
    """The changes of a period. With none: what waits, else what is unseen, else the last sync.

    What was `shown` as unseen stays so, although it has been looked at, until there is a newer version.
    """
    with app.reading(site) as store:
        versions = store.history.versions()
    newest = versions[-1].id if versions else 0
    look = shown.look if shown and shown.newest == newest else last_look(app, site)
    if versions and not versions[0].id <= look.version <= newest:  # nothing in a first copy is news
        look = Look(versions[0].id)
    last_sync = next((each for each in reversed(versions) if each.cause == "sync" and each.files), None)
    waiting = waiting_changes(app, site)
    if waiting.changes and shown and not shown.has_waiting:
        period = Period.WAITING
    elif period is Period.WAITING and not waiting.changes:
        period = Period.LAST_SYNC
    elif period is None:
        missed = sum(each.id > look.version for each in versions)
        period = Period.WAITING if waiting.changes else Period.UNSEEN if missed > 1 else Period.LAST_SYNC
    if period is Period.WAITING:
        older = newest
        before, after = StoredCopy(app, site, newest), StoredCopy(app, site, None)
        comparison = Comparison(waiting.changes, waiting.templates, before, after)
    else:
        newer = newest if period is Period.UNSEEN else last_sync.id if last_sync else 0
        older = look.version if period is Period.UNSEEN else version_before(versions, newer)
        comparison = comparison_of(app, site, older, newer)
    is_first = not version_before(versions, older + 1)
    return RecentChanges(period, comparison, bool(waiting.changes), last_sync, is_first, look, newest)


def has_unread(app: App, site: Site) -> bool:
    """Whether changes wait, or a version after the first has come since the last look."""
    with app.reading(site) as store:
        later = store.history.versions()[1:]
        return bool(
            store.ledger.read_delta("pending") or (later and later[-1].id != last_look(app, site).version)
        )


def version_before(versions: Sequence[Version], number: int) -> int:
    """The number of the version before this one; 0, the empty copy, for the oldest that is kept."""
    return max((each.id for each in versions if each.id < number), default=0)


def last_look(app: App, site: Site) -> Look:
    match JsonFile(app.site_folder(site) / _LOOKED).get("look"):
        case [int(version), int(time) | float(time)] if version >= 0:
            return Look(version, time)
    return Look()


def note_look(app: App, site: Site, version: int) -> None:
    app.sites.get(site.id)  # a site that was removed meanwhile must not get its folder back
    JsonFile(app.site_folder(site) / _LOOKED).set("look", [version, app.clock()])


def waiting_changes(app: App, site: Site) -> ChangeList:
    """What a check or a held run found, and no sync has published yet."""
    with app.reading(site) as store:
        pending = store.ledger.read_delta("pending")
        published = store.ledger.published() if pending else {}
        changes = changes_between(published, with_delta(published, pending))
        return ChangeList(tuple(changes), tuple(store.state.pending_templates))


def history_overview(app: App, site: Site) -> HistoryOverview:
    with app.reading(site) as store:
        kept = store.folder / KEPT_ASIDE
        versions = tuple(store.history.versions())
        sizes = history_bytes(store), site.history_bytes
        return HistoryOverview(versions, *sizes, kept if kept.is_dir() else None, attempts_of(app, site))
