"""The menu of what is done with a site now and then, and the menu of the app itself."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from mirror_gui import __version__
from mirror_gui.app import autostart
from mirror_gui.app.credentials import is_signed_in
from mirror_gui.app.logs import support_details
from mirror_gui.app.places import local_folder
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.icons import icon
from mirror_gui.ui.widgets.controls import OnClick
from mirror_gui.ui.widgets.dialogs import choose_where_to_save, confirm, tell

if TYPE_CHECKING:
    from mirror_gui.app.archive import Archive


class MoreMenu(QMenu):
    site: Site

    def __init__(self, states: SiteStates, actions: SiteActions, parent: QWidget) -> None:
        super().__init__(parent)
        self._owner = parent
        self._states = states
        self._workspace = states.workspace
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
        has_copy = bool(self._states.status(site).synced_at)
        folder = local_folder(site.folder)
        self._add("search", self.tr("Check for changes"), partial(self._actions.check, site), has_copy)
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

    def _sign_in(self, site: Site) -> None:
        from mirror_gui.ui.browser.sign_in import sign_in_on_page

        sign_in_on_page(self._workspace, site, self._owner, self._actions.sync)

    def _sign_out(self, site: Site) -> None:
        from mirror_gui.ui.browser.sign_in import sign_out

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
                # The dialog has asked about overwriting.
                return save_zip(self._workspace.app, site, file, monitor, overwrite=True)

            self._workspace.start(site, self.tr("Saving as ZIP"), work, self._zip_saved)

        choose_where_to_save(self._owner, self.tr("Save as ZIP"), f"{folder_name(site)}.zip", save)

    def _zip_saved(self, archive: "Archive") -> None:
        words = self.tr("It holds {files} in {size}. Whoever gets it should unpack it, then open “{name}”.")
        tell(
            self._owner,
            "good",
            self.tr("Saved {name}").format(name=archive.file.name),
            words.format(
                files=wording.files(archive.files), size=wording.size(archive.size), name=archive.file_to_open
            ),
        )


class AppMenu(QMenu):
    def __init__(self, states: SiteStates, parent: QWidget, on_guide: OnClick, on_quit: OnClick) -> None:
        super().__init__(parent)
        self._states = states
        self._workspace = states.workspace
        self._pause = self.addAction(self.tr("Pause automatic sync"))
        self._pause.setCheckable(True)
        self._pause.triggered.connect(states.set_paused)
        self._at_login = self.addAction(self.tr("Start when I log in"))
        self._at_login.setCheckable(True)
        self._at_login.triggered.connect(self.start_at_login)
        self.addSeparator()
        guide = self.addAction(self.tr("Guide"), on_guide)
        guide.setShortcut("F1")
        parent.addAction(guide)
        self.addAction(self.tr("Copy details for support"), self._copy_details)
        self.addAction(self.tr("About Site Mirror"), self._about)
        self.addSeparator()
        leave = self.addAction(self.tr("Quit"), on_quit)
        leave.setShortcut("Ctrl+Q")
        parent.addAction(leave)
        self.aboutToShow.connect(self._refresh)

    def start_at_login(self, wanted: bool) -> None:
        try:
            autostart.set_enabled(wanted)
        except MirrorError as error:
            self._workspace.show_error(error)

    def _refresh(self) -> None:
        self._pause.setChecked(self._states.paused)
        self._at_login.setChecked(autostart.is_enabled())

    def _copy_details(self) -> None:
        states, home = self._states, self._workspace.app.home
        lines = [
            f"{site.id} {site.source} {site.address}: {states.summary(site).brief}. "
            f"{states.status(site).headline} {states.status(site).detail}".strip()
            for site in states.sites
        ]
        self._workspace.query(self, lambda _: support_details(home, "\n".join(lines)), self._copied)

    def _copied(self, details: str) -> None:
        QGuiApplication.clipboard().setText(details)
        words = self.tr("Paste them into your message. They name your sites, and hold no passwords.")
        tell(self.parentWidget(), "good", self.tr("The details are copied."), words)

    def _about(self) -> None:
        tell(
            self.parentWidget(),
            "app",
            self.tr("Site Mirror {version}").format(version=__version__),
            self.tr("Keeps a working offline copy of a website up to date."),
            self.tr("Settings, history and logs are in {folder}").format(folder=self._workspace.app.home),
        )
