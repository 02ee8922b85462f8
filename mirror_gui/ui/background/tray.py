"""The icon in the tray, its menu, and notifications."""

import html
import sys
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.background.summary import State
from mirror_gui.ui.icons import icon
from mirror_gui.ui.opening import has_copy, open_copy
from mirror_gui.ui.widgets.controls import plain_caption
from mirror_gui.ui.widgets.layouts import discard

_LONGEST_NAME = 40


class Tray(QSystemTrayIcon):
    open_wanted = Signal(str)  # A site's id, or "" for the window as it was.
    quit_wanted = Signal()

    def __init__(self, states: SiteStates) -> None:
        super().__init__(states)
        self._states = states
        self._workspace = states.workspace
        self._shown: object = None
        self._told_of = ""
        self.state: State | None = None
        self.icon_name = ""
        self.menu = QMenu()
        self.setContextMenu(self.menu)
        self.activated.connect(self._clicked)
        self.messageClicked.connect(lambda: self.open_wanted.emit(self._told_of))
        states.changed.connect(self._refresh)
        self._refresh()

    def notify(self, site: Site, words: str, needs_attention: bool) -> None:
        self._told_of = site.id
        if sys.platform == "linux" and "<" in words:  # Its notification services read markup.
            words = html.escape(words, quote=False)
        self.showMessage(site.name, words, icon(State.ATTENTION if needs_attention else "app"))

    def _refresh(self) -> None:
        states = self._states
        summaries = [(site, states.summary(site)) for site in states.sites]
        present = {
            summary.state
            for site, summary in summaries
            if site.is_mirrored or summary.state is not State.WORKING
        }
        if any(site.is_mirrored and each.state is State.UP_TO_DATE for site, each in summaries):
            present.discard(State.PAUSED)  # One paused site must not look as if nothing were syncing.
        present |= {State.PAUSED} if states.paused else set()
        present |= {State.ATTENTION} if states.unreadable else set()
        state = next((each for each in State if each in present), State.UP_TO_DATE)
        self.state = state
        # The tick is for when every copy is known to be up to date.
        signs = [each.sign for site, each in summaries if site.is_mirrored and each.sign]
        icon_name = signs[0] if signs and state is State.UP_TO_DATE else state.value
        if icon_name != self.icon_name:
            self.icon_name = icon_name
            self.setIcon(icon(icon_name))
        rows = [
            (site, self._words(site, each.brief), each.icon_name, has_copy(site, states.status(site)))
            for site, each in summaries
        ]
        if self._shown != (rows, states.paused):  # Rebuilding would disturb a menu that is open.
            self._shown = (rows, states.paused)
            self._fill(rows)

    def _words(self, site: Site, brief: str) -> str:
        unread = 0 if self._states.status(site).waiting else self._states.unread.of(site)
        return (
            self.tr("{state}, {edits} unread").format(state=brief, edits=wording.edits(unread))
            if unread
            else brief
        )

    def _fill(self, rows: list[tuple[Site, str, str, bool]]) -> None:
        menu = self.menu
        menu.clear()
        discard(*menu.findChildren(QMenu))
        lines = [self.tr("Site Mirror")]
        for site, brief, icon_name, can_open in rows:
            name = site.name if len(site.name) <= _LONGEST_NAME else site.name[: _LONGEST_NAME - 1] + "…"
            lines.append(f"{name}: {brief}")
            own = menu.addMenu(icon(icon_name), plain_caption(lines[-1]))
            if can_open:
                words = self.tr("Open copy") if site.is_mirrored else self.tr("Open folder")
                own.addAction(words, partial(open_copy, self._workspace, site))
            own.addAction(self.tr("Show in Site Mirror"), partial(self._open, site.id))
        menu.addSeparator()
        sync = menu.addAction(icon("sync"), self.tr("Sync now"), self._states.sync_all)
        sync.setEnabled(any(site.is_mirrored and not site.paused for site, *_ in rows))
        paused = self._states.paused
        words = self.tr("Resume automatic sync") if paused else self.tr("Pause automatic sync")
        menu.addAction(
            icon("clock" if paused else "pause"), words, partial(self._states.set_paused, not paused)
        )
        menu.addSeparator()
        menu.addAction(self.tr("Open Site Mirror"), partial(self._open, ""))
        menu.addAction(self.tr("Quit"), self.quit_wanted.emit)
        # Where Qt draws the tooltip itself, it would take a name with tags for markup.
        self.setToolTip("\n".join(lines).replace("<", "‹"))

    def _open(self, site_id: str) -> None:
        self.open_wanted.emit(site_id)

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS a click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self._open("")
