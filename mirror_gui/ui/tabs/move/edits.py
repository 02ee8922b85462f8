"""Draws one edit: its page, then the link before and after amid the text around it."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mirror_gui.model.plan import Edit
from mirror_gui.ui.tabs.move.sections import EditRow
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets import RowsTable
from mirror_gui.ui.widgets.rows import Index

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEAD_IN = 12  # Characters of context that are kept before a link, where there is room.


class EditDelegate(QStyledItemDelegate):
    def __init__(self, table: RowsTable[EditRow]) -> None:
        super().__init__(table)
        self._rows = table.rows
        self._font = table.font()
        self._strong = QFont(self._font)
        self._strong.setWeight(QFont.Weight.DemiBold)
        self._code = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        self._code.setPointSizeF(table.fontInfo().pointSizeF() * 0.92)
        self._line = table.fontMetrics().height() + Space.XS
        self.row_height = 3 * self._line + Space.M

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        path, edit = self._rows.shown()[index.row()]
        whole, scheme = option.rect, colours()
        painter.save()
        painter.setClipRect(whole)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(whole, QColor(scheme.selection))
        painter.fillRect(whole.left(), whole.bottom(), whole.width(), 1, QColor(scheme.border))
        line = QRect(whole.left() + Space.S, whole.top() + Space.XS, whole.width() - Space.L, self._line)
        self._paint_place(painter, line, path, edit.line)
        painter.setFont(self._code)
        room = line.width() // max(1, QFontMetrics(self._code).horizontalAdvance("0")) - 2
        lead, before, after = fitted(edit, room)
        for sign, link, tone, background in (
            ("− ", before, scheme.bad, scheme.removed_background),
            ("+ ", after, scheme.good, scheme.added_background),
        ):
            line.translate(0, self._line)
            rest = _paint_run(painter, _paint_run(painter, line, sign, tone), lead, scheme.muted)
            rest = _paint_run(painter, rest, link, scheme.text, background)
            _paint_run(painter, rest, edit.text_after, scheme.muted)
        painter.restore()

    def _paint_place(self, painter: QPainter, line: QRect, path: str, number: int) -> None:
        where = self.tr("line {number:,}").format(number=number)
        painter.setFont(self._font)
        painter.setPen(colours().muted)
        painter.drawText(line, _RIGHT, where)
        room = line.width() - painter.fontMetrics().horizontalAdvance(where) - Space.M
        painter.setFont(self._strong)
        painter.setPen(colours().text)
        painter.drawText(
            line, _LEFT, painter.fontMetrics().elidedText(path, Qt.TextElideMode.ElideMiddle, room)
        )


def fitted(edit: Edit, room: int) -> tuple[str, str, str]:
    """(the text before the link, the old link, the new link), cut so that the difference stays in view."""
    spare = room - max(len(edit.before), len(edit.after))
    if spare < 0:
        pairs = enumerate(zip(edit.before, edit.after, strict=False))
        shared = next((place for place, (old, new) in pairs if old != new), 0)
        hidden = min(1 - spare, shared - _LEAD_IN)
        if hidden > 0:
            return "", "…" + edit.before[hidden:], "…" + edit.after[hidden:]
    kept = max(spare // 2, min(spare, _LEAD_IN))
    lead = edit.text_before
    if len(lead) > kept:
        lead = "…" + lead[1 - kept :] if kept > 1 else ""
    return lead, edit.before, edit.after


def _paint_run(painter: QPainter, line: QRect, text: str, colour: str, background: str = "") -> QRect:
    """Gives what is left of the line."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text.replace("\n", " "), Qt.TextElideMode.ElideRight, line.width())
    width = metrics.horizontalAdvance(text)
    if background:
        painter.fillRect(line.left(), line.top() + 1, width, line.height() - 2, QColor(background))
    painter.setPen(colour)
    painter.drawText(line, _LEFT, text)
    return line.adjusted(width, 0, 0, 0)
