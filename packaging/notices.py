"""Gathers the licence notices of everything in the packaged app. A notice that is missing stops the build."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path, PurePath

from contents import is_system_library
from product import NAME, PACKAGE, VERSION

_NOTICE_FILE = re.compile(r"(licen[cs]e|copying|notice|authors)(?!.*\.pyc?$)", re.I)
_QT_PACKAGE = re.compile(r"pyside6|shiboken6", re.I)
_FEWEST_CHROMIUM_CREDITS = 100  # some builds of the browser have only a sample page
_READ_CREDITS = """products => products.map(product =>
    ['.title', '.license'].map(part => product.querySelector(part).textContent.trim()).join('\\n\\n'))"""
_RULE = "\n\n" + "-" * 79 + "\n"

_INTRODUCTION = """\
{name} {version} includes the software listed below. The files in this folder hold its notices.

Qt, Qt WebEngine, PySide6 and Shiboken are copyright The Qt Company Ltd. and other contributors.
They are used unchanged under the GNU Lesser General Public License, version 3 (LGPL-3.0.txt, which
builds on GPL-3.0.txt). They are separate libraries, in the folders PySide6 and shiboken6 of the app.
You may replace them with compatible versions, and reverse-engineer the app to debug such changes.
Their source code is at https://code.qt.io/, and the notices of the code that Qt itself includes are
at https://doc.qt.io/qt-6/licenses-used-in-qt.html.

Qt WebEngine contains Chromium, parts of which are under LGPL-2.1.txt. See Chromium.txt.

{parts}
"""


def gather(folder: Path, modules: Iterable[str], binaries: list[tuple[str, str]]) -> None:
    """`binaries` holds the name in the app and the source of each library."""
    texts = {name: standard_text(name) for name in ("LGPL-3.0", "GPL-3.0", "LGPL-2.1")}
    texts["Python"] = python_notice()
    parts = [f"Python {sys.version.split()[0]}"]
    for package in packages_of([*modules, *(name for name, _ in binaries), "PyInstaller"]):
        parts.append(f"{package.name} {package.version}")
        if not _QT_PACKAGE.match(package.name):
            texts[package.name] = package_notice(package)
    for name, source in binaries:
        if is_system_library(name, source):
            parts.append(name)
            texts[name] = system_notice(Path(source))
    texts["README"] = _INTRODUCTION.format(name=NAME, version=VERSION, parts="\n".join(parts))
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")


def packages_of(names: Iterable[str]) -> list[metadata.Distribution]:
    """The installed packages that these modules and files belong to."""
    owners = metadata.packages_distributions()
    tops = {PurePath(name).parts[0].split(".")[0] for name in names}
    found = {owner for top in tops for owner in owners.get(top, ())} - {PACKAGE}
    return [metadata.distribution(name) for name in sorted(found, key=str.lower)]


def package_notice(package: metadata.Distribution) -> str:
    files = [file for file in package.files or () if _is_notice(file)]
    if not files:
        sys.exit(f"{package.name} comes with no licence file, so it cannot be passed on.")
    return _RULE.join(f"{file}\n\n{file.read_binary().decode(errors='replace')}" for file in files)


def _is_notice(file: metadata.PackagePath) -> bool:
    is_declared = file.parts[0].endswith(".dist-info") and "licenses" in file.parts
    return bool(is_declared or _NOTICE_FILE.match(file.name)) and Path(file.locate()).is_file()


def standard_text(identifier: str) -> str:
    """Qt's packages name their licences, but do not include them."""
    file = metadata.distribution("spdx").locate_file(f"spdx/data/{identifier}.txt")
    return Path(str(file)).read_text(encoding="utf-8")


def python_notice() -> str:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (file := Path(folder, "LICENSE.txt")).exists():
            return file.read_text(encoding="utf-8")
    sys.exit("This Python comes with no LICENSE.txt. Build with another.")


def system_notice(library: Path) -> str:
    owner = subprocess.check_output(["dpkg-query", "--search", f"*/{library.name}"], text=True).split(":")[0]
    return Path("/usr/share/doc", owner, "copyright").read_text(encoding="utf-8")


def save_chromium_notice(folder: Path, browser: str) -> None:
    """Qt WebEngine is built without Chromium's credits, so they are read from an installed browser."""
    from playwright.sync_api import sync_playwright
    from PySide6.QtWebEngineCore import qWebEngineChromiumVersion

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=browser, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = chromium.new_page()
        page.goto("chrome://credits", timeout=0)
        credits = page.eval_on_selector_all(".product", _READ_CREDITS)
        heading = (
            f"Qt WebEngine contains parts of Chromium {qWebEngineChromiumVersion()!s}. These are the notices "
            f"of version {chromium.version} of the whole browser."
        )
    if len(credits) < _FEWEST_CHROMIUM_CREDITS:
        sys.exit(f"{browser} does not list Chromium’s licences. Install Chromium or Google Chrome.")
    (folder / "Chromium.txt").write_text(_RULE.join([heading, *credits]), encoding="utf-8")
