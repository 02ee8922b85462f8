"""What the main window expects of a tab."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from mirror_gui.model.site import Site
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.workspace import Workspace


class SiteTab(QWidget):
    """Shows one site at a time, and reads nothing while it is hidden."""

    count_changed = Signal(int)
    site: Site  # Set before `load` is first called.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._needs_loading = False
        self.banner = Banner()  # for a tab that answers what the user has just done
        workspace.synced.connect(self.banner.hide)

    def set_site(self, site: Site) -> None:
        if hasattr(self, "site") and self.site.id != site.id:
            self.workspace.drop_query(self)
            self.banner.hide()
        self.site = site
        self.invalidate()

    def invalidate(self) -> None:
        """Tells the tab that the site's data changed."""
        self._needs_loading = hasattr(self, "site")
        if self.isVisible():
            self._load_if_needed()

    def load(self) -> None:
        """Show `self.site` as it is now, reading through `workspace.query`."""
        raise NotImplementedError

    def select(self, path: str) -> None:
        """Go to this file, where the tab lists files. The query of `load` may still be running."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load_if_needed()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self.banner.hide()

    def _load_if_needed(self) -> None:
        if self._needs_loading:
            self._needs_loading = False
            self.load()
