"""The causes, under a heading for where each lies. There are a few dozen at most."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.problems.groups import Group, Section
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, plain_tooltip
from mirror_gui.ui.widgets.table import TwoLines, two_lines


class GroupList(QListWidget):
    group_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.groups: dict[int, Group] = {}  # by row
        self.setAccessibleName(self.tr("Problems by cause"))
        self.setItemDelegate(TwoLines(self))
        self.setIconSize(QSize(18, 18))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.ensurePolished()
        self.currentRowChanged.connect(self._announce)

    def current_group(self) -> Group | None:
        return self.groups.get(self.currentRow())

    def show_groups(self, groups: Sequence[Group], wanted: str = "") -> None:
        """Lists the groups, and selects the first whose key begins with `wanted`, or else the first."""
        headings = {
            Section.COPY: self.tr("YOUR COPY"),
            Section.SITE: self.tr("ON THE LIVE SITE"),
            Section.LEFT_OUT: self.tr("LEFT OUT OF THE COPY"),
            Section.REPORT: self.tr("LINK REPORT"),
        }
        self.blockSignals(True)
        self.clear()
        self.groups = {}
        for section, members in groupby(groups, lambda group: group.section):
            self._add_heading(headings[section])
            for group in members:
                self.groups[self.count()] = group
                item = QListWidgetItem(icon(group.icon), two_lines(group.headline, group.summary), self)
                item.setToolTip(plain_tooltip(group.headline))
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, headings[section])
        rows = [row for row, group in self.groups.items() if group.key.startswith(wanted)] or [*self.groups]
        self.setCurrentRow(rows[0] if rows else -1)
        self.blockSignals(False)
        self._announce()

    def _add_heading(self, words: str) -> None:
        label = Label(words, "caption")
        label.setContentsMargins(Space.XS, 0, 0, 0)
        item = QListWidgetItem(self)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        self.setItemWidget(item, label)

    def _announce(self) -> None:
        if group := self.current_group():
            self.group_changed.emit(group)
