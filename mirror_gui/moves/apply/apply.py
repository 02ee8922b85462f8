"""Carrying out a plan."""

import secrets
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from mirror_gui.errors import MirrorError
from mirror_gui.index.folder.indexer import broken_paths
from mirror_gui.index.folder.walk import Contents
from mirror_gui.model.applied import Applied, PastPlan, Stage
from mirror_gui.model.plan import BrokenLink, Plan, Publish, Step
from mirror_gui.moves.apply import recovery
from mirror_gui.moves.apply.journal import Keep, changed_since
from mirror_gui.moves.apply.session import Workbench
from mirror_gui.moves.apply.staging import stage
from mirror_gui.moves.plan import in_copy
from mirror_gui.moves.plan.rearrangement import rearrangement_for
from mirror_gui.sync.job import Job


def confirmed(
    bench: Workbench,
    steps: Sequence[Step],
    override_locks: bool,
    basis: Mapping[str, str],
    contents: Contents | None = None,
) -> Plan:
    """The plan worked out again, provided that it touches the same files, and they are as they were."""
    plan = bench.plan(steps, override_locks, contents)
    differing = [path for path in {**basis, **plan.basis} if basis.get(path) != plan.basis.get(path)]
    if differing and not plan.refusals:
        raise changed_since(sorted(differing))
    return plan


def apply(bench: Workbench, plan: Plan) -> Applied:
    contents = None if bench.job else bench.look()[0]
    if plan.state != (contents.state if contents else in_copy.state_of(bench.store)):
        plan = confirmed(bench, plan.steps, plan.override_locks, plan.basis, contents)
    for refusal in bench.with_locks(plan).refusals:
        raise MirrorError(refusal.headline, refusal.advice)
    if plan.is_empty:
        raise MirrorError("This plan changes nothing.", "There is nothing to apply.")
    if contents:
        return _apply_in_folder(bench, plan, contents)
    assert bench.job
    return _apply_in_copy(bench, bench.job, plan)


def _apply_in_folder(bench: Workbench, plan: Plan, contents: Contents) -> Applied:
    broken_before = broken_paths(bench.site, bench.store)
    plan_id, keep = secrets.token_hex(8), Keep(bench.store.folder / "undo" / "staging")
    shutil.rmtree(keep.folder, ignore_errors=True)  # left by a crash
    keep.folder.mkdir(parents=True)
    try:
        operations = stage(plan, contents, keep, plan_id, bench.monitor)
        past = _begin(bench, plan_id, plan, operations=operations)
        keep.folder.rename(recovery.keep_for(bench, past).folder)
    finally:
        shutil.rmtree(keep.folder, ignore_errors=True)
    recovery.run_or_roll_back(bench, past, operations, "Applying the plan")
    bench.memory.set_stage(past.id, Stage.WRITTEN)
    notices = recovery.finish_applying(bench, past, is_same_run=True)
    return Applied(past.id, plan, _newly_broken(bench, plan, contents, broken_before), notices)


def _apply_in_copy(bench: Workbench, job: Job, plan: Plan) -> Applied:
    layout = in_copy.layout_after(plan, bench.site, bench.store)
    layouts = {"layout_before": asdict(bench.store.state.layout), "layout_after": asdict(layout)}
    past = _begin(bench, secrets.token_hex(8), plan, **layouts)
    recovery.rearrange_copy(bench, job, in_copy.moved_files(plan.renames), layout)
    bench.memory.set_stage(past.id, Stage.WRITTEN)
    notices = recovery.finish_applying(bench, past)
    return Applied(past.id, plan, in_copy.newly_broken(plan, bench.store), notices)


def _begin(bench: Workbench, plan_id: str, plan: Plan, **way_back: object) -> PastPlan:
    return bench.memory.begin(plan_id, plan, bench.clock(), way_back)


def _newly_broken(
    bench: Workbench, plan: Plan, before: Contents, broken_before: set[tuple[str, str]]
) -> tuple[BrokenLink, ...]:
    """By the shadow index, for which every file that changed has been read again from the disk."""
    expected = set(broken_before)
    if not isinstance(plan.steps[0], Publish):
        change = rearrangement_for(before.tree, plan.steps, before.root)
        if not change.already_moved:
            expected = {(change.place_of(path) or "", change.follow(link)) for path, link in broken_before}
    broken = broken_paths(bench.site, bench.store)
    # The links of an included file start from other pages, so there only their number can be compared.
    then, now = (Counter(path for path, _ in each) for each in (expected, broken))
    no_worse = {path for path in bench.store.state.includers if now[path] <= then[path]}
    return tuple(
        BrokenLink(path, 0, link) for path, link in sorted(broken - expected) if path not in no_worse
    )
