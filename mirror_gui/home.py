"""MIRROR_GUI_HOME. While it is set, nothing is read or written in the user's usual places."""

import os
from pathlib import Path

from mirror_gui.local_paths import typed_path


def own_home() -> Path | None:
    folder = os.environ.get("MIRROR_GUI_HOME")
    return typed_path(folder).absolute() if folder else None
