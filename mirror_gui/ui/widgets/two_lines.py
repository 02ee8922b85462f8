"""Rows with a second, quieter line, for lists that are too narrow for another column."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.rows import Index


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
