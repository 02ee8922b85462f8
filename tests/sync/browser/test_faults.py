"""Pages that hang or crash, runs that are ended, and a browser that does not start."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from mirror_gui.app import syncing
from mirror_gui.app.app import App
from mirror_gui.errors import Cancelled
from mirror_gui.progress import Monitor
from mirror_gui.sync.browser import process
from tests.support.mirror import links, problems
from tests.support.scripted import data, site_of
from tests.support.server import page, script

PATIENCE_SECONDS = 30
SPINS = page('Spins<script>fetch("/" + "ready").then(() => { for (;;); })</script>')
FETCH = 'fetch("/" + "fine.json")'
FETCHES = page(f"Fine<script>{FETCH}</script>")

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads the processes from /proc")


def children(parent):
    found = []
    for listed in Path(f"/proc/{parent}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, listed.read_text().split())
    return found


def running(parent):
    """The living descendants of a process."""
    return [each for child in children(parent) for each in (child, *running(child)) if is_alive(each)]


def is_alive(number):
    with suppress(OSError):
        return Path(f"/proc/{number}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def eventually(condition):
    until = time.monotonic() + PATIENCE_SECONDS
    while not condition() and time.monotonic() < until:
        time.sleep(0.05)
    return condition()


@needs_proc
@pytest.mark.parametrize("fault", ["hang", "page crash", "helper crash"])
def test_a_lost_page_costs_only_its_recording(site, mirror, monkeypatch, fault):
    others, is_hanging, ticks = set(running(os.getpid())), threading.Event(), count()
    site.routes |= {"/": page(SPINS.body.decode() + links("/more/fine")), "/fine.json": data(1)}
    site.routes |= {"/more/fine": page('<script src="/fine.js"></script>'), "/fine.js": script(FETCH)}

    def ready(_):
        helper, *its_own = (each for each in running(os.getpid()) if each not in others)
        pages = [each for each in its_own if each not in children(helper)]
        for each in {"hang": [], "page crash": pages, "helper crash": [helper]}[fault]:
            os.kill(each, signal.SIGKILL)
        if fault == "hang":
            is_hanging.set()
        return data(1)

    def tab(browser, *given, tab=process.Browser.tab):
        is_hanging.clear()
        return tab(browser, *given)

    site.routes["/ready"] = ready
    monkeypatch.setattr(process.Browser, "tab", tab)
    # While the page hangs, a second passes each time that the clock is read.
    clock = SimpleNamespace(
        monotonic=lambda: next(ticks) if is_hanging.is_set() else time.monotonic() - started
    )
    started = time.monotonic()
    monkeypatch.setattr(process, "time", clock)
    assert problems(mirror.sync()) == {("left-out", "scripts-unchecked"): ["/"]}
    assert "Spins" in mirror.text("index.html")
    assert "fine.json" in mirror.files()


@needs_proc
def test_a_cancelled_run_leaves_no_process_and_no_thread(site, mirror):
    site.routes["/"] = page("As it was")
    mirror.sync()
    before, monitor, helpers = mirror.contents(), Monitor(), set()
    threads, others = set(threading.enumerate()), set(running(os.getpid()))
    site.routes["/"] = SPINS
    site.routes["/ready"] = lambda _: helpers.update(running(os.getpid())) or monitor.cancel() or data(1)
    with pytest.raises(Cancelled):
        syncing.sync_site(App(), site_of(mirror), monitor)
    assert helpers - others
    assert eventually(lambda: not any(map(is_alive, helpers - others)))
    assert eventually(lambda: set(threading.enumerate()) <= threads)
    assert mirror.contents() == before


@needs_proc
def test_the_helper_needs_no_display_and_ends_with_a_killed_run(site, mirror):
    spinning = threading.Event()
    site.routes["/"] = page('Spins<script>fetch("/" + "ready"); setTimeout(() => { for (;;); }, 0)</script>')
    site.routes["/ready"] = lambda _: spinning.set() or data(1)
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    code = "from mirror_gui.cli.main import main; main()"
    with subprocess.Popen(
        [sys.executable, "-c", code, "sync", site.url, mirror.folder], env=environment
    ) as run:
        has_started = spinning.wait(2 * PATIENCE_SECONDS)
        helpers = running(run.pid)
        run.kill()
    assert has_started and helpers
    assert eventually(lambda: not any(map(is_alive, helpers)))
    site.routes |= {"/": FETCHES, "/fine.json": data(1)}
    assert (mirror.sync()["problems"], "fine.json" in mirror.files()) == ([], True)


def test_with_no_browser_the_sync_goes_on_says_so_and_catches_up_later(site, mirror, monkeypatch):
    mirror.use_castlist(index=f"Fine<script>{FETCH}</script>")
    site.routes["/fine.json"] = data(1)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "frozen", True, raising=False)  # Python itself refuses the helper's flag
        (notice,) = mirror.sync()["notices"]
    assert "could not be started" in notice and "not checked" in notice
    assert "Fine" in mirror.text("index.html")
    assert (mirror.sync()["notices"], "fine.json" in mirror.files()) == ([], True)
