"""What the index and the report learn from code, and from a site folder's own links."""

import pytest

from mirror_gui.app.reports import file_links, site_report
from mirror_gui.model.findings import Problem
from mirror_gui.progress import Monitor
from tests.support.site_folder import SiteFolder, links


def report_of(web):
    web.refresh()
    return site_report(web.app, web.site, Monitor())


def test_what_only_code_uses_is_no_orphan(tmp_path):
    files = {
        "index.php": "<?php require 'inc/db.php'; include \"pages/$p.php\"; ?><script src=js/a.js></script>",
        "js/a.js": "import('./b.js'); fetch('data.json'); show('img/' + n + '.png')",
        "data.json": '{"logo": "img\\/logo.gif"}',
        **dict.fromkeys(
            ["inc/db.php", "pages/team.php", "js/b.js", "img/1.png", "img/logo.gif", "img/old.gif"], ""
        ),
    }
    assert [each.path for each in report_of(SiteFolder(tmp_path, files)).findings] == ["img/old.gif"]


def test_only_what_must_be_there_is_broken(tmp_path):
    code = """<?php
require __DIR__ . '/gone.php';
if (is_file('local.php')) include 'local.php';
echo '<a href="typo.html">';
?><script>fetch('/api/items')</script>"""
    web = SiteFolder(tmp_path, {"index.php": code})
    report = report_of(web)
    assert [(each.line, each.target) for each in report.findings] == [(2, "gone.php"), (4, "typo.html")]
    assert report.broken_links == 2
    web.write({"gone.php": "", "local.php": ""})
    assert web.refresh().broken_links == 1
    assert [each.path for each in file_links(web.app, web.site, "local.php", Monitor()).incoming] == [
        "index.php"
    ]


def test_a_constant_that_changes_leads_other_files_elsewhere(tmp_path):
    files = {"c.php": "<?php define('LIB', __DIR__ . '/a');", "i.php": "<?php include LIB . '/x.php';"}
    web = SiteFolder(tmp_path, files | {"a/x.php": "", "bb/x.php": ""})
    web.refresh()
    assert list(web.targets("i.php")) == ["a/x.php"]
    web.write({"c.php": files["c.php"].replace("/a", "/bb")})
    web.refresh()
    assert list(web.targets("i.php")) == ["bb/x.php"]


@pytest.mark.parametrize(("more", "broken"), [({}, 1), ({"web.config": ""}, 0), ({"form.asp": ""}, 0)])
def test_letter_case_counts_unless_the_server_is_windows(tmp_path, more, broken):
    web = SiteFolder(tmp_path, {"index.html": links("Team.html"), "team.html": ""} | more)
    report = report_of(web)
    assert (web.refresh().broken_links, report.broken_links, len(report.broken_targets)) == (broken,) * 3
    assert len(report.of(Problem.LETTER_CASE)) == 1


@pytest.mark.parametrize(
    ("addresses", "found"),
    [
        (
            ["https://www.a.test/x.html", "https://www.a.test/d/y.html", "https://b.test/x.html"],
            "https://www.a.test/",
        ),
        (["http://a.test/club/x.html", "http://a.test/club/d/y.html"], "http://a.test/club/"),
        (["http://a.test/v1/x.html", "http://a.test/v1/d/y.html", "/x.html"], ""),
        (["https://a.test/x.html", "https://a.test/index.html", "https://a.test/"], ""),
        ([f"https://{host}.test/{path}" for host in "ab" for path in ("x.html", "d/y.html")], ""),
        ([f"https://a.test/{path}" for path in ("x.html", "d/y.html", "1", "2", "3")], ""),
    ],
)
def test_the_address_is_worked_out_only_where_it_is_clear(tmp_path, addresses, found):
    web = SiteFolder(tmp_path, {"index.html": links(*addresses), "x.html": "", "d/y.html": ""})
    assert (web.refresh().found_address, web.app.sites.get(web.site.id).address) == (found, found)


def test_broken_links_by_target_with_suggestions(tmp_path):
    wrong = ["prizes.html", "team.htm", "logo.png", "notes-2023.html", "nothing.html"]
    files = {"index.html": links("prizes.html", "old/a.html"), "other.html": links(*wrong), "old/a.html": "a"}
    web = SiteFolder(
        tmp_path, files | dict.fromkeys(["prices.html", "team.html", "img/logo.png", "notes-2024.html"], "")
    )
    web.refresh()
    (tmp_path / "old/a.html").rename(tmp_path / "b.html")
    assert [(each.target, each.pages, each.suggestion) for each in report_of(web).broken_targets] == [
        ("prizes.html", 2, "prices.html"),
        ("logo.png", 1, "img/logo.png"),
        ("notes-2023.html", 1, ""),
        ("nothing.html", 1, ""),
        ("old/a.html", 1, "b.html"),
        ("team.htm", 1, "team.html"),
    ]
