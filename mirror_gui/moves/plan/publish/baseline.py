"""What production and a test folder last had in common, which tells whose change a difference is.

Each comparison notes what it saw. What a publish wrote is read from the plan history, so an undo or a
rollback takes it out of the baseline too.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection

from mirror_gui.model.applied import PastPlan, Stage
from mirror_gui.model.plan import Publish
from mirror_gui.moves.history import IN_EFFECT, PlanHistory
from mirror_gui.store.database import open_database, write_errors

MIGRATIONS = (
    """
CREATE TABLE seen (
    test_folder TEXT NOT NULL, path TEXT NOT NULL, digest TEXT NOT NULL, after_plan TEXT NOT NULL,
    UNIQUE (test_folder, path)
);
""",
)


class Baseline:
    def __init__(self, site_folder: Path, history: PlanHistory, test_folder: str) -> None:
        self._site_folder, self._test_folder = site_folder, test_folder
        plans = history.plans(*Stage)
        self._newest_plan = plans[-1].id if plans else ""
        published = {
            plan.id: step.test_folder
            for plan in plans
            if plan.stage in IN_EFFECT and isinstance(step := plan.steps[0], Publish)
        }
        self.published_at = max((plan.time for plan in plans if plan.id in published), default=None)
        # A mere look at another folder, such as a backup of production, must not count as publishing it.
        seen = self._seen({test_folder, *published.values()})
        self.digests: dict[str, str] = seen[""]  # by path; "" for a file that test has never given
        self.vacated: set[str] = set()  # the paths that a publish has moved a file from
        for plan in plans:
            if plan.id in published:
                self._replay(plan, history.written(plan.id))
            self.digests |= seen[plan.id]

    def note(self, digests: Mapping[str, str]) -> None:
        rows = [
            (self._test_folder, path, digest, self._newest_plan)
            for path, digest in digests.items()
            if self.digests.get(path) != digest
        ]
        with closing(self._open()) as database, write_errors(self._site_folder), database:
            database.executemany("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)", rows)

    def _replay(self, plan: PastPlan, written: Mapping[str, str]) -> None:
        self.digests |= written
        self.vacated.difference_update(plan.added, plan.renames.values())
        for old, new in plan.renames.items():
            if new:
                self.digests[new], self.digests[old] = self.digests.get(old, ""), ""
                self.vacated.add(old)

    def _seen(self, test_folders: set[str]) -> dict[str, dict[str, str]]:
        """The notes on these folders, by the plan after which they were made."""
        seen: dict[str, dict[str, str]] = defaultdict(dict)
        with closing(self._open()) as database:
            for folder, path, digest, plan_id in database.execute("SELECT * FROM seen ORDER BY rowid"):
                if folder in test_folders:
                    seen[plan_id][path] = digest
        return seen

    def _open(self) -> Connection:
        holds = "the record of what was published"
        return open_database(self._site_folder / "published.db", MIGRATIONS, holds)
