"""The only server that the browser can reach. It passes nothing on: the engine answers every request."""

import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import NamedTuple

from mirror_gui.sync.browser.messages import TAB_HEADER


class Asked(NamedTuple):
    method: str
    url: str
    sort: str  # "page", "script", "worker", "data", "picture" or "other"
    headers: Mapping[str, str]  # by lower-case name


class Served(NamedTuple):
    status: int
    body: bytes = b""
    content_type: str = "text/plain"
    location: str = ""


Responder = Callable[[Asked], Served | None]  # None refuses, which the page sees as a network error


class Proxy(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        # Made now: a request that waited for it would be unseen, and its page taken to be at rest.
        self.tls = _tls_context()
        self.port = self.server_address[1]
        self.responders: dict[str, Responder | None] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), name="proxy", daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    @contextmanager
    def answering(self, tab: str, responder: Responder | None) -> Iterator[None]:
        self.responders[tab] = responder
        try:
            yield
        finally:
            del self.responders[tab]

    def handle_error(self, *_: object) -> None:
        """Silent: the browser hangs up whenever a tab closes, and a cancelled run ends its requests."""


class _Handler(BaseHTTPRequestHandler):
    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    _tunnel = ""

    def do_CONNECT(self) -> None:
        """Plays the https server itself, so that the page has its true origin."""
        self.send_response(200)
        self.end_headers()
        self._tunnel = "https://" + self.path.removesuffix(":443")
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.setup()
        self.close_connection = False

    def do_OPTIONS(self) -> None:
        self._send(Served(204))

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        tab, _, sort = headers.pop(TAB_HEADER.lower(), "").partition(" ")
        responder = self.server.responders.get(tab)
        if served := responder and responder(Asked(self.command, self._tunnel + self.path, sort, headers)):
            self._send(served)
        else:
            self.wfile.write(
                b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"
            )  # is not retried
            self.close_connection = True

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _send(self, served: Served) -> None:
        self.send_response(served.status)
        headers = {
            "Content-Type": served.content_type,
            "Content-Length": str(len(served.body)),
            "Location": served.location,
            # A copy answers a script whatever the file's host, so the recording does too.
            "Access-Control-Allow-Origin": self.headers.get("Origin", ""),
            "Access-Control-Allow-Headers": self.headers.get("Access-Control-Request-Headers", ""),
            "Access-Control-Allow-Credentials": "true",
        }
        for name, value in headers.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(served.body)

    def log_message(self, *_: object) -> None:
        """Silent: an address may hold a token."""


@cache
def _tls_context() -> ssl.SSLContext:
    """A throwaway certificate. The helper accepts any, since it can reach nobody else."""
    import trustme  # slow to load, and a run without the browser never needs it

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("site-mirror.invalid").configure_cert(context)
    return context
