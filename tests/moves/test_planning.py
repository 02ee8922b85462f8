import os
import sys

import pytest

from mirror_gui.app import plans
from mirror_gui.errors import MirrorError
from mirror_gui.model.plan import Delete, Move, Obstacle, Repair, Retarget
from tests.support.site_folder import SiteFolder, links


def obstacles(plan):
    return [refusal.obstacle for refusal in plan.refusals]


def test_links_into_out_of_and_within_a_moved_folder(tmp_path):
    files = {
        "a/p.html": links("../s.css", "q.html"),
        "a/q.html": "",
        "a/t.css": "b{background:url(../i.png)}",
    }
    web = SiteFolder(tmp_path, files | {"index.html": "<p>\n" + links("a/p.html"), "s.css": "", "i.png": ""})
    plan = web.do(Move("a/", "x/a/"))
    assert plan.summary == "Moves 3 files, updates 3 links in 3 pages, breaks none"
    assert plan.edited[-1].edits[0][3:8] == (2, "a/p.html", "x/a/p.html", '<a href="', '">link</a>')
    assert web.text("x/a/p.html") == links("../../s.css", "q.html")
    assert web.text("x/a/t.css") == "b{background:url(../../i.png)}"


def test_nothing_else_is_rewritten(tmp_path):
    others = ("docs/b.html", "#top", "https://other.test/doc/")
    web = SiteFolder(
        tmp_path, {"i.html": links("doc/a.html#s", *others), "doc/a.html": "", "docs/b.html": ""}
    )
    plan = web.do(Move("doc", "my book"))
    assert web.text("i.html") == links("my%20book/a.html#s", *others)
    assert plan.mentions == ()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("./a/p.html?x=1&amp;y=2&z#f", "./n/b/p.html?x=1&amp;y=2&z#f"),
        ("/w/a/p.html", "/w/n/b/p.html"),
        ("http://intranet/w/a/", "http://intranet/w/n/b/"),
        ("//site.test/w/a", "//site.test/w/n/b"),
        (r"a\p.html", r"n\b\p.html"),
        (r"\\files\web\a\p.html", r"\\files\web\n\b\p.html"),
        ("file://files/web/a/p.html", "file://files/web/n/b/p.html"),
        ("~/a/p.html", "~/n/b/p.html"),
        ("A/P.HTML", "n/b/p.html"),
        ("&#97;/p.html", "n/b/p.html"),
        ("a/café.html", "n/b/café.html"),
        ("a/served-by-a-rule", "n/b/served-by-a-rule"),
        ("a/p.html?id=<?= $id ?>", "n/b/p.html?id=<?= $id ?>"),
    ],
)
def test_a_link_keeps_its_style(tmp_path, before, after):
    files = {"i.php": links(before), "a/p.html": "", "a/Default.aspx": "", "a/café.html": ""}
    web = SiteFolder(tmp_path, files, "https://site.test/w/", ["intranet", r"\\files\web"])
    web.do(Move("a", "n/b"))
    assert web.text("i.php") == links(after)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_all_other_bytes_stay(tmp_path, encoding):
    page = "<P>é\r\n<A HREF=a/p.html>x</A><img srcset='a/i.png 2x, j.png'>\r\n"
    web = SiteFolder(tmp_path, {"i.html": page.encode(encoding), "a/p.html": "", "a/i.png": ""})
    assert web.do(Move("a", "b c")).edited[0].edits[0].line == 2
    assert (tmp_path / "i.html").read_bytes() == page.replace("a/", "b%20c/").encode(encoding)


def test_a_folder_link_follows_its_index_page(tmp_path):
    files = {"i.html": links("a/", "b/"), "a/index.html": "", "b/Default.htm": "", "new.html": ""}
    web = SiteFolder(tmp_path, files)
    web.do(Move("a/index.html", "about.html"), Move("new.html", "b/index.html"))
    assert web.text("i.html") == links("about.html", "b/Default.htm")


