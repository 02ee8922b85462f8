"""A running job: its step in words, counts, the time left, and Cancel."""

import time
from collections import deque

from PySide6.QtWidgets import QProgressBar, QWidget

from mirror_gui.progress import Progress
from mirror_gui.ui import wording
from mirror_gui.ui.tasks import Task
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import ElidedLabel, Label, button, column, row

_PACE_OVER_SECONDS = 20
_PACE_KNOWN_AFTER_SECONDS = 2


class Pace:
    """The time left in a step, judged by its last few seconds."""

    def __init__(self) -> None:
        self._step = ""
        self._marks: deque[tuple[float, int]] = deque()

    def seconds_left(self, progress: Progress, now: float) -> float | None:
        if progress.step != self._step:
            self._step = progress.step
            self._marks.clear()
        self._marks.append((now, progress.done))
        while len(self._marks) > 2 and now - self._marks[0][0] > _PACE_OVER_SECONDS:
            self._marks.popleft()
        since, done_then = self._marks[0]
        if now - since < _PACE_KNOWN_AFTER_SECONDS or not done_then < progress.done < progress.total:
            return None
        return (progress.total - progress.done) * (now - since) / (progress.done - done_then)


class ProgressLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._task: Task | None = None
        self._pace = Pace()
        self.step = ElidedLabel()
        self.time_left = Label(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(self.tr("Progress"))
        self.cancel_button = button(self.tr("Cancel"), self._cancel)
        words = row(self.step, self.time_left)
        words.setStretch(0, 1)
        self.setLayout(row(column(words, self.bar, spacing=Space.XS), self.cancel_button, spacing=Space.L))

    def follow(self, task: Task | None) -> None:
        if task is self._task:
            return
        if self._task:
            self._task.progressed.disconnect(self._show)
        self._task, self._pace = task, Pace()
        if task:
            task.progressed.connect(self._show)
            self._show(task.progress)

    def _show(self, progress: Progress) -> None:
        stopping = self._task is not None and self._task.is_cancelled
        self.cancel_button.setEnabled(not stopping)
        if stopping:
            progress = Progress(self.tr("Stopping"))
        self.step.setText(wording.step(progress))
        self.bar.setRange(0, 1000 if progress.total else 0)
        if progress.total:
            self.bar.setValue(1000 * progress.done // progress.total)
        left = self._pace.seconds_left(progress, time.monotonic())
        self.time_left.setText("" if left is None else wording.time_left(left))

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()
            self._show(self._task.progress)
