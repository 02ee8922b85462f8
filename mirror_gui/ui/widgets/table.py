"""The view for a RowsModel."""

from collections.abc import Callable
from typing import Generic

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.rows import Index, Row, RowsModel


class RowsTable(QTableView, Generic[Row]):
    """Whole rows, sorted by a click on a heading. It works in the model's objects, not in indexes.

    `row_changed(row or None)` follows the selection, and `row_activated(row)` is a double click or Enter.
    The selection outlasts sorting, searching and new rows: `key` says which rows are the same (otherwise
    equal ones). `name` is what a screen reader says.
    """

    row_changed = Signal(object)
    row_activated = Signal(object)

    def __init__(self, model: RowsModel[Row], name: str, key: Callable[[Row], object] = lambda row: row):
        super().__init__()
        self.rows = model
        self._key = key
        self._announced: Row | None = None
        self._resetting = False
        self.setAccessibleName(name)
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(16, 16))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._set_up_headers()
        self.selectionModel().selectionChanged.connect(self._announce)
        self.doubleClicked.connect(self._activate)
        model.modelAboutToBeReset.connect(self._before_reset)
        model.modelReset.connect(self._after_reset)

    def current_row(self) -> Row | None:
        selection = self.selectionModel().selection()
        return None if selection.isEmpty() else self.rows.shown()[selection.at(0).top()]

    def select(self, row: Row) -> bool:
        """Select this row and scroll to it. False if it is not among those shown."""
        wanted = self._key(row)
        for position, each in enumerate(self.rows.shown()):
            if self._key(each) == wanted:
                self.setCurrentIndex(self.rows.index(position, 0))
                return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._activate(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Off: Qt's own asks the model for every row, which freezes a long list."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.rows.total() and not self.rows.shown():
            with QPainter(self.viewport()) as painter:
                painter.setPen(colours().muted)
                painter.drawText(
                    self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.tr("Nothing matches")
                )

    def _set_up_headers(self) -> None:
        side, top = self.verticalHeader(), self.horizontalHeader()
        side.hide()
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        side.setDefaultSectionSize(self.fontMetrics().height() + Space.L)
        top.setHighlightSections(False)
        top.setMinimumSectionSize(Space.XXL)
        top.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        top.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        for section, column in enumerate(self.rows.columns):
            if column.width:
                padding = Space.XXL if column.icon else Space.XL
                top.resizeSection(section, self.fontMetrics().horizontalAdvance("0" * column.width) + padding)
            else:
                top.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)

    def _activate(self, index: Index) -> None:
        self.row_activated.emit(self.rows.shown()[index.row()])

    def _before_reset(self) -> None:
        self._resetting = True

    def _after_reset(self) -> None:
        if self._announced is not None:
            self.select(self._announced)
        self._resetting = False
        self._announce()

    def _announce(self) -> None:
        if not self._resetting and (current := self.current_row()) != self._announced:
            self._announced = current
            self.row_changed.emit(current)
