"""The main window, which only wires its parts together."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from mirror_gui.errors import Remedy
from mirror_gui.model.site import Site
from mirror_gui.ui.background.messages import Messages
from mirror_gui.ui.background.sample import Sample
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.frame.banners import SiteBanner
from mirror_gui.ui.frame.header import Header
from mirror_gui.ui.frame.menus import AppMenu
from mirror_gui.ui.frame.overview import Overview
from mirror_gui.ui.frame.site_list import ALL_SITES, SiteList
from mirror_gui.ui.frame.tabs import SiteTabs
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, quiet_button
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row, stack
from mirror_gui.ui.widgets.notices import BANNERS_CHANGED, Banner

if TYPE_CHECKING:
    from mirror_gui.ui.adding import AddPage

_SIDEBAR_WIDTH = 208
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
        self.site_list = SiteList(states, self.site_actions)
        self.header = Header(states, self.site_actions)
        self.banner = SiteBanner(states, self.site_actions, messages, sample)
        self.tabs = SiteTabs(states)
        self.overview = Overview(states, self.site_actions)
        self._guide: QWidget | None = None
        self.app_menu = AppMenu(states, self, self.show_guide, self.quit_wanted.emit)
        self.add_button = quiet_button(self.tr("Add a site"), self.begin_adding, "add")
        self.unreadable = Banner()
        self._lay_out()
        self._restore_place()
        self.site_list.chosen.connect(self.show_site)
        self.overview.site_chosen.connect(self.show_site)
        self.tabs.currentChanged.connect(self._show_banners)
        self.tabs.currentChanged.connect(lambda: self.header.give_way(self.tabs.current_name() == "move"))
        states.changed.connect(self._refresh)
        workspace.window = self
        workspace.site_changed.connect(self._site_changed)
        workspace.navigate.connect(self.tabs.go_to)
        workspace.links_out_wanted.connect(self.tabs.show_links_out)
        workspace.plan_wanted.connect(self.tabs.show_plan)
        workspace.site_wanted.connect(self.show_site)
        workspace.settings_wanted.connect(self._edit)
        workspace.rules_wanted.connect(lambda site_id: self._edit(site_id, at_rules=True))
        workspace.remedy_wanted.connect(self._remedy)
        QShortcut(QKeySequence.StandardKey.New, self, self.begin_adding)
        QShortcut(QKeySequence.StandardKey.Find, self, self._find)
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

    def show_guide(self) -> None:
        from mirror_gui.ui.guide import GuideWindow

        self._guide = self._guide or GuideWindow(self._workspace, self)
        self._guide.show()
        self._guide.raise_()

    def save_place(self) -> None:
        self._workspace.app.preferences.set(_PLACE, {"geometry": bytes(self.saveGeometry().data()).hex()})

    def customEvent(self, event: QEvent) -> None:
        if event.type() == BANNERS_CHANGED:
            self._show_banners()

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
            self._states.look_at_dropbox()

    def _find(self) -> None:
        """Goes to the search field of the list in view."""
        fields = (each for each in self._pages.findChildren(SearchField) if each.window() is self)
        if field := next(filter(QWidget.isVisible, fields), None):
            field.setFocus(Qt.FocusReason.ShortcutFocusReason)
            field.selectAll()

    def _lay_out(self) -> None:
        self.setWindowTitle(self.tr("Site Mirror"))
        self.setWindowIcon(icon("app"))
        self.setMinimumSize(900, 460)  # At 200%, 1920×1080 leaves about 960×480.
        options = quiet_button(self.tr("Options"), icon_name="settings")
        options.setMenu(self.app_menu)
        side = column(
            Space.XS,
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
        page = column(self.header, self.banner, self.tabs, spacing=Space.S, grow=self.tabs)
        page.setContentsMargins(Space.L, Space.M, Space.L, Space.M)
        self.tabs.setCornerWidget(self.header.more_button)
        self._site_page = panel(page)
        self._pages = stack(self._site_page, self.overview)
        self._above = panel(column(self.unreadable, margin=Space.S))
        self.setLayout(row(self._sidebar, column(self._above, self._pages, spacing=0), spacing=0))

    def _restore_place(self) -> None:
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1200, 760)))
        match self._workspace.app.preferences.get(_PLACE):
            case {"geometry": str(geometry)}:
                self.restoreGeometry(QByteArray.fromHex(geometry.encode()))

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
        site = self._states.site(self._current) or (sites[0] if len(sites) == 1 else None)
        self._current = site.id if site else ALL_SITES
        self.site_list.show_sites("" if self.add_page else self._current)
        self._pages.setCurrentWidget(self.add_page or (self._site_page if site else self.overview))
        if site is None:
            self.overview.refresh()
            return
        self.header.show_site(site)
        self.tabs.show_site(site)
        self._show_banners()

    def _show_banners(self) -> None:
        if site := self._states.site(self._current):
            self.banner.show_site(site, self.tabs.current_name())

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
