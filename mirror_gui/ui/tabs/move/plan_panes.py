"""The plan under review, with Apply, and then what came of applying or undoing it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.model.applied import Applied, Undone
from mirror_gui.model.plan import Obstacle, Plan, Refusal, Repair
from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.conflicts import ConflictsDialog, conflicts_in_words
from mirror_gui.ui.tabs.move.draft import Draft
from mirror_gui.ui.tabs.move.review import SectionsView
from mirror_gui.ui.tabs.move.sections import Section, broken_links, left_to_check, paths
from mirror_gui.ui.tabs.move.sheet import Working
from mirror_gui.ui.tabs.move.steps import StepList, describe_all
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import IconLabel, Label, button, primary_button
from mirror_gui.ui.widgets.dialogs import confirm
from mirror_gui.ui.widgets.forms import scrolling
from mirror_gui.ui.widgets.layouts import STRETCH, FlowLayout, column, panel, row
from mirror_gui.ui.widgets.notices import Banner, Tone
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace
from mirror_gui.words import named

# Their files are listed below the banner, and they may pass without a change to the plan.
_PASSING = (Obstacle.BREAKS_LINKS, Obstacle.READ_ONLY, Obstacle.IN_USE, Obstacle.SHORTCUT, Obstacle.CONFLICT)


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
        foot = row(self.note, self.discard_button, self.stop_button, self.apply_button, grow=self.note)
        whole = column(self.summary, self.steps, self.banner, self.working, spacing=Space.S)
        whole.addWidget(self.sections, 1)
        whole.addWidget(self._filler, 1)
        body = scrolling(whole)
        self.setLayout(column(body, foot, spacing=Space.S, grow=body))

    def show_draft(self, draft: Draft) -> None:
        self._draft = draft
        review, task = draft.review, draft.task
        is_queued = task is not None and self._workspace.running(draft.site) is not task
        self.summary.setText(self._headline())
        self.steps.set_steps(draft.steps)
        self.steps.setEnabled(not draft.is_writing)
        self.working.follow(task, self.tr("Waiting for other work on this site") if is_queued else "")
        self.sections.site = draft.site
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
        elif review and review.plan.conflicts and not task:
            tone: Tone = "warning" if review.plan.held_back else "info"
            self.banner.tell(tone, conflicts_in_words(review.plan), self._overwriting(review.plan))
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
        """Says why the plan is refused, and offers an override only when that would be enough."""
        first = min(plan.refusals, key=lambda each: each.obstacle is Obstacle.PERMANENT)
        text = f"{first.headline} {first.advice}"
        if first.obstacle is Obstacle.PERMANENT:
            self.banner.tell("warning", text, [(self.tr("Override…"), lambda: self._override(first))], "lock")
        elif first.obstacle in _PASSING:
            if len(first.paths) > 1 and first.obstacle is not Obstacle.CONFLICT:
                cause = (
                    self.tr("This would break links in {files}.")
                    if first.obstacle is Obstacle.BREAKS_LINKS
                    else self.tr("In the way: {files}.")
                )
                text = f"{cause.format(files=wording.files(len(first.paths)))} {first.advice}"
            self.banner.tell(
                "bad", text, [*self._overwriting(plan), (self.tr("Check again"), self._draft.work_out)]
            )
        else:
            self.banner.tell("bad", text)

    def _overwriting(self, plan: Plan) -> list[tuple[str, Callable[[], None]]]:
        def choose() -> None:
            ConflictsDialog(self._workspace, self._draft.site, self, plan, self._draft.set_steps).open()

        return [(self.tr("Overwrite…"), choose)] if plan.conflicts else []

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


class OutcomePane(QWidget):
    undo_wanted = Signal()
    move_back_wanted = Signal()
    outbox_wanted = Signal()
    redirects_wanted = Signal()
    worklist_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._outcome: Applied | Undone | None = None
        self._icon = IconLabel("good", 32)
        self.headline = Label(role="heading", wrap=True)
        self.sentences = Label(wrap=True, selectable=True)
        self.move_back_button = primary_button(tr("Review the move back"), self.move_back_wanted.emit)
        self.outbox_button = primary_button(tr("Open the outbox"), self.outbox_wanted.emit, "mail")
        self.worklist_button = button(tr("Save the worklist…"), self.worklist_wanted.emit, "save")
        self.redirects_button = button(tr("Keep old addresses working…"), self.redirects_wanted.emit, "link")
        self.undo_button = button(tr("Undo…"), self.undo_wanted.emit, "undo")
        self._buttons = (
            *(self.move_back_button, self.outbox_button, self.worklist_button),
            *(self.redirects_button, self.undo_button),
        )
        self.sections = SectionsView(workspace)
        self._filler = panel()
        words = column(self.headline, self.sentences, Space.XS, FlowLayout(*self._buttons), spacing=Space.S)
        top = row(column(self._icon, STRETCH), words, spacing=Space.L, margin=Space.L, grow=words)
        whole = column(panel(top, "card"))
        whole.addWidget(self.sections, 1)
        whole.addWidget(self._filler, 1)
        self.setLayout(column(scrolling(whole)))

    def show_outcome(self, outcome: Applied | Undone, site: Site, notices: int) -> None:
        """Shows what came of Apply or Undo. `notices` is how many wait in the outbox by now."""
        if isinstance(outcome, Applied):
            sentences, buttons, sections = self._applied(outcome, site)
        else:
            sentences, buttons, sections = self._undone(outcome)
        is_sound = not outcome.newly_broken if isinstance(outcome, Applied) else outcome.is_done
        if notices and is_sound:
            waiting = wording.count(notices, tr("notice waits"), tr("notices wait"))
            sentences.append(tr("{waiting} in the outbox for you to send.").format(waiting=waiting))
            buttons.append(self.outbox_button)
        self.sentences.setText("\n".join(sentences))
        for each in self._buttons:
            each.setVisible(each in buttons)
        if outcome is not self._outcome:
            self.sections.site = site
            self._outcome = outcome
            self.sections.set_sections(sections)
        self.sections.setVisible(bool(sections))
        self._filler.setVisible(not sections)

    def _applied(
        self, applied: Applied, site: Site
    ) -> tuple[list[str], list[QPushButton], Sequence[Section]]:
        done = _done(applied.plan)
        if applied.newly_broken:
            headline = tr("The plan was applied, but it broke {links}")
            self._head("warning", headline.format(links=wording.links(len(applied.newly_broken))))
            found = broken_links(tr("Broken"), tr("These worked before the plan."), applied.newly_broken)
            return [*done, tr("Undo it, or mend the links below by hand.")], [self.undo_button], [found]
        self._head("good", tr("The plan was applied"))
        left = (
            [each for each in left_to_check(applied.plan) if each.rows] if applied.plan.left_to_check else []
        )
        if left:
            done.append(tr("No link that can be checked is newly broken. The rest is listed below."))
        else:
            done.append(tr("Checked afterwards: no link is newly broken."))
        buttons = []
        if site.is_mirrored:
            done.append(tr("Later syncs keep your copy this way. The website is unchanged."))
            buttons.append(self.worklist_button)
        elif any(applied.plan.renames.values()):
            buttons.append(self.redirects_button)
        return done, buttons, left

    def _undone(self, undone: Undone) -> tuple[list[str], list[QPushButton], Sequence[Section]]:
        if undone.is_done:
            self._head("good", tr("The plan was undone"))
            taken_back = tr("Taken back: {steps}.").format(steps=describe_all(undone.past.steps))
            return [taken_back, tr("Its files and links are as they were before.")], [], ()
        self._head("warning", tr("Later changes are in the way of Undo"))
        cause = tr("Undoing would lose work that was done since, so nothing was changed.")
        found = paths(tr("Changed since"), tr("Added or edited after the plan."), undone.in_the_way)
        if undone.move_back is None:
            return [cause, tr("To undo it, first put the files below back as they were.")], [], [found]
        offer = tr("You can move everything back as a new plan, which keeps that work.")
        return [cause, offer], [self.move_back_button], [found]

    def _head(self, icon_name: str, headline: str) -> None:
        self._icon.set_icon(icon_name)
        self.headline.setText(headline)


def _done(plan: Plan) -> list[str]:
    deleted = len(plan.deleted)
    moved = 0 if isinstance(plan.steps[0], Repair) else len(plan.renames) - deleted
    counts = (
        (tr("Moved {files}."), moved),
        (tr("Added {files}."), len(plan.added)),
        (tr("Replaced {files}."), len(plan.replaced)),
        (tr("Deleted {files}."), deleted),
    )
    done = [pattern.format(files=wording.files(number)) for pattern, number in counts if number]
    if plan.edited:
        links, pages = wording.links(plan.link_count), wording.pages(len(plan.edited))
        done.append(tr("Updated {links} in {pages}.").format(links=links, pages=pages))
    return [*done, conflicts_in_words(plan)] if plan.conflicts else done
