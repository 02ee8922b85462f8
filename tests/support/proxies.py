"""Proxies on loopback, and a server's side of Windows sign-in."""

import re
import select
import socket
import ssl
import threading
from base64 import b64decode, b64encode
from contextlib import suppress
from http.client import parse_headers

import spnego

from tests.support.server import Reply


class WindowsGuard:
    """Checks Negotiate or NTLM for each connection, against the accounts in $NTLM_USER_FILE."""

    def __init__(self, scheme, bindings=None):
        self.scheme, self.bindings = scheme, bindings
        self.accepted, self.rejected = [], 0
        self._connection = threading.local()  # the test servers have a thread for each

    def challenge(self, authorization):
        """The challenge to send, or None if the connection is signed in."""
        state = self._connection
        scheme, _, token = (authorization or "").partition(" ")
        context = getattr(state, "context", None)
        if context and context.complete:
            return None
        if scheme != self.scheme:
            return self.scheme
        state.context = context or spnego.server(protocol=scheme.lower(), channel_bindings=self.bindings)
        try:
            answer = state.context.step(b64decode(token))
        except Exception:
            state.context, self.rejected = None, self.rejected + 1
            return self.scheme
        if state.context.complete:
            self.accepted.append(state.context.client_principal)
            return None
        return f"{self.scheme} {b64encode(answer).decode()}"

    def before(self, reply):
        """A route that gives `reply` to those who are signed in."""

        def route(seen):
            offer = self.challenge(seen.headers["Authorization"])
            return Reply(bytes(100_000), status=401, headers={"WWW-Authenticate": offer}) if offer else reply

        return route


def basic(username, password):
    right = "Basic " + b64encode(f"{username}:{password}".encode()).decode()
    return lambda authorization: None if authorization == right else 'Basic realm="proxy"'


class _Proxy:
    """Leads every connection to `site`, whatever name it is for."""

    def __init__(self, site):
        self.site = site
        self.asked = []  # the places, as they were named
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._guarded, args=self._listener.accept()[:1], daemon=True).start()

    def _guarded(self, near):
        with suppress(OSError, ValueError), near:
            self.serve(near)

    def relay(self, near):
        with socket.create_connection(self.site.address) as far:
            while data := (ready := select.select([near, far], [], [])[0][0]).recv(65536):
                (far if ready is near else near).sendall(data)


class HttpProxy(_Proxy):
    """`challenge` turns a request's Proxy-Authorization into the challenge to send, or None to pass it."""

    def __init__(self, site, challenge=lambda _: None, hangs_up=False, certificate=None):
        super().__init__(site)
        self.challenge, self.hangs_up, self.certificate = challenge, hangs_up, certificate
        self.authorizations = []

    def serve(self, near):
        if self.certificate:
            self.certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            near = context.wrap_socket(near, server_side=True)
        with near, near.makefile("rb") as lines:
            while line := lines.readline():
                (method, place, _), headers = line.decode().split(), parse_headers(lines)
                self.authorizations.append(sent := headers["Proxy-Authorization"])
                if offer := self.challenge(sent):
                    is_last = self.hangs_up and not sent
                    head = f"Proxy-Authenticate: {offer}\r\n" + "Proxy-Connection: close\r\n" * is_last
                    near.sendall(f"HTTP/1.1 407 Who\r\n{head}Content-Length: 4\r\n\r\nwho?".encode())
                    if is_last:
                        return
                    continue
                self.asked.append(place)
                if method == "CONNECT":
                    near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                    self.relay(near)
                    return
                del headers["Proxy-Authorization"]
                status, answer, body, _ = self.site.answer(re.sub(r"^http://[^/]*", "", place), headers)
                head = "".join(f"{name}: {value}\r\n" for name, value in answer.items() if value)
                near.sendall(f"HTTP/1.1 {status} So\r\n{head}\r\n".encode() + body * (method == "GET"))


class SocksProxy(_Proxy):
    def __init__(self, site, account=None):
        super().__init__(site)
        self.account = account

    def serve(self, near):
        with near.makefile("rb") as stream:
            is_open = (self._version_5 if stream.read(1) == b"\5" else self._version_4)(near, stream.read)
        if is_open:
            self.relay(near)

    def _version_5(self, near, read):
        def counted():
            return read(ord(read(1) or b"\0"))

        counted()
        near.sendall(b"\5\2" if self.account else b"\5\0")
        if self.account:
            read(1)
            is_right = (counted().decode(), counted().decode()) == self.account
            near.sendall(b"\1\0" if is_right else b"\1\1")
            if not is_right:
                return False
        assert read(4) == b"\5\1\0\3"
        self.asked.append(f"{counted().decode()}:{int.from_bytes(read(2))}")
        near.sendall(b"\5\0\0\1" + bytes(6))
        return True

    def _version_4(self, near, read):
        head = read(7)
        _user, name = (b"".join(iter(lambda: read(1), b"\0")) for _ in range(2))
        self.asked.append(f"{name.decode()}:{int.from_bytes(head[1:3])}")
        near.sendall(b"\0\x5a" + bytes(6))
        return True
