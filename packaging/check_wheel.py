"""Builds the wheel into dist/, installs it outside the checkout, and runs the smoke test on it."""

import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

import smoke
from product import DIST, ROOT, VERSION

_PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def left_out_of(wheel: Path) -> list[str]:
    files = (file for file in (ROOT / "mirror_gui").rglob("*") if file.is_file() and file.suffix != ".pyc")
    with zipfile.ZipFile(wheel) as archive:
        return sorted({file.relative_to(ROOT).as_posix() for file in files} - set(archive.namelist()))


def install(wheel: Path, folder: Path) -> Path:
    """Returns the folder of its programs. The dependencies are borrowed, which saves minutes."""
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": str(folder), "platbase": str(folder)})
    python = Path(paths["scripts"], "python.exe" if sys.platform == "win32" else "python")
    subprocess.run([*_PIP, "--python", python, "install", "--no-deps", "--no-index", wheel], check=True)
    # Python does not read the .pth files of a folder added this way, so the checkout stays out of reach.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="locale")
    ask = [str(python), "-I", "-c", "import mirror_gui; print(mirror_gui.__file__)"]
    origin = Path(subprocess.check_output(ask, text=True).strip())
    if not origin.resolve().is_relative_to(folder):
        sys.exit(f"The wheel’s environment runs {origin}, not the wheel.")
    return python.parent


def main() -> None:
    subprocess.run([*_PIP, "wheel", "--no-deps", "--wheel-dir", DIST, ROOT], check=True)
    wheel = DIST / f"site_mirror-{VERSION}-py3-none-any.whl"
    if missing := left_out_of(wheel):
        sys.exit(f"The wheel lacks: {', '.join(missing)}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        smoke.check(install(wheel, Path(folder).resolve()))
    print(wheel.relative_to(ROOT))


if __name__ == "__main__":
    main()
