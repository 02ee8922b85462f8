"""Damage to one site's settings, status or databases is named, can be mended, and stops nothing else."""

import json
import os
import sys

import pytest

from mirror_gui.app.app import App
from mirror_gui.sync import pipeline
from mirror_gui.workers import BYTES_BEFORE_PROCESSES, Workers
from tests.support.mirror import links
from tests.support.server import page


@pytest.fixture
def records(mirror, cli, tmp_path):
    """The records of Kit, which has two versions. The site Other comes after it."""
    mirror.routes |= {"/": page(links("a", "b", "staff")), "/b": page("b"), "/staff": page("staff")}
    for words in ("one", "two"):
        mirror.routes["/a"] = page(words)
        mirror.sync("--name", "Kit", "--every", 15, "--exclude", "staff")
    cli("sync", mirror.address, tmp_path / "other", "--name", "Other")
    app = App()
    return app.site_folder(app.sites.find("Kit"))


def store(file, **values):
    file.write_text(json.dumps(json.loads(file.read_text()) | values))


def spoil(database):
    """Leaves the first page, so that it still opens."""
    data = database.read_bytes()
    database.write_bytes(data[:4096].ljust(len(data), b"\xaa"))


def outcomes(cli):
    return [each["outcome"] for each in cli("sync", "--all").json["sites"]]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"connections": "six"}, "connections"),
        ({"connections": 0}, "connections"),
        ({"name": 7}, "name"),
        ({"format": "1"}, "format"),
        ({"source": "feed"}, "source"),
        ({"rules": {"exclude": "staff"}}, "rules.exclude"),
    ],
)
def test_wrong_setting_is_named_with_its_file(records, mirror, cli, values, named):
    store(records / "site.json", **values)
    headline = mirror.run("sync", status=3)["error"]["headline"]
    assert f"“{named}”" in headline and str(records / "site.json") in headline
    assert outcomes(cli) == ["failed", "done"]
    assert [row["name"] for row in cli("status").json["sites"]] == ["Other"]


@pytest.mark.parametrize(
    ("damage", "minutes"),
    [
        (lambda text: text.replace('"connections": 6', '"connections": []'), 15),
        (lambda text: text[:-40], 15),
        (lambda text: "\0" * len(text), 60),
    ],
)
def test_adding_a_damaged_site_again_mends_it_and_keeps_its_history(records, mirror, cli, damage, minutes):
    file = records / "site.json"
    file.write_text(damaged := damage(file.read_text()))
    assert mirror.sync()["written"] == 0
    assert (outcomes(cli), len(mirror.run("history")["versions"])) == (["done", "done"], 2)
    assert mirror.run("set")["settings"]["interval_minutes"] == minutes
    assert "staff.html" not in mirror.files()
    assert file.with_suffix(".damaged").read_text() == damaged


def test_mended_site_keeps_its_history_when_the_copy_is_refused(records, mirror, data_home):
    (records / "site.json").write_text("[]")
    store(data_home / "identity.json", writer="another")
    assert mirror.sync(status=3)["error"]["remedy"] == "take-over"
    assert len(mirror.run("history")["versions"]) == 2


def test_indexing_a_damaged_site_folder_again_mends_it_and_keeps_its_plans(cli, tmp_path, data_home):
    (tmp_path / "old.html").write_text("only copy")
    cli("index", tmp_path)
    cli("delete", tmp_path, "old.html", "--apply")
    next(data_home.glob("sites/*/site.json")).write_text("")
    assert [cli(*words).status for words in (["index", tmp_path], ["status"], ["undo", tmp_path])] == [
        0,
        0,
        0,
    ]
    assert (tmp_path / "old.html").read_text() == "only copy"


def test_settings_that_cannot_be_read_stop_no_other_site(records, cli):
    (records / "site.json").unlink()
    (records / "site.json").mkdir()
    assert outcomes(cli) == ["failed", "done"]


@pytest.mark.parametrize("values", [{"up_to_date_at": "today"}, {"synced_at": 1e300}, {"pages": None}])
def test_wrong_status_is_named_and_the_next_sync_mends_it(records, cli, values):
    store(records / "status.json", **values)
    kit, other = cli("status", "--max-age", 1).json["sites"]
    assert f"status.json is damaged: “{next(iter(values))}”" in kit["error"]["headline"]
    assert (kit["overdue"], other["overdue"]) == (True, False)
    assert outcomes(cli) == ["done", "done"]
    assert cli("status").json["sites"][0]["error"] is None


@pytest.mark.parametrize("damage", [spoil, lambda file: file.write_text("no database " * 50)])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("plans.db", ["move", "Kit", "a.html", "c.html"]),
        ("outside.db", ["outside", "add", "Kit", "https://b.test/", "a.html", "bo@b.test", "--changes"]),
        ("exports.db", ["report", "Kit", "--csv", "report.csv", "--overwrite"]),
    ],
)
def test_damaged_database_is_named_and_costs_nothing_else(
    records, mirror, cli, tmp_path, monkeypatch, name, words, damage
):
    monkeypatch.chdir(tmp_path)
    assert cli(*words).status == 0
    damage(records / name)
    assert cli(*words).json["error"]["headline"] == f"{records / name} is damaged."
    mirror.routes["/a"] = page("three")
    assert (outcomes(cli), len(mirror.run("history")["versions"])) == (["done", "done"], 3)
    (records / name).rename(tmp_path / name)
    assert cli(*words).status == 0


def test_site_with_damaged_plans_can_be_removed(records, mirror, data_home):
    mirror.run("lock", "a.html")
    spoil(records / "plans.db")
    mirror.run("remove")
    assert list(data_home.glob("kept-aside/*/plans.db"))


def kill_a_worker():
    with Workers() as workers:
        workers.submit(os._exit, 9, size=2 * BYTES_BEFORE_PROCESSES).result()


@pytest.mark.parametrize(("mishap", "cause"), [(kill_a_worker, "memory"), (lambda: 1 / 0, "fault")])
def test_mishap_in_one_sync_is_its_status_and_the_others_go_on(records, cli, monkeypatch, mishap, cause):
    real = pipeline.sync
    monkeypatch.setattr(
        pipeline,
        "sync",
        lambda job, *rest, **more: mishap() if job.site.name == "Kit" else real(job, *rest, **more),
    )
    assert outcomes(cli) == ["failed", "done"]
    kit = cli("status").json["sites"][0]
    assert (kit["outcome"], cause in kit["error"]["advice"]) == ("failed", True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_full_disk_under_the_log_prints_no_traceback(records, cli, data_home):
    (data_home / "logs/mirror-cli.log").unlink()
    (data_home / "logs/mirror-cli.log").symlink_to("/dev/full")
    ran = cli.text("sync", "Kit")
    assert (ran.status, "Traceback" in ran.output) == (0, False)


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("plans.db", ["move", "Kit", "a.html", "c.html"]),
        ("../lock", ["set", "Kit", "--every", 5]),
        ("lock", ["remove", "Kit"]),
    ],
)
def test_data_that_cannot_be_written_is_named(records, cli, data_home, file, words):
    (records / file).unlink(missing_ok=True)
    (records / file).mkdir()  # root ignores a folder's mode
    assert str(data_home) in cli(*words).json["error"]["headline"]
