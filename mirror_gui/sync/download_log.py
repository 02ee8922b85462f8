"""Downloads that have arrived and may not be in the catalog yet, so that a killed run keeps them all."""

import json
from typing import NamedTuple, Self

from mirror_gui.fetch.messages import Downloaded
from mirror_gui.store.site_store import SiteStore


class Download(NamedTuple):
    key: str
    url: str
    stamp: str
    digest: str
    size: int
    media_type: str
    charset: str
    filename: str
    etag: str
    last_modified: str
    nofollow: bool
    may_be_cut: bool = False
    made_up: str = ""


class DownloadLog:
    """Keeps a line for each download, written by its own thread. No commit could follow so closely."""

    def __init__(self, store: SiteStore) -> None:
        self._content = store.content
        self._file = store.folder / "inbox.jsonl"  # the name in existing data folders

    def __enter__(self) -> Self:
        self._stream = self._file.open("ab", buffering=0)
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def left_over(self) -> list[Download]:
        downloads = []
        for line in self._file.read_bytes().splitlines():
            try:
                downloads.append(Download(*json.loads(line)))
            except (ValueError, TypeError):
                continue  # the line that was being written
        return downloads

    def add(self, key: str, stamp: str, reply: Downloaded, made_up: str = "") -> Download:
        self._content.take(reply.file, reply.digest)
        about = (
            reply.media_type,
            reply.charset,
            reply.filename,
            reply.etag,
            reply.last_modified,
            reply.nofollow,
            reply.may_be_cut,
        )
        download = Download(key, reply.request.url, stamp, reply.digest, reply.size, *about, made_up)
        self._stream.write(b"\n" + json.dumps(download).encode())
        return download

    def clear(self) -> None:
        """Empties the log. Everything in it must have been committed."""
        self._stream.truncate(0)
