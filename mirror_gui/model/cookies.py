"""A sign-in to a site, and its cookies in a form that can be stored and passed to and from the browser."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import NamedTuple
from urllib.parse import urlsplit

_JAR_SUFFIX = ".local"  # http.cookiejar adds it to a host name that has no dot


class PlainCookie(NamedTuple):
    domain: str  # with a leading dot if it also goes to subdomains
    path: str
    name: str
    value: str
    secure: bool = False
    expires: int | None = None

    def __repr__(self) -> str:
        return f"<cookie for {self.domain}>"


@dataclass(frozen=True, slots=True)
class SignedIn:
    """A sign-in that the user made in the embedded browser."""

    id: str  # differs each time that they do so
    cookies: tuple[Cookie, ...] = field(repr=False)
    renew: Callable[[Iterable[Cookie]], None]  # is given the cookies as they are at the end of a run


def plain_cookie(cookie: Cookie) -> PlainCookie:
    """A jar's cookie in plain form.

    Pass the result through `cookies_for`, which also takes the jar's suffix off.
    """
    return PlainCookie(
        cookie.domain, cookie.path, cookie.name, cookie.value or "", cookie.secure, cookie.expires
    )


def jar_cookie(plain: PlainCookie) -> Cookie:
    is_wide, is_bare = plain.domain.startswith("."), "." not in plain.domain
    return Cookie(
        version=0,
        name=plain.name,
        value=plain.value,
        port=None,
        port_specified=False,
        domain=plain.domain + (_JAR_SUFFIX if is_bare else ""),
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=plain.path or "/",
        path_specified=True,
        secure=plain.secure,
        expires=plain.expires,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )


def cookies_for(address: str, cookies: Iterable[PlainCookie], hosts: Iterable[str] = ()) -> list[PlainCookie]:
    """The cookies of the site and its subdomains. A sign-in service's own open far more, and are dropped."""
    urls = (address, *(f"//{host}" for host in hosts))
    names = {(urlsplit(url).hostname or "").removeprefix("www.") for url in urls}
    kept = []
    for cookie in cookies:
        domain = cookie.domain.strip("[]")
        for name in names:
            is_within = f".{domain.lstrip('.')}".endswith(f".{name}")
            is_around = domain.startswith(".") and name.endswith(domain)
            if is_within or is_around or domain == name + _JAR_SUFFIX:
                kept.append(cookie._replace(domain=name) if domain == name + _JAR_SUFFIX else cookie)
                break
    return sorted(kept, key=lambda cookie: cookie[:3])


@dataclass(frozen=True, slots=True)
class SignIn:
    username: str
    password: str = field(repr=False)
    use_keyring: bool = True
    cookies: tuple[Cookie, ...] = field(default=(), repr=False)  # from the site's own sign-in page
