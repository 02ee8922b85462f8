"""HTTPS in front of an account, with a record of calls and faults on request."""

import json
import ssl
import threading
from collections import Counter, defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import trustme

from tests.support.dropbox_stand_in.account import Account
from tests.support.dropbox_stand_in.wire import Answer, bad_request, content_hash, refusal, tag

HOST_VARIABLES = (
    "DROPBOX_API_HOST",
    "DROPBOX_API_CONTENT_HOST",
    "DROPBOX_API_NOTIFY_HOST",
    "DROPBOX_WEB_HOST",
)
LARGEST_REQUEST = 150 << 20
HANG_UP = "hang up"
LOSE_REPLY = "do it, and then hang up"


class StandIn(Account):
    def __init__(self):
        super().__init__()
        self.calls = Counter()  # by route
        self.bytes_received = 0  # of files' content
        self._faults = defaultdict(list)
        self._lock = threading.Lock()

    def inject(self, route, *faults):
        """One for each coming call: an Answer, HANG_UP, LOSE_REPLY, a function to run first, or None."""
        self._faults[route] += faults

    def take_calls(self):
        calls, self.calls, self.bytes_received = self.calls, Counter(), 0
        return calls

    def answer(self, route, headers, body):
        """None hangs up."""
        with self._lock:
            self.calls[route] += 1
            fault = self._faults[route].pop(0) if self._faults[route] else None
        if callable(fault):
            fault = fault()
        if isinstance(fault, Answer) or fault == HANG_UP:
            return None if fault == HANG_UP else fault
        with self._lock:
            try:
                result = self._dispatch(route, headers, body)
            except Answer as refused:
                result = refused
        if fault == LOSE_REPLY:
            return None
        return result if isinstance(result, Answer) else Answer(200, json.dumps(result).encode())

    def _dispatch(self, route, headers, body):
        if route == "oauth2/token":
            return self.issue_token(dict(parse_qsl(body.decode())))
        self.authorise(route, headers.get("Authorization", "").removeprefix("Bearer "))
        space = self.space_for(route, headers.get("Dropbox-API-Path-Root"))
        owner = space if route.startswith(("files/", "sharing/")) else self
        if not (method := getattr(owner, route.replace("/", "_"), None)):
            raise bad_request("unknown route")
        if "Dropbox-API-Arg" not in headers:
            return method(**json.loads(body) or {})
        arguments = json.loads(headers["Dropbox-API-Arg"].encode("ascii"))
        if route == "files/download":
            return method(**arguments)
        if len(body) > LARGEST_REQUEST:
            raise refusal(tag("payload_too_large"))
        if arguments.pop("content_hash", None) not in (None, content_hash(body)):
            raise refusal(tag("content_hash_mismatch"))
        self.bytes_received += len(body)
        return method(body, **arguments)


class Server(ThreadingHTTPServer):
    """It has its port from the start, since the SDK reads its hosts once, when it is imported."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.environment = dict.fromkeys(HOST_VARIABLES, f"127.0.0.1:{self.server_port}")
        self.stand_in = StandIn()

    def start(self, authority_file):
        """Clients must trust the certificate that is written to `authority_file`."""
        import dropbox.session

        hosts = {dropbox.session.API_HOST, dropbox.session.API_CONTENT_HOST}
        assert hosts == set(self.environment.values()), "set `environment` before the SDK is imported"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(authority_file)
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self._tls)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def finish_request(self, request, client_address):
        with suppress(OSError), self._tls.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        route = self.path.removeprefix("/2").lstrip("/")
        answer = self.server.stand_in.answer(route, self.headers, body) if len(body) == length else None
        if answer is None:
            self.close_connection = True
            return
        self.send_response(answer.status)
        for name, value in {"Content-Type": answer.type, **answer.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(answer.body)))
        self.end_headers()
        self.wfile.write(answer.body)

    def log_message(self, *_arguments):
        pass
