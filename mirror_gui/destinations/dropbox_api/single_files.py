"""Small files in a Dropbox folder, reached without listing it."""

from typing import Any

from dropbox.content_hash import content_hash
from dropbox.files import WriteMode

from mirror_gui.destinations.dropbox_api.connection import Connection, HashMismatch
from mirror_gui.destinations.dropbox_api.failures import Refused


class DropboxFiles:
    def __init__(self, connection: Connection, root: str) -> None:
        self._connection = connection
        self._root = root

    def read(self, path: str) -> bytes | None:
        def download(api: Any) -> bytes:
            metadata, response = api.files_download(f"{self._root}/{path}")
            if content_hash(response.content) != metadata.content_hash:
                raise HashMismatch
            return bytes(response.content)

        try:
            return self._connection.call(download)
        except Refused as refusal:
            if "not_found" in refusal.tags:
                return None
            raise

    def write(self, path: str, data: bytes) -> None:
        upload_whole(self._connection, f"{self._root}/{path}", data)

    def delete(self, path: str) -> None:
        try:
            self._connection.call(lambda api: api.files_delete_v2(f"{self._root}/{path}"))
        except Refused as refusal:
            if "not_found" not in refusal.tags:
                raise


def upload_whole(connection: Connection, path: str, data: bytes) -> Any:
    """Writes a small file in one call, over whatever is there. Returns its metadata."""

    def upload(api: Any) -> Any:
        metadata = api.files_upload(data, path, WriteMode.overwrite, mute=True)
        if metadata.content_hash != content_hash(data):
            raise HashMismatch
        return metadata

    return connection.call(upload)
