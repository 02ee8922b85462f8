"""The two halves of the Problems tab: the list of causes, and one cause in full."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton, QSizePolicy, QWidget

from mirror_gui.app.problems import pages_concerned
from mirror_gui.model.graph import IndexedFile
from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.file_actions import file_entries
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.problems.groups import Group, Item, Section
from mirror_gui.ui.tabs.problems.mend import MendDialog
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, Label, button, plain_tooltip, quiet_button
from mirror_gui.ui.widgets.forms import SearchField, scrolling
from mirror_gui.ui.widgets.layouts import STRETCH, column, discard, panel, row
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.notices import Details
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, TwoLines, two_lines
from mirror_gui.ui.workspace import Workspace

_FEW_ITEMS = 4
_ANY_HEIGHT = 2**24 - 1  # Qt's own limit


class _Source(NamedTuple):
    """A file that links to the chosen item."""

    title: str
    note: str
    path: str
    address: str = ""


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
            Section.IGNORED: self.tr("IGNORED"),
            Section.REPORT: self.tr("LINK REPORT"),
        }
        with QSignalBlocker(self):
            self.clear()
            self.groups = {}
            for section, members in groupby(groups, lambda group: group.section):
                self._add_heading(headings[section])
                for group in members:
                    self.groups[self.count()] = group
                    item = QListWidgetItem(icon(group.icon), two_lines(group.headline, group.summary), self)
                    item.setToolTip(plain_tooltip(group.headline))
                    item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, headings[section])
            rows = [row for row, group in self.groups.items() if group.key.startswith(wanted)] or [
                *self.groups
            ]
            self.setCurrentRow(rows[0] if rows else -1)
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


class GroupView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._site: Site | None = None
        self._group: Group | None = None
        self.headline = Label(role="heading", wrap=True, selectable=True)
        self.advice = Label(wrap=True, selectable=True)
        self.buttons: dict[str, QPushButton] = {}
        self.details = Details()
        self.items_title, self.pages_title = ElidedLabel(role="caption"), ElidedLabel(role="caption")
        self.search = SearchField()
        self.search.setMaximumWidth(5 * Space.XXL)
        self.links_button = quiet_button(self.tr("Show under Links"), self._show_links, "link")
        item_column: Column[Item] = Column("", lambda item: item.text, icon=lambda item: item.icon)
        self.items = RowsTable(RowsModel([item_column]), self.tr("Concerned"))
        self.items.setItemDelegate(TwoLines(self.items))
        page_columns: list[Column[_Source]] = [
            Column(self.tr("Page"), lambda source: source.title),
            Column(self.tr("File"), lambda source: source.note, tone=lambda _: "muted"),
        ]
        self.mend_button = button(self.tr("Mend…"), self._mend, "link")
        self.pages = RowsTable(RowsModel(page_columns), self.tr("Pages that link there"))
        self.items.horizontalHeader().hide()
        self.pages.horizontalHeader().hide()
        self._steps = row(STRETCH)
        over_items = row(self.items_title, self.search, self.mend_button, grow=self.items_title)
        self._items = panel(column(over_items, self.items, spacing=Space.XS, grow=self.items))
        self._pages = panel(column(self.pages_title, self.pages, spacing=Space.XS, grow=self.pages))
        whole = column(self.headline, self.advice, self._steps, spacing=Space.S)
        whole.addWidget(self._items)
        whole.addWidget(self._pages, 100)
        bottom = row()
        bottom.addWidget(self.links_button, 0, Qt.AlignmentFlag.AlignTop)
        bottom.insertWidget(0, self.details, 1, Qt.AlignmentFlag.AlignTop)
        bottom.insertStretch(1)
        whole.addLayout(bottom)
        whole.addStretch(1)
        self.setLayout(column(scrolling(whole)))
        for table in (self.items, self.pages):
            table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.pages.setMinimumHeight(4 * self.fontMetrics().height())
        self._whole = whole
        self.search.searched.connect(self.items.rows.set_search)
        self.items.entries_for = self._item_entries
        self.pages.entries_for = lambda file: self._entries(file.path, file.address)
        self.items.row_changed.connect(self._item_changed)
        self.items.row_activated.connect(self._activate)
        self.pages.row_changed.connect(self._offer_links)
        self.pages.row_activated.connect(self._show_links)

    def show_group(self, site: Site, group: Group, buttons: Sequence[QPushButton]) -> None:
        earlier, self._site, self._group = self._group, site, group
        self.headline.setText(group.headline)
        self.advice.setText(group.advice)
        discard(*self.buttons.values())
        self.buttons = {each.text(): each for each in buttons}
        for position, each in enumerate(buttons):
            self._steps.insertWidget(position, each)
        self.details.set_text(group.details)
        self.details.setVisible(bool(group.details))
        if earlier is None or earlier.key != group.key:
            self.items.rows.set_rows([])
            self.search.clear()
        self.items_title.setText(group.items_title)
        self._items.setVisible(bool(group.items))
        self._pages.setVisible(bool(group.items and (group.items[0].address or group.items[0].broken)))
        lines = 2 if group.items and "\n" in group.items[0].text else 1
        height = lines * self.fontMetrics().height() + Space.M
        self.items.verticalHeader().setDefaultSectionSize(height)
        # A few addresses leave their room to the pages that link to them.
        is_short = len(group.items) <= _FEW_ITEMS and not self._pages.isHidden()
        self._whole.setStretchFactor(self._items, 0 if is_short else 150)
        self.items.setMinimumHeight(min(len(group.items), _FEW_ITEMS if is_short else 2) * height + Space.M)
        self.items.setMaximumHeight(len(group.items) * height + Space.M if is_short else _ANY_HEIGHT)
        self.items.rows.set_rows(group.items)
        if self.items.current_row() is None and self.items.rows.shown():
            self.items.select(self.items.rows.shown()[0])
        self._item_changed(self.items.current_row())

    def _item_changed(self, item: Item | None) -> None:
        app, site = self._workspace.app, self._site
        self.pages.rows.set_rows([])
        self.pages_title.setText(self.tr("Pages that link there"))
        self._workspace.drop_query(self)
        if item and item.address and site:
            self._workspace.query(self, lambda _: pages_concerned(app, site, item.address), self._show_files)
        elif item and item.broken:
            where = self.tr("{path}, line {line}")
            self._show_pages(
                [
                    _Source(
                        where.format(path=each.path, line=each.line) if each.line else each.path,
                        each.link,
                        each.path,
                    )
                    for each in item.broken.findings
                ]
            )
        self.mend_button.setVisible(self._can_mend(item))
        self._offer_links()

    def _show_files(self, files: list[IndexedFile]) -> None:
        self._show_pages(
            [_Source(file.title or file.path, file.path, file.path, file.address) for file in files]
        )

    def _show_pages(self, pages: list[_Source]) -> None:
        self.pages.rows.set_rows(pages)
        if pages:
            self.pages_title.setText(
                self.tr("Linked from {files}").format(files=wording.files(len({each.path for each in pages})))
            )
            self.pages.select(pages[0])
        else:
            self.pages_title.setText(self.tr("No page in the copy links there"))

    def _can_mend(self, item: Item | None) -> bool:
        return bool(item and item.broken and self._site and not self._site.is_mirrored)

    def _mend(self) -> None:
        if (item := self.items.current_row()) and item.broken and self._site:
            MendDialog(self._workspace, self._site, self, item.broken.target, item.broken.suggestion).open()

    def _activate(self, item: Item) -> None:
        (self._mend if self._can_mend(item) else self._show_links)()

    def _item_entries(self, item: Item) -> list[Entry]:
        if self._can_mend(item):
            return [Entry(self.tr("Mend…"), self._mend, "link")]
        return self._entries(item.path, item.address)

    def _entries(self, path: str, address: str) -> list[Entry]:
        return file_entries(self._workspace, self._site, path, address, bool(path)) if self._site else []

    def _path(self) -> str:
        chosen = self.pages.current_row() or self.items.current_row()
        return chosen.path if chosen else ""

    def _offer_links(self) -> None:
        self.links_button.setVisible(bool(self._path()))

    def _show_links(self) -> None:
        item, path = self.items.current_row(), self._path()
        if path and item and (item.is_link or item.broken or item.address):
            self._workspace.links_out_wanted.emit(path)
        elif path:
            self._workspace.navigate.emit("links", path)
