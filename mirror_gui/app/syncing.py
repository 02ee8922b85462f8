"""Syncing, checking and verifying a mirrored site, and dealing with a held run."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mirror_gui.app import sites
from mirror_gui.app.app import App, CatalogDamaged
from mirror_gui.app.attempts import note_attempt
from mirror_gui.app.attention import note_problems
from mirror_gui.app.gaps import note_gap
from mirror_gui.app.logs import unexpected
from mirror_gui.app.moved_copy import find_moved_copy
from mirror_gui.app.registry import FolderInUse
from mirror_gui.app.schedule import asked_to_wait, sites_to_sync
from mirror_gui.app.side_by_side import update_shared_page
from mirror_gui.app.stars import follow_renames
from mirror_gui.app.status import (
    RulesChange,
    SiteStatus,
    Unfinished,
    if_past,
    is_recent,
    status_of,
    update_status,
)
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
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.listing import Listing
from mirror_gui.model.report import Report, Side
from mirror_gui.model.site import CopyIsRestored, CopyRules, Pause, SettingsLearned, Site
from mirror_gui.moves.notices.database import is_in_use
from mirror_gui.moves.notices.drafts import draft_change_notices
from mirror_gui.progress import Monitor
from mirror_gui.sync import pipeline, restore
from mirror_gui.sync.job import Job
from mirror_gui.words import named

log = logging.getLogger(__name__)
THOROUGH_EVERY_SECONDS = 24 * 3600
_NO_ERROR = {"headline": "", "advice": "", "detail": "", "remedy": None}
_FOR_ONE_SYNC = ("connections",)  # other settings that a later sync is given are remembered


@dataclass(frozen=True, slots=True)
class SyncOptions:
    """What the user asks of one sync."""

    thorough: bool = False  # without it, a sync is thorough only if none has been for a day
    quick: bool = False  # trust the site's signals
    resume: bool = False  # a restored copy may be brought up to date
    allowed: Collection[Remedy] = ()
    settings: Callable[[CopyRules], dict[str, Any]] = lambda _: {}  # fields of Site, given its present rules
    sign_in: SignIn | None = None
    listing: Listing | None = None  # the castlist or sitemap, if it has just been read


_PLAIN = SyncOptions()


def sync_site(app: App, site: Site, monitor: Monitor, options: SyncOptions = _PLAIN) -> Report:
    """Brings the copy up to date, and notes in the site's status how that went."""
    is_first = not status_of(app, site).synced_at
    return _sync_with(app, site, monitor, options, remember_all=is_first)


def add_and_sync(
    app: App,
    address: str,
    folder: str,
    monitor: Monitor,
    options: SyncOptions,
    whole_site: bool = False,
    use_keyring: bool = True,
) -> tuple[Site, Report]:
    """Syncs the site of this address that is kept in `folder`, and first adds it if it is new."""
    known = set(app.sites.folder.iterdir())
    site = app.sites.at_folder(folder)
    if site is None:
        found = sites.look_at(app, address, monitor, options.sign_in)
        chosen = sites.whole_site(found.choices[0]) if whole_site else found.choices[0]
        sign_in = found.sign_in and replace(found.sign_in, use_keyring=use_keyring)
        try:
            site = sites.add_site(app, chosen, folder, sign_in, **options.settings(CopyRules()))
        except FolderInUse as in_use:  # a second run added it meanwhile
            site = _if_same_address(in_use.site, address)
        else:
            options = replace(options, sign_in=sign_in, listing=chosen.listing)
    elif (status := status_of(app, site)).held and sites.is_same_address(status.moved_to, address):
        site = sites.change_address(app, site, address, monitor)
    else:
        site = _if_same_address(site, address)
    try:
        report = sync_site(app, site, monitor, options)
    except MirrorError as error:
        # The user may choose another folder. A site that was added again to mend it has history to lose.
        if error.remedy in (Remedy.ADOPT, Remedy.TAKE_OVER) and app.site_folder(site) not in known:
            sites.remove_site(app, site, monitor)
        raise
    return site, report


