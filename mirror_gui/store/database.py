"""Opening a SQLite database and bringing its schema up to date."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from mirror_gui.disk import disk_full
from mirror_gui.errors import MirrorError

_PARSED_AT_ONCE = 300_000  # characters; more would hold up the window


class DatabaseDamaged(MirrorError):
    def __init__(self, file: Path, holds: str, detail: str) -> None:
        advice = (
            f"Put it back from a backup, or move it out of that folder to go on without {holds}. "
            "The site’s files and history are safe."
        )
        super().__init__(f"{file} is damaged.", advice, detail)


def newer_data(what: Path) -> MirrorError:
    headline = f"{what} was written by a newer version of Site Mirror."
    return MirrorError(headline, "Install the newest version. Nothing was changed.")


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def write_errors(folder: Path) -> Iterator[None]:
    """Explains SQLite's errors that come of a full or read-only disk."""
    try:
        yield
    except sqlite3.OperationalError as error:
        code = error.sqlite_errorcode & 0xFF
        if code == sqlite3.SQLITE_FULL:
            raise disk_full(folder, str(error)) from error
        if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            advice = "Check that its disk has room and may be written, then try again."
            raise MirrorError(f"The records in {folder} could not be written.", advice, str(error)) from error
        raise


def open_database(
    file: Path, migrations: Sequence[str], holds: str = "what it records"
) -> sqlite3.Connection:
    """Opens one of the small databases, and checks all of it, so that no job meets damage halfway."""
    try:
        with write_errors(file.parent), ExitStack() as on_failure:
            connection = on_failure.enter_context(closing(open_unchecked(file, migrations)))
            (finding,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            if finding != "ok":
                raise DatabaseDamaged(file, holds, finding)
            on_failure.pop_all()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        raise DatabaseDamaged(file, holds, str(error)) from error
    return connection


def open_unchecked(file: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Opens and migrates a database. `migrations[n]` takes version n to n + 1. Callers commit."""
    connection = sqlite3.connect(file, timeout=30)
    try:
        if _version(connection) > len(migrations):
            raise newer_data(file)
        # With a write-ahead log, previews read while a sync writes.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        # In KB. One page's links touch all of the reverse index.
        connection.execute("PRAGMA cache_size = -16000")
        # Otherwise each page's links write their statement's undo log to a temporary file.
        connection.execute("PRAGMA temp_store = MEMORY")
        while _version(connection) < len(migrations):
            _migrate_once(connection, migrations)
    except BaseException:
        connection.close()
        raise
    return connection


def rows_in_bulk(
    database: sqlite3.Connection, row: str, query: str, *values: object, row_type: Any = list
) -> Iterator[Any]:
    """Fetches all rows at once, as each alone waits for the GIL. `row` is SQL for one as a JSON array."""
    text = database.execute(f"SELECT group_concat({row}, char(10)) FROM ({query})", values).fetchone()[0]
    start = 0
    while text and start < len(text):
        end = text.find("\n", start + _PARSED_AT_ONCE) + 1 or len(text) + 1
        yield from msgspec.json.Decoder(row_type).decode_lines(text[start:end])
        start = end


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate_once(connection: sqlite3.Connection, migrations: Sequence[str]) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        version = _version(connection)  # another process may have been first
        if version >= len(migrations):
            return
        statement = ""
        for line in migrations[version].splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                connection.execute(statement)
                statement = ""
        connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {version + 1}")
