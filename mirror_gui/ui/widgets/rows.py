"""A read-only table model over a list of any objects.

It sorts and filters whole lists in Python. A proxy model would call back into Python for each comparison.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import colours
from mirror_gui.ui.widgets.labels import plain_tooltip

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
    """Rows keep the order that they were given in until `sort`. Order and filters outlast `set_rows`."""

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
