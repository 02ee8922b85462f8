"""Save as ZIP."""

import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from mirror_gui.app.archive import folder_name, save_zip
from mirror_gui.errors import BusyError, Cancelled
from mirror_gui.progress import Monitor
from tests.offline.conftest import PAGE
from tests.support.mirror import dead_links, links
from tests.support.reader import PATIENCE_MS, search
from tests.support.server import page


@pytest.fixture
def file(room, tmp_path):
    room.mirror.routes["/caf%C3%A9.html"] = page("espresso", title="Café")
    room.start(index=links("café.html"))
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick" / "kit.zip"


def test_the_unpacked_copy_works_and_holds_only_what_was_published(room, file, offline_tab, tmp_path):
    published, original = room.mirror.files(), (room.folder / "café.html").read_bytes()
    (room.folder / "my notes.txt").write_text("private")
    (room.folder / "café.html").write_text("scribbled")
    result = room.mirror.run("zip", file)
    assert (result["files"], result["bytes"]) == (len(published), file.stat().st_size)
    with zipfile.ZipFile(file) as archive:
        assert sorted(archive.namelist()) == [f"Media Kit/{path}" for path in published]
        assert archive.getinfo("Media Kit/café.html").flag_bits & 0x800  # the name is UTF-8
        archive.extractall(tmp_path / "unpacked")
    folder = tmp_path / "unpacked" / "Media Kit"
    assert (folder / "café.html").read_bytes() == original
    assert dead_links(folder) == []
    offline_tab.page.clock.set_fixed_time(room.now + 5.5 * 86400)
    tab = offline_tab.open(folder / PAGE)
    expect(tab.get_by_role("alert")).to_contain_text(
        "5 days old.It came from a ZIP file", timeout=PATIENCE_MS
    )
    assert search(tab, "espresso") == ["Café"]


def test_a_file_is_replaced_only_on_request(room, file):
    file.write_text("mine")
    assert room.mirror.run("zip", file, status=3)["error"]["remedy"] == "overwrite"
    assert file.read_text() == "mine"
    room.mirror.run("zip", file, "--overwrite")
    assert zipfile.is_zipfile(file)


def test_cancelling_leaves_the_old_file_and_nothing_else(room, file):
    file.write_text("mine")
    monitor = Monitor(lambda progress: progress.step == "Saving as ZIP" and monitor.cancel())
    with pytest.raises(Cancelled):
        save_zip(room.app, room.site, file, monitor, overwrite=True)
    assert [each.read_text() for each in file.parent.iterdir()] == ["mine"]


def test_wrong_places_are_named(room, file):
    assert "is a folder" in room.mirror.run("zip", file.parent, status=2)["error"]["headline"]
    assert "is not there" in room.mirror.run("zip", file / "a.zip", status=3)["error"]["headline"]
    with room.app.locked(room.site), pytest.raises(BusyError):
        save_zip(room.app, room.site, file, Monitor())
    assert list(file.parent.iterdir()) == []


def test_a_damaged_stored_file_comes_from_the_copy_or_stops_the_zip(room, file):
    with room.app.reading(room.site) as store:
        stored = store.content.file(store.ledger.record("café.html").digest)
    stored.write_text("rot")
    room.mirror.run("zip", file)
    with zipfile.ZipFile(file) as archive:
        assert b"espresso" in archive.read("Media Kit/café.html")
    stored.write_text("rot")
    (room.folder / "café.html").unlink()
    assert (
        "café.html is damaged" in room.mirror.run("zip", file, "--overwrite", status=3)["error"]["headline"]
    )


def test_a_copy_in_the_cloud_needs_neither_network_nor_sign_in(room, file):
    saved = save_zip(room.app, replace(room.site, folder="dropbox:/Kit"), file, Monitor())
    assert saved.files == len(room.mirror.files())


def test_large_entries_use_zip64(room, file, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    save_zip(room.app, room.site, file, Monitor())
    with zipfile.ZipFile(file) as archive:
        assert archive.getinfo(f"Media Kit/{PAGE}").extract_version == zipfile.ZIP64_VERSION
        assert archive.testzip() is None


def test_the_top_folder_is_a_name_that_any_system_takes(room):
    room.start()
    names = {"../a\\b: c?.": "a b c", "CON": "Offline copy", "..": "Offline copy", "é" * 99: "é" * 40}
    assert {name: folder_name(replace(room.site, name=name)) for name in names} == names
