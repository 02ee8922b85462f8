"""The guide, and the rest of the manual, in a window."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QUrl
from PySide6.QtGui import QKeySequence, QShortcut, QTextBlock, QTextCursor
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from mirror_gui.app.manual import manual_folder
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import button
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import STRETCH, column, row
from mirror_gui.ui.workspace import Workspace

_PICTURE_WIDTH = 640


class GuideWindow(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.setWindowTitle(self.tr("Guide"))
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName(self.tr("Guide"))
        self.text.document().setDocumentMargin(Space.XL)
        self.search = SearchField(self.tr("Find on this page"))
        self.back_button = button(self.tr("Back"), self.text.backward, "back")
        self.back_button.setEnabled(False)
        self.back_button.setAutoDefault(False)
        self.setLayout(column(row(self.back_button, STRETCH, self.search), self.text, margin=Space.M))
        self.resize(_PICTURE_WIDTH + 3 * Space.XXL, int(0.85 * self.screen().availableSize().height()))
        self.text.backwardAvailable.connect(self.back_button.setEnabled)
        self.text.sourceChanged.connect(self._dress)
        self.text.anchorClicked.connect(self.follow)
        self.search.searched.connect(self._find)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.text.setSource(QUrl.fromLocalFile(manual_folder() / "guide.md"))

    def follow(self, link: QUrl) -> None:
        url = self.text.source().resolved(link)
        if not url.isLocalFile():
            self._workspace.open_url(url.toString())
        elif (manual_folder() / url.fileName()).is_file():
            self.text.setSource(QUrl.fromLocalFile(manual_folder() / url.fileName()))
            for block in self._blocks():
                anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
                if block.blockFormat().headingLevel() and anchor == url.fragment():
                    top = self.text.document().documentLayout().blockBoundingRect(block).top()
                    self.text.verticalScrollBar().setValue(int(top))

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.text.document().begin()
        while block.isValid():
            yield block
            block = block.next()

    def _dress(self) -> None:
        """Spaces the headings and fits the pictures, which Markdown cannot say."""
        for block in self._blocks():
            cursor, shape = QTextCursor(block), block.blockFormat()
            if shape.headingLevel() > 1:
                shape.setTopMargin(Space.XL)
                cursor.setBlockFormat(shape)
            for each in block.textFormats():
                if each.format.isImageFormat():
                    picture = each.format.toImageFormat()
                    picture.setWidth(_PICTURE_WIDTH)
                    cursor.setPosition(block.position() + each.start)
                    cursor.setPosition(cursor.position() + each.length, QTextCursor.MoveMode.KeepAnchor)
                    cursor.setCharFormat(picture)

    def _find(self, words: str) -> None:
        if words and not self.text.find(words):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(words)
