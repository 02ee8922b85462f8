"""The way in to HTTP for one run: a request gives a reply, whatever the site or the network does."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from http.cookiejar import Cookie
from pathlib import Path
from typing import Self

from mirror_gui.errors import Cancelled
from mirror_gui.links.addresses import host_of, is_web, origin_of, split_fragment
from mirror_gui.progress import Monitor
from mirror_gui.sync.fetch.authentication import Credentials
from mirror_gui.sync.fetch.environment import Environment
from mirror_gui.sync.fetch.exchange import Answer, Exchange
from mirror_gui.sync.fetch.guard import Guard, is_private_address
from mirror_gui.sync.fetch.hosts import Host
from mirror_gui.sync.fetch.identity import Identity, target_of
from mirror_gui.sync.fetch.limits import Limits
from mirror_gui.sync.fetch.line import Line
from mirror_gui.sync.fetch.messages import Crashed, Downloaded, Failed, Fault, Redirected, Reply, Request
from mirror_gui.sync.fetch.robots import Robots
from mirror_gui.sync.fetch.scratch import Partial, Scratch
from mirror_gui.sync.fetch.session import Session
from mirror_gui.sync.fetch.trouble import Trouble

__all__ = ["Client", "Credentials"]

_USUAL_LIMITS = Limits()
_MOST_VISITS = 3  # to one address in a chain of redirects that set cookies


class Client:
    """Any thread may call it. Each gets its own session; cookies and what is known of hosts are shared."""

    def __init__(
        self,
        scratch: Path,
        monitor: Monitor,
        *,
        site_url: str,
        credentials: Credentials | None = None,
        cookies: Iterable[Cookie] = (),
        limits: Limits = _USUAL_LIMITS,
        is_private: Callable[[str], bool] = is_private_address,
    ) -> None:
        self.limits = limits
        self.site_origin = origin_of(site_url)
        self._closed = threading.Event()
        self._stops = (monitor.cancelled, self._closed)
        self._scratch = Scratch(scratch, limits)
        self._identity = Identity(credentials, cookies, self.site_origin)
        self._site_answers = False
        self.jar = self._identity.jar
        self._exchange = Exchange(self._identity, self._scratch)
        self._guard = Guard(site_url, is_private)
        self._environment = Environment()
        self._robots = Robots(self.follow)
        self._hosts = {self.site_origin: Host(limits, limits.site_failures)}
        self._sessions: dict[threading.Thread, Session] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        for session in list(self._sessions.values()):
            session.close()

    def fetch(self, request: Request) -> Reply:
        """One hop, with retries. Raises only Cancelled."""
        reply = self._fetch(request)
        fault = reply.fault if isinstance(reply, Failed) else None
        if host_of(request.url).removeprefix("www.") == host_of(self.site_origin).removeprefix("www."):
            self._site_answers = fault not in (Fault.NO_NETWORK, Fault.UNKNOWN_HOST, Fault.TIMEOUT)
        elif isinstance(reply, Failed) and fault is Fault.NO_NETWORK and self._site_answers:
            return replace(reply, fault=Fault.UNREACHABLE)
        return reply

    def _fetch(self, request: Request) -> Reply:
        try:
            if not is_web(request.url):
                raise Trouble(Fault.UNREADABLE, "Not a web address")
            session = self._session()
            origin, target = origin_of(request.url), target_of(request.url)
            if request.obey_robots:
                self._robots.check(origin, target, session.line)
            with self._scratch.partial_for(origin + target) as partial:
                return self._persevere(session, request, origin, target, partial)
        except Trouble as trouble:
            return Failed(request, trouble.fault, trouble.detail, trouble.explanation)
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
        return self._robots.sitemaps(origin_of(origin), self._session().line)

    @contextmanager
    def on_this_thread(self, stop: threading.Event) -> Iterator[None]:
        """Inside, `stop` cancels this thread's requests too. Leaving closes its connections."""
        session = self._new_session(stop)
        try:
            yield
        finally:
            del self._sessions[threading.current_thread()]
            session.close()

    def _session(self) -> Session:
        return self._sessions.get(threading.current_thread()) or self._new_session()

    def _new_session(self, *stops: threading.Event) -> Session:
        session = Session(Line(self.limits, (*stops, *self._stops)), self._guard, self._environment)
        self._sessions[threading.current_thread()] = session
        return session

    def _persevere(
        self, session: Session, request: Request, origin: str, target: str, partial: Partial | None
    ) -> Answer:
        limits = self.limits
        host = self._hosts.get(origin) or self._hosts.setdefault(origin, Host(limits, limits.host_failures))
        failures = 0
        accepted: set[str] = set()
        furthest = partial.offset if partial else 0
        while True:
            entered_at = host.enter(session.line)
            trouble = None
            try:
                answer = self._exchange.run(session, request, origin, target, partial)
                if isinstance(answer, Downloaded) and answer.status == 202:
                    _refuse_waiting_room(answer, accepted)
                return answer
            except Trouble as caught:
                trouble = caught
            finally:
                host.leave(entered_at, trouble)
            if partial and partial.offset >= furthest + limits.resume_bytes:
                furthest, failures = (
                    partial.offset,
                    0,
                )  # a download that gets on may break any number of times
            else:
                failures += 2 if trouble.fault is Fault.TIMEOUT else 1  # each has cost a long wait already
            if failures >= limits.attempts or not host.is_worth_retrying(trouble):
                raise trouble
            session.line.sleep(limits.backoff_seconds * 2 ** (failures - 1))


def _refuse_waiting_room(reply: Downloaded, earlier: set[str]) -> None:
    """A 202 is the file if the copy has those very bytes, or has none and they come twice."""
    saved = reply.request.saved_digest
    if not reply.size or reply.digest not in ({saved} if saved else earlier):
        earlier.add(reply.digest)
        reply.file.unlink()
        raise Trouble(Fault.BUSY, "HTTP 202")
