"""What the first release stored opens whole."""

from pathlib import Path

import pytest

from tests.compatibility.live_site import routes
from tests.compatibility.snapshot import unpack
from tests.support.mirror import Mirror, dead_links


@pytest.fixture(autouse=True)
def stored(tmp_path, site, monkeypatch):
    unpack(Path(__file__).with_name("first_release.json"), tmp_path)
    site.routes |= routes(price=30)
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


def names_in(folder):
    return sorted(file.name for file in Path(folder).iterdir())


def test_settings_and_status_are_as_they_were(cli):
    status = cli("status")
    kit, restored, web = status.json["sites"]
    assert (status.status, kit["name"], restored["name"], web["source"]) == (0, "Kit", "Restored", "folder")
    assert (kit["pages"], kit["up_to_date_at"], kit["paused"]) == (3, "2025-03-15T00:00:00Z", None)
    settings = cli("set", "Kit").json["settings"]
    assert (settings["interval_minutes"], settings["rules"]["exclude"]) == (30, ["/staff/"])


def test_unchanged_site_is_synced_with_no_write_and_a_change_arrives(mirror):
    before = mirror.stamps()
    result = mirror.run("sync")
    assert (result["changes"], result["written"], result["notices"], mirror.stamps()) == ([], 0, [], before)
    mirror.routes |= routes(price=40)
    assert mirror.run("sync")["written"] == 1
    assert "Price 40" in mirror.text("rates.html")


def test_old_version_is_restored(mirror):
    mirror.run("sync")
    assert [each["cause"] for each in mirror.run("history")["versions"]] == ["sync", "sync", "sync", "move"]
    mirror.run("restore", 1)
    assert ("Price 10" in mirror.text("rates.html"), dead_links(mirror.folder)) == (True, [])


def test_restored_copy_stays_until_it_is_resumed(cli, site, tmp_path):
    restored = Mirror(cli, site, tmp_path / "restored")
    assert restored.run("sync", status=1)["outcome"] == "held"
    assert "Price 20" in restored.text("rates.html")
    restored.run("sync", "--resume")
    assert "Price 30" in restored.text("rates.html")
    assert cli("sync", "--all").json["paused"] == []


def test_move_in_the_copy_is_undone(mirror):
    assert mirror.follow("index.html", "News") == "press/one.html"
    mirror.run("undo")
    assert (mirror.follow("index.html", "News"), dead_links(mirror.folder)) == ("news/one.html", [])


def test_saved_plan_is_applied_and_all_plans_are_undone(cli):
    assert cli("apply", "plan.json").status == 0
    assert names_in("web") == ["about.html", "blog.html", "index.html"]
    assert [cli("undo", "Web").status for _ in range(3)] == [0, 0, 0]
    assert names_in("web") == ["a.html", "b.html", "index.html", "spare.html"]
    assert Path("web/index.html").read_text() == '<a href="a.html">A</a> <a href="b.html">B</a>'
    assert Path("web/spare.html").read_text() == "Spare"


def test_locks_register_and_outbox_are_kept(cli):
    assert cli("lock", "Web").json["permanent"] == ["index.html"]
    (link,) = cli("outside", "list", "Web").json["links"]
    assert (link["our_path"], link["email"]) == ("about.html", "ann@partner.test")
    assert "https://web.test/about.html" in cli.text("outbox", "show", "Web").output


def test_export_is_known_as_the_apps_own_and_replaced(cli):
    cli("apply", "plan.json")
    assert cli("redirects", "Web", "nginx", "redirects.conf").status == 0
    assert all(name in Path("redirects.conf").read_text() for name in ("about.html", "blog.html"))
