"""Which copies are blank or lack most of their site. It is found out in the background, after each sync."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from mirror_gui.app.gaps import Gap, GapKind, gap_in_copy
from mirror_gui.app.status import SiteStatus
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.workspace import Task, Workspace


class Gaps(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._asked: dict[str, tuple[Site, SiteStatus]] = {}
        self._looks: dict[str, Task] = {}  # Those under way.
        self._found: dict[str, Gap | None] = {}

    def follow(self, site: Site, status: SiteStatus) -> None:
        """Looks at the copy, unless it has done so since the site's settings or status last changed."""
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
            return gap_in_copy(self._workspace.app, site)
        except MirrorError:  # The tabs and the next sync say what is wrong with its records.
            return None

    def _note(self, site: Site, gap: Gap | None) -> None:
        del self._looks[site.id]
        self._found[site.id] = gap
        self.changed.emit()


def _declined(gap: Gap) -> str:
    return "declined_browser" if gap.kind is GapKind.BLANK else f"declined_{gap.kind}"
