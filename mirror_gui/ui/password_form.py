"""The form for a user name and a password, and the notice that they are not in a keyring."""

from PySide6.QtWidgets import QLineEdit, QWidget

from mirror_gui.app.app import App
from mirror_gui.app.credentials import secret_names
from mirror_gui.errors import UsageError
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.site import Site
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.forms import labelled
from mirror_gui.ui.widgets.layouts import row
from mirror_gui.ui.wording import tr


class PasswordForm(QWidget):
    """A user name and a password. A saved password is never shown, and stays while its field is empty."""

    def __init__(self, saved_username: str = "") -> None:
        super().__init__()
        self._saved_username = saved_username
        self.username = QLineEdit(saved_username)
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.password.setPlaceholderText(self.tr("Saved") if saved_username else "")
        self.setLayout(
            row(
                labelled(self.tr("User name"), self.username),
                labelled(self.tr("Password"), self.password),
                spacing=Space.L,
            )
        )
        self.setFocusProxy(self.username)

    def is_changed(self) -> bool:
        return self.username.text().strip() != self._saved_username or bool(self.password.text())

    def sign_in(self) -> SignIn | None:
        username = self.username.text().strip()
        if self.password.text() and not username:
            raise UsageError(self.tr("The user name is missing."), self.tr("Enter it beside the password."))
        return SignIn(username, self.password.text()) if username else None


def private_file_notice(app: App, site: Site) -> str:
    """Says that a secret of this site could not go into a keyring; otherwise empty."""
    return private_file_words(app) if any(map(app.secrets.is_in_file, secret_names(site))) else ""


def private_file_words(app: App) -> str:
    words = tr("With no keyring to hold it, your sign-in is kept in a file that only you can read: {file}")
    return words.format(file=app.secrets.private_file)
