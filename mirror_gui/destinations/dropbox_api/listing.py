"""What a folder in Dropbox holds, kept between runs so that only changes need be asked for."""

import json
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from dropbox.files import FileMetadata, FolderMetadata

from mirror_gui.destinations.dropbox_api.connection import Connection
from mirror_gui.destinations.dropbox_api.failures import Refused
from mirror_gui.destinations.remote import keep_record
from mirror_gui.errors import MirrorError
from mirror_gui.links.paths import ancestors_of, name_of, parent_of

PAGE = 2000


class RemoteFile(NamedTuple):
    name: str
    rev: str
    content_hash: str
    size: int


def key_of(path: str) -> str:
    """A key for a path, equal where Dropbox sees one. Letter by letter, as it knows no final sigma."""
    return path.lower() if path.isascii() else "".join(map(str.lower, unicodedata.normalize("NFC", path)))


class Listing:
    """The files and folders below `root`, each by the key of its path."""

    def __init__(self, connection: Connection, root: str, record: Path) -> None:
        self.root = root
        self.files: dict[str, RemoteFile] = {}
        self.folders: dict[str, str] = {}  # to the folder's name
        self._connection = connection
        self._record = record
        self._cursor = ""
        self._has_looked = False

    def get(self, path: str) -> RemoteFile | None:
        """A file as it was at the last look."""
        self.look_once()
        return self.files.get(key_of(path))

    def look_once(self) -> None:
        if not self._has_looked:
            self.refresh()

    def refresh(self, afresh: bool = False) -> None:
        if afresh:
            self._forget()
        elif not self._has_looked:
            self._load()
        changed = self._catch_up()
        self._has_looked = True
        if changed or afresh:
            state = {
                "cursor": self._cursor,
                "files": self.files,
                "folders": self.folders,
                "namespace": self._connection.namespace,
            }
            keep_record(self._record, json.dumps(state).encode())

    def spelling(self, key: str) -> str:
        """A path as Dropbox spells it, pieced together: only the last part of each is reliable."""
        name = self.files[key].name if key in self.files else self.folders.get(key, name_of(key))
        parent = parent_of(key)
        return f"{self.spelling(parent)}/{name}" if parent else name

    def note(self, path: str, metadata: Any) -> RemoteFile:
        # A Paper document has no hash.
        file = RemoteFile(metadata.name, metadata.rev, metadata.content_hash or metadata.rev, metadata.size)
        self.files[key_of(path)] = file
        return file

    def _catch_up(self) -> bool:
        changed = started_again = False
        while True:
            try:
                page = self._connection.call(self._next_page)
            except Refused as refusal:
                if self._cursor and not started_again:  # reset, deleted, or another account's
                    self._forget()
                    changed = started_again = True
                    continue
                if "not_found" in refusal.tags:
                    self._forget()
                    return changed
                raise self._no_folder(refusal) from None
            for entry in page.entries:
                self._apply(entry)
            changed = changed or bool(page.entries)
            self._cursor = page.cursor
            if not page.has_more:
                return changed

    def _next_page(self, client: Any) -> Any:
        if self._cursor:
            return client.files_list_folder_continue(self._cursor)
        return client.files_list_folder(self.root, recursive=True, limit=PAGE)

    def _no_folder(self, refusal: Refused) -> MirrorError:
        if "not_folder" in refusal.tags:
            return MirrorError(f"In Dropbox, {self.root} is a file.", "Choose another folder.")
        if "malformed_path" in refusal.tags:
            return MirrorError(f"Dropbox does not accept the name {self.root}.", "Choose another folder.")
        return refusal

    def _apply(self, entry: Any) -> None:
        key = key_of("/".join(entry.path_display.split("/")[self.root.count("/") + 1 :]))
        if isinstance(entry, FolderMetadata):
            self.files.pop(key, None)
            if key:
                self.folders[key] = entry.name
            return
        if not key or key in self.folders:
            inside = f"{key}/" if key else ""
            self.files = {each: file for each, file in self.files.items() if not each.startswith(inside)}
            self.folders = {
                each: name for each, name in self.folders.items() if not f"{each}/".startswith(inside)
            }
        self.files.pop(key, None)
        if key and isinstance(entry, FileMetadata):
            self.note(key, entry)
            for parent in ancestors_of(key):
                self.folders.setdefault(parent, name_of(parent))

    def _load(self) -> None:
        try:
            state = json.loads(self._record.read_bytes())
            self.files = {key: RemoteFile(*fields) for key, fields in state["files"].items()}
            self.folders, self._cursor = dict(state["folders"]), str(state["cursor"])
            namespace = state.get("namespace", "")
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            namespace = None
        if namespace != self._connection.namespace:
            self._forget()

    def _forget(self) -> None:
        self.files, self.folders, self._cursor = {}, {}, ""
