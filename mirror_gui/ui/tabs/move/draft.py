"""The plan that is being put together for one site. It outlasts a look at another site or tab."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from mirror_gui.app import plans
from mirror_gui.links.paths import is_within, relocated
from mirror_gui.model.applied import Applied, Undone
from mirror_gui.model.plan import Delete, Move, Plan, Publish, Repair, Step
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.move.sections import Section, sections_of
from mirror_gui.ui.workspace import Task, Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Review:
    plan: Plan
    summary: str
    sections: Sequence[Section]


def review_of(plan: Plan, *extra: Section) -> Review:
    """Prepares a plan for review. It goes through every edit, so it belongs off the GUI thread."""
    return Review(plan, plan.summary, [each for each in (*sections_of(plan), *extra) if each.rows])


class Draft(QObject):
    """A plan that is being put together.

    With steps, it has a `task`, a `review` or neither (it was stopped, or met an `error`).

    Without steps, it may have the `outcome` of the last Apply or Undo.
    """

    changed = Signal()
    reshaped = Signal()  # The tree must be drawn again.

    def __init__(self, workspace: Workspace, site: Site) -> None:
        super().__init__()
        self.site = site
        self.steps: tuple[Step, ...] = ()
        self.new_folders: set[str] = set()
        self.overrides_locks = False
        self.review: Review | None = None
        self.outcome: Applied | Undone | None = None
        self.error: Exception | None = None
        self.task: Task | None = None
        self.is_writing = False
        self._workspace = workspace
        self.changed.connect(self._note_if_open)

    def _note_if_open(self) -> None:
        plans_open = self._workspace.open_plans
        (plans_open.add if self.steps else plans_open.discard)(self.site.id)

    @property
    def stands_alone(self) -> bool:
        """Whether this is a plan that takes no further steps."""
        return any(isinstance(step, Repair | Publish) for step in self.steps)

    def add(self, steps: Sequence[Move | Delete]) -> None:
        for step in steps:
            self._carry_new_folders(step)
        self.set_steps((*self.steps, *steps))

    def remove(self, position: int) -> None:
        """Takes a step out, and points later steps back to where things were without it."""
        gone, later = self.steps[position], self.steps[position + 1 :]
        if isinstance(gone, Move):
            later = tuple(_rebased(step, gone.new, gone.old) for step in later)
            self._carry_new_folders(Move(gone.new, gone.old))
        self.set_steps((*self.steps[:position], *later))

    def add_folder(self, path: str) -> None:
        self.new_folders.add(path)
        self.reshaped.emit()

    def change_new_folder(self, step: Move | Delete) -> None:
        """Renames or drops a folder that is not on the disk, and that no step makes."""
        self._carry_new_folders(step)
        self.reshaped.emit()

    def clear(self) -> None:
        self.new_folders.clear()
        self.set_steps(())

    def set_steps(self, steps: Sequence[Step]) -> None:
        """Replaces the steps. An override was given for the plan that the user saw, so it lapses."""
        self.steps, self.overrides_locks, self.outcome = tuple(steps), False, None
        self.work_out()
        self.reshaped.emit()

    def override_locks(self) -> None:
        self.overrides_locks = True
        self.work_out()

    def work_out(self) -> None:
        app, site, steps, override = self._workspace.app, self.site, self.steps, self.overrides_locks
        self._stop()
        if steps:
            self._run(
                self.tr("Working out the plan"),
                lambda monitor: review_of(plans.make_plan(app, site, steps, monitor, override)),
                self._reviewed,
                self._failed,
            )
        self.changed.emit()

    def replace_with(self, label: str, work: Callable[[Monitor], Review]) -> None:
        """Takes a plan that comes whole, as from a file. If that fails, the present one is kept."""
        self._run(label, work, self.adopt, self._workspace.show_error)
        self.changed.emit()

    def adopt(self, review: Review) -> None:
        self._stop()
        self.new_folders.clear()
        self.steps, self.overrides_locks = review.plan.steps, review.plan.override_locks
        self.review, self.outcome = review, None
        self.changed.emit()
        self.reshaped.emit()

    def apply(self) -> None:
        assert self.review
        app, site, plan = self._workspace.app, self.site, self.review.plan
        self._write(self.tr("Applying the plan"), lambda monitor: plans.apply_plan(app, site, plan, monitor))

    def undo(self) -> None:
        app, site = self._workspace.app, self.site
        self.clear()
        self._write(self.tr("Undoing the last plan"), lambda monitor: plans.undo_plan(app, site, monitor))

    def _write(self, label: str, work: Callable[[Monitor], Applied | Undone]) -> None:
        self.is_writing, self.error = True, None
        self._run(label, work, self._written, self._failed)
        self.changed.emit()

    def _written(self, outcome: Applied | Undone) -> None:
        self.steps, self.review, self.outcome, self.overrides_locks = (), None, outcome, False
        self.new_folders.clear()
        self.reshaped.emit()

    def _reviewed(self, review: Review) -> None:
        self.review = review

    def _failed(self, error: Exception) -> None:
        self.review, self.error = None, error

    def _run(
        self,
        label: str,
        work: Callable[[Monitor], T],
        on_result: Callable[[T], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        """Runs work in the background. Only the newest task is listened to."""

        def succeeded(result: T) -> None:
            if self.task is task:
                on_result(result)

        def failed(error: Exception) -> None:
            if self.task is task:
                on_error(error)

        def ended() -> None:
            if self.task is task:
                self.task, self.is_writing = None, False
                self.changed.emit()

        task = self.task = self._workspace.start(self.site, label, work, succeeded, failed)
        task.finished.connect(ended)

    def _stop(self) -> None:
        if self.task:
            self.task.cancel()
        self.task = self.review = self.error = None

    def _carry_new_folders(self, step: Move | Delete) -> None:
        if isinstance(step, Move):
            self.new_folders = {relocated(path, step.old, step.new) for path in self.new_folders}
        else:
            self.new_folders = {path for path in self.new_folders if not is_within(path, step.path)}


def _rebased(step: Step, old: str, new: str) -> Step:
    if isinstance(step, Move):
        return Move(relocated(step.old, old, new), relocated(step.new, old, new))
    return Delete(relocated(step.path, old, new)) if isinstance(step, Delete) else step
