"""Right-click menus."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QMenu

from mirror_gui.ui.icons import icon
from mirror_gui.ui.widgets.controls import OnClick, plain_caption
from mirror_gui.ui.wording import tr

_MOST_COLUMNS = 10  # a list's model does not tell


class Entry(NamedTuple):
    words: str
    on_click: OnClick
    icon_name: str = ""


def add_entries(menu: QMenu, entries: Sequence[Entry]) -> None:
    for each in entries:
        action = menu.addAction(plain_caption(each.words), partial(_call, each))
        if each.icon_name:
            action.setIcon(icon(each.icon_name))


def _call(entry: Entry, *_: object) -> None:
    entry.on_click()


def offer_menu(view: QAbstractItemView, entries_for: Callable[[QModelIndex], Sequence[Entry]]) -> None:
    """Gives each row of a list a menu, for the mouse and the menu key. Every row can be copied as text."""

    def show(point: QPoint) -> None:
        index = view.indexAt(point) if view.indexAt(point).isValid() else view.currentIndex()
        if not (index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEnabled):
            return
        cells = (index.siblingAtColumn(each).data() for each in range(_MOST_COLUMNS))
        text = "\t".join(str(each) for each in cells if each)
        menu = QMenu(view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_entries(menu, entries_for(index))
        menu.addSeparator()
        add_entries(menu, [Entry(tr("Copy text"), lambda: QGuiApplication.clipboard().setText(text), "copy")])
        menu.popup(view.viewport().mapToGlobal(point))

    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(show)
