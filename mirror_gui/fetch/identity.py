"""What a request says about who is asking: name, referrer and cookies."""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any
from urllib.request import Request as JarRequest

from mirror_gui.fetch.headers import target_of
from mirror_gui.links.addresses import origin_of
from mirror_gui.model.agent import USER_AGENT

_UNSENDABLE_IN_HEADER = re.compile(r"[^\t\x20-\x7e\x80-\xff]")


class Identity:
    """Adds the user agent, referrer and cookies to requests. Shared by all threads of a run."""

    def __init__(self, cookies: Iterable[Cookie]) -> None:
        # By default the jar would send a cookie that names no Domain to every subdomain too.
        self.jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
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

    def headers(self, origin: str, target: str, referer: str) -> dict[str, str]:
        headers = {"User-Agent": USER_AGENT}
        if referer and (referer := _referer_for(origin, referer)):
            headers["Referer"] = referer
        if self._has_cookies:
            sent = self._needed.union(getattr(self._trial, "names", ()))
            pairs = [
                pair for name, pair in self._cookies_for(origin + target) if self._sends_all or name in sent
            ]
            if pairs:
                headers["Cookie"] = _UNSENDABLE_IN_HEADER.sub("", "; ".join(pairs))
        return headers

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


def _referer_for(origin: str, referer: str) -> str:
    """The Referer header as browsers send it: only the origin to another host, nothing down to http."""
    source = origin_of(referer)
    if source == origin:
        return source + target_of(referer)
    return "" if source.startswith("https:") and origin.startswith("http:") else source + "/"
