"""MIRROR_GUI_HOME. While it is set, nothing is read or written in the user's usual places."""

import os
from pathlib import Path


def own_home() -> Path | None:
    folder = os.environ.get("MIRROR_GUI_HOME")
    return Path(folder).expanduser().absolute() if folder else None
