"""A site's name, state and main buttons, and the progress of its running job."""

import time
from collections import deque

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from mirror_gui.app.places import local_folder
from mirror_gui.model.site import Site
from mirror_gui.progress import Progress
from mirror_gui.ui import wording
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.frame.menus import MoreMenu
from mirror_gui.ui.icons import icon
from mirror_gui.ui.opening import has_copy, open_copy, open_search
from mirror_gui.ui.theme import Space, set_role
from mirror_gui.ui.widgets.controls import (
    ElidedLabel,
    IconLabel,
    Label,
    button,
    plain_tooltip,
    primary_button,
    quiet_button,
)
from mirror_gui.ui.widgets.layouts import column, panel, row
from mirror_gui.ui.workspace import Task

_PACE_OVER_SECONDS = 20
_PACE_KNOWN_AFTER_SECONDS = 2


class Header(QWidget):
    site: Site

    def __init__(self, states: SiteStates, actions: SiteActions) -> None:
        super().__init__()
        self._states = states
        workspace = states.workspace
        self.title = ElidedLabel(role="title")
        self.more_button = quiet_button(self.tr("More"))  # The window puts it beside the tabs.
        self.more_menu = MoreMenu(states, actions, self)
        self.more_button.setMenu(self.more_menu)
        self.more_menu.aboutToHide.connect(self._end_hover)
        self.address = ElidedLabel(role="muted")
        self.search_button = button(self.tr("Search"), lambda: open_search(workspace, self.site), "search")
        self.travel_button = button(self.tr("Ready to travel?"), lambda: actions.travel(self.site))
        self.open_button = button(self.tr("Open copy"), lambda: open_copy(workspace, self.site), "open")
        self.sync_button = primary_button(self.tr("Sync"), lambda: actions.sync(self.site), "sync")
        QShortcut(
            "Shift+F5", self, lambda: actions.check(self.site) if self.travel_button.isEnabled() else None
        )
        self._explain(self.sync_button, self.tr("Check every file, and bring the copy up to date"), "F5")
        self._explain(self.open_button, self.tr("Works with no internet"), "Ctrl+O")
        self.sync_button.setMinimumWidth(self.sync_button.sizeHint().width())
        self.sign = IconLabel("up-to-date")
        self.sentence = Label(role="muted", wrap=True)
        self.progress = ProgressLine()
        words = row(self.sign, self.sentence, grow=self.sentence)
        self._status = panel(words)
        self._status.setMinimumHeight(self.progress.sizeHint().height())  # So the tabs do not jump.
        buttons = (
            self.search_button,
            self.travel_button,
            self.open_button,
            self.sync_button,
        )
        names = column(self.title, self.address, spacing=0)
        self.setLayout(
            column(row(names, Space.S, *buttons, grow=names), self._status, self.progress, spacing=Space.XS)
        )

    def show_site(self, site: Site) -> None:
        self.site = self.more_menu.site = site
        summary, task = self._states.summary(site), self._states.workspace.running(site)
        self.title.setText(site.name)
        self.address.setText(wording.address_of(site) or site.folder)
        self.sign.set_icon(summary.icon_name)
        self.sentence.setText(summary.sentence.strip())
        self.progress.follow(task)
        hidden, shown = (self._status, self.progress) if task else (self.progress, self._status)
        hidden.hide()
        shown.show()
        for each in (self.travel_button, self.sync_button):
            each.setVisible(site.is_mirrored)
        status = self._states.status(site)
        self.sync_button.setEnabled(task is None)
        self.travel_button.setEnabled(site.is_mirrored and task is None and bool(status.synced_at))
        self.search_button.setVisible(
            bool(local_folder(site.folder)) and (site.reader_pages or status.needs_search)
        )
        self.search_button.setEnabled(bool(status.synced_at))
        self.open_button.setEnabled(has_copy(site, status))
        if self.open_button.text() != (
            words := self.tr("Open copy") if site.is_mirrored else self.tr("Open folder")
        ):
            keys = self.open_button.shortcut()
            self.open_button.setText(words)
            self.open_button.setShortcut(keys)  # New words take the shortcut away.

    def give_way(self, to_tab: bool) -> None:
        """Makes Sync a plain button while a tab has its own prominent one, since a screen has only one."""
        set_role(self.sync_button, "plain" if to_tab else "primary")
        self.sync_button.setIcon(icon("sync", "text" if to_tab else "on_accent"))

    def _end_hover(self) -> None:
        """Takes the shade off the button, since its menu swallows the pointer's leaving."""
        self.more_button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)

    def _explain(self, target: QPushButton, words: str, keys: str) -> None:
        target.setShortcut(keys)
        native = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
        target.setToolTip(plain_tooltip(f"{words} ({native})"))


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
        words = row(self.step, self.time_left, grow=self.step)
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
