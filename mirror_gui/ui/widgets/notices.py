"""Things that the window tells the user in place: a banner, an empty view, and details on request."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QPushButton, QSizePolicy, QToolButton, QWidget

from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import Space, set_role
from mirror_gui.ui.widgets.controls import IconLabel, Label, OnClick, button, plain_caption
from mirror_gui.ui.widgets.layouts import STRETCH, column, discard, row

Tone = Literal["info", "good", "warning", "bad"]
BANNERS_CHANGED = QEvent.Type(QEvent.registerEventType())  # for a window that shows one at most


class Banner(QFrame):
    """A tinted strip with an icon, a sentence and buttons. It is hidden until `tell`."""

    def __init__(self) -> None:
        super().__init__()
        self.label = Label(wrap=True, selectable=True)
        self.buttons: list[QPushButton] = []
        self._icon = IconLabel("info", 20)
        self._row = row(self._icon, Space.XS, self.label, grow=self.label)
        self._row.setContentsMargins(Space.M, Space.S, Space.S, Space.S)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def tell(
        self, tone: Tone, text: str, actions: Sequence[tuple[str, OnClick]] = (), icon_name: str = ""
    ) -> None:
        """Show this in place of what was there. Each action is a button's words and what it does."""
        set_role(self, tone, "banner")
        self._icon.set_icon(icon_name or tone, "accent" if tone == "info" else tone)
        self.label.setText(text)
        self.setAccessibleName(text)
        discard(*self.buttons)
        self.buttons = [button(words, on_click) for words, on_click in actions]
        for before, new in pairwise([self.label, *self.buttons]):
            self._row.addWidget(new)
            self.setTabOrder(before, new)  # Or Tab would reach it only after the rest of the window.
        self.show()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            QCoreApplication.postEvent(self.window(), QEvent(BANNERS_CHANGED))
        return super().event(event)


class EmptyState(QWidget):
    """Fills a view that has nothing to show: what will appear there, and how to get it."""

    def __init__(
        self, icon_name: str, headline: str, sentence: str = "", action: QPushButton | None = None
    ) -> None:
        super().__init__()
        self._icon = IconLabel(icon_name, 44)
        self.headline = Label(headline, "heading", wrap=True)
        self.sentence = Label(sentence, "muted", wrap=True)
        self.button = action
        self.headline.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(
            STRETCH,
            row(STRETCH, self._icon, STRETCH),
            Space.XS,
            self.headline,
            self.sentence,
            spacing=Space.S,
        )
        if action is not None:
            middle.addSpacing(Space.S)
            middle.addLayout(row(STRETCH, action, STRETCH))
        middle.addStretch(1)
        whole = row(STRETCH, middle, STRETCH, margin=Space.L)
        whole.setStretch(1, 4)
        self.setLayout(whole)

    def tell(self, icon_name: str, headline: str, sentence: str = "") -> None:
        self._icon.set_icon(icon_name)
        self.headline.setText(headline)
        self.sentence.setText(sentence)


class Details(QWidget):
    """Folds away a widget ("More options") or technical text ("Details"). `toggle` is its button."""

    def __init__(self, content: QWidget | str = "", title: str = "") -> None:
        super().__init__()
        self.content = _text_box(content) if isinstance(content, str) else content
        self.toggle = QToolButton()
        self.toggle.setProperty("role", "disclosure")
        self.toggle.setText(plain_caption(title or self.tr("Details")))
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setIconSize(QSize(14, 14))
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._unfold)
        self.setLayout(column(row(self.toggle, STRETCH), self.content, spacing=Space.S))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._unfold(False)

    def set_text(self, text: str) -> None:
        """Replaces the text of details that were made from text."""
        assert isinstance(self.content, QPlainTextEdit)
        self.content.setPlainText(text)

    def _unfold(self, unfolded: bool) -> None:
        self.toggle.setIcon(icon("chevron-down" if unfolded else "chevron-right"))
        self.content.setVisible(unfolded)


def _text_box(text: str) -> QPlainTextEdit:
    box = QPlainTextEdit()
    box.setPlainText(text)
    box.setReadOnly(True)
    box.setTabChangesFocus(True)
    box.setAccessibleName(box.tr("Details"))
    box.setFixedHeight(8 * box.fontMetrics().lineSpacing())
    return box
