"""Text with words struck out and underlined. It is built piece by piece, so nothing is ever read as HTML."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextBrowser

from mirror_gui.ui.theme import Space, colours

Style = Literal["plain", "muted", "added", "removed"]


class MarkedText(QTextBrowser):
    """Subclasses implement `write` with `paragraph`, `words` and `action`, and call `redraw`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._actions: list[Callable[[], object]] = []
        self._cursor = QTextCursor(self.document())
        self._drawn_in = colours()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(Space.S)
        self.anchorClicked.connect(self._act)

    def write(self) -> None:
        raise NotImplementedError

    def redraw(self, keep_place: bool = False) -> None:
        place = self.verticalScrollBar().value() if keep_place else 0
        self._actions, self._drawn_in = [], colours()
        self.clear()
        self._cursor = QTextCursor(self.document())
        self._cursor.beginEditBlock()
        self.write()
        self._cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        if place:
            self.document().documentLayout().documentSize()  # lays it all out, so that the place exists
            self.verticalScrollBar().setValue(place)

    def paragraph(self, gap: int = Space.S) -> None:
        shape = QTextBlockFormat()
        shape.setBottomMargin(gap)
        if self._cursor.position():
            self._cursor.insertBlock(shape, QTextCharFormat())
        else:
            self._cursor.setBlockFormat(shape)

    def words(self, text: str, style: Style = "plain") -> None:
        look = QTextCharFormat()
        look.setForeground(QColor(colours().muted if style == "muted" else colours().text))
        if style == "added":
            look.setFontUnderline(True)
            look.setBackground(QColor(colours().added_background))
        elif style == "removed":
            look.setFontStrikeOut(True)
            look.setBackground(QColor(colours().removed_background))
        self._cursor.insertText(text, look)

    def action(self, text: str, on_click: Callable[[], object]) -> None:
        look = QTextCharFormat()
        look.setAnchor(True)
        look.setAnchorHref(f"action:{len(self._actions)}")
        look.setForeground(QColor(colours().accent))
        self._actions.append(on_click)
        self._cursor.insertText(text, look)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._drawn_in is not colours():
            self.redraw(keep_place=True)

    def _act(self, link: QUrl) -> None:
        self._actions[int(link.path())]()
        self.redraw(keep_place=True)