def sync_all(app: App, monitor: Monitor, options: SyncOptions) -> Iterator[tuple[Site, Report | MirrorError]]:
    """Syncs one mirrored site after another. One that fails does not stop the others."""
    for site in sites_to_sync(app, include_paused=options.resume):
        try:
            _refuse_if_asked_to_wait(app, site)
            yield site, _sync_with(app, site, monitor, options, remember_all=False)
        except Cancelled:
            raise
        except Exception as error:
            yield site, error if isinstance(error, MirrorError) else unexpected(error)


def _refuse_if_asked_to_wait(app: App, site: Site) -> None:
    """Cron syncs all sites, and is a schedule too. A sync that names the site is the user's own wish."""
    now = app.clock()
    if (left := asked_to_wait(status_of(app, site), now) - now) > app.limits.retry_after_seconds:
        headline = f"The site has asked to be left alone for another {left / 60:,.0f} minutes."
        raise BusyError(headline, "To ask it anyway, sync it by name.")


def _if_same_address(site: Site, address: str) -> Site:
    if not (site.is_mirrored and sites.is_address_of(site, address)):
        raise FolderInUse(site)
    return site


def _sync_with(app: App, site: Site, monitor: Monitor, options: SyncOptions, remember_all: bool) -> Report:
    """Applies the options and syncs. Those that last are saved first, so that they outlast a failure."""
    before = site = app.sites.get(site.id)  # it may have changed while the sync waited for its turn
    if Remedy.FOLLOW_COPY in options.allowed and (found := find_moved_copy(app, site, monitor)):
        site = sites.change_folder(app, site, str(found))
    settings = options.settings(site.rules)
    lasting = {name: value for name, value in settings.items() if remember_all or name not in _FOR_ONE_SYNC}
    if site.is_mirrored and replace(site, **lasting) != site:
        site = app.sites.update(site.id, **lasting)
    if site.paused_by is Pause.RESTORE and not options.resume:
        raise CopyIsRestored(site)
    if options.sign_in:
        site = sites.set_sign_in(app, site, options.sign_in)
    report = _sync(app, replace(replace(site, **settings), name=site.name), monitor, options)
    report.rules_changed = site.rules != before.rules
    if report.rules_changed and report.held:
        _note_held_rules(app, site, before.rules)
    if options.sign_in and sites.password_is_in_a_file(app, site):
        report.notices.append(
            f"The password is kept in a private file, not in a keyring: {app.secrets.private_file}"
        )
    return report


def _sync(app: App, site: Site, monitor: Monitor, options: SyncOptions) -> Report:
    before = status_of(app, site)
    # One run a day asks about every file, since a PDF replaced in place moves no date.
    is_due = not is_recent(before.thorough_at, app.clock(), THOROUGH_EVERY_SECONDS)

    def sync(job: Job) -> Report:
        _note_unfinished(app, site, Unfinished.SYNC)  # beforehand, since a killed sync notes nothing
        return pipeline.sync(job, options.thorough or is_due, options.quick, options.listing)

    try:
        report = run_job(app, site, monitor, sync, options.allowed)
        _note_sync(app, site, report, checked_at=app.clock())
        update_status(app, site, unfinished=None)
        update_shared_page(app, site, monitor)
    except (BusyError, UsageError, Cancelled):
        raise
    except MirrorError as error:
        log.warning(
            "Sync of %s failed: %s", site.id, hide(f"{error.headline} {error.detail}", site.address_tokens)
        )
        _note_failure(app, site, error, before)
        raise
    except Exception as bug:
        fault = unexpected(bug)
        _note_failure(app, site, fault, before)
        raise fault from bug
    return report


def _note_unfinished(app: App, site: Site, unfinished: Unfinished | None) -> None:
    if status_of(app, site).unfinished is Unfinished.SYNC:  # it may have published, and noted nothing
        update_status(app, site, gap_settings="")
    update_status(app, site, unfinished=unfinished)


def _note_failure(app: App, site: Site, error: MirrorError, before: SiteStatus) -> None:
    with suppress(MirrorError):  # the disk may be the very trouble
        trouble = {name: getattr(error, name) for name in _NO_ERROR}
        if error.outcome is Outcome.OFFLINE:  # it never got going
            trouble["unfinished"] = before.unfinished
        now = app.clock()
        update_status(app, site, outcome=error.outcome, attempted_at=now, **trouble)
        note_attempt(
            app, site, error.outcome, hide(error.headline, site.address_tokens), before.attempted_at, now
        )


