"""The register: which outside pages link to which of ours, and whom to tell."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mirror_gui.errors import UsageError
from mirror_gui.model.notices import OutsideLink
from mirror_gui.moves.notices.database import is_in_use, transaction


class NewLink(NamedTuple):
    their_page: str
    our_path: str
    email: str
    wants_changes: bool | None = None  # None: not said, so a known link keeps its choice


class Register:
    def __init__(self, site_folder: Path) -> None:
        self._site_folder = site_folder

    def all(self) -> list[OutsideLink]:
        if not is_in_use(self._site_folder):
            return []
        with transaction(self._site_folder, writing=False) as database:
            return read_links(database)

    def add(self, links: Iterable[NewLink]) -> list[tuple[OutsideLink, bool]]:
        """Registers links. Returns each as it now stands, and whether it is new."""
        with transaction(self._site_folder) as database:
            return [_add(database, link) for link in links]

    def remove(self, ids: Iterable[int]) -> list[OutsideLink]:
        with transaction(self._site_folder) as database:
            known = {link.id: link for link in read_links(database)}
            removed = []
            for number in dict.fromkeys(ids):
                if number not in known:
                    raise UsageError(f"No outside link has the number {number}.", "Nothing was removed.")
                database.execute("DELETE FROM links WHERE id = ?", (number,))
                removed.append(known[number])
            return removed


def read_links(database: sqlite3.Connection) -> list[OutsideLink]:
    rows = database.execute("SELECT * FROM links ORDER BY our_path, their_page, email")
    return [
        OutsideLink(number, theirs, ours, email, bool(wants)) for number, theirs, ours, email, wants in rows
    ]


def _add(database: sqlite3.Connection, link: NewLink) -> tuple[OutsideLink, bool]:
    known = database.execute(
        "SELECT id, email, wants_changes FROM links "
        "WHERE their_page = ?1 AND our_path = ?2 AND (lower(email) = lower(?3) OR '' IN (email, ?3))",
        link[:3],
    ).fetchone()
    number, email, wanted = known or (None, "", False)
    wants = bool(wanted) if link.wants_changes is None else link.wants_changes
    values = (link.their_page, link.our_path, email or link.email, wants)
    cursor = database.execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?)", (number, *values))
    return OutsideLink(cursor.lastrowid or 0, *values), known is None
