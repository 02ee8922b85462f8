"""The "More tools" menu: plan files, and the dialogs for what comes before and after a move."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from mirror_gui.app import plans
from mirror_gui.app.notices import plan_from_notice
from mirror_gui.errors import UsageError
from mirror_gui.model.applied import Applied
from mirror_gui.model.plan import Plan
from mirror_gui.progress import Monitor
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.tabs.move.draft import Draft, Review, review_of
from mirror_gui.ui.tabs.move.outbox import OutboxDialog
from mirror_gui.ui.tabs.move.past_plans import PastPlansDialog
from mirror_gui.ui.tabs.move.publishing import PublishDialog
from mirror_gui.ui.tabs.move.redirects import RedirectsDialog
from mirror_gui.ui.tabs.move.register import RegisterDialog
from mirror_gui.ui.tabs.move.sections import notice_sections
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.widgets import confirm
from mirror_gui.ui.widgets.files import choose_file, choose_where_to_save
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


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
        """Asks first if that would lose a plan."""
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
        """The one under review, or else the one that was just applied."""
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
        """Who is told may be different now, and the Links tab lists outside links too."""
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
