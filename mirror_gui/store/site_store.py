"""One site's folder in the user's data folder."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from mirror_gui.errors import BusyError
from mirror_gui.store.content import ContentStore
from mirror_gui.store.database import open_unchecked
from mirror_gui.store.history import History
from mirror_gui.store.ledger import Ledger
from mirror_gui.store.schema import MIGRATIONS

CATALOG = "catalog.db"
KEPT_ASIDE = "kept-aside"


class SiteStore:
    """For one thread. Anyone may read; only the holder of `site_lock` writes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = open_unchecked(folder / CATALOG, MIGRATIONS)
        self.content = ContentStore(folder / "content")
        self.ledger = Ledger(self.database)
        self.history = History(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_fact(self, name: str, value: object) -> None:
        self.database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def commit_durably(self) -> None:
        """An ordinary commit survives a killed process; this one survives a power cut too."""
        self.database.commit()
        self.database.execute("PRAGMA synchronous = FULL")
        self.set_fact("flushed", time.time())  # a write, so that the whole log is flushed
        self.database.commit()
        self.database.execute("PRAGMA synchronous = NORMAL")

    def current_digests(self) -> set[str]:
        """The stored files that are needed with no regard to history."""
        digests = {each for row in self.database.execute("SELECT original, fixed FROM nodes") for each in row}
        return digests.union(*map(self.digests_in, ("published", "pending", "journal")))

    def digests_in(self, table: str) -> set[str]:
        """The `digest` and `original` of each record in a table."""
        fields = "json_extract(record, '$[0]'), json_extract(record, '$[5]')"
        rows = self.database.execute(f"SELECT {fields} FROM {table}")
        return {each for row in rows for each in row}


@contextmanager
def site_lock(folder: Path, site_name: str) -> Iterator[None]:
    """One lock for the window, the tray and the command line. The system frees it if its holder dies."""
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
