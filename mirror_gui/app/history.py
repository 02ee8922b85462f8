"""Versions of a copy: listing, comparing, restoring, and removing a file for good."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mirror_gui.app.app import App
from mirror_gui.app.status import update_status
from mirror_gui.errors import UsageError
from mirror_gui.model.files import Change, Version, changes_between, with_delta
from mirror_gui.model.site import Pause, Site
from mirror_gui.progress import Monitor
from mirror_gui.store.retention import history_bytes, thin
from mirror_gui.store.site_store import KEPT_ASIDE

if TYPE_CHECKING:  # the engine is slow to import, and the window lists changes at start-up
    from mirror_gui.model.report import Report
    from mirror_gui.sync.job import Job


@dataclass(frozen=True, slots=True)
class HistoryOverview:
    versions: tuple[Version, ...]  # oldest first
    used_bytes: int
    budget_bytes: int
    kept_aside: Path | None  # the folder of edits and replaced files, which is never thinned


@dataclass(frozen=True, slots=True)
class ChangeList:
    changes: tuple[Change, ...]
    templates: tuple[str, ...]


def overview(app: App, site: Site) -> HistoryOverview:
    with app.reading(site) as store:
        kept = store.folder / KEPT_ASIDE
        versions = tuple(store.history.versions())
        return HistoryOverview(
            versions, history_bytes(store), site.history_bytes, kept if kept.is_dir() else None
        )


def compare_versions(app: App, site: Site, older: int, newer: int) -> ChangeList:
    """0 is the empty copy before the first version. One that was thinned away counts as the one before."""
    with app.reading(site) as store:
        versions = store.history.versions()
        for number in (older, newer):
            if not 0 <= number <= (versions[-1].id if versions else 0):
                raise UsageError(f"“{site.name}” has no version {number}.", "Choose one from its history.")
        templates = {name for each in versions if older < each.id <= newer for name in each.templates}
        changes = changes_between(store.history.snapshot(older), store.history.snapshot(newer))
    return ChangeList(tuple(changes), tuple(sorted(templates)))


def waiting_changes(app: App, site: Site) -> ChangeList:
    """What a check or a held run found, and no sync has published yet."""
    with app.reading(site) as store:
        pending = store.ledger.read_delta("pending")
        published = store.ledger.published() if pending else {}
        changes = changes_between(published, with_delta(published, pending))
        return ChangeList(tuple(changes), tuple(store.state.pending_templates))


def restore_version(
    app: App, site: Site, version: int, monitor: Monitor, paths: Sequence[str] = ()
) -> "Report":
    from mirror_gui.app.syncing import note_copy, run_job
    from mirror_gui.sync import restore

    def pause() -> None:
        """Before the first write, in case of a kill."""
        app.sites.update(site.id, paused_by=Pause.RESTORE)

    report = run_job(app, site, monitor, lambda job: restore.restore(job, version, paths, pause))
    report.notices.append(Pause.RESTORE.notice)
    note_copy(app, site, report)
    made_at = next(each.time for each in overview(app, site).versions if each.id == version)
    update_status(app, site, up_to_date_at=made_at)
    return report


def remove_for_good(app: App, site: Site, path: str, monitor: Monitor) -> "Report":
    from mirror_gui.app.syncing import note_copy, run_job
    from mirror_gui.sync import pipeline, restore

    def work(job: "Job") -> "Report":
        pipeline.refuse_if_changes_wait(job)
        changed = app.sites.update(
            site.id, rules=restore.rules_without(job, app.sites.get(site.id).rules, path)
        )
        return restore.erase(replace(job, site=changed))

    report = run_job(app, site, monitor, work)
    note_copy(app, site, report)
    return report


def set_budget(app: App, site: Site, budget_bytes: int) -> Site:
    with app.locked(site) as store:
        site = app.sites.update(site.id, history_bytes=budget_bytes)
        thin(store, app.clock(), budget_bytes)
    return site
