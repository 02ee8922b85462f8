"""Asks for a name and password when a server or proxy challenges the embedded browser."""

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtNetwork import QAuthenticator
from PySide6.QtWebEngineCore import QWebEnginePage
from PySide6.QtWidgets import QFrame

from mirror_gui.links.addresses import origin_of
from mirror_gui.model.cookies import SignIn
from mirror_gui.ui.password_form import PasswordForm
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button
from mirror_gui.ui.widgets.layouts import column, row
from mirror_gui.ui.wording import tr


class PasswordPrompt(QFrame):
    """Qt wants its answer at once, so the load is stopped, and is to be repeated on `answered`."""

    answered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.accepted: dict[str, SignIn] = {}  # by origin: those that were sent, and not asked for again
        self._unsent: dict[str, SignIn] = {}
        self._asker = ""
        self.question = Label(role="strong", wrap=True)
        self.form = PasswordForm()
        self.send_button = button(tr("Sign in"), self._answer)
        self.send_button.setAutoDefault(False)
        self.form.password.returnPressed.connect(self._answer)
        fields = row(self.form, self.send_button, spacing=Space.L, grow=self.form)
        fields.setAlignment(self.send_button, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(column(self.question, fields, spacing=Space.S))
        self.hide()

    def watch(self, page: QWebEnginePage) -> None:
        def by_server(url: QUrl, authenticator: QAuthenticator) -> None:
            origin = origin_of(url.toString(QUrl.ComponentFormattingOption.FullyEncoded))
            self._challenged(page, origin, origin, authenticator)

        def by_proxy(_url: QUrl, authenticator: QAuthenticator, host: str) -> None:
            self._challenged(
                page, f"proxy://{host}:0", tr("The proxy {host}").format(host=host), authenticator
            )

        page.authenticationRequired.connect(by_server)
        page.proxyAuthenticationRequired.connect(by_proxy)

    def _challenged(self, page: QWebEnginePage, asker: str, name: str, authenticator: QAuthenticator) -> None:
        if sign_in := self._unsent.pop(asker, None):
            authenticator.setUser(sign_in.username)
            authenticator.setPassword(sign_in.password)
            self.accepted[asker] = sign_in
            return
        # Python has no way to decline, so Qt answers with an empty name. It may still get out, but once.
        page.triggerAction(QWebEnginePage.WebAction.Stop)
        self.ask(asker, name)

    def ask(self, asker: str, name: str) -> None:
        if self.accepted.pop(asker, None):
            words = tr("{name} did not accept that user name and password.")
        else:
            words = tr("{name} asks for a user name and password.")
        if asker != self._asker:  # what was typed for one must not go to another
            self.form.password.clear()
        self._asker = asker
        self.question.setText(words.format(name=name))
        self.show()
        self.form.setFocus()

    def _answer(self) -> None:
        if username := self.form.username.text().strip():
            self._unsent[self._asker] = SignIn(username, self.form.password.text())
            self.form.password.clear()
            self.hide()
            self.answered.emit()
