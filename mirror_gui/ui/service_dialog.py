"""What the dialogs that talk to Dropbox or a bucket have in common."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.dialogs import show_error
from mirror_gui.ui.widgets.forms import scrolling
from mirror_gui.ui.widgets.layouts import STRETCH, column
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.wording import remedy_words
from mirror_gui.ui.workspace import Workspace

WIDTH_IN_LINES = 34
_TITLE_BAR = 40


class ServiceDialog(QDialog):
    """Steps in a column of fixed width, and a banner for how they went. Closing it stops its work."""

    def __init__(self, workspace: Workspace, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.banner = Banner()
        self.box = QDialogButtonBox()
        self.box.rejected.connect(self.reject)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def step(self, words: str, *parts: QWidget | QLayout) -> QLayout:
        return column(Label(words, "strong", wrap=True), *parts, spacing=Space.S)

    def lay_out(self, title: str, *parts: QWidget | QLayout) -> None:
        self.setWindowTitle(title)
        heading = Label(title, "heading", wrap=True)
        self._scroller = scrolling(column(heading, *parts, STRETCH, spacing=Space.L))
        self.setLayout(column(self._scroller, self.box, spacing=Space.L, margin=Space.XL))
        self.setFixedWidth(WIDTH_IN_LINES * self.fontMetrics().height() + 2 * Space.XL)
        self._steps = cast(QWidget, self._scroller.widget())
        self._wanted_height = 0
        for watched in (self._steps, *self.findChildren(Banner)):
            watched.installEventFilter(self)

    def setVisible(self, visible: bool) -> None:
        if visible:
            self._fit()
        super().setVisible(visible)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, Banner):
            if event.type() in (QEvent.Type.Show, QEvent.Type.Resize):  # Once it is laid out.
                QTimer.singleShot(0, self, lambda: self._scroller.ensureWidgetVisible(watched))
        elif event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().eventFilter(watched, event)

    def _fit(self) -> None:
        """Grows and shrinks with the steps, as far as the screen allows. Beyond that they scroll."""
        self.ensurePolished()
        around = self.box.sizeHint().height() + Space.L + 2 * Space.XL + 2 * self._scroller.frameWidth()
        # With room for the scroll bar, which otherwise wraps a line and so keeps itself needed.
        width = self.width() - 2 * Space.XL - self._scroller.verticalScrollBar().sizeHint().width()
        wanted = self._steps.heightForWidth(width) + around
        if wanted != self._wanted_height:
            self._wanted_height = wanted
            self.resize(self.width(), min(wanted, self.screen().availableGeometry().height() - _TITLE_BAR))

    def tell_of(self, error: Exception, banner: Banner) -> None:
        if isinstance(error, MirrorError) and error.remedy is Remedy.PROXY_SIGN_IN:
            banner.tell(
                "warning", error.headline, [(remedy_words(error.remedy), self._sign_in_to_proxy)], "lock"
            )
        elif isinstance(error, MirrorError):
            banner.tell("warning", str(error))
        else:
            banner.hide()
            show_error(self, error)

    def _sign_in_to_proxy(self) -> None:
        from mirror_gui.ui.proxy_dialog import ProxySignInDialog

        ProxySignInDialog(self.workspace, self).open()

    def done(self, result: int) -> None:
        self.workspace.drop_query(self)
        super().done(result)
