"""A task's step in words over a progress bar."""

from PySide6.QtWidgets import QProgressBar, QWidget

from mirror_gui.progress import Progress
from mirror_gui.ui import wording
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import ElidedLabel, column
from mirror_gui.ui.workspace import Task


class Working(QWidget):
    """Hidden while it follows no task."""

    def __init__(self) -> None:
        super().__init__()
        self._task: Task | None = None
        self.label = ElidedLabel(role="muted")
        self.bar = QProgressBar()
        self.bar.setAccessibleName(self.tr("Progress"))
        self.setLayout(column(self.label, self.bar, spacing=Space.S))
        self.hide()

    def follow(self, task: Task | None, until_it_reports: str = "") -> None:
        if task is not self._task:
            if self._task:
                self._task.progressed.disconnect(self._show)
            self._task = task
            if task:
                task.progressed.connect(self._show)
                self._show(Progress(until_it_reports) if until_it_reports else task.progress)
        self.setVisible(task is not None)

    def _show(self, progress: Progress) -> None:
        self.label.setText(wording.step(progress))
        self.bar.setRange(0, progress.total)
        self.bar.setValue(progress.done)
