"""The HTTP client of one run: a request gives a reply, whatever the site or the network does."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.cookiejar import Cookie
from pathlib import Path
from typing import Self

from urllib3 import HTTPResponse

from mirror_gui.errors import Cancelled
from mirror_gui.fetch import bot_protection
from mirror_gui.fetch import headers as parse
from mirror_gui.fetch.auth import Authenticator, Credentials, ProxyAuthenticator, ProxyPasswords
from mirror_gui.fetch.challenges import Dialogue, Unanswered, parse_challenges
from mirror_gui.fetch.connecting import Network
from mirror_gui.fetch.deadline import Deadline
from mirror_gui.fetch.download import OFFERED, Download, DownloadFolder, PartialDownload
from mirror_gui.fetch.errors import FetchError, from_status
from mirror_gui.fetch.guard import Guard, is_private_address
from mirror_gui.fetch.identity import Identity
from mirror_gui.fetch.messages import (
    Crashed,
    Downloaded,
    Failed,
    Limits,
    NotModified,
    Redirected,
    Reply,
    Request,
)
from mirror_gui.fetch.proxies import ProxyChooser
from mirror_gui.fetch.robots import Robots
from mirror_gui.fetch.throttle import Throttle
from mirror_gui.fetch.transport import Session, release
from mirror_gui.links.addresses import host_of, is_web, origin_of, resolve, split_fragment
from mirror_gui.links.media import is_page
from mirror_gui.model.reasons import Fault
from mirror_gui.progress import Monitor

Answer = Downloaded | NotModified | Redirected

# A cache on the way has to ask the site (RFC 9111, 5.2.1.1), or "up to date" would be its guess.
_FOR_A_PART = {
    "Accept": "*/*",
    "Accept-Language": "*",
    "Accept-Encoding": OFFERED,
    "Cache-Control": "max-age=0",
}
_FOR_A_PAGE = _FOR_A_PART | {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
_GOOD = (200, 201, 203, 206)
_WAITING_HEADERS = ("retry-after", "refresh", "location")
_REDIRECTS = (301, 302, 303, 307, 308)

_USUAL_LIMITS = Limits()
_BARE_BYTES = 5000
_MOST_VAIN_TRIALS = 50  # of cookies, for one host in one run
_MOST_VISITS = 3  # to one address in a chain of redirects that set cookies


class Client:
    """Fetches for any number of threads. Each has its own session; cookies and throttles are shared."""

    def __init__(
        self,
        folder: Path,
        monitor: Monitor,
        *,
        site_url: str,
        credentials: Credentials | None = None,
        cookies: Iterable[Cookie] = (),
        limits: Limits = _USUAL_LIMITS,
        is_private: Callable[[str], bool] = is_private_address,
        proxy_passwords: ProxyPasswords | None = None,
        before_own_account: Callable[[str], None] | None = None,
    ) -> None:
        self.limits = limits
        self.site_origin = origin_of(site_url)
        self._closed = threading.Event()
        self._stops = (monitor.cancelled, self._closed)
        self._folder = DownloadFolder(folder, limits)
        self._identity = Identity(cookies)
        self._site_answers = False
        self.jar = self._identity.jar
        authenticator = Authenticator(credentials, self.site_origin, before_own_account)
        self._exchange = Exchange(self._identity, authenticator, self._folder)
        guard = Guard(site_url, is_private)
        self._network = Network(limits, guard, ProxyChooser(), ProxyAuthenticator(proxy_passwords))
        self._robots = Robots(self.follow)
        self._throttles = {self.site_origin: Throttle(limits, limits.site_failures)}
        self._vain_trials: Counter[str] = Counter()  # by origin
        self._sessions: dict[threading.Thread, Session] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        for session in list(self._sessions.values()):
            session.close()
        self._network.proxies.close()

    @property
    def wait_asked(self) -> float | None:
        """The seconds for which the site has asked to be left alone. None if it has not answered."""
        waits = [each.wait_asked for origin, each in list(self._throttles.items()) if self._is_site(origin)]
        return max(waits) if self._site_answers else None

    @property
    def crawl_delay(self) -> float:
        return max(
            each.crawl_delay for origin, each in list(self._throttles.items()) if self._is_site(origin)
        )

    def _is_site(self, url: str) -> bool:
        return host_of(url).removeprefix("www.") == host_of(self.site_origin).removeprefix("www.")

    def fetch(self, request: Request) -> Reply:
        """One hop, with retries. Raises only Cancelled."""
        withheld = self._identity.withheld(request.url)
        reply = self._fetch(request)
        if isinstance(reply, Redirected) and split_fragment(reply.location)[0] == request.url:
            withheld = self._identity.withheld(request.url)
        if withheld and _may_want_a_cookie(reply):
            reply = self._with_cookies(reply, withheld)
        fault = reply.fault if isinstance(reply, Failed) else None
        if self._is_site(request.url):
            self._site_answers = fault not in (Fault.NO_NETWORK, Fault.UNKNOWN_HOST, Fault.TIMEOUT)
        elif isinstance(reply, Failed) and fault is Fault.NO_NETWORK and self._site_answers:
            return replace(reply, fault=Fault.UNREACHABLE)
        return reply

    def _with_cookies(self, without: Reply, names: set[str]) -> Reply:
        """Asks again with cookies that pages have set. If only that brings the file, they are needed."""
        origin = origin_of(without.request.url)
        if self._vain_trials[origin] >= _MOST_VAIN_TRIALS:
            return without
        with self._identity.trying(names):
            reply = self._fetch(without.request)
        is_better = isinstance(reply, Downloaded | NotModified)
        if isinstance(without, Downloaded):
            is_better = isinstance(reply, Downloaded) and (
                not _is_bare(reply) or reply.size > 2 * without.size
            )
        if is_better:
            self._identity.send_from_now_on(names)
        self._vain_trials[origin] += not is_better
        kept, dropped = (reply, without) if is_better else (without, reply)
        if isinstance(dropped, Downloaded):
            dropped.discard()
        return kept

    def _fetch(self, request: Request) -> Reply:
        try:
            if not is_web(request.url):
                raise FetchError(Fault.UNREADABLE, "Not a web address")
            session = self._session()
            origin, target = origin_of(request.url), parse.target_of(request.url)
            if request.obey_robots:
                self._throttle(origin).crawl_delay = self._robots.check(origin, target, session.deadline)
            with self._folder.partial_for(origin + target) as partial:
                return self._with_retries(session, request, origin, target, partial)
        except FetchError as failure:
            return Failed(request, failure.fault, failure.detail, failure.explanation)
        except Cancelled:
            raise
        except Exception as error:
            return Crashed(request, error)

    def follow(self, request: Request) -> tuple[str, Reply]:
        """Follows redirects. Returns the final address, without a fragment, and the reply from there."""
        hop = request
        visits: Counter[str] = Counter()
        cookie_was_set = False
        for _ in range(self.limits.redirects + 1):
            visits[hop.url] += 1
            if visits[hop.url] > (_MOST_VISITS if cookie_was_set else 1):
                return request.url, Failed(request, Fault.REDIRECT_LOOP, "The redirects go round in a circle")
            reply = self.fetch(hop)
            if not isinstance(reply, Redirected):
                return hop.url, reply
            cookie_was_set |= reply.set_cookie
            url = split_fragment(reply.location)[0]
            # Validators describe the file at the first address, and could match another by chance.
            hop = request if url == request.url else replace(request, url=url, etag="", last_modified="")
        detail = f"More than {self.limits.redirects} redirects"
        return request.url, Failed(request, Fault.REDIRECT_LOOP, detail)

    def robots_sitemaps(self, origin: str) -> list[str]:
        return self._robots.sitemaps(origin_of(origin), self._session().deadline)

    @contextmanager
    def on_this_thread(self, stop: threading.Event) -> Iterator[None]:
        """Gives this thread a session whose requests `stop` cancels too. Leaving closes its connections."""
        session = self._new_session(stop)
        try:
            yield
        finally:
            del self._sessions[threading.current_thread()]
            session.close()

    def _session(self) -> Session:
        return self._sessions.get(threading.current_thread()) or self._new_session()

    def _new_session(self, *stops: threading.Event) -> Session:
        session = Session(Deadline(self.limits, (*stops, *self._stops)), self._network)
        self._sessions[threading.current_thread()] = session
        return session

    def _throttle(self, origin: str) -> Throttle:
        return self._throttles.get(origin) or self._throttles.setdefault(
            origin, Throttle(self.limits, self.limits.host_failures)
        )

    def _with_retries(
        self, session: Session, request: Request, origin: str, target: str, partial: PartialDownload | None
    ) -> Answer:
        limits, throttle = self.limits, self._throttle(origin)
        failures = 0
        accepted: set[str] = set()
        furthest = partial.offset if partial else 0
        while True:
            entered_at = throttle.enter(session.deadline, request.is_awaited)
            failure = None
            try:
                answer = self._exchange.run(session, request, origin, target, partial)
                if isinstance(answer, Downloaded) and answer.status == 202:
                    _refuse_waiting_room(answer, accepted)
                return answer
            except FetchError as caught:
                failure = caught
            finally:
                throttle.leave(entered_at, failure)
            if partial and partial.offset >= furthest + limits.resume_bytes:
                # A download that gets on may break any number of times.
                furthest, failures = partial.offset, 0
            else:
                failures += 2 if failure.fault is Fault.TIMEOUT else 1  # each has cost a long wait already
            if failures >= limits.attempts or not throttle.is_worth_retrying(failure):
                raise failure
            session.deadline.sleep(limits.backoff_seconds * 2 ** (failures - 1))


class Exchange:
    """One attempt at a request: conditions, ranges, challenges, and the meaning of the status."""

    def __init__(self, identity: Identity, authenticator: Authenticator, folder: DownloadFolder) -> None:
        self._identity = identity
        self._authenticator = authenticator
        self._folder = folder
        self._undated_304s: set[str] = set()  # origins whose 304 does not give the file's date

    def run(
        self, session: Session, request: Request, origin: str, target: str, partial: PartialDownload | None
    ) -> Answer:
        """Makes the attempt. Raises FetchError for whatever is the site's or the network's doing."""
        if request.etag or not request.last_modified:
            return self._get(session, request, origin, target, partial)[0]

        # A 304 to a date says only that the file is no newer. It may have been replaced by an older one.
        answer, date = None, ""
        if origin not in self._undated_304s:
            answer, date = self._get(session, request, origin, target, partial)
            if not isinstance(answer, NotModified):
                return answer
        if not date:
            date = self._date_by_head(session, request, origin, target)
            (self._undated_304s.add if date else self._undated_304s.discard)(origin)
        if date == request.last_modified:
            return NotModified(request)
        if parse.is_earlier(date, request.last_modified):
            older, _ = self._get(session, replace(request, last_modified=""), origin, target, partial)
            return replace(older, request=request)
        return answer or self._get(session, request, origin, target, partial)[0]

    def _date_by_head(self, session: Session, request: Request, origin: str, target: str) -> str:
        """Returns the file's Last-Modified, or "" if HEAD does not tell it."""
        with (
            suppress(FetchError),
            self._send(session, "HEAD", request, origin, target, {}) as (reply, headers),
        ):
            session.drain(reply)
            if reply.status == 200:
                return headers.get("last-modified", "")
        return ""

    def _get(
        self, session: Session, request: Request, origin: str, target: str, partial: PartialDownload | None
    ) -> tuple[Answer, str]:
        """Returns the answer, and for a 304 its Last-Modified."""
        conditions = parse.conditions(request.etag, request.last_modified)
        ranges = partial.range_headers() if partial else {}
        with self._send(session, "GET", request, origin, target, conditions | ranges) as (reply, headers):
            if reply.status == 200 and (onward := parse.refresh_target(request.url, headers)):
                session.drain(reply)
                return Redirected(request, onward, "set-cookie" in headers, temporary=True), ""
            protection = bot_protection.by_headers(reply.status, headers)
            if not protection and _may_be_the_file(request, reply.status, headers):
                return Download(request, reply, headers, session.deadline).save(self._folder, partial), ""
            body = session.drain(reply)

        if protection := protection or bot_protection.by_text(reply.status, headers, body):
            raise FetchError(Fault.BOT_PROTECTION, f"HTTP {reply.status} from {protection}", host_down=True)
        if partial and partial.headers and reply.status in (304, 404, 410, 416):
            partial.discard()
        if reply.status == 304 and conditions:
            return NotModified(request), headers.get("last-modified", "")
        if reply.status in _REDIRECTS:
            return _redirect(request, reply.status, headers), ""
        if reply.status == 416 and ranges:
            raise FetchError(Fault.CUT_SHORT, "The server would not resume the download")
        wait = parse.retry_after(headers, time.time()) if "retry-after" in headers else None
        raise from_status(reply.status, wait)

    @contextmanager
    def _send(
        self, session: Session, method: str, request: Request, origin: str, target: str, extra: dict[str, str]
    ) -> Iterator[tuple[HTTPResponse, parse.Headers]]:
        """Yields the first reply that is not a challenge which can be answered."""
        identity, url = self._identity, origin + target
        dialogue = Dialogue(self._authenticator.challenger(origin))
        asked = _FOR_A_PART if request.is_embedded else _FOR_A_PAGE
        if request.headers:  # a script's own, in any letter case
            spelled = {name.lower(): name for name in (*asked, "Authorization")}
            asked = asked | {spelled.get(name.lower(), name): each for name, each in request.headers.items()}
        while True:
            sent = asked | identity.headers(origin, target, request.referer) | extra
            if authorization := dialogue.header(method, target):
                sent["Authorization"] = authorization
            reply = session.send(method, origin, target, sent)
            try:
                # Of a repeated header the last one counts: proxies add theirs to the server's.
                headers = {name.lower(): value.strip(" \t") for name, value in reply.headers.iteritems()}
                if "set-cookie" in headers:
                    identity.remember_cookies(url, reply.headers.getlist("set-cookie"))
                if reply.status != 401:
                    dialogue.accepted()
                    yield reply, headers
                    return
                session.drain(reply, is_challenge=True)
            finally:
                release(reply)
            challenges = parse_challenges(reply.headers.getlist("www-authenticate"))
            try:
                dialogue.answer(challenges, session.certificate_of(origin))
            except Unanswered as unanswered:
                raise self._authenticator.failure(url, challenges, unanswered.reason) from None


