"""Finishes or rolls back an apply or an undo, in the same run or after a crash."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from mirror_gui.disk import held_file
from mirror_gui.errors import Cancelled, MirrorError
from mirror_gui.index.addresses import PublicSite
from mirror_gui.links.paths import is_within
from mirror_gui.local_paths import shown
from mirror_gui.model.applied import PastPlan, Stage
from mirror_gui.model.files import Layout
from mirror_gui.model.plan import Repair
from mirror_gui.moves.apply import folder_dates
from mirror_gui.moves.apply.journal import (
    Journal,
    Kind,
    Operation,
    UndoStore,
    inverse_of,
    operations_from_json,
)
from mirror_gui.moves.apply.session import MoveSession
from mirror_gui.moves.history import UNFINISHED
from mirror_gui.moves.notices import drafts
from mirror_gui.moves.notices.drafts import draft_change_notices
from mirror_gui.moves.notices.outbox import News, Outbox
from mirror_gui.progress import Monitor, Progress
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync.job import Job
from mirror_gui.sync.renames import finish_move, rearrange
from mirror_gui.words import named


def undo_store_of(session: MoveSession, past: PastPlan) -> UndoStore:
    return UndoStore(session.store.folder / "undo" / past.id)


def operations_of(session: MoveSession, past: PastPlan) -> list[Operation]:
    """What a plan did, and then the forwarding pages that its undo takes along."""
    stored = session.history.undo_data(past.id)
    return operations_from_json([*stored.get("operations", ()), *stored.get("forwarding", ())])


def _dates_of(session: MoveSession, past: PastPlan) -> list[folder_dates.FolderDate]:
    return folder_dates.dates_in(session.history.undo_data(past.id))


def recover(session: MoveSession) -> list[str]:
    """Finishes or rolls back what was interrupted, and says what it did."""
    told = []
    for past in session.history.plans(*UNFINISHED):
        is_undo = past.stage in (Stage.UNDOING, Stage.RESTORED)
        what = f"An interrupted {'undo' if is_undo else 'plan'} ({past.steps[0]})"
        if past.stage in (Stage.APPLYING, Stage.UNDOING) and not _copy_has_changed(session, past, is_undo):
            left_alone = _roll_back(session, past)
            told.append(f"{what} was rolled back.")
            if left_alone:
                told.append(_left_alone_words(session, past, left_alone))
        else:
            _require_the_files(session, past)
            (finish_undoing if is_undo else finish_applying)(session, past)
            told.append(f"{what} was finished.")
    return told


def run_or_roll_back(
    session: MoveSession, past: PastPlan, operations: Sequence[Operation], step: str
) -> None:
    try:
        Journal(session.root, undo_store_of(session, past), session.history, past.id).run(
            operations, session.monitor, step
        )
    except BaseException as error:
        left_alone = _roll_back(session, past)
        if isinstance(error, OSError):
            headline = f"{shown(error.filename2 or error.filename or session.root)} could not be changed"
            headline += ": it is open in another program." if held_file(error) else f": {error.strerror}."
            state = "Everything was put back as it was."
            if left_alone:
                state = f"{_left_alone_words(session, past, left_alone)} The rest was put back."
            advice = f"{state} Close programs that use it, then try again."
            raise MirrorError(headline, advice, str(error)) from error
        raise


def rearrange_copy(session: MoveSession, job: Job, renames: Mapping[str, str], layout: Layout) -> None:
    try:
        rearrange(job, renames, layout)
    except BaseException:
        session.store.database.rollback()
        recover(replace(session, monitor=Monitor(), job=replace(job, monitor=Monitor())))
        if session.store.state.layout != layout:  # or else the second attempt has completed it
            raise


def finish_applying(session: MoveSession, past: PastPlan, is_same_run: bool = False) -> int:
    """Refreshes the index, drafts notices and marks the plan as applied. Returns how many notices wait."""
    if not session.job:
        folder_dates.keep_for_moved(session.root, _dates_of(session, past))
        state = _refresh_again(session)
        if is_same_run:
            session.history.set_state_after(past.id, state)
        repaired = {step for step in past.steps if isinstance(step, Repair)}
        session.history.set_noticed([move for move in session.history.noticed() if move not in repaired])
        undo_store_of(session, past).retain(
            each.before for each in operations_of(session, past) if each.kind is Kind.WRITE
        )
    waiting = drafts.after_plan(session.store.folder, session.site, past.id, past.renames)
    waiting = max(waiting, draft_change_notices(session.store.folder, session.site))
    session.history.set_stage(past.id, Stage.APPLIED, _locks_after(session, past.renames))
    return waiting


def finish_undoing(session: MoveSession, past: PastPlan) -> int:
    if not session.job:
        folder_dates.restore(session.root, _dates_of(session, past))
        _refresh_again(session)
        # The earlier bytes are in the site again; what the plan wrote is now nowhere else.
        undo_store_of(session, past).retain(
            each.after for each in operations_of(session, past) if each.kind is Kind.WRITE
        )
        repairs = [step for step in past.steps if isinstance(step, Repair)]
        session.history.set_noticed([*session.history.noticed(), *repairs])
    waiting = drafts.after_undo(session.store.folder, session.site, past.id, past.renames)
    back = {new: old for old, new in past.renames.items() if new is not None}
    if not isinstance(past.steps[0], Repair) and _was_announced(session, past):
        session.history.set_announced(past.id)
    session.history.set_stage(past.id, Stage.UNDONE, _locks_after(session, back))
    return waiting


def _was_announced(session: MoveSession, past: PastPlan) -> bool:
    """Whether forwarding pages led to an undone plan's addresses, or a notice of it now needs correcting."""
    if session.history.undo_data(past.id).get("forwarding"):
        return True
    items = (item for notice in Outbox(session.store.folder).waiting() for item in notice.items)
    moved = {
        item.our_path: item.old
        for item in items
        if item.news is News.MOVED and past.renames.get(item.our_path)
    }
    if not moved:
        return False
    public = PublicSite(session.site, ShadowIndex(session.store.database))
    return any(old == public.reference(past.renames[path] or "", path) for path, old in moved.items())


