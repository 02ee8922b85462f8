"""One thread's connections, on top of urllib3: the choice of route, a proxy's challenges, and deadlines."""

import http.client
import socket
import ssl
import sys
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from urllib3 import HTTPConnectionPool, HTTPResponse, Timeout
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError

from mirror_gui.fetch.challenges import Dialogue, Unanswered, parse_challenges
from mirror_gui.fetch.connecting import CHALLENGE_BYTES, Connector, Network, ProxyDown, Route
from mirror_gui.fetch.deadline import STEP_SECONDS, Deadline, DeadlineReader
from mirror_gui.fetch.errors import FetchError, IssuerUnknown, from_exception
from mirror_gui.fetch.headers import target_of
from mirror_gui.fetch.messages import KILOBYTE
from mirror_gui.fetch.proxies import USUAL_PORTS, Proxy
from mirror_gui.fetch.tls import as_a_browser, tls_context
from mirror_gui.links.addresses import origin_of, resolve
from mirror_gui.model.agent import USER_AGENT
from mirror_gui.model.reasons import Fault

_MOST_ORIGINS = 8
_DRAIN_BYTES = 64 * KILOBYTE
_DRAIN_SECONDS = 0.3
_MOST_ISSUER_HOPS = 3
_SYSTEM_FETCHES_ISSUERS = sys.platform in ("win32", "darwin")


