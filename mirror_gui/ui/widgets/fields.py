"""Fields for a search and for a folder."""

import os
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mirror_gui.ui.icons import icon
from mirror_gui.ui.widgets.buttons import button
from mirror_gui.ui.widgets.files import choose_folder
from mirror_gui.ui.widgets.layouts import row

TYPING_PAUSE_MS = 150


class SearchField(QLineEdit):
    """`searched` comes when typing pauses, and at once on Enter or when the field is emptied (Escape)."""

    searched = Signal(str)

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.setPlaceholderText(placeholder or self.tr("Search"))
        self.setAccessibleName(self.placeholderText())
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self._clear = self.addAction(icon("close"), QLineEdit.ActionPosition.TrailingPosition)
        self._clear.setText(self.tr("Clear"))
        self._clear.setVisible(False)
        self._clear.triggered.connect(self.clear)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._search)
        self.returnPressed.connect(self._search)
        self.textChanged.connect(self._typed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        else:
            super().keyPressEvent(event)

    def _typed(self, text: str) -> None:
        self._clear.setVisible(bool(text))
        if text:
            self._pause.start()
        else:
            self._search()

    def _search(self) -> None:
        self._pause.stop()
        self.searched.emit(self.text().strip())


class FolderField(QWidget):
    """A path to type or browse for. `changed` comes with every change, `chosen` only with the user's own."""

    changed = Signal()
    chosen = Signal()

    def __init__(self, name: str, folder: Path | None = None) -> None:
        """`name` is the title of the folder dialog and what a screen reader says."""
        super().__init__()
        self.edit = QLineEdit(str(folder or ""))
        self.edit.setAccessibleName(name)
        self.edit.textChanged.connect(self.changed)
        self.edit.textEdited.connect(self.chosen)
        self.browse_button = button(self.tr("Browse…"), self._browse)
        self.setLayout(row(self.edit, self.browse_button))
        self.setFocusProxy(self.edit)

    def folder(self) -> Path | None:
        """None while the field is empty. Takes "~", and the quotes that Windows adds to a copied path."""
        text = self.edit.text().strip().strip('"')
        if not text:
            return None
        try:
            return Path(text).expanduser()
        except RuntimeError:  # "~name" where there is no such user
            return Path(text)

    def set_folder(self, folder: Path | str | None) -> None:
        self.edit.setText(str(Path(folder)) if folder else "")

    def _browse(self) -> None:
        typed = self.folder() or Path.home()
        start = next((each for each in (typed, *typed.parents) if os.path.isdir(each)), Path.home())
        choose_folder(self, self.edit.accessibleName(), self._picked, start)

    def _picked(self, folder: Path) -> None:
        self.set_folder(folder)
        self.chosen.emit()
