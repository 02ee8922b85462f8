"""Paths in Dropbox, for the screens that choose and share them."""

from mirror_gui.app.app import App
from mirror_gui.app.places import FOLDER_FOR_COPIES, folder_names
from mirror_gui.destinations.backends import place_at
from mirror_gui.destinations.dropbox_api.place import DropboxPlace, TeamSpacePlace
from mirror_gui.destinations.dropbox_client import client_around, client_folders, dropbox_around
from mirror_gui.model.dropbox import ClientFolder
from mirror_gui.progress import Monitor


def api_place(path: str, team_folder: str = "") -> str:
    """The place for a path in a team folder, or else in the account's own, reached through the API."""
    if not team_folder:
        return DropboxPlace.prefix + path
    return f"{TeamSpacePlace.prefix}/{team_folder}/{path.lstrip('/')}".rstrip("/")


def api_parts(place: str) -> tuple[str, str] | None:
    """The reverse of `api_place`, or None for a place that is not reached through Dropbox's API."""
    found = place_at(place)
    if isinstance(found, TeamSpacePlace):
        team_folder, _, path = found.path.lstrip("/").partition("/")
        return f"/{path}", team_folder
    return (found.path, "") if isinstance(found, DropboxPlace) else None


def places_in_dropbox(place: str) -> list[DropboxPlace]:
    """How the API reaches a place, also a folder that the desktop client syncs. Empty outside Dropbox.

    Where the client's record does not tell, there are two: the first holds if the account has a team space.
    """
    found = place_at(place)
    if (folder := found.local_folder) is None:
        return [found] if isinstance(found, DropboxPlace) else []
    kinds: list[type[DropboxPlace]]
    if (client := client_around(folder)) is None:
        top, kinds = dropbox_around(folder), [TeamSpacePlace, DropboxPlace]
    elif folder.is_relative_to(client.folder):
        top, kinds = client.folder, [DropboxPlace]
    else:
        top, kinds = client.top, [TeamSpacePlace]
    return [kind(f"{kind.prefix}/{'/'.join(folder.relative_to(top).parts)}") for kind in kinds] if top else []


def team_folders(app: App, monitor: Monitor) -> list[str]:
    """Asks Dropbox for the names of the team folders that can be opened. None without a team space."""
    from mirror_gui.destinations.dropbox_api.connection import connect
    from mirror_gui.destinations.dropbox_api.failures import NoTeamSpace
    from mirror_gui.destinations.dropbox_api.team_space import top_folders

    try:
        return top_folders(connect(app.secrets, monitor, in_team_space=True))
    except NoTeamSpace:
        return []


def suggested_api_path(app: App, name: str, team_folder: str = "") -> str:
    """A path that no site on this computer uses, named after the site. Dropbox is not asked."""
    taken = {place_at(site.folder).key for site in app.sites.all()}
    paths = (f"/{FOLDER_FOR_COPIES}/{each}" for each in folder_names(name))
    return next(path for path in paths if place_at(api_place(path, team_folder)).key not in taken)


def dropbox_folders() -> list[ClientFolder]:
    """The Dropboxes on this computer in which a copy can be kept, the work account first."""
    return client_folders()
