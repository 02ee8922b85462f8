"""The ways into the pipeline: sync, check, accept, and making the copy again from the store."""

from collections.abc import Mapping
from dataclasses import replace

from mirror_gui.destinations.remarks import remarks
from mirror_gui.errors import MirrorError
from mirror_gui.fetch.client import Client
from mirror_gui.links.names import START_PAGE, fold
from mirror_gui.model.files import Layout, site_files
from mirror_gui.model.listing import Listing
from mirror_gui.model.report import Report
from mirror_gui.model.site import site_from_json
from mirror_gui.store.content import ContentLost
from mirror_gui.store.retention import note_clock
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync import invalidation
from mirror_gui.sync.backups import untold_notices
from mirror_gui.sync.claim import Copy, claim_copy, with_inherited_removals
from mirror_gui.sync.compare import staleness
from mirror_gui.sync.compare.staleness import Expected
from mirror_gui.sync.job import Job
from mirror_gui.sync.last_check import note_check
from mirror_gui.sync.publish.publisher import refuse_if_occupied
from mirror_gui.sync.renames import begin_move
from mirror_gui.sync.report import problems_in, refusal_problem
from mirror_gui.sync.rules import Rulebook
from mirror_gui.sync.update import Run, Update


def sync(job: Job, thorough: bool = False, verify: bool = False, listing: Listing | None = None) -> Report:
    job.destination.check_writable()
    return _online(job, Run(thorough=thorough, verify=verify), listing)


def check(job: Job, thorough: bool = False) -> Report:
    """Fetches what is stale into the store, so that it can be previewed, and leaves the copy alone."""
    return _online(job, Run(thorough=thorough, publishes=False))


def accept(job: Job) -> Report:
    """Publishes a held run as it was fetched, with no request."""
    _require_held_run(job)
    rules = site_from_json(job.store.state.held_settings).rules  # it may have had options of its own
    return _offline(replace(job, site=replace(job.site, rules=rules)), Run(may_hold=False))


def dismiss(job: Job) -> None:
    """Forgets a held run. The next sync asks the site about everything again."""
    _require_held_run(job)
    invalidation.distrust_pending(job.store)


def _require_held_run(job: Job) -> None:
    if not job.store.state.held:
        raise MirrorError(f"“{job.site.name}” has no held run.", "There is nothing to accept or dismiss.")


def republish(job: Job, cause: str) -> Report:
    """Makes the copy again from the stored originals, with no request."""
    return _offline(job, Run(cause, may_hold=False))


def rearrange(job: Job, renames: Mapping[str, str], layout: Layout) -> None:
    """Moves files within the copy. Once its first file may have landed, a move only goes forward."""
    copy = claim_copy(job)
    published = copy.published
    refuse_if_changes_wait(job)
    if unfetched := [path for path in renames if not published[path].original]:
        headline = f"{unfetched[0]} has not been fetched on this computer yet."
        raise MirrorError(headline, "Sync the site first. Then try again.")
    begin_move(job.store)
    moving = tuple((published[old].address, new) for old, new in renames.items())
    _require_landed(_move(job, copy, replace(layout, moving=moving)))


def finish_move(job: Job) -> None:
    """Completes a move that was interrupted, or raises."""
    if (layout := job.store.state.layout).moving:
        refuse_if_changes_wait(job)
        _require_landed(_move(job, claim_copy(job), layout))


def claim_whole_copy(job: Job) -> Copy:
    """Claims the copy, after completing any interrupted move as far as locked files allow."""
    copy = claim_copy(job)
    if (layout := job.store.state.layout).moving and not job.store.state.unpublished:
        _move(job, copy, layout)
        return claim_copy(job)
    return copy


def _move(job: Job, copy: Copy, layout: Layout) -> Report:
    return _from_store(job, copy, Run("move", may_hold=False, layout=layout))[1]


def _require_landed(report: Report) -> None:
    if refused := report.published.refused:
        problem = refusal_problem(refused)
        raise MirrorError(problem.headline, problem.advice, ", ".join(refused))


def refuse_if_changes_wait(job: Job) -> None:
    """Making the copy again from the store would publish them along the way."""
    if job.store.state.unpublished:
        advice = "Sync it first, or accept its held run. Then try again."
        raise MirrorError(f"The copy of “{job.site.name}” has changes waiting.", advice)


def finish_report(job: Job, copy: Copy, report: Report, of_site: bool = True) -> Report:
    """`of_site`: whether the job had to do with the live site, whose problems then belong in the report."""
    files = site_files(copy.published).values()
    report.files, report.pages = len(files), sum(record.is_page for record in files)
    report.problems = problems_in(ShadowIndex(job.store.database)) if of_site else []
    if report.published.refused:
        report.problems.insert(0, refusal_problem(report.published.refused))
    if copy.taken_over:
        report.notices.append(f"The copy that was already in {job.destination.label} was taken over.")
    report.notices += remarks(copy.found, copy.published)
    report.notices += untold_notices(job.store, but=report.published.kept_in)
    return report


def _online(job: Job, run: Run, listing: Listing | None = None) -> Report:
    copy = claim_whole_copy(job)
    job = replace(job, site=with_inherited_removals(job))
    if run.publishes and not copy.published:  # say so before a long download, if it is plain already
        refuse_if_occupied(job, [path for path in copy.foreign() if fold(path) == START_PAGE])
    rulebook = Rulebook(job.site.scope, job.site.rules)
    with job.client() as client:
        expected = Expected(
            staleness.download_listing(job, client, rulebook, listing), job.site.source, rulebook
        )
        copy, report = _with_repair(job, copy, expected, rulebook, client, run)
    finish_report(job, copy, report)
    if run.publishes:
        note_check(job, copy, report, online=True)
    note_clock(job.store, job.clock())
    report.notices += expected.listing.warnings
    return report


def _offline(job: Job, run: Run) -> Report:
    return finish_report(job, *_from_store(job, claim_whole_copy(job), run))


def _from_store(job: Job, copy: Copy, run: Run) -> tuple[Copy, Report]:
    job = replace(job, site=with_inherited_removals(job))
    rulebook = Rulebook(job.site.scope, job.site.rules)
    expected = Expected(staleness.stored_listing(job.store), job.site.source, rulebook)
    copy, report = _with_repair(job, copy, expected, rulebook, None, run)
    note_check(job, copy, report, online=False)
    return copy, report


def _with_repair(
    job: Job, copy: Copy, expected: Expected, rulebook: Rulebook, client: Client | None, run: Run
) -> tuple[Copy, Report]:
    try:
        return copy, Update(job, copy, expected, rulebook, client, run).carry_out()
    except ContentLost:
        invalidation.forget_lost_content(job)
        copy = claim_copy(job)
        return copy, Update(job, copy, expected, rulebook, client, run).carry_out()
    finally:
        if run.publishes:
            job.destination.tidy()
