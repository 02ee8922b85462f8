"""The app while it runs: window, tray and background work, from start to quit."""

import logging
import time
from contextlib import suppress

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QSystemTrayIcon

from mirror_gui.app import autostart
from mirror_gui.app.schedule import is_automatic
from mirror_gui.errors import MirrorError
from mirror_gui.ui.background.messages import Messages
from mirror_gui.ui.background.sample import Sample
from mirror_gui.ui.background.scheduler import Scheduler
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.background.tray import Tray
from mirror_gui.ui.background.watchers import Watchers
from mirror_gui.ui.frame.window import MainWindow
from mirror_gui.ui.widgets.controls import button, primary_button
from mirror_gui.ui.widgets.dialogs import MessageDialog, confirm, tell
from mirror_gui.ui.workspace import Workspace
from mirror_gui.words import named

log = logging.getLogger(__name__)
TRAY_LOOKS = 15  # At login the tray may come later than the app.
TRAY_LOOK_MS = 2_000
_JOBS_STOP_WITHIN_SECONDS = 20  # After that, their journals see to it at the next start.
_TOLD_OF_TRAY = "told_of_tray"


class RunningApp(QObject):
    quit_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.states = SiteStates(workspace)
        self.scheduler = Scheduler(self.states)
        self.messages = Messages(self.states)
        self.sample = Sample(self.states)
        self.watchers = Watchers(self.states, self.messages)
        self.window = MainWindow(self.states, self.messages, self.sample)
        self.tray = Tray(self.states)
        self._looks_left = TRAY_LOOKS
        self._tray_timer = QTimer(self, singleShot=True, interval=TRAY_LOOK_MS)
        self._tray_timer.timeout.connect(self._look_for_tray)
        self.window.close_wanted.connect(self._close_window)
        self.window.quit_wanted.connect(self._quit)
        self.tray.quit_wanted.connect(self._quit)
        self.tray.open_wanted.connect(self.show_window)
        self.messages.announced.connect(self._notify)

    def start(self, in_tray: bool = False) -> None:
        if not (in_tray and self.states.sites):
            self.show_window()
            QCoreApplication.processEvents()  # Paint before anything else takes the processor.
        self._look_for_tray()
        self.sample.resume()
        self.watchers.start()
        self.scheduler.start()

    def answer(self, request: str) -> None:
        """A request is "window", "demo" or "tray", from this launch or a later one."""
        if request != "tray":
            self.show_window()
        if request == "demo":
            self.window.show_sample()

    def answer_dock(self, state: Qt.ApplicationState) -> None:
        """macOS tells of a click on the Dock icon only by making the app active."""
        if state is Qt.ApplicationState.ApplicationActive and not self.window.isVisible():
            self.show_window()

    def show_window(self, site_id: str = "") -> None:
        if site_id:
            self.window.show_site(site_id)
        if not (self.window.isVisible() or self.window.add_page):
            self.window.site_list.setFocus()
        if self.window.isMinimized():
            self.window.showNormal()
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()

    def stop(self) -> None:
        """Cancels all work and waits for it, which leaves every copy whole."""
        self.scheduler.stop()
        self._tray_timer.stop()
        with suppress(MirrorError):
            self.window.save_place()
        self.window.hide()
        self.tray.hide()
        deadline = time.monotonic() + _JOBS_STOP_WITHIN_SECONDS
        self.workspace.cancel_all()
        self.watchers.stop()
        while not self.workspace.is_idle() and time.monotonic() < deadline:
            self.workspace.cancel_all()
            time.sleep(0.01)
            QCoreApplication.processEvents()
        self.sample.stop()

    def _look_for_tray(self) -> None:
        if self._show_tray():
            return
        if self._looks_left:
            self._looks_left -= 1
            self._tray_timer.start()
        elif not self.window.isVisible():
            log.info("There is no tray, so the window is shown")
            self.show_window()

    def _show_tray(self) -> bool:
        available = QSystemTrayIcon.isSystemTrayAvailable()
        if available:
            self.tray.show()
        return available

    def _close_window(self) -> None:
        has_work = any(is_automatic(site) or self.workspace.is_busy(site) for site in self.states.sites)
        if not self.states.sites:
            self.quit_wanted.emit()
        elif self._show_tray():
            self._hide_in_tray()
        elif has_work:
            self._ask_about_quitting()
        else:
            self._quit()

    def _quit(self) -> None:
        """Quits at the user's wish, and asks first if that would lose a plan."""
        names = [site.name for site in self.states.sites if site.id in self.workspace.open_plans]
        if not names:
            self.quit_wanted.emit()
            return
        self.show_window()
        words = self.tr(
            "The plan for {sites} has not been applied. To keep it, save it under Move, More tools."
        )
        question, action = self.tr("Quit and discard the open plan?"), self.tr("Quit")
        confirm(
            self.window,
            question,
            words.format(sites=named(names)),
            action,
            self.quit_wanted.emit,
            danger=True,
        )

    def _hide_in_tray(self) -> None:
        preferences = self.workspace.app.preferences
        if preferences.get(_TOLD_OF_TRAY):
            self.window.hide()
            return
        at_login = QCheckBox(self.tr("Also start it when I log in"))
        at_login.setChecked(True)
        dialog = tell(
            self.window,
            "app",
            self.tr("Site Mirror keeps running."),
            self.tr(
                "It keeps your copies up to date from its icon near the clock. You can open or quit it there."
            ),
        )
        dialog.body.addWidget(at_login)
        at_login.setVisible(not autostart.is_enabled())

        def understood() -> None:
            if at_login.isChecked():
                self.window.app_menu.start_at_login(True)
            preferences.set(_TOLD_OF_TRAY, True)
            self.window.hide()

        dialog.accepted.connect(understood)

    def _ask_about_quitting(self) -> None:
        words = self.tr(
            "This desktop has no tray, so your copies are kept up to date only while this window is open."
        )
        dialog = MessageDialog(self.window, "info", self.tr("Keep Site Mirror running?"), words)
        role = QDialogButtonBox.ButtonRole
        dialog.add_button(button(self.tr("Quit"), self._quit), role.RejectRole)
        dialog.accepted.connect(self.window.showMinimized)
        dialog.ask(dialog.add_button(primary_button(self.tr("Minimise")), role.AcceptRole))

    def _notify(self, site_id: str, words: str, needs_attention: bool) -> None:
        site = self.states.site(site_id)
        is_watching = self.window.isVisible() and self.window.isActiveWindow()
        if site and not is_watching:
            self.tray.notify(site, words, needs_attention)
