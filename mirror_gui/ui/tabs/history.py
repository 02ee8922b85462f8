"""The History tab: the versions of a copy, a comparison of any two, and getting one back."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QWidget

from mirror_gui.app.changes import (
    Comparison,
    HistoryOverview,
    comparison_of,
    history_overview,
    version_before,
)
from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import MirrorError
from mirror_gui.model.files import Change, ChangeKind, FileRecord
from mirror_gui.model.report import Report
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.icons import icon
from mirror_gui.ui.preview.browser import ChangeBrowser
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.tabs.timeline import TimelineRow, timeline_rows, timeline_table
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button, quiet_button
from mirror_gui.ui.widgets.dialogs import confirm
from mirror_gui.ui.widgets.forms import SearchField, combo_box
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row, stack
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.workspace import Workspace

BUDGETS = tuple(megabytes * MEGABYTE for megabytes in (100, 250, 500, 1024, 2048, 5120, 10_240, 51_200))
_BAR_STEPS = 1000


class HistoryTab(SiteTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._site_id = ""
        self._rows: list[TimelineRow] = []  # of versions only
        self._kept: HistoryOverview  # set before any button is shown
        self.empty = EmptyState("history", "")
        self.versions, self.search = timeline_table(), SearchField()
        self.search.searched.connect(self.versions.rows.set_search)
        self.budget = Budget()
        self.changes_button = button(self.tr("See what changed"), self._see_changes, "changed")
        self.compare_button = button(self.tr("Compare with now"), self._compare_with_now)
        self.restore_button = button(self.tr("Restore the whole copy…"), self._ask_to_restore_all, "undo")
        self.comparing = Comparing(workspace)
        offered = self.changes_button, self.compare_button, self.restore_button
        buttons = row(*offered, self.search)
        self._timeline = panel(column(buttons, self.versions, self.budget))
        self._card = panel(column(self.empty), "card")
        self._pages = stack(QWidget(), self._card, self._timeline, self.comparing)
        self.setLayout(column(self.banner, self._pages))
        self.versions.entries_for = lambda _: [
            Entry(each.text(), each.click) for each in offered if each.isEnabled()
        ]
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
            self.comparing.forget()
            self.versions.rows.set_rows([])
            self._pages.setCurrentIndex(0)

        def read(_: Monitor) -> HistoryOverview:
            return history_overview(app, app.sites.get(site.id))

        self.workspace.query(self, read, self._show, self._failed)

    def select(self, path: str) -> None:
        self.comparing.browser.select(path)

    def _show(self, kept: HistoryOverview) -> None:
        rows = timeline_rows(kept, self.workspace.app.clock())
        self._kept, self._rows = kept, [each for each in rows if each.version]
        self.versions.rows.set_rows(rows)
        self.budget.show_use(kept.used_bytes, kept.budget_bytes)
        if not rows:
            sentence = self.tr(
                "Every sync that changes something is kept here as a version, which you can compare with "
                "others or bring back. Sync the site to make the first."
            )
            self.empty.tell("history", self.tr("No history yet"), sentence)
            self._pages.setCurrentWidget(self._card)
            return
        if self.versions.current_row() is None:
            self.versions.select((self._rows or rows)[0])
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

    def _offer_buttons(self, current: TimelineRow | None) -> None:
        self.changes_button.setEnabled(bool(current and current.version))
        for each in (self.compare_button, self.restore_button):
            each.setEnabled(bool(current and current.version and not current.is_current))

    def _see_changes(self) -> None:
        if (current := self.versions.current_row()) and current.version:
            self._compare(version_before(self._kept.versions, current.version), current.version)

    def _compare_with_now(self) -> None:
        if current := self.versions.current_row():
            self._compare(current.version, self._rows[0].version)

    def _compare(self, older: int, newer: int) -> None:
        self.comparing.compare(self.site, self._rows, older, newer)
        self._pages.setCurrentWidget(self.comparing)

    def _ask_to_restore_all(self) -> None:
        if current := self.versions.current_row():
            self._ask_to_restore(current.version, self.tr("the whole copy"), [])

    def _ask_to_restore_file(self, version: int, record: FileRecord) -> None:
        self._ask_to_restore(version, f"“{record.title or record.path}”", [record.path])

    def _ask_to_restore(self, version: int, what: str, paths: list[str]) -> None:
        from mirror_gui.app.history import restore_version

        app, site = self.workspace.app, self.site
        made_at = max((each.time for each in self._kept.versions if each.id <= version), default=0)
        facts = {"what": what, "time": wording.moment(made_at, app.clock())}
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

    def _job(self, label: str, work: Callable[[Monitor], "Report"], done: str = "") -> Callable[[], object]:
        site = self.site

        def ended(report: Report) -> None:
            if site.id != self._site_id:
                return
            if refused := report.published.refused:
                words = self.tr(
                    "Not finished: {files} could not be changed. Close any program that uses the copy."
                )
                self.banner.tell("warning", words.format(files=wording.files(len(refused))))
            elif done:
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


def budget_words(size: int) -> str:
    """A budget as the round number that was meant, since it is set in multiples of 1,024."""
    step = 1024 * MEGABYTE if size >= 1024 * MEGABYTE else MEGABYTE
    return wording.size(size * (10**6 if step == MEGABYTE else 10**9) // step)


class Budget(QWidget):
    chosen = Signal(object)  # bytes, which may be more than Qt's int holds

    def __init__(self) -> None:
        super().__init__()
        self.words = Label(role="muted")
        self.bar = QProgressBar(maximum=_BAR_STEPS)
        self.bar.setAccessibleName(self.tr("Space used by old versions"))
        self.bar.setFixedWidth(3 * Space.XXL)
        self.limit = combo_box(self.tr("Space for old versions"))
        self.limit.activated.connect(lambda: self.chosen.emit(self.limit.currentData()))
        rule = self.tr(
            "Every version is kept for a day, then one a day for a month, then one a month. "
            "When the space is used up, the oldest go first."
        )
        use = row(self.words, self.limit, Space.XS, self.bar, STRETCH)
        self.setLayout(column(use, Label(rule, "muted", wrap=True), spacing=Space.XS))

    def show_use(self, used: int, budget: int) -> None:
        self.words.setText(self.tr("Old versions take {size} of").format(size=wording.size(used)))
        self.bar.setValue(min(_BAR_STEPS, _BAR_STEPS * used // max(1, budget)))
        sizes = sorted({budget, *BUDGETS})
        self.limit.clear()
        for size in sizes:
            self.limit.addItem(budget_words(size), size)
        self.limit.setCurrentIndex(sizes.index(budget))


class Comparing(QWidget):
    closed = Signal()
    restore_wanted = Signal(int, object)  # a version, and the FileRecord that it holds
    removal_wanted = Signal(object)  # a FileRecord

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._site: Site | None = None
        self.older, self.newer = combo_box(self.tr("Earlier version")), combo_box(self.tr("Later version"))
        for box in (self.older, self.newer):
            box.activated.connect(self._compare)
        self.back_button = quiet_button(self.tr("All versions"), self.closed.emit, "back")
        self.browser = ChangeBrowser(workspace, EmptyState("history", ""))
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.file_button = button(self.tr("Restore or remove"))
        self.file_button.setMenu(self.menu)
        self.browser.preview.buttons.addWidget(self.file_button)
        choice = (Label(self.tr("From"), "muted"), self.older, Label(self.tr("to"), "muted"), self.newer)
        self.setLayout(column(row(self.back_button, STRETCH, *choice), self.browser))

    def compare(self, site: Site, rows: Sequence[TimelineRow], older: int, newer: int) -> None:
        self._site = site
        for box, wanted in ((self.older, older), (self.newer, newer)):
            box.clear()
            for each in rows:
                words = self.tr("Version {number}: {when}").format(number=each.version, when=each.when)
                box.addItem(words, each.version)
            if box is self.older:
                box.addItem(self.tr("An empty copy"), 0)
            found = box.findData(wanted)  # it may have been thinned away meanwhile
            box.setCurrentIndex(found if found >= 0 else box.count() - 1)
        self._compare()

    def chosen(self) -> tuple[int, int]:
        return self.older.currentData(), self.newer.currentData()

    def forget(self) -> None:
        self._workspace.drop_query(self)
        self.browser.clear()

    def _compare(self) -> None:
        app, site = self._workspace.app, self._site
        assert site
        older, newer = sorted(self.chosen())
        self.older.setCurrentIndex(self.older.findData(older))
        self.newer.setCurrentIndex(self.newer.findData(newer))

        self.browser.is_in_the_copy = newer == self.newer.itemData(0)
        self._workspace.query(
            self, lambda _: comparison_of(app, site, older, newer), self._show, self._failed
        )

    def _show(self, comparison: Comparison) -> None:
        if comparison.changes:
            self.browser.show_changes(comparison)
        else:
            sentence = self.tr("Choose two other versions above to see what changed between them.")
            self.browser.show_nothing("good", self.tr("These two are the same"), sentence)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MirrorError):
            self.browser.show_nothing("warning", error.headline, error.advice)
        else:
            self._workspace.show_error(error)

    def _fill_menu(self) -> None:
        self.menu.clear()
        change: Change | None = self.browser.current_change()
        comparison = self.browser.comparison
        if change is None or comparison is None:
            return
        later = None if change.kind is ChangeKind.REMOVED else change.record
        for words, version, record in (
            (self.tr("Restore as it was before (version {number})…"), comparison.before.version, change.old),
            (self.tr("Restore as it was after (version {number})…"), comparison.after.version, later),
        ):
            if record and version != self.newer.itemData(0):  # the newest is the copy as it is
                action = self.menu.addAction(icon("undo"), words.format(number=version))
                action.triggered.connect(
                    lambda _=False, at=version, it=record: self.restore_wanted.emit(at, it)
                )
        self.menu.addSeparator()
        removal = self.menu.addAction(icon("trash"), self.tr("Remove for good…"))
        removal.triggered.connect(lambda: self.removal_wanted.emit(change.record))
