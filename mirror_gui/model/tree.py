"""The files and folders of a site, and which of them a path leads to."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from mirror_gui.links.names import fold
from mirror_gui.links.paths import ancestors_of, is_within, parent_of

# What Apache, nginx and IIS serve for a folder, in order of preference.
INDEX_PAGES = (
    *(f"index.{extension}" for extension in ("html", "htm", "shtml", "xhtml", "php", "asp", "aspx")),
    *(f"default.{extension}" for extension in ("htm", "html", "asp", "aspx")),
    *(f"index.{extension}" for extension in ("jsp", "cfm")),
)
_UNWRITTEN_ENDINGS = (".html", ".htm", ".php")  # many servers add these to a link that has none


class Found(NamedTuple):
    path: str  # the file or folder that was named, as the disk spells it
    file: str | None  # what a reader gets; None for a folder with no index page
    wrong_case: bool  # it works on Windows, and not on most other servers


class Tree:
    """The files and folders of a site.

    Paths are relative to the site's top and separated by "/". The top folder is "".
    """

    def __init__(self, files: Iterable[str], folders: Iterable[str] = ()) -> None:
        self.files = frozenset(files)
        named = {parent_of(file) for file in self.files}.union(folders)
        self.folders = frozenset(named.union([""], *map(ancestors_of, named)))

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def spelling(self, path: str) -> str | None:
        """How the disk spells this file or folder, if letter case is ignored."""
        return path if path in self else self._by_folded.get(fold(path))

    def find(self, path: str) -> Found | None:
        if path in self.files:
            return Found(path, path, False)
        named = path.removesuffix("/")
        real = self.spelling(named)
        if real is not None and real in self.folders and (page := self.index_page(real)):
            return Found(real, page, real != named)
        if real is not None and real in self.files and named == path:
            return Found(real, real, True)
        if named == path and (
            page := next((path + e for e in _UNWRITTEN_ENDINGS if path + e in self.files), None)
        ):
            return Found(path, page, False)
        if real is not None and real in self.folders:
            return Found(real, None, real != named)
        script, ending, _ = path.partition(".php/")  # the rest is the script's to read
        return Found(path, f"{script}.php", False) if ending and f"{script}.php" in self.files else None

    def index_page(self, folder: str) -> str | None:
        for name in INDEX_PAGES:
            path = f"{folder}/{name}" if folder else name
            real = self.spelling(path)
            if real is not None and real in self.files and parent_of(real) == folder:
                return real
        return None

    def files_within(self, path: str) -> list[str]:
        return sorted(file for file in self.files if is_within(file, path))

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {fold(path): path for path in sorted(self.files | self.folders)}
