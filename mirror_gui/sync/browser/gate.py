"""Decides which of a live page's requests are answered, and notes them."""

import re
import threading
import time
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote_plus

from mirror_gui.links.addresses import is_web, query_of, resolve, split_fragment
from mirror_gui.links.media import is_page
from mirror_gui.links.trackers import is_tracker
from mirror_gui.sync.actions import may_act
from mirror_gui.sync.browser.proxy import Asked, Served

LONGEST_WAIT_SECONDS = 20.0  # for the files of one step
MOST_REQUESTS = 2000  # in one visit
_BROWSERS_OWN = re.compile(
    r"host|user-agent|referer|origin|cookie|range|pragma|priority|(?:proxy-)?connection|cache-control"
    r"|(?:sec|if|upgrade|accept|content)-.*|.*(?:nonce|csrf|xsrf).*"  # a form's token would soon be stale
)
_MILLISECONDS, _RANDOM = re.compile(r"\d{13}"), re.compile(r"0\.\d{10,}")
_RECENT_SECONDS = 600
_SCREEN_SIZE = re.compile(r"=(?:800x[68]00|1280x\d{3})\b")


class Need(NamedTuple):
    url: str
    written: str  # as the page asked for it
    sort: str
    headers: dict[str, str]  # those that a script set
    is_module: bool


Supply = Callable[[Need], Served | None]


class Gate:
    """Answers one page's requests: the page itself as it is stored, and the rest from `supply`."""

    def __init__(self, supply: Supply) -> None:
        self._supply = supply
        self.url = ""
        self.page: Served | None = None
        self._changed = threading.Condition()
        self._under_way = self._count = 0
        self._redirected_to: set[str] = set()
        self.is_after_click = False
        self.typed = ""  # the word in a search box, which is sent nowhere
        self.needs: dict[str, Need] = {}
        self.online: list[str] = []  # refused, as no copy could answer them
        self.searches_online = False

    def __call__(self, asked: Asked) -> Served | None:
        with self._changed:
            self._under_way += 1
            self._count += 1
        try:
            return self.page if asked.sort == "page" else self._answer(asked)
        finally:
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()

    def settle(self, rest: Callable[[], None]) -> None:
        """Calls `rest` until no request is under way and none has come meanwhile."""
        until = time.monotonic() + LONGEST_WAIT_SECONDS
        with self._changed:
            is_quiet, count = not self._under_way, self._count
        while not is_quiet and time.monotonic() < until:
            with self._changed:
                self._changed.wait_for(lambda: not self._under_way, 0.5)
                count = self._count
            rest()
            is_quiet = not self._under_way and count == self._count

    def _answer(self, asked: Asked) -> Served | None:
        url = _without_cache_buster(resolve(asked.url, asked.url) or "")
        if not is_web(url) or self._is_beside_the_point(url, asked) or len(self.needs) >= MOST_REQUESTS:
            return None
        if self.typed and asked.sort != "picture" and _holds_word(url, self.typed):
            self.searches_online = True
            return None
        if asked.method not in ("GET", "HEAD") or may_act(url, self.is_after_click):
            self.searches_online |= bool(self.typed)
            self.online.append(url.partition("?")[0])
            return None
        own = {name: value for name, value in asked.headers.items() if not _BROWSERS_OWN.fullmatch(name)}
        headers = {name: value for name, value in own.items() if value != "*/*" and asked.sort == "data"}
        need = Need(url, asked.url, asked.sort, headers, "origin" in asked.headers)
        served = self._supply(need)
        if self.typed and served and is_page(served.content_type):
            return Served(404)  # a result's page, for a snippet; the copy does not hold each page twice
        if url not in self._redirected_to:
            self.needs.setdefault(url, need)
        if served and served.location:
            self._redirected_to.add(served.location)
        return served

    def _is_beside_the_point(self, url: str, asked: Asked) -> bool:
        """Whether it is a prefetch, or tells someone about the visit."""
        if any(
            "prefetch" in f"{name}{value}".lower()
            for name, value in asked.headers.items()
            if name != "referer"
        ):
            return True
        if is_tracker(url) and not (asked.sort == "script" and "origin" in asked.headers):
            return True
        query = unquote_plus(query_of(url))
        names_the_page = re.search(rf"={re.escape(split_fragment(self.url)[0])}(?:&|$)", query)
        return asked.sort == "picture" and bool(names_the_page or _SCREEN_SIZE.search(query))


def _without_cache_buster(url: str) -> str:
    """Drops each parameter that is the present time or a random fraction: it would differ at every visit."""

    def busts(pair: str) -> bool:
        value = pair.rpartition("=")[2]
        is_now = _MILLISECONDS.fullmatch(value) and abs(int(value) / 1000 - time.time()) < _RECENT_SECONDS
        return bool(is_now or _RANDOM.fullmatch(value))

    address, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if not busts(pair)]
    return url if len(kept) > query.count("&") else f"{address}?{'&'.join(kept)}".removesuffix("?")


def _holds_word(url: str, word: str) -> bool:
    """Whether a parameter or the last part of the path is the word."""
    return re.search(rf"[=/]{re.escape(word)}\*?(?:&|$)", unquote_plus(url), re.I) is not None
