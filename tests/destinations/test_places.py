"""Spelling a place, finding the Dropbox client's folder, and noticing what the client does to a copy."""

import json
import subprocess
import sys

import pytest

from mirror_gui.app import places
from mirror_gui.app.dropbox.places import places_in_dropbox
from mirror_gui.destinations.backends import destination_at
from mirror_gui.destinations.dropbox_client import client_folders
from mirror_gui.destinations.protocol import Found
from mirror_gui.destinations.remarks import remarks
from mirror_gui.errors import UsageError


@pytest.mark.parametrize(
    "typed", ["dropbox:/Sales/Café", " Dropbox:Sales\\Cafe\u0301/ ", "DROPBOX://Sales //Café"]
)
def test_a_place_in_dropbox_has_one_spelling(typed):
    assert places.place_of(typed) == "dropbox:/Sales/Café"
    assert places.local_folder(places.place_of(typed)) is None


@pytest.mark.parametrize(
    "typed", ["dropbox:", "dropbox:/", "dropbox:/a/../b", "dropbox:/a?", "dropbox:/a./b", ""]
)
def test_a_place_that_cannot_hold_a_copy_is_refused(typed):
    with pytest.raises(UsageError):
        places.place_of(typed)


def test_the_clients_folders_are_found_with_the_work_one_first(tmp_path, monkeypatch):
    folders = {kind: (tmp_path / kind).resolve() for kind in ("personal", "business")}
    for folder in (*folders.values(), tmp_path / "local" / "Dropbox", tmp_path / ".dropbox"):
        folder.mkdir(parents=True)
    record = json.dumps({kind: {"path": str(folder)} for kind, folder in folders.items()})
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "local"))
    for info in (tmp_path / ".dropbox" / "info.json", tmp_path / "local" / "Dropbox" / "info.json"):
        info.write_text(record)
        assert client_folders() == []  # while MIRROR_GUI_HOME is set
        with monkeypatch.context() as usual:
            usual.delenv("MIRROR_GUI_HOME")
            found = [(each.folder, each.is_business) for each in client_folders()]
            assert found == [(folders["business"], True), (folders["personal"], False)]
            assert places_in_dropbox(str(tmp_path / "Documents")) == []
        info.unlink()


@pytest.mark.parametrize(
    "record", ["{", "[]", '{"personal": 1}', '{"personal": {"path": "."}}', '{"personal": {"path": "/gone"}}']
)
def test_a_record_that_is_damaged_or_outlived_its_client_finds_nothing(client_folder, data_home, record):
    (data_home / ".dropbox" / "info.json").write_text(record)
    assert client_folders() == []


def test_only_a_folder_inside_dropbox_is_shared(app, client_folder):
    team = client_folder.with_name("Acme Dropbox")
    (team / ".dropbox.cache").mkdir(parents=True)
    for folder, labels in [
        (client_folder / "Sales" / "Kit", ["dropbox:/Sales/Kit"]),
        (team / "Kit", ["dropbox-team:/Kit", "dropbox:/Kit"]),
        (client_folder.with_name("Dropbox old") / "Kit", []),
    ]:
        assert [each.label for each in places_in_dropbox(str(folder))] == labels
        assert destination_at(str(folder), app.secrets).shared == bool(labels)


def test_the_sdk_is_not_loaded_for_a_folder(tmp_path):
    script = (
        "import sys; from mirror_gui.cli.main import main; from mirror_gui.app import app\n"
        "from mirror_gui.destinations.backends import destination_at\n"
        "assert main(['dropbox', 'status']) == 0\n"
        "destination_at(sys.argv[1], app.App().secrets).survey()\n"
        "assert 'dropbox' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, capture_output=True)


PUBLISHED = {"index.html", "a/rates (2025-01-01).html", "kit.tar.gz", "a/rates.html", "LICENCE"}


def remarks_on(*foreign):
    return remarks(dict.fromkeys([*PUBLISHED, *foreign], Found("1")), PUBLISHED)


@pytest.mark.parametrize(
    "name",
    [
        "a/rates (Ann's conflicted copy 2026-01-31).html",
        "index (In Konflikt stehende Kopie von Jörg 2026-01-31).html",
        "index (Ann's conflicted copy 2026-01-31 (1)).html",
        "a/rates (2025-01-01) (Ann's conflicted copy 2026-01-31).html",
        "kit.tar (Case Conflict).gz",
        "LICENCE (Ann's conflicted copy 2026-01-31)",
    ],
)
def test_a_conflicted_copy_is_named(name):
    [remark] = remarks_on(name)
    assert f"1 conflicted copy, “{name}”" in remark


def test_other_files_draw_no_remark():
    assert remarks_on("notes (2026-01-31).txt", "index (old).html", "conflict.html") == []


def test_a_conflicted_manifest_reveals_a_second_computer():
    [remark] = remarks_on(".site-mirror (Office's conflicted copy 2026-01-31).json")
    assert remark.startswith("Two computers")


def test_online_only_files_of_the_copy_are_counted():
    found = dict.fromkeys(["index.html", "LICENCE", "not ours.txt"], Found("1", online_only=True))
    [remark] = remarks(found, PUBLISHED)
    assert "2 online-only files" in remark
    assert "Make available offline" in remark
