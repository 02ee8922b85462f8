"""Builds the Windows installer, and takes it through a user's first copy, an upgrade and removal."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from PIL import ImageGrab

from run import PACKAGING, find_program
from tools.wine import desktop
from tools.wine.prefix import DRIVE_C, HOME, WORK

USER = DRIVE_C / "users" / "root"  # everyone is root inside the network namespace
INSTALLED = USER / "AppData" / "Local" / "Programs" / "Site Mirror"
DATA = USER / "AppData" / "Local" / "SiteMirror"
SITE = WORK / "site"
_PATIENCE_SECONDS = 120
_PAGES = {
    "index.html": '<meta charset="utf-8"><title>Łódź</title><h1>Kit</h1><a href="/rates.html">Rates</a>',
    "rates.html": "<title>Rates</title><p>One page costs $549.",
}


def build_and_try() -> None:
    sys.path.insert(0, str(PACKAGING))
    setup = _build()
    for folder in (INSTALLED, DATA, SITE, *HOME.glob("*")):
        shutil.rmtree(folder, ignore_errors=True)
    _install(setup)
    _expect(
        desktop.run("python", "packaging/smoke.py", INSTALLED, "--no-browser") == 0, "the smoke test passes"
    )
    with import_module("smoke").served(SITE, _PAGES) as address:
        copy = _copy_from_the_window(address, setup)
        _upgrade(setup, copy)
    _uninstall(copy)


def _build() -> Path:
    """As `run.py package` does on Windows, but Chromium and NSIS are this system's."""
    make, product = import_module("make"), import_module("product")
    make.start_notices(find_program("chromium"))
    status = desktop.run("python", "-c", "import make; make.freeze()", folder=PACKAGING)
    _expect(status == 0, "PyInstaller builds the app")
    product.DIST.mkdir(exist_ok=True)
    # A Wine with no 32-bit half runs only a 64-bit installer.
    setup = import_module("for_windows").installer(product.APP, True, "amd64-unicode")
    setup = setup.replace(WORK / "setup.exe")
    print(f"The installer has {setup.stat().st_size // 10**6} MB.")
    return Path(setup)


def _install(setup: Path) -> None:
    _expect(desktop.run(setup, "/S") == 0 and _is_listed(), "it installs, and is listed among the apps")
    _expect(any(USER.rglob("Site Mirror.lnk")), "it is in the Start menu")


def _copy_from_the_window(address: str, setup: Path) -> Path:
    with desktop.start(INSTALLED / "mirror-gui.exe") as window:
        try:
            _wait_for(lambda: any(DATA.glob("logs/mirror-gui.log")), "the window starts")
            time.sleep(10)
            subprocess.run(["xdotool", "type", "--delay", "50", address], check=True)
            _wait_for(_has_copied_after_enter, "the window copies a site")
            _expect(desktop.run(setup, "/S") != 0, "the installer leaves a running app alone")
        finally:
            ImageGrab.grab().save(WORK / "window.png")
            desktop.run("taskkill", "/f", "/im", "mirror-gui.exe")
            window.wait()
    (page,) = HOME.rglob("rates.html")
    _expect(b'href="rates.html"' in page.with_name("index.html").read_bytes(), "the copy's link is fixed")
    return page.parent


def _has_copied_after_enter() -> bool:
    sites = _cli("status")["sites"]
    if not sites:
        subprocess.run(["xdotool", "key", "Return"], check=True)
    return any(site["up_to_date_at"] for site in sites)


def _upgrade(setup: Path, copy: Path) -> None:
    (old_file := INSTALLED / "_internal" / "of-an-older-version.dll").touch()
    _expect(desktop.run(setup, "/S") == 0 and not old_file.exists(), "an upgrade replaces the whole app")
    (SITE / "rates.html").write_text(_PAGES["rates.html"].replace("549", "560"))
    _expect(_cli("sync", "Łódź")["outcome"] == "done", "the upgraded app syncs the same site")
    _expect("560" in (copy / "rates.html").read_text("utf-8"), "the new price arrives")
    _expect(len(_cli("history", "Łódź")["versions"]) == 2, "the history goes on")


def _uninstall(copy: Path) -> None:
    def kept() -> dict[Path, bytes]:
        return {file: file.read_bytes() for top in (DATA, copy) for file in top.rglob("*") if file.is_file()}

    before = kept()
    desktop.run(INSTALLED / "uninstall.exe", "/S")
    _wait_for(lambda: not (INSTALLED.exists() or _is_listed()), "it uninstalls")
    _expect(not any(USER.rglob("Site Mirror.lnk")), "it has left the Start menu")
    _expect(kept() == before, "the copy, settings and history are as they were")


def _is_listed() -> bool:
    key = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Site Mirror"
    with desktop.start("reg", "query", key) as query:
        return b"DisplayVersion" in query.communicate()[0]


def _cli(*words: str) -> Any:
    with desktop.start(INSTALLED / "mirror-cli.exe", *words, "--json") as process:
        return json.loads(process.communicate()[0])


def _wait_for(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(1)
    _expect(holds, what)


def _expect(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)
