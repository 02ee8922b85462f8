"""What the files that the app adds to a copy are made from."""

from collections.abc import Callable
from typing import NamedTuple

from mirror_gui.model.files import FileRecord
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.store.site_store import SiteStore


class Inputs(NamedTuple):
    site: Site
    store: SiteStore
    monitor: Monitor
    now: float
    # Puts a published file into the store, if only the copy has it. False if neither does.
    ensure_stored: Callable[[FileRecord], bool]
    without_tokens: Callable[[bytes, str], bytes]  # of a file, with its media type
    has_neighbours: bool  # other copies with a reader page stand in the same folder

    def add(self, path: str, data: bytes, media_type: str) -> FileRecord:
        """Stores a file that is made for the copy."""
        return FileRecord(path, self.store.content.add(data), len(data), media_type=media_type)
