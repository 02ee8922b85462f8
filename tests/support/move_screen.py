"""Drives the Move tab as a person does: by clicks, keys, drops and file dialogs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QPushButton

from mirror_gui.app.folders import add_site_folder, refresh_index
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.move.tab import MoveTab
from tests.support.window import settle

LEFT = Qt.MouseButton.LeftButton
FILES = {
    "index.html": '<p>Read <a href="news/a.html#top">the news</a>\n<a href="/news/b.html">b</a></p>',
    "news/a.html": '<a href="../index.html">home</a> <a href="b.html">b</a>',
    "news/b.html": "<p>b</p>",
    "about/team.html": '<a href="../news/a.html">a</a>',
    "spare.html": "<p>Nothing links here.</p>",
    "menu.js": 'go("/news/a.html")',
    "rates.pdf": "%PDF-1.4 trailer<</Encrypt 3 0 R>>",  # locked, so no plan can look into it
}


def write_files(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def site_folder(app, root, files=FILES, address="https://ours.test/"):
    root.mkdir()
    write_files(root, files)
    site = add_site_folder(app, root, address)
    refresh_index(app, site, Monitor())
    return site


def on_disk(root):
    return {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()}


class MoveScreen:
    def __init__(self, qtbot, workspace, site):
        self.qtbot, self.workspace, self.app, self.site = qtbot, workspace, workspace.app, site
        self.tab = MoveTab(workspace)
        self.tree, self.plan = self.tab.files.tree, self.tab.plan
        qtbot.addWidget(self.tab)
        workspace.site_changed.connect(self.tab.invalidate)
        self.tab.resize(800, 600)
        self.tab.set_site(site)
        self.tab.show()
        self.settle()

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def settle(self):
        settle(self.qtbot, self.workspace)

    def button(self, words):
        """The one that shows in the topmost dialog, or else in the tab."""
        buttons = (self.dialog or self.tab).findChildren(QPushButton)
        return next(each for each in buttons if each.isVisible() and each.text().startswith(words))

    def press(self, words):
        assert self.button(words).isEnabled()
        self.qtbot.mouseClick(self.button(words), LEFT)
        self.settle()

    def more(self, words):
        self.tab.more.aboutToShow.emit()
        action = next(each for each in self.tab.more.actions() if each.text().startswith(words))
        assert action.isEnabled() and action.isVisible()
        action.trigger()
        self.settle()

    def type(self, field, text):
        field.clear()
        self.qtbot.keyClicks(field, text)

    def key(self, widget, key, *modifiers):
        widget.activateWindow()
        widget.setFocus()
        self.qtbot.waitUntil(widget.hasFocus)
        self.qtbot.keyClick(widget, key, *modifiers)
        self.settle()

    def choose(self, path):
        assert isinstance(self.dialog, QFileDialog)
        self.dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.dialog.accept()
        self.settle()

    def click(self, path, modifiers=Qt.KeyboardModifier.NoModifier):
        self.qtbot.mouseClick(self.tree.viewport(), LEFT, modifiers, self._place(path))

    def drop_on(self, path):
        """Drags what is selected. True if the tree took it."""
        data, place = self.tree.dragged(), self._place(path)
        rest = (Qt.DropAction.MoveAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        for event in (QDragEnterEvent(place, *rest), hover := QDragMoveEvent(place, *rest)):
            QApplication.sendEvent(self.tree.viewport(), event)
        self.tree.viewport().repaint()
        QApplication.sendEvent(self.tree.viewport(), QDropEvent(place, *rest))
        self.settle()
        return hover.isAccepted()

    def drag(self, path, onto):
        self.click(path)
        return self.drop_on(onto)

    def move_news(self):
        assert self.drag("news", "about")
        self.press("Apply")

    def listed(self, title, pane=None):
        sections = (pane or self.plan).sections
        self.qtbot.mouseClick(sections.buttons[title], LEFT)
        return cells(sections.table)

    def _place(self, path):
        item = self.tree.item_for(path)
        self.tree.scrollToItem(item)
        return self.tree.visualItemRect(item).center()


def cells(table):
    return [tuple(column.text(row) for column in table.rows.columns) for row in table.rows.shown()]
