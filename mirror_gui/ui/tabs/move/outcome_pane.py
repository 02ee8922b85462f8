"""What came of Apply or Undo, and what can be done next."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from mirror_gui.model.applied import Applied, Undone
from mirror_gui.model.plan import Plan, Repair
from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.review import SectionsView
from mirror_gui.ui.tabs.move.sections import Section, broken_links, paths
from mirror_gui.ui.tabs.move.steps import describe_all
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import (
    STRETCH,
    FlowLayout,
    IconLabel,
    Label,
    button,
    column,
    panel,
    primary_button,
    row,
)
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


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
        top = row(column(self._icon, STRETCH), words, spacing=Space.L, margin=Space.L)
        top.setStretch(1, 1)
        whole = column(panel(top, "card"))
        whole.addWidget(self.sections, 1)
        whole.addWidget(self._filler, 1)
        self.setLayout(whole)

    def show_outcome(self, outcome: Applied | Undone, site: Site, notices: int) -> None:
        """`notices` is how many wait in the outbox by now."""
        if isinstance(outcome, Applied):
            sentences, buttons, sections = self._applied(outcome, site)
        else:
            sentences, buttons, sections = self._undone(outcome)
        if notices and not sections:
            waiting = wording.count(notices, tr("notice waits"), tr("notices wait"))
            sentences.append(tr("{waiting} in the outbox for you to send.").format(waiting=waiting))
            buttons.append(self.outbox_button)
        self.sentences.setText("\n".join(sentences))
        for each in self._buttons:
            each.setVisible(each in buttons)
        if outcome is not self._outcome:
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
        done.append(tr("Checked afterwards: no link is newly broken."))
        buttons = []
        if site.is_mirrored:
            done.append(tr("Later syncs keep your copy this way. The website is unchanged."))
            buttons.append(self.worklist_button)
        elif any(applied.plan.renames.values()):
            buttons.append(self.redirects_button)
        return done, buttons, ()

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
    return done
