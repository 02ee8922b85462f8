"""The Dropbox account: who is signed in, and the dialog that signs in with a code from the browser."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialogButtonBox, QLayout, QWidget

from mirror_gui.app.dropbox.account import (
    APP_CONSOLE,
    SCOPES,
    PendingSignIn,
    account,
    app_key,
    set_app_key,
    sign_out,
)
from mirror_gui.errors import MirrorError
from mirror_gui.ui.service_dialog import ServiceDialog
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import IconLabel, Label, button, primary_button, quiet_button
from mirror_gui.ui.widgets.dialogs import confirm, show_error
from mirror_gui.ui.widgets.forms import line_edit
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row
from mirror_gui.ui.widgets.notices import Details
from mirror_gui.ui.workspace import Workspace


class AccountRow(QWidget):
    looked = Signal()  # It has been shown, or someone has signed in or out.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._icon = IconLabel("cloud")
        self.who = Label(wrap=True)
        self.where_kept = Label(role="muted", wrap=True)
        self.button = button("", self._change)
        self.button.setAutoDefault(False)
        line = row(self._icon, self.who, self.button, grow=self.who)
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
        self.looked.emit()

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


class DropboxSignInDialog(ServiceDialog):
    """Signs in to Dropbox with a code from the browser. It is accepted once the user is signed in."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(workspace, parent)
        self._pending: PendingSignIn | None = None
        self.key_edit = line_edit(self.tr("App key"), app_key(workspace.app))
        self.open_button = button(self.tr("Open Dropbox"), self._start, "open")
        self.code_edit = line_edit(self.tr("Code from Dropbox"))
        self.sign_in_button = primary_button(self.tr("Sign in"), self._finish)
        self.box.addButton(self.sign_in_button, QDialogButtonBox.ButtonRole.ActionRole)
        self.box.addButton(button(self.tr("Cancel")), QDialogButtonBox.ButtonRole.RejectRole)

        steps: list[tuple[str, QLayout]] = [
            (self.tr("Open Dropbox in your browser, and choose Allow."), row(self.open_button, STRETCH)),
            (self.tr("Paste the code that Dropbox shows you."), row(self.code_edit)),
        ]
        folded = []
        if self.key_edit.text():
            folded.append(Details(panel(self._key_part()), self.tr("Use another app key")))
        else:
            steps.insert(0, (self.tr("Enter your organisation’s Dropbox app key."), self._key_part()))
        numbered = [self.step(f"{number}. {words}", part) for number, (words, part) in enumerate(steps, 1)]
        self.lay_out(self.tr("Sign in to Dropbox"), *numbered, *folded, self.banner)
        (self.open_button if folded else self.key_edit).setFocus()
        self.key_edit.textChanged.connect(self._key_edited)
        self.code_edit.textChanged.connect(self._enable)
        self._enable()

    def _key_part(self) -> QLayout:
        guide = self.tr(
            "Your administrator has it. To make one, create an app with “Scoped access” and “Full Dropbox” "
            "in the App Console, and tick these permissions: {scopes}."
        ).format(scopes=", ".join(SCOPES))
        console = quiet_button(self.tr("Open the App Console"), lambda: self.workspace.open_url(APP_CONSOLE))
        console.setAutoDefault(False)
        help_text = Label(guide, "muted", wrap=True, selectable=True)
        return column(self.key_edit, help_text, row(console, STRETCH), spacing=Space.S)

    def _key_edited(self) -> None:
        self.workspace.drop_query(self)
        self._pending = None
        self._enable()

    def _enable(self) -> None:
        self.open_button.setEnabled(bool(self.key_edit.text().strip()))
        self.code_edit.setEnabled(self._pending is not None)
        self.sign_in_button.setEnabled(bool(self._pending and self.code_edit.text().strip()))

    def _start(self) -> None:
        if self._pending:  # a new attempt would make the code on the open page worthless
            self._open_browser(self._pending)
            return
        app, key = self.workspace.app, self.key_edit.text()

        def start(_monitor: object) -> PendingSignIn:
            if key != app_key(app):
                set_app_key(app, key)
            return PendingSignIn(app)

        self.workspace.query(self, start, self._open_browser, self._failed)

    def _open_browser(self, pending: PendingSignIn) -> None:
        self._pending = pending
        self.banner.hide()
        self._enable()
        self.code_edit.setFocus()
        self.workspace.open_url(pending.address)

    def _finish(self) -> None:
        if pending := self._pending:
            code = self.code_edit.text()
            self.sign_in_button.setEnabled(False)
            self.banner.tell("info", self.tr("Signing in…"), icon_name="working")
            self.workspace.query(
                self, lambda monitor: pending.finish(code, monitor), lambda _: self.accept(), self._failed
            )

    def _failed(self, error: Exception) -> None:
        self.tell_of(error, self.banner)
        self._enable()
        self.code_edit.selectAll()
