"""One site's folder in the user's data folder, and the schema of its catalog."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from mirror_gui.errors import BusyError
from mirror_gui.store.comparisons import Comparisons
from mirror_gui.store.content import ContentStore
from mirror_gui.store.database import open_unchecked
from mirror_gui.store.history import History
from mirror_gui.store.nodes import NodeRows
from mirror_gui.store.published import Ledger
from mirror_gui.store.recordings import Recordings
from mirror_gui.store.state import State

VERSION_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE nodes (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL,
    status TEXT NOT NULL, reason TEXT NOT NULL, detail TEXT NOT NULL,
    redirect_to INTEGER, redirect_fragment TEXT NOT NULL,
    path TEXT, path_fragment TEXT NOT NULL,
    media_type TEXT NOT NULL, title TEXT NOT NULL, size INTEGER NOT NULL,
    original TEXT NOT NULL, charset TEXT NOT NULL, filename TEXT NOT NULL,
    etag TEXT NOT NULL, last_modified TEXT NOT NULL, nofollow INTEGER NOT NULL,
    stamp TEXT NOT NULL, recheck INTEGER NOT NULL, scanned INTEGER NOT NULL,
    fixed TEXT NOT NULL, fixed_size INTEGER NOT NULL
);
CREATE INDEX nodes_by_path ON nodes (path) WHERE path IS NOT NULL;

CREATE TABLE links (
    source INTEGER NOT NULL, target INTEGER NOT NULL, roles INTEGER NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE INDEX carried_links ON links (target) WHERE roles & 128;  -- Role.CARRIED

CREATE TABLE published (path TEXT PRIMARY KEY, record TEXT NOT NULL, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE pending (path TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;
CREATE TABLE journal (path TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, cause TEXT NOT NULL, templates TEXT NOT NULL
);
CREATE TABLE version_files (
    path TEXT NOT NULL, version INTEGER NOT NULL, record TEXT,
    PRIMARY KEY (path, version)
) WITHOUT ROWID;
CREATE INDEX version_files_by_version ON version_files (version);
"""

VERSION_2 = """
ALTER TABLE nodes ADD COLUMN kind TEXT NOT NULL DEFAULT '';
CREATE TABLE recordings (key TEXT PRIMARY KEY, recording TEXT NOT NULL);
DELETE FROM facts WHERE name IN ('demanding_scripts', 'carrier_recipes');
UPDATE facts SET name = 'originals_are_snapshots' WHERE name = 'browser';
"""

# A page that differed only in a token used to get a newer original than the one that its file was made from.
VERSION_3 = """
ALTER TABLE nodes ADD COLUMN made_up TEXT NOT NULL DEFAULT '';
UPDATE nodes SET original = json_extract(record, '$[5]'), scanned = 0 FROM published
WHERE published.path = nodes.path AND key = json_extract(record, '$[2]')
    AND fixed = json_extract(record, '$[0]') AND json_extract(record, '$[5]') NOT IN ('', original);
"""

MIGRATIONS = (VERSION_1, VERSION_2, VERSION_3)


CATALOG = "catalog.db"
KEPT_ASIDE = "kept-aside"


class SiteStore:
    """One site's catalog and stored files, for one thread. Only the holder of `site_lock` writes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = open_unchecked(folder / CATALOG, MIGRATIONS)
        self.content = ContentStore(folder / "content")
        self.state = State(self.database)
        self.nodes = NodeRows(self.database)
        self.ledger = Ledger(self.database)
        self.recordings = Recordings(self.database)
        self.history = History(self.database)
        self.comparisons = Comparisons(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def commit_durably(self) -> None:
        """Commits so as to survive a power cut. An ordinary commit survives only a killed process."""
        self.database.commit()
        self.database.execute("PRAGMA synchronous = FULL")
        self.state.flushed_at = time.time()  # a write, so that the whole log is flushed
        self.database.commit()
        self.database.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """Makes deletions within it leave no trace in the catalog's free pages or its write-ahead log."""
        self.database.execute("PRAGMA secure_delete = ON")
        yield
        self.database.execute("VACUUM")
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def current_digests(self) -> set[str]:
        """The stored files that are needed with no regard to history."""
        digests = self._digests("original", "fixed", "nodes") | self.recordings.digests()
        return digests.union(*map(self.digests_in, ("published", "pending", "journal")))

    def digests_in(self, table: str) -> set[str]:
        """The `digest` and `original` of each record in a table."""
        return self._digests("json_extract(record, '$[0]')", "json_extract(record, '$[5]')", table)

    def _digests(self, one: str, other: str, table: str) -> set[str]:
        (text,) = self.database.execute(
            f"SELECT group_concat({one} || ' ' || {other}, ' ') FROM {table}"
        ).fetchone()
        return set((text or "").split())


@contextmanager
def site_lock(folder: Path, site_name: str) -> Iterator[None]:
    """Locks a site for the window and the command line alike. The system frees it if its holder dies."""
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        headline = f"Site Mirror is already working on “{site_name}”."
        raise BusyError(headline, "Wait for that to finish, then try again.") from None
    try:
        yield
    finally:
        lock.release()


def set_catalog_aside(folder: Path) -> Path:
    """Moves a damaged catalog, and the files that only it could name, out of the way."""
    aside = folder / f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 1000:03}"
    aside.mkdir()
    for name in (f"{CATALOG}-wal", f"{CATALOG}-shm", CATALOG, "content"):
        if (folder / name).exists():
            (folder / name).rename(aside / name)
    return aside
