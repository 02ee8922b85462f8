"""The plan under review: what it does, what stops it, and Apply."""

from PySide6.QtWidgets import QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.model.plan import Obstacle, Plan, Refusal
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.draft import Draft
from mirror_gui.ui.tabs.move.review import SectionsView
from mirror_gui.ui.tabs.move.steps import StepList
from mirror_gui.ui.tabs.move.working import Working
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import Banner, Label, button, column, confirm, panel, primary_button, row
from mirror_gui.ui.workspace import Workspace
from mirror_gui.words import named

# Their files are listed below the banner, and they may pass without a change to the plan.
_PASSING = (Obstacle.BREAKS_LINKS, Obstacle.READ_ONLY, Obstacle.IN_USE, Obstacle.SHORTCUT)


class PlanPane(QWidget):
    _draft: Draft

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.summary = Label(role="heading", wrap=True, selectable=True)
        self.steps = StepList()
        self.steps.removal_wanted.connect(lambda position: self._draft.remove(position))
        self.banner = Banner()
        self.working = Working()
        self.sections = SectionsView(workspace)
        self._filler = panel()
        self.note = Label(role="muted", wrap=True)
        self.discard_button = button(self.tr("Discard"), lambda: self._draft.clear())
        self.stop_button = button(self.tr("Cancel"), self._stop)
        self.apply_button = primary_button(self.tr("Apply"), lambda: self._draft.apply())
        foot = row(self.note, self.discard_button, self.stop_button, self.apply_button)
        foot.setStretch(0, 1)
        whole = column(self.summary, self.steps, self.banner, self.working, spacing=Space.S)
        whole.addWidget(self.sections, 1)
        whole.addWidget(self._filler, 1)
        whole.addLayout(foot)
        self.setLayout(whole)

    def show_draft(self, draft: Draft) -> None:
        self._draft = draft
        review, task = draft.review, draft.task
        is_queued = task is not None and self._workspace.running(draft.site) is not task
        self.summary.setText(self._headline())
        self.steps.set_steps(draft.steps)
        self.steps.setEnabled(not draft.is_writing)
        self.working.follow(task, self.tr("Waiting for other work on this site") if is_queued else "")
        self.sections.set_sections(review.sections if review else ())
        has_lists = bool(review and review.sections)
        self.sections.setVisible(has_lists)
        self._filler.setVisible(not has_lists)
        self.note.setText(self._note())
        self.discard_button.setText(self.tr("Discard") if draft.steps else self.tr("Close"))
        self.discard_button.setVisible(not draft.is_writing)
        self.stop_button.setVisible(draft.is_writing)
        self.apply_button.setVisible(bool(draft.steps))
        self.apply_button.setEnabled(bool(review and review.plan.can_apply and not task))
        self.banner.hide()
        if review and review.plan.refusals:
            self._show_refusal(review.plan)
        elif not (review or task):
            self._show_failure(draft.error)

    def _headline(self) -> str:
        draft = self._draft
        if draft.review:
            return draft.review.summary
        if draft.task:
            return draft.task.label
        return self.tr("This did not work") if draft.error else self.tr("The plan has not been worked out")

    def _note(self) -> str:
        draft = self._draft
        if not draft.steps:
            return ""
        notes = [self.tr("This changes only your copy, not the website.")] if draft.site.is_mirrored else []
        if draft.overrides_locks:
            notes.append(self.tr("Locks are overridden for this plan."))
        if draft.is_writing:
            return " ".join(notes) or self.tr("If you cancel, everything is put back.")
        return " ".join(notes) or self.tr("Nothing changes until you apply, and you can undo it.")

    def _show_failure(self, error: Exception | None) -> None:
        again = [(self.tr("Check again"), self._draft.work_out)] if self._draft.steps else []
        if error is None:
            self.banner.tell("info", self.tr("It was cancelled, and nothing has changed."), again)
            return
        text = str(error) if isinstance(error, MirrorError) else self.tr("Something went wrong.")
        if not isinstance(error, MirrorError) or error.detail:
            again.insert(0, (self.tr("Details"), lambda: self._workspace.show_error(error)))
        self.banner.tell("bad", text, again)

    def _show_refusal(self, plan: Plan) -> None:
        """An override is offered only when it would be enough."""
        first = min(plan.refusals, key=lambda each: each.obstacle is Obstacle.PERMANENT)
        text = f"{first.headline} {first.advice}"
        if first.obstacle is Obstacle.PERMANENT:
            self.banner.tell("warning", text, [(self.tr("Override…"), lambda: self._override(first))], "lock")
        elif first.obstacle in _PASSING:
            if len(first.paths) > 1:
                cause = (
                    self.tr("This would break links in {files}.")
                    if first.obstacle is Obstacle.BREAKS_LINKS
                    else self.tr("In the way: {files}.")
                )
                text = f"{cause.format(files=wording.files(len(first.paths)))} {first.advice}"
            self.banner.tell("bad", text, [(self.tr("Check again"), self._draft.work_out)])
        else:
            self.banner.tell("bad", text)

    def _override(self, refusal: Refusal) -> None:
        consequence = self.tr(
            "Locked: {paths}. People may have printed or bookmarked such an address. "
            "The override is for this plan only, and nothing changes until you apply it."
        )
        confirm(
            self,
            self.tr("Change a permanent address?"),
            consequence.format(paths=named(refusal.paths)),
            self.tr("Override the lock"),
            self._draft.override_locks,
            danger=True,
        )

    def _stop(self) -> None:
        if self._draft.task:
            self._draft.task.cancel()
