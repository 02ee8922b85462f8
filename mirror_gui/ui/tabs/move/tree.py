"""The folder tree. It only reports what was dropped where; the plan decides what follows."""

import json
from collections.abc import Sequence

from PySide6.QtCore import QMimeData, QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from mirror_gui.app.plan_outline import Outline, moves_into, outermost
from mirror_gui.links.media import media_type_for
from mirror_gui.links.paths import ancestors_of, name_of, parent_of
from mirror_gui.ui.icons import icon, icon_for
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.controls import plain_tooltip
from mirror_gui.ui.wording import tr

PATHS_TYPE = "application/x-site-mirror-paths"
ROWS_AT_ONCE = 500
_PATH = Qt.ItemDataRole.UserRole
_OPEN_AFTER_MS = 700


class FolderTree(QTreeWidget):
    """A site's folders and files. Rows are made when a folder is opened, a part at a time."""

    moves_dropped = Signal(object)

    def __init__(self, name: str, *, folders_only: bool = False) -> None:
        super().__init__()
        self.outline: Outline | None = None
        self._folders_only = folders_only
        self._top_name = ""
        self._search = ""
        self._matches: Sequence[str] = ()
        self._items: dict[str, QTreeWidgetItem] = {}
        self._open = {""}
        self._drop_folder: str | None = None
        self.setAccessibleName(name)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(Space.L)
        self.setIconSize(QSize(16, 16))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        if not folders_only:
            self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
            self.setDragDropMode(QTreeWidget.DragDropMode.DragDrop)
            self.setDropIndicatorShown(False)
            self.setAutoExpandDelay(_OPEN_AFTER_MS)
        self.itemExpanded.connect(self._opened)
        self.itemCollapsed.connect(lambda item: self._open.discard(item.data(0, _PATH)))
        self.itemClicked.connect(self._show_more)
        self.itemActivated.connect(self._show_more)
        self.ensurePolished()

    def set_outline(self, outline: Outline, top_name: str) -> None:
        """Shows another outline. What was open, selected and in view stays so."""
        if (outline, top_name) == (self.outline, self._top_name):
            return
        self.outline, self._top_name = outline, top_name
        selected, scrolled = self.selected_paths(), self.verticalScrollBar().value()
        self._rebuild()
        self.select_paths(selected)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def forget(self) -> None:
        self.outline, self._open, self._items = None, {""}, {}
        self.clear()

    def set_search(self, text: str) -> None:
        """Shows only what matches, listed by whole paths."""
        selected, self._search = self.selected_paths(), text
        self._rebuild()
        self.select_paths(selected)

    def selected_paths(self) -> list[str]:
        paths = (item.data(0, _PATH) for item in self.selectedItems())
        return [path for path in paths if path is not None]

    def select_paths(self, paths: Sequence[str]) -> None:
        items = [item for item in map(self.item_for, paths) if item]
        if items:
            self.setCurrentItem(items[0])
            with QSignalBlocker(self):
                self.clearSelection()
                for item in items:
                    item.setSelected(True)
            self.itemSelectionChanged.emit()
            self.scrollToItem(items[0])

    def item_for(self, path: str) -> QTreeWidgetItem | None:
        """Finds a path's row, and opens the folders on the way to it."""
        if self.outline and path in self.outline.tree and not self._search:
            for each in (*reversed([*ancestors_of(path)]), path):
                if each and (folder := self._items.get(parent_of(each))):
                    folder.setExpanded(True)
                    while each not in self._items and self._fill(folder):
                        pass
        return self._items.get(path)

    def dragged(self) -> QMimeData:
        data = QMimeData()
        data.setData(PATHS_TYPE, json.dumps(outermost(self.selected_paths())).encode())
        return data

    def startDrag(self, actions: Qt.DropAction) -> None:
        """Starts a drag that leaves the rows in place. Qt's own would take them away after the drop."""
        if outermost(self.selected_paths()):
            drag = QDrag(self)
            drag.setMimeData(self.dragged())
            drag.setPixmap(self.selectedItems()[0].icon(0).pixmap(Space.XL))
            drag.exec(Qt.DropAction.MoveAction)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(PATHS_TYPE))
        if event.isAccepted():
            self.setState(QTreeWidget.State.DraggingState)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # It scrolls near the edges, and opens the folder under the pointer.
        folder = self._folder_at(event.position().toPoint())
        is_a_move = bool(moves_into(self._paths_in(event.mimeData()), folder))
        event.setDropAction(Qt.DropAction.MoveAction)
        event.setAccepted(is_a_move)
        self._mark_drop(folder if is_a_move else None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._mark_drop(None)

    def dropEvent(self, event: QDropEvent) -> None:
        moves = moves_into(self._paths_in(event.mimeData()), self._folder_at(event.position().toPoint()))
        self.dragLeaveEvent(QDragLeaveEvent())
        event.setAccepted(bool(moves))
        if moves:
            self.moves_dropped.emit(moves)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._drop_folder in self._items:
            place = self.visualItemRect(self._items[self._drop_folder])
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(colours().accent), 2))
                painter.drawRoundedRect(place.adjusted(1, 1, -1, -1), 6, 6)

    def _mark_drop(self, folder: str | None) -> None:
        self._drop_folder = folder
        self.viewport().update()

    def _paths_in(self, data: QMimeData) -> list[str]:
        paths = json.loads(bytes(data.data(PATHS_TYPE).data()) or b"[]")
        return [path for path in paths if self.outline and path in self.outline.tree]

    def _folder_at(self, point: QPoint) -> str:
        """The folder that a drop at this point means: a file's own, or below the rows the top."""
        item = self.itemAt(point)
        if item is None or self.outline is None:
            return ""
        path: str = item.data(0, _PATH) or (item.parent() or item).data(0, _PATH)
        return path if path in self.outline.tree.folders else parent_of(path)

    def _rebuild(self) -> None:
        self._items = {}
        self.clear()
        if self.outline:
            self._matches = self.outline.matching(self._search) if self._search else ()
            top = self._items[""] = QTreeWidgetItem(self, [self._top_name])
            top.setData(0, _PATH, "")
            top.setIcon(0, icon("globe", "accent"))
            if self._search and not self._paths_under(""):
                top.setText(0, self.tr("Nothing matches"))
            self._fill(top)
            top.setExpanded(True)

    def _opened(self, item: QTreeWidgetItem) -> None:
        self._open.add(item.data(0, _PATH))
        if not item.childCount():
            self._fill(item)

    def _show_more(self, item: QTreeWidgetItem) -> None:
        if item.data(0, _PATH) is None and (folder := item.parent()):
            self._fill(folder)

    def _paths_under(self, folder: str) -> Sequence[str]:
        assert self.outline
        paths = (() if folder else self._matches) if self._search else self.outline.children.get(folder, ())
        return [path for path in paths if path in self.outline.tree.folders] if self._folders_only else paths

    def _fill(self, folder: QTreeWidgetItem) -> bool:
        """Adds the folder's next rows, before the one that offers more. False if it had all of them."""
        paths = self._paths_under(folder.data(0, _PATH))
        more = folder.child(folder.childCount() - 1)
        if more and (more.isHidden() or more.data(0, _PATH) is not None):
            return False
        shown = folder.childCount() - bool(more)
        added = paths[shown : shown + ROWS_AT_ONCE]
        folder.insertChildren(shown, [self._item(path) for path in added])
        left = len(paths) - shown - len(added)
        if left or more:
            more = more or QTreeWidgetItem(folder)
            more.setText(0, self.tr("Show more ({left:,} left)").format(left=left))
            more.setIcon(0, icon("more", "accent"))
            more.setHidden(not left)
        for path in self._open.intersection(added):
            self._items[path].setExpanded(True)
        return bool(added)

    def _item(self, path: str) -> QTreeWidgetItem:
        assert self.outline
        item = self._items[path] = QTreeWidgetItem([path if self._search else name_of(path)])
        item.setData(0, _PATH, path)
        is_folder = path in self.outline.tree.folders
        if is_folder and self._paths_under(path):
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        mark, remark = _mark_for(self.outline, path)
        if mark:
            font = self.font()
            font.setBold(True)
            item.setFont(0, font)
            item.setIcon(0, icon(mark))
            item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, remark)
        else:
            item.setIcon(0, icon("folder", "accent") if is_folder else icon(icon_for(media_type_for(path))))
        item.setToolTip(0, plain_tooltip(f"{path}\n{remark}".strip()))
        return item


def _mark_for(outline: Outline, path: str) -> tuple[str, str]:
    """An icon and what it means, for what the plan changes or must not change."""
    if path not in outline.origins:
        return "new", tr("New folder, made when a plan that moves something into it is applied")
    if outline.was_moved(path):
        return "moved", tr("Moves here from {origin}").format(origin=outline.origins[path])
    return ("lock", tr("Locked as a permanent address")) if outline.is_locked(path) else ("", "")
