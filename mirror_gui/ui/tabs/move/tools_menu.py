"""The "More tools" menu: plan files, past plans, publishing a test folder, and what follows a move."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from mirror_gui.app import plans
from mirror_gui.app.notices import plan_from_notice
from mirror_gui.app.plans import past_plans
from mirror_gui.errors import UsageError
from mirror_gui.model.applied import Applied, PastPlan
from mirror_gui.model.plan import Plan, Publish, Step
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.tabs.move.draft import Draft, Review, review_of
from mirror_gui.ui.tabs.move.outbox import OutboxDialog
from mirror_gui.ui.tabs.move.redirects import RedirectsDialog
from mirror_gui.ui.tabs.move.register import RegisterDialog
from mirror_gui.ui.tabs.move.sections import notice_sections
from mirror_gui.ui.tabs.move.sheet import ExplainedTable, Sheet
from mirror_gui.ui.tabs.move.steps import describe, describe_all
from mirror_gui.ui.widgets.controls import primary_button
from mirror_gui.ui.widgets.dialogs import choose_file, choose_where_to_save, confirm
from mirror_gui.ui.widgets.forms import FolderField, under_its_name
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.widgets.table import Column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

_STEPS_IN_TOOLTIP = 20


class ToolsMenu(QMenu):
    draft: Draft  # Kept current by the tab.

    def __init__(self, workspace: Workspace, tab: SiteTab) -> None:
        super().__init__(tab)
        self._workspace = workspace
        self._tab = tab
        self._save_page = self._item("page", tr("Save the plan as a page for a colleague…"), self.save_page)
        self._save_file = self._item("save", tr("Save the plan for later…"), self._save_plan)
        self._open_file = self._item(
            "open", tr("Open a saved plan…"), lambda: self.replacing(self._open_plan)
        )
        self._item("history", tr("Earlier plans…"), lambda: self._open(PastPlansDialog))
        self.addSeparator()
        self._item("link", tr("Keep old addresses working…"), self.open_redirects)
        self._item("globe", tr("Outside sites that link here…"), lambda: self._open(RegisterDialog))
        self._item("mail", tr("Outbox…"), self.open_outbox)
        self.addSeparator()
        self._for_folders = [
            self._item(
                "document", tr("Read a notice from another site…"), lambda: self.replacing(self._read)
            ),
            self._item("sync", tr("Publish from a test folder…"), lambda: self.replacing(self._publish)),
        ]
        self.aboutToShow.connect(self._update)

    def replacing(self, then: Callable[[], object]) -> None:
        """Runs what replaces the plan, and asks first if that would lose one."""
        if self.draft.steps:
            question = tr("Discard the plan that is open?")
            confirm(self._tab, question, tr("It has not been applied."), tr("Discard it"), then)
        else:
            then()

    def open_outbox(self) -> None:
        self._open(OutboxDialog)

    def open_redirects(self) -> None:
        self._open(RedirectsDialog)

    def save_page(self) -> None:
        workspace, site, plan = self._workspace, self.draft.site, self._plan()
        assert plan

        def save(file: Path) -> None:
            workspace.query(
                self,
                lambda _: plans.save_review_page(site, plan, file),
                lambda _: workspace.open_path(file),
                key=str(file),
            )

        choose_where_to_save(self._tab, tr("Save the plan as a page"), tr("Plan") + ".html", save)

    def _item(self, icon_name: str, words: str, do: Callable[[], None]) -> QAction:
        action = self.addAction(icon(icon_name), words)
        action.triggered.connect(lambda: do())
        return action

    def _plan(self) -> Plan | None:
        """The plan under review, or else the one that was just applied."""
        review, outcome = self.draft.review, self.draft.outcome
        return review.plan if review else outcome.plan if isinstance(outcome, Applied) else None

    def _update(self) -> None:
        self._save_page.setEnabled(self._plan() is not None)
        self._save_file.setEnabled(bool(self.draft.review and self.draft.steps))
        for action in (self._open_file, *self._for_folders):
            action.setEnabled(not self.draft.is_writing)
        for action in self._for_folders:
            action.setVisible(not self.draft.site.is_mirrored)

    def _open(self, kind: Callable[..., Sheet]) -> None:
        dialog = kind(self._workspace, self.draft.site, self._tab)
        dialog.finished.connect(self._tab.invalidate)
        if isinstance(dialog, RegisterDialog):
            dialog.finished.connect(lambda: self._register_changed() if dialog.is_changed else None)
        dialog.open()

    def _register_changed(self) -> None:
        """Refreshes what depends on the register: who is told, and the Links tab."""
        if self.draft.review and self.draft.review.plan.renames and not self.draft.is_writing:
            self.draft.work_out()
        else:
            self._workspace.site_changed.emit(self.draft.site.id)

    def _save_plan(self) -> None:
        site, plan = self.draft.site, self._plan()
        assert plan

        def save(file: Path) -> None:
            self._workspace.query(
                self, lambda _: plans.save_plan(site, plan, file), lambda _: None, key=str(file)
            )

        choose_where_to_save(self._tab, tr("Save the plan"), tr("Plan") + ".json", save)

    def _open_plan(self) -> None:
        app, draft = self._workspace.app, self.draft

        def read(file: Path, monitor: Monitor) -> Review:
            site, plan = plans.open_plan(app, file, monitor)
            if site.id != draft.site.id:
                headline = tr("This plan is for “{name}”.").format(name=site.name)
                raise UsageError(headline, tr("Choose that site in the list, then open the plan again."))
            return review_of(plan)

        self._review_file(tr("Open a saved plan"), tr("Plans (*.json)"), read)

    def _read(self) -> None:
        app, site = self._workspace.app, self.draft.site

        def read(file: Path, monitor: Monitor) -> Review:
            found = plan_from_notice(app, site, file, monitor)
            return review_of(found.plan, *notice_sections(found))

        self._review_file(tr("Choose the e-mail or its attachment"), tr("Notices (*.eml *.xml)"), read)

    def _review_file(self, title: str, kinds: str, read: Callable[[Path, Monitor], Review]) -> None:
        draft, label = self.draft, tr("Working out the plan")
        choose_file(
            self._tab,
            title,
            kinds,
            lambda file: draft.replace_with(label, lambda monitor: read(file, monitor)),
        )

    def _publish(self) -> None:
        PublishDialog(self._workspace, self.draft.site, self._tab, self.draft.set_steps).open()


class PastPlansDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget) -> None:
        purpose = tr("Undo takes plans back one at a time, starting with the newest.")
        super().__init__(workspace, site, parent, tr("Earlier plans"), purpose)
        now = self.app.clock()
        columns: list[Column[PastPlan]] = [
            Column(tr("When"), lambda plan: wording.moment(plan.time, now), lambda plan: plan.time, width=17),
            Column(tr("Plan"), lambda plan: describe_all(plan.steps), tooltip=_in_full),
            Column(
                tr("State"),
                lambda plan: tr("Undone") if plan.is_undone else tr("Applied"),
                icon=lambda plan: "undo" if plan.is_undone else "good",
                width=9,
            ),
        ]
        empty = EmptyState("history", tr("No plans yet"), tr("Each plan that you apply is listed here."))
        self.plans = ExplainedTable(columns, tr("Earlier plans"), empty)
        self.lay_out(column(self.plans), None, is_form=False, lines=(52, 26))
        self.run(lambda _: past_plans(workspace.app, site), self.plans.set_rows)


class PublishDialog(Sheet):
    def __init__(
        self, workspace: Workspace, site: Site, parent: QWidget, then: Callable[[list[Step]], object]
    ) -> None:
        purpose = tr(
            "Brings the changes from the folder where you try them out to “{name}”. What was added or "
            "changed only in “{name}” stays. You will see the plan before anything is published."
        )
        super().__init__(
            workspace, site, parent, tr("Publish from a test folder"), purpose.format(name=site.name)
        )
        self._then = then
        self.folder = FolderField(tr("Test folder"))
        self.folder.setAccessibleName(tr("Test folder"))
        self.compare_button = primary_button(tr("Compare the folders"), self._compare)
        self.lay_out(column(under_its_name(self.folder)), self.compare_button)
        workspace.query(self, lambda _: _last_test_folder(workspace, site), self._suggest)

    def _suggest(self, folder: str) -> None:
        if self.folder.folder() is None:
            self.folder.set_folder(folder)

    def _compare(self) -> None:
        folder = self.folder.folder()

        def checked(_: Monitor) -> Path:
            if folder is None:
                raise UsageError(tr("Choose the test folder first."))
            if not folder.is_dir():
                headline = tr("There is no folder {folder}.").format(folder=folder)
                raise UsageError(headline, tr("If it is on a drive or a share, connect that."))
            return folder.resolve()

        self.run(checked, self._checked)

    def _checked(self, folder: Path) -> None:
        self.accept()
        self._then([Publish(str(folder))])


def _in_full(plan: PastPlan) -> str:
    return "\n".join([plan.summary, *map(describe, plan.steps[:_STEPS_IN_TOOLTIP])])


def _last_test_folder(workspace: Workspace, site: Site) -> str:
    steps = (step for plan in past_plans(workspace.app, site) for step in plan.steps)
    return next((step.test_folder for step in steps if isinstance(step, Publish)), "")
