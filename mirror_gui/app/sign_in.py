"""A site's secrets: the password for HTTP basic sign-in, and the cookies of a sign-in page."""

from collections.abc import Sequence
from http.cookiejar import Cookie
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from mirror_gui.app.secrets import Secrets
from mirror_gui.links.addresses import host_of, origin_of
from mirror_gui.store.site import Site

if TYPE_CHECKING:
    from mirror_gui.sync.fetch.client import Credentials


def password_name(site: Site) -> str:
    return f"site {site.id} password"


def secret_names(site: Site) -> list[str]:
    return [password_name(site)]


def split_sign_in(address: str) -> tuple[str, str, str]:
    """(address, user name, password) from an address that may hold user:password@."""
    parts = urlsplit(address)
    if "@" not in parts.netloc:
        return address, "", ""
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return bare, unquote(parts.username or ""), unquote(parts.password or "")


def credentials_of(site: Site, secrets: Secrets) -> "Credentials | None":
    from mirror_gui.sync.fetch.client import Credentials

    if not site.username:
        return None
    # They were entered for the address's host, which may have sent us on to its https or www form.
    same_host = host_of(site.address).removeprefix("www.") == host_of(site.scope.origin).removeprefix("www.")
    downgrade = site.address.startswith("https:") and not site.scope.origin.startswith("https:")
    origin = site.scope.origin if same_host and not downgrade else origin_of(site.address)
    return Credentials(origin, site.username, secrets.get(password_name(site)) or "")


def cookies_of(site: Site, secrets: Secrets) -> Sequence[Cookie]:
    return ()
