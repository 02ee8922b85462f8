"""Ends a run: publishes its proposal or records it for later, and notes what the next run may trust."""

from dataclasses import replace
from itertools import pairwise

from mirror_gui.model.files import delta_between, site_files
from mirror_gui.model.reasons import Fault
from mirror_gui.model.report import Published
from mirror_gui.model.site import site_to_json
from mirror_gui.store.nodes import Status
from mirror_gui.store.retention import thin
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.crawler import CrawlResult
from mirror_gui.sync.crawl.node_updates import mark_declined
from mirror_gui.sync.fix.proposal import Proposal
from mirror_gui.sync.job import Job
from mirror_gui.sync.publish.publisher import publish


def publish_proposal(
    job: Job,
    copy: Copy,
    comparison: Comparison,
    crawled: CrawlResult,
    proposal: Proposal,
    cause: str,
    verify: bool,
) -> Published:
    store, state = job.store, job.store.state
    _note_hold(store, crawled, proposal)
    state.start_page, state.layout = proposal.start, proposal.layout
    state.ignored_robots = not job.site.rules.obey_robots
    # Once a run with them has been published, they are no reason to hold the next.
    state.behind_sign_in = [
        node.key for node in crawled.nodes if node.reason == Fault.SIGN_IN and node.original
    ]
    published = publish(job, copy, proposal.files, cause, proposal.templates, verify)
    store.ledger.write_delta("pending", {})
    state.pending_templates = []
    state.unpublished = state.only_checked = False
    if state.originals_are_snapshots and crawled.was_online:
        state.originals_are_snapshots = False
    if not published.refused:
        _end_move(store)
        state.published_templates = comparison.listing.templates
        if proposal.whole:
            _forget_what_left(crawled)
            scripted = {node.key for node in crawled.reached if node.kind and node.status is Status.SAVED}
            store.recordings.delete(store.recordings.by_key.keys() - scripted)
            if crawled.was_online and not any(map(comparison.needs_request, crawled.reached)):
                state.settled_listing = comparison.digest
    store.database.commit()
    return published


def keep_waiting(job: Job, copy: Copy, crawled: CrawlResult, proposal: Proposal, is_check: bool) -> None:
    """Records what a check or a held run would have published."""
    store, state = job.store, job.store.state
    _note_hold(store, crawled, proposal)
    store.ledger.write_delta("pending", delta_between(site_files(copy.published), proposal.files))
    state.pending_templates = proposal.templates
    state.held_settings = site_to_json(job.site)
    state.unpublished, state.only_checked = bool(proposal.changes), is_check
    for node in proposal.hold.impostors:  # the real server might answer 304 to their validators
        crawled.nodes.update(node, etag="", last_modified="")
    crawled.nodes.commit()


def tidy_store(job: Job, has_grown: bool, had_copy: bool, thorough: bool) -> None:
    """Thins history. Only a thorough run also sweeps, which looks at every stored file."""
    sweep = had_copy and thorough
    if has_grown or (sweep and job.store.state.unswept):
        job.monitor.report("Tidying up")
        job.store.state.unswept = had_copy and not sweep
        thin(job.store, job.clock(), job.site.history_bytes, sweep)


def _note_hold(store: SiteStore, crawled: CrawlResult, proposal: Proposal) -> None:
    store.state.held = proposal.hold.reason
    if crawled.was_online:
        store.state.thorough_owed = bool(proposal.hold.reason)


def _end_move(store: SiteStore) -> None:
    """Makes a move one version, however many attempts it took."""
    if (layout := store.state.layout).moving:
        store.state.layout = replace(layout, moving=())
        for version, _ in pairwise(store.history.versions()):
            if version.cause == "move" and version.id > store.state.move_follows:
                store.history.drop(version.id)


def _forget_what_left(crawled: CrawlResult) -> None:
    """Drops what the site no longer has. Until now it stayed, since a held run may yet be dismissed."""
    nodes, known = crawled.nodes, {*crawled.reached, *crawled.declined}
    for node, (verdict, detail) in crawled.declined.items():
        mark_declined(nodes, node, verdict, detail)
    nodes.delete(node for node in nodes if node not in known)
    for node in nodes:
        if node.redirect_to is not None and node.redirect_to not in nodes.by_id:
            nodes.update(node, redirect_to=None)
        if node.status is not Status.SAVED and node.original:
            nodes.set_links(node, {})
            nodes.update(node, original="", fixed="", scanned=False, title="", etag="", last_modified="")
    nodes.commit()
