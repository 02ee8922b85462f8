"""What a request says about who is asking: name, referrer, password and cookies."""

import re
from collections.abc import Iterable
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote_from_bytes
from urllib.request import Request as JarRequest

from requests import PreparedRequest
from requests.structures import CaseInsensitiveDict

from mirror_gui import __version__
from mirror_gui.links.addresses import origin_of
from mirror_gui.sync.fetch.authentication import Authenticator, Credentials

ROBOT_NAME = "SiteMirror"
# Many firewalls turn away whatever does not begin like a browser.
USER_AGENT = f"Mozilla/5.0 (compatible; {ROBOT_NAME}/{__version__}; Site Mirror offline copy)"

_TARGET = re.compile(r"[^/]*//[^/?#]*([^#]*)")
_UNSENDABLE = re.compile(r"[^\x21-\x7e]+")
_UNSENDABLE_IN_HEADER = re.compile(r"[^\t\x20-\x7e\x80-\xff]")


def target_of(url: str) -> str:
    """Path and query as written. Only what cannot stand in a request line at all is quoted."""
    found = _TARGET.match(url)
    target = found[1] if found else ""
    target = _UNSENDABLE.sub(lambda run: quote_from_bytes(run[0].encode("utf-8", "replace")), target)
    return target if target.startswith("/") else "/" + target


class Identity:
    """Shared by all threads of a run."""

    def __init__(
        self, credentials: Credentials | None, cookies: Iterable[Cookie], site_origin: str = ""
    ) -> None:
        # By default the jar would send a cookie that names no Domain to every subdomain too.
        self.jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        self.authenticator = Authenticator(credentials, site_origin)
        self._has_password = credentials is not None
        self._has_cookies = False
        self.add_cookies(cookies)

    def add_cookies(self, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            self.jar.set_cookie(cookie)
            self._has_cookies = True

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
            asked = JarRequest(origin + target)
            self.jar.add_cookie_header(asked)
            if cookie := asked.get_header("Cookie"):
                request.headers["Cookie"] = _UNSENDABLE_IN_HEADER.sub("", cookie)
        return request

    def remember_cookies(self, url: str, set_cookies: list[str]) -> None:
        headers = Message()
        for value in set_cookies:
            headers["Set-Cookie"] = value
        reply: Any = SimpleNamespace(info=lambda: headers)
        self.jar.extract_cookies(reply, JarRequest(url))
        self._has_cookies = True


def _referer_for(origin: str, referer: str) -> str:
    """As in browsers: another host learns only the origin, and http learns nothing about https."""
    source = origin_of(referer)
    if source == origin:
        return source + target_of(referer)
    return "" if source.startswith("https:") and origin.startswith("http:") else source + "/"
