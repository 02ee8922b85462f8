"""mirror-gui. Worker processes import this module again, so its top imports neither Qt nor the engine."""

import argparse
import os
import sys
from collections.abc import Sequence

from mirror_gui import __version__

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="mirror-gui", description="Keeps a working offline copy of a website up to date."
    )
    parser.add_argument("--tray", action="store_true", help="start in the tray, with no window")
    parser.add_argument("--demo", action="store_true", help="try it on a sample site")
    parser.add_argument("--version", action="version", version=f"Site Mirror {__version__}")
    options = parser.parse_args(arguments)

    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):  # Qt would abort
        parser.exit(3, "There is no display here to open the window on. Without one, use mirror-cli.\n")

    from mirror_gui.ui.launch import launch

    return launch("demo" if options.demo else "tray" if options.tray else "window")
