"""The state of every site at this moment. The window, the tray and the scheduler all read it here."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from mirror_gui.app.gaps import known_gap
from mirror_gui.app.places import is_dropbox_running_for
from mirror_gui.app.schedule import is_all_paused, next_run, set_all_paused, sites_to_sync
from mirror_gui.app.status import SiteStatus, status_of
from mirror_gui.errors import MirrorError, Outcome
from mirror_gui.model.gap import Gap, GapKind
from mirror_gui.model.report import Report
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.background.summary import (
    Caveats,
    FolderNews,
    Summary,
    Timing,
    folder_summary,
    mirror_summary,
    summary_of_all,
    with_dropbox,
)
from mirror_gui.ui.background.unread import Unread
from mirror_gui.ui.wording import MINUTE
from mirror_gui.ui.workspace import Task, Workspace


class SiteStates(QObject):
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
        self.gaps = Gaps(workspace)
        self.gaps.changed.connect(self.changed)
        self.unread = Unread(workspace)
        self.unread.changed.connect(self.changed)
        self._dropbox_runs: dict[str, bool] = {}  # For each site whose copy is in the Dropbox folder.
        workspace.looked.connect(self.reload)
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
        """When the site is next synced, or None while nothing will start it."""
        if self.paused or self._waits_for_free_data(site):
            return None
        now = self.workspace.app.clock()
        return next_run(site, self.status(site), now, self.tried_at.get(site.id, 0), self.reconnected_at)

    def summary(self, site: Site) -> Summary:
        task = self.workspace.running(site)
        if not site.is_mirrored:
            return folder_summary(self.folder_news.get(site.id), task.label if task else "")
        now = self.workspace.app.clock()
        timing = Timing(now, self.next_run(site), self.paused, self._waits_for_free_data(site))
        summary = mirror_summary(
            site, self.status(site), timing, self._caveats(site), task.label if task else ""
        )
        checked_at, words = self._found_nothing.get(site.id, (0, ""))
        is_recent = 0 <= now - checked_at < MINUTE and not self.gaps.of(site)
        summary = replace(summary, sentence=words) if is_recent else summary
        return (
            with_dropbox(summary, self._dropbox_runs[site.id]) if site.id in self._dropbox_runs else summary
        )

    def summary_of_all(self) -> Summary:
        return summary_of_all(
            [self.summary(site) for site in self.sites], sum(map(self.unread.of, self.sites))
        )

    def sync_all(self) -> None:
        for site in sites_to_sync(self.workspace.app):
            if not self.workspace.is_busy(site):
                self.workspace.sync(site)

    def look_at_dropbox(self) -> None:
        """Finds out whether the program runs that passes on the copies in the Dropbox folder."""

        def note(found: dict[str, bool]) -> None:
            if found != self._dropbox_runs:
                self._dropbox_runs = found
                self.changed.emit()

        sites = list(self.sites)
        self.workspace.query(self, lambda _: is_dropbox_running_for(sites), note, key="dropbox")

    def set_paused(self, paused: bool) -> None:
        set_all_paused(self.workspace.app, paused)
        self.reload()

    def reload(self) -> None:
        app = self.workspace.app
        self.sites, self.unreadable = app.sites.all(), app.sites.unreadable()
        self._statuses = {site.id: status_of(app, site) for site in self.sites}
        self.paused = is_all_paused(app)
        for site in self.sites:
            self.gaps.follow(site, self.status(site))
            self.unread.follow(site, self.status(site))
        self.changed.emit()

    def look_for_outside_changes(self) -> None:
        """Reloads, and signals each site that mirror-cli has changed meanwhile."""
        before = {site.id: (site, self.status(site)) for site in self.sites}
        self.reload()
        for site in self.sites:
            if before.get(site.id) != (site, self.status(site)) and not self.workspace.is_busy(site):
                self.workspace.site_changed.emit(site.id)

    def _caveats(self, site: Site) -> Caveats:
        return Caveats(self.gaps.of(site), self.gaps.is_ignored(site), self.gaps.is_pending(site))

    def _note_check(self, site_id: str, report: Report) -> None:
        """Remembers a check that found nothing, which changes nothing else on the screen."""
        self._found_nothing.pop(site_id, None)
        if not (report.changes or report.held):
            words = (
                self.tr("Checked just now: nothing new.")
                if report.outcome is Outcome.DONE
                else self.tr("Checked just now: nothing new, but part of the site could not be checked.")
            )
            self._found_nothing[site_id] = (self.workspace.app.clock(), words)

    def _note_sync(self, site_id: str, _: Task) -> None:
        self._found_nothing.pop(site_id, None)
        self.look_at_dropbox()

    def _waits_for_free_data(self, site: Site) -> bool:
        return self.metered and not site.allow_metered


class Gaps(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._asked: dict[str, tuple[Site, SiteStatus]] = {}
        self._looks: dict[str, Task] = {}  # Those under way.
        self._found: dict[str, Gap | None] = {}

    def follow(self, site: Site, status: SiteStatus) -> None:
        """Takes the gap from the status. If that has none yet, has the copy judged in the background."""
        if status.knows_gap(site):
            self._looks.pop(site.id, None)
            self._found[site.id] = status.gap
            return
        if not (site.is_mirrored and status.synced_at) or self._workspace.is_busy(site):
            return
        earlier = self._looks.get(site.id)
        if self._asked.get(site.id) != (site, status) or (earlier and earlier.is_cancelled):
            self._asked[site.id] = (site, status)
            look, note = partial(self._look, site), partial(self._note, site)
            self._looks[site.id] = self._workspace.query(self, look, note, key=site.id)

    def is_pending(self, site: Site) -> bool:
        return site.id in self._looks

    def of(self, site: Site) -> Gap | None:
        return self._found.get(site.id)

    def is_ignored(self, site: Site) -> bool:
        gap = self.of(site)
        return gap is not None and bool(self._workspace.app.told(site).get(_declined(gap)))

    def ignore(self, site: Site) -> None:
        if gap := self.of(site):
            self._workspace.app.told(site).set(_declined(gap), True)
            self.changed.emit()

    def _look(self, site: Site, _: Monitor) -> Gap | None:
        try:
            return known_gap(self._workspace.app, site)
        except MirrorError:  # The tabs and the next sync say what is wrong with its records.
            return None

    def _note(self, site: Site, gap: Gap | None) -> None:
        if self._looks.pop(site.id, None):
            self._found[site.id] = gap
        self.changed.emit()


def _declined(gap: Gap) -> str:
    return "declined_browser" if gap.kind is GapKind.BLANK else f"declined_{gap.kind}"
