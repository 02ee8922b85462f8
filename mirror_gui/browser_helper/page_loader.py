"""Opens one page at a time, out of sight, and hands over what it shows."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import shiboken6
from PySide6.QtCore import QObject, Qt, QTimer, QUrl
from PySide6.QtNetwork import QAuthenticator
from PySide6.QtWebEngineCore import (
    QWebEngineLoadingInfo,
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineScript,
    QWebEngineSettings,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
)
from PySide6.QtWebEngineWidgets import QWebEngineView

from mirror_gui.links.addresses import is_web, origin_of
from mirror_gui.model.cookies import PlainCookie
from mirror_gui.model.site import site_from_json
from mirror_gui.resources import RESOURCES
from mirror_gui.sync.crawl.browser.messages import Order, Setup, Shown
from mirror_gui.sync.rules import FETCHED, NEEDED, Rulebook
from mirror_gui.ui.browser.cookie_store import ProfileCookies

_Type = QWebEngineUrlRequestInfo.ResourceType
_Setting = QWebEngineSettings.WebAttribute
# Frames and videos are fetched by the engine, once the page's markup names them.
_NEVER_LOADED = (
    _Type.ResourceTypeSubFrame,
    _Type.ResourceTypeMedia,
    _Type.ResourceTypeObject,
    _Type.ResourceTypePrefetch,
    _Type.ResourceTypeFavicon,
    _Type.ResourceTypePing,
    _Type.ResourceTypeCspReport,
    _Type.ResourceTypeServiceWorker,
)
_WINDOW = (1280, 900)
_POLL_MS = 40


def _address(url: QUrl) -> str:
    return bytes(url.toEncoded().data()).decode()


class _Rules(QWebEngineUrlRequestInterceptor):
    def __init__(self, rulebook: Rulebook, parent: QObject) -> None:
        super().__init__(parent)
        self._rulebook = rulebook
        self.scripts: list[str] = []  # asked for since the page was last told

    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        url, kind = _address(info.requestUrl()), info.resourceType()
        if url.startswith(("data:", "blob:", "about:")) or kind == _Type.ResourceTypeMainFrame:
            return  # the page decides where it goes
        url = "http" + url[2:] if url.startswith(("ws:", "wss:")) else url
        is_allowed = is_web(url) and self._rulebook.for_link(self._rulebook.key_of(url), NEEDED, 0) in FETCHED
        if not is_allowed or kind in _NEVER_LOADED:
            info.block(True)
        elif kind == _Type.ResourceTypeScript:
            self.scripts.append(url)


class _Page(QWebEnginePage):
    """Goes to one address and no further, and asks nobody anything."""

    has_started = False
    led_to = ""

    def acceptNavigationRequest(
        self, url: QUrl | str, kind: QWebEnginePage.NavigationType, is_main: bool
    ) -> bool:
        if not is_main:
            return True
        is_first, self.has_started = not self.has_started, True
        leaves = kind not in (
            self.NavigationType.NavigationTypeFormSubmitted,
            self.NavigationType.NavigationTypeReload,
        )
        if not is_first and leaves and is_web(address := _address(QUrl(url))):
            self.led_to = address
        return is_first

    def javaScriptAlert(self, *_: object) -> None:
        return

    def javaScriptConfirm(self, *_: object) -> bool:
        return False

    def javaScriptPrompt(self, *_: object) -> tuple[bool, str]:
        return False, ""

    def javaScriptConsoleMessage(self, *_: object) -> None:
        """A page may print anything, secrets too, so none of it reaches the log."""


class PageLoader(QObject):
    def __init__(self, setup: Setup, answer: Callable[[Shown], None]) -> None:
        super().__init__()
        self._setup, self._answer = setup, answer
        site = site_from_json(setup.site)
        self._profile = QWebEngineProfile(self)  # off the record
        self._profile.setHttpUserAgent(setup.user_agent)
        self._rules = _Rules(Rulebook(site.scope, site.rules), self)
        self._profile.setUrlRequestInterceptor(self._rules)
        for setting in (
            _Setting.JavascriptCanOpenWindows,
            _Setting.ErrorPageEnabled,
            _Setting.PdfViewerEnabled,
        ):
            self._profile.settings().setAttribute(setting, False)
        self._cookies = ProfileCookies(self._profile)
        folder = RESOURCES / "scripts"
        self._source = "".join((folder / name).read_text("utf-8") for name in ("snapshot.js", "showing.js"))
        self._view = QWebEngineView()
        self._view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._view.resize(*_WINDOW)
        self._page: _Page | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        # Chromium takes cookies only once it runs. An empty page also proves that it can run here.
        self._view.setPage(QWebEnginePage(self._profile, self._view))
        self._view.loadFinished.connect(lambda _: answer(Shown()), Qt.ConnectionType.SingleShotConnection)
        self._view.setUrl(QUrl("about:blank"))
        self._view.show()

    def show(self, order: Order) -> None:
        self._cookies.put(PlainCookie(*each) for each in order.cookies)
        self._rules.scripts.clear()
        page = self._page = _Page(self._profile, self._view)
        script = QWebEngineScript()
        until = (time.time() + order.seconds) * 1000
        script.setSourceCode(f"(() => {{{self._source}\nshow({until}, {json.dumps(order.route)});}})()")
        script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
        script.setWorldId(QWebEngineScript.ScriptWorldId.MainWorld)
        page.scripts().insert(script)
        page.authenticationRequired.connect(self._authenticate)
        page.loadingChanged.connect(partial(self._loading_changed, page))
        page.renderProcessTerminated.connect(lambda *_: self._finish(page, Shown()))
        old = self._view.page()
        self._view.setPage(page)
        if shiboken6.isValid(old):
            old.deleteLater()
        page.load(QUrl.fromEncoded(order.url.encode()))
        self._timer.start()

    def _authenticate(self, url: QUrl, authenticator: QAuthenticator) -> None:
        origin, user, password = self._setup.credentials or ("", "", "")
        if origin == origin_of(_address(url)):
            authenticator.setUser(user)
            authenticator.setPassword(password)

    def _loading_changed(self, page: _Page, info: QWebEngineLoadingInfo) -> None:
        if info.status() == QWebEngineLoadingInfo.LoadStatus.LoadFailedStatus:
            self._finish(page, Shown(led_to=page.led_to))

    def _poll(self) -> None:
        if (page := self._page) and page.led_to:
            self._finish(page, Shown(led_to=page.led_to))
        elif page:
            call = f"self.siteMirrorShown?.({json.dumps(self._rules.scripts)})"
            self._rules.scripts.clear()
            page.runJavaScript(call, 0, partial(self._received, page))

    def _received(self, page: _Page, result: object) -> None:
        if not result:
            return
        try:  # the page can tamper with it
            markup, has_router, failures = json.loads(str(result))
            failures = [(str(url), int(status)) for url, status in failures]
        except (ValueError, TypeError):
            markup, has_router, failures = "", False, []
        self._finish(page, Shown(str(markup), "", bool(has_router), failures))

    def _finish(self, page: _Page, shown: Shown) -> None:
        if page is self._page:
            self._page = None
            self._timer.stop()
            self._answer(replace(shown, cookies=self._cookies.all()))
