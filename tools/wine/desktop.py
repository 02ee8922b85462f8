"""A running Wine, and the programs in it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.wine.prefix import HOME, PREFIX, PYTHON, ROOT, windows_path

SCREEN = "1400x900"
_SETTINGS = [
    (r"HKCU\Software\Wine", "Version", "REG_SZ", "win10"),
    (r"HKCU\Software\Wine\Explorer", "Desktop", "REG_SZ", "shell"),  # it has a taskbar, and so a tray
    (r"HKCU\Software\Wine\Explorer\Desktops", "shell", "REG_SZ", SCREEN),
    (r"HKCU\Software\Wine\WineDbg", "ShowCrashDialog", "REG_DWORD", "0"),
]


def _environment() -> dict[str, str]:
    return {name: os.environ[name] for name in ("PATH", "DISPLAY", "XAUTHORITY")} | {
        "HOME": str(HOME),  # Wine makes it the user's Documents
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscms=n;mscoree,mshtml,winemenubuilder.exe=",  # our stand-in; no .NET or Gecko
        "WINEPATH": ";".join(map(windows_path, (PYTHON, PYTHON / "Library" / "bin"))),
        "WINEQT_QPA_FONTDIR": windows_path(Path("/usr/share/fonts/truetype/liberation")),  # Wine hides QT_*
    }


@contextmanager
def started() -> Iterator[None]:
    """Wine's own services start here, since they would hold a later program's pipe open for good."""
    _quietly("wineserver", "-p")
    try:
        _quietly("wineboot", "--init")
        for key, name, kind, value in _SETTINGS:
            _quietly("wine", "reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f")
        yield
    finally:
        _quietly("wineserver", "-k")


def _quietly(*command: str) -> None:
    nothing = subprocess.DEVNULL
    subprocess.run(command, env=_environment(), stdin=nothing, stdout=nothing, stderr=nothing, check=False)


def start(*command: str | Path, folder: Path = ROOT) -> subprocess.Popen[bytes]:
    """Its output comes through a pipe: under Wine 8, Python does not start with a Linux file for that."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(["wine", *command], cwd=folder, env=_environment(), **streams)


def run(*command: str | Path, folder: Path = ROOT) -> int:
    with start(*command, folder=folder) as process:
        assert process.stdout
        while chunk := os.read(process.stdout.fileno(), 65536):
            sys.stdout.buffer.write(chunk)
            sys.stdout.flush()
    return process.returncode
