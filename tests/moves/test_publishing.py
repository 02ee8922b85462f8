import errno
import os
import shutil
import time
from contextlib import suppress
from itertools import count

import pytest

from mirror_gui.app import plans
from mirror_gui.app.redirects import export_forwarding_pages, site_redirects
from mirror_gui.errors import MirrorError
from mirror_gui.model.conflicts import Cause
from mirror_gui.model.plan import Delete, Move, Obstacle, Publish
from mirror_gui.moves.apply.journal import Journal
from mirror_gui.progress import Monitor
from tests.support.site_folder import SiteFolder, links, write_files

FILES = {
    "index.html": "Home" + links("guide/one.html", "guide/two.html"),
    "guide/one.html": "One" + links("../index.html", "two.html", "typo.html"),
    "guide/two.html": "Two" + links("../index.html"),
    "guide/chart.png": "chart",
    "old/spare.txt": "spare",
}


@pytest.fixture
def test(tmp_path):
    return SiteFolder(tmp_path / "test", FILES)


@pytest.fixture
def fresh(tmp_path):
    """Production before any publish."""
    return SiteFolder(tmp_path / "live", FILES)


@pytest.fixture
def live(fresh, test):
    test.write({"news.txt": "first"})
    fresh.do(publish(test))
    return fresh


def publish(test, *overwrite):
    return Publish(str(test.root), overwrite)


def change(folder, path, content):
    (folder.root / path).unlink() if content is None else folder.write({path: content})


def test_changes_are_published_undone_and_published_again(live, test):
    shutil.rmtree(test.root / "old")
    test.write({"n/e/w.html": "", "index.html": links("n/e/w.html")})
    before = live.picture()
    plan = live.do(publish(test))
    assert (plan.added, plan.replaced, plan.deleted) == (("n/e/w.html",), ("index.html",), ["old/spare.txt"])
    assert live.picture() == test.picture() and live.plan(publish(test)).is_empty
    live.write({"later.html": links("n/e/w.html")})
    assert live.undo().in_the_way == ("later.html",)
    (live.root / "later.html").unlink()
    assert live.undo().is_done and live.picture() == before
    assert live.do(publish(test)).conflicts == () and live.picture() == test.picture()


@pytest.mark.parametrize(
    ("path", "in_live", "in_test", "cause"),
    [
        ("old/order.pdf", "upload", ..., Cause.ONLY_IN_PRODUCTION),
        ("old/order.pdf", "upload", "another", Cause.OWN_VERSION),
        ("old/spare.txt", "hotfix", ..., Cause.CHANGED_IN_PRODUCTION),
        ("old/spare.txt", "hotfix", "edit", Cause.CHANGED_IN_BOTH),
        ("old/spare.txt", "hotfix", None, Cause.REMOVED_IN_TEST),
        ("old/spare.txt", None, ..., Cause.REMOVED_IN_PRODUCTION),
        ("old/spare.txt", None, "edit", Cause.CHANGED_IN_BOTH),
    ],
)
def test_productions_work_stays_until_it_is_overwritten_by_name(live, test, path, in_live, in_test, cause):
    change(live, path, in_live)
    if in_test is not ...:
        change(test, path, in_test)
    kept = live.picture().get(path)
    for edition in ("second", "third"):
        test.write({"news.txt": edition})
        assert live.do(publish(test)).conflicts == ((path, cause),)
        assert (live.picture().get(path), live.text("news.txt")) == (kept, edition)
    assert live.do(publish(test, "old/")).conflicts == ()
    assert live.picture().get(path) == test.picture().get(path)
    assert live.undo().is_done and live.plan(publish(test)).conflicts == ((path, cause),)


def test_a_hotfix_that_is_copied_to_test_ends_the_conflict(live, test):
    for folder in (live, test):
        folder.write({"news.txt": "hotfix"})
    assert live.plan(publish(test)).is_empty
    test.write({"news.txt": "built on it"})
    assert live.do(publish(test)).replaced == ("news.txt",)


def test_a_first_publish_spares_uploads_settings_and_newer_files(fresh, test):
    fresh.write({"files/cv.pdf": "cv", "wp-config.php": "live", "old/spare.txt": "hotfix"})
    test.write({"wp-config.php": "test", "guide/chart.png": "new chart", "copy-of-cv.pdf": "cv"})
    os.utime(test.root / "old/spare.txt", (1e9, 1e9))
    plan = fresh.do(publish(test))
    assert (plan.replaced, plan.renames) == (("guide/chart.png",), {})
    assert plan.held_back == ["old/spare.txt", "wp-config.php"]
    test.write({"old/spare.txt": "now the newer one"})
    assert fresh.plan(publish(test)).is_empty
    assert [fresh.text(each) for each in ("files/cv.pdf", "wp-config.php")] == ["cv", "live"]


