"""The things that are done with a site now and then."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from mirror_gui.app.places import local_folder
from mirror_gui.store.site import Site
from mirror_gui.ui.background.board import Board
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.icons import icon
from mirror_gui.ui.widgets.buttons import OnClick


class MoreMenu(QMenu):
    site: Site

    def __init__(self, board: Board, actions: SiteActions, parent: QWidget) -> None:
        super().__init__(parent)
        self._board = board
        self._workspace = board.workspace
        self._actions = actions
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        site, actions = self.site, self._actions
        self.clear()
        if site.is_mirrored:
            self._fill_for_copy(site)
        if site.address:
            home = site.scope.origin + site.scope.section if site.is_mirrored else site.address
            self._add("globe", self.tr("Open the live site"), partial(self._workspace.open_url, home))
        self.addSeparator()
        if site.is_mirrored and site.paused:
            self._add("clock", self.tr("Resume this site"), partial(actions.resume, site))
        elif site.is_mirrored and site.interval_minutes:
            self._add("pause", self.tr("Pause this site"), partial(actions.pause, site))
        self._add("settings", self.tr("Site settings…"), partial(actions.edit, site))
        self._add("trash", self.tr("Remove site…"), partial(actions.remove, site))

    def _fill_for_copy(self, site: Site) -> None:
        has_copy = bool(self._board.status(site).synced_at)
        self._add("travel", self.tr("Ready to travel?"), partial(self._travel, site), has_copy)
        self._add("check", self.tr("Verify the copy"), partial(self._actions.verify, site), has_copy)
        self.addSeparator()
        if folder := local_folder(site.folder):
            self._add(
                "folder",
                self.tr("Show the copy’s folder"),
                partial(self._workspace.open_path, folder),
                has_copy,
            )

    def _add(self, icon_name: str, words: str, on_click: OnClick, enabled: bool = True) -> None:
        self.addAction(icon(icon_name), words, lambda: on_click()).setEnabled(enabled)

    def _travel(self, site: Site) -> None:
        from mirror_gui.ui.travel import TravelDialog

        TravelDialog(self._workspace, site, self._workspace.window).open()
