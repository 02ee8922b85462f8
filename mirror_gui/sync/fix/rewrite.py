"""Brings each file's links into line with where its targets now are."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from mirror_gui.links.charsets import UTF8
from mirror_gui.links.media import HTML
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.types import Location
from mirror_gui.model.recording import Recording, Result
from mirror_gui.store.nodes import Node, NodeTable
from mirror_gui.sync.crawl.crawler import CrawlResult
from mirror_gui.sync.fix.names import SharedFile
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.tasks import Fixed, FixTask, Stored, TaskContext, fix_file, is_scanned
from mirror_gui.workers import Workers, parallel_map

_BATCH_BYTES = 500_000
_INLINE = int(Role.INLINE)


def rewrite_links(job: Job, crawled: CrawlResult, files: list[SharedFile], workers: Workers) -> None:
    """Records each file's fixed bytes."""
    nodes = crawled.nodes
    _relocate(nodes, files, crawled.reached)
    unfixed = [file.nodes[0] for file in files if file.nodes[0].original and not file.nodes[0].fixed]
    for done, (node, fixed) in enumerate(fix_files(job, nodes, unfixed, workers)):
        job.monitor.report("Fixing links", done, len(unfixed))
        nodes.update(node, fixed=fixed.digest, fixed_size=fixed.size)
    nodes.commit()


def _relocate(nodes: NodeTable, files: Iterable[SharedFile], reached: Iterable[Node]) -> None:
    """Records where each address now leads. The shadow index names the files that must be fixed again."""
    places = {node.id: (file.path, "") for file in files for node in file.nodes}
    for node in reached:
        if node.redirect_to is not None:
            chain = chain_from(node, nodes)
            if chain[-1].id in places and chain[-1].redirect_to is None:
                fragments = [each.redirect_fragment for each in chain if each.redirect_fragment]
                places[node.id] = (places[chain[-1].id][0], fragments[-1] if fragments else "")
    for node in nodes:
        path, fragment = places.get(node.id, (None, ""))
        if (path, fragment) != (node.path, node.path_fragment):
            nodes.update(node, path=path, path_fragment=fragment, fixed="")
            nodes.unfix(nodes.sources_of(node))


def fix_files(
    job: Job, nodes: NodeTable, unfixed: list[Node], workers: Workers | None = None
) -> Iterator[tuple[Node, Fixed]]:
    """Stores each file's bytes for the paths that its targets have now. It changes no node."""
    context = TaskContext.of(job.site, job.store.content, job.is_signed_in)
    recordings, with_links = job.store.recordings.by_key, []
    for node in unfixed:
        if is_scanned(node.media_type) and node.size <= LARGEST_SCANNED_BYTES:
            with_links.append(node)
        else:
            yield node, Fixed(node.original, node.size)
    tasks = (_task(context, nodes, node, recordings.get(node.key)) for node in with_links)
    answers = parallel_map(fix_file, tasks, attrgetter("size"), job.monitor, workers, _BATCH_BYTES)
    yield from zip(with_links, answers, strict=True)


def _task(context: TaskContext, nodes: NodeTable, node: Node, recording: Recording | None) -> FixTask:
    """Makes the task that fixes a file. What is inlined brings its own links' targets along."""
    locations, inlined = {}, {}
    waiting = [node]
    while waiting:
        for target_id, roles in nodes.links_of(waiting.pop()):
            target = nodes.by_id[target_id]
            if target.path is None:
                continue
            locations[target.key] = Location(target.path, target.path_fragment)
            if roles & _INLINE and target.key not in inlined:
                end = chain_from(target, nodes)[-1]
                if end.original and end.size <= LARGEST_SCANNED_BYTES:
                    inlined[target.key] = Stored.of(end)
                    waiting.append(end)
    assert node.path
    file, snapshot = Stored.of(node), recording.shown if recording and node.kind else ""
    if recording and snapshot and recording.result is Result.FALLS_BACK:
        file, snapshot = Stored(snapshot, HTML, UTF8, node.address), ""
    return FixTask(context, file, node.path, locations, inlined, node.size, snapshot)
