"""What the tab's dialogs and panes are built from: a frame, a progress bar, and a table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLayout,
    QProgressBar,
    QPushButton,
    QStackedWidget,
    QWidget,
)

from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.model.exports import Export
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor, Progress
from mirror_gui.ui import wording
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, Label, button
from mirror_gui.ui.widgets.dialogs import confirm
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, resize_within_screen, row
from mirror_gui.ui.widgets.notices import Banner, EmptyState
from mirror_gui.ui.widgets.table import Column, Row, RowsModel, RowsTable
from mirror_gui.ui.workspace import Task, Workspace

T = TypeVar("T")


class Working(QWidget):
    """A task's step in words over a progress bar. It is hidden while it follows no task."""

    def __init__(self) -> None:
        super().__init__()
        self._task: Task | None = None
        self.label = ElidedLabel(role="muted")
        self.bar = QProgressBar()
        self.bar.setAccessibleName(self.tr("Progress"))
        self.setLayout(column(self.label, self.bar, spacing=Space.S))
        self.hide()

    def follow(self, task: Task | None, until_it_reports: str = "") -> None:
        if task is not self._task:
            if self._task:
                self._task.progressed.disconnect(self._show)
            self._task = task
            if task:
                task.progressed.connect(self._show)
                self._show(Progress(until_it_reports) if until_it_reports else task.progress)
        self.setVisible(task is not None)

    def _show(self, progress: Progress) -> None:
        self.label.setText(wording.step(progress))
        self.bar.setRange(0, progress.total)
        self.bar.setValue(progress.done)


class ExplainedTable(QStackedWidget, Generic[Row]):
    def __init__(
        self,
        columns: Sequence[Column[Row]],
        name: str,
        empty: EmptyState,
        key: Callable[[Row], object] = lambda row: row,
    ) -> None:
        super().__init__()
        self.table = RowsTable(RowsModel(columns), name, key)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.setSelectionMode(RowsTable.SelectionMode.ExtendedSelection)
        self.addWidget(self.table)
        self.addWidget(panel(column(empty), "card"))

    def set_rows(self, rows: Sequence[Row]) -> None:
        self.table.rows.set_rows(rows)
        self.setCurrentIndex(0 if rows else 1)

    def selected(self) -> list[Row]:
        shown = self.table.rows.shown()
        spans = self.table.selectionModel().selection()
        return [
            row
            for each in range(spans.count())
            for row in shown[spans.at(each).top() : spans.at(each).bottom() + 1]
        ]


class Sheet(QDialog):
    """A dialog with a heading, a banner for how things went, and work off the GUI thread.

    Open it with `open()`. It deletes itself when closed, and stops the work that it started.
    """

    def __init__(self, workspace: Workspace, site: Site, parent: QWidget, title: str, purpose: str) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.app = workspace.app
        self.site = site
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.banner = Banner()
        self._working = Working()
        self._heading = column(Label(title, "heading", wrap=True), spacing=Space.XS)
        self._heading.addWidget(Label(purpose, "muted", wrap=True))
        self._parts: list[QWidget] = []
        self._resting: list[QWidget] = []  # Disabled while work runs.
        self._takes_enter = True
        self.finished.connect(self._stop_work)

    def lay_out(
        self,
        body: QLayout,
        main: QPushButton | None,
        *others: QPushButton,
        is_form: bool = True,
        lines: tuple[int, int] = (32, 0),
    ) -> None:
        """Arranges the body and the buttons.

        `others` go on the left; `lines` is the size, in lines of text.
        """
        box, content, beside = QDialogButtonBox(), panel(body), panel(row(*others))
        close = button(self.tr("Cancel") if is_form else self.tr("Close"), self.reject)
        box.addButton(close, QDialogButtonBox.ButtonRole.RejectRole)
        self._parts = [content, beside]
        if main:
            box.addButton(main, QDialogButtonBox.ButtonRole.AcceptRole)
            self._parts.append(main)
        foot = row(beside, STRETCH, box)
        whole = column(
            self._heading, content, self.banner, self._working, foot, margin=Space.XL, grow=content
        )
        self.setLayout(whole)
        if main:  # Qt heeds a default button only if it is made so inside its dialog.
            main.setDefault(False)
            main.setDefault(True)
        self._takes_enter = is_form
        width, height = (each * self.fontMetrics().height() for each in lines)
        resize_within_screen(self, width, max(height, whole.totalHeightForWidth(width)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ignores Enter in a list, where a stray one must not send or write anything."""
        if self._takes_enter or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def run(self, work: Callable[[Monitor], T], on_result: Callable[[T], object]) -> None:
        """Runs work off the GUI thread. An error shows in the banner, and leaves what was typed as it is."""
        focus = self.focusWidget()

        def ended(then: Callable[[Any], object], outcome: object) -> None:
            self._working.follow(None)
            while self._resting:
                self._resting.pop().setEnabled(True)
            if focus:
                focus.setFocus()
            then(outcome)

        task = self.workspace.query(
            self, work, partial(ended, on_result), partial(ended, self._failed), "run"
        )
        self.banner.hide()
        self._working.follow(task, self.tr("One moment"))
        self._resting += [part for part in self._parts if part.isEnabled()]
        for part in self._resting:
            part.setEnabled(False)

    def export(self, write: Callable[[Monitor, bool], Export], done: Callable[[Export], str]) -> None:
        """Runs an export. `write` is told whether it may replace files that the app did not write."""

        def attempt(monitor: Monitor) -> Export | MirrorError:
            try:
                return write(monitor, False)
            except MirrorError as error:
                if error.remedy is not Remedy.OVERWRITE:
                    raise
                return error

        def ended(result: Export | MirrorError) -> None:
            if isinstance(result, Export):
                folder = result.place if result.place.is_dir() else result.place.parent
                show = (self.tr("Show folder"), lambda: self.workspace.open_path(folder))
                self.banner.tell("good", " ".join([done(result), *result.notes]), [show])
                return
            confirm(
                self,
                self.tr("Replace what is there?"),
                result.headline,
                self.tr("Replace"),
                lambda: self.run(lambda monitor: write(monitor, True), ended),
                danger=True,
            )

        self.run(attempt, ended)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MirrorError):
            self.banner.tell("bad", str(error))
            if layout := self.layout():
                self.resize(self.width(), max(self.height(), layout.totalHeightForWidth(self.width())))
        else:
            self.workspace.show_error(error)

    def _stop_work(self) -> None:
        self.workspace.drop_query(self)
