"""Every file of the site, with its counts, beside the links of the one that is selected."""

from collections.abc import Callable
from enum import IntEnum

from PySide6.QtCore import Qt

from mirror_gui.app.map.link_map import LinkMap
from mirror_gui.model.graph import SiteFile, SiteGraph
from mirror_gui.ui.file_actions import file_entries
from mirror_gui.ui.icons import icon_for
from mirror_gui.ui.tabs.links.details import OUTGOING, FileDetails
from mirror_gui.ui.tabs.links.exports import ExportMenu
from mirror_gui.ui.tabs.links.link_map_tab import LinkMapTab
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import button
from mirror_gui.ui.widgets.forms import SearchField, combo_box
from mirror_gui.ui.widgets.layouts import column, panel, row, splitter, stack
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, name_over, show_two_lines
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

_BROKEN_COLUMN = 3


class Show(IntEnum):
    ALL = 0
    PAGES = 1
    OTHER_FILES = 2
    BROKEN = 3
    ORPHANS = 4


def _keeps(show: Show, graph: SiteGraph) -> Callable[[SiteFile], bool] | None:
    filters: dict[Show, Callable[[SiteFile], bool]] = {
        Show.PAGES: lambda file: file.is_page,
        Show.OTHER_FILES: lambda file: not file.is_page,
        Show.BROKEN: lambda file: file.number in graph.broken,
        Show.ORPHANS: lambda file: file.number in graph.orphans,
    }
    return filters.get(show)


