import pytest

from mirror_gui.app import folders, reports
from mirror_gui.errors import Cancelled, UsageError
from mirror_gui.model.findings import Problem
from mirror_gui.progress import Monitor
from tests.support.published import SiteFolder, mirrored
from tests.support.server import Reply, page, redirect
from tests.support.site_folder import write_files


def refresh_to(link):
    return f'<meta http-equiv="refresh" content="0; url={link}">'


def lines(*links, end="\n"):
    return end.join(f'<a href="{link}">x</a>' for link in links)


def write_and_refresh(web, files):
    write_files(web.root, files)
    folders.refresh_index(web.app, web.site, Monitor())


def found(app, site, problem):
    report = reports.site_report(app, site, Monitor())
    return [(finding.path, finding.line, finding.link) for finding in report.of(problem)]


@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16"), ("\r", "cp1252")])
def test_each_faulty_link_is_named_with_its_line(tmp_path, end, encoding):
    text = lines(
        "a/", "gone.html", "http://[x", "A/index.html", "a/#nope", "/gone.html#x", "mailto:a@b", end=end
    )
    folder = SiteFolder(tmp_path / "www", {"index.html": text.encode(encoding), "a/index.html": ""})
    report = reports.site_report(folder.app, folder.site, Monitor())
    assert [(each.problem, each.line, each.link) for each in report.findings] == [
        (Problem.BROKEN, 2, "gone.html"),
        (Problem.BROKEN, 6, "/gone.html#x"),
        (Problem.UNPARSABLE, 3, "http://[x"),
        (Problem.MISSING_ANCHOR, 5, "a/#nope"),
        (Problem.LETTER_CASE, 4, "A/index.html"),
    ]


def test_anchors_are_missing_only_where_that_is_certain(tmp_path):
    good = [
        "#",
        "#top",
        "#own",
        "a.html#caf%C3%A9",
        "a.html#old",
        "a.html#menu",
        "a.html#/route",
        "a.html#:~:text=x",
    ]
    files = {
        "index.html": lines("#lost", "a.html#Old", *good, "b.php#any", "c.pdf#page=2") + '<p id="own">',
        "a.html": '<p id="café"><a name="old"></a><!--#include virtual="parts/menu.inc" -->',
        "parts/menu.inc": '<ul id="menu">' + lines("#old", "b.php", "c.html"),
        "b.php": "<?php body(); ?>",
        "c.pdf": "",
    }
    folder = SiteFolder(tmp_path / "www", files)
    assert found(folder.app, folder.site, Problem.MISSING_ANCHOR) == [
        ("index.html", 1, "#lost"),
        ("index.html", 2, "a.html#Old"),
    ]
    assert found(folder.app, folder.site, Problem.BROKEN) == [("parts/menu.inc", 3, "c.html")]


def test_orphans_include_pages_that_link_only_to_each_other(tmp_path):
    files = {
        "index.html": lines("a.html"),
        "a.html": "",
        "x.html": lines("y.html"),
        "y.html": lines("x.html"),
    }
    folder = SiteFolder(tmp_path / "www", {**files, "z.png": "", "robots.txt": "", ".htaccess": ""})
    orphans = reports.site_report(folder.app, folder.site, Monitor()).of(Problem.ORPHAN)
    assert [(each.path, "other orphans" in each.detail) for each in orphans] == [
        ("x.html", True),
        ("y.html", True),
        ("z.png", False),
    ]


def test_refresh_chains_are_followed_and_circles_named(tmp_path):
    files = {name: refresh_to(link) for name, link in ("ab", "bc", "xy", "yx")}
    files = {f"{name}.html": text.replace('">', '.html">') for name, text in files.items()}
    folder = SiteFolder(tmp_path / "www", {**files, "c.html": ""})
    chains = {
        each.path: each
        for each in reports.site_report(folder.app, folder.site, Monitor()).of(Problem.REDIRECT)
    }
    assert (chains["a.html"].chain, chains["a.html"].detail) == (("a.html", "b.html", "c.html"), "2 steps.")
    assert (chains["x.html"].chain, "circle" in chains["x.html"].detail) == (
        ("x.html", "y.html", "x.html"),
        True,
    )


def test_a_file_that_cannot_be_read_is_not_checked_rather_than_fine(tmp_path):
    folder = SiteFolder(tmp_path / "www", {"index.html": lines("a.html#x"), "a.html": ""})
    (folder.root / "a.html").unlink()
    report = reports.site_report(folder.app, folder.site, Monitor())
    assert [(each.problem, each.path) for each in report.findings] == [(Problem.NOT_CHECKED, "a.html")]


def test_a_report_can_be_cancelled(tmp_path):
    folder = SiteFolder(tmp_path / "www", {"index.html": "", "a.html": ""})
    monitor = Monitor(lambda _: monitor.cancel())
    with pytest.raises(Cancelled):
        reports.site_report(folder.app, folder.site, monitor)


def test_links_of_a_file_in_both_directions(tmp_path):
    files = {
        "index.html": lines("a/", "b.html", "https://ours.test/a/index.html#x"),
        "a/index.html": lines("../b.html", "#here", "gone.png", "https://else.test/", "/b.html"),
        "b.html": "<title>Bee</title>",
    }
    folder = SiteFolder(tmp_path / "www", files)
    links = reports.file_links(folder.app, folder.site, "/a/", Monitor())
    assert [(each.path, [place.line for place in each.places]) for each in links.incoming] == [
        ("index.html", [1, 3])
    ]
    assert [(each.target, each.title, each.condition, len(each.places)) for each in links.outgoing] == [
        ("b.html", "Bee", "exists", 2),
        ("a/gone.png", "", "missing", 1),
        ("https://else.test/", "", "outside", 1),
    ]
    with pytest.raises(UsageError, match="has no file “c"):
        reports.file_links(folder.app, folder.site, "c.html", Monitor())


