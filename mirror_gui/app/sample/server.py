"""The sample site: a small media kit served on this computer, for trying the app with no website at hand."""

import hashlib
import json
import logging
import os
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from mirror_gui.app.sample.editions import CASTLIST, Edition, describe_edit
from mirror_gui.errors import MirrorError
from mirror_gui.links.media import media_type_for

_LOOPBACK = "127.0.0.1"
_LONGEST_FORM = 100_000
_log = logging.getLogger(__name__)


class SampleSite:
    """Serves the sample site on this computer.

    Two hosts, one for pages and one for styles. Ports and edition are remembered in `state_folder`.
    """

    def __init__(self, state_folder: Path) -> None:
        self._state_file = state_folder / "sample.json"
        self._hosts: list[_Host] = []
        self._ports, self._edition = self._recall()

    @property
    def address(self) -> str:
        """The castlist's address. It is empty until the first start ever, and the same from then on."""
        return _origin(self._ports[0]) + CASTLIST if self._ports[0] else ""

    def start(self) -> None:
        """Serve in the background. Does nothing if it is serving already."""
        if self._hosts:
            return
        try:
            for port in self._ports:
                self._hosts.append(_Host(port))
            self._remember([host.server_address[1] for host in self._hosts], self._edition)
        except MirrorError:
            while self._hosts:
                self._hosts.pop().server_close()
            raise
        self._publish()
        for host in self._hosts:
            threading.Thread(target=host.serve_forever, args=(0.25,), name="sample site", daemon=True).start()

    def stop(self) -> None:
        while self._hosts:
            host = self._hosts.pop()
            host.shutdown()
            host.server_close()

    def edit(self) -> str:
        """Move on to the next edition, and say what changed."""
        self._remember(self._ports, self._edition + 1)
        if self._hosts:
            self._publish()
        return describe_edit(self._edition)

    def _publish(self) -> None:
        edition = Edition(self._edition, *map(_origin, self._ports))
        site, assets = self._hosts
        site.files, site.thanks, assets.files = edition.site_files, edition.thanks, edition.asset_files

    def _recall(self) -> tuple[list[int], int]:
        try:
            state = json.loads(self._state_file.read_bytes())
        except (OSError, ValueError):
            state = None
        match state:
            case {"ports": [int(site), int(assets)], "edition": int(edition)} if (
                0 <= site < 2**16 and 0 <= assets < 2**16 and edition >= 0
            ):
                return [site, assets], edition
        return [0, 0], 0

    def _remember(self, ports: list[int], edition: int) -> None:
        draft = self._state_file.with_suffix(".new")
        try:
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps({"ports": ports, "edition": edition}), encoding="utf-8")
            draft.replace(self._state_file)
        except OSError as error:
            raise MirrorError(
                f"The sample site could not be saved in {draft.parent}.",
                "Check that the disk has room and that you may write to that folder.",
                str(error),
            ) from error
        self._ports, self._edition = ports, edition


def _origin(port: int) -> str:
    return f"http://{_LOOPBACK}:{port}"


class _Host(ThreadingTCPServer):
    """One host of the sample site.

    Not an HTTPServer, which looks up its own name and can take seconds over it when offline.
    """

    allow_reuse_address = os.name != "nt"  # On Windows it would share a port that is in use.
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        self.files: dict[str, bytes] = {}
        self.thanks = b""
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise MirrorError(
                "The sample site could not start, because another program is using its address.",
                "Close any other Site Mirror, or restart the computer, and try again.",
                f"Port {port}: {error}",
            ) from error

    def handle_error(self, request: object, client_address: object) -> None:
        _log.debug("A request to the sample site was broken off", exc_info=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Host
    timeout = 30

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path.endswith("/"):
            path += "index.html"
        body = self.server.files.get(path)
        if body is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self._send(body, media_type_for(path))

    do_HEAD = do_GET

    def do_POST(self) -> None:
        self.rfile.read(min(int(self.headers.get("Content-Length", 0)), _LONGEST_FORM))
        self._send(self.server.thanks, "text/html")

    def _send(self, body: bytes, media_type: str) -> None:
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        unchanged = etag in self.headers.get("If-None-Match", "")
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", etag)
        self.send_header("Cache-Control", "no-cache")
        if not unchanged:
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if not unchanged and self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Silent: a windowed app may have no standard error."""
