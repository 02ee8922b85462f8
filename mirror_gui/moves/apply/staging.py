"""Turning a plan into operations, with every byte that they will need or replace put aside first."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from mirror_gui.index.folder.walk import FILE_MANAGER_LITTER, Contents, lasting_part
from mirror_gui.links.names import fold
from mirror_gui.links.paths import ancestors_of, folder_part, is_within, relocated
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.plan import Plan, Publish
from mirror_gui.model.tree import Tree
from mirror_gui.moves.apply.journal import Kind, Operation, UndoStore, changed_since
from mirror_gui.moves.apply.writing import flush_folder, metadata_of, metadata_of_shortcut
from mirror_gui.moves.plan.publish import shortcuts
from mirror_gui.moves.plan.publish.moved import hops_for
from mirror_gui.moves.plan.rearrangement import Rearrangement, rearrangement_for
from mirror_gui.progress import Monitor

_STEP = "Keeping the old files, for Undo"


def stage(
    plan: Plan, contents: Contents, undo_store: UndoStore, plan_id: str, monitor: Monitor
) -> list[Operation]:
    """Gives a plan's operations. Files are written where they stand now, and moved afterwards."""
    root, operations = contents.root, []
    for number, file in enumerate(plan.edited):
        monitor.report(_STEP, number, len(plan.edited))
        data = (root / file.path).read_bytes()
        if hashlib.sha256(data).hexdigest() != plan.basis[file.path]:
            raise changed_since([file.path])
        before, after = undo_store.add(data), undo_store.add(file.apply_to(data))
        operations.append(_replacement(contents, file.path, before, after, undo_store))
    operations += [
        Operation(Kind.POINT, path, os.readlink(root / path), text) for path, text in plan.shortcuts.items()
    ]
    deletions = []
    for number, path in enumerate(deleted := plan.deleted):
        monitor.report(_STEP, number, len(deleted))
        deletions.append(_deletion(contents, path, undo_store))
    if isinstance(step := plan.steps[0], Publish):
        source = without_length_limit(step.test_folder)
        operations += _publishing(plan, source, contents, undo_store, deletions, plan_id, monitor)
    else:
        change = rearrangement_for(contents.tree, plan.steps, root)
        gone = [path for path, new in change.places.items() if new is None and path in contents.folders]
        litter = [f"{folder}/{name}" for folder in gone for name in FILE_MANAGER_LITTER]
        operations += deletions + [
            _deletion(contents, path, undo_store) for path in litter if (root / path).is_file()
        ]
        operations += () if change.already_moved else _reshaping(change, root, plan_id)
    flush_folder(undo_store.folder)
    return operations


def _deletion(contents: Contents, path: str, undo_store: UndoStore) -> Operation:
    return _replacement(contents, path, undo_store.add_file(contents.root / path), "", undo_store)


def _replacement(contents: Contents, path: str, before: str, after: str, undo_store: UndoStore) -> Operation:
    """Writes over a file, noting what Undo needs to bring back its date and its hard links."""
    file = contents.root / path
    if shortcuts.text_in(before):
        return Operation(Kind.WRITE, path, before, after, metadata_of_shortcut(file))
    others = []
    if file.stat().st_nlink > 1 and path in contents.stamps:
        undo_store.hold(file, before, path)
        alike = contents.by_size_and_date[lasting_part(contents.stamps[path])]
        others = [
            each
            for each in alike
            if each != path and contents.real_path(each) == each and file.samefile(contents.root / each)
        ]
    return Operation(Kind.WRITE, path, before, after, metadata_of(file), other_names=others)


def _addition(source: Path, path: str, digest: str, contents: Contents) -> Operation:
    """Adds a file with the permissions that it has in the test folder, and the owner of its new place."""
    folder = next((each for each in ancestors_of(path) if each in contents.folders), "")
    around = metadata_of(contents.root / folder)
    if shortcuts.text_in(digest):
        return Operation(Kind.WRITE, path, "", digest, {"owner": around["owner"]})
    own = metadata_of(source / path)
    readable = around["mode"] & 0o044 if own["mode"] & 0o044 else 0  # but a private file stays private
    return Operation(Kind.WRITE, path, "", digest, {"mode": own["mode"] | readable, "owner": around["owner"]})


