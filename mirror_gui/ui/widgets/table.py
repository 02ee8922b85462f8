"""A read-only table over a list of any objects: its model, its view, and rows of two lines."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.controls import plain_tooltip
from mirror_gui.ui.widgets.menus import Entry, offer_menu

Row = TypeVar("Row")
Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
# Plain numbers, as looking up a Qt enum costs more than the rest of `data`.
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_ICON = Qt.ItemDataRole.DecorationRole.value
_TOOLTIP = Qt.ItemDataRole.ToolTipRole.value
_COLOUR = Qt.ItemDataRole.ForegroundRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value


@dataclass(frozen=True)
class Column(Generic[Row]):
    """How one column shows a row. Only `title` and `text` are needed."""

    title: str
    text: Callable[[Row], str]
    sort_key: Callable[[Row], Any] | None = None  # Otherwise the text, whatever its case.
    icon: Callable[[Row], str] | None = None  # An icon's name, or "".
    tone: Callable[[Row], str] | None = None  # A field of Colours, or "".
    tooltip: Callable[[Row], str] | None = None  # Otherwise the text.
    width: int = 0  # In characters. Columns without one share the rest.
    numeric: bool = False  # Aligned right, and left out of searches.

    def alignment(self) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class RowsModel(QAbstractTableModel, Generic[Row]):
    """A table model over a list of objects, with sorting, search and a filter.

    Rows keep the order that they were given in until `sort`. Order and filters outlast `set_rows`.
    """

    def __init__(
        self, columns: Sequence[Column[Row]], rows: Iterable[Row] = (), parent: QObject | None = None
    ):
        super().__init__(parent)
        self.columns = tuple(columns)
        self._sorting = (-1, False)
        self._words: list[str] = []
        self._keep: Callable[[Row], bool] | None = None
        self._shown: list[Row] = []
        self.set_rows(rows)

    def set_rows(self, rows: Iterable[Row]) -> None:
        self._all = list(rows)
        self._searchable: list[str] = []
        self._put_in_order()

    def set_search(self, text: str) -> None:
        """Show the rows that hold every word of `text`, in any column and any case."""
        self._words = text.casefold().split()
        self._refresh()

    def set_filter(self, keep: Callable[[Row], bool] | None) -> None:
        """Show only the rows that `keep` accepts, as well as searching."""
        self._keep = keep
        self._refresh()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order == Qt.SortOrder.DescendingOrder)
        self._put_in_order()

    def shown(self) -> Sequence[Row]:
        """The rows that pass the filters, top to bottom."""
        return self._shown

    def total(self) -> int:
        """How many rows there are, hidden ones included."""
        return len(self._all)

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._shown)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Horizontal and 0 <= section < len(self.columns):
            if role == _DISPLAY:
                return self.columns[section].title
            if role == _ALIGNMENT:
                return self.columns[section].alignment()
        return None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if not index.isValid():
            return None
        row, column = self._shown[index.row()], self.columns[index.column()]
        if role == _DISPLAY:
            return column.text(row)
        if role == _ICON and column.icon and (name := column.icon(row)):
            return icon(name)
        if role == _COLOUR and column.tone and (tone := column.tone(row)):
            return QColor(getattr(colours(), tone))
        if role == _TOOLTIP:
            return plain_tooltip((column.tooltip or column.text)(row))
        if role == _ALIGNMENT and column.numeric:
            return column.alignment()
        return None

    def _put_in_order(self) -> None:
        section, descending = self._sorting
        self._order: Sequence[int] = range(len(self._all))
        if section >= 0:
            column = self.columns[section]
            keys = list(map(column.sort_key or (lambda row: column.text(row).casefold()), self._all))
            self._order = sorted(self._order, key=keys.__getitem__, reverse=descending)
        self._refresh()

    def _refresh(self) -> None:
        if self._words and not self._searchable:
            cells = [map(column.text, self._all) for column in self.columns if not column.numeric]
            texts = map("\n".join, zip(*cells, strict=True)) if cells else [""] * len(self._all)
            self._searchable = list(map(str.casefold, texts))
        positions, searchable = self._order, self._searchable
        for word in self._words:
            positions = [position for position in positions if word in searchable[position]]
        rows = map(self._all.__getitem__, positions)
        shown = list(filter(self._keep, rows) if self._keep else rows)
        self.beginResetModel()
        self._shown = shown
        self.endResetModel()


class RowsTable(QTableView, Generic[Row]):
    """A table of whole rows, sorted by a click on a heading. It works in objects, not in indexes.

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
        self.entries_for: Callable[[Row], Sequence[Entry]] = lambda _: ()  # of a row's right-click menu
        offer_menu(self, lambda index: self.entries_for(self.rows.shown()[index.row()]))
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
        """Does nothing: Qt's own asks the model for every row, which freezes a long list."""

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


def two_lines(first: str, second: str, *further: str) -> str:
    """A cell's text. Further lines are not drawn, but a search and the tooltip have them."""
    return "\n".join([" ".join(line.split()) for line in (first, second, *further)])


class TwoLines(QStyledItemDelegate):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item = QStyleOptionViewItem(option)
        self.initStyleOption(item, index)
        lines = str(index.data()).split("\n")
        if len(lines) == 1:
            super().paint(painter, option, index)
            return
        style, metrics = self._view.style(), item.fontMetrics
        area = style.subElementRect(QStyle.SubElement.SE_ItemViewItemText, item, self._view)
        item.text = ""
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, item, painter, self._view)
        shown = [line for line in lines[:2] if line]
        top = item.rect.center().y() + 1 - metrics.height() * len(shown) // 2 + metrics.ascent()
        painter.save()
        painter.setClipRect(item.rect)
        for number, line in enumerate(shown):
            painter.setPen(QColor(colours().muted if number else colours().text))
            words = metrics.elidedText(line, Qt.TextElideMode.ElideRight, area.width() - Space.XS)
            painter.drawText(area.left() + Space.XS, top + number * metrics.height(), words)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 2 if "\n" in str(index.data()) else 1
        return QSize(0, lines * option.fontMetrics.height() + Space.M)


def show_two_lines(table: QTableView, *sections: int) -> None:
    for section in sections:
        table.setItemDelegateForColumn(section, TwoLines(table))
    table.verticalHeader().setDefaultSectionSize(2 * table.fontMetrics().height() + Space.M)


def name_over(name: str, note: str) -> str:
    """The text of a two-line cell. A file at the top with no title needs only one."""
    return name if note == name else f"{name}\n{note}"
