import time

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.status import update_status
from tests.support.mirror import links, pdf
from tests.support.server import page

EVERYTHING = ["index.html", "news/1.html", "news/2.html", "news/3.html", "rates.pdf", "staff.html"]


@pytest.fixture
def kit(mirror):
    news = {f"/news/{number}": page(f"story {number}") for number in (1, 2, 3)}
    mirror.routes |= news | {"/staff": page("staff"), "/rates.pdf": pdf("x" * 5000)}
    mirror.routes["/"] = page(links(*mirror.routes), title="Kit")
    mirror.sync()
    return mirror


def left_out(mirror):
    return sorted(set(EVERYTHING) - set(mirror.files()))


@pytest.mark.parametrize(
    ("option", "undoing", "file"),
    [
        (["--exclude", "staff"], ["--no-exclude", "staff"], "staff.html"),
        (["--include", "/news/"], ["--no-include", "/news/"], "staff.html"),
        (["--max-file-size", "2KB"], ["--no-max-file-size"], "rates.pdf"),
    ],
)
def test_rule_holds_until_it_is_taken_away(kit, option, undoing, file):
    kit.run("sync", "--exclude", "/news/3")
    assert "remembered" in kit.run("sync", *option)["notices"][-1]
    assert (kit.run("sync")["changes"], left_out(kit)) == ([], ["news/3.html", file])
    kit.run("set", *undoing)
    kit.run("sync")
    assert left_out(kit) == ["news/3.html"]


def test_taking_away_a_pattern_that_is_not_there_names_those_that_are(kit):
    kit.run("set", "--exclude", "staff")
    assert "staff" in kit.run("set", "--no-exclude", "stuff", status=2)["error"]["advice"]


def test_only_what_shapes_the_copy_is_remembered(kit):
    kit.run("sync", "--mark-online-links", "--max-depth", 4, "--history-size", "2GB", "--connections", 1)
    settings = kit.run("set")["settings"]
    assert (settings["mark_online_links"], settings["rules"]["max_depth"]) == (True, 4)
    assert (settings["history_bytes"], settings["connections"]) == (2**31, 6)


def test_name_and_interval_count_in_a_later_sync(kit, cli, tmp_path):
    cli("sync", kit.address, tmp_path / "other", "--name", "Fair")
    assert [kit.sync("--name", "Fair", "--every", 20)["site"]["name"] for _ in range(2)] == ["Fair (2)"] * 2
    assert cli("set", "Fair (2)").json["settings"]["interval_minutes"] == 20
    assert cli("sync", "--all", "--name", "Kit").status == 2


def test_rule_given_to_all_holds_for_each_site_that_was_synced(kit, cli, tmp_path):
    cli("sync", kit.address, tmp_path / "paused")
    cli("set", tmp_path / "paused", "--paused")
    cli("sync", "--all", "--exclude", "staff")
    assert (cli("sync", "--all").status, left_out(kit)) == (0, ["staff.html"])
    assert cli("set", tmp_path / "paused").json["settings"]["rules"]["exclude"] == []


def test_rule_outlasts_a_run_that_did_nothing(kit):
    kit.run("restore", 1)
    kit.run("sync", "--exclude", "staff", status=1)
    kit.run("sync", "--resume")
    assert left_out(kit) == ["staff.html"]


def test_rule_given_when_a_copy_is_taken_over_adds_to_its_own(kit):
    kit.run("sync", "--exclude", "staff")
    kit.run("remove")
    kit.sync("--exclude", "*.pdf")
    assert left_out(kit) == ["rates.pdf", "staff.html"]


def test_rules_of_a_held_run_go_when_it_is_dismissed(kit):
    kit.run("sync", "--exclude", "staff")
    for options in (["--exclude", "news"], [], ["--exclude", "*.pdf"]):
        assert kit.run("sync", *options, status=1)["held"]
    assert "forgotten" in kit.run("dismiss")["notices"][0]
    kit.run("sync")
    assert left_out(kit) == ["staff.html"]


def test_rules_that_were_set_after_a_hold_stay_when_it_is_dismissed(kit):
    kit.run("sync", "--exclude", "news", status=1)
    kit.run("set", "--no-exclude", "news", "--exclude", "staff")
    kit.run("dismiss")
    kit.run("sync")
    assert left_out(kit) == ["staff.html"]


def test_rules_of_a_held_run_stay_when_it_is_accepted(kit):
    kit.run("sync", "--exclude", "news", status=1)
    kit.run("accept")
    assert (kit.run("sync")["changes"], len(left_out(kit))) == ([], 3)


def test_accepting_after_a_failed_sync_does_not_count_that_as_a_check(kit, cli):
    app = App()
    update_status(app, app.sites.all()[0], up_to_date_at=time.time() - 7200)
    kit.run("sync", "--exclude", "news", status=1)
    kit.site.stop()
    kit.run("sync", status=3)
    kit.run("accept")
    assert cli("status", "--max-age", 1).status == 1


def test_a_restore_counts_the_files_of_the_site_and_not_the_search_data(kit, cli):
    kit.run("sync", "--reader-pages")
    earlier = max(each["version"] for each in kit.run("history")["versions"])
    kit.routes["/staff"] = page("new staff")
    kit.run("sync")
    assert "1 file restored" in cli.text("restore", kit.folder, earlier, "staff.html").output
