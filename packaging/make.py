"""Builds the self-contained app for this system, tests it, and packs it into dist/."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import app_icon
import for_linux
import for_macos
import for_windows
import notices
import smoke
from product import APP, DIST, FROZEN, HERE, ICON, NOTICES, ROOT, WORK, size_of


def start_notices(browser: str) -> None:
    shutil.rmtree(NOTICES, ignore_errors=True)
    NOTICES.mkdir(parents=True)
    notices.save_chromium_notice(NOTICES, browser)


def freeze() -> None:
    shutil.rmtree(FROZEN, ignore_errors=True)
    app_icon.draw(ICON, 1024 if sys.platform == "darwin" else 256)
    places = ["--distpath", str(FROZEN), "--workpath", str(WORK / "pyinstaller")]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", *places, HERE / "site-mirror.spec"],
        env=os.environ | {"PYTHONPATH": str(HERE)},
        check=True,
    )
    if sys.platform == "linux":
        for_linux.strip_python(APP)
    if sys.platform != "darwin":
        shutil.copytree(NOTICES, APP / NOTICES.name)


def pack(quick: bool) -> list[Path]:
    DIST.mkdir(exist_ok=True)
    if sys.platform == "win32":
        return [for_windows.installer(APP, quick)]
    if sys.platform == "darwin":
        return [for_macos.disk_image(APP, quick)]
    return [for_linux.archive(APP, quick), for_linux.deb(APP, quick)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py package", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="compress less")
    parser.add_argument("--browser", required=True, help="where Chromium's notices are read; run.py finds it")
    options = parser.parse_args()
    try:
        start_notices(options.browser)
        freeze()
        smoke.check(APP / "Contents" / "MacOS" if sys.platform == "darwin" else APP)
        made = pack(options.quick)
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped, for the reason above. {error}")
    for path in (APP, *made):
        print(f"{size_of(path) / 1e6:5.0f} MB  {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
