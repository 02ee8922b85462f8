"""urllib3's connections, made to obey Cancel and the guard and to send an address unchanged."""

import http.client
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from urllib3.connection import HTTPConnection, HTTPSConnection

from mirror_gui.errors import Cancelled
from mirror_gui.sync.fetch.guard import Guard
from mirror_gui.sync.fetch.line import STEP_SECONDS, Line, LineReader
from mirror_gui.sync.fetch.messages import Fault
from mirror_gui.sync.fetch.trouble import Trouble, trouble_from_error

_MOST_ADDRESSES = 4
_NOT_THE_PROXY = (Fault.CERTIFICATE, Fault.CERTIFICATE_EXPIRED, Fault.PRIVATE_ADDRESS, Fault.NO_NETWORK)


@dataclass(slots=True)
class Route:
    """What one thread's connection to one origin needs to know."""

    line: Line
    guard: Guard
    name: str  # the origin's host name, also behind a proxy
    proxied: bool
    target: str = "/"  # for the request line of the next request


class _FinalResponse(http.client.HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:
        """http.client passes over "100 Continue" only, and would take "103 Early Hints" for the reply."""
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if status in (102, 103) else status, reason


class Connection(HTTPConnection):
    def __init__(self, *arguments: Any, route: Route, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._route = route
        # TLS takes the socket over, so a duplicate is kept for breaking off a handshake.
        self._duplicate: socket.socket | None = None
        self._abandoned = False

    def request(self, method: str, url: str, *arguments: Any, **options: Any) -> None:
        # urllib3 has re-quoted `url` by now, which breaks signed and legacy addresses.
        super().request(method, self._route.target, *arguments, **options)
        self._route.line.begin_reply()

    def connect(self) -> None:
        """Nothing can interrupt a name look-up, so connecting happens on a thread that may be left behind."""
        errors: list[Exception] = []
        dialler = threading.Thread(target=self._connect, args=(errors,), name="fetch-connect", daemon=True)
        dialler.start()
        try:
            while dialler.is_alive():
                dialler.join(STEP_SECONDS)
                self._route.line.check()
        except BaseException:
            self._abandoned = True
            if duplicate := self._duplicate:
                with suppress(OSError):
                    duplicate.shutdown(socket.SHUT_RDWR)
            dialler.join(STEP_SECONDS)
            raise
        if errors:
            trouble = trouble_from_error(errors[0], connecting=True)
            if self._route.proxied and trouble.fault not in _NOT_THE_PROXY:
                raise Trouble(Fault.PROXY, trouble.detail, unreached=True)
            raise trouble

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
        reader: Any = LineReader(sock, self._route.line)
        return _FinalResponse(reader, *arguments, **options)

    def _new_conn(self) -> socket.socket:
        route = self._route
        if route.proxied:
            route.guard.check_behind_proxy(route.name)
        troubles = []
        for family, address in _look_up(self._dns_host, self.port):
            try:
                if not route.proxied:
                    route.guard.check(route.name, address[0])
                sock = self._dial(family, address)
            except (OSError, Trouble) as error:
                troubles.append(trouble_from_error(error, connecting=True))
                continue
            if not route.proxied:
                route.guard.connected(route.name, address[0])
            return sock
        # Having no IPv6 is not being offline: what another address answered says more.
        raise min(troubles, key=lambda trouble: trouble.fault is Fault.NO_NETWORK)

    def _dial(self, family: int, address: Any) -> socket.socket:
        sock = socket.socket(family, socket.SOCK_STREAM)
        try:
            if self._duplicate:
                self._duplicate.close()
            self._duplicate = sock.dup()
            if self._abandoned:
                raise Cancelled
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(self._route.line.limits.connect_seconds)
            sock.connect(address)
        except BaseException:
            sock.close()
            raise
        return sock


class SecureConnection(Connection, HTTPSConnection):
    pass


def _look_up(name: str, port: int) -> list[tuple[int, Any]]:
    """IPv6 and IPv4 take turns, so that a network on which one is broken costs a single wait."""
    try:
        found = socket.getaddrinfo(name.strip("[]"), port, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise Trouble(Fault.UNKNOWN_HOST, "Not a possible host name", unreached=True) from None
    preferred = [entry for entry in found if entry[0] == found[0][0]]
    others = [entry for entry in found if entry[0] != found[0][0]]
    mixed = [(entry[0], entry[4]) for pair in zip_longest(preferred, others) for entry in pair if entry]
    return list(mixed[:_MOST_ADDRESSES])
