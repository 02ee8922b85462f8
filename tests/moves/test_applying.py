import io
import os
import struct
import sys

import pytest

from mirror_gui import disk
from mirror_gui.app import notices, plans
from mirror_gui.errors import Cancelled, MirrorError
from mirror_gui.local_paths import shown, without_length_limit
from mirror_gui.model.plan import Delete, EditedFile, Move
from mirror_gui.moves.apply import journal, writing
from mirror_gui.moves.history import remembered_moves
from mirror_gui.progress import Monitor
from tests.support.site_folder import SiteFolder, links, unmounted, write_files

FILES = {"i.html": links("a/p.html"), "a/p.html": links("../i.html"), "old/x.txt": "x"}


@pytest.fixture
def web(tmp_path):
    return SiteFolder(tmp_path / "web", FILES)


def test_undo_restores_everything_plan_by_plan(web):
    (web.root / "old/x.txt").chmod(0o600)
    (web.root / "old").chmod(0o750)
    first = web.picture()
    web.do(Move("a", "x/y/a"), Delete("old"))
    second = web.picture()
    web.do(Move("x/y/a/p.html", "p.html"))
    folder = web.app.site_folder(web.site)
    assert remembered_moves(folder) == [("a/p.html", "p.html"), ("x/y/a/p.html", "p.html")]
    assert web.refresh().noticed == ()
    assert web.undo().is_done and web.picture() == second
    assert web.undo().is_done and web.picture() == first
    assert remembered_moves(folder) == []
    with pytest.raises(MirrorError, match="nothing to undo"):
        web.undo()


def test_a_rename_that_changes_only_case(tmp_path):
    web = SiteFolder(tmp_path, {"i.html": links("Photos/a.png", "Photos/"), "Photos/a.png": "x"})
    before = web.picture()
    web.do(Move("Photos", "photos"))
    assert sorted(web.picture()) == ["i.html", "photos", "photos/a.png"]
    assert web.text("i.html") == links("photos/a.png", "photos/")
    assert web.undo().is_done and web.picture() == before


@pytest.mark.skipif(sys.platform != "linux", reason="uses extended attributes")
@pytest.mark.parametrize("hard_link", [False, True])
def test_an_edited_file_keeps_owner_permissions_and_access_list(web, tmp_path, hard_link):
    page = web.root / "i.html"
    entries = [(1, 6, -1), (2, 6, 4321), (4, 4, -1), (0x10, 6, -1), (0x20, 0, -1)]
    access_list = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(page, "user.note", b"kept")
        os.setxattr(page, "system.posix_acl_access", access_list)
    except OSError:
        pytest.skip("this disk has no access lists")
    if os.geteuid() == 0:
        os.chown(page, 1234, 5678)
    if hard_link:
        os.link(page, tmp_path / "twin")
    before = page.stat()
    web.do(Move("a", "b"))
    after = page.stat()
    assert web.text("i.html") == links("b/p.html")
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
    assert after.st_nlink == 1
    assert (os.getxattr(page, "user.note"), os.getxattr(page, "system.posix_acl_access")) == (
        b"kept",
        access_list,
    )


@pytest.mark.parametrize("later", [{"i.html": links("a/p.html") + "edit"}, {"new.html": links("a/p.html")}])
def test_a_plan_is_refused_once_its_files_have_changed(web, later):
    plan = web.plan(Move("a", "b"))
    web.write(later)
    before = web.picture()
    with pytest.raises(MirrorError, match=f"changed since the plan was made: {next(iter(later))}"):
        web.apply(plan)
    assert web.picture() == before


def test_an_unrelated_edit_stops_neither_apply_nor_undo(web):
    plan = web.plan(Move("a", "b"))
    web.write({"other.html": "1"})
    web.apply(plan)
    web.write({"other.html": "22"})
    assert web.undo().is_done
    assert (web.text("i.html"), web.text("other.html")) == (FILES["i.html"], "22")


@pytest.mark.parametrize("path", ["i.html", "new.html"])
def test_later_edits_turn_undo_into_a_move_back(web, path):
    web.do(Move("a", "b"))
    web.write({path: links("b/p.html") + "later"})
    before, undone = web.picture(), web.undo()
    assert (undone.in_the_way, web.picture()) == ((path,), before)
    assert web.apply(undone.move_back).newly_broken == ()
    assert web.text(path) == links("a/p.html") + "later"


@pytest.mark.parametrize(("step", "later"), [(Delete("old"), "old/x.txt"), (Move("old", "new"), "old/y.txt")])
def test_undo_never_overwrites_what_took_the_old_place(web, step, later):
    web.do(step)
    web.write({later: "mine"})
    before = web.picture()
    assert not web.undo().is_done
    assert web.picture() == before


def test_the_check_afterwards_reads_the_disk(web, monkeypatch):
    monkeypatch.setattr(EditedFile, "apply_to", lambda _, data: data + b" ")
    assert web.apply(web.plan(Move("a", "b"))).newly_broken == (("i.html", 0, "a/p.html"),)


