"""One thread's connections: deadlines, Cancel, proxies and TLS, on top of requests' adapter."""

import http.client
import io
import ipaddress
import math
import os
import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from requests.utils import select_proxy, should_bypass_proxies
from urllib3 import HTTPConnectionPool, HTTPResponse, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError

from mirror_gui.errors import Cancelled
from mirror_gui.fetch.errors import FetchError, from_exception
from mirror_gui.fetch.guard import Guard
from mirror_gui.fetch.messages import Limits
from mirror_gui.model.reasons import Fault

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# Every wait is cut into steps this long. Shutting a socket does not wake its reader on every system.
STEP_SECONDS = 0.1
_BUFFER_BYTES = 32 * 1024

_CERTIFICATE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")

_MOST_ADDRESSES = 4
_NOT_THE_PROXY = (Fault.CERTIFICATE, Fault.CERTIFICATE_EXPIRED, Fault.PRIVATE_ADDRESS, Fault.NO_NETWORK)

_MOST_ORIGINS = 8


class Deadline:
    """Ends one thread's waits: on Cancel, or when a reply stalls, drips or goes on for too long."""

    def __init__(self, limits: Limits, stops: tuple[threading.Event, ...]) -> None:
        self.limits = limits
        self._stops = stops
        self.begin_reply()

    def check(self) -> None:
        for stop in self._stops:
            if stop.is_set():
                raise Cancelled

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._stops[0].wait(min(left, STEP_SECONDS))
            self.check()

    def begin_reply(self) -> None:
        self._answered = False
        self._heard_at = self._paced_at = time.monotonic()
        self._since_paced = 0
        self._ends_at = math.inf

    def finish_within(self, seconds: float) -> None:
        self._ends_at = time.monotonic() + seconds

    def receive(self, sock: socket.socket, buffer: "WriteableBuffer") -> int:
        while True:
            self.check()
            try:
                count = sock.recv_into(buffer)
            except TimeoutError:
                self._check_silence()
                self._check_pace(0)
                continue
            self._answered = True
            self._heard_at = time.monotonic()
            self._check_pace(count)
            return count

    def _check_silence(self) -> None:
        allowed = self.limits.stall_seconds if self._answered else self.limits.answer_seconds
        if time.monotonic() - self._heard_at > allowed:
            raise FetchError(Fault.TIMEOUT, f"Nothing came for {allowed:g} s", host_down=not self._answered)

    def _check_pace(self, count: int) -> None:
        now = time.monotonic()
        self._since_paced += count
        if self._since_paced >= self.limits.drip_bytes or not self._answered:
            self._paced_at, self._since_paced = now, 0
        elif now - self._paced_at > self.limits.drip_seconds:
            raise FetchError(
                Fault.TIMEOUT, f"{self._since_paced} bytes came in {self.limits.drip_seconds:g} s"
            )
        if now > self._ends_at:
            raise FetchError(Fault.NEVER_ENDS, "The reply does not end")


class DeadlineReader(io.RawIOBase):
    """Stands in for the socket that http.client reads a reply from, and reads under a deadline."""

    def __init__(self, sock: socket.socket, deadline: Deadline) -> None:
        self._sock = sock
        self._deadline = deadline
        # While this is open, the socket outlives a connection that was told to close after the reply.
        self._hold = sock.makefile("rb", buffering=0)

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, _BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        return self._deadline.receive(self._sock, buffer)

    def close(self) -> None:
        self._hold.close()
        super().close()


class Environment:
    """This computer's proxies and trusted certificates."""

    def __init__(self) -> None:
        self._proxies = getproxies()
        self._proxy_by_origin: dict[str, str] = {}
        self._authorities = {os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES} - {""}

    def proxy_for(self, origin: str) -> str:
        """The proxy's address, or "" for a direct connection."""
        if origin not in self._proxy_by_origin:
            proxy = select_proxy(origin, self._proxies) or ""
            if proxy and (_is_this_computer(origin) or should_bypass_proxies(origin, None)):
                proxy = ""
            self._proxy_by_origin[origin] = proxy if not proxy or "://" in proxy else f"http://{proxy}"
        return self._proxy_by_origin[origin]

    def tls_context(self) -> ssl.SSLContext:
        """Trusts what the system trusts. One per thread, as truststore locks it for a whole handshake."""
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for path in self._authorities:
            # A variable left over from some other tool must not stop sites that the system trusts.
            with suppress(OSError):
                if os.path.isdir(path):
                    context.load_verify_locations(capath=path)
                else:
                    context.load_verify_locations(cafile=path)
        return context