def test_base_is_followed(tmp_path):
    page = '<base href="/a/">' + links("q.html", "../s.css")
    web = SiteFolder(tmp_path, {"p.html": page, "a/q.html": "", "s.css": ""})
    web.do(Move("a", "x/y"))
    assert web.text("p.html") == '<base href="/x/y/">' + links("q.html", "../../s.css")


def test_includes(tmp_path):
    page = '<!--#include file="my menu.inc" --><!--#include virtual="/foot.inc" -->'
    web = SiteFolder(
        tmp_path, {"p.shtml": page, "my menu.inc": links("q.html"), "foot.inc": "", "q.html": ""}
    )
    web.do(Move("p.shtml", "a/"), Move("foot.inc", "inc/foot.inc"))
    assert (
        web.text("a/p.shtml")
        == '<!--#include virtual="../my%20menu.inc" --><!--#include virtual="/inc/foot.inc" -->'
    )
    assert web.text("my menu.inc") == links("../q.html")


def test_an_included_link_that_cannot_serve_all_its_pages_is_refused(tmp_path):
    page = '<!--#include virtual="/menu.inc" -->'
    web = SiteFolder(tmp_path, {"p.shtml": page, "q.shtml": page, "menu.inc": links("r.html"), "r.html": ""})
    plan = web.plan(Move("p.shtml", "a/p.shtml"))
    assert (obstacles(plan), plan.breaks) == ([Obstacle.BREAKS_LINKS], (("menu.inc", 1, "r.html"),))


def test_what_cannot_be_fixed_is_listed(tmp_path):
    files = {
        "news/p.php": "<?php include '../top.php'; include 'q.html'; ?>",
        "news/q.html": "",
        "top.php": '<a href="<?= $root ?>/news/q.html">',
        "i.html": links("news/q.html")
        + "See https://site.test/news/q.html\nhttps://other.test/news/ goodnews/",
        "app.js": "\nload('/news/q.html'); load('/usr/share/news/x')",
        "other.js": "load('/usr/share/news/x')",
        ".htaccess": "Redirect /old /news",
        "price.pdf": "%PDF",
        "list.docx": "PK",
        "logo.png": "news/",
    }
    plan = SiteFolder(tmp_path, files, "https://site.test/").plan(Move("news", "a/b"))
    expected = [(".htaccess", 1), ("app.js", 2), ("i.html", 2), ("top.php", 1)]
    assert [each[:2] for each in plan.mentions] == expected
    assert plan.unread == ("list.docx", "price.pdf")


@pytest.mark.parametrize(
    ("step", "obstacle"),
    [
        (Move("a", "b"), Obstacle.COLLISION),
        (Move("a/p.html", "B/Q.html"), Obstacle.COLLISION),
        (Move("a", "B/new"), Obstacle.COLLISION),
        (Move("a", "b/q.html/x"), Obstacle.COLLISION),
        (Move("a", "a/sub/a"), Obstacle.INTO_ITSELF),
        (Move("a", "../a"), Obstacle.OUTSIDE),
        (Move("/elsewhere", "c"), Obstacle.OUTSIDE),
        (Move("a", r"C:\a"), Obstacle.OUTSIDE),
        (Move("a", "what?"), Obstacle.BAD_STEP),
        (Move("a", "con"), Obstacle.BAD_STEP),
        (Move("a", "a/"), Obstacle.BAD_STEP),
        (Delete("."), Obstacle.BAD_STEP),
        (Move("nothing", "c"), Obstacle.NOT_FOUND),
        (Retarget("https://other.test/", "javascript:x"), Obstacle.BAD_STEP),
        (Delete("b"), Obstacle.BREAKS_LINKS),
    ],
)
def test_refusals(tmp_path, step, obstacle):
    web = SiteFolder(tmp_path, {"a/p.html": links("../b/q.html"), "b/q.html": ""})
    before, plan = web.picture(), web.plan(step)
    assert obstacles(plan) == [obstacle]
    with pytest.raises(MirrorError) as raised:
        web.apply(plan)
    assert (raised.value.headline, web.picture()) == (plan.refusals[0].headline, before)


