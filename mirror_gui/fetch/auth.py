"""What a request says about who is asking: name, referrer, password and cookies."""

import re
import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any, NamedTuple
from urllib.parse import quote_from_bytes
from urllib.request import Request as JarRequest
from urllib.request import parse_http_list

from requests import PreparedRequest
from requests.auth import HTTPDigestAuth
from requests.structures import CaseInsensitiveDict

from mirror_gui import __version__
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.messages import Explanation
from mirror_gui.links.addresses import host_of, origin_of, path_of
from mirror_gui.model.reasons import Fault

# One item of the header's comma-separated list: a scheme, a parameter, or a scheme and its first parameter.
_ITEM = re.compile(r"(?:([\w-]++)(?:\s++|$)(?!=))?(?:([\w-]++)\s*=\s*(.*))?", re.ASCII)
_DIGEST_ALGORITHMS = ("SHA-256", "MD5", "MD5-SESS")  # the strongest first
_OTHER_SCHEMES = {"negotiate": "Negotiate", "ntlm": "NTLM", "digest": "an unusual kind of Digest"}

ROBOT_NAME = "SiteMirror"
# Many firewalls turn away whatever does not begin like a browser.
USER_AGENT = f"Mozilla/5.0 (compatible; {ROBOT_NAME}/{__version__}; Site Mirror offline copy)"

_TARGET = re.compile(r"[^/]*//[^/?#]*([^#]*)")
_UNSENDABLE = re.compile(r"[^\x21-\x7e]+")
_UNSENDABLE_IN_HEADER = re.compile(r"[^\t\x20-\x7e\x80-\xff]")


@dataclass(frozen=True, slots=True)
class Credentials:
    origin: str
    username: str
    password: str = field(repr=False)


class Challenge(NamedTuple):
    scheme: str  # in lower case, as the names of the parameters are
    parameters: dict[str, str]


class Identity:
    """Adds the user agent, referrer, password and cookies to requests. Shared by all threads of a run."""

    def __init__(
        self, credentials: Credentials | None, cookies: Iterable[Cookie], site_origin: str = ""
    ) -> None:
        # By default the jar would send a cookie that names no Domain to every subdomain too.
        self.jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        self.authenticator = Authenticator(credentials, site_origin)
        self._has_cookies = False
        # Without a sign-in, what pages set would only carry the crawl's trail or a language into other pages.
        self._sends_all = False
        self._needed: set[str] = set()  # names of those without which the site does not answer
        self._trial = threading.local()
        self.add_cookies(cookies)

    def add_cookies(self, cookies: Iterable[Cookie]) -> None:
        """Adds those of a sign-in."""
        for cookie in cookies:
            self.jar.set_cookie(cookie)
            self._has_cookies = self._sends_all = True

    def prepare(
        self, origin: str, target: str, referer: str, headers: dict[str, str], method: str = "GET"
    ) -> PreparedRequest:
        request = PreparedRequest()
        request.method, request.url = method, origin + target
        request.headers = CaseInsensitiveDict({"User-Agent": USER_AGENT, **headers})
        if referer and (referer := _referer_for(origin, referer)):
            request.headers["Referer"] = referer
        if authorization := self.authenticator.authorization(method, origin, target):
            request.headers["Authorization"] = authorization
        if self._has_cookies:
            sent = self._needed.union(getattr(self._trial, "names", ()))
            pairs = [
                pair for name, pair in self._cookies_for(origin + target) if self._sends_all or name in sent
            ]
            if pairs:
                request.headers["Cookie"] = _UNSENDABLE_IN_HEADER.sub("", "; ".join(pairs))
        return request

    def withheld(self, url: str) -> set[str]:
        """The names of the cookies that pages have set for an address, and that it is not sent."""
        if self._sends_all or not self._has_cookies:
            return set()
        return {name for name, _ in self._cookies_for(url)} - self._needed

    @contextmanager
    def trying(self, names: set[str]) -> Iterator[None]:
        """Sends these cookies too, on this thread."""
        self._trial.names = names
        try:
            yield
        finally:
            self._trial.names = ()

    def send_from_now_on(self, names: set[str]) -> None:
        self._needed = self._needed | names

    def _cookies_for(self, url: str) -> list[tuple[str, str]]:
        asked = JarRequest(url)
        self.jar.add_cookie_header(asked)
        pairs = filter(None, asked.get_header("Cookie", "").split("; "))
        return [(pair.partition("=")[0], pair) for pair in pairs]

    def remember_cookies(self, url: str, set_cookies: list[str]) -> None:
        headers = Message()
        for value in set_cookies:
            headers["Set-Cookie"] = value
        reply: Any = SimpleNamespace(info=lambda: headers)
        self.jar.extract_cookies(reply, JarRequest(url))
        self._has_cookies = True


