"""A requests session for a service's SDK, with the proxy, proxy sign-in and certificates of a sync."""

import io
import threading
import weakref
from contextlib import suppress
from functools import cache, partial
from ssl import SSLContext
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from mirror_gui.destinations.remote import TIMEOUT
from mirror_gui.fetch.auth import ProxyAuthenticator, ProxyPasswords
from mirror_gui.fetch.challenges import Dialogue, Unanswered, parse_challenges
from mirror_gui.fetch.connecting import Connector, Network, ProxyDown, Route
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.guard import Guard
from mirror_gui.fetch.messages import Limits
from mirror_gui.fetch.proxies import USUAL_PORTS, Proxy, ProxyChooser
from mirror_gui.fetch.tls import tls_context

_KEPT_CONNECTIONS = 8


def service_session(proxy_passwords: ProxyPasswords | None, more_authorities: str = "") -> requests.Session:
    """`more_authorities` is a file of certificates to trust as well. Any number of threads may use it."""
    session = requests.Session()
    session.trust_env = False  # or a .netrc entry would replace the token
    adapter = _Adapter(proxy_passwords, more_authorities)
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return session


class _Adapter(HTTPAdapter):
    """Raises requests.ConnectionError from a FetchError where no connection can be made."""

    def __init__(self, proxy_passwords: ProxyPasswords | None, more_authorities: str) -> None:
        super().__init__()
        unguarded = Guard("", lambda _: False)  # the user named the service, which may be in the office
        self._network = Network(Limits(), unguarded, ProxyChooser(), ProxyAuthenticator(proxy_passwords))
        self._tls = cache(partial(_tls_context, more_authorities))
        self._pools: dict[tuple[str, str, Proxy | None], HTTPConnectionPool] = {}
        self._current = threading.local()  # the pool and the route of the request that a thread is sending
        weakref.finalize(self, self._network.proxies.close)

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        try:
            choices = self._network.proxies.choices(request.url or "")
            *first, last = [each for each in choices if each not in self._network.dead_proxies] or choices
            for proxy in first:
                try:
                    return self._send_by(proxy, request, arguments, options)
                except ProxyDown:
                    self._network.dead_proxies.update(filter(None, [proxy]))
            return self._send_by(last, request, arguments, options)
        except FetchError as failure:
            raise requests.ConnectionError from failure

    def get_connection_with_tls_context(self, *_arguments: Any, **_options: Any) -> Any:
        return self._current.pool

    def request_url(self, request: requests.PreparedRequest, proxies: Any) -> str:
        return (request.url or "") if self._current.route.is_forwarded else request.path_url

    def cert_verify(self, *_arguments: Any, **_options: Any) -> None:
        """Does nothing, since the route has the context already."""

    def _send_by(
        self, proxy: Proxy | None, request: requests.PreparedRequest, arguments: Any, options: Any
    ) -> requests.Response:
        route = self._choose(request.url or "", proxy)
        sign_ins = self._network.proxy_sign_ins
        dialogue = Dialogue(sign_ins.challenger(proxy)) if proxy and route.is_forwarded else None
        while True:
            sent = request.copy()
            if isinstance(sent.body, bytes):  # in pieces, so that the timeout is for each and not for all
                sent.body = io.BytesIO(sent.body)  # type: ignore[assignment]
            if dialogue and (authorization := dialogue.header(request.method or "", request.path_url)):
                sent.headers["Proxy-Authorization"] = authorization
            reply = super().send(sent, *arguments, **options)
            if not (proxy and dialogue):
                return reply
            if reply.status_code != 407:
                dialogue.accepted()
                return reply
            reply.raw.drain_conn()
            challenges = parse_challenges(reply.raw.headers.getlist("Proxy-Authenticate"))
            try:
                dialogue.answer(challenges)
            except Unanswered as unanswered:
                raise sign_ins.failure(proxy, challenges, unanswered.reason) from None

    def _choose(self, url: str, proxy: Proxy | None) -> Route:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or USUAL_PORTS[parts.scheme]
        route = Route(host, port, parts.scheme == "https", proxy, self._tls, self._tls)
        if (key := (parts.scheme, parts.netloc, proxy)) not in self._pools:
            pool = HTTPConnectionPool(
                host, port, maxsize=_KEPT_CONNECTIONS, route=route, network=self._network
            )
            pool.ConnectionCls = _Connection
            self._pools[key] = pool
        self._current.pool, self._current.route = self._pools[key], route
        return route


class _Connection(HTTPConnection):
    def __init__(self, *arguments: Any, route: Route, network: Network, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._route, self._network = route, network
        # S3 signs the Host header, which leaves the usual port out.
        self.default_port = USUAL_PORTS["https" if route.is_secure else "http"]  # type: ignore[misc]

    def connect(self) -> None:
        self.sock = Connector(self._network, self._route).connect()
        self.sock.settimeout(TIMEOUT)


def _tls_context(more_authorities: str) -> SSLContext:
    context = tls_context()
    if more_authorities:
        with suppress(OSError):  # the server's certificate is then refused, and that is reported
            context.load_verify_locations(more_authorities)
    return context
