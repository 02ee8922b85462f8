"""Decides which of a live page's requests are answered, and notes them."""

import re
import threading
import time
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote_plus

from mirror_gui.links.addresses import is_web, parameters_of, query_of, resolve, split_fragment
from mirror_gui.links.media import is_page, media_type_for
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
_SCREEN_SIZE = re.compile(
    r"(?:^|&)(?:\w*sr|res|resolution|screen\w*|vp|viewport)=(?:800x[68]00|1280x800)\b", re.I
)
_SEARCH_PARAMETER = re.compile(r"q|s|text|keys|\w*(?:query|search|term|keyword)\w*", re.I)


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
        self._typed = ""
        self._left_in_a_box: set[str] = set()  # a timer or a button may send it later
        self.needs: dict[str, Need] = {}
        self.online: list[str] = []  # refused, as no copy could answer them
        self.searches_online = False

    @property
    def typed(self) -> str:
        """The word that is being typed into a search box, which is sent nowhere."""
        return self._typed

    @typed.setter
    def typed(self, word: str) -> None:
        self._typed = word
        self._left_in_a_box = (self._left_in_a_box | {word.lower()}) - {""}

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

    def read(self, url: str) -> bytes | None:
        """What the site has at an address, without noting that the page needs it."""
        if may_act(url, False):
            return None
        known = self.needs.get(url)
        served = self._supply(known or Need(url, url, "data", {}, False))
        is_file = served and served.status == 200 and not is_page(served.content_type)
        return served.body if served and is_file else None

    def _answer(self, asked: Asked) -> Served | None:
        url = _without_cache_buster(resolve(asked.url, asked.url) or "")
        if not is_web(url) or self._is_beside_the_point(url, asked) or len(self.needs) >= MOST_REQUESTS:
            return None
        if asked.sort != "picture" and self._is_search(url, asked.sort):
            self.searches_online = True
            return None
        if not _only_reads(url, asked) or may_act(url, self.is_after_click):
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

    def _is_search(self, url: str, sort: str) -> bool:
        """Whether it asks the server about what was typed."""
        if word := re.escape(self.typed):
            within = rf"|\?.*\b{word}\b" if sort == "data" else ""
            if re.search(rf"[=/]{word}\*?(?:&|$){within}", unquote_plus(url), re.I):
                return True
        queries = (value for name, value in parameters_of(url).items() if _SEARCH_PARAMETER.fullmatch(name))
        return any(unquote_plus(query).lower() in self._left_in_a_box for query in queries)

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
        if asked.sort != "picture":
            return asked.sort == "data" and bool(_SCREEN_SIZE.search(query))
        names_the_page = re.search(rf"={re.escape(split_fragment(self.url)[0])}(?:&|$)", query)
        # A web camera's photograph is never cached either, but it is no GIF.
        is_pixel = _without_cache_buster(asked.url) != asked.url and media_type_for(url) == "image/gif"
        return bool(names_the_page or is_pixel or _SCREEN_SIZE.search(query))


def _only_reads(url: str, asked: Asked) -> bool:
    """Whether it asks for a file. A GET may stand for another method, or open a stream with no end."""
    overrides = (value for name, value in asked.headers.items() if re.search("method(?:-override)?$", name))
    methods = {asked.method, parameters_of(url).get("_method", "GET"), *overrides}
    is_stream = asked.headers.get("accept") == "text/event-stream"
    return {each.upper() for each in methods} <= {"GET", "HEAD"} and not is_stream


def _without_cache_buster(url: str) -> str:
    """Drops each parameter that is the present time or a random fraction: it would differ at every visit."""

    def busts(pair: str) -> bool:
        value = pair.rpartition("=")[2]
        is_now = _MILLISECONDS.fullmatch(value) and abs(int(value) / 1000 - time.time()) < _RECENT_SECONDS
        return bool(is_now or _RANDOM.fullmatch(value))

    address, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if not busts(pair)]
    return url if len(kept) > query.count("&") else f"{address}?{'&'.join(kept)}".removesuffix("?")
