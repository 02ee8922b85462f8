"""People and disks do things to a copy, and to the records behind it."""

import errno
import json
import os
import shutil
import threading
import unicodedata
from pathlib import Path

import pytest

from mirror_gui import disk
from tests.support.mirror import changes, dead_links, links, problems
from tests.support.server import page, png


@pytest.fixture
def small(mirror):
    mirror.routes |= {
        "/": page(links("/a", "/b", "/caf%C3%A9/c") + '<img src="/i.png">'),
        **{path: page(f"{path} one") for path in ("/a", "/b", "/caf%C3%A9/c")},
        "/i.png": png(),
    }
    return mirror


@pytest.fixture
def synced(small):
    small.sync()
    return small


def kept(result):
    return {path: (Path(result["kept_in"]) / path).read_text() for path in result["kept_aside"]}


@pytest.mark.parametrize("name", ["index.html", "a.html", "A.HTML"])
def test_existing_files_are_replaced_only_after_adopt_and_are_kept(small, name):
    small.folder.mkdir()
    (small.folder / name).write_text("mine")
    (small.folder / "notes.txt").write_text("notes")
    before = small.stamps()
    error = small.sync(status=3)["error"]
    assert (name in error["headline"], error["remedy"], small.stamps()) == (True, "adopt", before)
    assert kept(small.sync("--adopt")) == {name: "mine"}
    assert (small.text("notes.txt"), dead_links(small.folder)) == ("notes", [])


def test_page_that_arrives_later_steps_round_the_users_own_file(synced):
    (synced.folder / "d.html").write_text("mine")
    (synced.folder / "e").write_text("mine too")
    synced.routes |= {"/a": page(links("/d", "/e/f")), "/d": page("theirs"), "/e/f": page("f")}
    synced.sync()
    assert (synced.text("d.html"), synced.text("e"), dead_links(synced.folder)) == ("mine", "mine too", [])
    assert "theirs" in synced.text(synced.follow("a.html", "/d"))


def test_nothing_is_written_through_a_symbolic_link(synced, tmp_path):
    (tmp_path / "private").mkdir()
    (synced.folder / "docs").symlink_to(tmp_path / "private")
    synced.routes |= {"/a": page(links("/docs/x")), "/docs/x": page("x")}
    synced.sync()
    assert (list((tmp_path / "private").iterdir()), dead_links(synced.folder)) == ([], [])


@pytest.mark.parametrize("on_the_site", [page("/a one"), page("/a two"), page("gone", status=404)])
def test_edited_file_is_kept_aside_and_the_user_is_told(synced, on_the_site):
    (synced.folder / "a.html").write_text("my edit")
    synced.routes["/a"] = on_the_site
    result = synced.sync()
    assert kept(result) == {"a.html": "my edit"}
    assert any("Kept aside" in notice and "a.html" in notice for notice in result["notices"])
    assert "a.html" not in synced.files() if on_the_site.status == 404 else "/a" in synced.text("a.html")


def test_deleted_files_are_put_back_with_no_download(synced):
    before = synced.contents()
    (synced.folder / "i.png").unlink()
    (synced.folder / ".site-mirror.json").unlink()
    shutil.rmtree(synced.folder / "café")
    assert sorted(synced.sync()["put_back"]) == ["café/c.html", "i.png"]
    assert (synced.downloaded, synced.contents()) == ([], before)
    assert (synced.folder / ".site-mirror.json").exists()


def test_file_that_was_only_touched_is_left_alone(synced):
    os.utime(synced.folder / "a.html", (1, 1))
    before = synced.stamps()
    assert (synced.sync()["kept_aside"], synced.stamps()) == ([], before)


def test_name_in_another_unicode_form_is_recognised(synced):
    before = synced.contents()
    (synced.folder / "café").rename(synced.folder / unicodedata.normalize("NFD", "café"))
    assert (synced.sync()["written"], synced.contents()) == (0, before)


