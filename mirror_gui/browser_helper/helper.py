"""The helper process: reads orders from its standard input, and writes what each page shows."""

import json
import os
import signal
import sys
import threading
from typing import IO, NoReturn

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from mirror_gui.sync.crawl.browser.messages import Order, Setup, Shown, to_line

_FLAGS = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND,EXCLUDE 127.0.0.1",  # names are the gate's business
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--force-prefers-reduced-motion",
    "--mute-audio",
)


class _Orders(QObject):
    arrived = Signal(object)

    def read(self, stream: IO[bytes]) -> None:
        for line in stream:
            self.arrived.emit(Order(**json.loads(line)))
        os._exit(0)  # the parent has gone


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's business
    # By number, as a windowed executable has no sys.stdin. Whatever libraries print goes to the log.
    incoming, outgoing = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    setup = Setup(**json.loads(incoming.readline()))

    def answer(shown: Shown) -> None:
        outgoing.write(to_line(shown))
        outgoing.flush()

    for name in ("QTWEBENGINE_CHROMIUM_FLAGS", "QTWEBENGINE_REMOTE_DEBUGGING", "QTWEBENGINE_DISABLE_SANDBOX"):
        os.environ.pop(name, None)
    if sys.platform not in ("win32", "darwin"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    os.environ["QT_QUICK_BACKEND"] = "software"
    os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"  # no icon in the Dock
    flags = [f"--proxy-server=http://127.0.0.1:{setup.proxy_port}", *_FLAGS]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium refuses to start as root otherwise
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication([sys.argv[0], "--webEngineArgs", *flags])

    from mirror_gui.browser_helper.page_loader import PageLoader

    loader, orders = PageLoader(setup, answer), _Orders()
    orders.arrived.connect(loader.show)
    threading.Thread(target=orders.read, args=(incoming,), daemon=True).start()
    os._exit(application.exec())
