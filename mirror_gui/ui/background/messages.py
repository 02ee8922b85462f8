"""What the user is told about syncs: each thing once, also across restarts."""

from PySide6.QtCore import QObject, Signal

from mirror_gui.app.jsonfile import JsonFile
from mirror_gui.app.status import SiteStatus, status_of
from mirror_gui.errors import MirrorError, Outcome
from mirror_gui.progress import Monitor
from mirror_gui.store.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.background.board import Board
from mirror_gui.ui.tasks import Task

_MOST_UNREAD = 10


class Messages(QObject):
    """Notices stay unread until they are dismissed, although the next sync replaces them in the status."""

    announced = Signal(str, str, bool)  # A site's id, the words, and whether it needs attention.

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._board = board
        self._app = board.workspace.app
        self._look_empty: dict[str, tuple[float, bool]] = {}  # As of which sync, and the answer.
        board.workspace.synced.connect(self._after_sync)

    def unread(self, site: Site) -> list[str]:
        told = self._told(site)
        fresh = [each for each in self._board.status(site).notices if each not in told.get("seen", [])]
        notices = dict.fromkeys([*told.get("unread", []), *fresh])
        return [each for each in notices if each != site.pause_notice][-_MOST_UNREAD:]

    def add(self, site: Site, notices: list[str]) -> None:
        told = self._told(site)
        told.set("unread", [*self.unread(site), *notices] or None)
        told.set("seen", list(self._board.status(site).notices) or None)
        self._board.changed.emit()

    def dismiss(self, site: Site) -> None:
        self._told(site).set("seen", list(self._board.status(site).notices) or None)
        self._told(site).set("unread", None)
        self._board.changed.emit()

    def offers_browser(self, site: Site) -> bool:
        """Whether its pages look empty. That is found out in the background, once after each sync."""
        synced_at = self._board.status(site).synced_at
        if site.browser or not synced_at or self._told(site).get("declined_browser"):
            return False
        as_of, answer = self._look_empty.get(site.id, (0, False))
        if as_of != synced_at:
            self._look_empty[site.id] = (synced_at, answer)

            def look(_: Monitor) -> bool:
                from mirror_gui.app.empty_pages import pages_look_empty

                try:
                    return pages_look_empty(self._app, site)
                except MirrorError:  # The tabs and the next sync say what is wrong with its records.
                    return False

            def found(is_empty: bool) -> None:
                self._look_empty[site.id] = (synced_at, is_empty)
                self._board.changed.emit()

            self._board.workspace.query(self, look, found, key=site.id)
        return answer

    def decline_browser(self, site: Site) -> None:
        self._told(site).set("declined_browser", True)
        self._board.changed.emit()

    def _told(self, site: Site) -> JsonFile:
        return JsonFile(self._app.site_folder(site) / "told.json")

    def _after_sync(self, site_id: str, task: Task) -> None:
        self._board.reload()
        site = self._board.site(site_id)
        if site is None or (task.is_cancelled and task.error):
            return
        status = status_of(self._app, site)
        if status.outcome is Outcome.OFFLINE or (task.error and not status.error):
            return
        kind, trouble = self._trouble(status)
        told = self._told(site)
        is_new_trouble = bool(kind) and kind != told.get("trouble")
        try:
            told.set("trouble", kind or None)
            self.add(site, [])
        except MirrorError:  # The disk is full, which the site's own error says.
            is_new_trouble = False
        news = [trouble] if is_new_trouble else []
        if task.result and not status.held:
            news += self._news(status, task)
        if news:
            self.announced.emit(site.id, " ".join(news), is_new_trouble)

    def _trouble(self, status: SiteStatus) -> tuple[str, str]:
        """What makes it the same trouble as last time, and its words."""
        if status.error:
            return status.headline, status.headline
        if status.held:
            return "held", self.tr("A sync is on hold until you have looked at it. Your copy is untouched.")
        if status.outcome is Outcome.PARTIAL:
            return "partial", self.tr("Part of the copy could not be brought up to date.")
        return "", ""

    def _news(self, status: SiteStatus, task: Task) -> list[str]:
        news = []
        changed = sum(change.differs for change in task.result.changes)
        if changed and changed >= status.files:
            news.append(
                self.tr("Your copy is ready, with {pages}.").format(pages=wording.pages(status.pages))
            )
        elif changed:
            news.append(self.tr("Your copy was updated: {changes}.").format(changes=wording.changes(changed)))
        if kept := len(task.result.published.kept_aside):
            news.append(self.tr("Kept aside before replacing: {files}.").format(files=wording.files(kept)))
        return news
