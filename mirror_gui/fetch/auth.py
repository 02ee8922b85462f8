"""Decides who may be sent a site's password, a proxy's, or the user's own Windows account."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Protocol
from urllib.parse import urlsplit

from mirror_gui.fetch.challenges import Challenge, Challenger, Credentials, Reason
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.messages import Explanation
from mirror_gui.fetch.proxies import Proxy
from mirror_gui.fetch.windows_sign_in import SCHEMES, is_trusted, own_account
from mirror_gui.links.addresses import host_of, origin_of, path_of
from mirror_gui.model.reasons import Fault

__all__ = ["Authenticator", "Credentials", "ProxyAuthenticator", "ProxyPasswords"]

_OTHER_SCHEMES = {"negotiate": "Negotiate", "ntlm": "NTLM", "digest": "an unusual kind of Digest"}
_SITE_REJECTIONS = 3  # a site may have areas that the password is not for


class Authenticator:
    """The sign-ins of a run's servers. Shared by all threads.

    The user's own account stands in `credentials` as its name with no password. If there are none,
    `before_own_account` is told that name before the account is used, and may raise.
    """

    def __init__(
        self,
        credentials: Credentials | None,
        site_origin: str,
        before_own_account: Callable[[str], None] | None = None,
    ) -> None:
        is_own = credentials and not credentials.password and credentials.username == own_account()
        self._credentials = None if is_own else credentials
        self._before_own_account = None if credentials else before_own_account
        self._site_origin = site_origin
        self._origins = _origins_for(self._credentials) if self._credentials else ()
        self._is_trusted = cache(is_trusted)
        self._challengers: dict[str, Challenger] = {}

    def challenger(self, origin: str) -> Challenger:
        if origin not in self._challengers:
            who = self._credentials if origin in self._origins else None
            may_use_own = partial(self._may_use_own_account, origin)
            made = Challenger(urlsplit(origin).hostname or "", lambda: who, may_use_own, _SITE_REJECTIONS)
            self._challengers.setdefault(origin, made)
        return self._challengers[origin]

    def failure(self, url: str, challenges: list[Challenge], reason: Reason) -> FetchError:
        """The error for a 401 that could not be answered."""
        origin = origin_of(url)
        if challenges and reason is Reason.UNSUPPORTED:
            return _unsupported(url, challenges)
        if self._origins and origin not in (*self._origins, self._site_origin):
            return _not_sent(url, self._origins[0])
        if not challenges and origin in self._origins:
            return FetchError(Fault.SIGN_IN, "HTTP 401 that offers no way to send a password")
        return FetchError(Fault.SIGN_IN, f"HTTP 401{_windows_hint(challenges)}")

    def _may_use_own_account(self, origin: str) -> bool:
        """An outside site must not get what the intranet shows the user into its copy, by linking to it."""
        if not (self._is_trusted(origin) and self._is_trusted(self._site_origin)):
            return False
        if self._before_own_account:
            self._before_own_account(own_account())
        return True


class ProxyPasswords(Protocol):
    """Where the sign-ins for proxies are kept, each under its proxy's "host:port"."""

    def get(self, proxy: str) -> tuple[str, str] | None: ...

    def note_wanted(self, proxy: str) -> None:
        """Remembers the proxy that the user has to sign in to."""

    def note_rejected(self, proxy: str) -> None:
        """Withholds its password for a while, or every sync would count against the account."""


class ProxyAuthenticator:
    """The sign-ins of a run's proxies. Shared by all threads."""

    def __init__(self, passwords: ProxyPasswords | None) -> None:
        self._passwords = passwords
        self._challengers: dict[Proxy, Challenger] = {}

    def challenger(self, proxy: Proxy) -> Challenger:
        if proxy not in self._challengers:
            # As in browsers, a proxy that this computer's settings name may have the user's own account.
            made = Challenger(proxy.host, cache(partial(self._credentials, proxy)), lambda: True, 1)
            if proxy.username:  # by convention, a password in the address is sent unasked
                made.basic, made.sends_basic_unasked = made.credentials(), True
            self._challengers.setdefault(proxy, made)
        return self._challengers[proxy]

    def failure(self, proxy: Proxy, challenges: list[Challenge], reason: Reason) -> FetchError:
        """The error for a proxy that was not satisfied."""
        if reason is Reason.UNSUPPORTED:
            kind = _names(challenges) or "no name"
            detail = f"The proxy {proxy.name} wants a kind of sign-in that Site Mirror cannot use: {kind}"
            return FetchError(Fault.PROXY, detail, host_down=True)
        if proxy.username:
            headline = f"The proxy {proxy.name} did not accept the password in its address."
            explanation = Explanation(headline, "Correct it in the variable that names the proxy.")
            return FetchError(Fault.PROXY_SIGN_IN, headline, explanation=explanation)
        if self._passwords:
            self._passwords.note_wanted(proxy.name)
            challenger = self.challenger(proxy)
            if reason is Reason.REJECTED and challenger.credentials() and not challenger.has_accepted:
                self._passwords.note_rejected(proxy.name)
        what = "asks for a sign-in" if reason is Reason.NO_PASSWORD else "did not accept the sign-in"
        return FetchError(Fault.PROXY_SIGN_IN, f"The proxy {proxy.name} {what}{_windows_hint(challenges)}")

    def _credentials(self, proxy: Proxy) -> Credentials | None:
        if proxy.username:
            return Credentials(proxy.name, proxy.username, proxy.password)
        saved = self._passwords.get(proxy.name) if self._passwords else None
        return Credentials(proxy.name, *saved) if saved else None


def _origins_for(credentials: Credentials) -> tuple[str, ...]:
    """The origins that may get a password. One for an http site holds once that redirects to https."""
    origin = origin_of(credentials.origin)
    return (origin, "https" + origin[4:]) if re.fullmatch(r"http://[^:]+", origin) else (origin,)


def _windows_hint(challenges: list[Challenge]) -> str:
    is_windows = any(each.scheme in SCHEMES for each in challenges)
    return " (Windows sign-in: give the user name as DOMAIN\\name)" if is_windows else ""


def _names(challenges: list[Challenge]) -> str:
    names = (_OTHER_SCHEMES.get(each.scheme, each.scheme[:20].title()) for each in challenges)
    return " or ".join(dict.fromkeys(names))


def _unsupported(url: str, challenges: list[Challenge]) -> FetchError:
    names = _names(challenges)
    explanation = Explanation(
        f"{host_of(url)} offers only a kind of sign-in that Site Mirror cannot use here: {names}.",
        "No password was sent. Ask whoever looks after the site to allow NTLM, Digest or Basic sign-in too.",
    )
    return FetchError(Fault.SIGN_IN, f"HTTP 401 that offers only {names}", explanation=explanation)


def _not_sent(url: str, own_origin: str) -> FetchError:
    explanation = Explanation(
        f"The address leads to {origin_of(url)}, which asks for a password. "
        f"Yours is for {own_origin}, and was not sent there.",
        f"If it is meant for that site too, give {origin_of(url)}{path_of(url)} as the address.",
    )
    return FetchError(
        Fault.SIGN_IN, f"HTTP 401; the password for {own_origin} was not sent", explanation=explanation
    )
