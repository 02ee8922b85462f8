"""What the user can do with one file of a site, wherever it is listed."""

from functools import partial

from mirror_gui.app.places import local_folder
from mirror_gui.errors import MirrorError
from mirror_gui.links.addresses import is_web
from mirror_gui.links.media import extension_of, is_document, media_type_for
from mirror_gui.model.site import Site
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

_PAGES = ("html", "htm", "xhtml")
# Any other file from a stranger's site might be a program, or hold one.
_SAFE_TO_OPEN = (
    *_PAGES,
    "pdf",
    "docx",
    "xlsx",
    "pptx",
    "odt",
    "ods",
    "odp",
    "txt",
    "png",
    "jpg",
    "jpeg",
    "gif",
)


def file_entries(
    workspace: Workspace, site: Site, path: str, address: str = "", in_copy: bool = True
) -> list[Entry]:
    entries = [open_entry(workspace, site, path) if in_copy else None]
    if is_web(address):
        entries.append(Entry(tr("Open on the live site"), partial(workspace.open_url, address), "globe"))
    if in_copy:
        entries += [
            star_entry(workspace, site, path),
            Entry(tr("List its links"), partial(workspace.navigate.emit, "links", path), "link"),
            Entry(tr("Show on the map"), partial(workspace.navigate.emit, "map", path), "map"),
        ]
    return [each for each in entries if each]


def open_entry(workspace: Workspace, site: Site, path: str) -> Entry | None:
    if (folder := local_folder(site.folder)) is None:
        return None
    if extension_of(path) in _SAFE_TO_OPEN:
        return Entry(tr("Open"), partial(workspace.open_path, folder / path), "open")
    return Entry(tr("Open its folder"), partial(workspace.open_path, (folder / path).parent), "folder")


def star_entry(workspace: Workspace, site: Site, path: str) -> Entry | None:
    if not (site.is_mirrored and (extension_of(path) in _PAGES or is_document(media_type_for(path)))):
        return None
    has_star = path in workspace.app.sites.get(site.id).starred

    def change() -> None:
        from mirror_gui.app.stars import set_stars

        try:
            set_stars(workspace.app, site, *(([], [path]) if has_star else ([path], [])))
        except MirrorError as error:
            workspace.show_error(error)
        workspace.site_changed.emit(site.id)

    return Entry(tr("Unstar"), change, "starred") if has_star else Entry(tr("Star"), change, "star")
