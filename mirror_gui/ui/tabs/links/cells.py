"""How a file looks in a list: an icon for its type, and its name over its path."""

from functools import cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from mirror_gui.links.media import CSS, is_page
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.rows import Index

_ICON = 18


@cache
def icon_for(media_type: str) -> str:
    if is_page(media_type):
        return "page"
    if media_type == CSS:
        return "style"
    if "javascript" in media_type:
        return "script"
    if any(word in media_type for word in ("pdf", "document", "msword", "ms-excel", "ms-powerpoint")):
        return "document"
    return {"image": "picture", "video": "video", "audio": "video"}.get(media_type.partition("/")[0], "file")


def show_two_lines(table: QTableView) -> None:
    """The first column's text is then a name, a line break, and a quieter second line."""
    table.setItemDelegateForColumn(0, _TwoLines(table))
    table.verticalHeader().setDefaultSectionSize(2 * table.fontMetrics().height() + Space.M)


class _TwoLines(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table = option.widget
        table.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, table)
        cell = option.rect.adjusted(Space.S, Space.S - 2, -Space.XS, 2 - Space.S)
        if picture := index.data(Qt.ItemDataRole.DecorationRole):
            picture.paint(painter, QRect(cell.left(), cell.center().y() - _ICON // 2, _ICON, _ICON))
        cell.setLeft(cell.left() + _ICON + Space.S)
        name, _, note = str(index.data()).partition("\n")
        note = "" if note == name else note
        small = QFont(option.font)
        small.setPointSizeF(small.pointSizeF() * 0.9)
        edge, elide = Qt.AlignmentFlag, Qt.TextElideMode
        name_colour = index.data(Qt.ItemDataRole.ForegroundRole) or colours().text
        painter.save()
        for text, font, colour, alignment, mode in (
            (name, option.font, name_colour, edge.AlignTop if note else edge.AlignVCenter, elide.ElideRight),
            (note, small, colours().muted, edge.AlignBottom, elide.ElideMiddle),
        ):
            painter.setFont(font)
            painter.setPen(colour)
            painter.drawText(cell, alignment, QFontMetrics(font).elidedText(text, mode, cell.width()))
        painter.restore()