def check_site(app: App, site: Site, monitor: Monitor, thorough: bool = False) -> Report:
    report = run_job(app, site, monitor, lambda job: pipeline.check(job, thorough))
    _note_unfinished(app, site, Unfinished.CHECK if report.outcome is Outcome.PARTIAL else None)
    update_status(app, site, waiting=len(report.changes), held=report.held, moved_to=report.moved_to)
    return report


def accept_held(app: App, site: Site, monitor: Monitor) -> Report:
    """Publishes a held run, or follows the site if the run was held because it has moved."""
    if (status := status_of(app, site)).held and status.moved_to:
        return sync_site(app, sites.change_address(app, site, status.moved_to, monitor), monitor)
    report = run_job(app, site, monitor, pipeline.accept)
    status = status_of(app, site)
    was_last_attempt = status.outcome is Outcome.HELD  # a later one that failed has checked nothing
    _note_sync(app, site, report, status.attempted_at if was_last_attempt else status.up_to_date_at)
    return report


def _note_held_rules(app: App, site: Site, before: CopyRules) -> None:
    """Notes the new rules that came with a held run, so that dismissing it takes them back."""
    earlier = status_of(app, site).held_rules
    first = earlier.before if earlier and earlier.after == before else before
    update_status(app, site, held_rules=RulesChange(first, site.rules))


def dismiss_held(app: App, site: Site, monitor: Monitor) -> list[str]:
    """Forgets a held run, and rules that came with it, which would have later runs held. Returns notices."""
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
    except MirrorError as error:
        if error.remedy is not Remedy.REBUILD or not (found := find_moved_copy(app, site, monitor)):
            raise
        advice = "Have it kept up to date there, or move it back."
        raise MirrorError(
            f"The copy has been moved to {found}.", advice, remedy=Remedy.FOLLOW_COPY
        ) from error


def _run_learning(
    app: App, site: Site, monitor: Monitor, work: Callable[[Job], Report], allowed: Collection[Remedy]
) -> Report:
    """Runs the work, and starts again whenever the site shows some of its settings to be wrong."""
    try:
        with app.job(site, monitor, allowed) as job:
            return work(replace(job, note_wait=partial(_note_wait, app, site)))
    except SettingsLearned as learned:
        corrections, notice = learned.correct(app.sites.get(site.id)), learned.notice
        app.sites.update(site.id, **corrections)
        site = replace(site, **corrections)
    report = _run_learning(app, site, monitor, work, allowed)
    report.notices += [notice] if notice else []
    return report


def _note_wait(app: App, site: Site, seconds: float) -> None:
    with suppress(MirrorError):  # the disk may be the very trouble
        if seconds or status_of(app, site).not_before:
            update_status(app, site, not_before=app.clock() + seconds if seconds else 0)


def note_copy(app: App, site: Site, report: Report) -> None:
    """Completes the report and the status after any job that may have written to the copy."""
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
        try:
            draft_change_notices(app.site_folder(site), site)
        except MirrorError as error:  # the copy is done, and the next change drafts these notices as well
            report.notices.append(f"No notices for outside sites were drafted. {error}")
    if changed:
        follow_renames(app, site, report.changes, report.edits)
    note_gap(app, site, report)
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
        moved_to=report.moved_to,
        method=report.method or before.method,
        brought_changes=not report.held and any(change.differs for change in report.changes),
        **_NO_ERROR,
    )
    note_problems(app, site, report.problems)
    if report.outcome is not Outcome.DONE:
        reason = report.held or next(
            (each.headline for each in report.problems if each.side is Side.COPY),
            "Part of the site was not checked.",
        )
        note_attempt(app, site, report.outcome, reason, before.attempted_at, now)
    if not report.held and site.paused_by is Pause.RESTORE:
        app.sites.update(site.id, paused_by=None)
    log.info(
        "Sync of %s: %s, %d changes, %d downloaded",
        site.id,
        report.outcome,
        len(report.changes),
        report.downloaded,
    )