def not_connected(root: Path) -> MirrorError:
    advice = "If it is on a drive or a network share, connect that and try again. Nothing is lost."
    return MirrorError(f"The folder {shown(root)} is empty, although it should hold the site.", advice)


def _require_the_files(session: MoveSession, past: PastPlan) -> None:
    """Refuses an empty folder: with a drive unplugged or a share not mounted, all would look deleted."""
    if session.job or any(session.root.iterdir()):
        return
    operations = operations_of(session, past)
    comes_or_goes = {
        each.path for each in operations if each.kind is Kind.WRITE and not (each.before and each.after)
    }
    if any(file.path not in comes_or_goes for file in ShadowIndex(session.store.database).files()):
        raise not_connected(session.root)


def _left_alone_words(session: MoveSession, past: PastPlan, paths: list[str]) -> str:
    kept = f"The earlier files are in {undo_store_of(session, past).folder}."
    return f"Changed by someone since, and left as it is: {named(paths)}. {kept}"


def _refresh_again(session: MoveSession) -> str:
    """Refreshes the index and gives the folder's state. It cannot be cancelled, as the files have changed."""

    def pass_on(progress: Progress) -> None:
        with suppress(Cancelled):
            session.monitor.report(progress.step, progress.done, progress.total)

    return replace(session, monitor=Monitor(pass_on)).refresh(notice_moves=False)[0].state


def _copy_has_changed(session: MoveSession, past: PastPlan, is_undo: bool) -> bool:
    """Whether a copy's new layout is stored. If so the move only goes forward, and is finished here."""
    if session.job is None:
        return False
    wanted = session.history.undo_data(past.id)["layout_before" if is_undo else "layout_after"]
    if session.store.state.layout != msgspec.convert(wanted, Layout):
        return False
    finish_move(session.job)
    return True


def _roll_back(session: MoveSession, past: PastPlan) -> list[str]:
    is_undo, undo_store = past.stage is Stage.UNDOING, undo_store_of(session, past)
    left_alone = []
    if not session.job:
        _require_the_files(session, past)
        operations = operations_of(session, past)
        journal = Journal(session.root, undo_store, session.history, past.id)
        try:
            left_alone = journal.roll_back(inverse_of(operations) if is_undo else operations)
        except OSError as error:
            file = shown(error.filename or session.root)
            headline = f"A plan stopped halfway, and {file} could not be put back yet."
            advice = "Nothing is lost. Close programs that use it; Site Mirror then puts everything back."
            raise MirrorError(headline, advice, str(error)) from error
        (folder_dates.keep_for_moved if is_undo else folder_dates.restore)(
            session.root, _dates_of(session, past)
        )
    if is_undo:
        session.history.set_stage(past.id, Stage.APPLIED)
    else:
        session.history.forget(past.id)
        if not left_alone:
            shutil.rmtree(undo_store.folder, ignore_errors=True)
    return left_alone


def _locks_after(session: MoveSession, renames: Mapping[str, str | None]) -> list[str]:
    """The permanent addresses after these renames. One that was overridden goes with its file or folder."""
    locks: list[str] = []
    for lock in session.history.permanent():
        inside = {old[len(lock) :]: new for old, new in renames.items() if new and is_within(old, lock)}
        places = {new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest)}
        is_left = ShadowIndex(session.store.database).has_files_in(lock)
        locks += [lock] if is_left or not places else places
    return locks
