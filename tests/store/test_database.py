import sqlite3
from contextlib import closing

import pytest

from mirror_gui.errors import MirrorError
from mirror_gui.model.site import CopyRules, Pause, Scope, Site, Source, site_from_json, site_to_json
from mirror_gui.store.database import open_database, rows_in_bulk
from mirror_gui.store.site_store import SiteStore

FIRST = "CREATE TABLE notes (text TEXT);\nINSERT INTO notes VALUES ('a; b');"
SECOND = "ALTER TABLE notes ADD COLUMN seen INTEGER NOT NULL DEFAULT 0;"


def state(file):
    database = sqlite3.connect(file)
    try:
        return database.execute("PRAGMA user_version").fetchone()[0], database.execute(
            "SELECT * FROM notes"
        ).fetchall()
    finally:
        database.close()


def test_new_catalog_has_the_newest_schema(tmp_path):
    with SiteStore(tmp_path) as store:
        assert store.database.execute("PRAGMA user_version").fetchone() == (3,)


def test_each_migration_runs_once_and_keeps_the_data(tmp_path):
    for migrations in ([FIRST], [FIRST, SECOND], [FIRST, SECOND]):
        open_database(tmp_path / "db", migrations).close()
    assert state(tmp_path / "db") == (2, [("a; b", 0)])


def test_migration_that_fails_leaves_the_version_before_it(tmp_path):
    with pytest.raises(sqlite3.OperationalError):
        open_database(tmp_path / "db", [FIRST, "DELETE FROM notes;\nALTER TABLE absent ADD COLUMN x;"])
    assert state(tmp_path / "db") == (1, [("a; b",)])


def test_newer_database_is_refused_and_left_alone(tmp_path):
    open_database(tmp_path / "db", [FIRST, SECOND]).close()
    with pytest.raises(MirrorError, match="newer version"):
        open_database(tmp_path / "db", [FIRST])
    assert state(tmp_path / "db") == (2, [("a; b", 0)])


def test_settings_survive_json_and_missing_ones_get_their_defaults():
    scope, rules = Scope("https://a.test", ("a.test",)), CopyRules(exclude=("/x",), max_depth=2)
    site = Site("1", "Kit", Source.CASTLIST, "https://a.test/c.xml", "/copy", scope, rules, connections=3)
    stored = site_to_json(site)
    assert site_from_json(stored) == site
    del stored["connections"]
    assert site_from_json(stored).connections == 6


@pytest.mark.parametrize("count", [0, 1, 2, 500])
def test_rows_in_bulk_come_whole_and_in_order(count, monkeypatch):
    monkeypatch.setattr("mirror_gui.store.database._PARSED_AT_ONCE", 40)
    rows = [[number, 'a\nline, "quoted"\\ \0 é😀]' * (number % 4)] for number in range(count)]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (n, words)")
        database.executemany("INSERT INTO t VALUES (?, ?)", rows)
        found = rows_in_bulk(database, "json_array(n, words)", "SELECT * FROM t ORDER BY n DESC")
        assert list(found) == rows[::-1]


@pytest.mark.parametrize(
    ("notice", "pause"),
    [
        ("", None),
        ("Automatic sync is paused.", Pause.USER),
        ("An earlier version was restored. Automatic sync is paused so that it stays.", Pause.RESTORE),
    ],
)
def test_a_pause_that_was_stored_only_in_words_keeps_its_cause(notice, pause):
    stored = {"id": "1", "name": "Kit", "source": "crawl", "address": "", "folder": "", "paused": notice}
    site = site_from_json(stored)
    assert site.paused_by is pause
    assert site_to_json(site)["paused"] == notice
    assert site_from_json(site_to_json(site) | {"paused": "In other words."}).paused_by is pause
