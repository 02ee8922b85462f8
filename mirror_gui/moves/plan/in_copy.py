"""Moves on a mirrored site. They rearrange the copy; the live site is never touched."""

import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mirror_gui.errors import MirrorError
from mirror_gui.index.url_mapper import UrlMapper, head_of
from mirror_gui.links.media import has_links
from mirror_gui.links.names import START_PAGE, fold, is_portable, suits
from mirror_gui.links.paths import ancestors_of
from mirror_gui.links.scan.scanner import scan
from mirror_gui.model.files import Layout, Snapshot, site_files
from mirror_gui.model.plan import BrokenLink, Move, Obstacle, Plan, WorkItem
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.moves.plan.impact import FileTask, ImpactAnalyser, with_impact
from mirror_gui.moves.plan.rearrangement import Rearrangement, Refused, rearrange
from mirror_gui.moves.plan.relinking import Relinker
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import counted


def state_of(store: SiteStore) -> str:
    files = sorted((path, record.digest) for path, record in store.ledger.published().items())
    return hashlib.sha256(repr(files).encode()).hexdigest()


def plan_in_copy(draft: Plan, site: Site, store: SiteStore, monitor: Monitor) -> Plan:
    """Fills in `draft` from the stored files, so it works for a copy in Dropbox too. Raises Refused."""
    files = site_files(store.ledger.published())
    if not files:
        raise MirrorError(f"“{site.name}” has no copy yet.", "Sync it first.")
    change = _rearrangement(draft, site, files)
    affected = _linking_to(change.places, files, store) | change.places.keys()
    tasks = [
        FileTask(path, str(store.content.file(record.digest)), record.media_type, path in affected)
        for path, record in sorted(files.items())
    ]
    sizes = {path: record.size for path, record in files.items()}
    plan = with_impact(draft, ImpactAnalyser(Relinker(UrlMapper(), change)), change, tasks, sizes, monitor)
    basis = {path: files[path].digest for path in plan.renames} | dict(plan.basis)
    return replace(plan, basis=basis, state=state_of(store), worklist=tuple(_worklist(plan, files)))


def _linking_to(paths: Container[str], files: Snapshot, store: SiteStore) -> set[str]:
    """The files that link to `paths`. Goes by address: a stopped move leaves paths that never landed."""
    published = {record.address: path for path, record in files.items()}
    index = ShadowIndex(store.database)
    targets = [(each, each.path) for each in index.addresses() if each.path]
    actual = {path: published[each.address] for each, path in targets if each.address in published}
    moved = [each for each, path in targets if actual.get(path, path) in paths]
    return {actual.get(path, path) for path in index.paths_linking_to(moved)}


def moved_files(renames: Mapping[str, str | None]) -> dict[str, str]:
    return {old: new for old, new in renames.items() if new is not None}


def layout_after(plan: Plan, site: Site, store: SiteStore) -> Layout:
    """The copy's layout after a plan. A moved page leaves a forwarding page, if its place is still free."""
    files, layout = site_files(store.ledger.published()), store.state.layout
    change = _rearrangement(plan, site, files)
    forwards = dict(layout.forwards) | {old: files[old].address for old in plan.renames if files[old].is_page}
    taken, folded_files = set(map(fold, change.after.folders)), set(map(fold, change.after.files))
    kept = [
        (path, address)
        for path, address in forwards.items()
        if fold(path) not in taken and folded_files.isdisjoint(map(fold, (path, *ancestors_of(path))))
    ]
    hops = [(hop.old, hop.new) for hop in change.hops if hop.new is not None]
    return Layout((*layout.moves, *hops), tuple(kept))


def _rearrangement(plan: Plan, site: Site, files: Snapshot) -> Rearrangement:
    moves = [step for step in plan.steps if isinstance(step, Move)]
    if len(moves) < len(plan.steps):
        advice = (
            "A copy follows its website. To leave something out of it, exclude that in the site's settings."
        )
        raise Refused(Obstacle.BAD_STEP, "In a copy, files can only be moved or renamed.", advice)
    change = rearrange(Tree(files), moves, Path(site.folder))
    for old, new in moved_files(change.renames).items():
        if START_PAGE in (old, fold(new)):
            headline = f"{START_PAGE} at the top of a copy always opens its start page."
            raise Refused(Obstacle.COLLISION, headline, "Leave that name as it is.", old)
        if not is_portable(new) or new.startswith((".site-mirror", "_site-mirror")):
            headline = f"{new} is not a name that Windows and Dropbox accept in a copy."
            raise Refused(Obstacle.BAD_STEP, headline, "Choose a shorter or plainer name.", old)
        if not suits(new, files[old].media_type):
            headline = f"A browser would not open {old} under the name {new}."
            raise Refused(Obstacle.BAD_STEP, headline, "Keep the ending of its name.", old)
    return change


def _worklist(plan: Plan, files: Snapshot) -> Iterator[WorkItem]:
    for old, new in plan.renames.items():
        yield WorkItem(files[old].address, f"Move to /{new}, and redirect the old address there")
    for file in plan.edited:
        yield WorkItem(files[file.path].address, f"Update {counted(len(file.edits), 'link')}")


def renames_back(
    store: SiteStore, renames: Mapping[str, str | None], hops: Sequence[tuple[str, str]]
) -> tuple[dict[str, str], list[str]]:
    """The renames that undo a move, with files that came into its folders since; and those in the way."""
    files = site_files(store.ledger.published())
    earlier = {new: old for old, new in renames.items()}
    reverse = Layout(tuple((new, old) for old, new in reversed(hops)))
    back = {path: old for path in files if (old := earlier.get(path) or reverse.place(path)) != path}
    staying = {fold(path): path for path in files if path not in back}
    return back, sorted(staying[fold(old)] for old in back.values() if fold(old) in staying)


def newly_broken(plan: Plan, store: SiteStore) -> tuple[BrokenLink, ...]:
    """Reads the files that the move touched, as they were published, for links that lead to no file."""
    published = store.ledger.published()
    mapper, broken = UrlMapper(), []
    touched = {file.new_path for file in plan.edited}.union(moved_files(plan.renames).values())
    for path in sorted(touched & published.keys()):
        record = published[path]
        if has_links(record.media_type):
            links = scan(store.content.read(record.digest), record.media_type, server_code=False).links
            for text in sorted({head_of(link.text) for link in links if not link.is_include}):
                mapped = mapper.map(path, text)
                if mapped and mapped.path is not None and mapped.path not in published:
                    broken.append(BrokenLink(path, 0, text))
    return tuple(broken)
