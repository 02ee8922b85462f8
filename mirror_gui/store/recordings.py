"""The recording of each page that a browser has opened."""

import sqlite3
from collections.abc import Iterable
from functools import cached_property

import msgspec

from mirror_gui.model.recording import Recording


class Recordings:
    """Reads them all at first use. A change joins the open transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @cached_property
    def by_key(self) -> dict[str, Recording]:
        decode = msgspec.json.Decoder(Recording).decode
        rows = self._database.execute("SELECT key, recording FROM recordings ORDER BY key")
        return {key: decode(text) for key, text in rows}

    def put(self, key: str, recording: Recording) -> None:
        self.by_key[key] = recording
        text = msgspec.json.encode(recording).decode()
        self._database.execute("INSERT OR REPLACE INTO recordings VALUES (?, ?)", (key, text))

    def delete(self, keys: Iterable[str]) -> None:
        for key in list(keys):
            del self.by_key[key]
            self._database.execute("DELETE FROM recordings WHERE key = ?", (key,))

    def forget_unsaved(self) -> None:
        """Has them read again, after a rollback."""
        self.__dict__.pop("by_key", None)

    def need_the_copys_search(self) -> bool:
        """Whether a search box asks the server, or loads another part of its index for each word."""
        recordings = self.by_key.values()
        yields = {each for recording in recordings for each in recording.yields.items() if each[1]}
        boxes = [control for control, _ in yields if control.startswith("search ")]
        return len(boxes) > len(set(boxes)) or any(
            each.searches_online or not all(each.searches.values()) for each in recordings
        )

    def digests(self) -> set[str]:
        return {digest for each in self.by_key.values() for digest in (each.snapshot, *each.pictures)} - {""}
