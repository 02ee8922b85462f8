"""The parts of a form, in which each label stands above its field."""

import os
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from mirror_gui.local_paths import typed_path
from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button
from mirror_gui.ui.widgets.dialogs import choose_folder
from mirror_gui.ui.widgets.layouts import column, panel, row

_TICK_WIDTH = 26
_NUMBER_WIDTH = 290
TYPING_PAUSE_MS = 150


def labelled(words: str, field: QWidget, hint: str = "") -> QVBoxLayout:
    label = Label(words, "strong")
    label.setBuddy(field)
    field.setAccessibleName(words)
    field.setAccessibleDescription(hint)
    return column(label, field, *([Label(hint, "muted", wrap=True)] if hint else []), spacing=Space.XS)


def check_box(words: str, checked: bool = False) -> QCheckBox:
    box = QCheckBox(words)
    box.setChecked(checked)
    return box


def explained(box: QCheckBox, hint: str) -> QVBoxLayout:
    box.setAccessibleDescription(hint)
    return column(box, row(_TICK_WIDTH, Label(hint, "muted", wrap=True), spacing=0), spacing=0)


def number_box(value: int, least: int, most: int, unit: str = "", least_words: str = "") -> QSpinBox:
    """A field for a whole number. `least_words`, such as "No limit", stand for the lowest value."""
    box = _NumberBox(minimum=least)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    box.setSpecialValueText(least_words)
    box.setMaximumWidth(_NUMBER_WIDTH)
    box.setSuffix(f" {unit}" if unit else "")
    box.setMaximum(max(most, value))
    box.setValue(value)
    return box


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(layout))
    return area


class _NumberBox(QSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignores the wheel without the focus, so that scrolling a form changes no number."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class LinesField(QPlainTextEdit):
    """A short list, one entry a line."""

    def __init__(self, lines: Iterable[str] = (), example: str = "") -> None:
        super().__init__()
        self.setPlainText("\n".join(lines))
        self.setPlaceholderText(example)
        self.setTabChangesFocus(True)
        self.setFixedHeight(3 * self.fontMetrics().lineSpacing() + Space.XL)

    def lines(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(str.strip, self.toPlainText().splitlines()))))


def line_edit(name: str, text: str = "", example: str = "") -> QLineEdit:
    edit = QLineEdit(text)
    edit.setAccessibleName(name)
    edit.setPlaceholderText(example)
    return edit


def combo_box(name: str) -> QComboBox:
    """A drop-down list that is as wide as its entries. `name` is what a screen reader says."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    return box


def under_its_name(field: QWidget) -> QLayout:
    both = labelled(field.accessibleName(), field)
    both.addStretch()
    return both


class SearchField(QLineEdit):
    """A field for a search.

    `searched` comes when typing pauses, and at once on Enter or when the field is emptied (Escape).
    """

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

    def __init__(self, name: str) -> None:
        """`name` is the title of the folder dialog and what a screen reader says."""
        super().__init__()
        self.edit = line_edit(name)
        self.edit.textChanged.connect(self.changed)
        self.edit.textEdited.connect(self.chosen)
        self.browse_button = button(self.tr("Browse…"), self._browse)
        self.setLayout(row(self.edit, self.browse_button))
        self.setFocusProxy(self.edit)

    def folder(self) -> Path | None:
        """The typed folder. None while the field is empty."""
        text = self.edit.text().strip().strip('"')
        return typed_path(text) if text else None

    def set_folder(self, folder: Path | str | None) -> None:
        self.edit.setText(str(Path(folder)) if folder else "")

    def _browse(self) -> None:
        typed = self.folder() or Path.home()
        start = next((each for each in (typed, *typed.parents) if os.path.isdir(each)), Path.home())
        choose_folder(self, self.edit.accessibleName(), self._picked, start)

    def _picked(self, folder: Path) -> None:
        self.set_folder(folder)
        self.chosen.emit()
