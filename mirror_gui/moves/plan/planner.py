"""Working out a plan for a site folder whose shadow index is current."""

from dataclasses import replace

from mirror_gui.index.folder.extractor import media_type_of
from mirror_gui.index.folder.walk import Contents, lasting_part, size_in
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.model.plan import Plan, Retarget
from mirror_gui.model.site import Site
from mirror_gui.moves.plan import obstacles
from mirror_gui.moves.plan.impact import FileTask, ImpactAnalyser, with_impact
from mirror_gui.moves.plan.rearrangement import rearrangement_for
from mirror_gui.moves.plan.relinking import Relinker
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore


def plan_in_folder(draft: Plan, site: Site, store: SiteStore, contents: Contents, monitor: Monitor) -> Plan:
    """Fills in `draft`, which has only its steps. Raises Refused."""
    change = rearrangement_for(contents.tree, draft.steps, contents.root)
    relinker = Relinker(
        UrlMapper.of(site), change, [step for step in draft.steps if isinstance(step, Retarget)]
    )
    on_disk = {path: change.place_of(path) if change.already_moved else path for path in change.before.files}
    earlier = {now: path for path, now in on_disk.items()}
    includers = {
        earlier[path]: tuple(earlier[page] for page in pages) for path, pages in store.state.includers.items()
    }
    affected = {
        earlier[path] for path in _linking_files(ShadowIndex(store.database), relinker)
    } | change.places.keys()
    affected |= {path for path, pages in includers.items() if not change.places.keys().isdisjoint(pages)}
    tasks = [
        FileTask(
            path, str(contents.root / now), media_type_of(now), path in affected, includers.get(path, ())
        )
        for path, now in sorted(on_disk.items())
        if now and change.place_of(path)
    ]
    sizes = {path: size_in(contents.stamps[now]) for path, now in on_disk.items() if now}
    plan = with_impact(draft, ImpactAnalyser(relinker, is_copy=False), change, tasks, sizes, monitor)

    moved = [] if change.already_moved else plan.renames
    basis = {path: lasting_part(contents.stamps[path]) for path in moved} | dict(plan.basis)
    refusals = [
        *plan.refusals,
        *obstacles.for_breaks(plan.breaks, _advice_on_breaks(plan)),
        *obstacles.for_the_disk(contents, change, [*(file.path for file in plan.edited), *plan.deleted]),
    ]
    unread = tuple(sorted((*plan.unread, *contents.unreadable)))
    return replace(plan, basis=basis, refusals=tuple(refusals), unread=unread, state=contents.state)


def _linking_files(index: ShadowIndex, relinker: Relinker) -> set[str]:
    targets = []
    for target in index.addresses():
        path = relinker.mapper.path_at(target.address)
        if relinker.retargeted(target.address) if path is None else relinker.destination(path) != path:
            targets.append(target)
    return index.paths_linking_to(targets)


def _advice_on_breaks(plan: Plan) -> str:
    if plan.deleted:
        return "Take those links out first, or move the file instead of deleting it."
    return "That file is included by pages in several folders. Begin its links with / first."
