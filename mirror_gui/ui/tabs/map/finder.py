"""The field that finds a page by its title or path."""

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QListView

from mirror_gui.model.graph import SiteFile, SiteGraph
from mirror_gui.ui.icons import icon, icon_for
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace
from mirror_gui.words import one_line

_MOST_MATCHES = 8
_LIST_WIDTH = 460


class Finder(SearchField):
    """Offers matches while the user types. Enter takes the first."""

    found = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Find a page"))
        self.graph: SiteGraph | None = None
        self._workspace = workspace
        self._matches: list[SiteFile] = []
        self._model = QStandardItemModel(self)
        self.offers = QCompleter(self._model, self)
        self.offers.setWidget(self)
        self.offers.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offers.setMaxVisibleItems(_MOST_MATCHES)
        self._list = QListView()
        self._list.setIconSize(QSize(16, 16))
        self._list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for hide_bar in (self._list.setHorizontalScrollBarPolicy, self._list.setVerticalScrollBarPolicy):
            hide_bar(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.offers.setPopup(self._list)
        self.offers.activated[QModelIndex].connect(self._picked)  # type: ignore[index]
        self.searched.connect(self._look_for)
        self.returnPressed.connect(lambda: self._look_for(self.text(), take_first=True))

    def _look_for(self, text: str, take_first: bool = False) -> None:
        graph = self.graph
        if graph and text.strip():
            on_result = self._take_first if take_first else self._offer
            self._workspace.query(self, lambda monitor: graph.find(text, _MOST_MATCHES, monitor), on_result)
        else:
            self._workspace.drop_query(self)
            self._list.hide()

    def _offer(self, matches: list[SiteFile]) -> None:
        self._matches = matches
        self._model.clear()
        for file in matches:
            self._model.appendRow(
                QStandardItem(icon(icon_for(file.media_type)), f"{file.name}  ·  {one_line(file.path)}")
            )
        if not matches:
            nothing = QStandardItem(self.tr("No title or path has these words"))
            nothing.setFlags(Qt.ItemFlag.NoItemFlags)
            self._model.appendRow(nothing)
        below = self.rect()
        below.setLeft(below.right() - _LIST_WIDTH)
        self.offers.complete(below)

    def _take_first(self, matches: list[SiteFile]) -> None:
        if matches:
            self._take(matches[0])
        else:
            self._offer(matches)

    def _picked(self, index: QModelIndex) -> None:
        if 0 <= index.row() < len(self._matches):
            self._take(self._matches[index.row()])

    def _take(self, file: SiteFile) -> None:
        self.clear()
        self.found.emit(file.path)