def test_equal_folders_are_a_baseline_but_a_look_at_a_backup_is_not(fresh, test, tmp_path):
    assert fresh.plan(publish(test)).is_empty
    fresh.write({"old/spare.txt": "hotfix", "upload.txt": "upload"})
    fresh.plan(Publish(str(shutil.copytree(fresh.root, tmp_path / "backup"))))
    plan = fresh.plan(publish(test))
    assert (plan.is_empty, len(plan.conflicts)) == (True, 2)


def test_a_hotfix_after_the_preview_is_not_overwritten(live, test):
    test.write({"news.txt": "second", "more.txt": ""})
    plan = live.plan(publish(test))
    live.write({"news.txt": "hotfix"})
    with pytest.raises(MirrorError, match="changed since"):
        live.apply(plan)
    assert live.text("news.txt") == "hotfix"


def test_without_its_record_what_the_plans_wrote_still_counts(live, test):
    (live.app.site_folder(live.site) / "published.db").unlink()
    live.write({"news.txt": "hotfix"})
    assert live.plan(publish(test)).conflicts == (("news.txt", Cause.CHANGED_IN_PRODUCTION),)


@pytest.mark.parametrize(
    "moves",
    [
        [Move("guide", "help/guide")],
        [Move("guide", "Guide")],
        [Move("guide/one.html", "first.html"), Move("guide/chart.png", "pictures/a/chart.png")],
        [Move("guide", "zone"), Move("old", "guide/old")],
    ],
)
def test_a_move_is_published_as_a_move(fresh, test, moves):
    (fresh.root / "guide/one.html").chmod(0o640)
    (test.root / "guide/one.html").chmod(0o640)
    renames, before = test.do(*moves).renames, fresh.picture()
    plan = fresh.do(publish(test))
    assert (plan.renames, plan.added, fresh.picture()) == (renames, (), test.picture())
    assert dict(site_redirects(fresh.app, fresh.site).moves) == renames
    assert fresh.plan(publish(test)).is_empty
    assert fresh.undo().is_done and fresh.picture() == before
    fresh.do(publish(test))
    test.write({renames["guide/one.html"]: "Rewritten"})
    assert fresh.do(publish(test)).replaced == (renames["guide/one.html"],)


def test_a_move_made_by_hand_is_known_by_its_wording_and_leaves_uploads_in_place(live, test):
    live.write({"guide/upload.pdf": "upload"})
    (test.root / "a").mkdir()
    (test.root / "guide").rename(test.root / "a/b")
    test.write(
        {
            "index.html": "Home" + links("a/b/one.html", "a/b/two.html"),
            "a/b/one.html": "One" + links("/index.html", "two.html", "typo.html"),
            "a/b/two.html": "Two, reworded",
        }
    )
    plan = live.do(publish(test))
    assert plan.renames == {f"guide/{name}": f"a/b/{name}" for name in ("chart.png", "one.html", "two.html")}
    assert os.listdir(live.root / "guide") == ["upload.pdf"]


def test_a_new_file_where_a_folder_has_moved_from_is_undone_too(live, test):
    test.do(Move("guide", "help"))
    test.write({"guide/readme.txt": "moved"})
    before = live.picture()
    live.do(publish(test))
    assert live.picture() == test.picture()
    assert live.undo().is_done and live.picture() == before


def test_a_publish_that_fails_at_any_step_leaves_production_and_the_baseline_whole(live, test, monkeypatch):
    test.do(Move("guide", "help/guide"), Move("news.txt", "a/news.txt"), Delete("old"))
    test.write({"b/new.txt": ""})
    before, real = live.picture(), Journal._do

    def fail_once(journal, operation):
        if next(steps) == failing:
            raise OSError(errno.EIO, "The share went away")
        real(journal, operation)

    monkeypatch.setattr(Journal, "_do", fail_once)
    for failing in range(30):  # noqa: B007
        steps = count()
        with suppress(MirrorError):
            live.do(publish(test))
            break
        assert live.picture() == before
    assert (failing > 8, live.picture()) == (True, test.picture())


