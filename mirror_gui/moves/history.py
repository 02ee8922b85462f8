"""What must outlast the catalog: applied plans, permanent addresses, and moves that were noticed."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from mirror_gui.model.applied import PastPlan, Stage
from mirror_gui.model.plan import Plan, Repair, Step, step_to_json
from mirror_gui.store.database import open_database, write_errors

DATABASE = "plans.db"
_HOLDS = "the locks, and Undo and redirects for the plans applied so far"
MIGRATIONS = (
    """
CREATE TABLE plans (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, time REAL NOT NULL,
    stage TEXT NOT NULL, summary TEXT NOT NULL, steps TEXT NOT NULL, renames TEXT NOT NULL,
    added TEXT NOT NULL, way_back TEXT NOT NULL
);
CREATE TABLE progress (plan TEXT PRIMARY KEY, reached INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE permanent (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE noticed (old TEXT PRIMARY KEY, new TEXT NOT NULL);
""",
)


UNFINISHED = (Stage.APPLYING, Stage.WRITTEN, Stage.UNDOING, Stage.RESTORED)
IN_EFFECT = (Stage.WRITTEN, Stage.APPLIED, Stage.UNDOING)


class PlanHistory:
    """A site's plans.db. Each change is on the disk by the time its method returns."""

    def __init__(self, site_folder: Path) -> None:
        self._folder = site_folder
        self._database = open_database(site_folder / DATABASE, MIGRATIONS, _HOLDS)
        self._database.execute("PRAGMA synchronous = FULL")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def begin(self, plan_id: str, plan: Plan, time: float, undo_data: object) -> PastPlan:
        """Records that a plan is being applied. `undo_data` is JSON that says how to take it back."""
        past = PastPlan(plan_id, time, Stage.APPLYING, plan.summary, plan.steps, plan.renames, plan.added)
        texts = map(json.dumps, ([*map(step_to_json, plan.steps)], dict(plan.renames), plan.added, undo_data))
        self._change(
            "INSERT INTO plans VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(past.id, time, past.stage, past.summary, *texts)],
        )
        return past

    def plans(self, *stages: Stage) -> list[PastPlan]:
        """The plans at one of these stages, oldest first."""
        rows = self._database.execute(
            "SELECT id, time, stage, summary, steps, renames, added FROM plans "
            f"WHERE stage IN ({', '.join('?' * len(stages))}) ORDER BY number",
            stages,
        )
        return [
            PastPlan(
                *(plan_id, time, Stage(stage), summary),
                steps=msgspec.convert(json.loads(steps), tuple[Step, ...]),
                renames=json.loads(renames),
                added=tuple(json.loads(added)),
            )
            for plan_id, time, stage, summary, steps, renames, added in rows
        ]

    def undo_data(self, plan_id: str) -> Any:
        row = self._database.execute("SELECT way_back FROM plans WHERE id = ?", (plan_id,)).fetchone()
        return json.loads(row[0])

    def written(self, plan_id: str) -> dict[str, str]:
        """The digest of each file that a plan wrote in a site folder, by its path before any move."""
        operations = self.undo_data(plan_id)["operations"]
        return {path: after for kind, path, _, after, *_ in operations if kind == "write"}

    def set_state_after(self, plan_id: str, state: str) -> None:
        """Records the state that a plan left. While the site is in it, nothing is in the way of an undo."""
        statement = "UPDATE plans SET way_back = json_set(way_back, '$.state', ?) WHERE id = ?"
        self._change(statement, [(state, plan_id)])

    def set_forwarding(self, plan_id: str, operations: Sequence[object]) -> None:
        """Records the forwarding pages that an undo is about to take along."""
        statement = "UPDATE plans SET way_back = json_set(way_back, '$.forwarding', json(?)) WHERE id = ?"
        self._change(statement, [(json.dumps(operations), plan_id)])

    def set_announced(self, plan_id: str) -> None:
        """Records that others had learnt a plan's addresses when it was undone."""
        latest = "(SELECT id FROM plans ORDER BY number DESC LIMIT 1)"
        statement = f"UPDATE plans SET way_back = json_set(way_back, '$.announced', {latest}) WHERE id = ?"
        self._change(statement, [(plan_id,)])

    def announced(self) -> dict[str, str]:
        """For each plan that was announced and then undone, the plan that was the newest at that time."""
        query = "SELECT id, json_extract(way_back, '$.announced') FROM plans WHERE stage = ?"
        return {plan: latest for plan, latest in self._database.execute(query, (Stage.UNDONE,)) if latest}

    def set_stage(self, plan_id: str, stage: Stage, permanent: Iterable[str] | None = None) -> None:
        """Records how far a plan has come and, in the same transaction, the permanent addresses if given."""
        with self._transaction():
            self._database.execute("UPDATE plans SET stage = ? WHERE id = ?", (stage, plan_id))
            self._database.execute("DELETE FROM progress WHERE plan = ?", (plan_id,))
            if permanent is not None:
                self._database.execute("DELETE FROM permanent")
                self._database.executemany("INSERT OR IGNORE INTO permanent VALUES (?)", zip(permanent))

    def forget(self, plan_id: str) -> None:
        self._change("DELETE FROM plans WHERE id = ?", [(plan_id,)])

    def reached(self, plan_id: str) -> int:
        """How many of the plan's operations may have begun."""
        row = self._database.execute("SELECT reached FROM progress WHERE plan = ?", (plan_id,)).fetchone()
        return int(row[0]) if row else 0

    def set_reached(self, plan_id: str, count: int) -> None:
        self._change("INSERT OR REPLACE INTO progress VALUES (?, ?)", [(plan_id, count)])

    def permanent(self) -> list[str]:
        return [path for (path,) in self._database.execute("SELECT path FROM permanent ORDER BY path")]

    def lock(self, path: str) -> None:
        self._change("INSERT OR IGNORE INTO permanent VALUES (?)", [(path,)])

    def unlock(self, path: str) -> None:
        self._change("DELETE FROM permanent WHERE path = ?", [(path,)])

    def noticed(self) -> list[Repair]:
        return [Repair(*row) for row in self._database.execute("SELECT old, new FROM noticed ORDER BY rowid")]

    def set_noticed(self, moves: Sequence[Repair]) -> None:
        if list(moves) != self.noticed():
            with self._transaction():
                self._database.execute("DELETE FROM noticed")
                rows = [(move.old, move.new) for move in moves]
                self._database.executemany("INSERT OR REPLACE INTO noticed VALUES (?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with write_errors(self._folder), self._database:
            yield

    def _change(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._transaction():
            self._database.executemany(statement, rows)


def has_unfinished_plan(site_folder: Path) -> bool:
    if not (site_folder / DATABASE).exists():
        return False
    with PlanHistory(site_folder) as history:
        return bool(history.plans(*UNFINISHED))


def remembered_moves(site_folder: Path) -> list[tuple[str, str]]:
    """(old path, final path) for each file that was moved. Paths that hold a file again are left out."""
    with PlanHistory(site_folder) as history:
        plans, announced = history.plans(*IN_EFFECT, Stage.UNDONE), history.announced()
    changes: list[tuple[Mapping[str, str | None], Sequence[str]]] = []
    for plan in plans:
        if not plan.is_undone or plan.id in announced:  # people have the addresses that it made
            renames = {old: new for old, new in plan.renames.items() if new or not plan.is_undone}
            changes.append((renames, plan.added))
        for undone in (each for each in reversed(plans) if announced.get(each.id) == plan.id):
            changes.append(({new: old for old, new in undone.renames.items() if new}, ()))
    final: dict[str, str] = {}
    for moved, added in changes:
        followed = {old: moved.get(path, path) for old, path in final.items()} | dict(moved)
        occupied = {*moved.values(), *added}
        final = {old: path for old, path in followed.items() if path is not None and old not in occupied}
    return sorted(final.items())
