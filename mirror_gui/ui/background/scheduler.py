"""Starts automatic syncs when they are due, one site at a time."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtNetwork import QNetworkInformation

from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.workspace import Task

TICK_MS = 30_000  # Timers stand still during sleep, so each tick asks the wall clock.
_NETWORK_SETTLES_MS = 3_000


class Scheduler(QObject):
    def __init__(self, states: SiteStates) -> None:
        super().__init__(states)
        self._states = states
        self._workspace = states.workspace
        self._running: Task | None = None
        self._running_site = ""
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.VeryCoarseTimer)
        self._timer.timeout.connect(self.tick)
        self._workspace.synced.connect(self._note_attempt)
        states.changed.connect(self._give_way)

    def start(self) -> None:
        self._timer.start()
        if QNetworkInformation.loadDefaultBackend() and (network := QNetworkInformation.instance()):
            self._states.metered = network.isMetered()
            network.isMeteredChanged.connect(self.set_metered)
            network.reachabilityChanged.connect(self.set_reachability)
        self.tick()

    def stop(self) -> None:
        self._timer.stop()

    def tick(self) -> None:
        states = self._states
        states.look_for_outside_changes()
        if self._running or not self._timer.isActive():
            return
        for site in sorted(states.sites, key=lambda site: states.status(site).attempted_at):
            due = states.next_run(site)
            if due is not None and due <= self._workspace.app.clock() and not self._workspace.is_busy(site):
                self._running_site = site.id
                self._running = self._workspace.sync(site, automatic=True)
                return

    def set_metered(self, metered: bool) -> None:
        self._states.metered = metered
        self.tick()

    def set_reachability(self, reachability: QNetworkInformation.Reachability) -> None:
        """Notes that the network has come back.

        Only ever a reason to try early: a system that says "offline" may still reach an intranet.
        """
        if reachability != QNetworkInformation.Reachability.Disconnected:
            self._states.reconnected_at = self._workspace.app.clock()
            QTimer.singleShot(_NETWORK_SETTLES_MS, self, self.tick)

    def _give_way(self) -> None:
        """Stops the automatic sync that is under way after a pause, or a move to a metered connection."""
        if self._running:
            site = self._states.site(self._running_site)
            if site is None or self._states.next_run(site) is None:
                self._running.cancel()

    def _note_attempt(self, site_id: str, task: Task) -> None:
        self._states.tried_at[site_id] = self._workspace.app.clock()
        if task is self._running:
            self._running = None
            QTimer.singleShot(0, self, self.tick)
