"""The question for a proxy server's password."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.ui.password_form import PasswordForm, private_file_words
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button, primary_button
from mirror_gui.ui.widgets.dialogs import tell
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.workspace import Workspace


class ProxySignInDialog(QDialog):
    """Signs in to the proxy that last asked. It is accepted once the password is kept."""

    def __init__(self, workspace: Workspace, parent: QWidget | None) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._proxy = workspace.app.proxy_sign_ins.wanted
        self.setWindowTitle(self.tr("Sign in to the proxy"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = PasswordForm()
        self.form.username.setText(workspace.app.proxy_sign_ins.usernames().get(self._proxy, ""))
        self.trouble = Banner()
        self.save_button = primary_button(self.tr("Sign in"), self._save)
        buttons = QDialogButtonBox()
        buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.addButton(button(self.tr("Cancel"), self.reject), QDialogButtonBox.ButtonRole.RejectRole)
        self.headline = Label(self.tr("Sign in to {proxy}").format(proxy=self._proxy), "heading", wrap=True)
        words = self.tr(
            "This network’s proxy server stands between you and the site. It often takes your computer’s "
            "account, as DOMAIN\\name. The password is sent to this proxy only."
        )
        advice = Label(words, "muted", wrap=True)
        self.setLayout(column(self.headline, advice, self.form, self.trouble, buttons, margin=Space.XL))
        self.save_button.setDefault(True)
        self.resize(520, self.heightForWidth(520))

    def _save(self) -> None:
        if not (self.form.username.text().strip() and (sign_in := self.form.sign_in())):
            self.trouble.tell("bad", self.tr("Enter your user name and password."))
            return
        sign_ins, proxy = self._workspace.app.proxy_sign_ins, self._proxy
        self.save_button.setEnabled(False)
        self._workspace.query(self, lambda _: sign_ins.keep(proxy, sign_in), self._saved, self._failed)

    def _saved(self, is_in_keyring: bool) -> None:
        self.accept()
        if not is_in_keyring:
            tell(self.parentWidget(), "lock", self.tr("Saved."), private_file_words(self._workspace.app))

    def _failed(self, error: Exception) -> None:
        self.save_button.setEnabled(True)
        if isinstance(error, MirrorError):
            self.trouble.tell("bad", str(error))
        else:
            self._workspace.show_error(error)
