"""The shadow index as it is written: one node for each address, and the links between nodes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from operator import attrgetter
from typing import Any

from mirror_gui.links.media import is_page
from mirror_gui.links.roles import Role


class Status(StrEnum):
    NEW = "new"  # linked to, and nothing more is known yet
    SAVED = "saved"  # there is a file; `reason` is set if the last attempt to refresh it failed
    REDIRECT = "redirect"  # the server sends readers on to `redirect_to`
    ALIAS = "alias"  # another spelling of `redirect_to`, such as a folder for its index page
    MISSING = "missing"  # broken on the site itself
    FAILED = "failed"  # could not be fetched, and there is no earlier file
    OUTSIDE = "outside"  # not part of the site
    SKIPPED = "skipped"  # left out by a rule or a limit, which `reason` names


@dataclass(slots=True, eq=False)
class Node:
    id: int
    key: str  # the normalised address
    url: str = ""  # as a page wrote it, where that differs from the key
    status: Status = Status.NEW
    reason: str = ""
    detail: str = ""
    redirect_to: int | None = None
    redirect_fragment: str = ""
    path: str | None = None  # the file that links to this address lead to, after any redirects
    path_fragment: str = ""
    media_type: str = ""
    title: str = ""
    size: int = 0
    original: str = ""  # digest of the bytes as they were fetched
    charset: str = ""
    filename: str = ""
    etag: str = ""
    last_modified: str = ""
    nofollow: bool = False
    stamp: str = ""  # what the listing (or the disk, in a site folder) said when it was last read
    recheck: bool = False  # it was stale yet came back the same, so a cache may be lagging
    scanned: bool = False  # the stored links are those of `original`
    fixed: str = ""  # digest of the bytes with their links fixed; empty when that must be done again
    fixed_size: int = 0

    @property
    def address(self) -> str:
        return self.url or self.key


COLUMNS = [each.name for each in fields(Node)]
_ROW_OF = attrgetter(*COLUMNS)
_SELECT = f"SELECT {', '.join(COLUMNS)} FROM nodes"
_SAVE = (
    f"INSERT INTO nodes ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))}) "
    f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in COLUMNS[1:])}"
)
_parse_json = json.JSONDecoder().raw_decode
_STATUSES = {status.value: status for status in Status}


def nodes_where(database: sqlite3.Connection, condition: str, *values: object) -> Iterator[Node]:
    for row in database.execute(f"{_SELECT} WHERE {condition}", values):
        node = Node(*row)
        node.status = _STATUSES[row[3]]
        yield node


def unpack_link(packed: int) -> tuple[int, int]:
    """(target id, roles)."""
    return packed >> 16, packed & 0xFFFF


@dataclass(slots=True)
class Edits:
    """What has been done to a NodeTable since `note_edits`."""

    rows: dict[Node, tuple[Any, ...] | None] = field(default_factory=dict)  # as they were; None if new
    links: set[int] = field(default_factory=set)  # packed; those that some file gained or lost

    def nodes(self) -> dict[Node, Node | None]:
        """Each node that is different now, with what it was."""
        return {node: Node(*row) if row else None for node, row in self.rows.items() if row != _ROW_OF(node)}


class NodeTable:
    """Every node in memory, for the one job that holds the site's lock. Links stay in the database."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.by_id: dict[int, Node] = {}
        self.by_key: dict[str, Node] = {}
        self._unsaved: set[Node] = set()
        self._edits: Edits | None = None
        for node in nodes_where(database, "1"):
            self.by_id[node.id] = self.by_key[node.key] = node
        self._last_id = max(self.by_id, default=0)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.by_id.values())

    def note_edits(self) -> Edits:
        self._edits = Edits()
        return self._edits

    def stop_noting_edits(self) -> None:
        self._edits = None

    @property
    def uncommitted(self) -> int:
        return len(self._unsaved)

    def get_or_add(self, key: str, url: str = "") -> Node:
        node = self.by_key.get(key)
        if node is None:
            self._last_id += 1
            node = Node(self._last_id, key, "" if url == key else url)
            self.by_id[node.id] = self.by_key[key] = node
            self._unsaved.add(node)
            if self._edits:
                self._edits.rows[node] = None
        return node

    def update(self, node: Node, **values: object) -> None:
        for name, value in values.items():
            if getattr(node, name) != value:
                if self._edits and node not in self._edits.rows:
                    self._edits.rows[node] = _ROW_OF(node)
                setattr(node, name, value)
                self._unsaved.add(node)

    def commit(self) -> None:
        self._database.executemany(_SAVE, map(_ROW_OF, self._unsaved))
        self._unsaved.clear()
        self._database.commit()

    def links_of(self, source: Node) -> list[tuple[int, int]]:
        """(target id, roles) for each target."""
        return [unpack_link(each) for each in self.packed_links_of(source)]

    def packed_links_of(self, source: Node) -> list[int]:
        if not self._database.in_transaction:
            self._database.execute("BEGIN")  # or each of a walk's queries would take and free the file locks
        query = "SELECT group_concat(target << 16 | roles) FROM links WHERE source = ?"
        text = self._database.execute(query, (source.id,)).fetchone()[0]
        return _parse_json(f"[{text}]")[0] if text else []

    def set_links(self, source: Node, roles_by_target: Mapping[int, int]) -> None:
        # Packed into one value, here and when read: each row in or out costs a wait for the GIL.
        packed = [target << 16 | roles for target, roles in sorted(roles_by_target.items())]
        if self._edits:
            self._edits.links |= set(packed).symmetric_difference(self.packed_links_of(source))
        self._database.execute("DELETE FROM links WHERE source = ?", (source.id,))
        self._database.execute(
            "INSERT INTO links SELECT ?, value >> 16, value & 65535 FROM json_each(?)",
            (source.id, str(packed)),
        )

    def sources_of(self, target: Node, roles: int = -1) -> list[Node]:
        query = "SELECT source FROM links WHERE target = ?" + ("" if roles < 0 else f" AND roles & {roles:d}")
        return [self.by_id[source] for (source,) in self._database.execute(query, (target.id,))]

    def unfix(self, nodes: Iterable[Node]) -> None:
        """Marks files to be fixed again, along with every file that their bytes go into."""
        waiting, seen = list(nodes), set()
        while waiting:
            node = waiting.pop()
            self.update(node, fixed="")
            if not is_page(node.media_type) and node not in seen:
                seen.add(node)
                waiting += self.sources_of(node, Role.INLINE)
                query = "SELECT id FROM nodes WHERE path = ? AND redirect_to IS NOT NULL"
                waiting += [self.by_id[alias] for (alias,) in self._database.execute(query, (node.path,))]

    def sharing_file_with(self, node: Node) -> list[Node]:
        query = "SELECT id FROM nodes WHERE path = ? AND id != ? AND status = 'saved'"
        return [self.by_id[twin] for (twin,) in self._database.execute(query, (node.path, node.id))]

    def delete(self, nodes: Iterable[Node]) -> None:
        """The caller makes sure that no remaining node links or redirects to these."""
        for node in list(nodes):
            self._database.execute("DELETE FROM links WHERE source = ?", (node.id,))
            self._database.execute("DELETE FROM nodes WHERE id = ?", (node.id,))
            self._unsaved.discard(node)
            del self.by_id[node.id], self.by_key[node.key]
