"""Plans that point every link to one target at another."""

import pytest

from mirror_gui.model.plan import Delete, Obstacle, Relink
from tests.support.site_folder import SiteFolder, links

FILES = dict.fromkeys(["new/a.html", "new/index.html", "page.html", "old/kept.html"], "")


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("pgae.html", "page.html", "../pgae.html?x=1#top", "../page.html?x=1#top"),
        ("/pgae.html", "https://site.test/page.html", "/pgae.html", "/page.html"),
        ("gone/", "new/", "https://site.test/gone/a.html", "https://site.test/new/a.html"),
        ("gone", "new", "../gone/", "../new/"),
        ("gone/", "page.html", "../gone/x/y.html", "../page.html"),
        ("page.html", "page.html", "../Page.HTML", "../page.html"),
        ("page.html", "https://b.test/p?q=1", "../page.html#top", "https://b.test/p?q=1#top"),
        ("gone/", "https://b.test/docs/", "/gone/a%20b.html", "https://b.test/docs/a%20b.html"),
        ("https://a.test/p", "page.html", "https://a.test/p#top", "/page.html#top"),
        ("https://a.test/p?id=1", "https://b.test/one", "https://a.test/p?id=1", "https://b.test/one"),
        ("http://a.test/v1/", "https://b.test/v2/", "http://a.test/v1/x/y?z", "https://b.test/v2/x/y?z"),
        (
            "http://a.test/v1/",
            "https://b.test/",
            "http://a.test/v1/%E9%2F;v=1,2",
            "https://b.test/%E9%2F;v=1,2",
        ),
        ("http://a.test/v1/", "https://b.test/v2/", "http://a.test/v1", "https://b.test/v2/"),
        ("gone.html", "page.html#top", "../gone.html?x=1#end", "../page.html?x=1#top"),
        ("gone.html", "/page.html?v=2", "../gone.html?x=1#end", "../page.html?v=2#end"),
        ("page.html#tpo", "page.html#top", "../page.html#tpo", "../page.html#top"),
    ],
)
def test_each_kind_of_target(tmp_path, old, new, before, after):
    others = ("../gone-for-good/a.html", "https://a.test/p2", "../old/kept.html")
    web = SiteFolder(tmp_path, FILES | {"d/i.html": links(before, *others)}, "https://site.test/")
    picture = web.picture()
    plan = web.do(Relink(old, new))
    assert web.text("d/i.html") == links(after, *others)
    assert [(group.cause, group.pages) for group in plan.edit_groups()] == [((old, new), 1)]
    assert web.undo().is_done and web.picture() == picture


@pytest.mark.parametrize("old", ["view.php", "/view.php", "https://a.test/view.php"])
def test_a_query_picks_out_the_links_that_have_it(tmp_path, old):
    def page(first, second):
        others = links(f"{old}?id=3&amp;b=1", old)
        return f"{links(first + '#top', second)}{others}<?php echo '<a href=\"{first}\">';"

    files = {"i.php": page(f"{old}?id=1&amp;b=1", f"{old}?id=2"), "view.php": ""}
    web = SiteFolder(tmp_path, files, "https://site.test/")
    web.do(Relink(f"{old}?b=1&id=1", "https://b.test/one"), Relink(f"{old}?id=2", "https://b.test/two"))
    assert web.text("i.php") == page("https://b.test/one", "https://b.test/two")


def test_code_is_mended_too(tmp_path):
    code = "<?php include 'inc/haed.php'; echo '<a href=\"inc/haed.php\">';"
    web = SiteFolder(tmp_path, {"index.php": code, "inc/head.php": ""})
    web.do(Relink("inc/haed.php", "inc/head.php"))
    assert (web.text("index.php"), web.refresh().broken_links) == (code.replace("haed", "head"), 0)


def test_a_page_can_be_replaced_and_deleted_in_one_plan(tmp_path):
    web = SiteFolder(tmp_path, FILES | {"i.html": links("old/kept.html")})
    web.do(Relink("old/kept.html", "page.html"), Delete("old"))
    assert web.text("i.html") == links("page.html")


@pytest.mark.parametrize(
    ("old", "new", "obstacle"),
    [
        ("old/kept.html", "nothing.html", Obstacle.NOT_FOUND),
        ("unlinked.html", "page.html", Obstacle.NOT_FOUND),
        ("old/kept.html", "javascript:alert(1)", Obstacle.BAD_STEP),
        ("old/kept.html", " ", Obstacle.BAD_STEP),
        ("old/kept.html", "../page.html", Obstacle.OUTSIDE),
        ("old", "new", Obstacle.BREAKS_LINKS),
    ],
)
def test_refusals(tmp_path, old, new, obstacle):
    plan = SiteFolder(tmp_path, FILES | {"i.html": links("old/kept.html")}).plan(Relink(old, new))
    assert [each.obstacle for each in plan.refusals] == [obstacle]
