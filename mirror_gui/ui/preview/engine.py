"""Getting Qt WebEngine ready. Importing this module does not load it."""

import os
from functools import cache

from mirror_gui.app.embedded_browser import can_start

SCHEME = "site-copy"


def prepare_engine() -> None:
    """Registers the preview's address scheme.

    Call this before the first profile, page or view is made: no scheme can be registered after that.

    Raises ImportError where WebEngine, or a library that it needs, is not installed or cannot run.
    """
    if not can_start():
        raise ImportError("Chromium does not run on this computer")
    _register_scheme()


@cache
def _register_scheme() -> None:
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"  # Chromium will not start its sandbox as root
    from PySide6.QtWebEngineCore import QWebEngineUrlScheme

    scheme = QWebEngineUrlScheme(SCHEME.encode())
    scheme.setSyntax(QWebEngineUrlScheme.Syntax.Host)
    scheme.setFlags(QWebEngineUrlScheme.Flag.SecureScheme | QWebEngineUrlScheme.Flag.CorsEnabled)
    QWebEngineUrlScheme.registerScheme(scheme)
