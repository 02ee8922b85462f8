"""Signing in to a site, by password or on its own page. The embedded browser is loaded on demand."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from mirror_gui.app import credentials, sites
from mirror_gui.app.credentials import split_sign_in
from mirror_gui.errors import MirrorError
from mirror_gui.links.addresses import origin_of, path_of, typed_address
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.site import Site, Source
from mirror_gui.ui.password_form import private_file_notice
from mirror_gui.ui.preview.engine import prepare_engine
from mirror_gui.ui.settings.dialogs import PasswordDialog
from mirror_gui.ui.widgets.controls import quiet_button
from mirror_gui.ui.widgets.dialogs import tell
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from mirror_gui.ui.browser.sign_in_window import SignInWindow

OnSignedIn = Callable[[Site], object]


def sign_in_again(workspace: Workspace, site: Site, parent: QWidget, then: OnSignedIn) -> None:
    """Asks for a sign-in, in the way that worked before, after the site turned a sync away."""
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

    def done(_sign_in: object) -> None:
        workspace.site_changed.emit(site.id)
        then(workspace.app.sites.get(site.id))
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


def open_sign_in(
    workspace: Workspace,
    address: str,
    site: Site | None,
    parent: QWidget | None,
    on_done: Callable[[SignIn], object],
) -> "SignInWindow | None":
    """Opens the site's own sign-in page.

    `on_done` is called only if the user finishes. For a site, the sign-in has been kept by then.
    """
    try:
        start = _page_to_open(address, site)
        prepare_engine()
        from mirror_gui.ui.browser.sign_in_window import SignInWindow
    except ImportError as error:
        headline = tr("The embedded browser could not be started.")
        workspace.show_error(MirrorError(headline, tr("Install Site Mirror again."), str(error)))
        return None
    except MirrorError as error:
        workspace.show_error(error)
        return None

    def finish(sign_in: SignIn) -> None:
        if site is None:
            on_done(sign_in)
        else:  # the keyring may wait for the user to unlock it
            workspace.query(
                workspace,
                lambda _: sites.set_sign_in(workspace.app, site, sign_in),
                lambda _: on_done(sign_in),
            )

    hosts = (*site.scope.aliases, *site.scope.other_hosts) if site else ()
    window = SignInWindow(start, hosts, finish, parent)
    window.open()
    return window


def _page_to_open(address: str, site: Site | None) -> str:
    """The page to sign in on. For a castlist or sitemap, that is the top of the site."""
    address = split_sign_in(typed_address(address))[0]
    if site and site.source is not Source.CRAWL and address == site.address:
        return site.scope.origin + site.scope.section
    return origin_of(address) + "/" if path_of(address).endswith((".xml", ".xml.gz")) else address
