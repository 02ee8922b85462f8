"""One app for each data folder. A second launch asks the first to show itself."""

import hashlib
import os
import time
from pathlib import Path

from filelock import FileLock, Timeout
from PySide6.QtCore import QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

_PATIENCE_SECONDS = 10


class SingleInstance(QObject):
    """Keeps to one running app, by a file lock, which the system frees however its holder ends."""

    asked = Signal(str)

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._lock = FileLock(home / "window.lock")
        self._name = "site-mirror-" + hashlib.sha256(os.fsencode(home.resolve())).hexdigest()[:16]
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def claim(self, request: str) -> bool:
        """Whether this is the first launch. A later one hands its request to the first instead."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:  # The first may be just starting, or just ending.
            try:
                self._lock.acquire(timeout=0.1)
            except Timeout:
                if self._hand_over(request) or time.monotonic() > deadline:
                    return False
            else:
                QLocalServer.removeServer(self._name)  # A crash leaves it behind.
                self._server.listen(self._name)
                return True

    def stop_listening(self) -> None:
        self._server.close()

    def release(self) -> None:
        self._server.close()
        self._lock.release()

    def _hand_over(self, request: str) -> bool:
        socket = QLocalSocket()
        socket.connectToServer(self._name)
        if not socket.waitForConnected(500):
            return False
        socket.write(f"{request}\n".encode())
        socket.waitForBytesWritten(1000)
        socket.disconnectFromServer()
        return True

    def _accept(self) -> None:
        socket = self._server.nextPendingConnection()
        if socket.canReadLine() or socket.waitForReadyRead(500):
            self.asked.emit(bytes(socket.readLine(100).data()).decode(errors="replace").strip())
        socket.deleteLater()
