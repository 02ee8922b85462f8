"""A plan that brings a test folder's changes to production, and spares production's own."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mirror_gui.disk import digest_of
from mirror_gui.index.folder.walk import Contents, walk
from mirror_gui.links.names import fold
from mirror_gui.links.paths import ancestors_of, parent_of
from mirror_gui.local_paths import shown
from mirror_gui.model.conflicts import Cause
from mirror_gui.model.plan import BrokenLink, Obstacle, Plan, Publish, Refusal
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.moves.history import PlanHistory
from mirror_gui.moves.plan import obstacles
from mirror_gui.moves.plan.folder_trees import folder_trees
from mirror_gui.moves.plan.publish import shortcuts
from mirror_gui.moves.plan.publish.baseline import Baseline
from mirror_gui.moves.plan.publish.comparison import Comparison, Differences
from mirror_gui.moves.plan.publish.forwarding import repointed
from mirror_gui.moves.plan.publish.link_check import dead_links, in_documents, missing_already
from mirror_gui.moves.plan.publish.sides import Sides
from mirror_gui.moves.plan.rearrangement import Rearrangement, Refused, site_path
from mirror_gui.progress import Monitor
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import named


def plan_publishing(
    draft: Plan,
    site: Site,
    store: SiteStore,
    history: PlanHistory,
    walked: Contents,
    moves_in_test: Sequence[tuple[str, str]],
    monitor: Monitor,
) -> Plan:
    """Fills in `draft`, whose one step is to publish. Raises Refused."""
    (step,) = draft.steps
    assert isinstance(step, Publish)
    test = _test_contents(Path(step.test_folder), walked.root, monitor)
    overwrite = [_chosen(typed, test, walked) for typed in step.overwrite]
    baseline = Baseline(store.folder, history, step.test_folder)
    try:
        sides = Sides.of(test, walked, baseline.digests)
        found = Comparison(sides, baseline, overwrite, monitor).differences(moves_in_test)
    except OSError as error:
        headline = f"{shown(error.filename or walked.root)} could not be read: {error.strerror}."
        raise Refused(Obstacle.IN_USE, headline, "Close it in other programs, or ask for access.") from error
    moves = {old: new for old, new in found.renames.items() if new}
    live = shortcuts.as_files(walked, sides.live.texts.keys())
    staying = Tree(live.stamps.keys() - found.renames.keys())
    emptied = {folder for path in found.renames for folder in ancestors_of(path)}
    files = staying.files.union(found.added, moves.values())
    empty = _empty_folders(sides.test.contents, live, files, found)
    after = Tree(files, (live.folders - emptied) | empty)
    served, arriving = _as_served(sides, after, {*found.added, *found.replaced, *moves.values()})
    refusals = [*_for_conflicts(found, live, staying, sides.test.texts)]
    dead = [] if refusals else list(dead_links(site, store, (test, walked), served, arriving, moves, monitor))
    edited = tuple(repointed(live.root, found.forwarding_pages, moves))
    digests = {file.path: digest_of(live.root / file.path) for file in edited}
    dead = [link for link in dead if link.path not in digests]
    # Where test has a forwarding page, a moved file is published as a new one. It has its old links still.
    missing = missing_already(site, store, dict(moves_in_test) | moves)
    breaks = tuple(link for link in dead if link.link not in missing)
    origins = {new: old for old, new in moves.items()}
    deleted = found.renames.keys() - moves.keys()
    written = [*found.added, *(origins.get(path, path) for path in found.replaced), *deleted, *digests]
    refusals += obstacles.for_breaks(breaks, _advice_on(breaks, found))
    change, new_folders = Rearrangement(live.tree, after, found.renames), sorted(empty - live.folders)
    refusals += obstacles.for_the_disk(live, change, [*written, *new_folders])
    mentions, unread = (
        in_documents(site, (test, walked), served, arriving, monitor) if found.renames else ((), ())
    )
    return replace(
        draft,
        refusals=tuple(refusals),
        renames=found.renames,
        edited=edited,
        added=tuple(found.added),
        replaced=tuple(sorted(found.replaced)),
        new_folders=tuple(new_folders),
        kept_folders=tuple(sorted(empty & live.folders)),
        shortcuts=obstacles.retargeted_shortcuts(live, change),
        conflicts=tuple(found.conflicts),
        breaks=breaks,
        already_broken=tuple(link for link in dead if link.link in missing),
        mentions=mentions,
        unread=unread,
        basis=found.basis | digests | {f"{path}/": "new" for path in new_folders},
        trees=folder_trees(change),
    )


def _empty_folders(test: Contents, live: Contents, files: frozenset[str], found: Differences) -> set[str]:
    """The test folder's empty folders, less those whose place production has taken with something else."""
    taken = files | live.shortcuts
    leaves = test.folders.difference(map(parent_of, (*test.stamps, *test.folders)))
    return {
        path
        for path in leaves
        if not shortcuts.is_at_or_below(path, taken)
        # The disk is asked, since it may ignore letter case.
        and (path in live.folders or path in found.renames or not os.path.lexists(live.root / path))
    }


