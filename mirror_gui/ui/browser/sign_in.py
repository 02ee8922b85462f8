"""“Sign in to this site…”. Importing this module does not load the embedded browser."""

from collections.abc import Callable
from http.cookiejar import Cookie
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from mirror_gui.app.credentials import keep_cookies, split_sign_in
from mirror_gui.errors import MirrorError
from mirror_gui.links.addresses import origin_of, path_of, typed_address
from mirror_gui.model.cookies import PlainCookie, jar_cookie
from mirror_gui.model.site import Site, Source
from mirror_gui.ui.preview.engine import prepare_engine
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from mirror_gui.ui.browser.sign_in_window import SignInWindow


def open_sign_in(
    workspace: Workspace,
    address: str,
    site: Site | None,
    parent: QWidget | None,
    on_done: Callable[[tuple[Cookie, ...]], object],
) -> "SignInWindow | None":
    """`on_done` is called only if the user finishes. For a site, the cookies have been kept by then."""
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

    def finish(plain: list[PlainCookie]) -> None:
        cookies = tuple(map(jar_cookie, plain))
        if site is None:
            on_done(cookies)
        else:  # the keyring may wait for the user to unlock it
            secrets = workspace.app.secrets
            workspace.query(
                workspace, lambda _: keep_cookies(site, secrets, cookies), lambda _: on_done(cookies)
            )

    hosts = (*site.scope.aliases, *site.scope.other_hosts) if site else ()
    window = SignInWindow(start, hosts, finish, parent)
    window.open()
    return window


def _page_to_open(address: str, site: Site | None) -> str:
    """Nobody can sign in on a castlist or sitemap, so for those it is the top of the site."""
    address = split_sign_in(typed_address(address))[0]
    if site and site.source is not Source.CRAWL and address == site.address:
        return site.scope.origin + site.scope.section
    return origin_of(address) + "/" if path_of(address).endswith((".xml", ".xml.gz")) else address
