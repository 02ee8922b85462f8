"""Notices as they are kept: what each says, and whether it has gone."""

import json
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mirror_gui.errors import UsageError
from mirror_gui.model.notices import State
from mirror_gui.moves.notices.database import is_in_use, transaction


class News(StrEnum):
    MOVED = "moved"
    REMOVED = "removed"
    RESTORED = "restored"
    CHANGED = "changed"


class Item(NamedTuple):
    """One piece of news, stored as a JSON list in this order. `old` and `new` are below the root."""

    news: News
    their_page: str
    our_path: str  # where the file is now, or last was
    old: str
    new: str = ""


class Wording(NamedTuple):
    """The user's own words for a notice, stored as a JSON list in this order. Empty ones are the usual."""

    subject: str = ""
    text: str = ""
    news: str = ""  # the usual paragraphs on the pages, as they read when `text` was written


@dataclass(frozen=True, slots=True)
class Notice:
    id: int
    email: str
    state: State
    cause: str  # why it could not be sent
    time: float  # of the last change to it
    items: tuple[Item, ...]
    wording: Wording = field(default_factory=Wording)

    @property
    def is_waiting(self) -> bool:
        return self.state not in (State.SENT, State.DISCARDED)


class Outbox:
    def __init__(self, site_folder: Path) -> None:
        self._site_folder = site_folder

    def all(self) -> list[Notice]:
        if not is_in_use(self._site_folder):
            return []
        with transaction(self._site_folder, writing=False) as database:
            return _read(database, "1")

    def waiting(self) -> list[Notice]:
        return [notice for notice in self.all() if notice.is_waiting]

    def chosen(self, ids: Iterable[int] | None) -> list[Notice]:
        """The notices with these numbers, or for None all that wait."""
        if ids is None:
            return self.waiting()
        known = {notice.id: notice for notice in self.all()}
        try:
            return [known[number] for number in dict.fromkeys(ids)]
        except KeyError as error:
            raise UsageError(f"No notice has the number {error}.", "The outbox lists them.") from None

    def mark(self, notice: Notice, state: State, cause: str = "") -> Notice | None:
        """Sets a notice's state. Returns None if another job changed it after the caller read it."""
        with transaction(self._site_folder) as database:
            if _read(database, f"id = {notice.id:d}") != [notice]:
                return None
            update = "UPDATE notices SET state = ?, cause = ?, time = ? WHERE id = ?"
            database.execute(update, (state, cause, time.time(), notice.id))
            return _read(database, f"id = {notice.id:d}")[0]

    def reword(self, notice: Notice, wording: Wording) -> None:
        with transaction(self._site_folder) as database:
            database.execute("UPDATE notices SET wording = ? WHERE id = ?", (json.dumps(wording), notice.id))


class Drafts:
    """The notices that have not gone yet, one for each recipient, so that later news joins earlier."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        unsent = _read(database, "state IN ('draft', 'failed')")
        self._stored = {notice.email.lower(): notice for notice in unsent}
        self._items = {key: list(notice.items) for key, notice in self._stored.items()}
        self._spellings: dict[str, str] = {}

    def items_for(self, email: str) -> list[Item]:
        """The news for one recipient: the list itself, for the caller to change."""
        self._spellings.setdefault(email.lower(), email)
        return self._items.setdefault(email.lower(), [])

    def save(self) -> int:
        """Stores the drafts. Returns how many are new or now say something else."""
        drafted = 0
        for key, listed in self._items.items():
            stored, items = self._stored.get(key), tuple(dict.fromkeys(listed))
            if stored and not items:
                self._database.execute("DELETE FROM notices WHERE id = ?", (stored.id,))
            elif items and (not stored or stored.items != items):
                notice = stored or Notice(0, self._spellings[key], State.DRAFT, "", 0, ())
                row = (
                    notice.id or None,
                    notice.email,
                    notice.state,
                    notice.cause,
                    time.time(),
                    json.dumps(items),
                    json.dumps(notice.wording),
                )
                self._database.execute("INSERT OR REPLACE INTO notices VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                drafted += 1
        return drafted


def _read(database: sqlite3.Connection, condition: str) -> list[Notice]:
    rows = database.execute(f"SELECT * FROM notices WHERE {condition} ORDER BY id")
    return [
        Notice(
            number,
            email,
            State(state),
            cause,
            when,
            tuple(map(_item, json.loads(items))),
            Wording(*json.loads(own)),
        )
        for number, email, state, cause, when, items, own in rows
    ]


def _item(stored: list[str]) -> Item:
    return Item(News(stored[0]), *stored[1:])
