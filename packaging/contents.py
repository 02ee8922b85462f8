"""What goes into the packaged app, and what PyInstaller would add that the app never uses."""

import re
from pathlib import Path, PurePath, PurePosixPath

from product import ROOT

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in ("Qml", "Quick", "QuickWidgets", "OpenGL", "Positioning", "DBus")),
    # Optional imports of our dependencies, which would be found among the development tools.
    *("html5lib", "pygments", "rich", "click", "pytest", "mypy", "setuptools", "pkg_resources", "cffi"),
    *("tkinter", "readline", "curses", "unittest", "pydoc", "doctest", "lxml.objectify"),
    *("bz2", "_bz2"),  # its library has another name on Fedora
]

# Folder → the plugins to keep from it. Other folders are left out.
_PLUGINS = {
    "iconengines": "svg",
    "imageformats": "gif|ico\\b|jpeg|svg|webp",
    "networkinformation": "networkmanager|networklistmanager|apple|scnetwork",
    "platforminputcontexts": "compose|ibus",
    "platforms": "xcb|wayland|offscreen|windows|cocoa",
    "platformthemes": "xdgdesktopportal",
    "styles": "",
    "tls": "certonly",  # requests and Chromium each bring their own
    "wayland-decoration-client": "",
    "wayland-graphics-integration-client": "wayland-egl",
    "wayland-shell-integration": "xdg-shell",
    "xcbglintegrations": "",
}
_ONLY_FOR_OTHER_PLUGINS = re.compile(r"Qt6?(Pdf|VirtualKeyboard|EglFS|EglFs|SerialPort|WlShellIntegration)")
# Besides S3, only the services that hand out keys are kept.
_OTHER_AWS_SERVICES = re.compile(r"boto(3|core)/data/(?!(s3|sts|sso|sso-oidc|signin)/)[^/]+/")
_UNUSED_DATA = re.compile(r"\.qm$|/qml/|devtools_resources|locales/(?!en-US\.pak$)[^/]+\.pak$")

_SYSTEM_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")
# Qt needs these, and many desktops lack them.
_UNCOMMON_LIBRARIES = re.compile(r"libxcb-(cursor|icccm|image|keysyms|render-util|util)\.|libxkbfile\.")


def own_modules() -> list[str]:
    """All of them, since commands and the browser helper are imported by name."""
    files = (file.relative_to(ROOT).with_suffix("") for file in (ROOT / "mirror_gui").rglob("*.py"))
    return sorted(".".join(file.parts).removesuffix(".__init__") for file in files if file.name != "__main__")


def own_data() -> list[tuple[str, str]]:
    files = (file for file in (ROOT / "mirror_gui").rglob("*") if file.is_file())
    return [(str(ROOT / "docs"), "mirror_gui/resources/manual")] + [
        (str(file), str(file.parent.relative_to(ROOT)))
        for file in files
        if file.suffix not in (".py", ".pyc")
    ]


def is_system_library(name: str, source: str) -> bool:
    """Of a Linux system, and not part of Python."""
    return source.startswith(_SYSTEM_FOLDERS) and bool(
        re.fullmatch(r"lib(?!python)[^/]*\.(so[.\d]*|chk)", name)
    )


def is_wanted(name: str, source: str) -> bool:
    """`name` is the file's place in the app, and `source` is where it comes from."""
    path = PurePath(name).as_posix()
    if is_system_library(path, source):
        # The rest must match the user's drivers and fonts, and get the system's security updates.
        return bool(_UNCOMMON_LIBRARIES.match(path))
    if _ONLY_FOR_OTHER_PLUGINS.search(path) or _OTHER_AWS_SERVICES.match(path):
        return False
    if not path.startswith("PySide6/"):
        return True
    if "/plugins/" in path:
        plugin = PurePosixPath(path)
        return plugin.parent.name in _PLUGINS and bool(re.search(_PLUGINS[plugin.parent.name], plugin.name))
    return not _UNUSED_DATA.search(path)


def pruned(entries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Takes PyInstaller's (name, source, kind). The source of a link is its target, which decides for it."""
    return [
        (name, source, kind)
        for name, source, kind in entries
        if is_wanted(name, source) and (kind != "SYMLINK" or is_wanted(str(Path(name).parent / source), ""))
    ]
