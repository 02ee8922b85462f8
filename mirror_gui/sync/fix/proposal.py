"""From a finished walk to the set of files that the copy should hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from mirror_gui.errors import Remedy
from mirror_gui.links.addresses import family_of
from mirror_gui.links.media import is_page
from mirror_gui.model.files import FileRecord, Layout, Snapshot, site_files
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.backups import published_bytes
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.compare.staleness import Expected
from mirror_gui.sync.crawl.crawler import Walk
from mirror_gui.sync.fix.names import Naming, SharedFile, shared_files
from mirror_gui.sync.fix.rewrite import differs_only_in_tokens, fix_links, relocate
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.rules import shallowness
from mirror_gui.workers import Workers


@dataclass(frozen=True, slots=True)
class Proposal:
    files: Snapshot  # the site's own; those that the app makes are added when publishing
    start: str  # address of the start page; empty if no page could be saved
    whole: bool  # false when part of the site could not be seen, so that nothing may be removed


def propose(
    job: Job,
    copy: Copy,
    nodes: NodeTable,
    walk: Walk,
    expected: Expected,
    workers: Workers,
    layout: Layout,
    renames: Mapping[str, str],
) -> Proposal:
    job.monitor.report("Working out what changed")
    reached = walk.frontier.reached()
    saved = [node for node in reached if node.status is Status.SAVED]
    _forward_moved_pages(copy.published, nodes, expected)
    start = _start_page(job, nodes, walk, expected, saved)
    files = shared_files(saved, job.store.content)
    adopting = Remedy.ADOPT in job.allowed or not copy.published
    scope, tokens = job.site.scope, job.site.address_tokens
    Naming(scope, layout, copy.published, renames, copy.foreign(), tokens, adopting).assign(files, start)
    relocate(nodes, files, reached)
    _fix(job, copy, nodes, walk, files, workers)
    for node_id, (verdict, detail) in walk.frontier.declined.items():
        if nodes.by_id[node_id].status is not Status.SAVED:
            walk.recorder.declined(nodes.by_id[node_id], verdict, detail)
    nodes.commit()

    proposed = _records(job, copy, files, expected)
    # A file that was taken over and has never been fetched has links that we do not know.
    whole = (expected.is_hint or expected.listing.complete) and all(node.original for node in saved)
    if not whole:
        forgotten = set(job.site.rules.removed_for_good) | {""}
        if expected.is_hint or expected.listing.complete:
            forgotten.update(node.key for node in reached if node.status is Status.MISSING)
        for path, record in copy.published.items():
            if record.address not in forgotten and path not in renames:
                proposed.setdefault(path, record)
    start_key = next((file.nodes[0].key for file in files if start in file.nodes), "")
    return Proposal(proposed, start_key, whole)


def propose_edits(
    job: Job, copy: Copy, nodes: NodeTable, walk: Walk, expected: Expected, workers: Workers
) -> Proposal:
    """For a walk that found the shape unchanged: the published files, with the edited ones replaced."""
    saved = (node for node in walk.only_edited or () if node.status is Status.SAVED)
    files = shared_files(saved, job.store.content)
    for file in files:
        file.path = file.nodes[0].path or ""
    _fix(job, copy, nodes, walk, files, workers)
    nodes.commit()
    proposed = site_files(copy.published) | _records(job, copy, files, expected)
    return Proposal(proposed, job.store.state.start_page, whole=True)


def _fix(
    job: Job, copy: Copy, nodes: NodeTable, walk: Walk, files: list[SharedFile], workers: Workers
) -> None:
    for node in fix_links(job, nodes, files, workers):
        job.monitor.check()
        old = copy.published.get(node.path or "")
        if (
            old
            and old.digest != node.fixed
            and differs_only_in_tokens(job, node, old, partial(published_bytes, job))
        ):
            nodes.update(node, fixed=old.digest, fixed_size=old.size, recheck=node in walk.refreshed)


def _forward_moved_pages(published: Snapshot, nodes: NodeTable, expected: Expected) -> None:
    """Links to a moved page's old address lead to its new file, even if the server has no redirect."""
    unlisted = [
        each for each in published.values() if each.listed_id and each.address not in expected.entries
    ]
    key_by_id = {entry.id: key for key, entry in expected.entries.items()} if unlisted else {}
    for record in unlisted:
        old, new = nodes.by_key.get(record.address), nodes.by_key.get(key_by_id.get(record.listed_id, ""))
        if old and new and old.status is Status.MISSING:
            nodes.update(old, redirect_to=new.id)


def _start_page(job: Job, nodes: NodeTable, walk: Walk, expected: Expected, saved: list[Node]) -> Node | None:
    listed = (key for key, entry in expected.entries.items() if entry.is_page and key in nodes.by_key)
    by_depth = partial(shallowness, scope=job.site.scope)
    first = walk.frontier.start or nodes.by_key.get(min(listed, key=by_depth, default=""))
    end = chain_from(first, nodes)[-1] if first else None
    if end and end.id in walk.frontier.trails and end.status is Status.SAVED and is_page(end.media_type):
        return end
    pages = (node for node in saved if is_page(node.media_type))
    return min(pages, key=lambda node: by_depth(node.key), default=None)


def _records(job: Job, copy: Copy, files: list[SharedFile], expected: Expected) -> Snapshot:
    return {file.path: record for file in files if (record := _record(job, copy, file, expected))}


def _record(job: Job, copy: Copy, file: SharedFile, expected: Expected) -> FileRecord | None:
    node, old = file.nodes[0], copy.published.get(file.path)
    if not node.original:
        return old if old and (old.path in copy.found or job.store.content.is_whole(old.digest)) else None
    address, original = node.key, node.original
    if old and old.digest == node.fixed and old.original:
        original = old.original  # the one that the published bytes were made from
        if not old.is_page and family_of(old.address, False) == file.family:
            address = old.address  # a new cache stamp alone must not rewrite the manifest
    entry = None if expected.is_hint else expected.entries.get(node.key)
    listed = (entry.id, entry.date) if entry else ("", "")
    # It failed: its new date is not in yet, or it stands in for its own new address.
    if old and node.reason and (not entry or expected.is_stale(node)):
        listed = (old.listed_id, old.listed_date)
    about = (node.media_type, node.title, original, node.charset)
    return FileRecord(file.path, node.fixed, node.fixed_size, address, *about, *listed)


def forget_what_left(nodes: NodeTable, walk: Walk) -> None:
    """After a publish. Until then the originals stay, since a held run may yet be dismissed."""
    frontier = walk.frontier
    for node_id, (verdict, detail) in frontier.declined.items():
        walk.recorder.declined(nodes.by_id[node_id], verdict, detail)
    nodes.delete(
        node for node in nodes if node.id not in frontier.trails and node.id not in frontier.declined
    )
    for node in nodes:
        if node.redirect_to is not None and node.redirect_to not in nodes.by_id:
            nodes.update(node, redirect_to=None)
        if node.status is not Status.SAVED and node.original:
            nodes.set_links(node, {})
            nodes.update(node, original="", fixed="", scanned=False, title="", etag="", last_modified="")
    nodes.commit()
