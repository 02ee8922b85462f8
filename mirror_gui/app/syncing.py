"""Syncing, checking and verifying a mirrored site, and dealing with a held run."""

import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace

from mirror_gui.app.app import App, CatalogDamaged
from mirror_gui.app.gaps import gap_in_copy
from mirror_gui.app.logs import unexpected
from mirror_gui.app.status import RulesChange, if_past, is_recent, status_of, update_status
from mirror_gui.errors import (
    BusyError,
    Cancelled,
    MirrorError,
    OfflineError,
    Outcome,
    Remedy,
    UnknownHostError,
    UsageError,
)
from mirror_gui.links.tokens import hide
from mirror_gui.model.listing import Listing
from mirror_gui.model.report import Report, Side
from mirror_gui.model.site import CopyRules, Pause, Site
from mirror_gui.moves.notices.database import is_in_use
from mirror_gui.progress import Monitor
from mirror_gui.sync import pipeline, restore
from mirror_gui.sync.crawl.parameters import ParametersLearned
from mirror_gui.sync.job import Job
from mirror_gui.words import named

log = logging.getLogger(__name__)
THOROUGH_EVERY_SECONDS = 24 * 3600
_NO_ERROR = {"headline": "", "advice": "", "detail": "", "remedy": None}


def sync_site(
    app: App,
    site: Site,
    monitor: Monitor,
    thorough: bool = False,
    allowed: Collection[Remedy] = (),
    listing: Listing | None = None,
) -> Report:
    """Brings the copy up to date, which ends the pause of a restored one. `listing` has just been read."""

    def sync(job: Job) -> Report:
        return pipeline.sync(job, thorough, listing=listing)

    try:
        report = run_job(app, site, monitor, sync, allowed)
        _note_sync(app, site, report, checked_at=app.clock())
    except (BusyError, UsageError, Cancelled):
        raise
    except MirrorError as error:
        log.warning(
            "Sync of %s failed: %s", site.id, hide(f"{error.headline} {error.detail}", site.address_tokens)
        )
        _note_failure(app, site, error)
        raise
    except Exception as bug:
        fault = unexpected(bug)
        _note_failure(app, site, fault)
        raise fault from bug
    return report


def _note_failure(app: App, site: Site, error: MirrorError) -> None:
    with suppress(MirrorError):  # the disk may be the very trouble
        trouble = {name: getattr(error, name) for name in _NO_ERROR}
        update_status(app, site, outcome=error.outcome, attempted_at=app.clock(), **trouble)


def check_site(app: App, site: Site, monitor: Monitor, thorough: bool = False) -> Report:
    report = run_job(app, site, monitor, lambda job: pipeline.check(job, thorough))
    update_status(app, site, waiting=len(report.changes), held=report.held)
    return report


def accept_held(app: App, site: Site, monitor: Monitor) -> Report:
    report = run_job(app, site, monitor, pipeline.accept)
    status = status_of(app, site)
    was_last_attempt = status.outcome is Outcome.HELD  # a later one that failed has checked nothing
    _note_sync(app, site, report, status.attempted_at if was_last_attempt else status.up_to_date_at)
    return report


def note_held_rules(app: App, site: Site, before: CopyRules) -> None:
    """The run that was just held came with new rules of what to copy, which go if it is dismissed."""
    earlier = status_of(app, site).held_rules
    first = earlier.before if earlier and earlier.after == before else before
    update_status(app, site, held_rules=RulesChange(first, site.rules))


def dismiss_held(app: App, site: Site, monitor: Monitor) -> list[str]:
    """Returns notices. Rules that came with the run would have every later one held too, so they go."""
    notices = []
    with app.job(site, monitor) as job:
        pipeline.dismiss(job)
        change = status_of(app, site).held_rules
        if change and change.after == app.sites.get(site.id).rules:
            app.sites.update(site.id, rules=change.before)
            notices.append("The rules of what to copy that came with the held run are forgotten too.")
    update_status(app, site, outcome=None, held="", held_rules=None, waiting=0, notices=tuple(notices))
    return notices


def verify_copy(app: App, site: Site, monitor: Monitor, allowed: Collection[Remedy] = ()) -> Report:
    report = run_job(app, site, monitor, restore.verify, allowed)
    note_copy(app, site, report)
    return report


