"""The main window, which only wires its parts together."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from mirror_gui.errors import Remedy
from mirror_gui.model.site import Site
from mirror_gui.ui.background.messages import Messages
from mirror_gui.ui.background.sample import Sample
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.frame.banners import Banners
from mirror_gui.ui.frame.header import Header
from mirror_gui.ui.frame.menus import AppMenu
from mirror_gui.ui.frame.site_list import SiteList
from mirror_gui.ui.frame.tabs import SiteTabs
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, quiet_button
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row, stack
from mirror_gui.ui.widgets.notices import Banner

if TYPE_CHECKING:
    from mirror_gui.ui.adding import AddPage

_SIDEBAR_WIDTH = 216
_PLACE = "window"


class MainWindow(QWidget):
    close_wanted = Signal()  # By the user. Whoever runs the app decides what that means.
    quit_wanted = Signal()

    def __init__(self, states: SiteStates, messages: Messages, sample: Sample) -> None:
        super().__init__()
        self._states = states
        self._sample = sample
        self._workspace = workspace = states.workspace
        self._current = ""
        self._dismissed = ""
        self.add_page: AddPage | None = None
        self.site_actions = SiteActions(states, self)
        self.site_list = SiteList(states)
        self.header = Header(states, self.site_actions)
        self.banners = Banners(states, self.site_actions, messages, sample)
        self.tabs = SiteTabs(states)
        self.app_menu = AppMenu(states, self, self.quit_wanted.emit)
        self.add_button = quiet_button(self.tr("Add a site"), self.begin_adding, "add")
        self.unreadable = Banner()
        self._lay_out()
        self._restore_place()
        self.site_list.chosen.connect(self.show_site)
        self.tabs.currentChanged.connect(self._show_banners)
        self.tabs.currentChanged.connect(lambda: self.header.give_way(self.tabs.current_name() == "move"))
        states.changed.connect(self._refresh)
        workspace.window = self
        workspace.site_changed.connect(self._site_changed)
        workspace.navigate.connect(self.tabs.go_to)
        workspace.settings_wanted.connect(self._edit)
        workspace.rules_wanted.connect(lambda site_id: self._edit(site_id, at_rules=True))
        workspace.remedy_wanted.connect(self._remedy)
        QShortcut(QKeySequence.StandardKey.New, self, self.begin_adding)
        QShortcut("Ctrl+W", self, self.close_wanted.emit)
        QShortcut("Ctrl+,", self, lambda: self._edit("" if self.add_page else self._current))
        self._refresh()

    def tab(self, name: str) -> SiteTab:
        return self.tabs.tab(name)

    def show_site(self, site_id: str) -> None:
        self._current = site_id
        self._end_adding()

    def begin_adding(self) -> None:
        from mirror_gui.ui.adding import AddPage

        if self.add_page is None:
            self.add_page = AddPage(self._workspace, is_first=not self._states.sites)
            self.add_page.added.connect(self._added)
            self.add_page.sample_wanted.connect(self.show_sample)
            self.add_page.cancelled.connect(self._end_adding)
            self._pages.addWidget(self.add_page)
            self._pages.setCurrentWidget(self.add_page)
            self.site_list.show_sites("")
        self.add_page.setFocus()

    def show_sample(self) -> None:
        self._sample.add(self._added)

    def save_place(self) -> None:
        geometry = bytes(self.saveGeometry().data()).hex()
        self._workspace.app.preferences.set(_PLACE, {"geometry": geometry, "site": self._current})

    def closeEvent(self, event: QCloseEvent) -> None:
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        if event.spontaneous() and not application.isSavingSession():  # Never hold up logging out.
            event.ignore()
            self.close_wanted.emit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._states.look_for_outside_changes()

    def _lay_out(self) -> None:
        self.setWindowTitle(self.tr("Site Mirror"))
        self.setWindowIcon(icon("app"))
        self.setMinimumSize(900, 560)
        options = quiet_button(self.tr("Options"), icon_name="settings")
        options.setMenu(self.app_menu)
        side = column(
            Space.M,
            row(Space.S, Label(self.tr("SITES"), "caption"), spacing=0),
            Space.XS,
            self.site_list,
            row(self.add_button, STRETCH),
            row(options, STRETCH),
            spacing=Space.XS,
            margin=Space.M,
        )
        self._sidebar = panel(side, "sidebar")
        self._sidebar.setFixedWidth(_SIDEBAR_WIDTH)
        page = column(self.header, self.banners, self.tabs, spacing=Space.S, grow=self.tabs)
        page.setContentsMargins(Space.XL, Space.L, Space.XL, Space.L)
        self._pages = stack(panel(page))
        self._above = panel(column(self.unreadable, margin=Space.S))
        self.setLayout(row(self._sidebar, column(self._above, self._pages, spacing=0), spacing=0))

    def _restore_place(self) -> None:
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1200, 760)))
        match self._workspace.app.preferences.get(_PLACE):
            case {"geometry": str(geometry), "site": str(site_id)}:
                self.restoreGeometry(QByteArray.fromHex(geometry.encode()))
                self._current = site_id

    def _refresh(self) -> None:
        sites = self._states.sites
        self._show_unreadable()
        self._sidebar.setVisible(bool(sites))
        if self.add_page and self.add_page.is_first != (not sites):
            self._drop_add_page()
        if not sites:
            if self.add_page is None:
                self.begin_adding()
            return
        site = self._states.site(self._current) or sites[0]
        self._current = site.id
        self.site_list.show_sites("" if self.add_page else site.id)
        self.header.show_site(site)
        self.tabs.show_site(site)
        self._show_banners()

    def _show_banners(self) -> None:
        if site := self._states.site(self._current):
            self.banners.show_site(site, self.tabs.current_name())

    def _show_unreadable(self) -> None:
        words = "\n".join(map(str, self._states.unreadable))
        self._above.setVisible(words not in ("", self._dismissed))
        if words and words != self.unreadable.label.text():
            self.unreadable.tell("warning", words, [(self.tr("Dismiss"), self._dismiss_unreadable)])

    def _dismiss_unreadable(self) -> None:
        self._dismissed = self.unreadable.label.text()
        self._above.hide()

    def _added(self, site: Site) -> None:
        self._current = site.id
        self._workspace.sites_changed.emit()
        self.show_site(site.id)
        self.tabs.go_to("changes" if site.is_mirrored else "links")
        self.site_list.setFocus()

    def _end_adding(self) -> None:
        self._drop_add_page()
        self._refresh()

    def _drop_add_page(self) -> None:
        if page := self.add_page:
            self.add_page = None
            self._pages.removeWidget(page)
            page.deleteLater()

    def _site_changed(self, site_id: str) -> None:
        if site_id == self._current and self._states.site(site_id):
            self.tabs.invalidate()

    def _edit(self, site_id: str, at_rules: bool = False) -> None:
        if site := self._states.site(site_id):
            self.site_actions.edit(site, at_rules)

    def _remedy(self, site_id: str, remedy: Remedy) -> None:
        if site := self._states.site(site_id):
            self.site_actions.remedy(site, remedy)
