"""Working out a plan for a site folder whose shadow index is current."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mirror_gui.links.media import extension_of, has_links
from mirror_gui.moves.batches import work_through
from mirror_gui.moves.folder.indexer import includers_in
from mirror_gui.moves.folder.reading import media_type_of
from mirror_gui.moves.folder.resolver import Resolver
from mirror_gui.moves.folder.tree import Tree
from mirror_gui.moves.folder.walk import Contents, lasting_part, size_in
from mirror_gui.moves.plan import Delete, EditedFile, Move, Obstacle, Plan, Refusal, Repair, Retarget, Step
from mirror_gui.moves.planning import obstacles
from mirror_gui.moves.planning.rearrangement import Rearrangement, Refused, rearrange, reconstruct
from mirror_gui.moves.planning.relinking import Relinker
from mirror_gui.moves.planning.survey import Surveyor, Visit
from mirror_gui.progress import Monitor
from mirror_gui.store.site import Site
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import named

_LARGEST_TEXT = 64 * 1024 * 1024
_HOLD_NO_LINKS = ("image/", "audio/", "video/", "font/", "application/vnd.ms-fontobject", "application/wasm")
_CLOSED_TYPES = (
    "application/pdf",
    "application/msword",
    "application/rtf",
    "application/vnd.",
    "application/epub",
)
_ARCHIVES = frozenset({"zip", "gz", "tgz", "tar", "bz2", "xz", "7z", "rar"})


def rearrangement_for(tree: Tree, steps: Sequence[Step], root: Path) -> Rearrangement:
    repairs = [step for step in steps if isinstance(step, Repair)]
    if not repairs:
        return rearrange(tree, [step for step in steps if isinstance(step, Move | Delete)], root)
    if len(repairs) < len(steps):
        raise Refused(Obstacle.BAD_STEP, "A repair cannot share a plan with other steps.", "Repair first.")
    return reconstruct(tree, repairs, root)


def plan_in_folder(draft: Plan, site: Site, store: SiteStore, contents: Contents, monitor: Monitor) -> Plan:
    """Fills in `draft`, which has only its steps. Raises Refused."""
    change = rearrangement_for(contents.tree, draft.steps, contents.root)
    relinker = Relinker(
        Resolver.of(site), change, [step for step in draft.steps if isinstance(step, Retarget)]
    )
    on_disk = {path: change.place_of(path) if change.already_moved else path for path in change.before.files}
    earlier = {now: path for path, now in on_disk.items()}
    includers = {
        earlier[path]: tuple(earlier[page] for page in pages) for path, pages in includers_in(store).items()
    }
    affected = {earlier[path] for path in _linking_files(store.database, relinker)} | change.places.keys()
    affected |= {path for path, pages in includers.items() if not change.places.keys().isdisjoint(pages)}
    visits = [
        Visit(path, str(contents.root / now), media_type_of(now), path in affected, includers.get(path, ()))
        for path, now in sorted(on_disk.items())
        if now and change.place_of(path)
    ]
    sizes = {path: size_in(contents.stamps[now]) for path, now in on_disk.items() if now}
    plan = survey(draft, Surveyor(relinker, is_copy=False), change, visits, sizes, monitor)

    moved = [] if change.already_moved else plan.renames
    basis = {path: lasting_part(contents.stamps[path]) for path in moved} | dict(plan.basis)
    refusals = [
        *plan.refusals,
        *obstacles.broken_links(plan.breaks, _advice_on_breaks(plan)),
        *obstacles.on_disk(contents, change, [*(file.path for file in plan.edited), *plan.deleted]),
    ]
    unread = tuple(sorted((*plan.unread, *contents.unreadable)))
    return replace(plan, basis=basis, refusals=tuple(refusals), unread=unread, state=contents.state)


def survey(
    draft: Plan,
    surveyor: Surveyor,
    change: Rearrangement,
    visits: Sequence[Visit],
    sizes: Mapping[str, int],
    monitor: Monitor,
) -> Plan:
    """Reads each file that may hold a link or a path, once."""
    unread, wanted = [], []
    for visit in visits:
        if has_links(visit.media_type):
            if visit.may_change or change.places:
                wanted.append(visit)
        elif visit.media_type.startswith(_HOLD_NO_LINKS) or extension_of(visit.path) in _ARCHIVES:
            continue
        elif is_closed(visit.media_type) or sizes[visit.path] > _LARGEST_TEXT:
            unread.append(visit.path)
        elif change.places:
            wanted.append(visit)
    edited, basis, breaks, mentions = [], {}, [], []
    failed: list[str] = []
    size = sum(sizes[visit.path] for visit in wanted if visit.may_change)
    for done, (visit, found) in enumerate(zip(wanted, work_through(surveyor, wanted, size), strict=True), 1):
        monitor.report("Working out the plan", done, len(wanted))
        new_path = change.place_of(visit.path) or visit.path
        path = new_path if change.already_moved else visit.path
        if found.edits:
            edited.append(EditedFile(path, new_path, found.edits))
            basis[path] = found.digest
        breaks += [each._replace(path=path) for each in found.breaks]
        mentions += [each._replace(path=path) for each in found.mentions]
        if found.unread:
            (failed if visit.may_change and has_links(visit.media_type) else unread).append(path)
    return replace(
        draft,
        refusals=tuple(_could_not_read(failed)),
        renames=change.renames,
        edited=tuple(edited),
        breaks=tuple(breaks),
        mentions=tuple(mentions),
        unread=tuple(sorted(unread)),
        basis=basis,
    )


def is_closed(media_type: str) -> bool:
    """PDF and Office files may hold links that cannot be read here."""
    return media_type.startswith(_CLOSED_TYPES) and not media_type.startswith(_HOLD_NO_LINKS)


def sources_of(database: sqlite3.Connection, targets: Iterable[int]) -> set[str]:
    query = "SELECT source FROM links WHERE target = ?"
    sources = {source for target in targets for (source,) in database.execute(query, (target,))}
    rows = database.execute("SELECT id, path FROM nodes WHERE status = 'saved' AND path IS NOT NULL")
    return {path for node, path in rows if node in sources}


def _linking_files(database: sqlite3.Connection, relinker: Relinker) -> set[str]:
    targets = []
    for node, key in database.execute("SELECT id, key FROM nodes"):
        path = relinker.resolver.path_at(key)
        if relinker.retargeted(key) if path is None else relinker.destination(path) != path:
            targets.append(node)
    return sources_of(database, targets)


def _could_not_read(paths: list[str]) -> Iterable[Refusal]:
    if paths:
        headline = f"This could not be read, and may hold links that must change: {named(paths)}."
        yield Refusal(
            Obstacle.IN_USE, headline, "Close it in other programs, or ask for access.", tuple(paths)
        )


def _advice_on_breaks(plan: Plan) -> str:
    if plan.deleted:
        return "Take those links out first, or move the file instead of deleting it."
    return "That file is included by pages in several folders. Begin its links with / first."