class LinksTab(LinkMapTab):
    def __init__(self, workspace: Workspace) -> None:
        promise = tr("Every page and file will be listed here, with what links to it and where it links.")
        super().__init__(workspace, "link", promise)
        self._graph = SiteGraph((), {}, None, (), ())
        self._earlier: list[str] = []
        self._current = ""
        self._is_refilling = False
        self.search = SearchField(self.tr("Search titles and paths"))
        self.filter = combo_box(self.tr("Which files to list"))
        self.filter.addItems([""] * len(Show))
        self.export_button = button(self.tr("Export"), None, "save")
        self.export_button.setMenu(ExportMenu(self, self.banner))
        self.table = RowsTable(RowsModel(self._columns(), parent=self), self.tr("Files"), lambda f: f.path)
        show_two_lines(self.table, 0)
        self.none_of_them = EmptyState("good", "")
        self.details = FileDetails(workspace, self.back_button)
        self._list = stack(self.table, panel(column(self.none_of_them), "card"))
        halves = splitter(self._list, self.details, 55)
        halves.setHandleWidth(Space.L)
        whole = column(row(self.search, self.filter, self.export_button), self.banner, halves, grow=halves)
        self.set_content(panel(whole))
        self.search.searched.connect(self._search)
        self.filter.currentIndexChanged.connect(self._filter)
        self.table.entries_for = lambda file: file_entries(workspace, self.site, file.path)
        self.table.row_changed.connect(self._selected)
        self.table.row_activated.connect(self.details.open_button.click)
        self.details.followed.connect(self.show_file)

    def show_link_map(self, link_map: LinkMap) -> None:
        graph = self._graph = link_map.graph
        self._earlier = [path for path in self._earlier if path in graph.numbers]
        self._is_refilling = True
        self.table.rows.set_rows(())  # The old rows' numbers mean nothing in the new graph.
        self.table.rows.set_filter(_keeps(Show(self.filter.currentIndex()), graph))
        self.table.rows.set_rows(link_map.pages_first)
        self._name_filters()
        file = graph.files[graph.numbers.get(self._current, link_map.pages_first[0].number)]
        self.table.select(file)
        self._is_refilling = False
        self._explain_empty_list()
        self._show_details(file)

    def show_file(self, path: str) -> None:
        file = self._graph.files[self._graph.numbers[path]]
        self._selected(file)
        if not self.table.select(file):
            self._is_refilling = True
            self.search.clear()
            self.filter.setCurrentIndex(Show.ALL)
            self.table.select(file)
            self._is_refilling = False

    def show_links_out(self) -> None:
        self.details.direction.setCurrentIndex(OUTGOING)

    def go_back(self) -> None:
        if self._earlier:
            self._current = ""
            self.show_file(self._earlier.pop())

    def start_afresh(self) -> None:
        self._earlier, self._current = [], ""
        self.workspace.drop_query(self.details)
        self.table.rows.set_rows(())
        self.search.clear()
        self.filter.setCurrentIndex(Show.ALL)

    def _columns(self) -> list[Column[SiteFile]]:
        def counts(title: str, count: Callable[[int], int], tone: str = "") -> Column[SiteFile]:
            def text(file: SiteFile) -> str:
                number = count(file.number)
                return "" if not self._graph.is_counted or (tone and not number) else f"{number:,}"

            def key(file: SiteFile) -> int:
                return count(file.number)

            return Column(title, text, key, tone=lambda _: tone, width=max(5, len(title)), numeric=True)

        orphan = self.tr("Orphan · ")

        def name(file: SiteFile) -> str:
            return name_over(
                file.name, orphan + file.path if file.number in self._graph.orphans else file.path
            )

        return [
            Column(
                self.tr("Page or file"),
                name,
                lambda file: file.name.casefold(),
                icon=lambda file: icon_for(file.media_type),
            ),
            counts(self.tr("In"), lambda number: len(self._graph.sources[number])),
            counts(self.tr("Out"), lambda number: len(self._graph.targets[number])),
            counts(self.tr("Broken"), lambda number: len(self._graph.broken.get(number, ())), "bad"),
        ]

    def _name_filters(self) -> None:
        graph = self._graph
        pages = sum(file.is_page for file in graph.files)
        for show, words, number in (
            (Show.ALL, self.tr("All files"), len(graph.files)),
            (Show.PAGES, self.tr("Pages"), pages),
            (Show.OTHER_FILES, self.tr("Other files"), len(graph.files) - pages),
            (Show.BROKEN, self.tr("With broken links"), len(graph.broken)),
            (Show.ORPHANS, self.tr("Orphans"), len(graph.orphans)),
        ):
            is_known = graph.is_counted or show < Show.BROKEN
            self.filter.setItemText(show, f"{words} ({number:,})" if is_known else words)
        meaning = self.tr("Files that cannot be reached by following links from the start page")
        self.filter.setItemData(Show.ORPHANS, meaning, Qt.ItemDataRole.ToolTipRole)

    def _search(self, text: str) -> None:
        self.table.rows.set_search(text)
        self._after_narrowing()

    def _filter(self, index: int) -> None:
        self.table.rows.set_filter(_keeps(Show(index), self._graph))
        if index == Show.BROKEN:
            self.details.direction.setCurrentIndex(OUTGOING)
            self.table.clearSelection()  # so that the worst page is shown
            self.table.sortByColumn(_BROKEN_COLUMN, Qt.SortOrder.DescendingOrder)
        elif self.table.horizontalHeader().sortIndicatorSection() == _BROKEN_COLUMN:
            self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self._after_narrowing()

    def _after_narrowing(self) -> None:
        shown = self.table.rows.shown()
        if shown and self.table.current_row() is None and not self._is_refilling:
            self.table.select(shown[0])
        self._explain_empty_list()

    def _explain_empty_list(self) -> None:
        show = self.filter.currentIndex()
        if not self._graph.is_counted:
            self.none_of_them.tell("link", self.tr("Counting links…"))
        elif show == Show.BROKEN:
            sentence = self.tr("A page with a link that leads nowhere would be listed here.")
            self.none_of_them.tell("good", self.tr("No broken links"), sentence)
        else:
            sentence = self.tr("A file that cannot be reached by following links would be listed here.")
            self.none_of_them.tell("good", self.tr("No orphans"), sentence)
        found = {Show.BROKEN.value: self._graph.broken, Show.ORPHANS.value: self._graph.orphans}
        self._list.setCurrentIndex(int(not found.get(show, True)))

    def _selected(self, file: SiteFile | None) -> None:
        if file and file.path != self._current and not self._is_refilling:
            self._earlier += [self._current] if self._current else []
            self._show_details(file)

    def _show_details(self, file: SiteFile) -> None:
        self._current = file.path
        self.back_button.setEnabled(bool(self._earlier))
        if self.link_map:
            self.details.show_file(self.link_map, file)
