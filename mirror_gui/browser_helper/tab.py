"""One page, out of sight and with a profile of its own. It goes nowhere, and asks nobody anything."""

import json
import os
import shutil
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QUrl
from PySide6.QtWebEngineCore import (
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineScript,
    QWebEngineSettings,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
)
from PySide6.QtWebEngineWidgets import QWebEngineView

from mirror_gui.local_paths import without_length_limit
from mirror_gui.resources import RESOURCES
from mirror_gui.sync.browser.messages import TAB_HEADER, Answer, Call, OfferCopy, Open

_Type = QWebEngineUrlRequestInfo.ResourceType
_Setting = QWebEngineSettings.WebAttribute
# Nothing else loads. Frames and videos are fetched by the engine, once the page's markup names them.
_SORTS = {
    _Type.ResourceTypeMainFrame: "page",
    _Type.ResourceTypeScript: "script",
    _Type.ResourceTypeJson: "script",
    _Type.ResourceTypeWorker: "worker",
    _Type.ResourceTypeXhr: "data",
    _Type.ResourceTypeImage: "picture",
    _Type.ResourceTypeStylesheet: "other",
    _Type.ResourceTypeFontResource: "other",
    _Type.ResourceTypeSubResource: "other",
}
_SWITCHED_OFF = (
    _Setting.JavascriptCanOpenWindows,
    _Setting.ErrorPageEnabled,
    _Setting.PdfViewerEnabled,
    _Setting.AutoLoadIconsForPage,
)
_SCRIPTS = ("runtime/search-box", "browser/watching", "browser/snapshot", "browser/controls", "browser/visit")
_SIZE = (1280, 800)


def _address(url: QUrl) -> str:
    return bytes(url.toEncoded().data()).decode()


@cache
def _source() -> str:
    return "".join((RESOURCES / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)


class _LiveRequests(QWebEngineUrlRequestInterceptor):
    """Marks each request as this tab's, for the proxy."""

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._name = name

    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        scheme, sort = info.requestUrl().scheme(), _SORTS.get(info.resourceType())
        if sort and scheme in ("http", "https"):
            info.setHttpHeader(TAB_HEADER.encode(), f"{self._name} {sort}".encode())
        elif scheme not in ("data", "blob"):
            info.block(True)


class _CopyRequests(QWebEngineUrlRequestInterceptor):
    """Lets a page on the disk have the copy's files and nothing else."""

    def __init__(self, copy: OfferCopy, refused: list[str], parent: QObject) -> None:
        super().__init__(parent)
        self._copy, self._refused = copy, refused

    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        url, sort = info.requestUrl(), _SORTS.get(info.resourceType())
        # Qt would let a page fetch from the disk too. The reader's browser does not.
        may_load = sort not in (None, "data", "worker")
        if url.scheme() in ("data", "blob") or (may_load and self._provide(Path(url.toLocalFile()))):
            return
        info.block(True)
        if sort:
            self._refused.append(_address(url))

    def _provide(self, file: Path) -> bool:
        with suppress(ValueError, KeyError, OSError):
            stored = self._copy.files[file.relative_to(self._copy.folder).as_posix()]
            if not (file := without_length_limit(file)).exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(stored, file)
            return True
        return False


class Tab(QWebEnginePage):
    def __init__(
        self, order: Open, user_agent: str, copy: OfferCopy | None, answer: Callable[[Answer], None]
    ):
        self.view = QWebEngineView()
        # Children are deleted in order, and a profile must outlive its page.
        keeper = QObject(self.view)
        profile = QWebEngineProfile(self.view)  # off the record
        super().__init__(profile, keeper)
        self._answer, self._mark = answer, order.tab[:8]
        self._asked = order.number  # the order that has yet to be answered
        self._has_started = False
        self._led_to: list[str] = []
        self._refused: list[str] = []
        is_copy = copy and order.url.startswith("file:")
        self._requests = (
            _CopyRequests(copy, self._refused, profile)
            if copy and is_copy
            else _LiveRequests(order.tab, profile)
        )
        profile.setUrlRequestInterceptor(self._requests)
        profile.setHttpUserAgent(user_agent)
        for setting in _SWITCHED_OFF:
            self.settings().setAttribute(setting, False)
        self.settings().setUnknownUrlSchemePolicy(
            QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes
        )
        script = QWebEngineScript()
        script.setSourceCode(f"(() => {{ const OPENED = {json.dumps(self._awaited())};\n{_source()} }})()")
        script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
        script.setWorldId(QWebEngineScript.ScriptWorldId.MainWorld)
        self.scripts().insert(script)
        self.renderProcessTerminated.connect(self._lost)
        self.view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.view.resize(*_SIZE)
        self.view.setPage(self)
        self.view.show()
        self.load(QUrl.fromEncoded(order.url.encode()))

    def call(self, order: Call) -> None:
        self._asked = order.number
        if not self.renderProcessPid():
            self._lost()
        self.runJavaScript(
            f"siteMirrorVisit(...{json.dumps([self._awaited(), order.name, order.arguments])})", 0
        )

    def close(self) -> None:
        if self._asked and (process := self.renderProcessPid()):  # it hangs, and would go on spinning
            with suppress(OSError):
                os.kill(process, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._asked = 0
        self.view.deleteLater()

    def _awaited(self) -> str:
        return f"{self._mark} {self._asked} "

    def _lost(self, *_: object) -> None:
        if self._asked:
            self._answer(Answer(self._asked, is_lost=True))
        self._asked = 0

    def javaScriptConsoleMessage(self, _level: object, message: str, *_: object) -> None:
        """Takes the answer to a call. A page may print anything, secrets too, so nothing reaches the log."""
        if self._asked and message.startswith(mark := self._awaited()):
            self._answer(Answer(self._asked, message.removeprefix(mark), False, self._led_to, self._refused))
            self._asked = 0
            self._led_to.clear()
            self._refused.clear()

    def acceptNavigationRequest(
        self, url: QUrl | str, kind: QWebEnginePage.NavigationType, is_main: bool
    ) -> bool:
        if not is_main:
            return QUrl(url).scheme() in ("about", "data", "blob")
        is_first, self._has_started = not self._has_started, True
        kinds = self.NavigationType
        if not is_first and kind not in (kinds.NavigationTypeFormSubmitted, kinds.NavigationTypeReload):
            self._led_to.append(_address(QUrl(url)))
        return is_first

    def javaScriptAlert(self, *_: object) -> None:
        return

    def javaScriptConfirm(self, *_: object) -> bool:
        return False

    def javaScriptPrompt(self, *_: object) -> tuple[bool, str]:
        return False, ""

    def chooseFiles(self, *_: object) -> list[str]:
        return []
