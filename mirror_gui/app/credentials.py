"""A site's secrets: the password for HTTP authentication, and the cookies of a sign-in page."""

import json
from collections.abc import Iterable
from http.cookiejar import Cookie
from secrets import token_hex
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from mirror_gui.app.secrets import Secrets
from mirror_gui.links.addresses import host_of, origin_of
from mirror_gui.model.cookies import PlainCookie, SignedIn, cookies_for, jar_cookie, plain_cookie
from mirror_gui.model.site import Site

if TYPE_CHECKING:
    from mirror_gui.fetch.auth import Credentials


def password_name(site: Site) -> str:
    return f"site {site.id} password"


def cookies_name(site: Site) -> str:
    return f"site {site.id} cookies"


def secret_names(site: Site) -> list[str]:
    return [password_name(site), cookies_name(site)]


def split_sign_in(address: str) -> tuple[str, str, str]:
    """Splits an address that may hold user:password@ into (address, user name, password)."""
    parts = urlsplit(address)
    if "@" not in parts.netloc:
        return address, "", ""
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return bare, unquote(parts.username or ""), unquote(parts.password or "")


def credentials_of(site: Site, secrets: Secrets) -> "Credentials | None":
    from mirror_gui.fetch.auth import Credentials

    if not site.username:
        return None
    # They were entered for the address's host, which may have sent us on to its https or www form.
    same_host = host_of(site.address).removeprefix("www.") == host_of(site.scope.origin).removeprefix("www.")
    downgrade = site.address.startswith("https:") and not site.scope.origin.startswith("https:")
    origin = site.scope.origin if same_host and not downgrade else origin_of(site.address)
    return Credentials(origin, site.username, secrets.get(password_name(site)) or "")


def is_signed_in(site: Site, secrets: Secrets) -> bool:
    """Whether the user has signed in through the site's own page. It does not open the keyring."""
    return secrets.has(cookies_name(site))


def keep_cookies(site: Site, secrets: Secrets, cookies: Iterable[Cookie]) -> bool:
    """Returns False if they went into the private file, for want of a keyring."""
    return secrets.set(cookies_name(site), _as_text(site, token_hex(8), cookies))


def sign_out(site: Site, secrets: Secrets) -> None:
    secrets.delete(cookies_name(site))


def cookies_of(site: Site, secrets: Secrets) -> SignedIn | None:
    name = cookies_name(site)
    if not (text := secrets.get(name)):
        return None
    try:
        sign_in_id, stored = json.loads(text)
        cookies = tuple(jar_cookie(PlainCookie(*each)) for each in stored)
    except (ValueError, TypeError):
        sign_in_id, cookies = "", ()  # damaged: the site will refuse, and the user is asked to sign in

    def renew(latest: Iterable[Cookie]) -> None:
        renewed = _as_text(site, sign_in_id, latest)
        if renewed != text and secrets.get(name) == text:  # unless the user signed out, or in, meanwhile
            secrets.set(name, renewed, use_keyring=not secrets.is_in_file(name))

    return SignedIn(sign_in_id, cookies, renew)


def _as_text(site: Site, sign_in_id: str, cookies: Iterable[Cookie]) -> str:
    hosts = (host_of(site.scope.origin), *site.scope.aliases, *site.scope.other_hosts)
    return json.dumps([sign_in_id, cookies_for(site.address, map(plain_cookie, cookies), hosts)])
