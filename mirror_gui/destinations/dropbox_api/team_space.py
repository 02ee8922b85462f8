"""The folders at the top of a team space."""

from typing import Any

from dropbox.files import FolderMetadata

from mirror_gui.destinations.dropbox_api.connection import Connection
from mirror_gui.destinations.dropbox_api.listing import key_of


def top_folders(connection: Connection) -> list[str]:
    """The names of those that the member can open, apart from their own. Raises NoTeamSpace."""
    pages = [connection.call(lambda api: api.files_list_folder(""))]
    while pages[-1].has_more:
        pages.append(connection.call(lambda api: api.files_list_folder_continue(pages[-1].cursor)))
    own = key_of(connection.team_root.home_path or "")
    names = (entry.name for page in pages for entry in page.entries if _can_be_opened(entry))
    return sorted((name for name in names if key_of(f"/{name}") != own), key=str.casefold)


def _can_be_opened(entry: Any) -> bool:
    return isinstance(entry, FolderMetadata) and not (entry.sharing_info and entry.sharing_info.no_access)
