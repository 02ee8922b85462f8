"""Writes first_release.json: a data folder with every kind of stored data, and the folders that it names.

That file is never made again with newer code. It was made on Linux, from the top of this clone, with

    PYTHONPATH=CHECKOUT_OF_ca5eed6 python tests/compatibility/make_snapshot.py
"""

import os
import sys
import tempfile
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from mirror_gui.app.core import App

from mirror_gui.app import core
from mirror_gui.cli.main import main

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))  # the old code is loaded by now, and the test helpers come from here

from tests.compatibility.live_site import ADDRESS, routes  # noqa: E402
from tests.compatibility.snapshot import MODIFIED_AT, pack  # noqa: E402
from tests.support.server import LoopbackSite  # noqa: E402


def run(command, month=6):
    """Versions lie a month apart, so that history never thins them."""
    core.App = partial(App, clock=datetime(2025, month, 15, tzinfo=UTC).timestamp)
    assert main(command.split()) == 0, command


def make_copies():
    with LoopbackSite() as server:
        os.environ |= {"http_proxy": server.url, "no_proxy": ""}
        for month in (1, 2, 3):
            server.routes |= routes(price=month * 10)
            run(f"sync {ADDRESS} copy --name Kit --exclude /staff/ --every 30", month)
            if month > 1:
                run(f"sync {ADDRESS} restored --name Restored", month)
    run("move Kit news/ press/ --apply")
    run("restore Restored 1")


def make_site_folder():
    Path("web").mkdir()
    pages = {"index": '<a href="a.html">A</a> <a href="b.html">B</a>', "a": "A", "b": "B", "spare": "Spare"}
    for name, text in pages.items():
        Path(f"web/{name}.html").write_text(text)
        os.utime(f"web/{name}.html", (MODIFIED_AT, MODIFIED_AT))
    run("index web --site-url https://web.test/ --name Web")
    run("lock Web index.html")
    run("outside add Web https://partner.test/links a.html ann@partner.test --changes")
    run("delete Web spare.html --apply")
    run("move Web a.html about.html --apply")
    run("redirects Web nginx redirects.conf")
    run("move Web b.html blog.html --save-plan plan.json")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        os.chdir(root)
        os.environ["MIRROR_GUI_HOME"] = str(root / "home")
        make_copies()
        make_site_folder()
        pack(root, HERE / "first_release.json")
