"""What a request says about who is asking: name, referrer, sign-in and cookies."""

import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.cookiejar import Cookie, CookieJar
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote_from_bytes
from urllib.request import Request as JarRequest

from requests import PreparedRequest
from requests.structures import CaseInsensitiveDict

from mirror_gui import __version__
from mirror_gui.links.addresses import origin_of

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


def target_of(url: str) -> str:
    """Path and query as written. Only what cannot stand in a request line at all is quoted."""
    found = _TARGET.match(url)
    target = found[1] if found else ""
    target = _UNSENDABLE.sub(lambda run: quote_from_bytes(run[0].encode("utf-8", "replace")), target)
    return target if target.startswith("/") else "/" + target


class Identity:
    """Shared by all threads of a run."""

    def __init__(self, credentials: Credentials | None, cookies: Iterable[Cookie]) -> None:
        self.jar = CookieJar()
        self._has_cookies = False
        self.add_cookies(cookies)
        self._authorization: dict[str, str] = {}
        if credentials:
            token = b64encode(f"{credentials.username}:{credentials.password}".encode()).decode()
            origin = origin_of(credentials.origin)
            self._authorization[origin] = f"Basic {token}"
            if re.fullmatch(r"http://[^:]+", origin):  # the same site, once it redirects to https
                self._authorization["https" + origin[4:]] = f"Basic {token}"

    @property
    def is_anonymous(self) -> bool:
        return not (self._has_cookies or self._authorization)

    def add_cookies(self, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            self.jar.set_cookie(cookie)
            self._has_cookies = True

    def prepare(self, origin: str, target: str, referer: str, headers: dict[str, str]) -> PreparedRequest:
        request = PreparedRequest()
        request.method, request.url = "GET", origin + target
        request.headers = CaseInsensitiveDict({"User-Agent": USER_AGENT, **headers})
        if referer and (referer := _referer_for(origin, referer)):
            request.headers["Referer"] = referer
        if origin in self._authorization:
            request.headers["Authorization"] = self._authorization[origin]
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
