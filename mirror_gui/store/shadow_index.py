"""Queries on the shadow index. They serve mirrored sites and site folders alike."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mirror_gui.links.roles import Role
from mirror_gui.model.graph import IndexedFile
from mirror_gui.store.database import rows_in_bulk
from mirror_gui.store.nodes import Status

BREAKING_CASE = "breaking-case"  # the reason of a link in the wrong letter case, if the server minds that
_IS_FILE = "status = 'saved' AND path IS NOT NULL"
_FOLLOWED_BY_READERS = int(Role.NAVIGATE | Role.NOFOLLOW | Role.FRAME)


class IndexedAddress(NamedTuple):
    """The part of a `Node` that says where an address leads, or why it leads nowhere."""

    id: int
    address: str  # normalised
    url: str  # as a page wrote it
    path: str | None
    path_fragment: str
    status: Status
    reason: str
    detail: str
    redirect_to: int | None


class IndexedOriginal(NamedTuple):
    """What it takes to read a file as the site gave it."""

    url: str
    media_type: str
    charset: str
    digest: str  # empty in a site folder


class Route(NamedTuple):
    """An address, and each that it redirects to in turn."""

    stops: list[IndexedAddress]

    @property
    def end(self) -> IndexedAddress:
        return self.stops[-1]

    @property
    def is_loop(self) -> bool:
        return self.end.redirect_to is not None

    @property
    def is_broken(self) -> bool:
        return self.is_loop or self.end.status is Status.MISSING

    @property
    def file(self) -> str | None:
        return self.end.path if self.end.status is Status.SAVED and not self.is_loop else None


class ShadowIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def begin_snapshot(self) -> None:
        """Makes all later queries see one state of the index, although a sync may be writing the next."""
        self._database.execute("BEGIN")

    # Files

    def files(self) -> list[IndexedFile]:
        return self._files("1")

    def originals(self) -> dict[str, IndexedOriginal]:
        """By path."""
        query = (
            "SELECT min(id), path, key, url, media_type, charset, original FROM nodes "
            f"WHERE {_IS_FILE} GROUP BY path"
        )
        rows = rows_in_bulk(
            self._database, "json_array(path, key, url, media_type, charset, original)", query
        )
        return {path: IndexedOriginal(url or key, *rest) for path, key, url, *rest in rows}

    def count_files(self, *media_types: str) -> int:
        """Counts the files of these types, or all of them."""
        of_type = f"media_type IN ({', '.join('?' * len(media_types))})" if media_types else "1"
        query = f"SELECT count(DISTINCT path) FROM nodes WHERE {_IS_FILE} AND {of_type}"
        return int(self._database.execute(query, media_types).fetchone()[0])

    def has_files_in(self, folder: str) -> bool:
        query = f"SELECT 1 FROM nodes WHERE {_IS_FILE} AND substr(path, 1, length(?1)) = ?1 LIMIT 1"
        return self._database.execute(query, (folder + "/",)).fetchone() is not None

    def stamps(self) -> dict[str, str]:
        """By path, what the disk or the listing said of each file when it was last read."""
        return dict(self._database.execute(f"SELECT path, stamp FROM nodes WHERE {_IS_FILE}"))

    def change_times(self) -> dict[str, float]:
        """By path, when a sync last brought a change to each file."""
        query = "SELECT path, max(time) FROM version_files JOIN versions ON id = version GROUP BY path"
        return dict(self._database.execute(query))

    # Addresses

    def addresses(self) -> list[IndexedAddress]:
        return self._addresses("1")

    def address(self, key: str) -> IndexedAddress | None:
        return next(iter(self._addresses("key = ?", key)), None)

    def troubled(self) -> list[IndexedAddress]:
        """Each address that is broken, failed, was left out, or could not be refreshed."""
        return self._addresses("reason != '' OR status = 'missing' ORDER BY key")

    def unsaved_pages(self) -> list[IndexedAddress]:
        """Each address with no file that readers are sent to, or that only a listing names."""
        return self._addresses(
            "status NOT IN ('saved', 'new', 'alias') AND coalesce("
            f"(SELECT max(roles & {_FOLLOWED_BY_READERS}) FROM links WHERE target = id), 1)"
        )

    def route(self, start: IndexedAddress) -> Route:
        stops = [start]
        while (node := stops[-1].redirect_to) is not None and all(each.id != node for each in stops):
            (onward,) = self._addresses("id = ?", node)
            stops.append(onward)
        return Route(stops)

    # Links

    def broken_links(self) -> set[tuple[str, str]]:
        """(file, address) for each link that leads nowhere. A file's many links to one address are one."""
        suspects = self._addresses("status = 'missing' OR redirect_to IS NOT NULL")
        dead = [each.id for each in suspects if each.reason == BREAKING_CASE or self.route(each).is_broken]
        query = (
            "SELECT source.path, target.key FROM json_each(?) CROSS JOIN nodes target ON target.id = value "
            "CROSS JOIN links ON links.target = target.id "
            "CROSS JOIN nodes source ON source.id = links.source "
            "WHERE source.status = 'saved' AND source.path IS NOT NULL"
        )
        rows = rows_in_bulk(self._database, "json_array(path, key)", query, json.dumps(dead))
        return {(path, key) for path, key in rows}

    def all_links(self) -> Iterator[tuple[int, list[int]]]:
        """Each source's id with the ids of its targets. A row for each link would cost ten times as much."""
        rows = self._database.execute("SELECT source, json_group_array(target) FROM links GROUP BY source")
        return ((source, json.loads(targets)) for source, targets in rows.fetchall())

    def links_with(self, roles: int) -> list[tuple[int, int]]:
        """(source id, target id) for each link that has all of these roles."""
        query = "SELECT source, target FROM links WHERE roles & ?1 = ?1"
        return self._database.execute(query, (roles,)).fetchall()

    def is_followed_to(self, path: str) -> bool:
        """Whether a link that readers follow, or a form, leads to this file from another."""
        query = (
            "SELECT 1 FROM nodes JOIN links ON target = id WHERE path = ? AND source != id "
            f"AND roles & {_FOLLOWED_BY_READERS | Role.MENTION:d} LIMIT 1"
        )
        return self._database.execute(query, (path,)).fetchone() is not None

    def links_from(self, path: str) -> dict[str, Status]:
        """Each other file or address that this file links to, and the status at the end of its redirects."""
        source = f"SELECT min(id) FROM nodes WHERE {_IS_FILE} AND path = ?"
        targets = f"SELECT target FROM links WHERE source = ({source})"
        statuses = {}
        for target in self._addresses(f"id IN ({targets}) ORDER BY path IS NULL, path, key", path):
            route = self.route(target)
            if route.file != path:
                statuses[route.file or target.address] = (
                    Status.MISSING if route.is_broken else route.end.status
                )
        return statuses

    def links_to(self, path: str) -> list[IndexedFile]:
        """The other files that link here, directly or through a redirect."""
        files = self._linking_to("SELECT id FROM nodes WHERE path = ?", path)
        return [file for file in files if file.path != path]

    def links_to_address(self, key: str) -> list[IndexedFile]:
        """The files that link to an address, directly or through a redirect."""
        node = "(SELECT id FROM nodes WHERE key = ?1)"
        return self._linking_to(f"SELECT id FROM nodes WHERE id = {node} OR redirect_to = {node}", key)

    def paths_linking_to(self, targets: Iterable[IndexedAddress]) -> set[str]:
        ids = json.dumps([each.id for each in targets])
        return {file.path for file in self._linking_to("SELECT value FROM json_each(?)", ids)}

    def only_source(self, target: int) -> tuple[str, bool] | None:
        """The one address that links to `target`, and whether it marks that link as nofollow but not all."""
        query = (
            f"SELECT key, link.roles = {Role.NOFOLLOW:d} "
            f"AND EXISTS (SELECT 1 FROM links WHERE source = id AND roles & {Role.NAVIGATE:d}) "
            "FROM links link JOIN nodes ON id = link.source WHERE link.target = ? LIMIT 2"
        )
        rows = self._database.execute(query, (target,)).fetchall()
        return (rows[0][0], bool(rows[0][1])) if len(rows) == 1 else None

    def count_unsaved(self, roles: Role) -> int:
        """The addresses with no file, broken ones apart, that are linked in one of these roles."""
        query = (
            "SELECT count(*) FROM nodes WHERE path IS NULL AND status != 'missing' "
            "AND EXISTS (SELECT 1 FROM links WHERE target = id AND roles & ?)"
        )
        return int(self._database.execute(query, (int(roles),)).fetchone()[0])

    def is_opened_by_readers(self, path: str) -> bool:
        query = (
            "SELECT 1 FROM nodes JOIN links ON target = id "
            f"WHERE path = ? AND roles & {_FOLLOWED_BY_READERS | Role.DOWNLOAD:d} LIMIT 1"
        )
        return self._database.execute(query, (path,)).fetchone() is not None

    def is_linked(self, target: int) -> bool:
        query = "SELECT 1 FROM links WHERE target = ? LIMIT 1"
        return self._database.execute(query, (target,)).fetchone() is not None

    # Building

    @contextmanager
    def rebuilding(self) -> Iterator[None]:
        """Empties the index, and sorts its links last, which is quicker than a million sorted insertions."""
        self._database.execute("DELETE FROM links")
        self._database.execute("DELETE FROM nodes")
        query = "SELECT sql FROM sqlite_master WHERE name = 'links_by_target'"
        (definition,) = self._database.execute(query).fetchone()
        self._database.execute("DROP INDEX links_by_target")  # the caller's rollback brings it back
        yield
        self._database.execute(definition)

    def _linking_to(self, targets: str, value: str) -> list[IndexedFile]:
        return self._files(f"id IN (SELECT source FROM links WHERE target IN ({targets}))", value)

    def _files(self, condition: str, *values: str) -> list[IndexedFile]:
        # Several addresses may share one file; they have the same links, so any one of them stands for it.
        query = (
            "SELECT min(id) AS id, path, key, title, media_type, size FROM nodes "
            f"WHERE {_IS_FILE} AND {condition} GROUP BY path ORDER BY path"
        )
        row = "json_array(id, path, key, title, media_type, size)"
        return list(rows_in_bulk(self._database, row, query, *values, row_type=IndexedFile))

    def _addresses(self, condition: str, *values: object) -> list[IndexedAddress]:
        url = "coalesce(nullif(url, ''), key)"
        row = f"json_array(id, key, {url}, path, path_fragment, status, reason, detail, redirect_to)"
        query = f"SELECT * FROM nodes WHERE {condition}"
        return list(rows_in_bulk(self._database, row, query, *values, row_type=IndexedAddress))
