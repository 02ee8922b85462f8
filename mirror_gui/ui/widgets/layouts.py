"""Layouts on the spacing scale: `column(title, row(search, STRETCH, save), table, margin=Space.XL)`.

`grow` names the part that takes up the spare room.
"""

from typing import Literal, TypeVar

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLayoutItem,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from mirror_gui.ui.theme import Space

STRETCH = None
Part = QWidget | QLayout | int | None  # A number is an extra gap; STRETCH takes up the spare room.
Box = TypeVar("Box", bound=QBoxLayout)


def row(*parts: Part, spacing: int = Space.S, margin: int = 0, grow: Part = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin, grow)


def column(*parts: Part, spacing: int = Space.M, margin: int = 0, grow: Part = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin, grow)


def panel(layout: QLayout | None = None, role: Literal["plain", "card", "sidebar"] = "plain") -> QFrame:
    """A widget round a layout, for a splitter, a tab or a card."""
    frame = QFrame()
    frame.setProperty("role", role)
    if layout is not None:
        frame.setLayout(layout)
    return frame


def stack(*pages: QWidget) -> QStackedWidget:
    """Shows one of these pages at a time, beginning with the first."""
    made = QStackedWidget()
    for page in pages:
        made.addWidget(page)
    return made


def splitter(left: QWidget, right: QWidget, left_percent: int) -> QSplitter:
    """Two panes with a handle between them, neither of which can be dragged shut."""
    made = QSplitter(childrenCollapsible=False)
    made.addWidget(left)
    made.addWidget(right)
    made.setSizes([100 * left_percent, 100 * (100 - left_percent)])  # too large to fit, so taken as shares
    return made


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """Leaves room for the title bar, so that a dialog's buttons stay on a small screen."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - QSize(Space.L, Space.XXL)))


def discard(*widgets: QWidget) -> None:
    """Hides widgets now, and deletes them once any signal of theirs has been handled."""
    for widget in widgets:
        widget.hide()
        widget.deleteLater()


def _filled(box: Box, parts: tuple[Part, ...], spacing: int, margin: int, grow: Part) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is STRETCH:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


class FlowLayout(QLayout):
    """A row that goes on in the next line when the window is narrow."""

    def __init__(self, *widgets: QWidget, spacing: int = Space.S) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setSpacing(spacing)
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def minimumSize(self) -> QSize:
        size = QSize(0, 0)
        for item in self._items:
            size = size.expandedTo(item.minimumSize())
        return size

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, place in self._places(rect.width()):
            item.setGeometry(place.translated(rect.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        shown = [item for item in self._items if not item.isEmpty()]
        line_height = max((item.sizeHint().height() for item in shown), default=0)
        places = []
        x = y = 0
        for item in shown:
            wanted = min(item.sizeHint().width(), width)
            if x and x + wanted > width:
                x, y = 0, y + line_height + self.spacing()
            places.append((item, QRect(x, y, wanted, line_height)))
            x += wanted + self.spacing()
        return places
