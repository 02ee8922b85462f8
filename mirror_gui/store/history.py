"""Versions of a copy. Each stores only what differs from the one before."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from mirror_gui.model.files import Delta, FileRecord, Snapshot, Version
from mirror_gui.store.published import record_from_text, record_to_text, snapshot_from_query


class History:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, time: float, cause: str, delta: Delta, templates: Sequence[str] = ()) -> int:
        cursor = self._database.execute(
            "INSERT INTO versions (time, cause, templates) VALUES (?, ?, ?)",
            (time, cause, json.dumps(list(templates))),
        )
        version = cursor.lastrowid or 0
        self._database.executemany(
            "INSERT INTO version_files VALUES (?, ?, ?)",
            ((path, version, record_to_text(record)) for path, record in delta.items()),
        )
        return version

    def versions(self) -> list[Version]:
        """All versions, oldest first."""
        rows = self._database.execute(
            "SELECT id, time, cause, templates, (SELECT count(*) FROM version_files WHERE version = id) "
            "FROM versions ORDER BY id"
        )
        return [
            Version(number, time, cause, tuple(json.loads(templates)), files)
            for number, time, cause, templates, files in rows
        ]

    def snapshot(self, version: int) -> Snapshot:
        """The site's files as of this version, or of the newest one before it."""
        query = "SELECT path, record, max(version) FROM version_files WHERE version <= ? GROUP BY path"
        return snapshot_from_query(self._database, query, version)

    def of_path(self, path: str) -> list[tuple[int, FileRecord | None]]:
        """Each version in which this file was written or removed, oldest first."""
        rows = self._database.execute(
            "SELECT version, record FROM version_files WHERE path = ? ORDER BY version", (path,)
        )
        return [(version, record_from_text(path, text) if text else None) for version, text in rows]

    def records(self) -> Iterator[FileRecord]:
        rows = self._database.execute("SELECT path, record FROM version_files WHERE record IS NOT NULL")
        return (record_from_text(path, text) for path, text in rows)

    def superseded(self) -> Iterator[tuple[int, FileRecord]]:
        """Each record that is no longer current, with the version that replaced or removed it."""
        rows = self._database.execute(
            "SELECT * FROM (SELECT lead(version) OVER (PARTITION BY path ORDER BY version) AS successor, "
            "path, record FROM version_files WHERE path IN "
            "(SELECT path FROM version_files WHERE version > (SELECT min(id) FROM versions))) "
            "WHERE successor IS NOT NULL AND record IS NOT NULL"
        )
        return ((successor, record_from_text(path, text)) for successor, path, text in rows)

    def drop(self, version: int) -> None:
        """Folds a version into the next one. The newest has none, and stays."""
        execute = self._database.execute
        successor = execute("SELECT min(id) FROM versions WHERE id > ?", (version,)).fetchone()[0]
        if successor is None:
            return
        execute("UPDATE OR IGNORE version_files SET version = ? WHERE version = ?", (successor, version))
        execute("DELETE FROM version_files WHERE version = ?", (version,))
        execute("DELETE FROM versions WHERE id = ?", (version,))

    def rewrite(self, old: FileRecord, new: FileRecord | None) -> None:
        """Changes a file in every version that has it."""
        statement = "UPDATE version_files SET record = ? WHERE path = ? AND version = ?"
        versions = [version for version, record in self.of_path(old.path) if record == old]
        self._database.executemany(statement, ((record_to_text(new), old.path, each) for each in versions))

    def forget(self, records: Iterable[FileRecord]) -> None:
        """Takes these files out of every version. Others that have had the same paths stay."""
        for record in records:
            self.rewrite(record, None)
            if not any(each for _, each in self.of_path(record.path)):
                self._database.execute("DELETE FROM version_files WHERE path = ?", (record.path,))
