"""Sets up Qt, the log and the last line of defence, then runs the app until it is quit."""

import gc
import logging
import signal
import socket
import sys
import threading
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QObject, QSocketNotifier, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from mirror_gui import __version__
from mirror_gui.app.app import App
from mirror_gui.app.logs import start_logging
from mirror_gui.errors import MirrorError
from mirror_gui.ui.background.single_instance import SingleInstance
from mirror_gui.ui.icons import icon
from mirror_gui.ui.running_app import RunningApp
from mirror_gui.ui.theme import apply_theme
from mirror_gui.ui.widgets.dialogs import show_error
from mirror_gui.ui.workspace import Workspace

log = logging.getLogger(__name__)
_NEVER = 2**30
_FULL_COLLECTION_AFTER = 300  # collections of the middle generation
_COLLECT_EVERY_MS = 60_000
_LAUNCH_MS = 3_000


def launch(request: str) -> int:
    application = _application()
    try:
        app = App()
    except MirrorError as error:
        show_error(None, error).finished.connect(lambda: application.exit())
        application.exec()
        return 3
    instance = SingleInstance(app.home)
    if not instance.claim(request):
        return 0
    start_logging(app.home, "mirror-gui")
    log.info("Site Mirror %s started", __version__)
    workspace = Workspace(app)
    ExceptionHook(workspace).install()
    running = RunningApp(workspace)
    # Put off, so that it also counts when it comes before the event loop runs.
    running.quit_wanted.connect(lambda: QTimer.singleShot(0, lambda: application.exit()))
    instance.asked.connect(running.answer)
    signals = _QuitSignals(running)
    running.start(in_tray=request == "tray")
    running.answer(request)
    if sys.platform == "darwin":  # Later, because the launch itself makes the app active.
        QTimer.singleShot(
            _LAUNCH_MS, lambda: application.applicationStateChanged.connect(running.answer_dock)
        )
    _keep_responsive(workspace)
    application.exec()
    instance.stop_listening()
    running.stop()
    signals.close()
    instance.release()
    log.info("Site Mirror ended")
    return 0


def _application() -> QApplication:
    # The embedded browser, which is loaded only when needed, wants this set before the application is made.
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Site Mirror")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("site-mirror")
    application.setWindowIcon(icon("app"))
    application.setQuitOnLastWindowClosed(False)
    apply_theme(application)
    return application


def _keep_responsive(workspace: Workspace) -> None:
    """Tunes the interpreter, so that work on other threads does not hold up the event loop."""
    sys.setswitchinterval(0.0005)  # By default, the event loop waits 5 ms for each turn.
    # A full collection halts every thread, for up to 300 ms in a large sync, so it waits until nothing runs.
    gc.freeze()
    gc.set_threshold(10_000, 3, _NEVER)

    def collect() -> None:
        if workspace.is_idle() and gc.get_count()[2] > _FULL_COLLECTION_AFTER:
            gc.collect()

    timer = QTimer(workspace, interval=_COLLECT_EVERY_MS, timerType=Qt.TimerType.VeryCoarseTimer)
    timer.timeout.connect(collect)
    timer.start()


class ExceptionHook(QObject):
    """Logs an exception that nothing caught, on any thread, and shows it with "Copy details"."""

    _caught = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._shown: set[str] = set()
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.catch
        threading.excepthook = lambda args: self.catch(args.exc_type, args.exc_value, args.exc_traceback)

    def catch(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        log.error("Unexpected error", exc_info=error)
        self._caught.emit(error)

    def _show(self, error: Exception) -> None:
        if repr(error) not in self._shown:  # A fault in a timer or in painting would bury the screen.
            self._shown.add(repr(error))
            self._workspace.show_error(error)


class _QuitSignals:
    """Quits cleanly on Ctrl+C or the system's request. Python hears those only once Qt wakes it."""

    def __init__(self, running: RunningApp) -> None:
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno())
        self._notifier = QSocketNotifier(self._reader.fileno(), QSocketNotifier.Type.Read)
        self._notifier.activated.connect(lambda: self._reader.recv(16))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: running.quit_wanted.emit())

    def close(self) -> None:
        signal.set_wakeup_fd(-1)
        self._notifier.setEnabled(False)
        self._reader.close()
        self._writer.close()
