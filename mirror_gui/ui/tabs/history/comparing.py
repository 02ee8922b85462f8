"""Any two versions side by side, and what can be done with one of their files."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from mirror_gui.app.changes import Comparison, comparison_of
from mirror_gui.errors import MirrorError
from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.icons import icon
from mirror_gui.ui.preview.browser import ChangeBrowser
from mirror_gui.ui.preview.change_rows import ChangeRows, rows_of
from mirror_gui.ui.tabs.history.timeline import VersionRow
from mirror_gui.ui.widgets import STRETCH, EmptyState, Label, button, column, quiet_button, row
from mirror_gui.ui.workspace import Workspace


class Comparing(QWidget):
    closed = Signal()
    restore_wanted = Signal(int, object)  # a version, and the FileRecord that it holds
    removal_wanted = Signal(object)  # a FileRecord

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._site: Site | None = None
        self.older, self.newer = QComboBox(), QComboBox()
        for box, name in ((self.older, self.tr("Earlier version")), (self.newer, self.tr("Later version"))):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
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

    def compare(self, site: Site, rows: Sequence[VersionRow], older: int, newer: int) -> None:
        self._site = site
        for box, wanted in ((self.older, older), (self.newer, newer)):
            box.clear()
            for each in rows:
                words = self.tr("Version {number}: {when}").format(number=each.version.id, when=each.when)
                box.addItem(words, each.version.id)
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

        def read(_: Monitor) -> tuple[Comparison, ChangeRows]:
            comparison = comparison_of(app, site, older, newer)
            return comparison, rows_of(comparison.changes)

        self._workspace.query(self, read, self._show, self._failed)

    def _show(self, found: tuple[Comparison, ChangeRows]) -> None:
        comparison, rows = found
        if rows.rows:
            self.browser.show_changes(comparison, rows)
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