def test_a_deletion_names_the_pages_unless_they_go_too(tmp_path):
    web = SiteFolder(tmp_path, {"a.html": links("b.html"), "b.html": links("b.html"), "i.html": ""})
    assert web.plan(Delete("b.html")).refusals[0].paths == ("a.html",)
    assert web.do(Delete("b.html"), Delete("a.html")).summary == "Deletes 2 files, breaks no link"
    assert list(web.picture()) == ["i.html"]


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX locks and symbolic links")
def test_read_only_and_locked_files_and_shortcuts(tmp_path):
    import fcntl

    web = SiteFolder(tmp_path, {"i.html": links("a/p.html"), "a/p.html": ""})
    with (tmp_path / "i.html").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert obstacles(web.plan(Move("a", "b"))) == [Obstacle.IN_USE]
    (tmp_path / "i.html").chmod(0o444)
    assert obstacles(web.plan(Move("a", "b"))) == [Obstacle.READ_ONLY]
    (tmp_path / "i.html").chmod(0o644)
    os.symlink("a/p.html", tmp_path / "latest.html")
    assert Obstacle.SHORTCUT in obstacles(web.plan(Delete("a")))


def test_a_permanent_address_takes_an_override_and_the_lock_goes_along(tmp_path):
    web = SiteFolder(tmp_path, {"a/b/p.html": ""})
    early = web.plan(Move("a", "c"))
    plans.lock_address(web.app, web.site, "a/b/")
    assert obstacles(web.plan(Move("a", "c"))) == [Obstacle.PERMANENT]
    with pytest.raises(MirrorError, match="permanent"):
        web.apply(early)
    web.apply(web.plan(Move("a", "c"), override_locks=True))
    assert plans.permanent_addresses(web.app, web.site) == ["c/b"]
    web.undo()
    assert plans.permanent_addresses(web.app, web.site) == ["a/b"]


def test_retargeting(tmp_path):
    old, new = "https://other.test/a", "https://other.test/b"
    web = SiteFolder(tmp_path, {"i.html": links(old + "#s", old + "?q=1&amp;r", old + "2")})
    web.do(Retarget(old, new))
    assert web.text("i.html") == links(new + "#s", new + "?q=1&amp;r", old + "2")


def test_repair_after_a_move_in_a_file_manager(tmp_path):
    files = {
        "i.html": links("a/p.html"),
        "a/p.html": links("../i.html"),
        "a/q.html": links("../i.html", "p.html"),
    }
    web = SiteFolder(tmp_path, files | {"x/k.html": ""})
    web.refresh()
    (tmp_path / "a").rename(tmp_path / "x/b")
    web.write({"x/b/q.html": links("../../i.html", "p.html")})  # mended by hand
    before, plan = web.picture(), web.plan(*web.refresh().noticed)
    assert (plan.steps, plan.summary) == ((Repair("a", "x/b"),), "Updates 2 links in 2 pages, breaks none")
    assert web.apply(plan).newly_broken == ()
    assert (web.refresh().broken_links, web.refresh().noticed) == (0, ())
    assert web.undo().is_done
    assert (web.picture(), web.refresh().noticed) == (before, plan.steps)


def test_mentions_among_many_steps_and_in_utf_16(tmp_path):
    files = {f"old/file {number}.txt": "" for number in range(30)}
    web = SiteFolder(
        tmp_path, files | {"i.html": "<p>\n<script>go('old/file%2017.txt')</script>".encode("utf-16")}
    )
    plan = web.plan(*map(Delete, files))
    assert plan.mentions == (("i.html", 2, "<script>go('old/file%2017.txt')</script>"),)


def test_a_link_does_not_begin_to_climb_above_the_top(tmp_path):
    files = {"a/news/p.html": links("../../index.html"), "index.html": ""}
    web = SiteFolder(tmp_path, files, "https://site.test/")
    web.do(Move("a/news", "news"))
    assert web.text("news/p.html") == links("../index.html")
