"""The archive and the .deb."""

import gzip
import hashlib
import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path
from string import Template

import app_icon
from product import DIST, HERE, NOTICES, PACKAGE, PROGRAMS, VERSION, WORK, download, size_of

_TEMPLATES = HERE / "linux"
_COMPONENT_ID = "app.site_mirror.SiteMirror"
_ICON_SIDES = (48, 64, 128, 256)


def strip_python(app: Path) -> None:
    """A Python built from source has debugging data, and looks for libraries where it was installed."""
    files = [*app.glob("_internal/libpython*"), *app.glob("_internal/python3*/lib-dynload/*.so")]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)
    subprocess.run(["patchelf", "--remove-rpath", *files], check=True)


def archive(app: Path, quick: bool) -> Path:
    file = download("linux", ".tar.xz")
    compressor = f"xz -T0 -{0 if quick else 6}"
    owner = ["--owner=0", "--group=0", "--mode=u+rw,go=rX"]
    subprocess.run(["tar", "-I", compressor, *owner, "-cf", file, "-C", app.parent, app.name], check=True)
    return file


def deb(app: Path, quick: bool) -> Path:
    root = WORK / "deb"
    shutil.rmtree(root, ignore_errors=True)
    installed = root / "usr" / "lib" / PACKAGE
    shutil.copytree(app, installed, symlinks=True)
    (root / "usr" / "bin").mkdir()
    for program in PROGRAMS:
        (root / "usr" / "bin" / program).symlink_to(f"../lib/{PACKAGE}/{program}")
    add_desktop_files(root / "usr" / "share")
    _add_documents(root / "usr" / "share" / "doc" / PACKAGE, installed / NOTICES.name)
    (root / "DEBIAN").mkdir()  # dpkg-shlibdeps finds the package's top by it
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    sums = "".join(
        f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.relative_to(root)}\n" for file in _files(root)
    )
    control = _filled(
        "control", architecture=architecture, size=size_of(root) // 1024, depends=_depends(installed)
    )
    _write(root / "DEBIAN" / "control", control)
    _write(root / "DEBIAN" / "md5sums", sums)
    _set_modes(root)
    file = DIST / f"{PACKAGE}_{VERSION}_{architecture}.deb"
    compression = ["-Zgzip", "-z1"] if quick else ["-Zxz"]
    subprocess.run(["dpkg-deb", "--root-owner-group", *compression, "--build", root, file], check=True)
    return file


def add_desktop_files(share: Path) -> None:
    """Writes the menu entry, the icons and the AppStream file, and validates them."""
    entry = share / "applications" / f"{PACKAGE}.desktop"
    component = share / "metainfo" / f"{_COMPONENT_ID}.metainfo.xml"
    _write(entry, _filled(entry.name))
    _write(component, _filled("metainfo.xml", id=_COMPONENT_ID, date=datetime.now(UTC).date()))
    theme = share / "icons" / "hicolor"
    _write(theme / "scalable" / "apps" / f"{PACKAGE}.svg", app_icon.SOURCE.read_text(encoding="utf-8"))
    for side in _ICON_SIDES:
        app_icon.draw(theme / f"{side}x{side}" / "apps" / f"{PACKAGE}.png", side)
    subprocess.run(["desktop-file-validate", entry], check=True)
    subprocess.run(["appstreamcli", "validate", "--no-net", component], check=True)


def _add_documents(folder: Path, notices: Path) -> None:
    where = (
        f"The notices are in /usr/lib/{PACKAGE}/{notices.name}.\n"
        "See also /usr/share/common-licenses/LGPL-3 and /usr/share/common-licenses/GPL-3.\n\n"
    )
    _write(folder / "copyright", where + (notices / "README.txt").read_text(encoding="utf-8"))
    changelog = _filled("changelog", date=format_datetime(datetime.now(UTC)))
    (folder / "changelog.gz").write_bytes(gzip.compress(changelog.encode(), mtime=0))


def _depends(installed: Path) -> str:
    """The system's packages, with their least versions, for every library that the app does not bring."""
    programs = [file for file in _files(installed) if _starts_with(file, b"\x7fELF")]
    private = sorted({f"-l{file.parent}" for file in programs})
    with tempfile.TemporaryDirectory() as folder:
        _write(Path(folder, "debian", "control"), f"Source: {PACKAGE}\n")  # it will not run without one
        command = ["dpkg-shlibdeps", "-O", "--warnings=0", "--ignore-missing-info", *private]
        line = subprocess.check_output([*command, *programs], cwd=folder, text=True)
    return line.strip().removeprefix("shlibs:Depends=")


def _set_modes(root: Path) -> None:
    for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
        folder.chmod(0o755)
    for file in _files(root):
        file.chmod(0o755 if file.name in (*PROGRAMS, "QtWebEngineProcess") else 0o644)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def _starts_with(file: Path, start: bytes) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(start)) == start


def _filled(template: str, **values: object) -> str:
    name, address = os.environ.get("DEBFULLNAME"), os.environ.get("DEBEMAIL")
    maintainer = f"{name} <{address}>" if name and address else "Not stated"
    text = (_TEMPLATES / template).read_text(encoding="utf-8")
    return Template(text).substitute(values, version=VERSION, maintainer=maintainer)


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
