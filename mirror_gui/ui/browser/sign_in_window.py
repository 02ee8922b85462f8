"""The site's own sign-in page, in a browser that remembers nothing once it is closed."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWebEngineCore import QWebEngineLoadingInfo, QWebEnginePage, QWebEngineProfile
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QStackedWidget, QWidget

from mirror_gui.links.addresses import host_of
from mirror_gui.model.cookies import PlainCookie, cookies_for
from mirror_gui.ui.browser.cookie_store import ProfileCookies
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, IconLabel, Label, button, icon_button, primary_button
from mirror_gui.ui.widgets.layouts import column, panel, row
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.wording import tr

_SIZE = (900, 620)
_open_windows: set["SignInWindow"] = set()  # one without a parent has nothing else to keep it


class _Page(QWebEnginePage):
    def __init__(
        self, profile: QWebEngineProfile, view: QWidget, open_pop_up: Callable[[], QWebEnginePage]
    ) -> None:
        super().__init__(profile, view)
        self._open_pop_up = open_pop_up

    def acceptNavigationRequest(self, url: QUrl | str, *_: object) -> bool:
        return QUrl(url).scheme() in ("http", "https", "about", "blob", "data")

    def createWindow(self, *_: object) -> QWebEnginePage:
        return self._open_pop_up()

    def javaScriptConsoleMessage(self, *_: object) -> None:
        """Drops the message, since a page may print anything, secrets too."""


class SignInWindow(QDialog):
    def __init__(
        self,
        address: str,
        hosts: Sequence[str],
        on_signed_in: Callable[[list[PlainCookie]], None],
        parent: QWidget | None,
    ) -> None:
        super().__init__(parent)
        self._address, self._hosts, self._on_signed_in = address, hosts, on_signed_in
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Sign in to {site}").format(site=host_of(address)))
        self._profile = QWebEngineProfile()  # off the record
        self._cookies = ProfileCookies(self._profile)
        self._views = QStackedWidget()
        self._back = icon_button("back", tr("Back"), self._go_back)
        self._lock = IconLabel("globe")
        self.place = ElidedLabel(role="strong")
        self.banner = Banner()
        self.done_button = primary_button(tr("I am signed in"), self._finish)
        buttons = QDialogButtonBox()
        buttons.addButton(self.done_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(button(tr("Cancel"), self.reject), QDialogButtonBox.ButtonRole.RejectRole)
        for each in (self.done_button, *buttons.findChildren(type(self.done_button))):
            each.setAutoDefault(False)  # Enter belongs to the site's form
            each.setDefault(False)
        advice = tr("Sign in as you usually do. When you see the site’s own pages, choose “I am signed in”.")
        promise = Label(tr("Your password is not kept, only the pass that the site gives you."), "muted")
        bar = row(
            self._back,
            icon_button("sync", tr("Reload"), self._reload),
            self._lock,
            self.place,
            grow=self.place,
        )
        browser = panel(column(self._views, margin=1), "card")
        whole = column(
            Label(advice, wrap=True),
            bar,
            self.banner,
            browser,
            row(promise, buttons),
            margin=Space.L,
            grow=browser,
        )
        self.setLayout(whole)
        self.resize(*_SIZE)
        self._profile.setParent(self)  # last, so that it is deleted after its pages
        _open_windows.add(self)
        self.destroyed.connect(lambda: _open_windows.discard(self))
        self._add_page().load(QUrl.fromEncoded(address.encode()))

    @property
    def view(self) -> QWebEngineView:
        view = self._views.currentWidget()
        assert isinstance(view, QWebEngineView)
        return view

    def _add_page(self) -> QWebEnginePage:
        """Adds a page that covers the present one until it closes, as a sign-in service's pop-up does."""
        view = QWebEngineView()
        page = _Page(self._profile, view, self._add_page)
        view.setPage(page)
        view.setAccessibleName(tr("The site’s sign-in page"))
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        page.urlChanged.connect(self._show_place)
        page.loadingChanged.connect(self._loading_changed)
        page.windowCloseRequested.connect(lambda: self._remove(view))
        self._views.setCurrentIndex(self._views.addWidget(view))
        view.setFocus()
        return page

    def _remove(self, view: QWebEngineView) -> None:
        if self._views.count() > 1:
            self._views.removeWidget(view)
            view.deleteLater()
            self._show_place()

    def _go_back(self) -> None:
        if self.view.history().canGoBack():
            self.view.back()
        else:
            self._remove(self.view)

    def _reload(self) -> None:
        self.view.reload()

    def _show_place(self) -> None:
        """Shows the page's host, so that the user can see who is asking for their password."""
        url = self.view.url()
        host = url.authority(QUrl.ComponentFormattingOption.FullyEncoded).rpartition("@")[2]
        is_secure = url.scheme() == "https"
        self._lock.set_icon("lock" if is_secure else "warning")
        self.place.setText(host if is_secure else tr("{site} (not encrypted)").format(site=host))
        self._back.setEnabled(self.view.history().canGoBack() or self._views.count() > 1)

    def _loading_changed(self, info: QWebEngineLoadingInfo) -> None:
        self._show_place()
        has_failed = info.status() == QWebEngineLoadingInfo.LoadStatus.LoadFailedStatus
        if has_failed and info.errorDomain() != QWebEngineLoadingInfo.ErrorDomain.HttpStatusCodeDomain:
            self.banner.tell(
                "warning",
                tr("The page could not be opened. Check that this computer is online, then reload."),
            )
        elif info.status() == QWebEngineLoadingInfo.LoadStatus.LoadStartedStatus:
            self.banner.hide()

    def _finish(self) -> None:
        if cookies := cookies_for(self._address, self._cookies.all(), self._hosts):
            self.accept()
            self._on_signed_in(cookies)
        else:
            self.banner.tell(
                "warning", tr("The site has not signed you in yet. Finish signing in on its page first.")
            )
