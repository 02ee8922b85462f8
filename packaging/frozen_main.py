"""Where both programs of the packaged app start. The name of the executable says which one this is."""

import multiprocessing
import os
import sys
from pathlib import Path

from mirror_gui.sync.browser.messages import HELPER_FLAG


def restore_environment() -> None:
    """A browser or file manager that we open must not load our Qt in place of its own."""
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
        os.environ["LD_LIBRARY_PATH"] = original
    else:
        os.environ.pop("LD_LIBRARY_PATH", None)
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # our own child processes set theirs up again


def main() -> int:
    if sys.platform == "linux":
        restore_environment()
    multiprocessing.freeze_support()
    if sys.argv[1:] == [HELPER_FLAG]:  # With no Python to start, either program is its own browser helper.
        from mirror_gui.browser_helper import helper

        helper.main()
    if Path(sys.executable).stem.lower() == "mirror-cli":
        from mirror_gui.cli import main as cli

        return cli.main()
    from mirror_gui.ui import main as gui

    return gui.main()


if __name__ == "__main__":
    sys.exit(main())
