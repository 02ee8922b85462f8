"""Work on another thread that ends, on the GUI thread, in exactly one of result, error or cancelled."""

import logging
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from mirror_gui.errors import Cancelled, MirrorError
from mirror_gui.progress import Monitor, Progress

log = logging.getLogger(__name__)


class Task(QObject):
    """`finished` comes last, however the work ended. By then `result` or `error` is set."""

    progressed = Signal(object)
    finished = Signal()
    ended = Signal(object)  # The task itself, for whoever runs it.
    _reported = Signal(object)
    _returned = Signal()

    def __init__(self, label: str, work: Callable[[Monitor], Any]) -> None:
        super().__init__()
        self.label = label
        self.progress = Progress(label)
        self.result: Any = None
        self.error: Exception | None = None
        self._work = work
        self._monitor = Monitor(self._reported.emit)
        self._reported.connect(self._pass_on, Qt.ConnectionType.QueuedConnection)
        self._returned.connect(self._end, Qt.ConnectionType.QueuedConnection)

    def cancel(self) -> None:
        self._monitor.cancel()

    @property
    def is_cancelled(self) -> bool:
        return self._monitor.cancelled.is_set()

    def run(self) -> None:
        """The only method that is called off the GUI thread."""
        try:
            self._monitor.check()
            self.result = self._work(self._monitor)
        except (Cancelled, MirrorError) as error:
            self.error = error
        except Exception as error:
            log.exception("%s failed", self.label or "A query")
            self.error = error
        self._returned.emit()

    def _pass_on(self, progress: Progress) -> None:
        self.progress = progress
        self.progressed.emit(progress)

    def _end(self) -> None:
        del self._work  # It may hold widgets, which must be let go of on this thread.
        self.ended.emit(self)
