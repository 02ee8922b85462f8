"""Switches between the lists of a plan, and searches the one that is shown."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.move.edits import EditDelegate
from mirror_gui.ui.tabs.move.sections import EditRow, Section
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import (
    FlowLayout,
    Label,
    RowsModel,
    RowsTable,
    SearchField,
    column,
    quiet_button,
    row,
)
from mirror_gui.ui.workspace import Workspace

_WORTH_SEARCHING = 20


class SectionsView(QWidget):
    """`buttons` are found by their section's title."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._sections: Sequence[Section] = ()
        self._section: Section | None = None
        self.buttons: dict[str, QPushButton] = {}
        self.table: RowsTable[Any] | None = None
        self._group = QButtonGroup(self)
        self._group.idToggled.connect(self._toggled)
        self._switches = FlowLayout(spacing=2)
        self.explanation = Label(role="muted", wrap=True)
        self.search = SearchField()
        self.search.setFixedWidth(9 * self.fontMetrics().height())
        self.search.searched.connect(self._search)
        about = row(self.explanation, self.search)
        about.setStretch(0, 1)
        self._whole = column(self._switches, about, spacing=Space.S)
        self.setLayout(self._whole)

    def set_sections(self, sections: Sequence[Section]) -> None:
        if sections is self._sections:
            return
        self._sections = sections
        for old in self.buttons.values():
            self._group.removeButton(old)
            _discard(old)
        self.buttons = {}
        for number, section in enumerate(sections):
            words = f"{section.title}  {len(section.rows):,}"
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

    def _show(self, section: Section | None) -> None:
        self._section = None
        self.search.clear()
        if self.table:
            _discard(self.table)
        self._section, self.table = section, _table_for(section) if section else None
        self.explanation.setText(section.explanation if section else "")
        self.search.setVisible(section is not None and len(section.rows) > _WORTH_SEARCHING)
        if self.table:
            self._whole.addWidget(self.table, 1)
            for earlier, later in pairwise([*self.buttons.values(), self.search, self.table]):
                self.setTabOrder(earlier, later)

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


def _table_for(section: Section) -> RowsTable[Any]:
    table = RowsTable(RowsModel(section.columns, section.rows), section.title)
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    table.horizontalHeader().setVisible(len(section.columns) > 1)
    if section.has_sentences:
        table.setWordWrap(True)
        table.setTextElideMode(Qt.TextElideMode.ElideRight)
        table.verticalHeader().setDefaultSectionSize(3 * table.fontMetrics().height() + Space.M)
    elif isinstance(section.rows[0], EditRow):
        delegate = EditDelegate(table)
        table.setItemDelegate(delegate)
        table.verticalHeader().setDefaultSectionSize(delegate.row_height)
        table.setVerticalScrollMode(RowsTable.ScrollMode.ScrollPerPixel)
    return table


def _discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()
