"""A website on loopback that answers as it is told, and misbehaves on request."""

import re
import socket
import ssl
import struct
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

DRIP_PAUSE_SECONDS = 0.02


@dataclass
class Reply:
    body: bytes = b""
    type: str = "text/html; charset=utf-8"  # "" sends no Content-Type
    status: int = 200
    headers: dict = field(default_factory=dict)  # these win over the usual ones; None leaves one out
    # "drop": hang up at once; "hang": never answer; "cut": half the body, then hang up;
    # "stall": half the body, then silence; "drip": a byte at a time
    fault: str = ""
    etag: str = ""  # made from the body unless given
    validators: bool = True  # false: no ETag or Last-Modified, and never 304


class Seen(NamedTuple):
    path: str  # with the query, as it was sent
    status: int  # 0 while a route is still deciding
    headers: Message


def page(body, head="", title="", **reply):
    head = (f"<title>{title}</title>" if title else "") + head
    text = f'<!doctype html><html><head><meta charset="utf-8">{head}</head><body>{body}</body></html>'
    return Reply(text.encode(), **reply)


def css(text, **reply):
    return Reply(text.encode(), "text/css", **reply)


def script(text, **reply):
    return Reply(text.encode(), "text/javascript", **reply)


def png(width=1, **reply):
    """A black strip one pixel high, which a browser test can tell by its width."""
    parts = {
        b"IHDR": struct.pack(">2I5B", width, 1, 8, 0, 0, 0, 0),
        b"IDAT": zlib.compress(bytes(1 + width)),
        b"IEND": b"",
    }
    body = b"\x89PNG\r\n\x1a\n"
    for name, data in parts.items():
        body += len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)
    return Reply(body, "image/png", **reply)


def redirect(to, status=301, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


def in_turn(*replies):
    """A route that gives each reply once, and the last one from then on."""
    waiting = list(replies)
    return lambda _seen: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class LoopbackSite:
    """Serves `routes`, which a test may change at any time. `certificate` is one issued by trustme."""

    def __init__(self, routes=None, host="127.0.0.1", certificate=None):
        self.routes: dict[str, Reply | Callable[[Seen], Reply]] = {} if routes is None else routes
        self.otherwise = page("Not found", status=404)  # the route for every other address
        self.requests: list[Seen] = []
        self.connections = 0  # how many were ever accepted
        self.stopping = threading.Event()
        self._tls = None
        if certificate is not None:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(self._tls)
        self._listener = socket.create_server((host, 0), backlog=128)
        self.address = self._listener.getsockname()
        self.host = f"{host}:{self.address[1]}"
        self.origin = f"{'https' if self._tls else 'http'}://{self.host}"
        self.url = self.origin + "/"
        self._lock = threading.Lock()
        self._open = set()
        self._versions = {}
        self._acceptor = threading.Thread(target=self._accept, name="test-site", daemon=True)

    def __enter__(self):
        self._acceptor.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """Hangs up on everyone. From now on connections are refused."""
        if self.stopping.is_set():
            return
        self.stopping.set()
        with suppress(OSError), socket.socket() as knock:
            knock.connect(self.address)  # wakes accept() on every system
        self._acceptor.join()
        self._listener.close()
        for connection in list(self._open):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def take(self):
        """The requests since the last call."""
        with self._lock:
            taken = self.requests[:]
            self.requests.clear()
        return taken

    def answer(self, path, asked):
        """The status, headers, body and fault for one request, which is recorded."""
        route = self.routes.get(path) or self.otherwise
        reply = route(Seen(path, 0, asked)) if callable(route) else route
        status, body = reply.status, reply.body
        headers = {"Content-Type": reply.type or None}
        if status == 200 and reply.validators:
            etag = reply.etag or f'"{zlib.crc32(body):08x}-{len(body):x}"'
            with self._lock:
                version = self._versions.setdefault((path, etag), len(self._versions))
            headers |= {"ETag": etag, "Last-Modified": formatdate(1.7e9 + 60 * version, usegmt=True)}
        headers |= reply.headers
        if status == 200 and reply.validators and not reply.fault and _is_unchanged(asked, headers):
            status, body = 304, b""
        elif status == 200 and (start := _range_start(asked, headers)) is not None:
            status = 206 if start < len(body) else 416
            span = f"{start}-{len(body) - 1}" if status == 206 else "*"
            headers["Content-Range"] = f"bytes {span}/{len(body)}"
            body = body[start:]
        headers.setdefault("Content-Length", str(len(body)))
        with self._lock:
            self.requests.append(Seen(path, status, asked))
        return status, headers, body, reply.fault

    def _accept(self):
        while True:
            connection, peer = self._listener.accept()
            if self.stopping.is_set():
                connection.close()
                return
            self.connections += 1
            if self._tls:
                connection = self._tls.wrap_socket(
                    connection, server_side=True, do_handshake_on_connect=False
                )
            self._open.add(connection)
            threading.Thread(
                target=self._serve, args=(connection, peer), name="test-site", daemon=True
            ).start()

    def _serve(self, connection, peer):
        with suppress(OSError), connection:  # clients hang up on purpose
            _Handler(connection, peer, self)
        self._open.discard(connection)


def _is_unchanged(asked, headers):
    if tags := asked.get("If-None-Match"):
        return headers["ETag"] in [tag.strip() for tag in tags.split(",")]
    return asked.get("If-Modified-Since", "") == headers["Last-Modified"]


def _range_start(asked, headers):
    wanted = re.fullmatch(r"bytes=(\d+)-", asked.get("Range", ""))
    if wanted and asked.get("If-Range") in (None, headers.get("ETag"), headers.get("Last-Modified")):
        return int(wanted[1])
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        path = self.requestline.split()[1]  # self.path has lost a leading "//"
        status, headers, body, fault = site.answer(path, self.headers)
        if fault or headers["Content-Length"] is None:
            self.close_connection = True
        if fault == "hang":
            site.stopping.wait()
        if fault in ("drop", "hang"):
            return
        lines = [f"HTTP/1.1 {status} {self.responses.get(status, ['Other'])[0]}"]
        lines += [f"{name}: {value}" for name, value in headers.items() if value is not None]
        head = "\r\n".join([*lines, "", ""]).encode("utf-8", "surrogateescape")
        if self.command == "HEAD":
            self.wfile.write(head)
        elif fault == "drip":
            self.wfile.write(head)
            for byte in body:
                if site.stopping.wait(DRIP_PAUSE_SECONDS):
                    break
                self.wfile.write(bytes([byte]))
        else:
            self.wfile.write(head + (body[: len(body) // 2] if fault else body))
        if fault == "stall":
            site.stopping.wait()

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
