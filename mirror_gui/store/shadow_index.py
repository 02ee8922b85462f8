"""Questions to the shadow index. They serve mirrored sites and site folders alike."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from mirror_gui.model.graph import IndexedFile
from mirror_gui.store.database import rows_in_bulk
from mirror_gui.store.nodes import Status

# Several addresses may share one file; they have the same links, so any one of them stands for it.
_FILES = "SELECT min(id) AS id, path FROM nodes WHERE status = 'saved' AND path IS NOT NULL GROUP BY path"


class Target(NamedTuple):
    """Where a link leads: a file, or else an address and why it has none."""

    address: str
    path: str | None
    status: Status
    reason: str
    detail: str
    roles: int


class ShadowIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def files(self) -> list[IndexedFile]:
        return self._files("1")

    def file(self, path: str) -> IndexedFile | None:
        return next(iter(self._files("path = ?", path)), None)

    def links_to(self, path: str) -> list[IndexedFile]:
        """The other files that link here, directly or through a redirect."""
        targets = "SELECT id FROM nodes WHERE path = ?1"
        return self._files(
            f"path != ?1 AND id IN (SELECT source FROM links WHERE target IN ({targets}))", path
        )

    def links_to_address(self, key: str) -> list[IndexedFile]:
        targets = "SELECT id FROM nodes WHERE key = ?1 UNION SELECT n.id FROM nodes n JOIN nodes t "
        targets += "ON n.redirect_to = t.id WHERE t.key = ?1"
        return self._files(f"id IN (SELECT source FROM links WHERE target IN ({targets}))", key)

    def links_from(self, path: str) -> list[Target]:
        """One row for each other file or address. A redirect takes the status of where it ends."""
        source = self.file(path)
        rows = self._database.execute(
            "SELECT key, path, status, reason, detail, roles, redirect_to "
            "FROM links JOIN nodes ON id = target WHERE source = ? ORDER BY path IS NULL, path, key",
            (source.id if source else 0,),
        )
        targets: dict[str, Target] = {}
        for key, target_path, status, reason, detail, roles, redirect_to in rows.fetchall():
            if redirect_to is not None:
                status, reason, detail = self._end_of_redirects(redirect_to)
            if status != Status.SAVED:
                target_path = None
            if target_path != path:
                earlier = targets.get(target_path or key)
                roles |= earlier.roles if earlier else 0
                targets[target_path or key] = Target(key, target_path, Status(status), reason, detail, roles)
        return list(targets.values())

    def file_ids(self) -> dict[int, int]:
        """For every node that leads to a file, the id of that file as `files` gives it."""
        return dict(self._database.execute(f"SELECT n.id, f.id FROM nodes n JOIN ({_FILES}) f USING (path)"))

    def links(self) -> Iterator[tuple[int, int, int]]:
        """(source id, target id, roles) for the whole site; `file_ids` turns the ids into files."""
        return self._database.execute("SELECT source, target, roles FROM links")

    def troubled(self) -> list[Target]:
        """Each address that is broken, failed, was left out, or could not be refreshed."""
        rows = self._database.execute(
            "SELECT key, path, status, reason, detail FROM nodes WHERE reason != '' OR status = 'missing' "
            "ORDER BY key"
        )
        return [
            Target(key, path, Status(status), reason, detail, 0) for key, path, status, reason, detail in rows
        ]

    def _files(self, condition: str, *values: str) -> list[IndexedFile]:
        query = (
            "SELECT min(id) AS id, path, key, title, media_type, size FROM nodes "
            f"WHERE status = 'saved' AND path IS NOT NULL AND {condition} GROUP BY path ORDER BY path"
        )
        row = "json_array(id, path, key, title, media_type, size)"
        return list(map(IndexedFile._make, rows_in_bulk(self._database, row, query, *values)))

    def _end_of_redirects(self, node: int) -> tuple[str, str, str]:
        seen = set()
        while node not in seen:
            seen.add(node)
            query = "SELECT status, reason, detail, redirect_to FROM nodes WHERE id = ?"
            status, reason, detail, node = self._database.execute(query, (node,)).fetchone()
            if node is None:
                return status, reason, detail
        return Status.MISSING, "redirect-loop", ""
