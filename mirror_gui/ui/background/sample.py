"""The sample site as one of the user's sites. It is served for as long as the app runs."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from mirror_gui.app.places import suggested_folder
from mirror_gui.errors import MirrorError
from mirror_gui.home import own_home
from mirror_gui.model.listing import Listing
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.workspace import Task

if TYPE_CHECKING:
    from mirror_gui.app.sample.server import SampleSite


class Sample(QObject):
    def __init__(self, states: SiteStates) -> None:
        super().__init__(states)
        self._states = states
        self._workspace = states.workspace
        self._folder = states.workspace.app.home / "sample"
        self.unsynced_edit = ""  # What the last edit changed, until a sync has brought it.
        self.error: MirrorError | None = None
        self._workspace.synced.connect(self._after_sync)

    def is_sample(self, site: Site) -> bool:
        return site.is_mirrored and self._folder.is_dir() and site.address == self._server.address

    def resume(self) -> None:
        """Serve it again after a restart, if it is still among the sites."""
        if any(map(self.is_sample, self._states.sites)):
            try:
                self._server.start()
                self.error = None
            except MirrorError as error:
                self.error = error
            self._states.changed.emit()

    def stop(self) -> None:
        if self._folder.is_dir():
            self._server.stop()

    def add(self, on_added: Callable[[Site], object]) -> None:
        """Adds it and starts its first sync, unless it is there already."""
        if known := next(filter(self.is_sample, self._states.sites), None):
            on_added(known)
            return
        try:
            self._server.start()
        except MirrorError as error:
            self._workspace.show_error(error)
            return

        def added(result: tuple[Site, Listing | None]) -> None:
            site, listing = result
            self._workspace.sites_changed.emit()
            self._workspace.sync(site, listing=listing)
            on_added(site)

        self._workspace.query(self, self._add, added)

    def edit(self) -> None:
        try:
            self.unsynced_edit = self._server.edit()
        except MirrorError as error:
            self._workspace.show_error(error)
        self._states.changed.emit()

    def _after_sync(self, site_id: str, task: Task) -> None:
        site = self._states.site(site_id)
        if task.result and site and self.is_sample(site):
            self.unsynced_edit = ""

    @cached_property
    def _server(self) -> "SampleSite":
        from mirror_gui.app.sample.server import SampleSite

        return SampleSite(self._folder)

    def _add(self, monitor: Monitor) -> tuple[Site, Listing | None]:
        from mirror_gui.app import sites

        app, name = self._workspace.app, self.tr("Sample media kit")
        # Among the user's documents, since a sandboxed browser may not read the data folder.
        parent = self._folder if own_home() else None
        chosen = sites.look_at(app, self._server.address, monitor).choices[0]
        monitor.check()
        folder = str(suggested_folder(app, name, parent))
        return sites.add_site(app, chosen, folder, name=name, reader_pages=True), chosen.listing
