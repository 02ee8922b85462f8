"""Opens a copy, or its search page, in the desktop's browser or file manager."""

from pathlib import Path

from mirror_gui.app.places import local_folder, web_address
from mirror_gui.app.s3 import saved_keys
from mirror_gui.app.status import SiteStatus
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.links.names import START_PAGE
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.widgets.dialogs import show_error, tell
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


def has_copy(site: Site, status: SiteStatus) -> bool:
    return not site.is_mirrored or bool(status.synced_at)


def open_copy(workspace: Workspace, site: Site) -> None:
    folder = local_folder(site.folder)
    if folder is None:
        _open_on_the_web(workspace, site)
        return
    start = folder / START_PAGE if site.is_mirrored else folder
    # A share that has gone can take long to say so.
    workspace.query(
        workspace, lambda _: start.exists(), lambda found: _open(workspace, site, start, found), key="open"
    )


def open_search(workspace: Workspace, site: Site) -> None:
    from mirror_gui.app.sites import file_to_open

    def find(_: Monitor) -> Path | None:
        folder, name = local_folder(site.folder), file_to_open(workspace.app, site)
        return folder / name if folder and name != START_PAGE and (folder / name).exists() else None

    def show(page: Path | None) -> None:
        if page:
            workspace.open_path(page)
            return
        error = MirrorError(tr("The copy has no search page yet."), tr("The next sync adds it."))
        show_error(workspace.dialog_parent(), error)

    workspace.query(workspace, find, show, key="open")


def _open_on_the_web(workspace: Workspace, site: Site) -> None:
    keys = saved_keys(workspace.app, site.folder)
    if keys and keys.endpoint:  # Only Amazon's console has a known address.
        headline = tr("The copy is in {place} at {store}.").format(place=site.folder, store=keys.endpoint)
        tell(
            workspace.dialog_parent(), "cloud", headline, tr("To read it on this computer, save it as a ZIP.")
        )
    else:
        workspace.open_url(web_address(site.folder))


def _open(workspace: Workspace, site: Site, start: Path, found: bool) -> None:
    if found:
        workspace.open_path(start)
        return
    error = MirrorError(
        tr("{path} is not there.").format(path=start),
        tr("If its drive is unplugged, plug that in. If it was moved, Sync looks for it."),
    )
    remedy = (tr("Make the copy again"), lambda: workspace.remedy_wanted.emit(site.id, Remedy.REBUILD))
    show_error(workspace.dialog_parent(), error, remedy=remedy if site.is_mirrored else None)
