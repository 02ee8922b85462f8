"""Paths on this computer: as people type them, as Windows needs them, and as they are shown."""

import os
import re
import sys
from pathlib import Path, PureWindowsPath

_LONG, _LONG_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
_NOT_IN_WINDOWS_NAMES = re.compile(r'[<>:"|?*\x00-\x1f]')


def typed_path(text: str | Path) -> Path:
    """Reads "~", and on Windows %VARIABLES% and the quotes that “Copy as path” adds."""
    text = str(text)
    if sys.platform == "win32":
        import winreg

        text = winreg.ExpandEnvironmentStrings(shown(text.strip('"')))
    return Path(os.path.expanduser(text))


def why_windows_refuses(path: str | Path) -> str:
    """What Explorer would not accept in this path, in words. Empty if it is fine."""
    whole = PureWindowsPath(path)
    for name in whole.parts[bool(whole.anchor) :]:
        if sign := _NOT_IN_WINDOWS_NAMES.search(name):
            return f"Windows does not allow “{sign[0]}” in a name."
        if PureWindowsPath(name).is_reserved():
            return f"Windows keeps the name “{name}” for a device."
        if name != ".." and name.endswith((".", " ")):
            return f"Windows does not allow the dot or space at the end of “{name}”."
    return ""


def without_length_limit(path: str | Path) -> Path:
    """The same place, in the spelling that frees Windows from its limit of 260 characters."""
    if sys.platform != "win32" or str(path).startswith(_LONG):
        return Path(path)
    text = os.path.abspath(path)
    return Path(_LONG_SHARE + text[2:] if text.startswith("\\\\") else _LONG + text)


def shown(path: str | Path) -> str:
    """Undoes `without_length_limit`, for people and for other programs."""
    text = str(path)
    return (
        "\\\\" + text.removeprefix(_LONG_SHARE) if text.startswith(_LONG_SHARE) else text.removeprefix(_LONG)
    )