class Authenticator:
    """Answers challenges, and remembers them so that later requests need no 401. Shared by all threads."""

    def __init__(self, credentials: Credentials | None, site_origin: str) -> None:
        self._credentials = credentials
        self._site_origin = site_origin
        self._origins = _origins_for(credentials) if credentials else ()
        self._basic: set[str] = set()  # origins that last asked for Basic
        # Each thread gets a nonce of its own, since servers may insist that its uses are counted in order.
        self._digests = _ThreadDigests()

    def authorization(self, method: str, origin: str, target: str) -> str:
        """Returns the Authorization header for this thread's next request; empty before a challenge."""
        if not self._credentials:
            return ""
        if digest := self._digests.by_origin.get(origin):
            return digest.authorization(method, target)
        if origin in self._basic:
            pair = f"{self._credentials.username}:{self._credentials.password}"
            return f"Basic {b64encode(pair.encode()).decode()}"
        return ""

    def answer(self, url: str, challenges: list[Challenge], sent: str, *, is_retry: bool) -> None:
        """Prepares to repeat a request that got a 401 with `sent`. Raises FetchError if that cannot help."""
        origin, digest = origin_of(url), _best_digest(challenges)
        offers_basic = any(each.scheme == "basic" for each in challenges)
        if challenges and not (digest or offers_basic):
            raise _unsupported(url, challenges)
        if not self._credentials or (origin not in self._origins and origin == self._site_origin):
            raise FetchError(Fault.SIGN_IN, "HTTP 401")
        if origin not in self._origins:
            raise _not_sent(url, self._origins[0])
        if not challenges:
            raise FetchError(Fault.SIGN_IN, "HTTP 401 that offers no way to send a password")
        if digest and (not is_retry or digest.get("stale", "").lower() == "true"):
            self._basic.discard(origin)
            self._digests.by_origin[origin] = _Digest(self._credentials, digest)
        elif not (digest or sent.startswith("Basic ")):
            self._basic.add(origin)
            self._digests.by_origin.pop(origin, None)
        else:
            raise FetchError(Fault.SIGN_IN, "HTTP 401")


class _Digest(HTTPDigestAuth):
    """requests' Digest for one challenge and thread, without the hooks that need a requests.Session."""

    _thread_local: threading.local

    def __init__(self, credentials: Credentials, challenge: dict[str, str]) -> None:
        super().__init__(credentials.username, credentials.password)
        self.init_per_thread_state()
        self._thread_local.chal = challenge | ({"qop": "auth"} if "qop" in challenge else {})
        self._quoted = credentials.username, challenge["realm"]

    def authorization(self, method: str, target: str) -> str:
        # Under the http scheme, requests would drop a path's ";parameters".
        header: str = self.build_digest_header(method, f"target://host{target}")  # type: ignore[no-untyped-call]
        for value in self._quoted:  # requests escapes nothing, not even DOMAIN\name
            header = header.replace(f'="{value}"', '="' + re.sub(r'(["\\])', r"\\\1", value) + '"', 1)
        return header.encode().decode("latin-1")


class _ThreadDigests(threading.local):
    def __init__(self) -> None:
        self.by_origin: dict[str, _Digest] = {}


def parse_challenges(headers: list[str]) -> list[Challenge]:
    """Reads WWW-Authenticate headers, each of which may hold several challenges."""
    challenges: list[Challenge] = []
    for item in parse_http_list(", ".join(headers).encode("latin-1").decode(errors="replace")):
        scheme, name, value = found.groups() if (found := _ITEM.match(item)) else (None, None, "")
        if scheme:
            challenges.append(Challenge(scheme.lower(), {}))
        if name and challenges:
            challenges[-1].parameters[name.lower()] = value[1:-1] if value.startswith('"') else value
    return challenges


def target_of(url: str) -> str:
    """Path and query as written. Only what cannot stand in a request line at all is quoted."""
    found = _TARGET.match(url)
    target = found[1] if found else ""
    target = _UNSENDABLE.sub(lambda run: quote_from_bytes(run[0].encode("utf-8", "replace")), target)
    return target if target.startswith("/") else "/" + target


def _referer_for(origin: str, referer: str) -> str:
    """The Referer header as browsers send it: only the origin to another host, nothing down to http."""
    source = origin_of(referer)
    if source == origin:
        return source + target_of(referer)
    return "" if source.startswith("https:") and origin.startswith("http:") else source + "/"


def _origins_for(credentials: Credentials) -> tuple[str, ...]:
    """The origins that may get a password. One for an http site holds once that redirects to https."""
    origin = origin_of(credentials.origin)
    return (origin, "https" + origin[4:]) if re.fullmatch(r"http://[^:]+", origin) else (origin,)


def _best_digest(challenges: list[Challenge]) -> dict[str, str] | None:
    usable = {
        parameters.get("algorithm", "MD5").upper(): parameters
        for scheme, parameters in challenges
        if scheme == "digest"
        and {"realm", "nonce"} <= parameters.keys()
        and "auth" in re.split(r"[,\s]+", parameters.get("qop", "auth"))
    }
    return next((usable[name] for name in _DIGEST_ALGORITHMS if name in usable), None)


def _unsupported(url: str, challenges: list[Challenge]) -> FetchError:
    names = " or ".join(dict.fromkeys(_OTHER_SCHEMES.get(name, name[:20].title()) for name, _ in challenges))
    explanation = Explanation(
        f"{host_of(url)} offers only a kind of sign-in that Site Mirror cannot use: {names}.",
        "No password was sent. Ask whoever looks after the site to allow Basic or Digest sign-in too.",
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
