"""The database of the register and the outbox. They cannot be rebuilt, so they are not in the catalog."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mirror_gui.errors import MirrorError
from mirror_gui.store.database import open_database

OUTSIDE_DATABASE = "outside.db"

VERSION_1 = """
CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT, their_page TEXT NOT NULL, our_path TEXT NOT NULL,
    email TEXT NOT NULL, wants_changes INTEGER NOT NULL
);
CREATE INDEX links_by_path ON links (our_path);

CREATE TABLE seen (
    path TEXT PRIMARY KEY, digest TEXT NOT NULL, wording TEXT NOT NULL, reference TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE plans (id TEXT PRIMARY KEY, applied INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT, email TEXT NOT NULL, state TEXT NOT NULL, cause TEXT NOT NULL,
    time REAL NOT NULL, items TEXT NOT NULL
);
"""
MIGRATIONS = (VERSION_1, "ALTER TABLE notices ADD COLUMN wording TEXT NOT NULL DEFAULT '[]';")


@contextmanager
def transaction(site_folder: Path, *, writing: bool = True) -> Iterator[sqlite3.Connection]:
    """Opens the database for one transaction. It needs no site lock, so it works during a sync."""
    file = site_folder / OUTSIDE_DATABASE
    try:
        with closing(
            open_database(file, MIGRATIONS, "the register of outside links and the outbox")
        ) as database:
            database.execute("PRAGMA synchronous = FULL")
            with database:
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield database
    except sqlite3.DatabaseError as error:
        advice = f"Check that the disk that holds {file} has room, then try again."
        raise MirrorError("The register of outside links could not be used.", advice, str(error)) from error


def is_in_use(site_folder: Path) -> bool:
    return (site_folder / OUTSIDE_DATABASE).exists()
