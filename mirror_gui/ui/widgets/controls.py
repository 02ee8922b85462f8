"""Buttons and labels. Their text stays text: Qt would take a title such as "<img src=...>" for markup."""

import html
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QPushButton, QTabBar, QToolButton, QToolTip, QWidget

from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import set_role

OnClick = Callable[[], object]
LabelRole = Literal["body", "title", "heading", "strong", "caption", "muted"]


def button(text: str, on_click: OnClick | None = None, icon_name: str = "") -> QPushButton:
    return _push_button(text, on_click, icon_name, "plain", "text")


def primary_button(text: str, on_click: OnClick | None = None, icon_name: str = "") -> QPushButton:
    """The one prominent button of a screen. In a dialog, Enter presses it."""
    made = _push_button(text, on_click, icon_name, "primary", "on_accent")
    made.setDefault(True)
    return made


def quiet_button(text: str, on_click: OnClick | None = None, icon_name: str = "") -> QPushButton:
    """A button that looks like a link."""
    made = _push_button(text, on_click, icon_name, "quiet", "accent")
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def icon_button(icon_name: str, name: str, on_click: OnClick | None = None) -> QToolButton:
    """A button with only a well-known sign, such as zoom. `name` is its tooltip and accessible name."""
    made = QToolButton()
    made.setIcon(icon(icon_name, "text"))
    made.setIconSize(QSize(18, 18))
    made.setToolTip(plain_tooltip(name))
    made.setAccessibleName(name)
    _connect(made, on_click)
    return made


def segments(name: str, *captions: str) -> QTabBar:
    """A row of switches between views of one thing. `name` is what a screen reader says."""
    bar = QTabBar()
    set_role(bar, "segments")
    bar.setAccessibleName(name)
    bar.setExpanding(False)
    bar.setUsesScrollButtons(False)
    for caption in captions:
        bar.addTab(caption)
    return bar


def plain_tooltip(text: str) -> str:
    """Escapes text for a tooltip, which has no plain-text switch. The tray's is plain already."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def plain_caption(text: str) -> str:
    """Escapes text for a button, tab or menu item, where "&" would mark a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    """Plain text. A screen has one "title"; "heading" names a part of it, and "caption" is over a list."""

    def __init__(
        self, text: str = "", role: LabelRole = "body", *, wrap: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def minimumSizeHint(self) -> QSize:
        hint = super().minimumSizeHint()
        if self.wordWrap():  # A long address has nowhere to break, and must not widen the window.
            hint.setWidth(min(hint.width(), 20 * self.fontMetrics().averageCharWidth()))
        return hint


class ElidedLabel(Label):
    """One line that shortens with "…" and then shows all of it as a tooltip. Use `middle` for paths."""

    def __init__(self, text: str = "", role: LabelRole = "body", *, middle: bool = False) -> None:
        super().__init__(text, role)
        self._mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight

    def shown_text(self) -> str:
        return self.fontMetrics().elidedText(
            self.text().replace("\n", " "), self._mode, self.contentsRect().width()
        )

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width() + 2, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), int(self.alignment()), self.shown_text())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip() and self.shown_text() != self.text():
            QToolTip.showText(event.globalPos(), plain_tooltip(self.text()), self)
            return True
        return super().event(event)


class IconLabel(QWidget):
    """An icon by itself. Unlike a pixmap in a QLabel, it follows the theme and the screen's scale."""

    def __init__(self, name: str, side: int = 18, tone: str = "") -> None:
        super().__init__()
        self._icon = icon(name, tone)
        self.setFixedSize(side, side)

    def set_icon(self, name: str, tone: str = "") -> None:
        self._icon = icon(name, tone)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


def _push_button(text: str, on_click: OnClick | None, icon_name: str, role: str, tone: str) -> QPushButton:
    made = QPushButton(plain_caption(text))
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # The focus ring is for the keyboard; a click leaves none.
    if icon_name:
        made.setIcon(icon(icon_name, tone))
        made.setIconSize(QSize(20, 16))
    _connect(made, on_click)
    return made


def _connect(made: QAbstractButton, on_click: OnClick | None) -> None:
    if on_click:
        made.clicked.connect(lambda: on_click())  # Qt would pass "checked" to an optional parameter.
