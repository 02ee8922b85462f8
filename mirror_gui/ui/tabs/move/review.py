"""The review of a plan: switches between its lists, searches them, and draws each edit in context."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QButtonGroup,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from mirror_gui.model.plan import Edit
from mirror_gui.model.site import Site
from mirror_gui.ui.file_actions import file_entries
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.move.sections import EditRow, Section
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.controls import Label, quiet_button
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import FlowLayout, column, discard, row
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.table import Index, RowsModel, RowsTable
from mirror_gui.ui.workspace import Workspace

_WORTH_SEARCHING = 20
_FEWEST_LINES = 8
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEAD_IN = 12  # Characters of context that are kept before a link, where there is room.


class SectionsView(QWidget):
    """The lists of a plan, one at a time. `buttons` are found by their section's title."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._sections: Sequence[Section] = ()
        self._section: Section | None = None
        self.buttons: dict[str, QPushButton] = {}
        self.site: Site | None = None  # Whose files the rows name.
        self.table: RowsTable[Any] | None = None
        self._group = QButtonGroup(self)
        self._group.idToggled.connect(self._toggled)
        self._switches = FlowLayout(spacing=2)
        self.explanation = Label(role="muted", wrap=True)
        self.search = SearchField()
        self.search.setFixedWidth(9 * self.fontMetrics().height())
        self.search.searched.connect(self._search)
        self.back_button = quiet_button(self.tr("Back"), self._back, "back")
        self.back_button.hide()
        about = row(self.back_button, self.explanation, self.search, grow=self.explanation)
        self._whole = column(self._switches, about, spacing=Space.S)
        self.setLayout(self._whole)

    def set_sections(self, sections: Sequence[Section]) -> None:
        if sections is self._sections:
            return
        self._sections = sections
        for old in self.buttons.values():
            self._group.removeButton(old)
            discard(old)
        self.buttons = {}
        for number, section in enumerate(sections):
            count = len(section.rows) if section.count is None else section.count
            words = f"{section.title}  {count:,}" if count else section.title
            switch = self.buttons[section.title] = quiet_button(words, None, section.icon)
            switch.setCheckable(True)
            if section.icon:
                switch.setIcon(icon(section.icon))  # In its own colour.
            self._group.addButton(switch, number)
            self._switches.addWidget(switch)
        if sections:
            self._group.button(0).setChecked(True)
        else:
            self._show(None)

    def _toggled(self, number: int, is_checked: bool) -> None:
        if is_checked:
            self._show(self._sections[number])

    def _back(self) -> None:
        self._show(self._sections[self._group.checkedId()])

    def _open(self, chosen: object) -> None:
        if self._section and self._section.opens:
            self._show(self._section.opens(chosen))
            self.back_button.show()
            self.back_button.setFocus()

    def _show(self, section: Section | None) -> None:
        self._section = None
        self.search.clear()
        self.back_button.hide()
        if self.table:
            discard(self.table)
        self._section, self.table = section, _table_for(section) if section else None
        self.explanation.setText(section.explanation if section else "")
        self.search.setVisible(
            section is not None and len(section.rows) > _WORTH_SEARCHING and not section.is_tree
        )
        self.explanation.setVisible(bool(self.explanation.text()))
        if (table := self.table) and section and section.opens:
            table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            table.clicked.connect(lambda index: self._open(table.rows.shown()[index.row()]))
            table.row_activated.connect(self._open)
            table.entries_for = lambda each: [
                Entry(self.tr("Show each link"), lambda: self._open(each), "link")
            ]
        elif table:
            table.entries_for = self._entries
        if self.table:
            self.table.setMinimumHeight(_FEWEST_LINES * self.fontMetrics().height())
            self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            self._whole.addWidget(self.table, 1)
            for earlier, later in pairwise(
                [*self.buttons.values(), self.back_button, self.search, self.table]
            ):
                self.setTabOrder(earlier, later)

    def _entries(self, chosen: object) -> list[Entry]:
        """The menu of a row that is about one file."""
        path = getattr(chosen, "path", "")
        return file_entries(self._workspace, self.site, path) if path and self.site else []

    def _search(self, text: str) -> None:
        self._workspace.drop_query(self)
        if section := self._section:
            self._workspace.query(
                self, lambda _: section.matching(text) if text else section.rows, self._found
            )

    def _found(self, rows: Sequence[Any]) -> None:
        assert self.table and self._section
        self.table.rows.set_rows(rows)
        self.explanation.setText(self._section.explanation if rows else self.tr("Nothing matches."))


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
    """Cuts an edit's lead-in, old link and new link to fit, so that the difference stays in view."""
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


def _table_for(section: Section) -> RowsTable[Any]:
    table = RowsTable(RowsModel(section.columns, section.rows), section.title)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    table.horizontalHeader().setVisible(len(section.columns) > 1)
    if section.is_tree:
        table.setSortingEnabled(False)
        table.setTextElideMode(Qt.TextElideMode.ElideRight)
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + Space.S)
    elif section.has_sentences:
        table.setWordWrap(True)
        table.setTextElideMode(Qt.TextElideMode.ElideRight)
        table.verticalHeader().setDefaultSectionSize(3 * table.fontMetrics().height() + Space.M)
    elif isinstance(section.rows[0], EditRow):
        delegate = EditDelegate(table)
        table.setItemDelegate(delegate)
        table.verticalHeader().setDefaultSectionSize(delegate.row_height)
        table.setVerticalScrollMode(RowsTable.ScrollMode.ScrollPerPixel)
    return table


def _paint_run(painter: QPainter, line: QRect, text: str, colour: str, background: str = "") -> QRect:
    """Paints a piece of text, and returns what is left of the line."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text.replace("\n", " "), Qt.TextElideMode.ElideRight, line.width())
    width = metrics.horizontalAdvance(text)
    if background:
        painter.fillRect(line.left(), line.top() + 1, width, line.height() - 2, QColor(background))
    painter.setPen(colour)
    painter.drawText(line, _LEFT, text)
    return line.adjusted(width, 0, 0, 0)
