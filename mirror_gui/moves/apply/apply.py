"""Carrying out a plan."""

import secrets
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from mirror_gui.disk import when_unlocked
from mirror_gui.errors import MirrorError
from mirror_gui.index.folder.indexer import broken_paths
from mirror_gui.index.folder.walk import Contents
from mirror_gui.model.applied import Applied, Stage
from mirror_gui.model.plan import BrokenLink, Plan, Publish, Step
from mirror_gui.moves.apply import folder_dates, recovery
from mirror_gui.moves.apply.journal import UndoStore, changed_since
from mirror_gui.moves.apply.session import MoveSession
from mirror_gui.moves.apply.staging import stage
from mirror_gui.moves.plan import in_copy
from mirror_gui.moves.plan.rearrangement import rearrangement_for, through_shortcuts
from mirror_gui.sync.job import Job


def confirmed(
    session: MoveSession,
    steps: Sequence[Step],
    override_locks: bool,
    basis: Mapping[str, str],
    contents: Contents | None = None,
) -> Plan:
    """The plan worked out again, provided that it touches the same files, and they are as they were."""
    plan = session.plan(steps, override_locks, contents)
    differing = [path for path in {**basis, **plan.basis} if basis.get(path) != plan.basis.get(path)]
    if differing and not plan.refusals:
        raise changed_since(sorted(differing))
    return plan


def apply(session: MoveSession, plan: Plan) -> Applied:
    contents = None if session.job else session.refresh()[0]
    if plan.state != (contents.state if contents else in_copy.state_of(session.store)):
        plan = confirmed(session, plan.steps, plan.override_locks, plan.basis, contents)
    for refusal in session.with_locks(plan).refusals:
        raise MirrorError(refusal.headline, refusal.advice)
    if plan.is_empty:
        raise MirrorError("This plan changes nothing.", "There is nothing to apply.")
    if contents:
        return _apply_in_folder(session, plan, contents)
    assert session.job
    return _apply_in_copy(session, session.job, plan)


def _apply_in_folder(session: MoveSession, plan: Plan, contents: Contents) -> Applied:
    broken_before = broken_paths(session.site, session.store)
    plan_id, undo_store = secrets.token_hex(8), UndoStore(session.store.folder / "undo" / "staging")
    shutil.rmtree(undo_store.folder, ignore_errors=True)  # left by a crash
    undo_store.folder.mkdir(parents=True)
    try:
        operations = stage(plan, contents, undo_store, plan_id, session.monitor)
        undo_data = {"operations": operations, "folders": folder_dates.noted(operations, contents)}
        past = session.history.begin(plan_id, plan, session.clock(), undo_data)
        when_unlocked(lambda: undo_store.folder.rename(recovery.undo_store_of(session, past).folder))
    finally:
        shutil.rmtree(undo_store.folder, ignore_errors=True)
    recovery.run_or_roll_back(session, past, operations, "Applying the plan")
    session.history.set_stage(past.id, Stage.WRITTEN)
    notices = recovery.finish_applying(session, past, is_same_run=True)
    return Applied(past.id, plan, _newly_broken(session, plan, contents, broken_before), notices)


def _apply_in_copy(session: MoveSession, job: Job, plan: Plan) -> Applied:
    layout = in_copy.layout_after(plan, session.site, session.store)
    layouts = {"layout_before": asdict(session.store.state.layout), "layout_after": asdict(layout)}
    past = session.history.begin(secrets.token_hex(8), plan, session.clock(), layouts)
    recovery.rearrange_copy(session, job, in_copy.moved_files(plan.renames), layout)
    session.history.set_stage(past.id, Stage.WRITTEN)
    notices = recovery.finish_applying(session, past)
    return Applied(past.id, plan, in_copy.newly_broken(plan, session.store), notices)


def _newly_broken(
    session: MoveSession, plan: Plan, before: Contents, broken_before: set[tuple[str, str]]
) -> tuple[BrokenLink, ...]:
    """The links that the plan broke, by the shadow index, which has read each changed file again."""
    expected = set(broken_before)
    if isinstance(plan.steps[0], Publish):
        expected |= {(each.path, each.link) for each in plan.already_broken}
    else:
        change = through_shortcuts(rearrangement_for(before.tree, plan.steps, before.root), before)
        if not change.already_moved:
            expected = {(change.place_of(path) or "", change.follow(link)) for path, link in broken_before}
    broken = broken_paths(session.site, session.store)
    # The links of an included file start from other pages, so there only their number can be compared.
    then, now = (Counter(path for path, _ in each) for each in (expected, broken))
    no_worse = {path for path in session.store.state.includers if now[path] <= then[path]}
    return tuple(
        BrokenLink(path, 0, link) for path, link in sorted(broken - expected) if path not in no_worse
    )
