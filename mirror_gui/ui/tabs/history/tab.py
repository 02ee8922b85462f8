"""The History tab: the list of versions or a comparison of two, and the jobs that they lead to."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QWidget

from mirror_gui.app.changes import version_before
from mirror_gui.errors import MirrorError
from mirror_gui.model.files import FileRecord
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.tabs.history.comparing import Comparing
from mirror_gui.ui.tabs.history.timeline import Budget, VersionRow, budget_words, version_rows, version_table
from mirror_gui.ui.widgets import STRETCH, Banner, EmptyState, button, column, confirm, panel, row
from mirror_gui.ui.workspace import Workspace

if TYPE_CHECKING:  # app.history is slow to import, so that is left to the first query
    from mirror_gui.app.history import HistoryOverview
    from mirror_gui.model.report import Report


class HistoryTab(SiteTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._site_id = ""
        self._rows: list[VersionRow] = []
        self._kept: HistoryOverview  # set before any button is shown
        self.banner = Banner()
        self.empty = EmptyState("history", "")
        self.versions = version_table()
        self.budget = Budget()
        self.changes_button = button(self.tr("See what changed"), self._see_changes, "changed")
        self.compare_button = button(self.tr("Compare with now"), self._compare_with_now)
        self.restore_button = button(self.tr("Restore the whole copy…"), self._ask_to_restore_all, "undo")
        self.comparing = Comparing(workspace)
        buttons = row(self.changes_button, self.compare_button, STRETCH, self.restore_button)
        self._timeline = panel(column(buttons, self.versions, self.budget))
        self._card = panel(column(self.empty), "card")
        self._pages = QStackedWidget()
        for page in (QWidget(), self._card, self._timeline, self.comparing):
            self._pages.addWidget(page)
        self.setLayout(column(self.banner, self._pages))
        self.versions.row_changed.connect(self._offer_buttons)
        self.versions.row_activated.connect(self._see_changes)
        self.budget.chosen.connect(self._ask_to_set_budget)
        self.comparing.closed.connect(self._show_timeline)
        self.comparing.restore_wanted.connect(self._ask_to_restore_file)
        self.comparing.removal_wanted.connect(self._ask_to_remove)

    def load(self) -> None:
        app, site = self.workspace.app, self.site
        if site.id != self._site_id:
            self._site_id = site.id
            self.banner.hide()
            self.comparing.forget()
            self.versions.rows.set_rows([])
            self._pages.setCurrentIndex(0)

        def read(_: Monitor) -> "HistoryOverview":
            from mirror_gui.app.history import overview

            return overview(app, app.sites.get(site.id))

        self.workspace.query(self, read, self._show, self._failed)

    def select(self, path: str) -> None:
        self.comparing.browser.select(path)

    def _show(self, kept: "HistoryOverview") -> None:
        self._kept, self._rows = kept, version_rows(kept.versions, self.workspace.app.clock())
        self.versions.rows.set_rows(self._rows)
        self.budget.show_use(kept.used_bytes, kept.budget_bytes)
        if not self._rows:
            sentence = self.tr(
                "Every sync that changes something is kept here as a version, which you can compare with "
                "others or bring back. Sync the site to make the first."
            )
            self.empty.tell("history", self.tr("No history yet"), sentence)
            self._pages.setCurrentWidget(self._card)
            return
        if self.versions.current_row() is None:
            self.versions.select(self._rows[0])
        if self._pages.currentWidget() is self.comparing:
            self._compare(*self.comparing.chosen())
        else:
            self._pages.setCurrentWidget(self._timeline)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MirrorError):
            self.empty.tell("warning", error.headline, error.advice)
            self._pages.setCurrentWidget(self._card)
        else:
            self.workspace.show_error(error)

    def _show_timeline(self) -> None:
        self.comparing.forget()
        self._pages.setCurrentWidget(self._timeline)
        self.versions.setFocus()

    def _offer_buttons(self, current: VersionRow | None) -> None:
        self.changes_button.setEnabled(current is not None)
        for each in (self.compare_button, self.restore_button):
            each.setEnabled(current is not None and not current.is_current)

    def _see_changes(self) -> None:
        if current := self.versions.current_row():
            self._compare(version_before(self._kept.versions, current.version.id), current.version.id)

    def _compare_with_now(self) -> None:
        if current := self.versions.current_row():
            self._compare(current.version.id, self._rows[0].version.id)

    def _compare(self, older: int, newer: int) -> None:
        self.comparing.compare(self.site, self._rows, older, newer)
        self._pages.setCurrentWidget(self.comparing)

    def _ask_to_restore_all(self) -> None:
        if current := self.versions.current_row():
            self._ask_to_restore(current.version.id, self.tr("the whole copy"), [])

    def _ask_to_restore_file(self, version: int, record: FileRecord) -> None:
        self._ask_to_restore(version, f"“{record.title or record.path}”", [record.path])

    def _ask_to_restore(self, version: int, what: str, paths: list[str]) -> None:
        from mirror_gui.app.history import restore_version

        app, site = self.workspace.app, self.site
        made_at = max((each.time for each in self._kept.versions if each.id <= version), default=0)
        facts = {"what": what, "time": wording.moment(made_at, app.clock())}
        done = self.tr("Restored {what} as it was at {time}. Automatic sync is paused until you sync again.")
        confirm(
            self,
            self.tr("Restore {what} as it was at {time}?").format(**facts),
            self.tr(
                "Automatic sync will pause, so that it stays that way until you sync again. What it replaces "
                "is kept in History, and the website is not touched."
            ),
            self.tr("Restore"),
            self._job(
                self.tr("Restoring"),
                lambda monitor: restore_version(app, app.sites.get(site.id), version, monitor, paths),
                done.format(**facts),
            ),
        )

    def _ask_to_remove(self, record: FileRecord) -> None:
        from mirror_gui.app.history import remove_for_good

        app, site, name = self.workspace.app, self.site, record.title or record.path
        confirm(
            self,
            self.tr("Remove “{name}” for good?").format(name=name),
            self.tr(
                "{path} is taken out of the copy and out of every earlier version, and is never fetched "
                "again. This cannot be undone. The website is not touched."
            ).format(path=record.path),
            self.tr("Remove for good"),
            self._job(
                self.tr("Removing for good"),
                lambda monitor: remove_for_good(app, app.sites.get(site.id), record.path, monitor),
                self.tr("“{name}” is removed for good.").format(name=name),
            ),
            danger=True,
        )

    def _job(self, label: str, work: Callable[[Monitor], "Report"], done: str) -> Callable[[], object]:
        site = self.site

        def ended(report: "Report") -> None:
            if site.id != self._site_id:
                return
            if refused := report.published.refused:
                words = self.tr(
                    "Not finished: {files} could not be changed. Close any program that uses the copy."
                )
                self.banner.tell("warning", words.format(files=wording.files(len(refused))))
            else:
                self.banner.tell("good", done, [(self.tr("OK"), self.banner.hide)])

        return lambda: self.workspace.start(site, label, work, ended)

    def _ask_to_set_budget(self, budget: int) -> None:
        from mirror_gui.app.history import set_budget

        app, site = self.workspace.app, self.site

        def start() -> None:
            self.workspace.start(site, self.tr("Tidying up"), lambda _: set_budget(app, site, budget))

        if budget >= self._kept.used_bytes:
            if budget != self._kept.budget_bytes:
                start()
            return
        question = self.tr("Keep only {size} of old versions?").format(size=budget_words(budget))
        consequence = self.tr("The oldest versions are deleted until the rest fit. Your copy stays as it is.")
        asking = confirm(self, question, consequence, self.tr("Delete old versions"), start, danger=True)
        asking.rejected.connect(self.invalidate)
