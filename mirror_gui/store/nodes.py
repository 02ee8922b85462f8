"""The shadow index as it is written: one node for each address, and the links between nodes."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from operator import attrgetter
from sys import intern

import msgspec

from mirror_gui.links.media import VAGUE_TYPES, is_page
from mirror_gui.links.roles import Role

# Reasons that are only remarks on a file which is itself up to date.
TOO_LARGE_TO_SCAN = "too-large-to-scan"
UNPARSABLE_LINK = "unparsable-link"
REMARKS = (TOO_LARGE_TO_SCAN, UNPARSABLE_LINK)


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
    kind: str = ""  # of a page with scripts: the same for those that behave alike
    made_up: str = ""  # JSON: the places in `original` where each reply has another value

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
_STATUSES = {status.value: status for status in Status}


def _nodes_where(database: sqlite3.Connection, condition: str, *values: object) -> Iterator[Node]:
    for row in database.execute(f"{_SELECT} WHERE {condition}", values):
        node = Node(*row)
        node.status, node.kind = _STATUSES[row[3]], intern(node.kind)
        yield node


def unpack_link(packed: int) -> tuple[int, int]:
    """Splits a packed link into (target id, roles)."""
    return packed >> 16, packed & 0xFFFF


class NodeTable:
    """Every node in memory, for the one job that holds the site's lock. Links stay in the database."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.by_id: dict[int, Node] = {}
        self.by_key: dict[str, Node] = {}
        self._unsaved: set[Node] = set()
        self._just_set: tuple[Node | None, list[int]] = (None, [])  # a crawl follows those links next
        for node in _nodes_where(database, "1"):
            self.by_id[node.id] = self.by_key[node.key] = node
        self._last_id = max(self.by_id, default=0)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.by_id.values())

    def get_or_add(self, key: str, url: str = "") -> Node:
        node = self.by_key.get(key)
        if node is None:
            self._last_id += 1
            node = Node(self._last_id, key, "" if url == key else url)
            self.by_id[node.id] = self.by_key[key] = node
            self._unsaved.add(node)
        return node

    def update(self, node: Node, **values: object) -> None:
        for name, value in values.items():
            if getattr(node, name) != value:
                setattr(node, name, value)
                self._unsaved.add(node)

    def commit(self) -> None:
        self._database.executemany(_SAVE, map(_ROW_OF, self._unsaved))
        self._unsaved.clear()
        self._database.commit()

    def links_of(self, source: Node) -> list[tuple[int, int]]:
        """(target id, roles) for each target."""
        return [unpack_link(each) for each in self.packed_links_of(source)]

    def packed_links_of(self, source: Node) -> Sequence[int]:
        if source is self._just_set[0]:
            return self._just_set[1]
        if not self._database.in_transaction:
            self._database.execute("BEGIN")  # or each of a crawl's queries would take and free the file locks
        query = "SELECT json_group_array(target << 16 | roles) FROM links WHERE source = ?"
        links: list[int] = msgspec.json.decode(self._database.execute(query, (source.id,)).fetchone()[0])
        return links

    def set_links(self, source: Node, roles_by_target: Mapping[int, int]) -> None:
        # Packed into one value, here and when read: each row in or out costs a wait for the GIL.
        packed = [target << 16 | roles for target, roles in sorted(roles_by_target.items())]
        self._database.execute("DELETE FROM links WHERE source = ?", (source.id,))
        self._database.execute(
            "INSERT INTO links SELECT ?, value >> 16, value & 65535 FROM json_each(?)",
            (source.id, str(packed)),
        )
        self._just_set = source, packed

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
        """Deletes nodes and their links. No remaining node may link or redirect to them."""
        for node in list(nodes):
            self._database.execute("DELETE FROM links WHERE source = ?", (node.id,))
            self._database.execute("DELETE FROM nodes WHERE id = ?", (node.id,))
            self._unsaved.discard(node)
            del self.by_id[node.id], self.by_key[node.key]


