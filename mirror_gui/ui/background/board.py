"""How every site stands at this moment. The window, the tray and the schedule all read it from here."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mirror_gui.app.schedule import next_run
from mirror_gui.app.status import SiteStatus, status_of
from mirror_gui.errors import Cancelled, MirrorError, Outcome
from mirror_gui.model.site import Site
from mirror_gui.ui.background.gaps import Gaps
from mirror_gui.ui.background.standing import (
    Doubts,
    FolderNews,
    Standing,
    Timing,
    folder_standing,
    mirror_standing,
)
from mirror_gui.ui.tasks import Task
from mirror_gui.ui.wording import MINUTE
from mirror_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from mirror_gui.model.report import Report

_PAUSED = "paused"


class Board(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.sites: list[Site] = []
        self.unreadable: list[MirrorError] = []
        self.paused = False
        self.metered = False
        self.reconnected_at = 0.0
        self.tried_at: dict[str, float] = {}
        self.folder_news: dict[str, FolderNews] = {}
        self._statuses: dict[str, SiteStatus] = {}
        self._found_nothing: dict[str, tuple[float, str]] = {}
        self._unfinished: dict[str, tuple[float, str]] = {}  # As of which attempt, and the words.
        self.gaps = Gaps(workspace)
        self.gaps.changed.connect(self.changed)
        workspace.checked.connect(self._note_check)
        workspace.synced.connect(self._note_sync)
        workspace.site_changed.connect(self.reload)
        workspace.sites_changed.connect(self.reload)
        workspace.busy_changed.connect(self.reload)
        self.reload()

    def site(self, site_id: str) -> Site | None:
        return next((site for site in self.sites if site.id == site_id), None)

    def status(self, site: Site) -> SiteStatus:
        return self._statuses.get(site.id, SiteStatus())

    def next_run(self, site: Site) -> float | None:
        """None while nothing will start it."""
        if self.paused or self._waits_for_free_data(site):
            return None
        now = self.workspace.app.clock()
        return next_run(site, self.status(site), now, self.tried_at.get(site.id, 0), self.reconnected_at)

    def standing(self, site: Site) -> Standing:
        task = self.workspace.running(site)
        if not site.is_mirrored:
            return folder_standing(self.folder_news.get(site.id), task.label if task else "")
        now = self.workspace.app.clock()
        timing = Timing(now, self.next_run(site), self.paused, self._waits_for_free_data(site))
        standing = mirror_standing(
            site, self.status(site), timing, self._doubts(site), task.label if task else ""
        )
        checked_at, words = self._found_nothing.get(site.id, (0, ""))
        is_recent = 0 <= now - checked_at < MINUTE and not self.gaps.of(site)
        return replace(standing, sentence=words) if is_recent else standing

    def set_paused(self, paused: bool) -> None:
        self.workspace.app.preferences.set(_PAUSED, paused or None)
        self.reload()

    def reload(self) -> None:
        app = self.workspace.app
        self.sites, self.unreadable = app.sites.all(), app.sites.unreadable()
        self._statuses = {site.id: status_of(app, site) for site in self.sites}
        self.paused = bool(app.preferences.get(_PAUSED))
        for site in self.sites:
            self.gaps.follow(site, self.status(site))
        self.changed.emit()

    def look_for_outside_changes(self) -> None:
        """Also picks up what mirror-cli did meanwhile."""
        before = {site.id: (site, self.status(site)) for site in self.sites}
        self.reload()
        for site in self.sites:
            if before.get(site.id) != (site, self.status(site)) and not self.workspace.is_busy(site):
                self.workspace.site_changed.emit(site.id)

    def _doubts(self, site: Site) -> Doubts:
        as_of, words = self._unfinished.get(site.id, (0, ""))
        unfinished = words if as_of == self.status(site).attempted_at else ""
        return Doubts(self.gaps.of(site), self.gaps.is_ignored(site), self.gaps.is_pending(site), unfinished)

    def _note_check(self, site_id: str, report: "Report") -> None:
        """Such a check changes nothing else on the screen."""
        self._forget_last_run(site_id)
        if report.outcome is Outcome.PARTIAL:
            self._note_unfinished(site_id, self.tr("Part of the site could not be checked."))
        if not (report.changes or report.held):
            words = (
                self.tr("Checked just now: nothing new.")
                if report.outcome is Outcome.DONE
                else self.tr("Checked just now: nothing new, but part of the site could not be checked.")
            )
            self._found_nothing[site_id] = (self.workspace.app.clock(), words)

    def _note_sync(self, site_id: str, task: Task) -> None:
        self._forget_last_run(site_id)
        if isinstance(task.error, Cancelled):
            self._note_unfinished(site_id, self.tr("The last sync was stopped before it had finished."))

    def _note_unfinished(self, site_id: str, words: str) -> None:
        """Such a run leaves no trace in the site's status."""
        self._unfinished[site_id] = (self._statuses.get(site_id, SiteStatus()).attempted_at, words)

    def _forget_last_run(self, site_id: str) -> None:
        self._found_nothing.pop(site_id, None)
        self._unfinished.pop(site_id, None)

    def _waits_for_free_data(self, site: Site) -> bool:
        return self.metered and not site.allow_metered