def _reshaping(change: Rearrangement, root: Path, plan_id: str) -> Iterator[Operation]:
    removed = {path for path, new in change.places.items() if new is None}
    for old, new, folders in change.hops:
        if new is None:
            for folder in folders:
                metadata = metadata_of(root / folder) if folder in removed else None
                yield Operation(Kind.REMOVE_FOLDER, folder, metadata=metadata)
            continue
        yield from (Operation(Kind.MAKE_FOLDER, folder) for folder in folders)
        if fold(old) == fold(new):  # most disks take the two for one name, so go by way of a third
            third = f"{folder_part(old)}.~{plan_id}.moving"
            yield Operation(Kind.RENAME, old, after=third)
            old = third
        yield Operation(Kind.RENAME, old, after=new)


def _publishing(
    plan: Plan,
    source: Path,
    contents: Contents,
    undo_store: UndoStore,
    deletions: list[Operation],
    plan_id: str,
    monitor: Monitor,
) -> list[Operation]:
    contents = shortcuts.as_files(contents, shortcuts.outermost(contents))
    root, writes = contents.root, []
    moves = {old: new for old, new in plan.renames.items() if new}
    origins = {new: old for old, new in moves.items()}
    arriving = (*plan.added, *plan.replaced)
    for number, path in enumerate(arriving):
        monitor.report(_STEP, number, len(arriving))
        place = origins.get(path, path)
        before = undo_store.add_file(root / place) if place in contents.stamps else ""
        after = plan.basis[place].removeprefix(f"{before}>")
        if not shortcuts.text_in(after):
            after = undo_store.add_file((source / path).resolve())
        if f"{before}>{after}" != plan.basis[place]:
            raise changed_since([place])
        if shortcuts.text_in(before) and not shortcuts.text_in(after):
            metadata = _addition(source, path, after, contents).metadata or {}
            metadata["link"] = metadata_of_shortcut(root / place)  # for when that comes back
            writes.append(Operation(Kind.WRITE, place, before, after, metadata))
        elif before:
            writes.append(_replacement(contents, place, before, after, undo_store))
        else:
            writes.append(_addition(source, path, after, contents))
    hops = tuple(hops_for(contents.tree, moves))
    renamed = {hop.old for hop in hops}
    left = {each for each in contents.tree.folders if renamed.isdisjoint((each, *ancestors_of(each)))}
    moved = Tree(origins)
    carried = {
        relocated(folder, hop.old, hop.new)
        for folder in contents.folders - left
        for hop in hops
        if hop.new and is_within(folder, hop.old)
    }
    files = (contents.stamps.keys() - plan.renames.keys()).union(plan.added, origins)
    wanted = Tree(files, (*plan.new_folders, *plan.kept_folders)).folders
    # A symbolic link may take the name of a folder whose files move, once that is gone.
    last = [each for each in writes if shortcuts.text_in(each.after) and each.path in contents.folders]
    writes = [each for each in writes if each not in last]
    emptied = {folder for path in plan.renames for folder in ancestors_of(path) if folder in left} - wanted
    coming = [
        *(each for each in writes if each.path in moves),
        *_reshaping(Rearrangement(contents.tree, moved, moves, hops), root, plan_id),
        *(Operation(Kind.MAKE_FOLDER, folder) for folder in sorted(wanted - left - moved.folders - carried)),
        *(each for each in writes if each.path not in moves),
    ]
    removals = [
        Operation(Kind.REMOVE_FOLDER, folder, metadata=metadata_of(root / folder))
        for folder in sorted(emptied, reverse=True)
    ]
    # New files come first, so that readers meet no broken link, unless an old name is in their way.
    new_names = {fold(path) for path in (*plan.added, *origins, *(wanted - contents.tree.folders))}
    if new_names.isdisjoint(fold(each.path) for each in deletions + removals):
        return coming + deletions + removals + last
    still_filled = Tree(moves).folders
    first = [each for each in removals if each.path not in still_filled]
    return deletions + first + coming + [each for each in removals if each.path in still_filled] + last
