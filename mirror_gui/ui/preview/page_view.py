"""The page itself, as a browser draws it. The browser is loaded when the first page is asked for."""

import logging
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame

from mirror_gui.app.previews import Drawable
from mirror_gui.errors import MirrorError
from mirror_gui.model.edits import Edit
from mirror_gui.ui.preview.engine import prepare_engine
from mirror_gui.ui.widgets.layouts import column

if TYPE_CHECKING:
    from mirror_gui.ui.preview.web_view import CopyView

log = logging.getLogger(__name__)


class PageView(QFrame):
    failed = Signal(object)  # a MirrorError
    marked = Signal(bool)  # whether the edit can be seen

    def __init__(self) -> None:
        super().__init__()
        self.browser: CopyView | None = None
        self._layout = column(margin=3)
        self.setProperty("role", "card")
        self.setLayout(self._layout)

    def show_page(self, page: Drawable, edit: Edit | None = None) -> None:
        try:
            self.browser = self.browser or self._start_browser()
        except ImportError as error:
            log.warning("Qt WebEngine could not be loaded: %s", error)
            self._fail(self.tr("Pages cannot be drawn on this computer."))
            return
        self.browser.show_page(page, edit)

    def _start_browser(self) -> "CopyView":
        prepare_engine()
        from mirror_gui.ui.preview.web_view import CopyView

        # Without a native window of its own, Qt would close and reopen the main window to draw with the GPU.
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
        self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        browser = CopyView(self)
        browser.stopped.connect(lambda: self._fail(self.tr("This page could not be drawn.")))
        browser.marked.connect(self.marked)
        self._layout.addWidget(browser)
        self.window().windowHandle().installEventFilter(self)
        return browser

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Repaints what a closed dialog uncovers. Beside the browser, Qt on X11 leaves that undone."""
        if event.type() == QEvent.Type.Expose:
            self.window().update()
        return False

    def _fail(self, headline: str) -> None:
        advice = self.tr("You can still read its wording here, or open the copy in your browser.")
        self.failed.emit(MirrorError(headline, advice))
