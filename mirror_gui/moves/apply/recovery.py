"""The ends that an apply or an undo comes to, whether in the same run or after a crash."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from mirror_gui.errors import Cancelled, MirrorError
from mirror_gui.links.paths import is_within
from mirror_gui.model.applied import PastPlan, Stage
from mirror_gui.model.files import Layout
from mirror_gui.model.plan import Repair
from mirror_gui.moves.apply.journal import Journal, Keep, Kind, Operation, inverse_of, operations_from_json
from mirror_gui.moves.apply.session import Workbench
from mirror_gui.moves.history import UNFINISHED
from mirror_gui.moves.notices import drafts
from mirror_gui.moves.notices.drafts import draft_change_notices
from mirror_gui.progress import Monitor, Progress
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync.job import Job
from mirror_gui.sync.pipeline import finish_move, rearrange
from mirror_gui.words import named


def keep_for(bench: Workbench, past: PastPlan) -> Keep:
    return Keep(bench.store.folder / "undo" / past.id)


def operations_of(bench: Workbench, past: PastPlan) -> list[Operation]:
    return operations_from_json(bench.memory.way_back(past.id).get("operations", ()))


def recover(bench: Workbench) -> list[str]:
    """Finishes or rolls back what was interrupted, and says what it did."""
    told = []
    for past in bench.memory.plans(*UNFINISHED):
        is_undo = past.stage in (Stage.UNDOING, Stage.RESTORED)
        what = f"An interrupted {'undo' if is_undo else 'plan'} ({past.steps[0]})"
        if past.stage in (Stage.APPLYING, Stage.UNDOING) and not _copy_has_changed(bench, past, is_undo):
            left_alone = _roll_back(bench, past)
            told.append(f"{what} was rolled back.")
            if left_alone:
                told.append(_left_alone_words(bench, past, left_alone))
        else:
            _require_the_files(bench, past)
            (finish_undoing if is_undo else finish_applying)(bench, past)
            told.append(f"{what} was finished.")
    return told


def run_or_roll_back(bench: Workbench, past: PastPlan, operations: Sequence[Operation], step: str) -> None:
    try:
        Journal(bench.root, keep_for(bench, past), bench.memory, past.id).run(operations, bench.monitor, step)
    except BaseException as error:
        left_alone = _roll_back(bench, past)
        if isinstance(error, OSError):
            headline = (
                f"{error.filename2 or error.filename or bench.root} could not be changed: {error.strerror}."
            )
            state = "Everything was put back as it was."
            if left_alone:
                state = f"{_left_alone_words(bench, past, left_alone)} The rest was put back."
            advice = f"{state} Close programs that use it, then try again."
            raise MirrorError(headline, advice, str(error)) from error
        raise


def rearrange_copy(bench: Workbench, job: Job, renames: Mapping[str, str], layout: Layout) -> None:
    try:
        rearrange(job, renames, layout)
    except BaseException:
        bench.store.database.rollback()
        recover(replace(bench, monitor=Monitor(), job=replace(job, monitor=Monitor())))
        if bench.store.state.layout != layout:  # or else the second attempt has completed it
            raise


def finish_applying(bench: Workbench, past: PastPlan, is_same_run: bool = False) -> int:
    """Returns how many notices wait."""
    if not bench.job:
        state = _look_again(bench)
        if is_same_run:
            bench.memory.set_state_after(past.id, state)
        repaired = {step for step in past.steps if isinstance(step, Repair)}
        bench.memory.set_noticed([move for move in bench.memory.noticed() if move not in repaired])
        keep_for(bench, past).retain(
            each.before for each in operations_of(bench, past) if each.kind is Kind.WRITE
        )
    waiting = drafts.after_plan(bench.store.folder, bench.site, past.id, past.renames)
    waiting = max(waiting, draft_change_notices(bench.store.folder, bench.site))
    bench.memory.set_stage(past.id, Stage.APPLIED, _locks_after(bench, past.renames))
    return waiting


def finish_undoing(bench: Workbench, past: PastPlan) -> int:
    if not bench.job:
        _look_again(bench)
        # The earlier bytes are in the site again; what the plan wrote is now nowhere else.
        keep_for(bench, past).retain(
            each.after for each in operations_of(bench, past) if each.kind is Kind.WRITE
        )
        repairs = [step for step in past.steps if isinstance(step, Repair)]
        bench.memory.set_noticed([*bench.memory.noticed(), *repairs])
    waiting = drafts.after_undo(bench.store.folder, bench.site, past.id, past.renames)
    back = {new: old for old, new in past.renames.items() if new is not None}
    bench.memory.set_stage(past.id, Stage.UNDONE, _locks_after(bench, back))
    return waiting


def not_connected(root: Path) -> MirrorError:
    advice = "If it is on a drive or a network share, connect that and try again. Nothing is lost."
    return MirrorError(f"The folder {root} is empty, although it should hold the site.", advice)


def _require_the_files(bench: Workbench, past: PastPlan) -> None:
    """With a drive unplugged, or a share's mount point left empty, every file would look deleted."""
    if bench.job or any(bench.root.iterdir()):
        return
    operations = operations_of(bench, past)
    comes_or_goes = {
        each.path for each in operations if each.kind is Kind.WRITE and not (each.before and each.after)
    }
    if any(file.path not in comes_or_goes for file in ShadowIndex(bench.store.database).files()):
        raise not_connected(bench.root)


