"""A table that gives way to an explanation while it has no rows."""

from collections.abc import Callable, Sequence
from typing import Generic

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from mirror_gui.ui.widgets import Column, EmptyState, RowsModel, RowsTable, column, panel
from mirror_gui.ui.widgets.rows import Row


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
