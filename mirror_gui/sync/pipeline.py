"""A run from top to bottom: compare, crawl, fix, publish."""

from dataclasses import dataclass, field, replace
from functools import partial

from mirror_gui.edits.finding import find_edits
from mirror_gui.errors import MirrorError
from mirror_gui.fetch.client import Client
from mirror_gui.links.names import START_PAGE, fold
from mirror_gui.model.files import Layout, site_files
from mirror_gui.model.listing import Listing
from mirror_gui.model.report import Report
from mirror_gui.model.signals import Method
from mirror_gui.model.site import Source, site_from_json
from mirror_gui.store.content import ContentLost
from mirror_gui.store.retention import note_clock
from mirror_gui.sync import invalidation
from mirror_gui.sync.browser.process import Browser
from mirror_gui.sync.claim import Copy, claim_copy, with_inherited_removals
from mirror_gui.sync.compare.comparison import Advice
from mirror_gui.sync.compare.quick import Consultation
from mirror_gui.sync.compare.staleness import compare, read_listing, stored_listing
from mirror_gui.sync.crawl.crawler import crawl
from mirror_gui.sync.fix.check import try_offline
from mirror_gui.sync.fix.early_check import EarlyCheck
from mirror_gui.sync.fix.proposal import fix
from mirror_gui.sync.job import Job
from mirror_gui.sync.last_check import note_check
from mirror_gui.sync.new_address import at_the_present_address, follow_new_address
from mirror_gui.sync.publish.outcome import keep_waiting, publish_proposal, tidy_store
from mirror_gui.sync.publish.publisher import publish, refuse_if_occupied
from mirror_gui.sync.report import finish_report, nothing_saved
from mirror_gui.workers import Workers

_NOTICEABLE_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Run:
    """What one pass through the stages is for."""

    cause: str = "sync"  # for history
    thorough: bool = False
    quick: bool = False  # trust the site's signals
    advice: Advice = field(default_factory=Advice)  # what they have said
    publishes: bool = True  # false for a check
    may_hold: bool = True
    verify: bool = False  # check each file of the copy against its hash
    layout: Layout | None = None  # for a move


def _run_stages(job: Job, run: Run, copy: Copy, listing: Listing, client: Client | None) -> Report:
    """Goes through the four stages once. Without a client, all comes from the store."""
    # 1. Compare: is anything that the site lists stale?
    comparison = compare(job, listing, client, run.thorough, run.advice)
    report = Report(comparison.thorough, complete=comparison.is_complete)
    if comparison.is_settled:
        if run.publishes:  # only puts back what someone has deleted or edited
            report.published = publish(job, copy, site_files(copy.published), run.cause, verify=run.verify)
        return report

    had_copy, seen = bool(copy.published), at_the_present_address(copy, job.site.scope)
    with (
        Workers(give_way=client is not None) as workers,
        Browser(job.store.folder, job.monitor) as browser,
        EarlyCheck(job, browser) as early,
    ):
        # 2. Crawl: follow the links, see in a browser what scripts need, and download what is stale or new.
        crawled = crawl(
            job, seen, comparison, client, workers, browser if client else None, run.publishes, early.start
        )
        # 3. Fix: name the files, rewrite their links, and try the result with no network.
        proposal = fix(job, seen, comparison, crawled, workers, run.layout, run.may_hold)
        early.finish(proposal.files)
        while client and try_offline(job, crawled.nodes, proposal.files, browser):
            # A page fell back to its snapshot, so others of its kind are looked at too.
            again = crawl(job, seen, comparison, None, workers, browser, run.publishes, early.start)
            crawled = crawled.followed_by(again)
            proposal = fix(job, seen, comparison, crawled, workers, run.layout, run.may_hold)
    if not proposal.files and not (had_copy and run.may_hold):
        raise nothing_saved(job)
    report.requests, report.downloaded = crawled.requests, crawled.downloaded
    report.changes, report.templates, report.held = proposal.changes, proposal.templates, proposal.hold.reason
    report.moved_to = proposal.hold.moved_to
    if had_copy and client and report.changes:
        states = copy.published, proposal.files
        report.edits = find_edits(job.store, report.changes, *states, job.site.starred, job.monitor).edits

    # 4. Publish: write the files, or record them for later.
    if report.held or not run.publishes:
        keep_waiting(job, copy, crawled, proposal, is_check=not run.publishes)
    else:
        report.published = publish_proposal(job, copy, comparison, crawled, proposal, run.cause, run.verify)
    tidy_store(job, bool(report.downloaded or report.changes), had_copy, report.thorough)
    return report