def _may_want_a_cookie(reply: Reply) -> bool:
    if isinstance(reply, Redirected):
        return reply.temporary or split_fragment(reply.location)[0] == reply.request.url
    if isinstance(reply, Downloaded):
        return _is_bare(reply)
    return isinstance(reply, Failed) and reply.fault in (Fault.FORBIDDEN, Fault.BOT_PROTECTION)


def _is_bare(reply: Downloaded) -> bool:
    """Whether it is a short page that leads nowhere, as one that asks for cookies is."""
    is_short = is_page(reply.media_type) and reply.size < _BARE_BYTES
    return is_short and b"<a " not in reply.file.read_bytes().lower()


def _may_be_the_file(request: Request, status: int, headers: parse.Headers) -> bool:
    if status == 202:  # unless it says when or where to ask again
        return request.saved_digest is not None and headers.keys().isdisjoint(_WAITING_HEADERS)
    return status in _GOOD or (status == 404 and request.accept_not_found)


def _refuse_waiting_room(reply: Downloaded, earlier: set[str]) -> None:
    """Raises unless a 202 is the file: the copy has those very bytes, or has none and they come twice."""
    saved = reply.request.saved_digest
    if not reply.size or reply.digest not in ({saved} if saved else earlier):
        earlier.add(reply.digest)
        reply.discard()
        raise FetchError(Fault.BUSY, "HTTP 202")


def _redirect(request: Request, status: int, headers: parse.Headers) -> Redirected:
    written = parse.location(headers.get("location", ""))
    location = resolve(request.url, written) if written else None
    if location is None or not is_web(location):
        raise FetchError(Fault.UNREADABLE, f"HTTP {status} without a web address to go to")
    return Redirected(request, location, "set-cookie" in headers, temporary=status not in (301, 308))
