"""A proxy on loopback through which the browser makes every connection, so that the site's rules hold.

The browser looks up no name itself. The address that is judged here is the one that is dialled.
"""

import re
import socket
import threading
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import SplitResult, unquote, urlsplit

from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.guard import Guard
from mirror_gui.fetch.transport import Environment
from mirror_gui.links.addresses import host_of, resolve

_LONGEST_HEAD = 256 * 1024
_CONNECT_SECONDS = 15
_CHUNK = 64 * 1024
_CONNECTION_HEADER = re.compile(rb"^(?:proxy-)?connection:.*\n", re.I | re.M)
_LENGTH_HEADER = re.compile(rb"^content-length: *(\d+)", re.I | re.M)


class Proxy:
    def __init__(self, guard: Guard, allows_host: Callable[[str], bool]) -> None:
        self._guard, self._allows_host = guard, allows_host
        self._environment = Environment()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.2)  # closing a socket does not wake accept() on every system
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, name="proxy", daemon=True).start()

    def close(self) -> None:
        """Stops accepting connections. Open ones end when the browser does."""
        self._listener.close()

    def _accept(self) -> None:
        while self._listener.fileno() >= 0:
            with suppress(OSError):
                browser = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(browser,), name="proxy", daemon=True).start()

    def _serve(self, browser: socket.socket) -> None:
        """Serves one connection. A refusal or failure closes it, which the page sees as a network error."""
        with suppress(OSError, ValueError, FetchError), browser:
            head, body = _read_head(browser)
            line, _, headers = head.partition(b"\r\n")
            method, target, version = line.decode("ascii").split(" ")
            is_tunnel = method == "CONNECT"
            url = resolve("http://invalid/", f"https://{target}/" if is_tunnel else target) or ""
            if not (is_tunnel or target.startswith("http://")) or not self._allows_host(host_of(url)):
                return
            parts = urlsplit(url)
            proxy = urlsplit(self._environment.proxy_for(f"{parts.scheme}://{host_of(url)}"))
            with self._dial(parts, proxy) as server:
                if is_tunnel and not proxy.netloc:
                    browser.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    target = target if proxy.netloc else "/" + target.split("/", 3)[-1]
                    extra = _authorization(proxy) + (b"" if is_tunnel else b"Connection: close\r\n")
                    line = f"{method} {target} {version}\r\n".encode()
                    server.sendall(line + _CONNECTION_HEADER.sub(b"", headers) + extra + b"\r\n" + body)
                # A second plain request on this connection could be meant for another host.
                length = _LENGTH_HEADER.search(headers)
                allowance = None if is_tunnel else (int(length[1]) if length else 0) - len(body)
                threading.Thread(target=_pump, args=(browser, server, allowance), daemon=True).start()
                _pump(server, browser, None)

    def _dial(self, url: SplitResult, proxy: SplitResult) -> socket.socket:
        name = url.hostname or ""
        if proxy.netloc:
            self._guard.check_behind_proxy(name)
            is_secure = proxy.scheme == "https"
            server = _connect(proxy.hostname or "", proxy.port or (443 if is_secure else 80))
            if is_secure:
                return self._environment.tls_context().wrap_socket(server, server_hostname=proxy.hostname)
            return server
        port = url.port or (443 if url.scheme == "https" else 80)
        for found in socket.getaddrinfo(name, port, type=socket.SOCK_STREAM):
            number = str(found[4][0])
            self._guard.check(name, number)
            with suppress(OSError):
                server = _connect(number, port)
                self._guard.connected(name, number)
                return server
        raise ConnectionError(name)


def _connect(host: str, port: int) -> socket.socket:
    server = socket.create_connection((host, port), _CONNECT_SECONDS)
    server.settimeout(None)
    return server


def _authorization(proxy: SplitResult) -> bytes:
    pair = f"{unquote(proxy.username or '')}:{unquote(proxy.password or '')}"
    return b"Proxy-Authorization: Basic %b\r\n" % b64encode(pair.encode()) if proxy.username else b""


def _read_head(browser: socket.socket) -> tuple[bytes, bytes]:
    data = b""
    while b"\r\n\r\n" not in data:
        chunk = browser.recv(_CHUNK)
        if not chunk or len(data) > _LONGEST_HEAD:
            raise ConnectionError("No request")
        data += chunk
    head, _, body = data.partition(b"\r\n\r\n")
    return head + b"\r\n", body


def _pump(source: socket.socket, sink: socket.socket, allowance: int | None) -> None:
    with suppress(OSError):
        while chunk := source.recv(_CHUNK):
            if allowance is not None and (allowance := allowance - len(chunk)) < 0:
                break
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
