"""How many edits of each site the user has yet to look at. Every place shows this one count."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from mirror_gui.app.status import SiteStatus
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.workspace import Task, Workspace


class Unread(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._counted_for: dict[str, object] = {}
        self._counts: dict[str, int] = {}
        workspace.looked.connect(self._forget)
        workspace.synced.connect(self._after_sync)

    def of(self, site: Site) -> int:
        return self._counts.get(site.id, 0)

    def follow(self, site: Site, status: SiteStatus) -> None:
        """Counts again, in the background, if the copy has changed."""
        state = status.changed_at, status.waiting
        if status.synced_at and self._counted_for.get(site.id) != state and not self._workspace.is_busy(site):
            self._counted_for[site.id] = state
            self._counts.pop(site.id, None)
            self._workspace.query(self, partial(self._count, site), partial(self._note, site), key=site.id)

    def _count(self, site: Site, monitor: Monitor) -> int:
        from mirror_gui.app.edits import unread_count

        try:
            return unread_count(self._workspace.app, site, monitor)
        except MirrorError:  # The tabs and the next sync say what is wrong with its records.
            return 0

    def _note(self, site: Site, count: int) -> None:
        self._counts[site.id] = count
        self.changed.emit()

    def _after_sync(self, site_id: str, task: Task) -> None:
        if task.result and task.result.changes:
            self._forget(site_id)

    def _forget(self, site_id: str) -> None:
        self._counted_for.pop(site_id, None)
        self._counts.pop(site_id, None)
        self.changed.emit()
