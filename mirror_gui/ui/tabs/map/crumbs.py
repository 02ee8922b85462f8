"""The way from the whole site down to what the map shows."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from mirror_gui.app.map.views import Place
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, IconLabel, plain_caption, quiet_button
from mirror_gui.ui.widgets.layouts import row

_WIDEST_STEP = 150
_ROOM_FOR_HERE = 190
_STEP_PADDING = 34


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
        self._row = row(spacing=2)
        self._row.addWidget(self.here, 1)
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
        for old in self._made:
            old.hide()
            old.deleteLater()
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
