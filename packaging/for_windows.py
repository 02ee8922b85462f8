"""The installer, compiled by NSIS. It installs for one user, and needs no administrator."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import app_icon
from product import HERE, VERSION, WORK, download, size_of


def installer(app: Path, quick: bool, target: str = "x86-unicode") -> Path:
    """`target` is the kind of program that the installer itself is. NSIS for Windows makes only this one."""
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    compiler = shutil.which("makensis") or shutil.which("makensis", path=usual)
    if not compiler:
        sys.exit("The installer needs NSIS. To install it, run: winget install NSIS.NSIS")
    file, icon = download("windows", "-setup.exe"), WORK / "installer.ico"
    app_icon.draw(icon, 256)
    values = {
        "APP_FILES": app / "*",
        "COMPRESSOR": "zlib" if quick else "/SOLID lzma",
        "ICON": icon,
        "KILOBYTES": size_of(app) // 1024,
        "OUTPUT": file,
        "TARGET": target,
        "VERSION": VERSION,
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([compiler, "-V2", "-WX", *definitions, HERE / "windows" / "installer.nsi"], check=True)
    return file
