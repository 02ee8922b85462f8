"""The Changes tab: what is different for readers, before a sync and after it."""

from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QPushButton

from mirror_gui.app.changes import Period, RecentChanges, last_look, note_look, recent_changes
from mirror_gui.app.first_copy import CopyFacts, facts_of
from mirror_gui.app.status import SiteStatus, status_of
from mirror_gui.errors import MirrorError, Outcome
from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.file_actions import open_entry, star_entry
from mirror_gui.ui.opening import open_copy
from mirror_gui.ui.preview.browser import ChangeBrowser
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, button, quiet_button
from mirror_gui.ui.widgets.forms import combo_box
from mirror_gui.ui.widgets.layouts import column, discard, row
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.workspace import Workspace


class _Found(NamedTuple):
    recent: RecentChanges
    status: SiteStatus
    first_copy: CopyFacts | None


class ChangesTab(SiteTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._site_id = ""
        self._chosen: Period | None = None
        self._found: _Found | None = None
        self.periods = combo_box(self.tr("Which changes"))
        self.summary = ElidedLabel(role="muted")
        self.check_button = quiet_button(
            self.tr("Check for changes"), lambda: workspace.check(self.site), "search"
        )
        self.check_button.setToolTip(self.tr("See what a sync would change, and leave the copy as it is"))
        self.open_button = button(self.tr("Open your copy"), lambda: open_copy(workspace, self.site), "open")
        self.browser = ChangeBrowser(workspace, EmptyState("changed", "", action=self.open_button))
        self.file_buttons: list[QPushButton] = []
        top = row(self.periods, self.summary, self.check_button, spacing=Space.M, grow=self.summary)
        self.setLayout(column(top, self.browser, spacing=Space.S, grow=self.browser))
        self._offer_periods(Period.LAST_SYNC, has_waiting=False)
        self.periods.activated.connect(self._period_chosen)
        self.browser.change_selected.connect(self._offer_buttons)
        workspace.busy_changed.connect(self._follow_jobs)

    def load(self) -> None:
        app, site = self.workspace.app, self.site
        if site.id != self._site_id:
            self._site_id, self._chosen, self._found = site.id, None, None
            self.summary.clear()
            self.browser.clear()
        self._follow_jobs()
        chosen, earlier = self._chosen, self._found and self._found.recent

        def read(_: Monitor) -> _Found:
            recent = recent_changes(app, site, chosen, shown=earlier)
            is_first = recent.is_first_copy and recent.period is Period.LAST_SYNC and recent.newest
            facts = facts_of(app, site, recent.comparison.after.files) if is_first else None
            return _Found(recent, status_of(app, site), facts)

        self.workspace.query(self, read, self._show, self._failed)

    def select(self, path: str) -> None:
        self.browser.select(path)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._note_look()
        return super().event(event)

    def _show(self, found: _Found) -> None:
        recent, self._found = found.recent, found
        self._chosen = self._chosen if self._chosen is recent.period else None
        self._offer_periods(recent.period, recent.has_waiting)
        self.periods.setVisible(bool(recent.newest or recent.has_waiting))
        self.check_button.setVisible(bool(recent.newest))
        self.open_button.setVisible(bool(found.first_copy))
        self.summary.setText(self._summary(found))
        self.browser.is_in_the_copy = recent.period is not Period.WAITING and not _is_overtaken(recent)
        if found.first_copy:
            self.browser.show_nothing(*self._first_copy(found.first_copy, found.status))
        elif recent.comparison.changes:
            self.browser.show_changes(recent.comparison)
            self._offer_buttons(self.browser.current_change())
        else:
            self.browser.show_nothing(*self._nothing(found))
        self._note_look()

    def _note_look(self) -> None:
        """A window that stands open behind others is not looked at."""
        found, app = self._found, self.workspace.app
        if (
            not (found and self.isVisible() and self.isActiveWindow())
            or found.recent.period is Period.WAITING
        ):
            return
        site, newest = found.recent.comparison.after.site, found.recent.newest

        def note(_: Monitor) -> bool:
            with suppress(MirrorError, OSError):  # at worst the same changes are shown again
                if last_look(app, site).version != newest:
                    note_look(app, site, newest)
                    return True
            return False

        def noted(is_new: bool) -> None:
            if is_new:
                self.workspace.looked.emit(site.id)

        self.workspace.query(self, note, noted, key="look")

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
            return looked if recent.look.time else self.tr("Since the copy was made.")
        if recent.last_sync is None or not recent.comparison.changes:
            return ""
        if _is_overtaken(recent):
            words = self.tr("Brought in at {time}. Your copy is now a later version: see History.")
        elif recent.is_first_copy:
            words = self.tr("The copy was made at {time}.")
        elif found.status.brought_changes:
            words = self.tr("Brought in at {time}.")
        else:
            words = self.tr("The latest changes, from {time}.")
        return words.format(time=wording.moment(recent.last_sync.time, now))

    def _first_copy(self, facts: CopyFacts, status: SiteStatus) -> tuple[str, str, str]:
        needs = [
            wording.count(number, one, many)
            for number, one, many in (
                (facts.links, self.tr("link out of the copy"), self.tr("links out of the copy")),
                (facts.frames, self.tr("embedded video or page"), self.tr("embedded videos or pages")),
                (facts.asking_pages, self.tr("page’s live part"), self.tr("pages’ live parts")),
            )
            if number
        ]
        lines = [
            self.tr("{pages}, {size} in all.").format(
                pages=wording.pages(facts.pages), size=wording.size(facts.size)
            ),
            self.tr("What needs the internet: {things}.").format(
                things=", ".join([*needs, self.tr("sending a form")])
            ),
            self.tr("From now on, what changes on the site is listed here."),
        ]
        if status.gap or status.behind or status.failing:
            return (
                "warning",
                self.tr("Your copy is made, but not all of it is right"),
                "\n".join([*lines[:1], self.tr("Problems says why.")]),
            )
        return "good", self.tr("Your copy is ready"), "\n".join(lines)

    def _nothing(self, found: _Found) -> tuple[str, str, str]:
        recent = found.recent
        how = self.tr("“Check for changes” shows what a sync would bring, without touching your copy.")
        if not recent.newest and self.workspace.is_busy(self.site):
            return "sync", self.tr("Making your copy…"), self.tr("“Open copy” works as soon as it is made.")
        if not recent.newest:
            sentence = self.tr("Each sync lists here what has changed for readers. Click Sync to begin.")
            return "changed", self.tr("No changes yet"), sentence
        if recent.period is Period.UNSEEN:
            return "good", self.tr("Nothing has changed since you last looked"), how
        if found.status.outcome is not Outcome.DONE:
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
        if self._found and not (self._found.recent.newest or self._found.recent.has_waiting):
            self.browser.show_nothing(*self._nothing(self._found))

    def _offer_buttons(self, change: Change | None) -> None:
        discard(*self.file_buttons)
        self.file_buttons = []
        if change and change.kind is not ChangeKind.REMOVED and self.browser.is_in_the_copy:
            about = self.workspace, self.site, change.record.path
            self.file_buttons = [
                quiet_button(*each) for each in (star_entry(*about), open_entry(*about)) if each
            ]
        for each in self.file_buttons:
            self.browser.preview.buttons.addWidget(each)


def _is_overtaken(recent: RecentChanges) -> bool:
    """Whether a restore or a move came later, so that the listed files may not be in the copy."""
    last = recent.last_sync
    return recent.period is Period.LAST_SYNC and last is not None and last.id < recent.newest
