"""Paths in Dropbox, for the screens that choose and share them."""

from mirror_gui.app.app import App
from mirror_gui.app.places import FOLDER_FOR_COPIES, folder_names
from mirror_gui.destinations.backends import place_at
from mirror_gui.destinations.dropbox_api.place import PREFIX, DropboxPlace
from mirror_gui.destinations.dropbox_client import client_folders, dropbox_around
from mirror_gui.model.dropbox import ClientFolder


def api_place(path: str) -> str:
    """The place for a path that is reached through Dropbox's API."""
    return PREFIX + path


def api_path(place: str) -> str | None:
    """The path of a place that is reached through Dropbox's API, or None for any other."""
    found = place_at(place)
    return found.path if isinstance(found, DropboxPlace) else None


def path_in_dropbox(place: str) -> str | None:
    """A place's path in Dropbox, also for a folder that the desktop client syncs. Else None."""
    if (folder := place_at(place).local_folder) is None:
        return api_path(place)
    top = dropbox_around(folder)
    return "/" + "/".join(folder.relative_to(top).parts) if top else None


def suggested_api_path(app: App, name: str) -> str:
    """A path that no site on this computer uses, named after the site. Dropbox is not asked."""
    taken = {(api_path(site.folder) or "").casefold() for site in app.sites.all()}
    paths = (f"/{FOLDER_FOR_COPIES}/{each}" for each in folder_names(name))
    return next(path for path in paths if path.casefold() not in taken)


def dropbox_folders() -> list[ClientFolder]:
    """The Dropboxes on this computer in which a copy can be kept, the work account first."""
    return client_folders()
