"""The screen round the two forms."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from mirror_gui.ui.adding.forms import FolderForm, WebsiteForm
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import IconLabel, Label, quiet_button
from mirror_gui.ui.widgets.forms import scrolling
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row
from mirror_gui.ui.workspace import Workspace

_CARD_WIDTH = 600


class AddPage(QWidget):
    added = Signal(object)
    sample_wanted = Signal()
    cancelled = Signal()

    def __init__(self, workspace: Workspace, is_first: bool) -> None:
        super().__init__()
        self._workspace = workspace
        self.is_first = is_first
        self.website = WebsiteForm(workspace)
        self.folder = FolderForm(workspace)
        self._title = Label(role="title")
        self._sentence = Label(role="muted", wrap=True)
        self.sample_button = quiet_button(self.tr("Try it on a sample site"), self.sample_wanted.emit)
        self.switch_button = quiet_button("", lambda: self._show_form(is_website=self.website.isHidden()))
        self.cancel_button = quiet_button(self.tr("Cancel"), self._cancel)
        heading = row(IconLabel("app", 52), column(self._title, self._sentence, spacing=0), spacing=Space.L)
        heading.setStretch(1, 1)
        card = panel(column(self.website, self.folder, margin=Space.XL), "card")
        links = row(STRETCH, self.sample_button, self.switch_button, self.cancel_button, STRETCH)
        middle = panel(column(heading, Space.XS, card, links))
        middle.setFixedWidth(_CARD_WIDTH)
        self._scroller = scrolling(
            column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH, margin=Space.L, spacing=0)
        )
        self.setLayout(column(self._scroller))
        self.cancel_button.setVisible(not is_first)
        for form in (self.website, self.folder):
            form.added.connect(self.added)
            form.needs_seeing.connect(self._bring_into_view)
        self._show_form(is_website=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self.is_first:
            self._cancel()
        else:
            super().keyPressEvent(event)

    def _show_form(self, is_website: bool) -> None:
        shown, hidden = (self.website, self.folder) if is_website else (self.folder, self.website)
        hidden.hide()
        shown.show()
        self.setFocusProxy(shown)
        shown.setFocus()
        if is_website:
            self._title.setText(self.tr("Site Mirror") if self.is_first else self.tr("Add a site"))
            self._sentence.setText(self.tr("Keep a copy of a website that works with no internet."))
            self.switch_button.setText(self.tr("I look after a site folder instead"))
        else:
            self._title.setText(self.tr("Add a site folder"))
            self._sentence.setText(self.tr("See what links where, and move pages without breaking a link."))
            self.switch_button.setText(self.tr("I want a copy of a website instead"))

    def _bring_into_view(self, widget: QWidget) -> None:
        QTimer.singleShot(0, self, lambda: self._scroller.ensureWidgetVisible(widget))  # Once it is laid out.

    def _cancel(self) -> None:
        self._workspace.drop_query(self.website)
        self.cancelled.emit()
