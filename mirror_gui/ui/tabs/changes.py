"""The Changes tab: what is new, changed, moved or removed, before a sync and after it."""

from contextlib import suppress
from typing import NamedTuple

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox

from mirror_gui.app.changes import Look, Period, RecentChanges, note_look, recent_changes
from mirror_gui.app.places import local_folder
from mirror_gui.app.status import SiteStatus, status_of
from mirror_gui.errors import MirrorError, Outcome
from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.preview.browser import ChangeBrowser
from mirror_gui.ui.preview.change_rows import ChangeRows, rows_of
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, button, quiet_button
from mirror_gui.ui.widgets.layouts import column, row
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.workspace import Workspace

# A glance at another tab does not end a look, or the list would be empty on coming back to it.
LOOK_ENDS_AFTER_SECONDS = 10 * wording.MINUTE


class _Found(NamedTuple):
    recent: RecentChanges
    rows: ChangeRows
    status: SiteStatus


class ChangesTab(SiteTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._site_id = ""
        self._chosen: Period | None = None
        self._found: _Found | None = None
        self._looks: dict[str, Look] = {}  # for each site, the look before this one
        self._left_at: float | None = None
        self.periods = QComboBox()
        self.periods.setAccessibleName(self.tr("Which changes"))
        self.periods.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.summary = ElidedLabel(role="muted")
        self.check_button = button(self.tr("Check for changes"), lambda: workspace.check(self.site), "search")
        self.browser = ChangeBrowser(workspace, EmptyState("changed", "", action=self.check_button))
        self.open_button = quiet_button(self.tr("Open"), self._open, "open")
        self.open_button.setToolTip(self.tr("Open this file of the copy"))
        self.browser.preview.buttons.addWidget(self.open_button)
        top = row(self.periods, spacing=Space.M)
        top.addWidget(self.summary, 1)
        self.setLayout(column(top, self.browser))
        self._offer_periods(Period.LAST_SYNC, has_waiting=False)
        self.periods.activated.connect(self._period_chosen)
        self.browser.change_selected.connect(self._offer_to_open)
        workspace.busy_changed.connect(self._follow_jobs)

    def load(self) -> None:
        app, site = self.workspace.app, self.site
        if site.id != self._site_id:
            self._site_id, self._chosen, self._found = site.id, None, None
            self.summary.clear()
            self.browser.clear()
        self._follow_jobs()
        period, look = self._chosen, self._looks.get(site.id)

        def read(_: Monitor) -> _Found:
            recent = recent_changes(app, site, period, look)
            return _Found(recent, rows_of(recent.comparison.changes), status_of(app, site))

        self.workspace.query(self, read, self._show, self._failed)

    def select(self, path: str) -> None:
        self.browser.select(path)

    def showEvent(self, event: QShowEvent) -> None:
        left_at, self._left_at = self._left_at, None
        if left_at is not None and self.workspace.app.clock() - left_at > LOOK_ENDS_AFTER_SECONDS:
            self._looks.clear()
            self._chosen = None
            self.invalidate()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._left_at = self.workspace.app.clock()

    def _show(self, found: _Found) -> None:
        recent, earlier = found.recent, self._found
        just_found = recent.has_waiting and earlier and not earlier.recent.has_waiting
        if just_found and recent.period is not Period.WAITING:
            self._chosen = Period.WAITING
            self.load()
            return
        self._found, self._chosen = found, recent.period
        app, site = self.workspace.app, self.site
        # On a first visit there is no earlier look, so the next one counts from now.
        self._looks.setdefault(site.id, recent.look if recent.look.time else Look(recent.newest, app.clock()))
        self._offer_periods(recent.period, recent.has_waiting)
        self.periods.setVisible(bool(recent.newest or recent.has_waiting))
        self.check_button.setVisible(bool(recent.newest))
        self.summary.setText(self._summary(found))
        if found.rows.rows:
            self.browser.show_changes(recent.comparison, found.rows)
            self._offer_to_open(self.browser.current_change())
        else:
            self.browser.show_nothing(*self._nothing(recent))
        if self._left_at is None and recent.period is not Period.WAITING:
            self.workspace.query(self, lambda _: _note(self.workspace, found), lambda _: None, key="look")

    def _failed(self, error: Exception) -> None:
        self.summary.clear()
        if isinstance(error, MirrorError):
            self.browser.show_nothing("warning", error.headline, error.advice)
        else:
            self.workspace.show_error(error)

    def _summary(self, found: _Found) -> str:
        recent, now = found.recent, self.workspace.app.clock()
        if recent.period is Period.WAITING:
            held = self.tr("This sync is held: accept or dismiss it under Problems.")
            return held if found.status.held else self.tr("Not in your copy yet. Sync to bring them in.")
        if recent.period is Period.UNSEEN:
            looked = self.tr("You last looked at {time}.").format(time=wording.moment(recent.look.time, now))
            return looked if recent.look.time else ""
        if recent.last_sync is None or not found.rows.rows:
            return ""
        if _is_overtaken(recent):
            words = self.tr("Brought in at {time}. Your copy is now a later version: see History.")
        elif recent.is_first_copy:
            words = self.tr("The copy as it was made at {time}.")
        elif found.status.changes:
            words = self.tr("Brought in at {time}.")
        else:
            words = self.tr("Nothing new since these, from {time}.")
        return words.format(time=wording.moment(recent.last_sync.time, now))

    def _nothing(self, recent: RecentChanges) -> tuple[str, str, str]:
        how = self.tr("“Check for changes” shows what a sync would bring, without touching your copy.")
        if not recent.newest and self.workspace.is_busy(self.site):
            sentence = self.tr("Its pages will be listed here. “Open copy” works as soon as it is made.")
            return "sync", self.tr("Making your copy…"), sentence
        if not recent.newest:
            sentence = self.tr("Each sync lists here the pages that are new, changed, moved or removed.")
            return "changed", self.tr("No changes yet"), f"{sentence} {self.tr('Click Sync to begin.')}"
        if recent.period is Period.UNSEEN:
            return "good", self.tr("Nothing has changed since you last looked"), how
        if status_of(self.workspace.app, self.site).outcome is not Outcome.DONE:
            return "changed", self.tr("The last sync changed no page or file"), how
        return "good", self.tr("The last sync found no page or file changed"), how

    def _offer_periods(self, current: Period, has_waiting: bool) -> None:
        self.periods.clear()
        if has_waiting:
            self.periods.addItem(self.tr("Waiting to be synced"), Period.WAITING.value)
        self.periods.addItem(self.tr("Last sync"), Period.LAST_SYNC.value)
        self.periods.addItem(self.tr("Since I last looked"), Period.UNSEEN.value)
        self.periods.setCurrentIndex(self.periods.findData(current.value))

    def _period_chosen(self) -> None:
        self._chosen = Period(self.periods.currentData())
        self.load()

    def _follow_jobs(self) -> None:
        self.check_button.setEnabled(bool(self._site_id) and not self.workspace.is_busy(self.site))
        if self._found and not self._found.recent.newest and not self._found.rows.rows:
            self.browser.show_nothing(*self._nothing(self._found.recent))

    def _offer_to_open(self, change: Change | None) -> None:
        recent = self._found and self._found.recent
        is_current = recent and recent.period is not Period.WAITING and not _is_overtaken(recent)
        in_copy = is_current and change is not None and change.kind is not ChangeKind.REMOVED
        # Only pages: a file of another kind from a stranger's site might be a program.
        self.open_button.setVisible(
            bool(in_copy and change and change.record.is_page and local_folder(self.site.folder))
        )

    def _open(self) -> None:
        change, folder = self.browser.current_change(), local_folder(self.site.folder)
        if change and folder:
            self.workspace.open_path(folder / change.record.path)


def _is_overtaken(recent: RecentChanges) -> bool:
    """Whether a restore or a move came later, so that the listed files may not be in the copy."""
    last = recent.last_sync
    return recent.period is Period.LAST_SYNC and last is not None and last.id < recent.newest


def _note(workspace: Workspace, found: _Found) -> None:
    with suppress(MirrorError, OSError):  # at worst the same changes are shown again
        note_look(workspace.app, found.recent.comparison.after.site, found.recent.newest)