@dataclass(slots=True)
class Route:
    """What one thread's connection to one origin needs to know."""

    deadline: Deadline
    guard: Guard
    name: str  # the origin's host name, also behind a proxy
    proxied: bool
    target: str = "/"  # for the request line of the next request


class Session(HTTPAdapter):
    """One thread's connections, one to each origin."""

    def __init__(self, deadline: Deadline, guard: Guard, environment: Environment) -> None:
        super().__init__(pool_connections=_MOST_ORIGINS, pool_maxsize=1)
        self.deadline = deadline
        self._guard = guard
        self._environment = environment
        self._origins: dict[str, tuple[HTTPConnectionPool, Route]] = {}
        self._pool: HTTPConnectionPool
        self._root = "/"

    def get(self, origin: str, target: str, request: PreparedRequest) -> HTTPResponse:
        """Sends a request, and returns once the headers have come. The body is neither read nor decoded."""
        self._pool, route = self._origins.get(origin) or self._open(origin)
        forwarded = route.proxied and origin.startswith("http:")
        self._root = origin + "/" if forwarded else "/"
        route.target = origin + target if forwarded else target
        timeouts = self.deadline.limits.connect_seconds, STEP_SECONDS  # the deadline reads on after each step
        try:
            reply: HTTPResponse = self.send(request, stream=True, timeout=timeouts).raw
        except (OSError, HTTPError) as error:
            raise from_exception(error) from None
        return reply

    def close(self) -> None:
        for pool, _route in list(self._origins.values()):
            pool.close()
        self._origins.clear()
        super().close()

    @cached_property
    def _tls_context(self) -> ssl.SSLContext:
        return self._environment.tls_context()

    def _open(self, origin: str) -> tuple[HTTPConnectionPool, Route]:
        if len(self._origins) >= _MOST_ORIGINS:
            self.close()
        parts = urlsplit(origin)
        if origin.endswith(":0"):  # urllib3 would dial the default port instead
            raise FetchError(Fault.CONNECTION_REFUSED, "There is no port 0", host_down=True)
        proxy = self._environment.proxy_for(origin)
        route = Route(self.deadline, self._guard, parts.hostname or "", proxied=bool(proxy))
        options = {"ssl_context": self._tls_context} if "https:" in (origin[:6], proxy[:6]) else {}
        try:
            if proxy and not proxy.startswith(("http://", "https://")):
                raise FetchError(Fault.PROXY, "Only HTTP and HTTPS proxies are supported", host_down=True)
            secure_proxy = {"proxy_ssl_context": self._tls_context} if proxy.startswith("https:") else {}
            manager = self.proxy_manager_for(proxy, **secure_proxy) if proxy else self.poolmanager
            pool = manager.connection_from_host(route.name, parts.port, parts.scheme, options)
            # Behind a proxy all http: origins would share one pool, but each needs its own route.
            manager.pools.clear()
        except (ValueError, HTTPError):
            fault = Fault.PROXY if proxy else Fault.UNKNOWN_HOST
            raise FetchError(fault, "Its address is not valid", host_down=True) from None
        pool.ConnectionCls = SecureConnection if isinstance(pool, HTTPSConnectionPool) else Connection
        pool.conn_kw["route"] = route
        self._origins[origin] = pool, route
        return pool, route

    # What follows replaces the steps of send() that would parse the address again for each request.

    def get_connection_with_tls_context(self, *_arguments: Any, **_options: Any) -> HTTPConnectionPool:
        return self._pool

    def cert_verify(self, *_arguments: Any, **_options: Any) -> None:
        """The pool's TLS context verifies, against the system's store instead of certifi's."""

    def request_url(self, *_arguments: Any, **_options: Any) -> str:
        return self._root

    def build_response(self, req: PreparedRequest, resp: Any) -> Response:
        response = Response.__new__(Response)  # __init__ would build a cookie jar that nothing reads
        response.raw = resp
        return response