def _left_alone_words(bench: Workbench, past: PastPlan, paths: list[str]) -> str:
    kept = f"The earlier files are in {keep_for(bench, past).folder}."
    return f"Changed by someone since, and left as it is: {named(paths)}. {kept}"


def _look_again(bench: Workbench) -> str:
    """Too late to cancel: the files have changed, and the index must say so."""

    def pass_on(progress: Progress) -> None:
        with suppress(Cancelled):
            bench.monitor.report(progress.step, progress.done, progress.total)

    return replace(bench, monitor=Monitor(pass_on)).look(notice_moves=False)[0].state


def _copy_has_changed(bench: Workbench, past: PastPlan, is_undo: bool) -> bool:
    """A copy has its own journal. Once the new layout is stored, the move only goes forward."""
    if bench.job is None:
        return False
    wanted = bench.memory.way_back(past.id)["layout_before" if is_undo else "layout_after"]
    if bench.store.state.layout != msgspec.convert(wanted, Layout):
        return False
    finish_move(bench.job)
    return True


def _roll_back(bench: Workbench, past: PastPlan) -> list[str]:
    is_undo, keep = past.stage is Stage.UNDOING, keep_for(bench, past)
    left_alone = []
    if not bench.job:
        _require_the_files(bench, past)
        operations = operations_of(bench, past)
        journal = Journal(bench.root, keep, bench.memory, past.id)
        try:
            left_alone = journal.roll_back(inverse_of(operations) if is_undo else operations)
        except OSError as error:
            headline = (
                f"A plan stopped halfway, and {error.filename or bench.root} could not be put back yet."
            )
            advice = "Nothing is lost. Close programs that use it; Site Mirror then puts everything back."
            raise MirrorError(headline, advice, str(error)) from error
    if is_undo:
        bench.memory.set_stage(past.id, Stage.APPLIED)
    else:
        bench.memory.forget(past.id)
        if not left_alone:
            shutil.rmtree(keep.folder, ignore_errors=True)
    return left_alone


def _locks_after(bench: Workbench, renames: Mapping[str, str | None]) -> list[str]:
    """A lock that was overridden goes along with its file or folder."""
    locks: list[str] = []
    for lock in bench.memory.permanent():
        inside = {old[len(lock) :]: new for old, new in renames.items() if new and is_within(old, lock)}
        places = {new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest)}
        is_left = ShadowIndex(bench.store.database).has_files_in(lock)
        locks += [lock] if is_left or not places else places
    return locks
