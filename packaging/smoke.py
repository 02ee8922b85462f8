"""Uses an installed Site Mirror as a user would, with nothing on its PATH and a data folder of its own.

python packaging/smoke.py FOLDER [--no-browser]

FOLDER holds mirror-cli and mirror-gui. --no-browser is for a system that cannot run Chromium.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import sample_documents
from mirror_gui.workers import BYTES_BEFORE_PROCESSES

_PAGES = 40
_PATIENCE_SECONDS = 180
# `location` needs the JavaScript parser, and https a certificate. The browser's proxy keeps the POST back.
_SCRIPTED_PAGE = """<!doctype html><title>App</title><body><script>
document.body.append('Sum ' + 6 * 7 + ' at ' + location.pathname);
fetch('https://' + location.host + '/ping', {method: 'POST'}).catch(() => {});
</script>"""


class Installation:
    def __init__(self, programs: Path, scratch: Path) -> None:
        self._programs, self.scratch = programs, scratch
        self.home = scratch / "home"
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith(("PYTHON", "VIRTUAL_ENV", "LD_LIBRARY_PATH"))
        } | {"PATH": str(scratch / "nothing"), "MIRROR_GUI_HOME": str(self.home)}
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            self.environment["QT_QPA_PLATFORM"] = "offscreen"

    @contextmanager
    def running(self, program: str, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        with subprocess.Popen(
            [self._programs / program, *arguments],
            cwd=self.scratch,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def cli(self, *arguments: str) -> Any:
        with self.running("mirror-cli", *arguments, "--json") as process:
            output = process.communicate(timeout=_PATIENCE_SECONDS)[0]
        self.expect(output.startswith(b"{"), f"mirror-cli {arguments[0]} printed {output!r}")
        return json.loads(output)

    def sync(self, address: str, name: str, *options: str) -> Path:
        result = self.cli("sync", address, name, "--name", name, "--this-host-only", *options)
        self.expect(result["outcome"] == "done", f"the sync gave {result}")
        return self.scratch / name

    def logs(self) -> str:
        return "\n".join(file.read_text("utf-8", "replace") for file in self.home.glob("logs/*.log"))

    def expect(self, holds: object, otherwise: str) -> None:
        if not holds:
            sys.exit(f"{self.logs()}\nThe smoke test failed: {otherwise}")


class _QuietHandler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return super().translate_path(urlsplit(path).path)  # so that it also serves as a proxy

    def log_message(self, format: str, *args: Any) -> None:
        return


@contextmanager
def served(folder: Path, files: dict[str, str]) -> Iterator[str]:
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def mirrors_a_site_with_worker_processes(app: Installation) -> None:
    filler = "<p>Some words.</p>" * (3 * BYTES_BEFORE_PROCESSES // _PAGES // 18)
    files = {f"{n}.html": f'<h1>Page {n}</h1><a href="/index.html">Home</a>{filler}' for n in range(_PAGES)}
    start = {"index.html": "".join(f'<a href="/{name}">{name}</a>' for name in files)}
    with served(app.scratch / "large-site", files | start) as address:
        copy = app.sync(address, "large", "--reader-pages")
    for name in files:
        app.expect(b'href="index.html"' in (copy / name).read_bytes(), f"the link in {name} was not fixed")


def saves_a_page_that_a_script_builds(app: Installation) -> None:
    with served(app.scratch / "scripted-site", {"index.html": _SCRIPTED_PAGE}) as address:
        copy = app.sync(address, "scripted")
        ready = app.cli("ready", "scripted")
    app.expect(b"Sum 42" in (copy / "index.html").read_bytes(), "the page was saved without its text")
    app.expect((ready["verdict"], ready["pages_tried"]) == ("ready", 1), f"the check gave {ready}")
    asked = [url for each in ready["exceptions"] for url in each["addresses"]]
    app.expect(asked == [address.replace("http", "https") + "ping"], "the browser could not use https")


def says_that_it_has_no_browser(app: Installation) -> None:
    with served(app.scratch / "scripted-site", {"index.html": _SCRIPTED_PAGE}) as address:
        result = app.cli("sync", address, "scripted", "--name", "scripted")
        ready = app.cli("ready", "scripted")
    app.expect((app.scratch / "scripted" / "index.html").exists(), "the page was not saved")
    app.expect("browser could not be started" in str(result["notices"]), f"the sync gave {result}")
    app.expect(ready["verdict"] != "ready", "a page that was not checked was called ready")


def reads_documents(app: Installation) -> None:
    """Their libraries are loaded by name, in a process of their own."""
    links = "".join(f'<a href="{name}">Rates</a>' for name in sample_documents.NAMES)
    with served(folder := app.scratch / "documents-site", {"index.html": links}) as address:
        for days in ("thirty", "ninety"):
            time.sleep(1)  # the server's dates count whole seconds
            sample_documents.write(folder, f"Pay within {days} days")
            app.sync(address, "documents")
    edits = [json.dumps(edit) for edit in app.cli("changes", "documents")["edits"]]
    for name in sample_documents.NAMES:
        app.expect(any(name in edit and "ninety" in edit for edit in edits), f"{name} was not read: {edits}")


def follows_a_pac_file(app: Installation) -> None:
    with served(folder := app.scratch / "proxy", {"index.html": "<h1>Behind the proxy</h1>"}) as proxy:
        choice = f'isPlainHostName(host) ? "DIRECT" : "PROXY {urlsplit(proxy).netloc}"'
        (folder / "proxy.pac").write_text(f"function FindProxyForURL(url, host) {{ return {choice}; }}")
        app.environment = {
            name: value for name, value in app.environment.items() if "proxy" not in name.lower()
        }
        app.environment["auto_proxy"] = f"{proxy}proxy.pac"
        copy = app.sync("http://site.invalid/", "proxied")
    app.expect(b"Behind the proxy" in (copy / "index.html").read_bytes(), "the page did not arrive")


def speaks_to_s3(app: Installation) -> None:
    """The store is empty, so the keys are accepted once boto3 has found its data and read the listing."""
    listing = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"
    with served(app.scratch / "store", {"bucket": listing}) as store:
        app.environment["MIRROR_GUI_PASSWORD"] = "secret"
        result = app.cli("s3", "keys", "s3://bucket/kit", "key", "--endpoint", store, "--no-keyring")
    app.expect(result["outcome"] == "done", f"the keys gave {result}")


def opens_the_window_and_syncs_the_sample(app: Installation) -> None:
    """A missing icon, style sheet or module ends the app, or shows in its log."""
    with app.running("mirror-gui", "--demo") as window:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not any(site["up_to_date_at"] for site in app.cli("status")["sites"]):
            app.expect(window.poll() is None, f"the window ended with status {window.returncode}")
            app.expect(time.monotonic() < deadline, "the window did not sync the sample")
            time.sleep(1)
        window.terminate()
        status = window.wait(_PATIENCE_SECONDS)
    app.expect(status == 0 or sys.platform == "win32", f"the window quit with status {status}")


def check(programs: Path, has_browser: bool = True) -> None:
    for trial in (
        mirrors_a_site_with_worker_processes,
        saves_a_page_that_a_script_builds if has_browser else says_that_it_has_no_browser,
        reads_documents,
        follows_a_pac_file,
        speaks_to_s3,
        opens_the_window_and_syncs_the_sample,
    ):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            app = Installation(programs.absolute(), Path(scratch))
            trial(app)
            app.expect(" ERROR " not in app.logs(), "an error was logged")
        print(f"ok: it {trial.__name__.replace('_', ' ')}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--no-browser"]):
        sys.exit(__doc__)
    check(Path(sys.argv[1]), has_browser=not sys.argv[2:])
