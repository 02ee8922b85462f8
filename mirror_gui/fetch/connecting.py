"""Makes the connection to an origin: directly or through a proxy, and with TLS if it is https."""

import http.client
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from urllib3.util.ssltransport import SSLTransport

from mirror_gui.errors import Cancelled
from mirror_gui.fetch.auth import ProxyAuthenticator
from mirror_gui.fetch.challenges import Challenge, Dialogue, Unanswered, parse_challenges
from mirror_gui.fetch.dialling import dial, look_up
from mirror_gui.fetch.errors import FetchError, from_exception
from mirror_gui.fetch.guard import Guard
from mirror_gui.fetch.messages import KILOBYTE, Limits
from mirror_gui.fetch.proxies import Proxy, ProxyChooser
from mirror_gui.fetch.socks import connect_by_socks4, connect_by_socks5
from mirror_gui.model.agent import USER_AGENT
from mirror_gui.model.reasons import Fault

CHALLENGE_BYTES = 1024 * KILOBYTE  # of a challenge's page, which has to be read to keep the connection
_ERRORS = (OSError, ValueError, FetchError, http.client.HTTPException)


@dataclass(slots=True)
class Network:
    """What all the connections of a run share."""

    limits: Limits
    guard: Guard
    proxies: ProxyChooser
    proxy_sign_ins: ProxyAuthenticator
    dead_proxies: set[Proxy] = field(default_factory=set)
    families: dict[str, int] = field(default_factory=dict)  # by host: IPv4 or IPv6, whichever answered
    issuers: dict[str, bytes] = field(default_factory=dict)  # by origin: the certificates that it left out


@dataclass(slots=True)
class Route:
    """One thread's way to one origin."""

    host: str
    port: int
    is_secure: bool
    proxy: Proxy | None
    tls: Callable[[], ssl.SSLContext]
    proxy_tls: Callable[[], ssl.SSLContext]
    target: str = "/"  # for the request line of the next request
    certificate: bytes = b""  # the server's, on the present connection

    @property
    def is_forwarded(self) -> bool:
        """Whether requests are addressed to the proxy, and do not pass through a tunnel."""
        return self.proxy is not None and self.proxy.scheme.startswith("http") and not self.is_secure


class ProxyDown(FetchError):
    """The proxy itself cannot be reached, so the next one may be tried."""


class Connector:
    """Makes one connection. It blocks, and another thread may abandon it."""

    def __init__(self, network: Network, route: Route) -> None:
        self._network, self._route = network, route
        self._sock: Any = None
        # TLS takes the socket over, so a duplicate is kept for breaking off a handshake.
        self._duplicate: socket.socket | None = None
        self._is_abandoned = False

    def connect(self) -> socket.socket:
        route = self._route
        try:
            if route.proxy:
                self._network.guard.check_behind_proxy(route.host)
                self._through(route.proxy)
            else:
                self._dial(route.host, route.port, is_guarded=True)
            if route.is_secure:
                self._secure(route.tls(), route.host)
                route.certificate = self._sock.getpeercert(True)
            self._check()
        except BaseException as error:
            self._hang_up()
            if isinstance(error, _ERRORS):
                raise from_exception(error, connecting=True) from None
            raise
        finally:
            if self._duplicate:
                self._duplicate.close()
        sock: socket.socket = self._sock
        return sock

    def abandon(self) -> None:
        self._is_abandoned = True
        if duplicate := self._duplicate:
            with suppress(OSError):
                duplicate.shutdown(socket.SHUT_RDWR)

    def _check(self) -> None:
        if self._is_abandoned:
            raise Cancelled

    def _hang_up(self) -> None:
        for each in filter(None, (self._sock, self._duplicate)):
            each.close()

    def _dial(self, host: str, port: int, is_guarded: bool) -> None:
        network = self._network

        def vet(ip: str) -> None:
            if is_guarded:
                network.guard.check(host, ip)

        self._hang_up()
        addresses = look_up(host, port, network.families.get(host))
        self._sock, ip = dial(addresses, network.limits.connect_seconds, vet, self._check)
        self._duplicate = self._sock.dup()
        self._check()
        network.families[host] = self._sock.family
        if is_guarded:
            network.guard.connected(host, ip)

    def _secure(self, context: ssl.SSLContext, host: str) -> None:
        if isinstance(self._sock, ssl.SSLSocket):
            self._sock = SSLTransport(self._sock, context, host.rstrip("."))
        else:
            self._sock = context.wrap_socket(self._sock, server_hostname=host.rstrip("."))

    def _reach(self, proxy: Proxy) -> None:
        try:
            self._dial(proxy.host, proxy.port, is_guarded=False)
            if proxy.scheme == "https":
                self._secure(self._route.proxy_tls(), proxy.host)
            self._sock.settimeout(self._network.limits.answer_seconds)  # it has to reach the site first
        except _ERRORS as error:
            cause = from_exception(error, connecting=True)
            fault = Fault.NO_NETWORK if cause.fault is Fault.NO_NETWORK else Fault.PROXY
            detail = f"The proxy {proxy.name} cannot be reached: {cause.detail}"
            raise ProxyDown(fault, detail, host_down=True) from None

    def _through(self, proxy: Proxy) -> None:
        route, sign_ins = self._route, self._network.proxy_sign_ins
        self._reach(proxy)
        if route.is_forwarded:
            return
        challenges: list[Challenge] = []
        try:
            if proxy.scheme == "socks5":
                connect_by_socks5(self._sock, route.host, route.port, sign_ins.challenger(proxy))
            elif proxy.scheme == "socks4":
                connect_by_socks4(self._sock, route.host, route.port, proxy.username)
            else:
                dialogue = Dialogue(sign_ins.challenger(proxy))
                while (offered := self._ask_for_tunnel(proxy, dialogue)) is not None:
                    dialogue.answer(challenges := offered)
        except Unanswered as unanswered:
            raise sign_ins.failure(proxy, challenges, unanswered.reason) from None
        except FetchError:
            raise
        except _ERRORS as error:
            detail = f"The proxy {proxy.name} made no connection: {from_exception(error).detail}"
            raise FetchError(Fault.PROXY, detail, host_down=True) from None

    def _ask_for_tunnel(self, proxy: Proxy, dialogue: Dialogue) -> list[Challenge] | None:
        """Sends CONNECT. Returns the proxy's challenges, or None once the tunnel is open."""
        route = self._route
        place = f"[{route.host}]:{route.port}" if ":" in route.host else f"{route.host}:{route.port}"
        lines = [f"CONNECT {place} HTTP/1.1", f"Host: {place}", f"User-Agent: {USER_AGENT}"]
        lines.append("Proxy-Connection: keep-alive")
        if authorization := dialogue.header("CONNECT", place):
            lines.append(f"Proxy-Authorization: {authorization}")
        self._sock.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))
        with http.client.HTTPResponse(self._sock, method="CONNECT") as reply:
            reply.begin()
            if reply.status != 407:
                dialogue.accepted()
                if 200 <= reply.status < 300:
                    return None
                detail = f"The proxy {proxy.name} answered HTTP {reply.status}"
                raise FetchError(Fault.PROXY, detail, host_down=True)
            is_kept = not reply.will_close and "close" not in reply.getheader("Proxy-Connection", "").lower()
            if is_kept:
                reply.read(CHALLENGE_BYTES)
                is_kept = reply.isclosed()
        if not is_kept:
            self._reach(proxy)
        return parse_challenges(reply.headers.get_all("Proxy-Authenticate", []))