def spoil_unnoticed(file):
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(b"one", b"0ne"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_verify_finds_what_size_and_time_hide_and_repairs_it_offline(synced):
    before = synced.contents()
    spoil_unnoticed(synced.folder / "a.html")
    assert synced.sync()["written"] == 0
    result = synced.run("verify")
    assert (result["put_back"], synced.site.requests, synced.contents()) == (["a.html"], [], before)
    assert "0ne" in kept(result)["a.html"]


def test_verify_fetches_again_when_the_stored_original_is_damaged_too(synced, data_home):
    before = synced.contents()
    for file in [synced.folder / "a.html", *data_home.glob("sites/*/content/*/*")]:
        spoil_unnoticed(file)
    synced.run("verify")
    assert synced.contents() == before


def test_lost_originals_are_fetched_again(synced, data_home):
    shutil.rmtree(next(data_home.glob("sites/*/content")))
    del synced.routes["/b"]
    synced.sync()
    assert synced.follow("index.html", "/b") == synced.site.url + "b"
    synced.run("restore", 1, "b.html")
    assert "/b one" in synced.text("b.html")


def test_vanished_folder_is_not_made_again_unasked(synced):
    before = synced.contents()
    shutil.rmtree(synced.folder)
    assert (synced.sync(status=3)["error"]["remedy"], synced.folder.exists()) == ("rebuild", False)
    synced.sync("--rebuild")
    assert (synced.downloaded, synced.contents()) == ([], before)


def test_folder_that_vanishes_during_a_run(synced):
    unplugged = synced.folder.with_name("unplugged")
    synced.routes["/a"] = lambda _: synced.folder.rename(unplugged) and page("two")
    assert "is not there" in synced.sync(status=3)["error"]["headline"]
    assert not synced.folder.exists()
    unplugged.rename(synced.folder)
    synced.routes["/a"] = page("two")
    result = synced.sync()
    assert (changes(result), result["kept_aside"], synced.downloaded) == ([("stale", "a.html")], [], [])


@pytest.mark.parametrize("place", [".~site-mirror.tmp", "content"])
def test_full_disk_leaves_the_copy_as_it_was(synced, monkeypatch, place):
    synced.routes |= {"/a": page(links("/new")), "/new": page("new")}
    before, real = synced.contents(), os.open

    def full(path, flags, *arguments, **options):
        if flags & os.O_CREAT and place in Path(path).parts:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return real(path, flags, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", full)
        assert "is full" in synced.sync(status=3)["error"]["headline"]
    assert (synced.contents(), list(synced.folder.glob(".~*"))) == (before, [])
    synced.sync()
    assert (synced.downloaded, synced.follow("a.html", "/new")) == ([], "new.html")


@pytest.mark.parametrize(("refusals", "status"), [(3, 0), (99, 1)])
def test_locked_file_is_waited_for_and_never_lost(synced, monkeypatch, refusals, status):
    synced.routes |= {"/": page(links("/a", "/caf%C3%A9/c")), "/a": page("two")}
    left, real = [refusals], os.replace

    def replace(source, target):
        if Path(target).name == "index.html" and left[0]:
            left[0] -= 1
            raise PermissionError(errno.EACCES, "in use by another process")
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        patch.setattr(disk, "LOCKED_FILE_WAITS", (0.001,) * 7)
        result = synced.sync(status=status)
    assert problems(result) == ({("copy", "locked"): ["index.html"]} if status else {})
    assert ("b.html" in synced.files(), dead_links(synced.folder)) == (bool(status), [])
    synced.sync()
    assert synced.files() == ["a.html", "café/c.html", "index.html"]


def test_second_run_at_once_is_told_that_the_site_is_busy(synced):
    from mirror_gui.app.app import App
    from mirror_gui.app.syncing import sync_site
    from mirror_gui.progress import Monitor

    started, release, app = threading.Event(), threading.Event(), App()
    synced.routes["/a"] = lambda _: started.set() or (release.wait() and page("two"))
    first = threading.Thread(target=sync_site, args=(app, app.sites.all()[0], Monitor()))
    first.start()
    started.wait()
    try:
        assert synced.sync(status=3)["outcome"] == "busy"
        assert synced.run("history")["versions"]
    finally:
        release.set()
        first.join()
    assert "two" in synced.text("a.html")


@pytest.mark.parametrize("kept_bytes", [0, 4096])
def test_damaged_database_is_set_aside_and_the_copy_taken_over(synced, data_home, kept_bytes):
    (catalog,) = data_home.glob("sites/*/catalog.db")
    whole = catalog.read_bytes()
    catalog.write_bytes(whole[:kept_bytes] + b"\xff" * (len(whole) - kept_bytes))
    before = synced.stamps()
    result = synced.sync()
    assert ("set aside" in result["notices"][0], result["written"], synced.stamps()) == (True, 0, before)
    assert list(data_home.glob("sites/*/damaged-*/catalog.db"))


def test_new_computer_takes_the_copy_over_and_the_old_one_stops(small, data_home, tmp_path, monkeypatch):
    small.sync("--exclude", "*.png")
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "new computer"))
    small.routes["/a"] = page("two")
    result = small.sync()
    assert (changes(result), result["kept_aside"]) == ([("stale", "a.html")], [])
    small.run("restore", 1)
    assert "/a one" in small.text("a.html")
    small.sync("--resume")

    monkeypatch.setenv("MIRROR_GUI_HOME", str(data_home))
    assert small.sync(status=3)["error"]["remedy"] == "take-over"
    result = small.sync("--take-over")
    assert (result["written"], result["kept_aside"]) == (0, [])


