"""The parts of a form, in which each label stands above its field."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.labels import Label
from mirror_gui.ui.widgets.layouts import column, panel, row

_TICK_WIDTH = 26
_NUMBER_WIDTH = 290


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
    """`least_words`, such as "No limit", stand for the lowest value."""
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
        """Scrolling a form must not change a number that passes under the pointer."""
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


def under_its_name(field: QWidget) -> QLayout:
    both = labelled(field.accessibleName(), field)
    both.addStretch()
    return both
