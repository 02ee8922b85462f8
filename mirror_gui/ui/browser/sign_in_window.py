"""The site's own sign-in page, in a browser that remembers nothing once it is closed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWebEngineCore import (
    QWebEngineLoadingInfo,
    QWebEnginePage,
    QWebEngineProfile,
    QWebEngineWebAuthUxRequest,
)
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QStackedWidget, QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.links.addresses import host_of, resolve, typed_address
from mirror_gui.model.agent import USER_AGENT
from mirror_gui.model.cookies import SignIn, cookies_for, jar_cookie
from mirror_gui.ui.browser.cookie_store import ProfileCookies
from mirror_gui.ui.browser.password_prompt import PasswordPrompt
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import IconLabel, Label, button, icon_button, primary_button
from mirror_gui.ui.widgets.layouts import column, panel, row
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.wording import tr

_SIZE = (900, 620)
_WITHIN_THE_SITE = re.compile(r"/(?!/)|[\w-]+(?:\.(?:php|aspx?|html?|jsp|cgi))?(?:$|[/?])", re.IGNORECASE)
_USER_INFO = re.compile(r"^(\w+://)[^/]*@")  # it can be made to look like a host
_Domain = QWebEngineLoadingInfo.ErrorDomain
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
        on_signed_in: Callable[[SignIn], None],
        parent: QWidget | None,
    ) -> None:
        super().__init__(parent)
        self._address, self._hosts, self._on_signed_in = address, hosts, on_signed_in
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Sign in to {site}").format(site=host_of(address)))
        self._profile = QWebEngineProfile()  # off the record
        self._profile.setHttpUserAgent(USER_AGENT)  # some sites tie a session to it
        self._cookies = ProfileCookies(self._profile)
        self._views = QStackedWidget()
        self._back = icon_button("back", tr("Back"), self._go_back)
        self._lock = IconLabel("globe")
        self.place = QLineEdit(address)
        self.place.setAccessibleName(tr("Address"))
        self.place.returnPressed.connect(self._go_to_typed)
        self._not_encrypted = Label(tr("Not encrypted"), "muted")
        self.prompt = PasswordPrompt()
        self.prompt.answered.connect(self._reload)
        self._wanted = QUrl()  # the address that is being loaded, or was stopped
        self.banner = Banner()
        self.done_button = primary_button(tr("I am signed in"), self._finish)
        buttons = QDialogButtonBox()
        buttons.addButton(self.done_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(button(tr("Cancel"), self.reject), QDialogButtonBox.ButtonRole.RejectRole)
        for each in (self.done_button, *buttons.findChildren(type(self.done_button))):
            each.setAutoDefault(False)  # Enter belongs to the site's form
            each.setDefault(False)
        advice = tr("Sign in as you usually do. When you see the site’s own pages, choose “I am signed in”.")
        self._promise = Label(role="muted")
        bar = row(
            self._back,
            icon_button("sync", tr("Reload"), self._reload),
            self._lock,
            self._not_encrypted,
            self.place,
            grow=self.place,
        )
        browser = panel(column(self._views, margin=1), "card")
        whole = column(
            Label(advice, wrap=True),
            bar,
            self.banner,
            self.prompt,
            browser,
            row(self._promise, buttons),
            margin=Space.L,
            grow=browser,
        )
        self.setLayout(whole)
        self.resize(*_SIZE)
        self._profile.setParent(self)  # last, so that it is deleted after its pages
        _open_windows.add(self)
        self.destroyed.connect(lambda: _open_windows.discard(self))
        self._add_page().load(QUrl.fromEncoded(address.encode()))
        self._show_place()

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
        page.webAuthUxRequested.connect(self._refuse_passkey)
        self.prompt.watch(page)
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
        if self._wanted.isEmpty():
            self.view.reload()
        else:
            self.view.load(self._wanted)

    def _go_to_typed(self) -> None:
        text = self.place.text().strip()
        try:
            address = (_WITHIN_THE_SITE.match(text) and resolve(self._address, text)) or typed_address(text)
        except MirrorError as error:
            self.banner.tell("warning", str(error))
            return
        self.prompt.hide()
        self.view.load(QUrl.fromEncoded(address.encode()))
        self.view.setFocus()

    def _show_place(self) -> None:
        """Shows the page's address, so that the user can see who is asking for their password."""
        url = self.view.url()
        url = QUrl(self._address) if url.isEmpty() else url
        is_secure = url.scheme() == "https"
        self._lock.set_icon("lock" if is_secure else "warning")
        self._not_encrypted.setVisible(not is_secure)
        if not (self.place.hasFocus() and self.place.isModified()):
            self.place.setText(
                _USER_INFO.sub(r"\1", url.toString(QUrl.ComponentFormattingOption.FullyEncoded))
            )
            self.place.setCursorPosition(0)
        self._back.setEnabled(self.view.history().canGoBack() or self._views.count() > 1)
        self._promise.setText(
            tr("The name and password that the site asked for are kept for syncs.")
            if self._password()
            else tr("A password typed on the page is not kept, only the pass that the site gives you.")
        )

    def _loading_changed(self, info: QWebEngineLoadingInfo) -> None:
        self._show_place()
        if info.status() == QWebEngineLoadingInfo.LoadStatus.LoadStartedStatus:
            self._wanted = info.url()
            self.banner.hide()
        elif info.status() == QWebEngineLoadingInfo.LoadStatus.LoadSucceededStatus:
            self._wanted = QUrl()
        elif info.status() == QWebEngineLoadingInfo.LoadStatus.LoadFailedStatus and self.prompt.isHidden():
            if info.errorDomain() == _Domain.CertificateErrorDomain:
                self.banner.tell("warning", tr("The site’s security certificate is not trusted."))
            elif info.errorDomain() != _Domain.HttpStatusCodeDomain:
                words = tr("The page could not be opened. Check the address and the network, then reload.")
                self.banner.tell("warning", words)

    def _refuse_passkey(self, request: QWebEngineWebAuthUxRequest) -> None:
        request.cancel()
        words = tr("This window cannot use that passkey or security key. Choose another way to sign in.")
        self.banner.tell("warning", words)

    def _password(self) -> SignIn | None:
        """The name and password that the site itself has accepted."""
        own = host_of(self._address).removeprefix("www.")
        accepted = self.prompt.accepted.items()
        return next((each for asker, each in accepted if host_of(asker).removeprefix("www.") == own), None)

    def _finish(self) -> None:
        cookies = tuple(map(jar_cookie, cookies_for(self._address, self._cookies.all(), self._hosts)))
        password = self._password()
        if password or cookies:
            self.accept()
            self._on_signed_in(replace(password or SignIn("", ""), cookies=cookies))
        else:
            self.banner.tell(
                "warning", tr("The site has not signed you in yet. Finish signing in on its page first.")
            )
