"""Buttons by weight. `on_click` is called with no arguments."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QAbstractButton, QPushButton, QToolButton

from mirror_gui.ui.icons import icon
from mirror_gui.ui.widgets.labels import plain_caption, plain_tooltip

OnClick = Callable[[], object]


def button(text: str, on_click: OnClick | None = None, icon_name: str = "") -> QPushButton:
    return _push_button(text, on_click, icon_name, "plain", "text")


def primary_button(text: str, on_click: OnClick | None = None, icon_name: str = "") -> QPushButton:
    """The one prominent button of a screen. In a dialog, Enter presses it."""
    made = _push_button(text, on_click, icon_name, "primary", "on_accent")
    made.setDefault(True)
    return made


def quiet_button(text: str, on_click: OnClick | None = None, icon_name: str = "") -> QPushButton:
    """Looks like a link."""
    made = _push_button(text, on_click, icon_name, "quiet", "accent")
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def icon_button(icon_name: str, name: str, on_click: OnClick | None = None) -> QToolButton:
    """Only for signs that everyone knows, such as zoom. `name` is its tooltip and accessible name."""
    made = QToolButton()
    made.setIcon(icon(icon_name, "text"))
    made.setIconSize(QSize(18, 18))
    made.setToolTip(plain_tooltip(name))
    made.setAccessibleName(name)
    _connect(made, on_click)
    return made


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
