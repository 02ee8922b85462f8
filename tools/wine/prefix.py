"""Makes a Wine prefix that holds a Windows Python and the locked packages. Only this needs the network."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "wine"
PREFIX = WORK / "prefix"
DRIVE_C = PREFIX / "drive_c"
HOME = WORK / "home"
PYTHON = WORK / "python"

_PACKAGES = PYTHON / "Lib" / "site-packages"
_LOCKS = [ROOT / "requirements.lock", ROOT / "packaging" / "requirements.lock"]
_STAMP = WORK / "installed-from.txt"
_VERSION = "3.11"
_WINDOWS = {
    "sys_platform": "win32",
    "os_name": "nt",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
}
# Libraries that Wine 8 lacks, or has too little of. Each gets one function; any other ends the program.
_STAND_INS = {
    "bcryptprimitives": "ProcessPrng = advapi32.SystemFunction036",  # for packages written in Rust
    "icuuc": "ucnv_open = msvcrt.abort",  # for legacy encodings, which the app never asks of Qt
    "mscms": "OpenColorProfileW = kernel32.IsDebuggerPresent",  # gives 0: the screen has no colour profile
}
# Qt aborts when it asks Wine 8 for the system's colours.
_NO_SYSTEM_COLOURS = """
from PySide6.QtGui import QGuiApplication as _Application
_Application.setDesktopSettingsAware(False)
"""


def provide() -> None:
    """Does nothing while the locks are unchanged."""
    wanted = "".join(file.read_text() for file in (*_LOCKS, Path(__file__)))
    if _STAMP.exists() and _STAMP.read_text() == wanted:
        return
    print("Setting up Python for Windows in build/wine. This takes a few minutes.", flush=True)
    shutil.rmtree(WORK, ignore_errors=True)
    HOME.mkdir(parents=True)
    _install_python()
    _install_packages()
    _make_up_for_wine()
    _STAMP.write_text(wanted)


def _install_python() -> None:
    source = ["--platform=win-64", "--override-channels", "--channel=conda-forge"]
    places = [f"--root-prefix={WORK / 'mamba'}", f"--prefix={PYTHON}"]
    subprocess.run(
        ["micromamba", "create", "--yes", "--quiet", *source, *places, f"python={_VERSION}"], check=True
    )
    for folder in (WORK / "mamba", PYTHON / "lib", PYTHON / "bin"):  # to Windows, lib would be Lib
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copy(PYTHON / "LICENSE_PYTHON.txt", PYTHON / "LICENSE.txt")  # where python.org's build has it


def _install_packages() -> None:
    (record,) = PYTHON.glob("conda-meta/python-3*.json")
    version = json.loads(record.read_text())["version"]
    system = ["--platform=win_amd64", f"--python-version={version}", "--only-binary=:all:"]
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        "--no-deps",
        "--target",
        _PACKAGES,
    ]
    subprocess.run([*pip, *system, *sorted(set(_pins_for_windows(version)))], check=True)
    (_PACKAGES / "checkout.pth").write_text(windows_path(ROOT), encoding="utf-8")


def _pins_for_windows(version: str) -> Iterator[str]:
    """pip would judge each line's marker by this system."""
    system = _WINDOWS | {"python_version": _VERSION, "python_full_version": version}
    lines: Iterable[str] = (line for lock in _LOCKS for line in lock.read_text().splitlines())
    for pin in (Requirement(line) for line in lines if not line.startswith("#")):
        if not pin.marker or pin.marker.evaluate(system):
            yield f"{pin.name}{pin.specifier}"


def _make_up_for_wine() -> None:
    system = DRIVE_C / "windows" / "system32"
    system.mkdir(parents=True)
    for name, export in _STAND_INS.items():
        (definition := WORK / f"{name}.def").write_text(f"EXPORTS\n{export}\n")
        linker = ["x86_64-w64-mingw32-ld", "--dll", "--entry=0"]
        subprocess.run([*linker, "-o", system / f"{name}.dll", definition], check=True)
    with (_PACKAGES / "PySide6" / "__init__.py").open("a") as start:
        start.write(_NO_SYSTEM_COLOURS)
    shutil.rmtree(_PACKAGES / "PySide6" / "plugins" / "networkinformation")  # loading it never returns


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")