def test_a_move_does_not_take_a_hotfix_away_or_break_productions_own_page(live, test):
    test.do(Move("guide", "help"))
    live.write({"guide/two.html": "hotfix", "own.html": links("guide/chart.png")})
    (refusal,) = live.plan(publish(test)).refusals
    assert (refusal.obstacle, refusal.paths) == (Obstacle.CONFLICT, ("guide/two.html",))
    assert live.plan(publish(test, "help/two.html")).breaks == (("own.html", 0, "guide/chart.png"),)


def leave_forwarding_pages(folder):
    folder.refresh()
    export_forwarding_pages(folder.app, folder.site, folder.root, Monitor())


def test_productions_forwarding_pages_follow_a_second_move_and_give_way_to_a_new_page(live, test):
    test.do(Move("guide", "help"))
    live.do(publish(test))
    leave_forwarding_pages(live)
    test.do(Move("help", "my manual"))
    live.do(publish(test))
    assert live.text("guide/one.html").count("../my%20manual/one.html") == 3
    test.write({"guide/two.html": "A new page"})
    plan = live.do(publish(test))
    assert (plan.replaced, plan.deleted, plan.held_back) == (("guide/two.html",), [], [])


def test_a_move_made_in_production_is_not_published_over(live, test):
    live.do(Move("guide", "help"))
    leave_forwarding_pages(live)
    assert live.plan(publish(test)).is_empty


def test_forwarding_pages_in_test_are_published_with_their_move(live, test):
    test.do(Move("guide", "help"))
    leave_forwarding_pages(test)
    live.do(publish(test))
    assert live.picture() == test.picture()


def test_only_a_newly_broken_link_stops_it(live, test):
    test.write({"new.html": links("guide/typo.html", "wrong.html")})
    (test.root / "guide/two.html").unlink()
    plan = live.plan(publish(test))
    assert {(each.path, each.link) for each in plan.breaks} == {
        ("new.html", "wrong.html"),
        ("index.html", "guide/two.html"),
        ("guide/one.html", "guide/two.html"),
    }
    assert not plan.can_apply
    test.write({"new.html": links("guide/typo.html"), "guide/two.html": "back"})
    assert live.do(publish(test)).added == ("new.html",)


def test_a_file_and_a_folder_of_one_name(live, test):
    shutil.rmtree(test.root / "old")
    test.write({"old": "a file now", "logs/today.txt": ""})
    live.write({"logs": "production's file"})
    (refusal,) = live.plan(publish(test)).refusals
    assert (refusal.obstacle, refusal.paths) == (Obstacle.CONFLICT, ("logs",))
    before = live.picture()
    live.do(publish(test, "logs"))
    assert live.picture() == test.picture()
    assert live.undo().is_done and live.picture() == before


def test_a_published_move_respects_locks(live, test):
    plans.lock_address(live.app, live.site, "guide")
    test.do(Move("guide", "help"))
    assert [each.obstacle for each in live.plan(publish(test)).refusals] == [Obstacle.PERMANENT]


def test_an_empty_or_nested_test_folder_is_refused(fresh, tmp_path):
    write_files(tmp_path / "empty", {})
    assert fresh.plan(Publish(str(tmp_path / "empty"))).refusals[0].obstacle is Obstacle.NOT_FOUND
    assert fresh.plan(Publish(str(fresh.root / "guide"))).refusals[0].obstacle is Obstacle.INTO_ITSELF


def test_a_first_publish_spares_an_edit_made_since_the_test_folder_was(test, fresh):
    for folder, text, minutes in ((fresh, "hotfix", 10), (test, "later work", 20)):
        folder.write({"old/spare.txt": text})
        os.utime(folder.root / "old/spare.txt", (time.time() + 60 * minutes,) * 2)
    plan = fresh.plan(publish(test))
    assert (plan.replaced, plan.held_back) == ((), ["old/spare.txt"])


@pytest.mark.parametrize(
    "include", ["<?php include 'parts/menu.php';", '<!--#include file="parts/menu.php"-->']
)
def test_the_links_of_a_new_part_start_from_its_page(test, live, include):
    test.write({"new.php": include, "parts/menu.php": links("guide/one.html")})
    assert live.plan(publish(test)).breaks == ()
    test.write({"parts/menu.php": links("../../guide/gone.html", "menu.php")})
    assert ("parts/menu.php", 0, "menu.php") in live.plan(publish(test)).breaks


def test_what_a_page_of_production_includes_is_not_deleted_with_its_folder(test, live):
    live.write({"own.php": "<?php include 'old/spare.txt';"})
    shutil.rmtree(test.root / "old")
    assert live.plan(publish(test)).breaks == (("own.php", 0, "old/spare.txt"),)
