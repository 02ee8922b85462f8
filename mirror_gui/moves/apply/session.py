"""One site, held for planning, applying or undoing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mirror_gui.index.folder import indexer
from mirror_gui.index.folder.walk import Contents, walk
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.plan import Obstacle, Plan, Publish, Repair, Step
from mirror_gui.model.site import Site
from mirror_gui.moves.history import PlanHistory
from mirror_gui.moves.notices import drafts
from mirror_gui.moves.plan import obstacles
from mirror_gui.moves.plan.detect import combined, moves_between
from mirror_gui.moves.plan.in_copy import plan_in_copy
from mirror_gui.moves.plan.planner import plan_in_folder
from mirror_gui.moves.plan.publish.planner import plan_publishing
from mirror_gui.moves.plan.rearrangement import Refused
from mirror_gui.progress import Monitor
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.job import Job


@dataclass(frozen=True, slots=True)
class MoveSession:
    """Refreshes a site's index and works out its plans. Whoever makes it holds the site's lock."""

    site: Site
    store: SiteStore
    history: PlanHistory
    monitor: Monitor
    clock: Callable[[], float]
    job: Job | None  # for changing the copy of a mirrored site
    moves_in: Callable[[str], Sequence[tuple[str, str]]]  # the remembered moves of another folder

    @property
    def root(self) -> Path:
        return without_length_limit(self.site.folder)

    def refresh(self, notice_moves: bool = True) -> tuple[Contents, indexer.Refreshed]:
        """Brings a site folder's index up to date. The app's own moves are not to be noticed."""
        contents = walk(self.root, self.monitor)

        def note_moves(old_stamps: Mapping[str, str]) -> None:
            later = moves_between(old_stamps, contents) if notice_moves else []
            self.history.set_noticed(combined(self.history.noticed(), later, contents.tree))

        return contents, indexer.refresh(self.site, self.store, contents, self.monitor, note_moves)

    def plan(self, steps: Sequence[Step], override_locks: bool, contents: Contents | None = None) -> Plan:
        """Works out a plan. `contents` is for a caller that has just refreshed."""
        draft = Plan(self.site.id, tuple(steps), override_locks)
        try:
            plan = self._worked_out(draft, contents)
        except Refused as refused:
            return replace(draft, refusals=(refused.refusal,))
        told = drafts.recipients(self.store.folder, plan.renames)
        return self.with_locks(replace(plan, told=told))

    def with_locks(self, plan: Plan) -> Plan:
        if plan.override_locks or any(isinstance(step, Repair) for step in plan.steps):
            return plan
        others = [each for each in plan.refusals if each.obstacle is not Obstacle.PERMANENT]
        return replace(plan, refusals=(*others, *obstacles.for_locks(self.history.permanent(), plan.renames)))

    def _worked_out(self, draft: Plan, contents: Contents | None) -> Plan:
        if self.site.is_mirrored:
            return plan_in_copy(draft, self.site, self.store, self.monitor)
        contents = contents or self.refresh()[0]
        publishing = next((step for step in draft.steps if isinstance(step, Publish)), None)
        if publishing is None:
            return plan_in_folder(draft, self.site, self.store, contents, self.monitor)
        if len(draft.steps) > 1:
            advice = "Make the other changes in the test folder, then publish."
            raise Refused(Obstacle.BAD_STEP, "Publishing cannot share a plan with other steps.", advice)
        moves = self.moves_in(publishing.test_folder)
        return plan_publishing(draft, self.site, self.store, self.history, contents, moves, self.monitor)
