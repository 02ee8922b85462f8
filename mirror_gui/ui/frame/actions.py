"""What the user can do with one site. The engine and the dialogs are imported only when they are wanted."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QWidget

from mirror_gui.app.schedule import set_paused
from mirror_gui.errors import BusyError, Remedy
from mirror_gui.model.report import Report
from mirror_gui.model.site import Pause, Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.opening import has_copy, open_copy
from mirror_gui.ui.widgets.dialogs import confirm, tell
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Task

_BUSY_RETRY_SECONDS = 0.5
_SHAPE_THE_COPY = (
    "folder",
    "rules",
    "extra_addresses",
    "username",
    "browser",
    "click_signed_in",
    "reader_pages",
    "mark_online_links",
)


class SiteActions(QObject):
    def __init__(self, states: SiteStates, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._states = states
        self._workspace = states.workspace
        self._app = states.workspace.app
        # One sync may need several of these, and learns of them one at a time.
        self._allowed: defaultdict[tuple[str, str], set[Remedy]] = defaultdict(set)
        self._workspace.synced.connect(self._forget_allowed)

    def entries_for(self, site: Site | None) -> list[Entry]:
        """The right-click menu of a site, or of all."""
        if site is None:
            return [Entry(self.tr("Sync all"), self._states.sync_all, "sync")]
        words = self.tr("Open copy") if site.is_mirrored else self.tr("Open folder")
        can_open, is_idle = has_copy(site, self._states.status(site)), not self._workspace.is_busy(site)
        offers = (
            (can_open, Entry(words, partial(open_copy, self._workspace, site), "open")),
            (site.is_mirrored and is_idle, Entry(self.tr("Sync"), partial(self.sync, site), "sync")),
            (
                site.is_mirrored and can_open,
                Entry(self.tr("Ready to travel?"), partial(self.travel, site), "travel"),
            ),
            (True, Entry(self.tr("Site settings…"), partial(self.edit, site), "settings")),
        )
        return [entry for is_offered, entry in offers if is_offered]

    def travel(self, site: Site) -> None:
        from mirror_gui.ui.travel import TravelDialog

        TravelDialog(self._workspace, site, self._window).open()

    def sync(self, site: Site) -> None:
        self._workspace.sync(site)

    def check(self, site: Site) -> None:
        self._workspace.check(site)
        self._workspace.navigate.emit("changes", "")

    def pause(self, site: Site) -> None:
        self._set_paused(site, True)

    def resume(self, site: Site) -> None:
        if site.paused_by is Pause.RESTORE:
            self.sync(site)
        else:
            self._set_paused(site, False)

    def remedy(self, site: Site, remedy: Remedy) -> None:
        if remedy is Remedy.BROWSER:
            self.sync(self._update(site, browser=True))
        elif remedy is Remedy.SIGN_IN:
            from mirror_gui.ui.browser.sign_in import sign_in_again

            sign_in_again(self._workspace, site, self._window, self.sync)
        elif remedy is Remedy.DROPBOX_SIGN_IN:
            from mirror_gui.ui.dropbox.account import DropboxSignInDialog

            signing_in = DropboxSignInDialog(self._workspace, self._window)
            signing_in.accepted.connect(partial(self.sync, site))
            signing_in.open()
        elif remedy is Remedy.S3_KEYS:
            from mirror_gui.ui.s3.keys_dialog import S3KeysDialog

            entering = S3KeysDialog(self._workspace, site.folder, self._window)
            entering.accepted.connect(partial(self.sync, site))
            entering.open()
        elif remedy is Remedy.PROXY_SIGN_IN:
            from mirror_gui.ui.proxy_dialog import ProxySignInDialog

            asking = ProxySignInDialog(self._workspace, self._window)
            asking.accepted.connect(partial(self.sync, site))
            asking.open()
        elif remedy is Remedy.IGNORE_ROBOTS:
            confirm(
                self._window,
                self.tr("Is this your site?"),
                self.tr("It asks programs to leave some pages alone. Copy them only if its owner agrees."),
                self.tr("Copy them too"),
                lambda: self.sync(self._update(site, rules=replace(site.rules, obey_robots=False))),
            )
        elif remedy is Remedy.ACCEPT_REPLIES:
            confirm(
                self._window,
                self.tr("Save what the site sends now?"),
                self.tr("Open the pages on the live site first. The versions you have now stay in History."),
                self.tr("Save it"),
                partial(self._workspace.sync, site, frozenset({remedy})),
            )
        elif remedy is Remedy.CLEAN_UP:
            confirm(
                self._window,
                self.tr("Take these pages out of the copy?"),
                self.tr("They stay in History, and you can have each kind copied again under Problems."),
                self.tr("Clean up"),
                partial(self._workspace.sync, site, frozenset({remedy})),
            )
        else:
            allowed = self._allowed[site.id, site.folder]
            allowed.add(remedy)
            self._workspace.sync(site, frozenset(allowed))

    def verify(self, site: Site) -> None:
        def work(monitor: Monitor) -> Report:
            from mirror_gui.app.syncing import verify_copy

            return verify_copy(self._app, site, monitor)

        self._workspace.start(site, self.tr("Verifying the copy"), work, self._verified)

    def edit(self, site: Site, at_rules: bool = False) -> None:
        from mirror_gui.ui.settings.dialogs import FolderSettingsDialog, SettingsDialog

        dialog = (SettingsDialog if site.is_mirrored else FolderSettingsDialog)(
            self._workspace, site, self._window
        )
        if at_rules and isinstance(dialog, SettingsDialog):
            dialog.show_rules()
        dialog.saved.connect(partial(self._edited, site))
        dialog.open()

    def remove(self, site: Site) -> None:
        delete = QCheckBox(self.tr("Delete the copy too"))
        stays = (
            self.tr(
                "Its settings and history are forgotten. Unless you tick the box, the copy stays in {folder}"
            )
            if site.is_mirrored
            else self.tr("Its moves can then no longer be undone. Nothing changes in {folder}")
        )
        confirm(
            self._window,
            self.tr("Remove “{name}”?").format(name=site.name),
            stays.format(folder=site.folder),
            self.tr("Remove site"),
            lambda: self._remove(site, delete.isChecked()),
            danger=True,
            extra=delete if site.is_mirrored else None,
        )

    def _set_paused(self, site: Site, paused: bool) -> None:
        set_paused(self._app, site, paused)
        self._workspace.site_changed.emit(site.id)

    def _update(self, site: Site, **changes: object) -> Site:
        site = self._app.sites.update(site.id, **changes)
        self._workspace.site_changed.emit(site.id)
        return site

    def _forget_allowed(self, site_id: str, task: Task) -> None:
        site = self._states.site(site_id)
        if site and not getattr(task.error, "remedy", None):
            self._allowed.pop((site.id, site.folder), None)

    def _verified(self, report: Report) -> None:
        checked = self.tr("{files} checked.").format(files=wording.files(report.files))
        if refused := len(report.published.refused):
            words = self.tr("{files} could not be repaired.").format(files=wording.files(refused))
            tell(
                self._window, "warning", words, wording.joined(checked, self.tr("The Problems tab says why."))
            )
        elif repaired := report.published.written:
            words = self.tr("Repaired {files}.").format(files=wording.files(repaired))
            tell(self._window, "good", words, wording.joined(checked, self.tr("The copy is whole again.")))
        else:
            tell(self._window, "good", self.tr("The copy is whole."), checked)

    def _edited(self, before: Site, after: Site) -> None:
        needs_sync = self._states.status(after).remedy is Remedy.SIGN_IN or any(
            getattr(before, name) != getattr(after, name) for name in _SHAPE_THE_COPY
        )
        self._workspace.settings_saved.emit(after.id)
        if after.is_mirrored and needs_sync and not after.paused:
            self._workspace.sync(after)

    def _remove(self, site: Site, delete_copy: bool) -> None:
        def work(monitor: Monitor) -> Path | None:
            from mirror_gui.app.sites import remove_site

            while True:
                try:
                    return remove_site(self._app, site, monitor, delete_copy)
                except BusyError:  # Its watcher, or a command.
                    monitor.report(tr("Waiting for other work on this site"))
                    monitor.sleep(_BUSY_RETRY_SECONDS)

        self._workspace.cancel(site)
        self._workspace.start(site, self.tr("Removing"), work, self._removed)

    def _removed(self, kept: Path | None) -> None:
        self._workspace.sites_changed.emit()
        if kept:
            words = self.tr("The files that had been kept aside are now in {folder}").format(folder=kept)
            tell(self._window, "info", self.tr("The site is removed."), words)
