"""One pass of compare, fetch, fix and publish."""

import hashlib
from dataclasses import dataclass

from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.fetch.client import Client
from mirror_gui.model.files import Layout, changes_between, delta_between, site_files
from mirror_gui.model.report import Report
from mirror_gui.model.site import site_to_json
from mirror_gui.store.nodes import NodeTable
from mirror_gui.store.retention import thin
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync import invalidation
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.compare import staleness
from mirror_gui.sync.compare.documents import check_documents
from mirror_gui.sync.compare.staleness import Expected
from mirror_gui.sync.crawl.crawler import Walk
from mirror_gui.sync.crawl.shape import differ_only_in_dates
from mirror_gui.sync.fix.hold import note_pages_behind_sign_in, reason_to_hold
from mirror_gui.sync.fix.proposal import Proposal, forget_what_left, propose, propose_edits
from mirror_gui.sync.job import Job
from mirror_gui.sync.publish.publisher import publish
from mirror_gui.sync.renames import end_move
from mirror_gui.sync.report import problems_in
from mirror_gui.sync.rules import Rulebook
from mirror_gui.workers import Workers


@dataclass(frozen=True, slots=True)
class Run:
    cause: str = "sync"
    thorough: bool = False
    publishes: bool = True
    may_hold: bool = True
    verify: bool = False
    layout: Layout | None = None


class Update:
    """Without a client it works from the store alone.

    Facts that it keeps in the store: `settled` names the listing that needs no walk, `unpublished` says
    that the store may be ahead of the copy, `only_checked` that the last run was a check, and
    `thorough_owed` that the next run must ask about everything.
    """

    def __init__(
        self, job: Job, copy: Copy, expected: Expected, rulebook: Rulebook, client: Client | None, run: Run
    ) -> None:
        self._job, self._store, self._copy, self._run = job, job.store, copy, run
        self._expected, self._rulebook, self._client = expected, rulebook, client
        self._layout = run.layout or job.store.state.layout
        self._listing_digest = hashlib.sha256(expected.text.encode()).hexdigest()

    def carry_out(self) -> Report:
        job, store, run, online = self._job, self._store, self._run, self._client is not None
        invalidation.follow_settings(job)
        is_crawl = self._expected.is_hint
        thorough = online and (run.thorough or is_crawl or store.state.thorough_owed)
        report = Report(thorough, complete=is_crawl or self._expected.listing.complete)
        had_copy = bool(self._copy.published)
        if (
            self._client
            and not thorough
            and check_documents(job, self._client, self._expected, self._rulebook)
        ):
            store.state.require_crawl()
        if online and not thorough and store.state.settled_listing == self._listing_digest:
            if run.publishes:
                files = site_files(self._copy.published)
                report.published = publish(job, self._copy, files, run.cause, verify=run.verify)
            return report

        may_keep_shape = online and self._has_only_new_dates()
        store.state.require_crawl()
        if online:
            store.state.unpublished = True
        staleness.store_listing(store, self._expected)
        nodes = NodeTable(store.database)
        walk, proposal = self._walk(nodes, thorough, may_keep_shape)
        self._judge(report, nodes, walk, proposal)
        if report.held or not run.publishes:
            self._keep_waiting(report, proposal)
            nodes.commit()
        else:
            self._publish(report, nodes, walk, proposal)
        sweep = had_copy and thorough
        if walk.downloaded or report.changes or (sweep and store.state.unswept):
            job.monitor.report("Tidying up")
            store.state.unswept = had_copy and not sweep  # a sweep looks at every stored file
            thin(store, job.clock(), job.site.history_bytes, sweep)
        return report

    def _has_only_new_dates(self) -> bool:
        settled = self._store.state.settled_listing
        if not settled or self._store.state.thorough_owed:
            return False
        return settled == self._listing_digest or differ_only_in_dates(
            staleness.stored_listing(self._store), self._expected.listing
        )

    def _walk(self, nodes: NodeTable, thorough: bool, may_keep_shape: bool) -> tuple[Walk, Proposal]:
        job, copy, run = self._job, self._copy, self._run
        with Workers(give_way=self._client is not None) as workers:
            walk = Walk(job, nodes, self._expected, self._rulebook, workers, self._client, thorough)
            if run.publishes and not (copy.published or copy.found):
                walk.recorder.on_fixed = job.destination.prepare
            walk.recorder.follows_a_check = run.publishes and job.store.state.only_checked
            walk.run(may_keep_shape)
            if walk.only_edited is not None:
                return walk, propose_edits(job, copy, nodes, walk, self._expected, workers)
            renames = self._layout.renames_in(copy.published)
            return walk, propose(job, copy, nodes, walk, self._expected, workers, self._layout, renames)

    def _judge(self, report: Report, nodes: NodeTable, walk: Walk, proposal: Proposal) -> None:
        store, published = self._store, self._copy.published
        if not proposal.files and not (published and self._run.may_hold):
            raise _nothing_saved(self._job)
        report.requests, report.downloaded = walk.requests, walk.downloaded
        report.changes = changes_between(published, proposal.files)
        report.templates = staleness.changed_templates(store, self._expected.listing)
        if self._run.may_hold:
            report.held = reason_to_hold(published, report.changes, nodes, store)
        if report.held and walk.frontier.start:
            nodes.update(walk.frontier.start, etag="", last_modified="")
        if self._client:
            store.state.thorough_owed = bool(report.held)
        store.state.held = report.held

    def _keep_waiting(self, report: Report, proposal: Proposal) -> None:
        store = self._store
        store.ledger.write_delta("pending", delta_between(site_files(self._copy.published), proposal.files))
        store.state.pending_templates = report.templates
        store.state.held_settings = site_to_json(self._job.site)
        store.state.unpublished = bool(report.changes)
        store.state.only_checked = not self._run.publishes

    def _publish(self, report: Report, nodes: NodeTable, walk: Walk, proposal: Proposal) -> None:
        job, store, run = self._job, self._store, self._run
        store.state.start_page = proposal.start
        store.state.ignored_robots = not job.site.rules.obey_robots
        note_pages_behind_sign_in(nodes, store)
        store.state.layout = self._layout
        report.published = publish(job, self._copy, proposal.files, run.cause, report.templates, run.verify)
        store.ledger.write_delta("pending", {})
        store.state.pending_templates = []
        store.state.unpublished = False
        store.state.only_checked = False
        if not report.published.refused:
            end_move(store)
            staleness.mark_templates_published(store, self._expected.listing)
            if proposal.whole:
                if (looked_at := walk.only_edited) is None:
                    forget_what_left(nodes, walk)
                    looked_at = walk.frontier.reached()
                if self._client and not any(map(walk.must_ask_next_time, looked_at)):
                    store.state.settled_listing = self._listing_digest
        store.database.commit()


def _nothing_saved(job: Job) -> MirrorError:
    problems = problems_in(ShadowIndex(job.store.database))
    if not problems:
        advice = "If the site has moved, add its new address as a new site."
        return MirrorError(f"No page was found at {job.site.scope.origin}.", advice)
    worst = next((each for each in problems if each.remedy is Remedy.IGNORE_ROBOTS), problems[0])
    headline = f"Nothing could be copied. {worst.headline.rstrip('.')}."
    return MirrorError(headline, worst.advice, " ".join(worst.items[0]).strip(), worst.remedy)