def sync(job: Job, thorough: bool = False, quick: bool = False, listing: Listing | None = None) -> Report:
    """Brings the copy up to date with the site. `listing` is given if it has just been read."""
    job.destination.check_writable()
    return _run_online(job, Run(thorough=thorough, quick=quick), listing)


def verify(job: Job) -> Report:
    """Syncs, and checks each file of the copy against its hash."""
    job.destination.check_writable()
    return _run_online(job, Run(verify=True))


def check(job: Job, thorough: bool = False) -> Report:
    """Fetches what is stale into the store, so that it can be previewed, and leaves the copy alone."""
    return _run_online(job, Run(thorough=thorough, publishes=False))


def republish(job: Job) -> Report:
    """Makes the copy again from the stored originals, with no request."""
    return finish_report(job, *run_offline(job, Run(may_hold=False), claim_whole_copy(job)))


def accept(job: Job) -> Report:
    """Publishes a held run as it was fetched, with no request."""
    _require_held_run(job)
    rules = site_from_json(job.store.state.held_settings).rules  # it may have had options of its own
    return republish(replace(job, site=replace(job.site, rules=rules)))


def dismiss(job: Job) -> None:
    """Forgets a held run. The next sync asks the site about everything again."""
    _require_held_run(job)
    invalidation.distrust_pending(job.store)


def claim_whole_copy(job: Job) -> Copy:
    """Claims the copy, after completing any interrupted move as far as locked files allow."""
    copy = claim_copy(job)
    if (layout := job.store.state.layout).moving and not job.store.state.unpublished:
        run_offline(job, Run("move", may_hold=False, layout=layout), copy)
        return claim_copy(job)
    return copy


def run_offline(job: Job, run: Run, copy: Copy) -> tuple[Copy, Report]:
    """Goes through the stages with no request."""
    job = replace(job, site=with_inherited_removals(job))
    follow_new_address(job)
    copy, report = _run_with_repair(job, run, copy, stored_listing(job.store), None)
    note_check(job, copy, report, online=False)
    return copy, report


def _run_online(job: Job, run: Run, just_read: Listing | None = None) -> Report:
    copy = claim_whole_copy(job)
    job = replace(job, site=with_inherited_removals(job))
    if run.publishes and not copy.published:  # say so before a long download, if it is plain already
        refuse_if_occupied(job, [path for path in copy.foreign() if fold(path) == START_PAGE])
    follow_new_address(job)
    published = at_the_present_address(copy, job.site.scope).published
    with job.client() as client:
        read = partial(read_listing, job, published, client, just_read)
        if _has_signals_to_consult(job, run):
            signals = Consultation(job, client, read)
            listing, advice = signals.advise(published, is_quick=run.quick and not run.thorough)
            run = replace(run, thorough=not advice.is_trusted, advice=advice)
            copy, report = _run_with_repair(job, run, copy, listing, client)
            if not report.held:
                report.method = signals.learn(copy.published, report.changes, report.thorough)
        else:
            copy, report = _run_with_repair(job, run, copy, listing := read(), client)
            report.method = Method.CASTLIST if job.site.source is Source.CASTLIST else None
    finish_report(job, copy, report)
    if run.publishes:
        note_check(job, copy, report, online=True)
    note_clock(job.store, job.clock())
    report.notices += listing.warnings
    if client.crawl_delay * report.requests >= _NOTICEABLE_SECONDS:
        report.notices.append(
            f"The site’s robots.txt asks for {client.crawl_delay:g} s between requests, so syncs are slow. "
            "If the site is yours, you can choose to ignore robots.txt."
        )
    return report


def _has_signals_to_consult(job: Job, run: Run) -> bool:
    """A castlist is its own signal. A thorough sync reads them too, as the starting point for quick ones."""
    source = job.site.source
    return (
        run.publishes
        and source is not Source.CASTLIST
        and (run.quick or run.thorough or source is Source.CRAWL)
    )


def _run_with_repair(
    job: Job, run: Run, copy: Copy, listing: Listing, client: Client | None
) -> tuple[Copy, Report]:
    """Runs the stages, and starts again, once, if a stored file turns out to be gone or damaged."""
    try:
        return copy, _run_stages(job, run, copy, listing, client)
    except ContentLost:
        invalidation.forget_lost_content(job)
        copy = claim_copy(job)
        return copy, _run_stages(job, run, copy, listing, client)
    finally:
        if run.publishes:
            job.destination.tidy()


def _require_held_run(job: Job) -> None:
    if not job.store.state.held:
        raise MirrorError(f"“{job.site.name}” has no held run.", "There is nothing to accept or dismiss.")
