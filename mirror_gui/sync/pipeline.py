"""Compare, fetch, fix, publish: the wiring."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.destinations.remarks import remarks
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.links.names import fold
from mirror_gui.store.content import ContentLost
from mirror_gui.store.nodes import NodeTable
from mirror_gui.store.records import Snapshot, changes_between, delta_between
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site import site_from_json, site_to_json
from mirror_gui.store.thinning import thin
from mirror_gui.sync import compare, upkeep
from mirror_gui.sync.claim import Copy, claim_copy
from mirror_gui.sync.compare import Expected
from mirror_gui.sync.fetch.client import Client
from mirror_gui.sync.hold import note_pages_behind_sign_in, reason_to_hold
from mirror_gui.sync.job import Job
from mirror_gui.sync.layout import Layout, read_layout, write_layout
from mirror_gui.sync.naming import START_PAGE
from mirror_gui.sync.problems import problems_in, refusal_problem
from mirror_gui.sync.proposal import forget_what_left, propose
from mirror_gui.sync.publish import publish, refuse_if_occupied
from mirror_gui.sync.reader.last_check import note_check
from mirror_gui.sync.report import Report
from mirror_gui.sync.rules import Rulebook
from mirror_gui.sync.walk import Walk
from mirror_gui.workers import Workers


@dataclass(frozen=True, slots=True)
class _Run:
    cause: str = "sync"
    thorough: bool = False
    publishes: bool = True
    may_hold: bool = True
    verify: bool = False
    layout: Layout | None = None
    renames: Mapping[str, str] = field(default_factory=dict)


def sync(job: Job, thorough: bool = False, verify: bool = False) -> Report:
    job.destination.check_writable()
    return _online(job, _Run(thorough=thorough, verify=verify))


def check(job: Job, thorough: bool = False) -> Report:
    """Fetches what is stale into the store, so that it can be previewed, and leaves the copy alone."""
    return _online(job, _Run(thorough=thorough, publishes=False))


def accept(job: Job) -> Report:
    """Publishes a held run as it was fetched, with no request."""
    _require_held_run(job)
    rules = site_from_json(job.store.fact("held_settings")).rules  # it may have had options of its own
    return _offline(replace(job, site=replace(job.site, rules=rules)), _Run(may_hold=False))


def dismiss(job: Job) -> None:
    """Forgets a held run. The next sync asks the site about everything again."""
    _require_held_run(job)
    upkeep.distrust_pending(job.store)


def _require_held_run(job: Job) -> None:
    if not job.store.fact("held"):
        raise MirrorError(f"“{job.site.name}” has no held run.", "There is nothing to accept or dismiss.")


def republish(job: Job, cause: str) -> Report:
    """Makes the copy again from the stored originals, with no request."""
    return _offline(job, _Run(cause, may_hold=False))


def rearrange(job: Job, renames: Mapping[str, str], layout: Layout) -> None:
    refuse_if_changes_wait(job)
    report = _offline(job, _Run("move", may_hold=False, layout=layout, renames=renames))
    if report.published.refused:
        problem = refusal_problem(report.published.refused)
        raise MirrorError(problem.headline, problem.advice, ", ".join(report.published.refused))


def refuse_if_changes_wait(job: Job) -> None:
    """Making the copy again from the store would publish them along the way."""
    if job.store.fact("unpublished"):
        advice = "Sync it first, or accept its held run. Then try again."
        raise MirrorError(f"The copy of “{job.site.name}” has changes waiting.", advice)


def site_files(snapshot: Snapshot) -> Snapshot:
    return {path: record for path, record in snapshot.items() if record.address}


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
    return report


def _online(job: Job, run: _Run) -> Report:
    copy = claim_copy(job)
    if run.publishes and not copy.published:  # say so before a long download, if it is plain already
        refuse_if_occupied(job, [path for path in copy.foreign() if fold(path) == START_PAGE])
    rulebook = Rulebook(job.site.scope, job.site.rules)
    with job.client() as client:
        expected = Expected(compare.download_listing(job, client, rulebook), job.site.source, rulebook)
        report = _with_repair(job, copy, expected, rulebook, client, run)
    report.notices += expected.listing.warnings
    return report


def _offline(job: Job, run: _Run) -> Report:
    copy = claim_copy(job)
    rulebook = Rulebook(job.site.scope, job.site.rules)
    expected = Expected(compare.stored_listing(job.store), job.site.source, rulebook)
    return _with_repair(job, copy, expected, rulebook, None, run)


def _with_repair(
    job: Job, copy: Copy, expected: Expected, rulebook: Rulebook, client: Client | None, run: _Run
) -> Report:
    try:
        report = _update(job, copy, expected, rulebook, client, run)
    except ContentLost:
        upkeep.forget_lost_content(job)
        copy = claim_copy(job)
        report = _update(job, copy, expected, rulebook, client, run)
    finally:
        if run.publishes and isinstance(job.destination, FolderDestination):
            job.destination.tidy()
    report = finish_report(job, copy, report)
    if run.publishes:
        note_check(job, copy, report, online=client is not None)
    return report


def _update(
    job: Job, copy: Copy, expected: Expected, rulebook: Rulebook, client: Client | None, run: _Run
) -> Report:
    store = job.store
    upkeep.follow_settings(job)
    thorough = bool(client) and (run.thorough or expected.is_hint or store.fact("thorough_owed", True))
    report = Report(thorough, complete=expected.is_hint or expected.listing.complete)
    listing_digest = hashlib.sha256(expected.text.encode()).hexdigest()
    if client and not thorough and store.fact("settled") == listing_digest:
        if run.publishes:
            report.published = publish(job, copy, site_files(copy.published), run.cause, verify=run.verify)
        return report
    store.set_fact("settled", "")
    if client:
        store.set_fact("unpublished", True)  # until this run ends, the store may be ahead of the copy
    compare.store_listing(store, expected)

    store.database.commit()
    nodes, layout = NodeTable(store.database), run.layout or read_layout(store)
    with Workers() as workers:
        walk = Walk(job, nodes, expected, rulebook, workers, client, thorough)
        if (
            run.publishes
            and not (copy.published or copy.found)
            and isinstance(job.destination, FolderDestination)
        ):
            walk.recorder.on_fixed = job.destination.prepare
        walk.run()
        proposal = propose(job, copy, nodes, walk, expected, workers, layout, run.renames)
    if not proposal.files and not (copy.published and run.may_hold):
        raise _nothing_saved(job)
    report.requests, report.downloaded = walk.requests, walk.downloaded
    report.changes = changes_between(copy.published, proposal.files)
    report.templates = compare.changed_templates(store, expected.listing)
    if run.may_hold:
        report.held = reason_to_hold(copy.published, report.changes, nodes, store)
    if report.held and walk.frontier.start:
        nodes.update(walk.frontier.start, etag="", last_modified="")
    if client:
        store.set_fact("thorough_owed", bool(report.held))
    store.set_fact("held", report.held)
    if report.held or not run.publishes:
        store.ledger.write_delta("pending", delta_between(site_files(copy.published), proposal.files))
        store.set_fact("pending_templates", report.templates)
        store.set_fact("held_settings", site_to_json(job.site))
        store.set_fact("unpublished", bool(report.changes))
        nodes.commit()
        return report

    store.set_fact("start", proposal.start)
    note_pages_behind_sign_in(nodes, store)
    write_layout(store, layout)
    report.published = publish(job, copy, proposal.files, run.cause, report.templates, run.verify)
    store.ledger.write_delta("pending", {})
    store.set_fact("pending_templates", [])
    store.set_fact("unpublished", False)
    if not report.published.refused:
        compare.mark_templates_published(store, expected.listing)
        if proposal.whole:
            forget_what_left(nodes, walk)
        if client and proposal.whole and not any(map(walk.must_ask_next_time, walk.frontier.reached())):
            store.set_fact("settled", listing_digest)
    store.database.commit()
    if walk.downloaded or report.changes:
        job.monitor.report("Tidying up")
        thin(store, job.clock(), job.site.history_bytes)
    return report


def _nothing_saved(job: Job) -> MirrorError:
    problems = problems_in(ShadowIndex(job.store.database))
    if not problems:
        advice = "If the site has moved, add its new address as a new site."
        return MirrorError(f"No page was found at {job.site.scope.origin}.", advice)
    worst = next((each for each in problems if each.remedy is Remedy.IGNORE_ROBOTS), problems[0])
    detail = " ".join(worst.items[0]).strip()
    return MirrorError(
        f"Nothing could be copied. {worst.headline.rstrip('.')}.", worst.advice, detail, worst.remedy
    )
