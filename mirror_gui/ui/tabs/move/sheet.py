"""What the tab's dialogs share: a heading, a banner for how things went, and work off the GUI thread."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QLineEdit, QPushButton, QWidget

from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.moves.reports.writing import Export
from mirror_gui.progress import Monitor
from mirror_gui.store.site import Site
from mirror_gui.ui.tabs.move.working import Working
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import STRETCH, Banner, Label, button, column, confirm, panel, row
from mirror_gui.ui.workspace import Task, Workspace

T = TypeVar("T")


class Sheet(QDialog):
    """Open it with `open()`. It deletes itself when closed, and stops the work that it started."""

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
        self._busy_parts: list[QWidget] = []
        self.finished.connect(self._stop_work)

    def lay_out(
        self,
        body: QLayout,
        main: QPushButton | None,
        *others: QPushButton,
        is_form: bool = True,
        lines: tuple[int, int] = (32, 0),
    ) -> None:
        """`others` go on the left. `lines` is the size, in lines of text."""
        close = button(self.tr("Cancel") if is_form else self.tr("Close"), self.reject)
        content = panel(body)
        self._busy_parts = [content, *(panel(row(*each)) for each in (others, [main] if main else []))]
        foot = row(self._busy_parts[1], STRETCH, close, self._busy_parts[2])
        whole = column(self._heading, content, self.banner, self._working, foot, margin=Space.XL)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
            each.setDefault(False)
        if main and is_form:  # In a list, a stray Enter must not send or write anything.
            main.setDefault(True)
        width, height = (each * self.fontMetrics().height() for each in lines)
        self.resize(width, max(height, whole.totalHeightForWidth(width)))

    def run(self, work: Callable[[Monitor], T], on_result: Callable[[T], object]) -> Task:
        """An error is shown in the banner, and leaves what was typed as it is."""
        self.banner.hide()
        focus = self.focusWidget()
        task = self.workspace.query(self, work, on_result, self._failed, key="run")
        self._set_busy(task)

        def ended() -> None:
            if not task.is_cancelled:
                self._set_busy(None)
                if focus:
                    focus.setFocus()

        task.finished.connect(ended)
        return task

    def export(self, write: Callable[[Monitor, bool], Export], done: Callable[[Export], str]) -> None:
        """`write` is told whether it may replace files that the app did not write."""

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

    def _set_busy(self, task: Task | None) -> None:
        self._working.follow(task, self.tr("One moment"))
        for part in self._busy_parts:
            part.setEnabled(task is None)

    def _stop_work(self) -> None:
        self.workspace.drop_query(self)


def line_edit(name: str, text: str = "", example: str = "") -> QLineEdit:
    edit = QLineEdit(text)
    edit.setAccessibleName(name)
    edit.setPlaceholderText(example)
    return edit


def labelled(field: QWidget) -> QLayout:
    """Under its accessible name."""
    label = Label(field.accessibleName(), "strong")
    label.setBuddy(field)
    return column(label, field, spacing=Space.XS)


def choose_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, parent.tr("All files (*)")])
    dialog.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_where_to_save(parent: QWidget, title: str, name: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, then: Callable[[Path], object]) -> QFileDialog:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent, title, documents)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    return dialog
