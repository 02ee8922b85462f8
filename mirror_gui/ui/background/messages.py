"""What the user is told about syncs: each thing once, also across restarts."""

from PySide6.QtCore import QObject, Signal

from mirror_gui.app.status import SiteStatus, status_of
from mirror_gui.errors import MirrorError, Outcome
from mirror_gui.model.files import ChangeKind
from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.background.summary import starred_words
from mirror_gui.ui.workspace import Task

_MOST_UNREAD = 10


class Messages(QObject):
    """Announces how syncs went, and keeps their notices.

    Notices stay unread until they are dismissed, although the next sync replaces them in the status.
    """

    announced = Signal(str, str, bool)  # A site's id, the words, and whether it needs attention.

    def __init__(self, states: SiteStates) -> None:
        super().__init__(states)
        self._states = states
        self._app = states.workspace.app
        self._untold: dict[str, Task] = {}  # Syncs whose copy has yet to be looked at for a gap.
        states.gaps.changed.connect(self._tell_of_syncs)
        states.workspace.settings_saved.connect(self._keep_notices)
        states.workspace.synced.connect(self._after_sync)

    def unread(self, site: Site) -> list[str]:
        told = self._app.told(site)
        fresh = [each for each in self._states.status(site).notices if each not in told.get("seen", [])]
        notices = dict.fromkeys([*told.get("unread", []), *fresh])
        return [each for each in notices if each != site.pause_notice][-_MOST_UNREAD:]

    def add(self, site: Site, notices: list[str]) -> None:
        told = self._app.told(site)
        told.set("unread", [*self.unread(site), *notices] or None)
        told.set("seen", list(self._states.status(site).notices) or None)
        self._states.changed.emit()

    def dismiss(self, site: Site) -> None:
        self._app.told(site).set("seen", list(self._states.status(site).notices) or None)
        self._app.told(site).set("unread", None)
        self._states.changed.emit()

    def _keep_notices(self, site_id: str) -> None:
        """Keeps what new settings had to say, before the sync that follows replaces it."""
        self._states.reload()
        if site := self._states.site(site_id):
            self.add(site, [])

    def _after_sync(self, site_id: str, task: Task) -> None:
        self._states.reload()
        if not (task.is_cancelled and task.error):
            self._untold[site_id] = task
            self._tell_of_syncs()

    def _tell_of_syncs(self) -> None:
        for site in self._states.sites:
            if site.id in self._untold and not self._states.gaps.is_pending(site):
                self._tell_of_sync(site, self._untold.pop(site.id))

    def _tell_of_sync(self, site: Site, task: Task) -> None:
        status = status_of(self._app, site)
        if status.outcome is Outcome.OFFLINE or (task.error and not status.error):
            return
        kind, trouble = self._trouble(site, status)
        told = self._app.told(site)
        is_new_trouble = bool(kind) and kind != told.get("trouble")
        try:
            told.set("trouble", kind or None)
            self.add(site, [])
        except MirrorError:  # The disk is full, which the site's own error says.
            is_new_trouble = False
        news = [trouble] if is_new_trouble else []
        if task.result and not status.held:
            news += self._news(site, status, task)
        if news:
            self.announced.emit(site.id, " ".join(news), is_new_trouble)

    def _trouble(self, site: Site, status: SiteStatus) -> tuple[str, str]:
        """What makes it the same trouble as last time, and its words."""
        if status.error:
            return status.headline, status.headline
        if status.held:
            return "held", self.tr("A sync is on hold until you have looked at it. Your copy is untouched.")
        if (gap := self._states.gaps.of(site)) and not self._states.gaps.is_ignored(site):
            return gap.kind, gap.headline
        if words := starred_words(status):
            return words, words
        if status.outcome is Outcome.PARTIAL and (status.needs_user or not status.behind):
            return "partial", self.tr("Part of the copy could not be brought up to date.")
        return "", ""

    def _news(self, site: Site, status: SiteStatus, task: Task) -> list[str]:
        news = []
        changed = sum(change.differs for change in task.result.changes)
        if edits := task.result.edits:
            more = self.tr("{edit}, and {number} more").format(
                edit=edits[0].headline, number=f"{len(edits) - 1:,}"
            )
            news.append(more if edits[1:] else edits[0].headline)
        elif (
            changed
            and all(change.kind is ChangeKind.NEW for change in task.result.changes)
            and changed >= status.files
        ):
            is_whole = status.outcome is Outcome.DONE and not self._states.gaps.of(site)
            words = self.tr("Your copy is ready, with {pages}.") if is_whole else self.tr("Copied {pages}.")
            news.append(words.format(pages=wording.pages(status.pages)))
        if kept := len(task.result.published.kept_aside):
            news.append(self.tr("Kept aside before replacing: {files}.").format(files=wording.files(kept)))
        return news
