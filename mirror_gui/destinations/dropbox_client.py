"""The folders that Dropbox's desktop client keeps on this computer."""

import json
import os
from contextlib import suppress
from pathlib import Path

from mirror_gui.home import own_home
from mirror_gui.model.dropbox import ClientFolder


def client_folders() -> list[ClientFolder]:
    """The work account first. The client's record outlives an uninstall, so each folder must exist."""
    found: dict[Path, ClientFolder] = {}
    for file in _info_files():
        for kind in ("business", "personal"):
            if folder := _recorded_folder(file, kind, "path"):
                team_space = _team_space_around(folder, file) if kind == "business" else None
                found.setdefault(folder, ClientFolder(folder, kind == "business", team_space))
    return list(found.values())


def client_around(folder: Path) -> ClientFolder | None:
    """The recorded Dropbox that holds this resolved folder, which need not exist yet."""
    return next((each for each in client_folders() if folder.is_relative_to(each.top)), None)


def dropbox_around(folder: Path) -> Path | None:
    """The top of the Dropbox that holds this resolved folder, which need not exist yet."""
    client = client_around(folder)
    return client.top if client else _marked_top(folder)  # a scheduled command may run as another user


def is_running() -> bool:
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # it has ended, or Windows will not name it
            if process.name().lower().removesuffix(".exe") == "dropbox":
                return True
    return False


def _team_space_around(own: Path, info_file: Path) -> Path | None:
    """Dropbox does not document "root_path", so its marker counts too."""
    top = _recorded_folder(info_file, "business", "root_path") or _marked_top(own)
    return top if top in own.parents else None


def _marked_top(folder: Path) -> Path | None:
    return next((each for each in (*reversed(folder.parents), folder) if _is_marked(each)), None)


def _is_marked(folder: Path) -> bool:
    # The .dropbox in a home folder is the client's settings, and is itself a folder.
    return os.path.isfile(folder / ".dropbox") or os.path.isdir(folder / ".dropbox.cache")


def _info_files() -> list[Path]:
    if home := own_home():  # a trial run must not wander into the real Dropbox
        return [home / ".dropbox" / "info.json"]
    windows = [
        Path(base, "Dropbox") for name in ("LOCALAPPDATA", "APPDATA") if (base := os.environ.get(name))
    ]
    return [folder / "info.json" for folder in (*windows, Path(os.path.expanduser("~"), ".dropbox"))]


def _recorded_folder(info_file: Path, kind: str, name: str) -> Path | None:
    try:
        folder = Path(json.loads(info_file.read_bytes())[kind][name])
        return folder.resolve() if folder.is_absolute() and folder.is_dir() else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
