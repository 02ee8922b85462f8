"""Keeps a watcher on every site folder, and deals with interrupted plans when the app starts."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from mirror_gui.app.status import has_interrupted_plan
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.background.messages import Messages
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.background.summary import FolderNews

if TYPE_CHECKING:
    from mirror_gui.app.folders import IndexReport
    from mirror_gui.app.watcher import FolderWatcher


class Watchers(QObject):
    _heard = Signal(str, object)

    def __init__(self, states: SiteStates, messages: Messages) -> None:
        super().__init__(states)
        self._states = states
        self._workspace = states.workspace
        self._messages = messages
        self._watchers: dict[Site, FolderWatcher] = {}
        self._stopping: list[threading.Thread] = []
        self._is_on = False
        self._is_passing_on = False
        self._heard.connect(self._take, Qt.ConnectionType.QueuedConnection)
        states.changed.connect(self._follow_sites)
        self._workspace.site_changed.connect(self._look_again)

    def start(self) -> None:
        self._workspace.query(self, self._recover, self._begin, key="recover")

    def stop(self) -> None:
        self._is_on = False
        self._workspace.drop_query(self)
        self._follow_sites()
        for thread in self._stopping:
            thread.join(timeout=5)  # A share that has gone may never answer.

    def _recover(self, monitor: Monitor) -> list[str]:
        app = self._workspace.app
        with suppress(MirrorError):  # `recover` says whose it is.
            if not any(has_interrupted_plan(app, site) for site in app.sites.all()):
                return []  # The planner is slow to import, and the first tab is loading now.
        from mirror_gui.app.plans import recover

        return recover(app, monitor)

    def _begin(self, recovered: list[str]) -> None:
        for site in self._states.sites:
            prefix = f"{site.name}: "
            if lines := [line.removeprefix(prefix) for line in recovered if line.startswith(prefix)]:
                self._messages.add(site, lines)
                self._workspace.site_changed.emit(site.id)
        self._is_on = True
        self._follow_sites()

    def _follow_sites(self) -> None:
        """Starts and stops watchers to match the sites. One whose settings changed gets a new watcher."""
        wanted = {site for site in self._states.sites if self._is_on and not site.is_mirrored}
        for site in self._watchers.keys() - wanted:
            self._stopping.append(threading.Thread(target=self._watchers.pop(site).stop, daemon=True))
            self._stopping[-1].start()
        for site in wanted - self._watchers.keys():
            self._watch(site)

    def _watch(self, site: Site) -> None:
        from mirror_gui.app.watcher import FolderWatcher

        def hear(news: "IndexReport | MirrorError") -> None:
            self._heard.emit(site.id, news)

        self._workspace.being_read.add(site.id)
        self._watchers[site] = FolderWatcher(self._workspace.app, site, hear, hear)
        self._watchers[site].start()

    def _look_again(self, site_id: str) -> None:
        """Counts a folder again after the app's own work, about which its watcher is silent."""
        site = self._states.site(site_id)
        if self._is_passing_on or site is None or site not in self._watchers:
            return

        def look(monitor: Monitor) -> "IndexReport":
            from mirror_gui.app.folders import refresh_index

            return refresh_index(self._workspace.app, site, monitor)

        def leave_to_watcher(error: Exception) -> None:
            if not isinstance(error, MirrorError):
                self._workspace.show_error(error)

        self._workspace.query(self, look, lambda report: self._note(site, report), leave_to_watcher, site.id)

    def _take(self, site_id: str, news: "IndexReport | MirrorError") -> None:
        if not (self._is_on and (site := self._states.site(site_id))):
            return
        before = self._states.folder_news.get(site_id, FolderNews())
        self._workspace.being_read.discard(site_id)
        if isinstance(news, MirrorError):
            self._states.folder_news[site_id] = FolderNews(error=news)
            self._states.changed.emit()
            if not before.error:
                self._pass_on(site_id)
            return
        self._note(site, news)
        self._pass_on(site_id)
        if news.changed and len(news.noticed) > before.noticed:
            words = self.tr("Something was moved in the folder. Open Site Mirror to repair its links.")
            self._messages.announced.emit(site_id, words, True)

    def _pass_on(self, site_id: str) -> None:
        self._is_passing_on = True
        self._workspace.site_changed.emit(site_id)
        self._is_passing_on = False

    def _note(self, site: Site, report: "IndexReport") -> None:
        self._states.folder_news[site.id] = FolderNews(
            report.files, report.pages, report.broken_links, len(report.unreadable), len(report.noticed)
        )
        if report.found_address:
            self._workspace.sites_changed.emit()
        if report.recovered:
            self._messages.add(site, list(report.recovered))
        self._states.changed.emit()
