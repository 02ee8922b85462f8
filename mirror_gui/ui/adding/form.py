"""What the two ways of adding a site share."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.ui.widgets import Banner, primary_button
from mirror_gui.ui.widgets.buttons import OnClick
from mirror_gui.ui.workspace import Workspace


class AddForm(QWidget):
    added = Signal(object)
    needs_seeing = Signal(QWidget)  # It may have been scrolled out of sight.

    def __init__(self, workspace: Workspace, action: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.trouble = Banner()
        self.go_button = primary_button(action, self.submit)
        self.go_button.setMinimumHeight(40)

    def submit(self) -> None:
        raise NotImplementedError

    def show_trouble(self, error: Exception, actions: Sequence[tuple[str, OnClick]] = ()) -> None:
        self.go_button.setEnabled(True)
        if not isinstance(error, MirrorError):
            self.workspace.show_error(error)
            return
        if error.detail and not actions:
            actions = [(self.tr("Details"), lambda: self.workspace.show_error(error))]
        self.trouble.tell("bad", str(error), actions)
        self.needs_seeing.emit(self.trouble)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused = QApplication.focusWidget()
            (focused if isinstance(focused, QPushButton) else self.go_button).click()
        else:
            super().keyPressEvent(event)
