"""Changing a copy's history: restoring a version, removing a file for good, and the space it may take."""

from collections.abc import Sequence
from dataclasses import replace

from mirror_gui.app.app import App
from mirror_gui.app.changes import history_overview
from mirror_gui.app.status import update_status
from mirror_gui.app.syncing import note_copy, run_job
from mirror_gui.model.report import Report
from mirror_gui.model.site import Pause, Site
from mirror_gui.progress import Monitor
from mirror_gui.store.retention import thin
from mirror_gui.sync import claim, restore
from mirror_gui.sync.job import Job


def restore_version(
    app: App, site: Site, version: int, monitor: Monitor, paths: Sequence[str] = ()
) -> Report:
    def pause() -> None:
        """Pauses the site before the first write, in case of a kill."""
        app.sites.update(site.id, paused_by=Pause.RESTORE)

    report = run_job(app, site, monitor, lambda job: restore.restore(job, version, paths, pause))
    report.notices.append(Pause.RESTORE.notice)
    note_copy(app, site, report)
    made_at = next(each.time for each in history_overview(app, site).versions if each.id == version)
    update_status(app, site, up_to_date_at=made_at)
    return report


def remove_for_good(app: App, site: Site, path: str, monitor: Monitor) -> Report:
    def work(job: Job) -> Report:
        claim.refuse_if_changes_wait(job)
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
