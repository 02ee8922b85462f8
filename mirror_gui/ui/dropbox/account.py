"""One line that says who is signed in to Dropbox, with a button to change that."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mirror_gui.app.dropbox.account import account, sign_out
from mirror_gui.errors import MirrorError
from mirror_gui.ui.dropbox.sign_in import DropboxSignInDialog
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import IconLabel, Label, button, column, confirm, row, show_error
from mirror_gui.ui.workspace import Workspace


class AccountRow(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._icon = IconLabel("cloud")
        self.who = Label(wrap=True)
        self.where_kept = Label(role="muted", wrap=True)
        self.button = button("", self._change)
        self.button.setAutoDefault(False)
        line = row(self._icon, self.who, self.button)
        line.setStretch(1, 1)
        self.setLayout(column(line, self.where_kept, spacing=Space.XS))
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self, _result: object = None) -> None:
        known = self._account = account(self._workspace.app)
        self._icon.set_icon("good" if known else "cloud")
        self.who.setText(
            self.tr("Signed in to Dropbox as {name} ({email})").format(name=known.name, email=known.email)
            if known
            else self.tr("Not signed in to Dropbox")
        )
        self.button.setText(self.tr("Sign out…") if known else self.tr("Sign in…"))
        self.button.setEnabled(True)
        self.where_kept.setText(
            self.tr("The sign-in is kept in a file that only you can read, not in a keyring.")
        )
        self.where_kept.setVisible(bool(known and known.private_file))

    def _change(self) -> None:
        if self._account:
            consequence = self.tr(
                "Copies that go straight to Dropbox stay there, but are not updated until you sign in again."
            )
            confirm(self, self.tr("Sign out of Dropbox?"), consequence, self.tr("Sign out"), self._sign_out)
        else:
            dialog = DropboxSignInDialog(self._workspace, self)
            dialog.accepted.connect(self._refresh)
            dialog.open()

    def _sign_out(self, revoke: bool = True) -> None:
        app = self._workspace.app
        self.button.setEnabled(False)
        self._workspace.query(
            self, lambda monitor: sign_out(app, monitor, revoke), self._refresh, self._not_revoked
        )

    def _not_revoked(self, error: Exception) -> None:
        self._refresh()
        still = self.tr(
            "You are still signed in. If you sign out on this computer only, also remove Site Mirror under "
            "Settings, Apps on dropbox.com."
        )
        remedy = (self.tr("Sign out here only"), lambda: self._sign_out(revoke=False))
        show_error(self, error, safe=still, remedy=remedy if isinstance(error, MirrorError) else None)
