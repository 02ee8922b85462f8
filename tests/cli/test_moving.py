import json

import pytest
from bs4 import BeautifulSoup

from tests.support.site_folder import links, picture_of, write_files


@pytest.fixture
def web(tmp_path, cli):
    files = {"i.html": "<b>" + links("http://intranet/a/p.html", "q.html"), "a/p.html": "", "q.html": "q"}
    write_files(tmp_path / "web", files)
    indexed = cli("index", tmp_path / "web", "--site-url", "https://site.test", "--alias", "intranet")
    assert (indexed.status, indexed.json["files"]) == (0, 3)
    return tmp_path / "web"


def test_move_shows_then_applies_then_undoes(web, cli):
    before, shown = picture_of(web), cli.text("move", "web", "a", "b")
    assert "i.html:1  http://intranet/a/p.html -> http://intranet/b/p.html" in shown.output
    assert picture_of(web) == before
    applied = cli("move", web, "a", "b", "--apply").json
    assert (applied["applied"], applied["plan"]["moved"]) == (True, {"a/p.html": "b/p.html"})
    assert cli("undo", "web").status == 0
    assert picture_of(web) == before
    assert [each["undone"] for each in cli("plans", "web").json["plans"]] == [True]


def test_a_plan_file_gathers_moves_and_notices_later_edits(web, cli, tmp_path):
    file = tmp_path / "plan.json"
    cli("move", web, "a", "b", "--save-plan", file)
    assert cli("move", web, "q.html", "b", "--save-plan", file).status == 3  # refused, so not added
    cli("move", web, "q.html", "b/", "--save-plan", file)
    page = (web / "i.html").read_bytes()
    (web / "i.html").write_bytes(page + b"!")
    assert "changed since the plan was made: i.html" in cli("apply", file).json["error"]["headline"]
    (web / "i.html").write_bytes(page)
    assert cli("apply", file).status == 0
    assert sorted(picture_of(web)) == ["b", "b/p.html", "b/q.html", "i.html"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"kind": "other"}, "something else"),
        ({"format": 2}, "newer version"),
        ({"steps": [{"do": "move", "old": "a"}]}, "“steps[0]”"),
        ({"steps": [{"do": "move", "old": "a", "new": 7}]}, "“steps[0].new”"),
        ({"steps": [{"do": "delete", "path": "a"}, {"do": "copy"}]}, "“steps[1].do”"),
        ({"steps": [{"do": "delete", "path": "a", "new": "b"}]}, "“steps[0]”"),
        ({"override_locks": "yes"}, "“override_locks”"),
        ({"format": "1"}, "“format”"),
        ({"steps": [{"do": "move", "old": "a", "new": "../b"}]}, "outside the site"),
        ({"steps": []}, "no steps"),
        ({"files": []}, "“files”"),
        ({"folder": "elsewhere"}, "not one of your sites"),
    ],
)
def test_a_damaged_plan_file(web, cli, tmp_path, damage, cause):
    file, before = tmp_path / "plan.json", picture_of(web)
    cli("move", web, "a", "b", "--save-plan", file)
    file.write_text(json.dumps(json.loads(file.read_text()) | damage))
    assert cause in cli("apply", file).json["error"]["headline"]
    assert picture_of(web) == before


def test_save_plan_does_not_replace_another_file(web, cli):
    assert cli("move", web, "a", "b", "--save-plan", web / "q.html").status == 2
    assert (web / "q.html").read_text() == "q"


def test_the_review_page_stands_alone_and_keeps_text_as_text(web, cli, tmp_path):
    for _ in range(2):
        assert cli("move", web, "a", "b", "--review-page", tmp_path / "review.html").status == 0
    page = BeautifulSoup((tmp_path / "review.html").read_bytes(), "lxml")
    assert page.ins.text == "http://intranet/b/p.html"
    assert '<b><a href="' in page.text
    assert not page.select("a, b, script, link, img")
    assert cli("move", web, "a", "b", "--review-page", web / "q.html").status == 2
    assert (web / "q.html").read_text() == "q"


def test_locks_and_deletions(web, cli):
    assert cli("lock", web, "a").json["permanent"] == ["a"]
    refused = cli.text("move", web, "a", "b", "--apply")
    assert refused.status == 3 and "--override-locks" in refused.output
    assert cli("unlock", web, "a").json["permanent"] == []
    assert [cli(command, web, "nothing").status for command in ("lock", "unlock", "delete")] == [2, 2, 2]
    assert "in i.html" in cli("delete", web, "q.html", "--apply").json["error"]["headline"]


def test_repair_and_move_back(web, cli):
    (web / "a").rename(web / "c")
    assert "a is now c" in cli.text("index", web).output
    assert cli("repair", web, "--apply").json["applied"]
    cli("move", web, "c", "d", "--apply")
    write_files(web, {"n.html": links("d/p.html")})
    assert cli("undo", web).json["in_the_way"] == ["n.html"]
    assert cli("undo", web, "--move-back").status == 0
    assert (web / "n.html").read_text() == links("c/p.html")


def test_publish(web, cli, tmp_path):
    write_files(tmp_path / "test", {"i.html": "new"})
    first = cli("publish", tmp_path / "test", web, "--apply")
    assert (first.status, (web / "i.html").read_text(), (web / "a/p.html").exists()) == (0, "new", True)
    write_files(web, {"i.html": "hotfix"})
    write_files(tmp_path / "test", {"i.html": "newer", "n.html": "added"})
    second = cli("publish", tmp_path / "test", web, "--apply")
    held = {"path": "i.html", "cause": "changed-in-both", "held_back": True}
    assert (second.status, second.json["plan"]["conflicts"][0]) == (1, held)
    again = cli.text("publish", tmp_path / "test", web, "--review-page", tmp_path / "plan.html")
    assert (again.status, "i.html  Changed in both folders" in again.output) == (1, True)
    assert "Changed in both folders" in (tmp_path / "plan.html").read_text("utf-8")
    assert cli("publish", tmp_path / "test", web, "--overwrite", "nothing.html").status == 2
    cli("publish", tmp_path / "test", web, "--overwrite", ".", "--save-plan", tmp_path / "plan.json")
    assert cli("apply", tmp_path / "plan.json").status == 0
    assert picture_of(web) == picture_of(tmp_path / "test")


def test_later_addresses_hold_for_one_run_unless_remembered(web, cli):
    assert "this run only" in cli.text("index", web, "--alias", "portal").output
    assert cli("index", web).json["aliases"] == ["intranet"]
    cli("index", web, "--alias", "portal", "--remember")
    assert cli("index", web).json["aliases"] == ["portal"]


def test_the_report_suggests_and_relink_mends(cli, tmp_path):
    write_files(tmp_path / "shop", {"index.html": links("carts.html", "carts.html#top"), "cart.html": ""})
    cli("index", tmp_path / "shop")
    (target,) = cli("report", "shop").json["broken_targets"]
    assert target == {"target": "carts.html", "links": 2, "pages": 1, "suggestion": "cart.html"}
    assert cli("relink", "shop", "carts.html", "nothing.html").status == 2
    assert cli("relink", "shop", "carts.html", "cart.html").json["applied"] is False
    assert cli("relink", "shop", "carts.html", "cart.html", "--apply").status == 0
    assert cli("report", "shop").json["broken_links"] == 0
