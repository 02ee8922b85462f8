"""Makes, from a finished crawl, the set of files that the copy should hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from mirror_gui.errors import Remedy
from mirror_gui.links.addresses import family_of, stampless
from mirror_gui.links.media import is_page, is_script
from mirror_gui.links.tokens import hide
from mirror_gui.model.files import Change, FileRecord, Layout, Snapshot, changes_between
from mirror_gui.model.recording import Result
from mirror_gui.store.nodes import Node, Status
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.crawler import CrawlResult
from mirror_gui.sync.fix.hold import Hold, judge_run
from mirror_gui.sync.fix.names import Naming, SharedFile, shared_files
from mirror_gui.sync.fix.rewrite import rewrite_links
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.rules import shallowness
from mirror_gui.sync.upgrading import is_only_remade
from mirror_gui.workers import Workers


@dataclass(frozen=True, slots=True)
class Proposal:
    """What the fix stage hands on."""

    files: Snapshot  # the site's own; those that the app makes are added when publishing
    start: str  # address of the start page; empty if no page could be saved
    whole: bool  # false when part of the site could not be seen, so that nothing may be removed
    layout: Layout
    changes: Sequence[Change]
    templates: Sequence[str]  # names of those that changed
    hold: Hold


def fix(
    job: Job,
    copy: Copy,
    comparison: Comparison,
    crawled: CrawlResult,
    workers: Workers,
    layout: Layout | None,
    may_hold: bool,
) -> Proposal:
    """Gives each file its name and its fixed bytes. `layout` is given for a move."""
    job.monitor.report("Working out what changed")
    layout = layout or job.store.state.layout
    renames = layout.renames_in(copy.published)
    saved = [node for node in crawled.reached if node.status is Status.SAVED]
    start = _start_page(job, crawled, comparison, saved)
    files = shared_files(saved, job.store.content)
    adopting = Remedy.ADOPT in job.allowed or not copy.published
    scope, tokens = job.site.scope, job.site.address_tokens
    Naming(scope, layout, copy.published, renames, copy.foreign(), tokens, adopting).assign(files, start)
    rewrite_links(job, crawled, files, workers)

    proposed = {file.path: record for file in files if (record := _record(job, copy, file, comparison))}
    # A file that was taken over and has never been fetched has links that we do not know.
    whole = comparison.is_complete and all(node.original for node in saved)
    if not whole:
        forgotten = set(job.site.rules.removed_for_good) | {""}
        if comparison.is_complete:
            forgotten.update(node.key for node in crawled.reached if node.status is Status.MISSING)
        for path, record in copy.published.items():
            if record.address not in forgotten and path not in renames:
                proposed.setdefault(path, record)
    start_key = next((file.nodes[0].key for file in files if start in file.nodes), "")
    changes = changes_between(copy.published, proposed)
    hold = judge_run(copy.published, changes, crawled, job.store, comparison) if may_hold else Hold()
    return Proposal(proposed, start_key, whole, layout, changes, comparison.changed_templates, hold)


def _start_page(job: Job, crawled: CrawlResult, comparison: Comparison, saved: list[Node]) -> Node | None:
    nodes = crawled.nodes
    listed = (key for key, entry in comparison.entries.items() if entry.is_page and key in nodes.by_key)
    by_depth = partial(shallowness, scope=job.site.scope)
    first = crawled.start or nodes.by_key.get(min(listed, key=by_depth, default=""))
    end = chain_from(first, nodes)[-1] if first else None
    if end and end in saved and is_page(end.media_type):
        return end
    pages = (node for node in saved if is_page(node.media_type))
    return min(pages, key=lambda node: by_depth(node.key), default=None)


def _is_asked_for(job: Job, file: Node) -> bool:
    recordings = job.store.recordings.by_key.values()
    return is_script(file.media_type) or any(file.key in each.links for each in recordings)


def _record(job: Job, copy: Copy, file: SharedFile, comparison: Comparison) -> FileRecord | None:
    node, old = file.nodes[0], copy.published.get(file.path)
    if not node.original:
        return old if old and (old.path in copy.found or job.store.content.is_whole(old.digest)) else None
    address, original = node.key, node.original
    if old and old.digest == node.fixed and old.original:
        original = old.original  # the one that the published bytes were made from
        is_same_family = family_of(old.address, False) == family_of(address, False)
        # A new stamp alone must not rewrite the manifest, but the runtime must know what scripts ask for.
        if not old.is_page and (
            is_same_family or (stampless(old.address) == stampless(address) and not _is_asked_for(job, node))
        ):
            address = old.address
    entry = None if comparison.is_hint else comparison.entries.get(node.key)
    listed = (entry.id, entry.date) if entry else ("", "")
    # It failed: its new date is not in yet, or it stands in for its own new address.
    if old and node.reason and (not entry or comparison.is_stale(node)):
        listed = (old.listed_id, old.listed_date)
    about = (node.media_type, node.title, original, node.charset)
    record = FileRecord(file.path, node.fixed, node.fixed_size, address, *about, *listed, bool(node.kind))
    if node.kind and (recording := job.store.recordings.by_key.get(node.key)) and recording.shown:
        title, falls_back = (
            hide(recording.title, job.site.address_tokens),
            recording.result is Result.FALLS_BACK,
        )
        record = record._replace(title=title, shown=recording.shown, uses_runtime=not falls_back)
    if old and old.digest == record.digest:
        return (
            record._replace(shown=old.shown, remade_from=old.remade_from)
            if old.shown or old.remade_from
            else record
        )
    return record._replace(remade_from=old.digest) if old and is_only_remade(job, old, record) else record
