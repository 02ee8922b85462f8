"""The two ways into a site that is already added: a password, or its own sign-in page."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from mirror_gui.app import credentials
from mirror_gui.model.site import Site
from mirror_gui.ui.browser.sign_in import open_sign_in
from mirror_gui.ui.settings.dialogs import PasswordDialog
from mirror_gui.ui.settings.password_form import private_file_notice
from mirror_gui.ui.widgets import quiet_button, tell
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

OnSignedIn = Callable[[Site], object]


def sign_in_again(workspace: Workspace, site: Site, parent: QWidget, then: OnSignedIn) -> None:
    """The site turned a sync away. Asks in the way that worked before."""
    if credentials.is_signed_in(site, workspace.app.secrets):
        sign_in_on_page(workspace, site, parent, then)
        return
    dialog = PasswordDialog(workspace, site, parent)

    def use_page() -> None:
        dialog.reject()
        sign_in_on_page(workspace, site, parent, then)

    other_way = quiet_button(tr("Use its sign-in page…"), use_page)
    dialog.buttons.addButton(other_way, QDialogButtonBox.ButtonRole.HelpRole)
    dialog.saved.connect(then)
    dialog.open()


def sign_in_on_page(workspace: Workspace, site: Site, parent: QWidget, then: OnSignedIn) -> None:
    is_first_time = not credentials.is_signed_in(site, workspace.app.secrets)

    def done(_cookies: object) -> None:
        then(site)
        if is_first_time and (notice := private_file_notice(workspace.app, site)):
            tell(parent, "lock", tr("You are signed in."), notice)

    open_sign_in(workspace, site.address, site, parent, done)


def sign_out(workspace: Workspace, site: Site, parent: QWidget) -> None:
    words = tr("The copy stays as it is. Pages that need the sign-in can no longer be brought up to date.")
    workspace.start(
        site,
        tr("Signing out"),
        lambda _: credentials.sign_out(site, workspace.app.secrets),
        lambda _: tell(parent, "lock", tr("You are signed out."), words),
    )
