"""Downloads that have arrived and may not be in the catalog yet, so that a killed run keeps them all."""

import json
from typing import NamedTuple, Self

from mirror_gui.fetch.messages import Downloaded
from mirror_gui.store.site_store import SiteStore


class Arrival(NamedTuple):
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


class Inbox:
    """A line for each download, appended by the thread that made it. No commit could follow so closely."""

    def __init__(self, store: SiteStore) -> None:
        self._content = store.content
        self._file = store.folder / "inbox.jsonl"

    def __enter__(self) -> Self:
        self._stream = self._file.open("ab", buffering=0)
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def left_over(self) -> list[Arrival]:
        arrivals = []
        for line in self._file.read_bytes().splitlines():
            try:
                arrivals.append(Arrival(*json.loads(line)))
            except (ValueError, TypeError):
                continue  # the line that was being written
        return arrivals

    def add(self, key: str, stamp: str, reply: Downloaded) -> Arrival:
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
        arrival = Arrival(key, reply.request.url, stamp, reply.digest, reply.size, *about)
        self._stream.write(b"\n" + json.dumps(arrival).encode())
        return arrival

    def clear(self) -> None:
        """Once everything in it is committed."""
        self._stream.truncate(0)
