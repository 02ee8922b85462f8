"""The helper process: reads orders from its standard input, and writes each answer."""

import os
import signal
import sys
import threading
from typing import IO, NoReturn

import msgspec
from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from PySide6.QtWebEngineCore import QWebEnginePage
from PySide6.QtWidgets import QApplication

from mirror_gui.browser_helper.tab import Tab
from mirror_gui.sync.browser import messages
from mirror_gui.sync.browser.messages import Answer, Order, Setup, to_line

_FLAGS = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND,EXCLUDE 127.0.0.1",  # it may reach the proxy and nothing else
    "--ignore-certificate-errors",  # the proxy's. The engine checks the site's own when it fetches
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--force-prefers-reduced-motion",
    "--mute-audio",
)


class _Browser(QObject):
    arrived = Signal(object)

    def __init__(self, setup: Setup, outgoing: IO[bytes]) -> None:
        super().__init__()
        self._setup, self._outgoing = setup, outgoing
        self._tabs: dict[str, Tab] = {}
        self._copy: messages.OfferCopy | None = None
        self.arrived.connect(self._obey)
        # An empty page proves that Chromium can run here.
        proof = QWebEnginePage(self)
        proof.loadFinished.connect(lambda works: self._answer(Answer(0, is_lost=not works)))
        proof.loadFinished.connect(proof.deleteLater)
        proof.setUrl("about:blank")

    def read(self, incoming: IO[bytes]) -> None:
        for line in incoming:
            self.arrived.emit(msgspec.json.decode(line, type=Order))
        os._exit(0)  # the parent has gone

    def _obey(self, order: Order) -> None:
        match order:
            case messages.OfferCopy():
                self._copy = order
            case messages.Open():
                self._tabs[order.tab] = Tab(order, self._setup.user_agent, self._copy, self._answer)
            case messages.Call():
                self._tabs[order.tab].call(order)
            case messages.Resize():
                self._tabs[order.tab].view.resize(order.width, order.height)
                self._answer(Answer(order.number))
            case messages.Photograph():
                self._tabs[order.tab].view.grab().save(order.file, "PNG")
                self._answer(Answer(order.number))
            case messages.Close():
                self._tabs.pop(order.tab).close()

    def _answer(self, answer: Answer) -> None:
        self._outgoing.write(to_line(answer))
        self._outgoing.flush()


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's business
    if sys.platform == "win32":  # A page may crash this process, which is no matter for a system dialog.
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_NOGPFAULTERRORBOX)
    # By number, as a windowed executable has no sys.stdin. Whatever libraries print goes to the log.
    incoming, outgoing = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    setup = msgspec.json.decode(incoming.readline(), type=Setup)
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
    application.setQuitOnLastWindowClosed(False)
    browser = _Browser(setup, outgoing)
    threading.Thread(target=browser.read, args=(incoming,), daemon=True).start()
    os._exit(application.exec())
