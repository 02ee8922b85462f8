"""The tabs of a site. Each is imported and built when it is first shown, so that the window opens quickly."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QTabWidget

from mirror_gui.app.embedded_browser import can_start
from mirror_gui.model.plan import Step
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.layouts import column, panel

if TYPE_CHECKING:
    from mirror_gui.ui.tabs.links.tab import LinksTab
    from mirror_gui.ui.tabs.move.tab import MoveTab

_ENGINE_DELAY_MS = 500
_GAP = "gap"  # sets the tools apart from what everyone uses
_MIRRORED_ONLY = ("changes", "history", _GAP)


class SiteTabs(QTabWidget):
    def __init__(self, states: SiteStates) -> None:
        super().__init__()
        self._states = states
        self._site: Site | None = None
        self._titles = {
            "changes": self.tr("Changes"),
            "problems": self.tr("Problems"),
            "history": self.tr("History"),
            _GAP: "",
            "links": self.tr("Links"),
            "map": self.tr("Map"),
            "move": self.tr("Move"),
        }
        self._names = list(self._titles)
        self._built: dict[str, SiteTab] = {}
        self._counts: dict[str, int] = {}  # From the tabs themselves, which know better than the status.
        self._holders = {name: column() for name in self._names}
        for name, title in self._titles.items():
            self._holders[name].setContentsMargins(0, Space.M, 0, 0)
            self.addTab(panel(self._holders[name]), title)
        self.setTabEnabled(self._names.index(_GAP), False)
        for number, name in enumerate((each for each in self._names if each != _GAP), 1):
            QShortcut(f"Ctrl+{number}", self, partial(self.go_to, name, ""))
        self.tabBar().setAccessibleName(self.tr("Views of this site"))
        self.currentChanged.connect(self._build_current)

    def current_name(self) -> str:
        return self._names[self.currentIndex()]

    def tab(self, name: str) -> SiteTab:
        if name not in self._built:
            tab = self._built[name] = _tab_class(name)(self._states.workspace)
            tab.count_changed.connect(partial(self._count, name))
            if self._site and self._serves(name):
                tab.set_site(self._site)
            self._holders[name].addWidget(tab)
            tab.show()
        return self._built[name]

    def go_to(self, name: str, path: str = "") -> None:
        if self._serves(name):
            self.setCurrentIndex(self._names.index(name))
            if path:
                self.tab(name).select(path)

    def show_links_out(self, path: str) -> None:
        self.go_to("links", path)
        cast("LinksTab", self.tab("links")).show_links_out()

    def show_plan(self, steps: Sequence[Step]) -> None:
        self.go_to("move")
        cast("MoveTab", self.tab("move")).propose(steps)

    def show_site(self, site: Site) -> None:
        if site != self._site:
            was_mirrored = self._site is None or self._site.is_mirrored
            self._site = site
            self._counts.clear()
            if not self._serves(self.current_name()):
                self.go_to("links")
            for position, name in enumerate(self._names):
                if site.is_mirrored != was_mirrored:
                    self.setTabVisible(position, self._serves(name))
                if name in self._built and self._serves(name):
                    self._built[name].set_site(site)
        self._show_counts()

    def invalidate(self) -> None:
        self._counts.clear()
        self._show_counts()
        for name, tab in self._built.items():
            if self._serves(name):
                tab.invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Imported off this thread, so that the window answers meanwhile: this tab, then what the others need.
        name = self.current_name()
        self._states.workspace.query(self, lambda _: _tab_class(name), self._build_first)

    def _build_first(self, _: object) -> None:
        self._build_current()
        QTimer.singleShot(_ENGINE_DELAY_MS, self, self._load_engine)

    def _load_engine(self) -> None:
        """Waits for a pause, as importing would slow down whatever the user is waiting for."""
        if self._states.workspace.is_idle():
            self._states.workspace.query(self, _import_engine, lambda _: None)
        else:
            QTimer.singleShot(_ENGINE_DELAY_MS, self, self._load_engine)

    def _build_current(self) -> None:
        if self.isVisible():
            self.tab(self.current_name())

    def _serves(self, name: str) -> bool:
        return self._site is not None and (self._site.is_mirrored or name not in _MIRRORED_ONLY)

    def _count(self, name: str, count: int) -> None:
        self._counts[name] = count
        self._show_counts()

    def _show_counts(self) -> None:
        if self._site is None:
            return
        status, news = self._states.status(self._site), self._states.folder_news.get(self._site.id)
        gaps = self._states.gaps
        problems = news.broken_links + news.unreadable if news else status.problems
        problems += bool(gaps.of(self._site)) and not gaps.is_ignored(self._site)
        counts = {"changes": self._states.unread.of(self._site), "problems": problems} | self._counts
        for position, (name, title) in enumerate(self._titles.items()):
            self.setTabText(position, f"{title}  {counts[name]:,}" if counts.get(name) else title)


def _import_engine(_: Monitor) -> None:
    for name in ("syncing", "plans", "map.link_map"):
        import_module(f"mirror_gui.app.{name}")
    can_start()  # so that the first preview need not wait for the answer


def _tab_class(name: str) -> type[SiteTab]:
    match name:
        case "changes":
            from mirror_gui.ui.tabs.changes import ChangesTab

            return ChangesTab
        case "links":
            from mirror_gui.ui.tabs.links.tab import LinksTab

            return LinksTab
        case "map":
            from mirror_gui.ui.tabs.map.tab import MapTab

            return MapTab
        case "move":
            from mirror_gui.ui.tabs.move.tab import MoveTab

            return MoveTab
        case "problems":
            from mirror_gui.ui.tabs.problems.tab import ProblemsTab

            return ProblemsTab
    from mirror_gui.ui.tabs.history import HistoryTab

    return HistoryTab