class Connection(HTTPConnection):
    """A connection that can be cancelled, and that the guard judges before it is made."""

    def __init__(self, *arguments: Any, route: Route, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._route = route
        # TLS takes the socket over, so a duplicate is kept for breaking off a handshake.
        self._duplicate: socket.socket | None = None
        self._abandoned = False

    def request(self, method: str, url: str, *arguments: Any, **options: Any) -> None:
        # urllib3 has re-quoted `url` by now, which breaks signed and legacy addresses.
        super().request(method, self._route.target, *arguments, **options)
        self._route.deadline.begin_reply()

    def connect(self) -> None:
        """Connects on a thread that may be left behind, since nothing can interrupt a name look-up."""
        errors: list[Exception] = []
        connecting = threading.Thread(target=self._connect, args=(errors,), name="fetch-connect", daemon=True)
        connecting.start()
        try:
            while connecting.is_alive():
                connecting.join(STEP_SECONDS)
                self._route.deadline.check()
        except BaseException:
            self._abandoned = True
            if duplicate := self._duplicate:
                with suppress(OSError):
                    duplicate.shutdown(socket.SHUT_RDWR)
            connecting.join(STEP_SECONDS)
            raise
        if errors:
            failure = from_exception(errors[0], connecting=True)
            if self._route.proxied and failure.fault not in _NOT_THE_PROXY:
                raise FetchError(Fault.PROXY, failure.detail, host_down=True)
            raise failure

    def _connect(self, errors: list[Exception]) -> None:
        try:
            self.response_class = http.client.HTTPResponse  # for a proxy's answer to CONNECT
            super().connect()
            self.response_class = self._response  # type: ignore[assignment]
        except Exception as error:
            errors.append(error)
        finally:
            if self._duplicate:
                self._duplicate.close()
            if self._abandoned:
                self.close()

    def _response(self, sock: socket.socket, *arguments: Any, **options: Any) -> http.client.HTTPResponse:
        reader: Any = DeadlineReader(sock, self._route.deadline)
        return _FinalResponse(reader, *arguments, **options)

    def _new_conn(self) -> socket.socket:
        route = self._route
        if route.proxied:
            route.guard.check_behind_proxy(route.name)
        failures = []
        for family, address in _look_up(self._dns_host, self.port):
            try:
                if not route.proxied:
                    route.guard.check(route.name, address[0])
                sock = self._open_socket(family, address)
            except (OSError, FetchError) as error:
                failures.append(from_exception(error, connecting=True))
                continue
            if not route.proxied:
                route.guard.connected(route.name, address[0])
            return sock
        # Having no IPv6 is not being offline: what another address answered says more.
        raise min(failures, key=lambda failure: failure.fault is Fault.NO_NETWORK)

    def _open_socket(self, family: int, address: Any) -> socket.socket:
        sock = socket.socket(family, socket.SOCK_STREAM)
        try:
            if self._duplicate:
                self._duplicate.close()
            self._duplicate = sock.dup()
            if self._abandoned:
                raise Cancelled
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(self._route.deadline.limits.connect_seconds)
            sock.connect(address)
        except BaseException:
            sock.close()
            raise
        return sock


class SecureConnection(Connection, HTTPSConnection):
    pass


class _FinalResponse(http.client.HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:
        """Passes over "103 Early Hints", which http.client would take for the reply."""
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if status in (102, 103) else status, reason


def _look_up(name: str, port: int) -> list[tuple[int, Any]]:
    """A host's addresses. IPv6 and IPv4 take turns, so a network that lacks one costs a single wait."""
    try:
        found = socket.getaddrinfo(name.strip("[]"), port, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise FetchError(Fault.UNKNOWN_HOST, "Not a possible host name", host_down=True) from None
    preferred = [entry for entry in found if entry[0] == found[0][0]]
    others = [entry for entry in found if entry[0] != found[0][0]]
    mixed = [(entry[0], entry[4]) for pair in zip_longest(preferred, others) for entry in pair if entry]
    return list(mixed[:_MOST_ADDRESSES])


def _is_this_computer(origin: str) -> bool:
    name = urlsplit(origin).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
