"""What Links and Map have in common: one link map, a way back, and something to say when empty."""

from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedLayout, QWidget

from mirror_gui.app.folders import refresh_index
from mirror_gui.app.map.link_map import LinkMap, LinkMapCache
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.widgets.controls import button
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.workspace import Workspace

_caches: WeakKeyDictionary[Workspace, LinkMapCache] = WeakKeyDictionary()


class LinkMapTab(SiteTab):
    """A tab that shows a link map. A large site's comes twice: with its files, then with their links."""

    def __init__(self, workspace: Workspace, icon_name: str, promise: str) -> None:
        """`promise` is a sentence on what will appear here."""
        super().__init__(workspace)
        self.link_map: LinkMap | None = None
        self.back_button = button(self.tr("Back"), self.go_back, "back")
        self.back_button.setEnabled(False)
        self._icon_name = icon_name
        self._promise = promise
        self._wanted = ""
        self._cache = _caches.setdefault(workspace, LinkMapCache(workspace.app))
        self._fill_button = button(self.tr("Sync now"), self._fill)
        self.empty = EmptyState(icon_name, "", "", self._fill_button)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty)
        self._wait()

    def set_content(self, content: QWidget) -> None:
        self._stack.addWidget(content)
        shortcut = QShortcut(QKeySequence.StandardKey.Back, self, self.back_button.click)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def show_link_map(self, link_map: LinkMap) -> None:
        raise NotImplementedError

    def show_file(self, path: str) -> None:
        """Goes to a file of `self.link_map`."""
        raise NotImplementedError

    def go_back(self) -> None:
        raise NotImplementedError

    def start_afresh(self) -> None:
        """Forget what was chosen in the previous site."""
        raise NotImplementedError

    def set_site(self, site: Site) -> None:
        if hasattr(self, "site") and self.site.id != site.id:
            self.link_map, self._wanted = None, ""
            self.start_afresh()
            self._wait()
        super().set_site(site)

    def load(self) -> None:
        self._ask(hurry=self.link_map is None)

    def select(self, path: str) -> None:
        self._wanted = path
        self._show_wanted()

    def _ask(self, hurry: bool) -> None:
        site, cache = self.site, self._cache
        self.workspace.query(
            self,
            lambda monitor: cache.get(site, monitor, hurry=hurry),
            self._arrived,
            self._failed,
            "link map",
        )

    def _arrived(self, link_map: LinkMap) -> None:
        if not link_map.graph.files:
            self.link_map = None
            self._explain_nothing()
            return
        self._stack.setCurrentIndex(1)
        if link_map is not self.link_map:
            self.link_map = link_map
            self.show_link_map(link_map)
        self._show_wanted()
        self._wanted = ""
        if not link_map.graph.is_counted:
            self._ask(hurry=False)

    def _show_wanted(self) -> None:
        if self.link_map and self._wanted:
            known = self._wanted in self.link_map.graph.numbers
            if path := self._wanted if known else self.link_map.public.find(self._wanted):
                self._wanted = ""
                self.show_file(path)

    def _wait(self) -> None:
        self._tell(self._icon_name, self.tr("Reading the site…"), self._promise)

    def _explain_nothing(self) -> None:
        if self.workspace.is_busy(self.site) or self.site.id in self.workspace.being_read:
            self._wait()
            return
        if self.site.is_mirrored:
            headline, how, action = (
                self.tr("Nothing has been copied yet"),
                self.tr("Sync the site to begin."),
                self.tr("Sync now"),
            )
        else:
            headline, how = (
                self.tr("No files have been found yet"),
                self.tr("Put the site's pages in its folder."),
            )
            action = self.tr("Look again")
        self._tell(self._icon_name, headline, f"{self._promise} {how}", action)

    def _failed(self, error: Exception) -> None:
        self.link_map = None
        if isinstance(error, MirrorError):
            action = self.tr("Sync now") if self.site.is_mirrored else self.tr("Look again")
            self._tell("warning", error.headline, error.advice, action)
        else:
            self._tell("warning", self.tr("The site's links could not be read"), "")
            self.workspace.show_error(error)

    def _tell(self, icon_name: str, headline: str, sentence: str, action: str = "") -> None:
        self.empty.tell(icon_name, headline, sentence)
        self._fill_button.setText(action)
        self._fill_button.setVisible(bool(action))
        self._stack.setCurrentWidget(self.empty)

    def _fill(self) -> None:
        app, site = self.workspace.app, self.site
        if self.workspace.is_busy(site):
            return
        if site.is_mirrored:
            self.workspace.sync(site)
        else:
            self.workspace.start(
                site, self.tr("Reading links"), lambda monitor: refresh_index(app, site, monitor)
            )