def test_a_mirrored_site_is_reported_from_its_originals(site, cli, tmp_path):
    links = lines("/gone", "/one", "/rates?utm_source=x#nope", "/staff", "/Rates", "/loop", "http://[x")
    site.routes.update(
        {
            "/": Reply(links.encode()),
            "/one": redirect("/two"),
            "/two": redirect("/hop"),
            "/hop": page("", head=refresh_to("/rates")),
            "/loop": redirect("/loop2"),
            "/loop2": redirect("/loop"),
            "/staff": Reply(status=403),
            "/rates": page("Rates"),
            "/rates?utm_source=x": page("Rates"),
        }
    )
    app, copy = mirrored(cli, site.url, tmp_path / "copy")
    report = reports.site_report(app, copy, Monitor())
    assert [(each.problem, each.line) for each in report.findings if each.path == "index.html"] == [
        (Problem.BROKEN, 1),
        (Problem.BROKEN, 4),
        (Problem.BROKEN, 5),
        (Problem.BROKEN, 6),
        (Problem.UNPARSABLE, 7),
        (Problem.MISSING_ANCHOR, 3),
        (Problem.REDIRECT, 2),
    ]
    causes = ("Not found", "refused access", "letter case", "circle")
    assert all(cause in each.detail for cause, each in zip(causes, report.of(Problem.BROKEN), strict=True))
    longest = max((each.chain for each in report.of(Problem.REDIRECT)), key=len)
    assert longest == (*(site.url + name for name in ("one", "two", "hop")), "rates.html")
    incoming = reports.file_links(app, copy, site.url + "rates", Monitor()).incoming
    assert [(each.path, len(each.places)) for each in incoming] == [("hop.html", 1), ("index.html", 1)]


def test_a_broken_link_that_only_a_script_makes_is_listed_without_a_line(site, cli, tmp_path):
    site.routes["/"] = page('<script type="module">import "./gone.js"</script>')
    app, copy = mirrored(cli, site.url, tmp_path / "copy")
    assert found(app, copy, Problem.BROKEN) == [("index.html", 0, site.url + "gone.js")]
    assert reports.site_report(app, copy, Monitor()).broken_links == 1


def test_wrong_letter_case_names_the_right_spelling_of_a_file_or_folder(tmp_path):
    files = {"index.html": lines("docs/HR/", "Docs/a.pdf"), "docs/hr/index.html": "", "docs/a.pdf": ""}
    folder = SiteFolder(tmp_path / "www", files)
    findings = reports.site_report(folder.app, folder.site, Monitor()).of(Problem.LETTER_CASE)
    assert [each.detail.split()[3] for each in findings] == ["docs/hr,", "docs/a.pdf,"]


@pytest.mark.parametrize("name", ["menu.tpl", "menu.txt"])
@pytest.mark.parametrize("include", ["<?php include '{}'; ?>", '<!--#include virtual="{}" -->'])
def test_a_part_of_any_name_is_read_while_it_is_included(tmp_path, name, include):
    files = {
        "index.php": include.format(f"parts/{name}"),
        f"parts/{name}": lines("a.html", "gone.html") + include.format("b.tpl"),
        "parts/b.tpl": include.format("c.tpl"),
        "parts/c.tpl": lines("c.html"),
    }
    web = SiteFolder(tmp_path / "www", files | {"a.html": "", "c.html": ""})
    assert found(web.app, web.site, Problem.ORPHAN) == []
    assert found(web.app, web.site, Problem.BROKEN) == [(f"parts/{name}", 2, "gone.html")]
    write_and_refresh(web, {"parts/c.tpl": lines("a.html")})
    assert found(web.app, web.site, Problem.ORPHAN) == [("c.html", 0, "")]
    write_and_refresh(web, {"index.php": "alone"})
    assert found(web.app, web.site, Problem.BROKEN) == []
    assert len(found(web.app, web.site, Problem.ORPHAN)) == 5


@pytest.mark.parametrize(
    "head", ['<base href="<?= $top ?>">', "<?php include '../head.php'; ?>", '<base href="{{ top }}/">']
)
def test_a_relative_link_under_a_computed_base_is_never_broken(tmp_path, head):
    printed = """<?php echo '<a href="news/b.html">', '<a href="what.html">'; ?>"""
    files = {
        "index.html": lines("en/page.php"),
        "en/page.php": head + lines("news/a.html", "later.html", "/gone.html") + printed,
        "news/a.html": "",
        "news/b.html": "",
    }
    files |= {"head.php": '<base href="<?= $top ?>">'} if "include" in head else {}
    web = SiteFolder(tmp_path / "www", files)
    assert found(web.app, web.site, Problem.BROKEN) == [("en/page.php", 3, "/gone.html")]
    assert found(web.app, web.site, Problem.NOT_CHECKED) == [("en/page.php", 2, "later.html")]
    write_and_refresh(web, {"later.html": ""})
    assert found(web.app, web.site, Problem.ORPHAN) == found(web.app, web.site, Problem.NOT_CHECKED) == []
