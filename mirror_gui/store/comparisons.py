"""What comparing two stored files found. It is a cache, in a database of its own that readers may write."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mirror_gui.store.database import is_damage, rows_in_bulk

FILE = "comparisons.db"
_SCHEMA = "CREATE TABLE IF NOT EXISTS comparisons (pair TEXT PRIMARY KEY, found TEXT NOT NULL)"


class Comparisons:
    """By pair: the older file's digest, a space, and the newer one's. A failing disk only costs time."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE

    def get(self, pairs: Collection[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        if pairs and self._file.exists():
            with self._guarded(), self._opened() as database:
                query = "SELECT * FROM comparisons WHERE pair IN (SELECT value FROM json_each(?))"
                found.update(
                    rows_in_bulk(database, "json_array(pair, found)", query, json.dumps(list(pairs)))
                )
        return found

    def put(self, found: Mapping[str, str]) -> None:
        if found:
            with self._guarded(), self._opened() as database:
                database.executemany("INSERT OR REPLACE INTO comparisons VALUES (?, ?)", found.items())

    def keep_only(self, is_stored: Callable[[str], bool]) -> None:
        """Erases what was found of files that history no longer has."""
        if self._file.exists():
            with self._guarded(), self._opened() as database:
                pairs = [pair for (pair,) in database.execute("SELECT pair FROM comparisons")]
                gone = [(pair,) for pair in pairs if not all(map(is_stored, pair.split()))]
                database.executemany("DELETE FROM comparisons WHERE pair = ?", gone)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(_SCHEMA)
            yield database

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if is_damage(error):
                with suppress(OSError):
                    self._file.unlink()
