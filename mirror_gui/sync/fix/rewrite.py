"""Brings each file's links into line with where its targets now are."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future

from mirror_gui.links.media import has_links
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.types import Location, Original
from mirror_gui.model.files import FileRecord
from mirror_gui.store.nodes import Node, NodeTable
from mirror_gui.sync.crawl.script_dependencies import ScriptUsers
from mirror_gui.sync.fix.names import SharedFile
from mirror_gui.sync.job import Job
from mirror_gui.sync.privacy import PrivacyFilter
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.tasks import Fixed, FixTask, Setting, Stored, fix_file, is_scanned
from mirror_gui.workers import Workers

TASKS_AHEAD = 32
_INLINE = int(Role.INLINE)


def relocate(nodes: NodeTable, files: Iterable[SharedFile], reached: Iterable[Node]) -> None:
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


def fix_links(job: Job, nodes: NodeTable, files: Iterable[SharedFile], workers: Workers) -> list[Node]:
    """Returns the nodes that were fixed."""
    setting = Setting.of(job.site, job.store.content, job.is_signed_in)
    unfixed = [file.nodes[0] for file in files if file.nodes[0].original and not file.nodes[0].fixed]
    scripts = ScriptUsers(job.store, nodes)
    under_way: deque[tuple[Node, Future[Fixed]]] = deque()

    def finish_one() -> None:
        node, future = under_way.popleft()
        fixed = job.monitor.wait_for(future)
        nodes.update(node, fixed=fixed.digest, fixed_size=fixed.size)

    for done, node in enumerate(unfixed):
        job.monitor.report("Fixing links", done, len(unfixed))
        if is_scanned(node.media_type) and node.size <= LARGEST_SCANNED_BYTES:
            task = _task(setting, nodes, node, scripts.needed_by(node))
            under_way.append((node, workers.submit(fix_file, task, node.size)))
        else:
            nodes.update(node, fixed=node.original, fixed_size=node.size)
        if len(under_way) > TASKS_AHEAD:
            finish_one()
    while under_way:
        finish_one()
    return unfixed


def _task(setting: Setting, nodes: NodeTable, node: Node, scripts: dict[str, Stored]) -> FixTask:
    """What is inlined brings its own targets along, since its links end up in the page."""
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
    return FixTask(setting, Stored.of(node), node.path, locations, scripts | inlined)


def differs_only_in_tokens(
    job: Job, node: Node, published: FileRecord, read: Callable[[FileRecord], bytes | None]
) -> bool:
    """Whether a freshly fixed file is the published one but for nonces, comments and the like."""
    if not has_links(node.media_type) or max(node.fixed_size, published.size) > LARGEST_SCANNED_BYTES:
        return False
    if published.original == node.original or (old := read(published)) is None:
        return False
    if PrivacyFilter(job).published(Original(old, node.media_type, "", node.address)) != old:
        return False
    from mirror_gui.links.diff.masking import comparison_hash  # slow to load, and most runs compare nothing

    new = job.store.content.read(node.fixed)
    return comparison_hash(old, node.media_type) == comparison_hash(new, node.media_type)
