"""Start in the tray at login: a Run value on Windows, a launch agent on macOS, a desktop entry elsewhere.

With MIRROR_GUI_HOME set, the entry is a file under that folder, where the system does not look.
"""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from mirror_gui.errors import MirrorError
from mirror_gui.home import own_home

_NAME = "Site Mirror"
_AGENT = "app.site-mirror.tray"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_APPROVED_KEY = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
_LONGEST_RUN_VALUE = 260
_SWITCHED_OFF = re.compile(rb"^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false)\s*$", re.MULTILINE)


def is_enabled() -> bool:
    """Whether the app starts at login.

    Also false when the user switched the entry off in Task Manager or their Linux desktop's settings.
    """
    try:
        if sys.platform == "win32" and not own_home():
            return _is_registered()
        return not _SWITCHED_OFF.search(_entry_file().read_bytes())
    except OSError:
        return False


def set_enabled(enabled: bool) -> None:
    try:
        if sys.platform == "win32" and not own_home():
            _register(_run_value(_command()) if enabled else None)
        elif enabled:
            content = _entry(_command())
            _entry_file().parent.mkdir(parents=True, exist_ok=True)
            _entry_file().write_bytes(content)
        else:
            _entry_file().unlink(missing_ok=True)
    except OSError as error:
        raise MirrorError(
            "Starting at login could not be changed.",
            "Add or remove Site Mirror in your computer’s own list of login programs.",
            str(error),
        ) from error


def _command() -> list[str]:
    """The command that starts the app in the tray.

    By absolute path, since PATH differs at login. Links are not resolved: that would leave the venv.
    """
    program = Path(sys.executable).absolute()
    if getattr(sys, "frozen", False):
        if program.stem == "mirror-cli":
            program = program.with_stem("mirror-gui")
        return [str(program), "--tray"]
    script = program.with_name("mirror-gui.exe" if sys.platform == "win32" else "mirror-gui")
    if script.exists():
        return [str(script), "--tray"]
    if program.with_name("pythonw.exe").exists():
        program = program.with_name("pythonw.exe")  # No console window.
    return [str(program), "-c", "from mirror_gui.ui.main import main; main()", "--tray"]


def _entry_file() -> Path:
    name = {"darwin": f"{_AGENT}.plist", "win32": "site-mirror.txt"}.get(sys.platform, "site-mirror.desktop")
    if home := own_home():
        return home / "autostart" / name
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / name
    configured = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    return (configured if configured.is_absolute() else Path.home() / ".config") / "autostart" / name


def _entry(command: list[str]) -> bytes:
    if sys.platform == "darwin":
        return plistlib.dumps({"Label": _AGENT, "ProgramArguments": command, "RunAtLoad": True})
    if sys.platform == "win32":
        return _run_value(command).encode()
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={_NAME}",
        "Comment=Keeps offline copies of websites up to date",
        f"Exec={' '.join(map(_desktop_argument, command))}",
        "Icon=site-mirror",
        "Terminal=false",
    ]
    return os.fsencode("\n".join(lines) + "\n")


def _desktop_argument(argument: str) -> str:
    """Quotes an argument for a desktop entry.

    Exec is read twice: as a value with its own escapes, then as a command line.
    """
    if not re.fullmatch(r"[\w/.-]+", argument):
        argument = '"' + re.sub(r'["`$\\]', r"\\\g<0>", argument) + '"'
    return argument.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")


def _run_value(command: list[str]) -> str:
    value = f'"{command[0]}" {subprocess.list2cmdline(command[1:])}'
    if len(value) > _LONGEST_RUN_VALUE:
        raise MirrorError(
            "Windows cannot start Site Mirror at login from a folder with so long a path.",
            "Install Site Mirror in a folder with a shorter path.",
            value,
        )
    return value


if sys.platform == "win32":

    def _is_registered() -> bool:
        import winreg

        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            winreg.QueryValueEx(key, _NAME)
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _APPROVED_KEY) as key:
            verdict = winreg.QueryValueEx(key, _NAME)[0]
            return not (verdict and verdict[0] % 2)  # Task Manager marks "disabled" with an odd first byte.
        return True

    def _register(value: str | None) -> None:
        import winreg

        for path in (_APPROVED_KEY, _RUN_KEY):
            with (
                suppress(FileNotFoundError),
                winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key,
            ):
                winreg.DeleteValue(key, _NAME)
        if value:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, value)
