"""The things that are done with a site now and then."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from mirror_gui.app.credentials import is_signed_in
from mirror_gui.app.places import local_folder
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.background.board import Board
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.frame.opening import open_search
from mirror_gui.ui.icons import icon
from mirror_gui.ui.widgets import confirm, tell
from mirror_gui.ui.widgets.buttons import OnClick
from mirror_gui.ui.widgets.files import choose_where_to_save

if TYPE_CHECKING:
    from mirror_gui.app.archive import Archive


class MoreMenu(QMenu):
    site: Site

    def __init__(self, board: Board, actions: SiteActions, parent: QWidget) -> None:
        super().__init__(parent)
        self._owner = parent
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
        folder = local_folder(site.folder)
        if folder and site.reader_pages:
            search = partial(open_search, self._workspace, site, folder)
            self._add("search", self.tr("Search the copy"), search, has_copy)
        self._add("travel", self.tr("Ready to travel?"), partial(self._travel, site), has_copy)
        self._add("check", self.tr("Verify the copy"), partial(self._actions.verify, site), has_copy)
        self.addSeparator()
        self._add("cloud", self.tr("Share with colleagues…"), partial(self._share, site), has_copy)
        self._add("save", self.tr("Save as ZIP…"), partial(self._choose_zip, site), has_copy)
        if folder:
            self._add(
                "folder",
                self.tr("Show the copy’s folder"),
                partial(self._workspace.open_path, folder),
                has_copy,
            )
        self.addSeparator()
        if is_signed_in(site, self._workspace.app.secrets):
            self._add("lock", self.tr("Sign in again…"), partial(self._sign_in, site))
            self._add("close", self.tr("Sign out of this site"), partial(self._sign_out, site))
        else:
            self._add("lock", self.tr("Sign in to this site…"), partial(self._sign_in, site))

    def _add(self, icon_name: str, words: str, on_click: OnClick, enabled: bool = True) -> None:
        self.addAction(icon(icon_name), words, lambda: on_click()).setEnabled(enabled)

    def _travel(self, site: Site) -> None:
        from mirror_gui.ui.travel import TravelDialog

        TravelDialog(self._workspace, site, self._owner).open()

    def _sign_in(self, site: Site) -> None:
        from mirror_gui.ui.frame.signing_in import sign_in_on_page

        sign_in_on_page(self._workspace, site, self._owner, self._actions.sync)

    def _sign_out(self, site: Site) -> None:
        from mirror_gui.ui.frame.signing_in import sign_out

        sign_out(self._workspace, site, self._owner)

    def _share(self, site: Site) -> None:
        from mirror_gui.app.dropbox.sharing import can_share
        from mirror_gui.ui.dropbox.share import ShareDialog

        if can_share(site):
            ShareDialog(self._workspace, site, self._owner).open()
            return
        confirm(
            self._owner,
            self.tr("Keep the copy in Dropbox to share it."),
            self.tr("Colleagues then get every update. To send it just once, save it as a ZIP."),
            self.tr("Choose its folder…"),
            partial(self._actions.edit, site),
        )

    def _choose_zip(self, site: Site) -> None:
        from mirror_gui.app.archive import folder_name, save_zip

        def save(file: Path) -> None:
            def work(monitor: Monitor) -> "Archive":
                return save_zip(
                    self._workspace.app, site, file, monitor, overwrite=True
                )  # The dialog has asked.

            self._workspace.start(site, self.tr("Saving as ZIP"), work, self._zip_saved)

        choose_where_to_save(self._owner, self.tr("Save as ZIP"), f"{folder_name(site)}.zip", save)

    def _zip_saved(self, archive: "Archive") -> None:
        words = self.tr("It holds {files} in {size}. Whoever gets it should unpack it, then open index.html.")
        tell(
            self._owner,
            "good",
            self.tr("Saved {name}").format(name=archive.file.name),
            words.format(files=wording.files(archive.files), size=wording.size(archive.size)),
        )
