"""Symbolic links and empty folders, through a publish and its undo."""

import errno
import os
import shutil
import sys
from pathlib import Path

import pytest

from mirror_gui.app import plans
from mirror_gui.model.conflicts import Cause
from mirror_gui.model.plan import Obstacle, Publish
from mirror_gui.moves.apply import recovery
from mirror_gui.progress import Monitor
from tests.moves.test_crashes import crash
from tests.support.site_folder import SiteFolder, links, write_files

posix = pytest.mark.skipif(sys.platform == "win32", reason="makes symbolic links")
FILES = {"index.html": links("v1/a.html"), "v1/a.html": "one", "v2/a.html": "two"}


@pytest.fixture
def test(tmp_path):
    write_files(tmp_path / "test", FILES)
    return tmp_path / "test"


@pytest.fixture
def live(tmp_path, test):
    folder = SiteFolder(tmp_path / "live", FILES)
    folder.plan(Publish(str(test)))
    return folder


def picture(root):
    paths = (Path(folder, name) for folder, names, files in os.walk(root) for name in names + files)
    return {
        path.relative_to(root): os.readlink(path)
        if path.is_symlink()
        else path.is_file() and path.read_bytes()
        for path in paths
    }


def put(place, text):
    """Makes a symbolic link, or for "file" and "folder" the real thing, in place of what is there."""
    shutil.rmtree(place) if place.is_dir() and not place.is_symlink() else place.unlink(missing_ok=True)
    if text in ("file", "folder"):
        write_files(place.parent, {place.name + "/a.html" * (text == "folder"): "own"})
    elif text:
        place.symlink_to(text)


@posix
@pytest.mark.parametrize("ending", ["undo", "undo after an upload", "crash"])
@pytest.mark.parametrize(
    ("first", "then"),
    [
        *((None, text) for text in ("v1", "v1/a.html", "nothing", ".")),
        *(("v1", text) for text in ("v2", None, "file", "folder")),
        ("file", "v1/a.html"),
        ("folder", "v1"),
    ],
)
def test_a_link_within_the_site_is_published_as_a_link(live, test, first, then, ending, monkeypatch):
    step = Publish(str(test))
    if first:
        put(test / "now", first)
        live.do(step)
    before = picture(live.root)
    put(test / "now", then)
    if ending == "crash":
        monkeypatch.setattr(recovery, "run_or_roll_back", crash)
        with pytest.raises(SystemExit):
            live.do(step)
        assert len(plans.recover(live.app, Monitor())) == 1
    else:
        assert live.do(step).conflicts == ()
        assert picture(live.root) == picture(test) and live.plan(step).is_empty
        if ending != "undo":
            live.write({"upload.txt": "u"})
            before[Path("upload.txt")] = b"u"
        assert live.undo().in_the_way == ()
    assert picture(live.root) == before


@posix
def test_links_by_way_of_a_shortcut_are_checked(live, test):
    put(test / "now", test / "v1")
    write_files(test, {"index.html": links("now/a.html")})
    live.do(Publish(str(test)))
    assert os.readlink(live.root / "now") == "v1"
    write_files(test, {"index.html": links("now/a.html", "now/b.html"), "v1/b.html": ""})
    assert live.do(Publish(str(test))).added == ("v1/b.html",)
    put(test / "now", "v2")
    assert [each.link for each in live.plan(Publish(str(test))).breaks] == ["now/b.html"]


@posix
@pytest.mark.parametrize("has_upload", [False, True])
def test_a_link_takes_the_name_of_a_folder_that_moved(live, test, has_upload):
    live.write({"upload.txt": ""} if has_upload else {})
    before = picture(live.root)
    (test / "v1").rename(test / "old")
    put(test / "v1", "old")
    assert live.do(Publish(str(test))).renames == {"v1/a.html": "old/a.html"}
    assert os.readlink(live.root / "v1") == "old"
    if has_upload:
        live.write({"upload.txt": ""})
    assert live.undo().is_done and picture(live.root) == before


@posix
@pytest.mark.parametrize(
    ("own", "cause"), [(None, Cause.LEADS_OUTSIDE), ("../real", Cause.OWN_PLACE), ("folder", Cause.OWN_PLACE)]
)
def test_a_link_that_leads_out_is_left_and_named(live, test, tmp_path, own, cause):
    write_files(tmp_path, {"samples/secret.txt": "s", "real/order.txt": "o"})
    put(test / "media", "../samples")
    put(live.root / "media", own)
    write_files(test, {"new.txt": "n"})
    before = picture(tmp_path / "live")
    assert live.do(Publish(str(test), (".",))).conflicts == (("media", cause),)
    assert picture(live.root) == before | {Path("new.txt"): b"n"}
    assert os.listdir(tmp_path / "real") == ["order.txt"]


@posix
def test_production_s_link_to_the_outside_is_its_own(live, test, tmp_path):
    write_files(tmp_path, {"real/order.txt": "o"})
    put(live.root / "media", "../real")
    put(test / "media", "v1")
    plan = live.plan(Publish(str(test)))
    assert plan.is_empty and plan.conflicts == (("media", Cause.OWN_VERSION),)


@posix
def test_nothing_is_written_through_production_s_own_link(live, test, tmp_path):
    write_files(tmp_path, {"real/order.txt": "o", "test/media/new.txt": "n"})
    put(live.root / "media", "../real")
    assert [each.obstacle for each in live.plan(Publish(str(test))).refusals] == [Obstacle.SHORTCUT]


@posix
def test_a_disk_without_symbolic_links_gets_a_copy(live, test, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    put(test / "now.html", "v1/a.html")
    monkeypatch.setattr(Path, "symlink_to", refuse)
    live.do(Publish(str(test)))
    assert picture(live.root)[Path("now.html")] == b"one"


def test_an_empty_folder_is_made_and_undone(live, test):
    before = picture(live.root)
    (test / "var/cache").mkdir(parents=True)
    assert live.do(Publish(str(test))).summary == "Makes 1 empty folder, breaks no link"
    assert picture(live.root) == picture(test) and live.plan(Publish(str(test))).is_empty
    assert live.undo().is_done and picture(live.root) == before


def test_a_folder_that_is_emptied_in_test_stays(live, test):
    (test / "v2/a.html").unlink()
    live.do(Publish(str(test)))
    assert picture(live.root) == picture(test)


def test_an_empty_folder_moves_with_its_parent_and_back(live, test):
    (test / "v2/cache").mkdir()
    live.do(Publish(str(test)))
    before = picture(live.root)
    (test / "v2").rename(test / "v3")
    live.do(Publish(str(test)))
    assert picture(live.root) == picture(test)
    assert live.undo().is_done and picture(live.root) == before
