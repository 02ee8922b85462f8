import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from mirror_gui.app import plans
from mirror_gui.model.plan import Delete, Move, Publish
from mirror_gui.moves.apply import recovery
from mirror_gui.progress import Monitor
from tests.moves.test_crashes import crash
from tests.support.site_folder import SiteFolder, links

FILES = {"i.html": links("a/p.html"), "a/p.html": links("../i.html"), "a/b/q.txt": "q", "old/x/y.txt": "y"}


def dates(web):
    return {folder.relative_to(web.root).as_posix(): folder.stat().st_mtime for folder in web.root.glob("**")}


def aged(web):
    for number, folder in enumerate(dates(web)):
        os.utime(web.root / folder, (1e9, 1e9 + 100 * number))
    return dates(web)


@pytest.fixture
def web(tmp_path):
    return SiteFolder(tmp_path / "web", FILES)


@pytest.mark.parametrize(
    "steps",
    [
        [Delete("old")],
        [Move("a", "n/e/w")],
        [Move("a", "A")],
        [Move("a", "old/x/a"), Move("old/x/a/b/q.txt", "q.txt"), Delete("old/x/a/b")],
    ],
)
def test_undo_brings_back_the_dates_of_folders(web, steps):
    before = aged(web)
    web.do(*steps)
    assert web.undo().is_done and dates(web) == before


def test_a_folder_that_a_publish_emptied_comes_back_with_its_date(web, tmp_path):
    test = shutil.copytree(web.root, tmp_path / "test")
    web.plan(Publish(str(test)))
    shutil.rmtree(test / "old")
    before = aged(web)
    web.do(Publish(str(test)))
    assert "old" not in dates(web)
    assert web.undo().is_done and dates(web) == before


def test_a_moved_folder_keeps_its_date_although_its_links_are_updated(web):
    before = aged(web)
    web.do(Move("a", "old/a"))
    assert dates(web)["old/a"] == before["a"] and dates(web)["old"] > 1.5e9


def test_a_folder_that_someone_added_to_is_not_dated_back(web):
    before = aged(web)
    web.do(Move("a", "old/a"))
    web.write({"old/new.txt": ""})
    assert web.undo().is_done
    assert [folder for folder, date in dates(web).items() if date != before[folder]] == ["old"]


def test_a_rollback_brings_back_the_dates(web, monkeypatch):
    before = aged(web)
    monkeypatch.setattr(recovery, "run_or_roll_back", crash)
    with pytest.raises(SystemExit):
        web.do(Delete("old"))
    plans.recover(web.app, Monitor())
    assert dates(web) == before


def test_a_plan_that_was_stored_without_dates_is_undone(web):
    before = web.picture()
    web.do(Delete("old"))
    with closing(sqlite3.connect(web.app.site_folder(web.site) / "plans.db")) as database, database:
        database.execute("UPDATE plans SET way_back = json_remove(way_back, '$.folders')")
    assert web.undo().is_done and web.picture() == before
