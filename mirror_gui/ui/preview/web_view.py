"""A browser that can reach nothing but one stored version of a copy, and runs none of its scripts.

Importing this module loads WebEngine; call `prepare_engine` before making a view.
"""

import json

from PySide6.QtCore import QBuffer, QFile, QIODevice, QObject, Qt, QUrl, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWebEngineCore import (
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineScript,
    QWebEngineSettings,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
    QWebEngineUrlRequestJob,
    QWebEngineUrlSchemeHandler,
)
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from mirror_gui.app.previews import Drawable, drawable
from mirror_gui.errors import MirrorError
from mirror_gui.model.edits import Edit
from mirror_gui.model.files import FileRecord
from mirror_gui.resources import RESOURCES
from mirror_gui.ui.preview.engine import SCHEME

_LAYOUT_WIDTH = 860  # narrower than this, the page is scaled down instead of squeezed
_LEAST_ZOOM = 0.5
_Setting = QWebEngineSettings.WebAttribute
_SWITCHED_OFF = (
    _Setting.JavascriptEnabled,
    _Setting.PluginsEnabled,
    _Setting.PdfViewerEnabled,
    _Setting.DnsPrefetchEnabled,
    _Setting.AutoLoadIconsForPage,
    _Setting.ErrorPageEnabled,
    _Setting.FocusOnNavigationEnabled,
    _Setting.NavigateOnDropEnabled,
    _Setting.LocalStorageEnabled,
)


class _StoreHandler(QWebEngineUrlSchemeHandler):
    page: Drawable | None = None
    host = ""

    def requestStarted(self, job: QWebEngineUrlRequestJob) -> None:
        url = job.requestUrl()
        page = self.page if url.host() == self.host else None
        record = (
            page.copy.files.get(url.path(QUrl.ComponentFormattingOption.FullyDecoded)[1:]) if page else None
        )
        body = _body_of(page, record, job) if page and record else None
        if record and body and body.open(QIODevice.OpenModeFlag.ReadOnly):
            job.reply(record.media_type.encode(), body)
        else:
            job.fail(QWebEngineUrlRequestJob.Error.UrlNotFound)


def _body_of(page: Drawable, record: FileRecord, job: QObject) -> QIODevice | None:
    if not record.is_page:
        stored = page.copy.file(record)
        return QFile(str(stored), job) if stored else None
    body = QBuffer(job)
    try:
        body.setData(page.data if record.path == page.path else drawable(page.copy, record.path).data)
    except MirrorError:
        return None
    return body


class _NoNetwork(QWebEngineUrlRequestInterceptor):
    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        if info.requestUrl().scheme() not in (SCHEME, "data"):
            info.block(True)


class _StillPage(QWebEnginePage):
    """A page that cannot navigate, so that the preview stays that of the selected change."""

    def acceptNavigationRequest(
        self, url: QUrl | str, kind: QWebEnginePage.NavigationType, is_main_frame: bool
    ) -> bool:
        if not is_main_frame:
            return QUrl(url).scheme() in (SCHEME, "data", "about")
        return kind == QWebEnginePage.NavigationType.NavigationTypeTyped

    def javaScriptConsoleMessage(self, *_: object) -> None:
        """Drops the message, which is about a stranger's page."""


class CopyView(QWebEngineView):
    stopped = Signal()  # the process that draws the page has died
    marked = Signal(bool)  # whether the edit can be seen

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        # Children are deleted in order, and a profile must outlive its page.
        keeper = QObject(self)
        profile = QWebEngineProfile(self)  # with no name, it keeps nothing on disk
        self._handler = _StoreHandler(self)
        self._shown = 0
        self._edit: Edit | None = None
        profile.installUrlSchemeHandler(SCHEME.encode(), self._handler)
        self._no_network = _NoNetwork(self)  # the profile does not keep it alive
        profile.setUrlRequestInterceptor(self._no_network)
        for setting in _SWITCHED_OFF:
            profile.settings().setAttribute(setting, False)
        profile.settings().setUnknownUrlSchemePolicy(
            QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes
        )
        self.setPage(_StillPage(profile, keeper))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAccessibleName(self.tr("The page itself"))
        self.renderProcessTerminated.connect(self._ended)
        self.loadFinished.connect(self._fit)
        self.loadFinished.connect(self._mark)

    def show_page(self, page: Drawable, edit: Edit | None) -> None:
        self._edit = edit
        self._shown += 1  # under a new host, nothing is taken from another version's cache
        self._handler.page, self._handler.host = page, f"view{self._shown}"
        url = QUrl(f"{SCHEME}://{self._handler.host}")
        url.setPath(f"/{page.path}", QUrl.ParsingMode.DecodedMode)
        self.load(url)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _mark(self, is_loaded: bool) -> None:
        """Runs our own script, in a world that the page's switched-off ones have no part in."""
        if is_loaded and self._edit and self.url().host() == self._handler.host:
            edit, self._edit = self._edit, None
            spot = edit.spots[0]
            values = {
                "removed": edit.removed,
                "added": edit.added,
                "before": spot.before,
                "after": spot.after,
            }
            source = (RESOURCES / "browser" / "mark-edit.js").read_text("utf-8")
            call = f"({source})({json.dumps(values | {'picture': spot.picture})})"
            world = QWebEngineScript.ScriptWorldId.ApplicationWorld
            self.page().runJavaScript(call, world, self._marked)

    def _marked(self, is_seen: object) -> None:
        if isValid(self):
            self.marked.emit(bool(is_seen))

    def _fit(self) -> None:
        self.setZoomFactor(min(1, max(_LEAST_ZOOM, self.width() / _LAYOUT_WIDTH)))

    def _ended(self, status: QWebEnginePage.RenderProcessTerminationStatus) -> None:
        if status != QWebEnginePage.RenderProcessTerminationStatus.NormalTerminationStatus:
            self.stopped.emit()