class Session:
    """One thread's connections, one to each origin."""

    def __init__(self, deadline: Deadline, network: Network) -> None:
        self.deadline = deadline
        self._network = network
        self._origins: dict[str, tuple[HTTPConnectionPool, Route]] = {}
        self._tls = cache(tls_context)
        # The deadline reads on after each step.
        self._timeout = Timeout(connect=deadline.limits.connect_seconds, read=STEP_SECONDS)

    def send(self, method: str, origin: str, target: str, headers: dict[str, str]) -> HTTPResponse:
        """Sends a request, and returns once the headers have come. The body is neither read nor decoded."""
        network, headers = self._network, {"Host": origin.partition("://")[2], **headers}
        while True:
            pool, route = self._origins.get(origin) or self._open(origin)
            try:
                if route.proxy and route.is_forwarded:
                    route.target = origin + target
                    return self._forward(pool, route.proxy, method, target, headers)
                route.target = target
                return self._request(pool, method, headers)
            except ProxyDown:
                network.dead_proxies.update(filter(None, [route.proxy]))
                if self._proxy_for(origin) in network.dead_proxies:
                    self._origins.pop(origin, None)
                    raise
            except IssuerUnknown:
                if _SYSTEM_FETCHES_ISSUERS or route.tls is not self._tls or not self._issuers(origin, route):
                    raise
            except FetchError as failure:
                if failure.host_down and network.proxies.trouble:
                    failure.detail += f". {network.proxies.trouble}"
                raise
            self._origins.pop(origin, None)

    def certificate_of(self, origin: str) -> bytes:
        """The certificate of the connection that brought the last reply from there; empty without TLS."""
        return self._origins[origin][1].certificate if origin in self._origins else b""

    def drain(self, reply: HTTPResponse, *, is_challenge: bool = False) -> bytes:
        """Reads a short body, as that keeps the connection open. Returns its start, if that can be read."""
        # A Windows sign-in is lost with its connection, so its challenge is worth more patience.
        self.deadline.finish_within(self.deadline.limits.stall_seconds if is_challenge else _DRAIN_SECONDS)
        with suppress(FetchError, OSError, HTTPError):
            return reply.read(CHALLENGE_BYTES if is_challenge else _DRAIN_BYTES, not is_challenge)
        return b""

    def close(self) -> None:
        for pool, _route in list(self._origins.values()):
            pool.close()
        self._origins.clear()

    def _request(self, pool: HTTPConnectionPool, method: str, headers: dict[str, str]) -> HTTPResponse:
        try:
            reply = pool.urlopen(
                method,
                "/",
                headers=headers,
                retries=False,
                redirect=False,
                assert_same_host=False,
                timeout=self._timeout,
                preload_content=False,
                decode_content=False,
            )
        except (OSError, HTTPError) as error:
            raise from_exception(error) from None
        assert isinstance(reply, HTTPResponse)
        return reply

    def _forward(
        self, pool: HTTPConnectionPool, proxy: Proxy, method: str, target: str, headers: dict[str, str]
    ) -> HTTPResponse:
        """Sends a request by way of a proxy. Only here does a 407 come from the proxy, and get an answer."""
        sign_ins = self._network.proxy_sign_ins
        dialogue = Dialogue(sign_ins.challenger(proxy))
        while True:
            authorization = dialogue.header(method, target)
            sent = {**headers, "Proxy-Authorization": authorization} if authorization else headers
            reply = self._request(pool, method, sent)
            if reply.status != 407:
                dialogue.accepted()
                return reply
            try:
                if "close" not in reply.headers.get("proxy-connection", "").lower():
                    self.drain(reply, is_challenge=True)
            finally:
                release(reply)
            challenges = parse_challenges(reply.headers.getlist("proxy-authenticate"))
            try:
                dialogue.answer(challenges)
            except Unanswered as unanswered:
                raise sign_ins.failure(proxy, challenges, unanswered.reason) from None

    def _open(self, origin: str) -> tuple[HTTPConnectionPool, Route]:
        if len(self._origins) >= _MOST_ORIGINS:
            self.close()
        if origin.endswith(":0"):
            raise FetchError(Fault.CONNECTION_REFUSED, "There is no port 0", host_down=True)
        try:
            parts = urlsplit(origin)
            host, port = parts.hostname or "", parts.port or USUAL_PORTS[parts.scheme]
            route = Route(host, port, parts.scheme == "https", self._proxy_for(origin), self._tls, self._tls)
            pool = HTTPConnectionPool(host, port, route=route, network=self._network, deadline=self.deadline)
        except (ValueError, HTTPError):
            raise FetchError(Fault.UNKNOWN_HOST, "Its address is not valid", host_down=True) from None
        if issuers := self._network.issuers.get(origin):
            from mirror_gui.fetch.intermediates import context_with

            route.tls = cache(lambda: context_with(issuers))
        pool.ConnectionCls = Connection
        self._origins[origin] = pool, route
        return pool, route

    def _proxy_for(self, origin: str) -> Proxy | None:
        """The first of the origin's ways that has not been found dead, or else the first."""
        chooser = self._network.proxies
        may_wait = chooser.settings.script or chooser.settings.detects
        choices = self.deadline.run(lambda: chooser.choices(origin)) if may_wait else chooser.choices(origin)
        return next((each for each in choices if each not in self._network.dead_proxies), choices[0])

    def _issuers(self, origin: str, route: Route) -> bytes:
        """The certificates that the server should have sent with its own, if they can be had."""
        from mirror_gui.fetch.intermediates import issuers_of

        if origin not in self._network.issuers:
            # This connection only shows the certificate. No request is sent on it.
            unchecked = as_a_browser(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
            unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
            connector = Connector(self._network, glance := replace(route, tls=lambda: unchecked))
            self.deadline.run(connector.connect, connector.abandon).close()
            self._network.issuers[origin] = issuers_of(glance.certificate, self._download_issuer)
        return self._network.issuers[origin]

    def _download_issuer(self, address: str) -> bytes:
        url = resolve(address, address)
        with closing(Session(self.deadline, self._network)) as session, suppress(FetchError):
            for _ in range(_MOST_ISSUER_HOPS):
                if not (url and url.startswith("http:")):
                    break
                reply = session.send("GET", origin_of(url), target_of(url), {"User-Agent": USER_AGENT})
                try:
                    data = session.drain(reply, is_challenge=True)
                finally:
                    release(reply)
                if not (location := reply.get_redirect_location()):
                    return data
                url = resolve(url, location)
        return b""


def release(reply: HTTPResponse) -> None:
    """Frees the reply's connection for the next request, or closes it if the body was not read."""
    reply.close()
    reply.release_conn()


class Connection(HTTPConnection):
    """A connection that follows a route, and can be cancelled."""

    def __init__(
        self, *arguments: Any, route: Route, network: Network, deadline: Deadline, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self._route, self._network, self._deadline = route, network, deadline
        self.response_class = self._response  # type: ignore[assignment]

    def request(self, method: str, url: str, *arguments: Any, **options: Any) -> None:
        # urllib3 would re-quote the real target, which breaks signed and legacy addresses.
        super().request(method, self._route.target, *arguments, **options)
        self._deadline.begin_reply()

    def connect(self) -> None:
        connector = Connector(self._network, self._route)
        self.sock = self._deadline.run(connector.connect, connector.abandon)

    def _response(self, sock: socket.socket, *arguments: Any, **options: Any) -> http.client.HTTPResponse:
        reader: Any = DeadlineReader(sock, self._deadline)
        return _FinalResponse(reader, *arguments, **options)


class _FinalResponse(http.client.HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:
        """Passes over "103 Early Hints", which http.client would take for the reply."""
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if status in (102, 103) else status, reason