@pytest.mark.parametrize("failures", [2, 100])
def test_a_held_folder_is_retried_and_then_rolled_back(web, monkeypatch, failures):
    before, plan, rename, tries = web.picture(), web.plan(Move("a", "x/b")), os.rename, []

    def held(old, new):
        if old == without_length_limit(web.root / "a") and len(tries) < failures:
            tries.append(old)
            raise PermissionError(13, "In use", str(old))
        rename(old, new)

    monkeypatch.setattr(disk, "LOCKED_FILE_WAITS", (0, 0, 0))
    monkeypatch.setattr(journal.os, "rename", held)
    if failures == 2:
        assert web.apply(plan).newly_broken == ()
        return
    with pytest.raises(MirrorError, match="put back"):
        web.apply(plan)
    assert (web.picture(), plans.past_plans(web.app, web.site)) == (before, [])


def test_cancelling_rolls_back(web):
    before, plan = web.picture(), web.plan(Move("a", "x/b"))
    monitor = Monitor(lambda progress: progress.step == "Applying the plan" and monitor.cancel())
    with pytest.raises(Cancelled):
        plans.apply_plan(web.app, web.site, plan, monitor)
    assert web.picture() == before


@pytest.mark.parametrize(
    ("content", "is_torn"), [("new te", False), ("newer than all", False), ("new text", True)]
)
def test_a_torn_write_is_told_from_an_edit(tmp_path, content, is_torn):
    write_files(tmp_path, {"old": "old text", "new": "new words here", "now": content})
    assert writing.is_torn(tmp_path / "now", tmp_path / "old", tmp_path / "new") is is_torn


def test_a_deleted_folder_takes_its_thumbnails_along(web):
    web.write({"old/Thumbs.db": "t"})
    before = web.picture()
    web.do(Delete("old"), Move("a", "old"))
    assert web.undo().is_done and web.picture() == before


def test_undo_makes_again_a_folder_that_was_tidied_away(web):
    before = web.picture()
    web.do(Move("a/p.html", "p.html"))
    (web.root / "a").rmdir()
    assert web.undo().is_done and web.picture() == before


def test_those_who_link_in_are_told(web):
    web.refresh()
    notices.add_outside_link(web.app, web.site, "https://other.test/", "a/p.html", "editor@other.test")
    plan = web.plan(Move("a", "b"))
    assert plan.told == ("editor@other.test",)
    assert (web.apply(plan).notices, web.undo().notices) == (1, 0)


def test_undo_waits_while_the_share_is_not_mounted(web):
    before = web.picture()
    web.do(Delete("old/x.txt"))
    with unmounted(web.root):
        with pytest.raises(MirrorError, match="is empty"):
            web.undo()
        assert web.picture() == {}
    assert web.undo().is_done and web.picture() == before


def test_a_plan_that_emptied_the_folder_can_be_undone(web):
    before = web.picture()
    web.do(Delete("i.html"), Delete("a"), Delete("old"))
    assert web.picture() == {}
    assert web.undo().is_done and web.picture() == before


def test_a_failed_plan_names_the_edit_that_it_could_not_take_back(web, monkeypatch):
    def held(old, new):
        if old == without_length_limit(web.root / "a"):
            web.write({"i.html": links("b/p.html") + "my new words"})
            raise OSError(16, "In use", str(old))
        rename(old, new)

    plan, rename = web.plan(Move("a", "b")), os.rename
    monkeypatch.setattr(journal.os, "rename", held)
    with pytest.raises(MirrorError, match=r"left as it is: i\.html") as caught:
        web.apply(plan)
    assert "Everything was put back" not in caught.value.advice
    assert web.text("i.html").endswith("my new words")


def test_a_plan_reads_each_file_once_and_applying_it_writes_each_once(tmp_path, monkeypatch):
    files = {"i.html": links("a/p.html", "b/q.html"), "a/p.html": links("../b/q.html"), "b/q.html": "q"}
    web = SiteFolder(tmp_path / "web", files | {"other.html": links("i.html")})
    web.refresh()
    read, written, real_open, real_overwrite = [], [], io.open, writing.overwrite

    def noting_open(file, *arguments, **options):
        if shown(file).startswith(str(web.root)):
            read.append(os.path.basename(file))
        return real_open(file, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr("mirror_gui.moves.plan.obstacles._is_locked", lambda _: False)  # it reads nothing
        patch.setattr("io.open", noting_open)
        patch.setattr("builtins.open", noting_open)
        plan = web.plan(Move("a", "x/a"), Move("b", "y"))
    assert sorted(read) == ["i.html", "other.html", "p.html", "q.html"]
    monkeypatch.setattr(
        writing, "overwrite", lambda file, *rest: written.append(file.name) or real_overwrite(file, *rest)
    )
    web.apply(plan)
    assert sorted(written) == ["i.html", "p.html"]
