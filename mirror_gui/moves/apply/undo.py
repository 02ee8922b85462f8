"""Taking back the last plan that was applied."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from mirror_gui.errors import MirrorError
from mirror_gui.index.folder.indexer import broken_paths
from mirror_gui.index.folder.walk import Contents
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.names import fold
from mirror_gui.links.paths import ancestors_of
from mirror_gui.model.applied import PastPlan, Stage, Undone
from mirror_gui.model.files import Layout
from mirror_gui.model.plan import Delete, Move, Plan, Repair, Retarget, Step
from mirror_gui.moves.apply import forwarding, recovery
from mirror_gui.moves.apply.journal import Kind, Operation, digest_at, inverse_of
from mirror_gui.moves.apply.session import MoveSession
from mirror_gui.moves.apply.writing import flush_folder
from mirror_gui.moves.plan import in_copy
from mirror_gui.moves.plan.publish import shortcuts
from mirror_gui.moves.plan.rearrangement import Refused, rearrange
from mirror_gui.moves.redirects.pages import is_forwarding_page
from mirror_gui.sync.job import Job


def undo(session: MoveSession) -> Undone:
    applied = session.history.plans(Stage.APPLIED)
    if not applied:
        raise MirrorError(f"“{session.site.name}” has no applied plan.", "There is nothing to undo.")
    past = applied[-1]
    return _undo_in_copy(session, session.job, past) if session.job else _undo_in_folder(session, past)


def _undo_in_folder(session: MoveSession, past: PastPlan) -> Undone:
    contents = session.refresh()[0]
    state_after = session.history.undo_data(past.id).get("state")
    if not (contents.stamps or contents.folders) and state_after not in (None, contents.state):
        raise recovery.not_connected(session.root)  # deleted files would come back under the mount point
    session.history.set_forwarding(past.id, ())  # an earlier attempt may have noted others
    operations, forwarders = recovery.operations_of(session, past), forwarding.in_old_places(past, contents)
    # A repair wrote its files where they are now; any other plan wrote them first and then moved them.
    renames = {} if isinstance(past.steps[0], Repair) else past.renames
    writes = {
        renames.get(each.path) or each.path: each
        for each in operations
        if each.kind is Kind.WRITE and each.after
    }
    in_the_way = {path for path, each in writes.items() if digest_at(session.root / path) != each.after}
    links = {path for path, each in writes.items() if shortcuts.text_in(each.after)} - in_the_way
    in_the_way.update(_occupied(past, shortcuts.as_files(contents, links)))
    move_back, onward = None, []
    if state_after != contents.state:
        steps = _steps_back(past, operations, forwarders, contents)
        added = [path for path in past.added if path in contents.tree or path not in links]
        back = session.plan([*map(Delete, added), *steps], True, contents)
        refused = (path for each in back.refusals if not back.breaks for path in each.paths)
        in_the_way.update(path for path in refused if not shortcuts.is_at_or_below(path, links))
        onward = [
            file
            for file in back.edited
            if file.path not in writes and is_forwarding_page(session.root / file.path)
        ]
        losing = {contents.real_path(path) for path in _would_lose_links(session, back)}
        in_the_way.update(losing - writes.keys() - {file.path for file in onward})
        move_back = back if steps else None
    if in_the_way:
        return Undone(past, tuple(sorted(in_the_way)), move_back)

    undo_store = recovery.undo_store_of(session, past)
    for done, path in enumerate(writes, 1):
        session.monitor.report("Getting ready to undo", done, len(writes))
        undo_store.add_file(session.root / path)
    if taken_along := forwarding.as_operations(forwarders, onward, contents, undo_store):
        session.history.set_forwarding(past.id, taken_along)
        operations += taken_along
    flush_folder(undo_store.folder)
    session.history.set_stage(past.id, Stage.UNDOING)
    undoing = replace(past, stage=Stage.UNDOING)
    recovery.run_or_roll_back(session, undoing, inverse_of(operations), "Undoing the plan")
    session.history.set_stage(past.id, Stage.RESTORED)
    return Undone(replace(past, stage=Stage.UNDONE), notices=recovery.finish_undoing(session, past))


def _occupied(past: PastPlan, contents: Contents) -> list[str]:
    """What has since been put where a deleted file must come back."""
    leaving = {*past.renames.values(), *past.added}
    files = {fold(path): path for path in contents.stamps if path not in leaving}
    deleted = (path for path, new in past.renames.items() if new is None)
    return [
        files[fold(each)] for path in deleted for each in (path, *ancestors_of(path)) if fold(each) in files
    ]


def _steps_back(
    past: PastPlan, operations: Sequence[Operation], forwarders: Sequence[str], contents: Contents
) -> list[Step]:
    if not any(each.kind is Kind.RENAME for each in operations):
        return []
    steps: list[Move | Delete] = [*map(Delete, forwarders)]
    for each in inverse_of(operations):
        if each.kind is Kind.RENAME:
            last = steps[-1] if steps else None
            if isinstance(last, Move) and last.new == each.path and each.path.endswith(f"{past.id}.moving"):
                steps[-1] = Move(last.old, each.after)  # a change of case, made by way of a third name
            else:
                steps.append(Move(each.path, each.after))
        elif each.kind is Kind.REMOVE_FOLDER and _is_left_empty(each.path, steps, contents):
            steps.append(Delete(each.path))
    retargets = [Retarget(each.new_url, each.old_url) for each in past.steps if isinstance(each, Retarget)]
    return [*steps, *reversed(retargets)]


def _is_left_empty(folder: str, steps: Sequence[Move | Delete], contents: Contents) -> bool:
    try:
        tree = rearrange(contents.tree, steps, contents.root).after
    except Refused:
        return False
    return folder in tree.folders and not tree.files_within(folder)


def _would_lose_links(session: MoveSession, back: Plan) -> set[str]:
    """The files with a link that works now, and would not once things are back."""
    mapper = UrlMapper.of(session.site)
    broken = broken_paths(session.site, session.store)

    def works(path: str, written: str) -> bool:
        mapped = mapper.map(path, written)
        return mapped is None or (path, mapped.path) not in broken

    edited = {file.path for file in back.edited if any(works(file.path, each.before) for each in file.edits)}
    return edited | {each.path for each in back.breaks}


def _undo_in_copy(session: MoveSession, job: Job, past: PastPlan) -> Undone:
    layouts = session.history.undo_data(past.id)
    layout = msgspec.convert(layouts["layout_before"], Layout)
    hops = msgspec.convert(layouts["layout_after"], Layout).moves[len(layout.moves) :]
    renames, in_the_way = in_copy.renames_back(session.store, past.renames, hops)
    if in_the_way:
        return Undone(past, tuple(in_the_way))
    session.history.set_stage(past.id, Stage.UNDOING)
    recovery.rearrange_copy(session, job, renames, layout)
    session.history.set_stage(past.id, Stage.RESTORED)
    return Undone(replace(past, stage=Stage.UNDONE), notices=recovery.finish_undoing(session, past))