class NodeRows:
    """Reads and changes nodes in the database, for work that is not worth loading a NodeTable."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def by_id(self, node_id: int | None) -> Node | None:
        return next(_nodes_where(self._database, "id = ?", node_id), None)

    def by_key(self, key: str) -> Node | None:
        return next(_nodes_where(self._database, "key = ?", key), None)

    def at(self, path: str) -> list[Node]:
        """The addresses of a file, and those that redirect to it."""
        return list(_nodes_where(self._database, "path = ?", path))

    def saved_at(self, path: str) -> list[Node]:
        return list(_nodes_where(self._database, "path = ? AND status = 'saved'", path))

    def sources_of(self, target: Node) -> list[Node]:
        return list(
            _nodes_where(self._database, "id IN (SELECT source FROM links WHERE target = ?)", target.id)
        )

    def targets_of(self, source: Node) -> list[Node]:
        condition = "status = 'saved' AND id IN (SELECT target FROM links WHERE source = ?) ORDER BY id"
        return list(_nodes_where(self._database, condition, source.id))

    def titled(self, title: str, most: int) -> list[Node]:
        return list(_nodes_where(self._database, "title = ? AND status = 'saved' LIMIT ?", title, most))

    def respelled(self) -> list[Node]:
        """The nodes that a page spells otherwise than their key."""
        return list(_nodes_where(self._database, "url != ''"))

    def carried(self) -> list[Node]:
        """The nodes that a script imports or fetches."""
        return list(
            _nodes_where(self._database, f"id IN (SELECT target FROM links WHERE roles & {Role.CARRIED:d})")
        )

    def other_names(self) -> list[tuple[str, str]]:
        """(key, path) of each address that redirects to a file, or shares one with another."""
        shared = "SELECT path FROM nodes WHERE path IS NOT NULL GROUP BY path HAVING count(*) > 1"
        return self._database.execute(f"SELECT key, path FROM nodes WHERE path IN ({shared})").fetchall()

    def with_query(self) -> list[str]:
        return [key for (key,) in self._database.execute("SELECT key FROM nodes WHERE instr(key, '?')")]

    def leading_to(self, is_wanted: Callable[[str], bool], after: str, most: int) -> list[Node]:
        """The next addresses in a circle, by key, that are or redirect to a file of a wanted media type.

        A file of a vague type does not count if it is only embedded.
        """
        if not (types := self._media_types(is_wanted)):
            return []
        files = f"""
            SELECT path FROM nodes WHERE status = 'saved' AND media_type IN (SELECT value FROM json_each(?))
            AND (media_type NOT IN {VAGUE_TYPES} OR coalesce(
                (SELECT max(roles & ~{int(Role.EMBED | Role.INLINE)}) FROM links WHERE target = id), 1))
        """
        condition = f"status IN ('saved', 'redirect') AND path IN ({files}) ORDER BY key <= ?, key LIMIT ?"
        return list(_nodes_where(self._database, condition, json.dumps(types), after, most))

    def mark_stale(self, keys: Iterable[str]) -> None:
        self._database.executemany("UPDATE nodes SET recheck = 1 WHERE key = ?", ((key,) for key in keys))

    def mark_types_stale(self, is_stale: Callable[[str], bool]) -> None:
        types = [(each,) for each in self._media_types(is_stale)]
        self._database.executemany("UPDATE nodes SET recheck = 1 WHERE media_type = ?", types)

    def forget_spellings(self, nodes: Iterable[Node]) -> None:
        query = "UPDATE nodes SET url = '', recheck = 1 WHERE id = ?"
        self._database.executemany(query, ((node.id,) for node in nodes))

    def note_made_up(self, node: Node, places: str) -> None:
        self._database.execute("UPDATE nodes SET made_up = ? WHERE id = ?", (places, node.id))

    def respell(self, new_address: Callable[[str], str]) -> None:
        """Gives nodes other addresses. One that had such an address gets a key that nothing leads to."""
        moved = [node for node in _nodes_where(self._database, "1") if new_address(node.key) != node.key]
        keys = [(new_address(node.key),) for node in moved]
        self._database.executemany("UPDATE nodes SET key = key || '#' || id WHERE key = ?", keys)
        self._database.executemany(
            "UPDATE OR IGNORE nodes SET key = ?, url = ?, redirect_to = NULL, reason = '', detail = '', "
            "status = iif(original = '', 'new', 'saved') WHERE id = ?",
            ((new_address(node.key), new_address(node.url), node.id) for node in moved),
        )

    def forget_scans(self) -> None:
        self._database.execute("UPDATE nodes SET scanned = 0, fixed = ''")

    def forget_content(self, digests: list[str]) -> None:
        for column in ("fixed", "original"):
            self._database.execute(
                f"UPDATE nodes SET fixed = '', {column} = '' "
                f"WHERE {column} IN (SELECT value FROM json_each(?))",
                (json.dumps(digests),),
            )

    def _media_types(self, is_wanted: Callable[[str], bool]) -> list[str]:
        rows = self._database.execute("SELECT DISTINCT media_type FROM nodes")
        return [media_type for (media_type,) in rows if is_wanted(media_type)]
