"""A browser that can reach nothing but one stored version of a copy, and runs no script.

Importing this module loads WebEngine; call `prepare_engine` before making a view.
"""

from PySide6.QtCore import QFile, QIODevice, QObject, Qt, QUrl, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWebEngineCore import (
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineSettings,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
    QWebEngineUrlRequestJob,
    QWebEngineUrlSchemeHandler,
)
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QWidget

from mirror_gui.app.previews import StoredCopy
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
    copy: StoredCopy | None = None
    host = ""

    def requestStarted(self, job: QWebEngineUrlRequestJob) -> None:
        url = job.requestUrl()
        path = url.path(QUrl.ComponentFormattingOption.FullyDecoded)[1:]
        record = self.copy.files.get(path) if self.copy and url.host() == self.host else None
        stored = self.copy.file(record) if self.copy and record else None
        if record and stored and (file := QFile(str(stored), job)).open(QIODevice.OpenModeFlag.ReadOnly):
            job.reply(record.media_type.encode(), file)
        else:
            job.fail(QWebEngineUrlRequestJob.Error.UrlNotFound)


class _NoNetwork(QWebEngineUrlRequestInterceptor):
    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        if info.requestUrl().scheme() not in (SCHEME, "data"):
            info.block(True)


class _StillPage(QWebEnginePage):
    """Stays where it was sent: a preview that wandered would no longer be of the selected change."""

    def acceptNavigationRequest(
        self, url: QUrl | str, kind: QWebEnginePage.NavigationType, is_main_frame: bool
    ) -> bool:
        if not is_main_frame:
            return QUrl(url).scheme() in (SCHEME, "data", "about")
        return kind == QWebEnginePage.NavigationType.NavigationTypeTyped

    def javaScriptConsoleMessage(self, *_: object) -> None:
        """Silent: it is about a stranger's page."""


class CopyView(QWebEngineView):
    stopped = Signal()  # the process that draws the page has died

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        # Children are deleted in order, and a profile must outlive its page.
        keeper = QObject(self)
        profile = QWebEngineProfile(self)  # with no name, it keeps nothing on disk
        self._handler = _StoreHandler(self)
        self._shown = 0
        profile.installUrlSchemeHandler(SCHEME.encode(), self._handler)
        profile.setUrlRequestInterceptor(_NoNetwork(self))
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

    def show_file(self, copy: StoredCopy, path: str) -> None:
        """`copy.files` should have been read already."""
        if copy is not self._handler.copy:  # under a new host, nothing is taken from another version's cache
            self._shown += 1
            self._handler.copy, self._handler.host = copy, f"version{self._shown}"
        url = QUrl(f"{SCHEME}://{self._handler.host}")
        url.setPath(f"/{path}", QUrl.ParsingMode.DecodedMode)
        self.load(url)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.setZoomFactor(min(1, max(_LEAST_ZOOM, self.width() / _LAYOUT_WIDTH)))

    def _ended(self, status: QWebEnginePage.RenderProcessTerminationStatus) -> None:
        if status != QWebEnginePage.RenderProcessTerminationStatus.NormalTerminationStatus:
            self.stopped.emit()
