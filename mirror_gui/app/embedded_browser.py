"""Whether Chromium runs on this computer. Where it cannot, it ends the process that tried it."""

import platform
import threading

from mirror_gui import __version__
from mirror_gui.app.app import App
from mirror_gui.progress import Monitor

_PROVEN_ON = "browser_runs_on"
_proven = threading.Event()


def can_start() -> bool:
    """Tries it in the helper process, once for each version of the app and of the system."""
    if _proven.is_set():
        return True
    app, versions = App(), f"{__version__} {platform.release()}"
    if app.preferences.get(_PROVEN_ON) != versions:
        from mirror_gui.sync.browser.process import Browser

        with Browser(app.home, Monitor()) as browser:
            if not browser.can_start():
                return False
        app.preferences.set(_PROVEN_ON, versions)
    _proven.set()
    return True
