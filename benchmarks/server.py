"""nginx on loopback, with a pause before each reply and a castlist of what it serves."""

import getpass
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

_CONFIGURATION = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off; user {user}; pid {work}/nginx.pid;
events {{}}
http {{
  include /etc/nginx/mime.types;
  log_format replies '$status $msec $connection $request_uri'; access_log {work}/replies.log replies;
  sendfile on; keepalive_requests 1000000;
  server {{
    listen 127.0.0.1:{port}; root {site};
    location / {{ rewrite /$ ${{uri}}index.html; {pause} }}
    location @file {{}}
    location = /castlist.xml {{ root {work}; {pause_castlist} }}
    location @castlist {{ root {work}; }}
  }}
}}
"""


class Reply(NamedTuple):
    status: int
    sent_at: float
    connection: str
    path: str


@dataclass(frozen=True)
class Server:
    url: str
    site: Path
    work: Path

    def replies(self) -> list[Reply]:
        """Since the last call."""
        log = self.work / "replies.log"
        rows = [line.split(" ", 3) for line in log.read_text().splitlines()]
        log.write_text("")
        return [Reply(int(status), float(sent), connection, path) for status, sent, connection, path in rows]

    def update_castlist(self) -> None:
        rows = []
        for file in sorted(self.site.rglob("*")):
            if file.suffix in (".html", ".css", ".js"):
                path = quote(file.relative_to(self.site).as_posix())
                date = datetime.fromtimestamp(file.stat().st_mtime, UTC).strftime("%Y-%m-%d %H:%M:%S.0")
                about = f'content_type="{file.suffix[1:]}" id="{path}" updated_at="{date}"'
                rows.append(f'<asset {about} path="{self.url}{path}"/>')
        (self.work / "castlist.xml").write_text(
            "\n".join(["<castlist><assets>", *rows, "</assets></castlist>"])
        )


@contextmanager
def serve(site: Path, work: Path, pause_ms: int) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    work.mkdir(parents=True, exist_ok=True)
    server = Server(f"http://127.0.0.1:{port}/", site, work)
    server.update_castlist()
    pause, pause_castlist = (
        f"echo_sleep {pause_ms / 1000}; echo_exec @{place};" if pause_ms else ""
        for place in ("file", "castlist")
    )
    values = {"user": getpass.getuser(), "work": work, "port": port, "site": site}
    (work / "nginx.conf").write_text(
        _CONFIGURATION.format(pause=pause, pause_castlist=pause_castlist, **values)
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-c", work / "nginx.conf", "-e", work / "errors.log"]) as nginx:
        try:
            while not listens(port):
                if nginx.poll() is not None:
                    raise SystemExit(f"nginx did not start: {(work / 'errors.log').read_text()}")
                time.sleep(0.05)
            yield server
        finally:
            nginx.terminate()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
