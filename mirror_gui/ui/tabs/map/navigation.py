"""The ways to another place on the map: the breadcrumbs, and the field that finds a page."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QListView, QMenu, QPushButton, QSizePolicy, QWidget

from mirror_gui.app.map.views import Place
from mirror_gui.model.graph import SiteFile, SiteGraph
from mirror_gui.ui.icons import icon, icon_for
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, IconLabel, plain_caption, quiet_button
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import discard, row
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace
from mirror_gui.words import one_line

_WIDEST_STEP = 150
_ROOM_FOR_HERE = 190
_STEP_PADDING = 34
_MOST_MATCHES = 8
_LIST_WIDTH = 460


class Crumbs(QWidget):
    """A breadcrumb trail. Steps that do not fit go into a menu."""

    chosen = Signal(object)  # a Place

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self.here = ElidedLabel("", "strong")
        self._steps: Sequence[tuple[str, Place]] = ()
        self._made: list[QWidget] = []
        self._first_shown = 0
        self._row = row(self.here, spacing=2, grow=self.here)
        self.here.setContentsMargins(Space.XS, 0, 0, 0)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_steps(self, steps: Sequence[tuple[str, Place]], here: str) -> None:
        self._steps = steps
        self.here.setText(here)
        self._rebuild()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._first_that_fits() != self._first_shown:
            self._rebuild()

    def _shortened(self, name: str) -> str:
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_STEP)

    def _first_that_fits(self) -> int:
        advance = self.fontMetrics().horizontalAdvance
        widths = [advance(self._shortened(name)) + _STEP_PADDING for name, _ in self._steps]
        room = self.width() - min(_ROOM_FOR_HERE, advance(self.here.text()) * 1.2)
        first = 0
        while first < len(widths) and sum(widths[first:]) + (_STEP_PADDING + Space.L if first else 0) > room:
            first += 1
        return first

    def _rebuild(self) -> None:
        discard(*self._made)
        first = self._first_shown = self._first_that_fits()
        self.buttons = [
            quiet_button(self._shortened(name), partial(self.chosen.emit, place))
            for name, place in self._steps[first:]
        ]
        if first:
            self.buttons.insert(0, self._earlier_steps(self._steps[:first]))
        self._made = [part for step in self.buttons for part in (step, IconLabel("chevron-right", 14))]
        for position, part in enumerate(self._made):
            self._row.insertWidget(position, part)

    def _earlier_steps(self, steps: Sequence[tuple[str, Place]]) -> QPushButton:
        more = quiet_button("…")
        more.setAccessibleName(self.tr("Earlier steps"))
        menu = QMenu(more)
        for name, place in steps:
            menu.addAction(plain_caption(name), partial(self.chosen.emit, place))
        more.clicked.connect(lambda: menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        return more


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
