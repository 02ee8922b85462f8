"""Working out a plan for a site folder whose shadow index is current."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from mirror_gui.index.addresses import is_index_page
from mirror_gui.index.folder.code_resolver import CodeFile, CodeResolver
from mirror_gui.index.folder.extractor import media_type_of, read_as
from mirror_gui.index.folder.includers import Includers, includers_of, inherited_bases
from mirror_gui.index.folder.walk import Contents, lasting_part, size_in
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.code.references import Code, Use
from mirror_gui.links.media import HTML
from mirror_gui.links.paths import name_of
from mirror_gui.model.plan import Obstacle, Plan, Relink, Retarget
from mirror_gui.model.site import Site
from mirror_gui.moves.plan import obstacles
from mirror_gui.moves.plan.code_relinking import CodeRelinker
from mirror_gui.moves.plan.impact import FileTask, ImpactAnalyser, with_impact
from mirror_gui.moves.plan.rearrangement import Refused, rearrangement_for, through_shortcuts
from mirror_gui.moves.plan.relinking import Relinker
from mirror_gui.moves.plan.repointing import Repointing
from mirror_gui.moves.plan.templates import readers_of
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore


def plan_in_folder(draft: Plan, site: Site, store: SiteStore, contents: Contents, monitor: Monitor) -> Plan:
    """Fills in `draft`, which has only its steps. Raises Refused."""
    mapper, index = UrlMapper.of(site), ShadowIndex(store.database)
    change = through_shortcuts(rearrangement_for(contents.tree, draft.steps, contents.root), contents)
    relinks = [step for step in draft.steps if isinstance(step, Relink)]
    retargets = [step for step in draft.steps if isinstance(step, Retarget)]
    relinker = Relinker(mapper, change, retargets, Repointing(relinks, mapper, change, contents.root))

    # In a repair the index knows the files by their new paths, and all that follows by their old ones.
    on_disk = {path: change.place_of(path) if change.already_moved else path for path in change.before.files}
    earlier = {now: path for path, now in on_disk.items() if now}
    codes = {earlier[path]: code for path, code in store.state.code.items()}
    resolver = CodeResolver(mapper, change.before, codes)
    includers = _includers(store.state.includers, earlier, contents)
    if change.already_moved:  # the move has cut includes, so the index no longer knows them
        for path, pages in includers_of(resolver, codes, {}, lambda _: (), lambda _: False).items():
            includers[path] = tuple(sorted({*pages, *includers.get(path, ())}))

    code = CodeRelinker(relinker, resolver, codes)
    affected = {earlier.get(contents.real_path(path), path) for path in _linking_files(index, relinker)}
    affected |= change.places.keys()
    affected |= {
        path for path, pages in includers.items() if any(change.place_of(each) != each for each in pages)
    }
    for path in codes.keys() - affected:
        monitor.check()
        if next(code.outcomes(CodeFile(path, codes[path], includers.get(path, ()))), None):
            affected.add(path)
    readers = readers_of(
        resolver,
        codes,
        includers,
        lambda path: is_index_page(path) or index.is_followed_to(on_disk.get(path) or path),
    )
    # The index has not read a part that does not look like markup, if a move has cut its include.
    unusual = {path for path in (*includers, *readers) if read_as(path, True) != media_type_of(path)}
    bases = inherited_bases(includers, codes)
    tasks = [
        FileTask(
            path,
            str(contents.root / now),
            HTML if path in unusual else media_type_of(now),
            path in affected or path in unusual or path in readers,
            includers.get(path, ()),
            bases.get(path, ""),
            readers.get(path, ()),
        )
        for now, path in sorted(earlier.items(), key=lambda pair: pair[1])
        if change.place_of(path) and contents.real_path(now) == now
    ]
    sizes = {path: size_in(contents.stamps[now]) for now, path in earlier.items()}
    plan = with_impact(draft, ImpactAnalyser(relinker, code), change, tasks, sizes, monitor)
    if (
        relinks
        and len(relinks) == len(draft.steps)
        and not (plan.edited or plan.breaks or plan.mentions or plan.refusals)
    ):
        advice = "Check the spelling. In a folder, a link is changed only if its file is in the new one."
        raise Refused(
            Obstacle.NOT_FOUND, f"No link to {relinks[0].old} can be pointed at {relinks[0].new}.", advice
        )

    moved = [] if change.already_moved else plan.renames
    basis = {path: lasting_part(contents.stamps[path]) for path in moved} | dict(plan.basis)
    refusals = [
        *plan.refusals,
        *obstacles.for_breaks(plan.breaks, _advice_on_breaks(plan)),
        *obstacles.for_the_disk(contents, change, [*(file.path for file in plan.edited), *plan.deleted]),
    ]
    in_doubt = {earlier[each.path] for each in plan.mentions}
    pages = tuple(
        sorted(on_disk[page] or page for page in _pages_running(in_doubt, includers, resolver, codes))
    )
    return replace(
        plan,
        basis=basis,
        refusals=tuple(refusals),
        unread=tuple(sorted((*plan.unread, *contents.unreadable))),
        state=contents.state,
        pages_to_try=pages,
        shortcuts=obstacles.retargeted_shortcuts(contents, change),
    )


def _pages_running(
    paths: set[str], includers: Includers, resolver: CodeResolver, codes: Mapping[str, Code]
) -> set[str]:
    """The pages that run these files. An included file counts as one if a string has its bare name."""
    if includers.keys().isdisjoint(paths):
        return set()
    named = {
        each.pieces[-1].text
        for code in codes.values()
        for each in code.references
        if each.use not in (Use.INCLUDE, Use.FILE) and each.pieces
    }
    further = includers_of(resolver, codes, {}, lambda _: (), lambda path: name_of(path) in named)
    return {page for path in paths for each in (includers, further) for page in each.get(path, ())}


def _includers(stored: Includers, earlier: Mapping[str, str], contents: Contents) -> Includers:
    """The pages that show each file's links. A shortcut's name for a file is one more such page."""
    pages: dict[str, set[str]] = defaultdict(set)
    for path, includers in stored.items():
        pages[contents.real_path(path)].update(includers)
    for path in contents.stamps if contents.real_places else ():
        if (real := contents.real_path(path)) != path and real not in stored and path not in stored:
            pages[real] |= {real, path}
    return {
        earlier[path]: tuple(sorted(earlier[page] for page in each))
        for path, each in pages.items()
        if path in earlier
    }


def _linking_files(index: ShadowIndex, relinker: Relinker) -> set[str]:
    targets = []
    for target in index.addresses():
        path = relinker.mapper.path_at(target.address)
        is_moved = relinker.retargeted(target.address) if path is None else relinker.destination(path) != path
        if is_moved or relinker.relinked(target.address if path is None else path) is not None:
            targets.append(target)
    return index.paths_linking_to(targets)


def _advice_on_breaks(plan: Plan) -> str:
    if plan.deleted:
        return "Take those links out first, or move the file instead of deleting it."
    if any(isinstance(step, Relink) for step in plan.steps):
        return "The new folder lacks their files, or no one path serves all the pages that include them."
    return "That file is included by pages in several folders. Begin its links with / first."