def test_page_that_fails_during_a_take_over_keeps_what_lies_below_it(small, tmp_path, monkeypatch):
    small.routes |= {"/a": page(links("/kid")), "/kid": page("kid")}
    small.sync()
    before = small.contents()
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "new computer"))
    small.routes["/a"] = page("oops", status=500)
    small.sync(status=1)
    assert small.contents() == before


def test_manifest_cannot_name_files_outside_the_copy(synced, tmp_path, monkeypatch):
    (tmp_path / "diary.txt").write_text("private")
    manifest = json.loads(synced.text(".site-mirror.json"))
    entry = manifest["files"]["a.html"] | {
        "sha256": disk.digest_of(tmp_path / "diary.txt"),
        "address": "http://x.test/",
    }
    manifest["files"] |= {"../diary.txt": entry, str(tmp_path / "diary.txt"): entry}
    (synced.folder / ".site-mirror.json").write_text(json.dumps(manifest))
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "new computer"))
    assert synced.sync()["removed"] == 0
    assert (tmp_path / "diary.txt").read_text() == "private"


@pytest.mark.parametrize("garbled", [{"address": "", "type": "\ud800"}, {"address": "http://x.test/\udfff"}])
def test_manifest_entry_that_is_no_text_is_left_out(synced, tmp_path, monkeypatch, garbled):
    manifest = json.loads(synced.text(".site-mirror.json"))
    manifest["files"]["extra.html"] = manifest["files"]["a.html"] | garbled
    (synced.folder / ".site-mirror.json").write_text(json.dumps(manifest))
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "new computer"))
    assert (synced.sync()["written"], "extra.html" in synced.text(".site-mirror.json")) == (0, False)


def test_copy_of_another_site_or_from_a_newer_version_is_refused(synced, other_site, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "new computer"))
    other_site.routes["/"] = page("other")
    before = synced.stamps()
    assert "another site" in synced.cli("sync", other_site.url, synced.folder).json["error"]["headline"]
    assert synced.stamps() == before
    (synced.folder / ".site-mirror.json").write_text('{"format": 2}')
    assert "newer version" in synced.sync(status=3)["error"]["headline"]


def test_file_that_someone_saves_during_a_sync_is_not_overwritten(synced):
    synced.routes["/a"] = page(links("/d"))
    synced.routes["/d"] = lambda _: (synced.folder / "d.html").write_text("mine") and page("theirs")
    synced.sync(status=1)
    synced.sync()
    assert (synced.text("d.html"), "theirs" in synced.text(synced.follow("a.html", "/d"))) == ("mine", True)