def _as_served(sides: Sides, after: Tree, arriving: set[str]) -> tuple[Tree, set[str]]:
    """Production afterwards, and what arrives in it, with each shortcut replaced by what it leads to."""
    new = sides.test.texts.keys() & arriving
    links = new | (sides.live.texts.keys() - arriving)
    names, changed = sides.second_names(after.files, arriving)
    return Tree((after.files - links) | names, after.folders), (arriving - new) | changed


def _test_contents(folder: Path, production: Path, monitor: Monitor) -> Contents:
    real, other = folder.resolve(), Path(shown(production)).resolve()
    if real.is_relative_to(other) or other.is_relative_to(real):
        headline = "The test folder and the production folder must be apart."
        raise Refused(Obstacle.INTO_ITSELF, headline, "Neither may be inside the other.")
    test = walk(folder, monitor)
    if unreadable := [path for path in test.unreadable if not test.is_behind_shortcut(path)]:
        headline = f"Part of the test folder could not be read: {named(unreadable)}."
        raise Refused(Obstacle.NOT_FOUND, headline, "Ask for access to it, then try again.")
    if not test.stamps:
        advice = "Publishing it would delete the whole site. Check the folder."
        raise Refused(Obstacle.NOT_FOUND, f"The test folder {shown(folder)} is empty.", advice)
    return test


def _chosen(typed: str, test: Contents, live: Contents) -> str:
    """A path that the user allows to be overwritten. "." is the whole site."""
    if typed in live.stamps or typed in test.stamps:
        return typed
    path = "" if typed in (".", "./") else site_path(typed, live.root)
    if not any(path in each.tree or path in each.shortcuts for each in (test, live)):
        headline = f"Neither folder has anything named {path} to overwrite."
        raise Refused(Obstacle.NOT_FOUND, headline, "Check the spelling.", path)
    return path


def _for_conflicts(
    found: Differences, live: Contents, staying: Tree, links: Collection[str]
) -> Iterator[Refusal]:
    """Refuses the conflicts that cannot be left while the rest is published."""
    if paths := tuple(each.path for each in found.conflicts if each.cause is Cause.MOVED_IN_TEST):
        headline = f"This was moved in the test folder, and changed in production: {named(paths)}."
        advice = "Make production’s change in the test folder too, or choose to overwrite it."
        yield Refusal(Obstacle.CONFLICT, headline, advice, paths)
    leaving = {fold(each) for path in found.renames for each in (path, *ancestors_of(path))}
    # The folders of moved files are emptied too late for a new file, though not a link, to take their names.
    filled = staying.folders | Tree(old for old, new in found.renames.items() if new).folders
    in_the_way: set[str] = set()
    for path in (*found.added, *filter(None, found.renames.values())):
        in_the_way |= staying.files.intersection(ancestors_of(path))
        is_freed = fold(path) in leaving or any(each in found.renames for each in ancestors_of(path))
        # The disk is asked, since it may ignore letter case.
        is_taken = not is_freed and os.path.lexists(live.root / path)
        if is_taken or path in (staying.folders if path in links else filled):
            in_the_way.add(staying.spelling(path) or path)
    if paths := tuple(sorted(in_the_way)):
        headline = f"Production has something of its own where a new file would go: {named(paths)}."
        yield Refusal(Obstacle.CONFLICT, headline, "Rename one of the two, or choose to overwrite it.", paths)


def _advice_on(breaks: Sequence[BrokenLink], found: Differences) -> str:
    kept = {conflict.path for conflict in found.conflicts}
    if not any(shortcuts.is_at_or_below(path, kept) for link in breaks for path in (link.path, link.link)):
        return "Mend them in the test folder, then publish."
    return (
        "Some come of a conflict, where production stays as it is. Mend them there, or choose to overwrite."
    )
