"""The exported rules, in the servers that they are for."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote

import pytest
import requests

from mirror_gui.model.exports import Server
from mirror_gui.moves.redirects.rules import redirects_for
from mirror_gui.moves.redirects.servers import rules_file
from tests.support.programs import program
from tests.support.published import public_site

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not allow these names")

NAMES = [
    "a b",
    "q\"uo'te",
    "$uri$1",
    "100%",
    "%41%1",
    "é日本",
    "a+b&c=d",
    "x;{y}#z",
    "(.*)",
    "b\\s",
    "why?",
    "t\tab",
]
MOVES = {
    **{f"old/{name}.html": f"new {name}/{name}.html" for name in NAMES},
    "old/index.html": "new/index.html",
    "Photo.png": "photo.png",
    "old/back.html": "new/back.html",
    f"old/{'д' * 100}/{'я' * 100}.php": "new/long.php",
}
STAYING = ["old/back.html", "old/fresh.html", "older/index.html", "old/a bXhtml"]
APACHE_MODULES = Path("/usr/lib/apache2/modules")


def nginx(folder, port, rules):
    (folder / "rules").write_bytes(rules)
    temporary = "".join(
        f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary}"
        f"server {{ listen 127.0.0.1:{port}; root www; location ~ ^/.*old/.*php$ {{ return 500; }}"
        f"include {folder}/rules; }} }}"
    )
    return [program("nginx"), "-p", folder, "-c", folder / "conf", "-e", "stderr"]


def apache(folder, port, rules, modules=("mpm_prefork", "authz_core", "dir", "rewrite")):
    binary = program("apache2")
    if not APACHE_MODULES.is_dir():
        pytest.skip("This Apache is not laid out as Debian's")
    (folder / "www" / ".htaccess").write_bytes(rules)
    (folder / "conf").write_text(
        "".join(f"LoadModule {name}_module {APACHE_MODULES}/mod_{name}.so\n" for name in modules)
        + f"ServerName 127.0.0.1\nListen 127.0.0.1:{port}\nPidFile pid\nErrorLog errors\nUser nobody\n"
        + f"DocumentRoot {folder}/www\n<Directory {folder}/www>\nAllowOverride FileInfo\n</Directory>\n"
    )
    return [binary, "-X", "-d", folder, "-f", folder / "conf"]


@contextmanager
def running(command, port):
    with subprocess.Popen(command, start_new_session=True) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            assert server.poll() is None, "the server refused the rules"
            yield
        finally:
            server.kill()


@contextmanager
def serving(server, configure, moves, staying, prefix="/"):
    """Serves the moved files under their rules. Gives the rules, and a function that visits an address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    root = f"http://127.0.0.1:{port}{quote(prefix)}"
    files = [*moves.values(), *staying]
    rules = rules_file(
        server, redirects_for(moves.items(), public_site(*files, address=root), lambda _: False)
    )

    def visit(reference):
        reply = requests.get(root + reference, timeout=30)
        return (
            [step.status_code for step in reply.history],
            reply.content.decode(),
            reply.url.partition("?")[2],
        )

    # Not tmp_path, which a server that gives up its rights may not enter.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for path in files:
            file = folder / f"www{prefix}{path}"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(path.encode())
        with running(configure(folder, port, rules.data), port):
            yield rules, visit


on_both = pytest.mark.parametrize(("server", "configure"), [(Server.NGINX, nginx), (Server.APACHE, apache)])


@pytest.mark.parametrize("prefix", ["/", "/my docs/"])
@on_both
def test_each_old_address_reaches_its_file_in_one_step(server, configure, prefix):
    with serving(server, configure, MOVES, STAYING, prefix) as (_, visit):
        for old, new in MOVES.items():
            if old not in STAYING:
                assert visit(quote(old)) == ([301], new, "")
                assert visit(quote(old) + "?a=1%202&b=%26") == ([301], new, "a=1%202&b=%26")
        assert visit("old/") == visit("old") == ([301], "new/index.html", "")
        for path in STAYING:
            assert visit(quote(path)) == ([], path, "")


@on_both
def test_a_large_folder_with_a_file_that_went_elsewhere(server, configure):
    names = [*NAMES, "index", "deep/er"]
    moves = {f"a 1/b/{name}.html": f"c%/{name}.html" for name in (*names, *range(1000))}
    moves["a 1/b/odd.html"] = "other.html"
    with serving(server, configure, moves, ["a 1/stays.html"], "/my docs/") as (rules, visit):
        for old in (f"a 1/b/{name}.html" for name in (*names, 999, "odd")):
            assert visit(quote(old) + "?a=%26") == ([301], moves[old], "a=%26")
        assert visit("a%201/b/") == visit("a%201/b") == ([301], "c%/index.html", "")
        assert visit("a%201/stays.html") == ([], "a 1/stays.html", "")
    assert rules.folders == (("/my docs/a 1/b/",) if server is Server.APACHE else ())


@on_both
def test_an_address_too_long_for_the_server_does_not_take_the_site_down(server, configure):
    endless = "/".join(["ж" * 100] * 11)
    with serving(server, configure, {endless: "a.txt", "b.txt": "c.txt"}, []) as (rules, visit):
        assert visit("b.txt") == ([301], "c.txt", "")
    assert [each.path for each in rules.left_out] == [f"/{endless}"]


def test_apache_without_mod_rewrite_still_serves_the_site():
    without = partial(apache, modules=("mpm_prefork", "authz_core"))
    with serving(Server.APACHE, without, {"a.txt": "b.txt"}, []) as (_, visit):
        assert visit("b.txt") == ([], "b.txt", "")
