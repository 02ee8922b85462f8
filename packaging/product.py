"""Names and places that every build shares."""

import platform
import sys
from pathlib import Path

from mirror_gui import __version__

NAME = "Site Mirror"
PACKAGE = "site-mirror"
BUNDLE_ID = "app.site-mirror"
VERSION = __version__
PROGRAMS = ("mirror-gui", "mirror-cli")

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "build"
DIST = ROOT / "dist"
FROZEN = WORK / "frozen"
NOTICES = WORK / "licences"
APP = FROZEN / (f"{NAME}.app" if sys.platform == "darwin" else PACKAGE)
ICON = WORK / {"win32": "app.ico", "darwin": "app.icns"}.get(sys.platform, "app.png")


def download(system: str, ending: str) -> Path:
    return DIST / f"{PACKAGE}-{VERSION}-{system}-{platform.machine().lower()}{ending}"


def size_of(path: Path) -> int:
    """In bytes, of a file or of a folder with all that it holds. Links count as themselves."""
    return sum(each.lstat().st_size for each in (path, *path.rglob("*")))
