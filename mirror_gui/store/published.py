"""What is in the copy, what waits to be published, and what is being published."""

import sqlite3
from collections.abc import Mapping
from typing import Literal

import msgspec

from mirror_gui.model.files import Delta, FileRecord, Snapshot
from mirror_gui.store.database import rows_in_bulk

DeltaTable = Literal["pending", "journal"]


class Ledger:
    """The copy's files, with what a check or held run found (`pending`) and a publish began (`journal`)."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def published(self) -> Snapshot:
        return snapshot_from_query(self._database, "SELECT path, record FROM published")

    def record(self, path: str) -> FileRecord | None:
        row = self._database.execute("SELECT record FROM published WHERE path = ?", (path,)).fetchone()
        return record_from_text(path, row[0]) if row else None

    def stamps(self) -> dict[str, str]:
        """What the destination said of each file when it was last seen to be right."""
        (text,) = self._database.execute("SELECT json_group_object(path, stamp) FROM published").fetchone()
        return msgspec.json.decode(text, type=dict[str, str])

    def set_stamps(self, stamps: Mapping[str, str]) -> None:
        self._database.executemany("UPDATE published SET stamp = ?2 WHERE path = ?1", stamps.items())

    def apply(self, delta: Delta, stamps: Mapping[str, str]) -> None:
        self._database.executemany(
            "DELETE FROM published WHERE path = ?", ((path,) for path, record in delta.items() if not record)
        )
        self._database.executemany(
            "INSERT INTO published VALUES (?, ?, '') "
            "ON CONFLICT (path) DO UPDATE SET record = excluded.record",
            ((path, record_to_text(record)) for path, record in delta.items() if record),
        )
        self.set_stamps(stamps)

    def read_delta(self, table: DeltaTable) -> dict[str, FileRecord | None]:
        rows = self._database.execute(f"SELECT path, record FROM {table}")
        return {path: record_from_text(path, text) if text else None for path, text in rows}

    def write_delta(self, table: DeltaTable, delta: Delta) -> None:
        self._database.execute(f"DELETE FROM {table}")
        self._database.executemany(
            f"INSERT INTO {table} VALUES (?, ?)",
            ((path, record_to_text(record)) for path, record in delta.items()),
        )


def record_to_text(record: FileRecord | None) -> str | None:
    return None if record is None else msgspec.json.encode(record[1:]).decode()


def record_from_text(path: str, text: str) -> FileRecord:
    return FileRecord(path, *msgspec.json.decode(text))


def snapshot_from_query(database: sqlite3.Connection, query: str, *values: object) -> Snapshot:
    """Reads a snapshot from a query that selects `path` and `record`. A null record is left out."""
    row = "'[' || json_quote(path) || ',' || substr(record, 2)"
    return {each.path: each for each in rows_in_bulk(database, row, query, *values, row_type=FileRecord)}