def run_job(
    app: App, site: Site, monitor: Monitor, work: Callable[[Job], Report], allowed: Collection[Remedy] = ()
) -> Report:
    if not site.is_mirrored:
        raise UsageError(
            f"“{site.name}” is a site folder, not a mirrored site.", "It has no copy to work on."
        )
    try:
        try:
            return _run_learning(app, site, monitor, work, allowed)
        except CatalogDamaged as damage:
            report = _run_learning(app, site, monitor, work, allowed)
            report.notices.insert(0, f"{damage.headline} History starts again from here. {damage.detail}.")
            return report
    except UnknownHostError as error:
        if not status_of(app, site).synced_at:
            raise
        advice = (
            "This computer seems to be offline. If it is not, check that the site still has this address."
        )
        raise OfflineError(error.headline, advice, error.detail) from error


def _run_learning(
    app: App, site: Site, monitor: Monitor, work: Callable[[Job], Report], allowed: Collection[Remedy]
) -> Report:
    """Starts again whenever the site shows that other parameters have to be ignored."""
    try:
        with app.job(site, monitor, allowed) as job:
            return work(job)
    except ParametersLearned as learned:
        rules = replace(app.sites.get(site.id).rules, ignored_parameters=learned.ignored)
        site, notice = replace(site, rules=app.sites.update(site.id, rules=rules).rules), learned.notice
    report = _run_learning(app, site, monitor, work, allowed)
    report.notices += [notice] if notice else []
    return report


def note_copy(app: App, site: Site, report: Report) -> None:
    """After any job that may have written to the copy."""
    published = report.published
    if published.put_back:
        report.notices.append(
            f"Put back, since it had been deleted or edited: {named(published.put_back, 3)}."
        )
    if published.kept_aside:
        report.notices.append(
            f"Kept aside in {published.kept_in} before replacing: {named(published.kept_aside, 3)}."
        )
    changed = any(change.differs for change in report.changes) and not report.held
    if changed and is_in_use(app.site_folder(site)):
        from mirror_gui.moves.notices.drafts import draft_change_notices

        try:
            draft_change_notices(app.site_folder(site), site)
        except MirrorError as error:  # the copy is done, and the next change drafts these notices as well
            report.notices.append(f"No notices for outside sites were drafted. {error}")
    if changed or report.thorough:
        gap = gap_in_copy(app, site)
        update_status(
            app, site, gap=f"{gap.headline} {gap.advice}" if gap else "", gap_remedy=gap and gap.remedy
        )
    update_status(
        app,
        site,
        files=report.files,
        pages=report.pages,
        notices=tuple(report.notices),
        locked_files=tuple(published.refused.items()),
        **({"changed_at": app.clock()} if changed else {}),
    )


def _note_sync(app: App, site: Site, report: Report, checked_at: float) -> None:
    note_copy(app, site, report)
    now, before = app.clock(), status_of(app, site)
    counts = {side: sum(len(each.items) for each in report.problems if each.side is side) for side in Side}
    thorough = report.thorough and not report.held
    repeat = thorough and before.synced_at and not report.changes
    update_status(
        app,
        site,
        outcome=report.outcome,
        attempted_at=now,
        synced_at=before.synced_at if report.held else now,
        up_to_date_at=if_past(checked_at if report.outcome is Outcome.DONE else before.up_to_date_at, now),
        thorough_at=now if thorough else before.thorough_at,
        changes=0 if report.held else len(report.changes),
        waiting=len(report.changes) if report.held else 0,
        behind=counts[Side.COPY],
        broken=counts[Side.SITE],
        held=report.held,
        held_rules=before.held_rules if report.held else None,
        costly=report.downloaded * 2 > report.pages if repeat else before.costly,
        **_NO_ERROR,
    )
    if not report.held and site.paused_by is Pause.RESTORE:
        app.sites.update(site.id, paused_by=None)
    log.info(
        "Sync of %s: %s, %d changes, %d downloaded",
        site.id,
        report.outcome,
        len(report.changes),
        report.downloaded,
    )


def is_thorough_due(app: App, site: Site) -> bool:
    """One automatic run a day asks about every file, since a PDF replaced in place moves no date."""
    return not is_recent(status_of(app, site).thorough_at, app.clock(), THOROUGH_EVERY_SECONDS)
