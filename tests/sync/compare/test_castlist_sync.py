import itertools

import pytest

from tests.support.mirror import changes, dead_links, links, pdf, problems
from tests.support.server import Reply, css, page, png, redirect


@pytest.fixture
def kit(mirror):
    mirror.use_castlist(
        index=links("/rates.html", "/team.html", "/unlisted.html", "/card.pdf"),
        rates='$900 <img src="/chart.png">',
        team="the team",
    )
    mirror.routes |= {"/unlisted.html": page("unlisted"), "/card.pdf": pdf("one"), "/chart.png": png(2)}
    mirror.first = mirror.sync()
    return mirror


def test_first_run_brings_what_is_listed_and_what_that_links_to(kit):
    expected = ["card.pdf", "chart.png", "index.html", "rates.html", "team.html", "unlisted.html"]
    assert kit.files() == expected
    assert changes(kit.first) == [("new", path) for path in expected]
    assert dead_links(kit.folder) == []


def test_unchanged_castlist_costs_one_request_and_no_write(kit):
    kit.put("index", links("/rates.html", "/team.html"))  # with no document to ask about
    kit.sync()
    before = kit.stamps()
    result = kit.sync()
    assert [seen.path for seen in kit.site.requests] == ["/castlist.xml"]
    assert (kit.stamps(), result["changes"], result["outcome"]) == (before, [], "done")


def test_one_stale_page_is_fetched_unconditionally_and_its_pictures_are_checked(kit):
    kit.put("rates", '$950 <img src="/chart.png">')
    result = kit.sync()
    assert (kit.downloaded, kit.asked) == (
        ["/rates.html", "/rates.html"],  # the second time, to see that the new price is not made up
        ["/card.pdf", "/castlist.xml", "/chart.png", "/rates.html", "/rates.html"],
    )
    assert not any(seen.headers["If-None-Match"] for seen in kit.site.requests if seen.path == "/rates.html")
    (change,) = result["changes"]
    assert (change["kind"], change["old_date"][:10], change["date"][:10]) == (
        "stale",
        "2026-02-01",
        "2026-02-02",
    )
    assert "$950" in kit.text("rates.html")


def test_an_earlier_date_is_stale_too(kit):
    kit.put("team", "second")
    kit.sync()
    kit.routes["/team.html"] = page("rolled back", title="team")
    kit.listed["team"] = ("/team.html", 1)
    kit.sync()
    assert "rolled back" in kit.text("team.html")


def test_changed_template_fetches_every_page_and_writes_those_that_differ(kit):
    before = kit.stamps()
    kit.template_date = "2026-03-01 00:00:00.0"
    kit.routes["/team.html"] = page("the team, new footer")
    result = kit.sync()
    assert kit.downloaded == ["/index.html", "/rates.html", "/team.html", "/unlisted.html"]
    assert (result["templates_changed"], changes(result)) == (["layout"], [("stale", "team.html")])
    assert {path for path, stamp in kit.stamps().items() if stamp != before[path]} == {
        "team.html",
        ".site-mirror.json",
    }


def test_page_that_came_back_the_same_is_looked_at_once_more(kit):
    kit.touch("team")
    assert [change["differs"] for change in kit.sync()["changes"]] == [False]
    kit.routes["/team.html"] = page("the cache caught up")
    kit.sync()
    assert "caught up" in kit.text("team.html")
    kit.touch("rates")
    kit.sync()
    kit.sync()
    assert kit.downloaded == ["/rates.html"]
    kit.sync()
    assert kit.asked == ["/card.pdf", "/castlist.xml"]


def test_moved_page_takes_its_links_along_even_without_a_redirect(kit):
    del kit.routes["/team.html"]
    kit.put("team", "the team", "/about/team.html")
    result = kit.sync()
    assert changes(result) == [("moved", "about/team.html"), ("relinked", "index.html")]
    assert "/index.html" not in kit.asked
    assert "team.html" not in kit.files()
    kit.sync("--thorough")
    assert kit.follow("index.html", "/team.html") == "about/team.html"


def test_removed_page_goes_and_links_to_it_lead_to_the_live_site(kit):
    del kit.routes["/team.html"], kit.listed["team"]
    result = kit.sync()
    assert changes(result) == [("relinked", "index.html"), ("removed", "team.html")]
    assert kit.follow("index.html", "/team.html") == kit.site.url + "team.html"
    assert problems(result) == {("site", "not-found"): ["/team.html"]}


def test_page_that_leaves_the_castlist_stays_while_it_is_linked(kit):
    del kit.listed["team"]
    kit.sync()
    assert "team.html" in kit.files()
    kit.put("index", links("/rates.html", "/unlisted.html", "/card.pdf"))
    kit.sync()
    assert "team.html" not in kit.files()


def test_failed_page_keeps_its_file_and_is_tried_again(kit):
    kit.touch("team")
    kit.routes["/team.html"] = page("oops", status=500)
    result = kit.sync(status=1)
    assert (result["outcome"], result["changes"]) == ("partial", [])
    assert problems(result) == {("copy", "server-error"): ["/team.html"]}
    assert "the team" in kit.text("team.html")
    kit.routes["/team.html"] = page("mended", title="team")
    assert kit.sync()["problems"] == []
    assert "mended" in kit.text("team.html")


def test_a_replaced_pdf_arrives_at_once_and_a_picture_at_a_thorough_check(kit):
    kit.routes |= {"/card.pdf": pdf("two"), "/chart.png": png(3)}
    assert (changes(kit.sync()), kit.downloaded) == ([("stale", "card.pdf")], ["/card.pdf"])
    assert (changes(kit.sync("--thorough")), kit.downloaded) == ([("stale", "chart.png")], ["/chart.png"])


def test_check_changes_nothing_and_the_sync_after_it_downloads_nothing(kit):
    before = kit.stamps()
    kit.put("rates", "$950")
    kit.put("news", "news")
    expected = [("new", "news.html"), ("removed", "chart.png"), ("stale", "rates.html")]
    assert changes(kit.run("check")) == changes(kit.run("check")) == expected
    assert kit.stamps() == before
    assert changes(kit.sync()) == expected
    assert kit.downloaded == []


def test_folder_address_of_a_listed_page_is_that_page(mirror):
    mirror.use_castlist(index=links("/about/", "/"))
    mirror.put("about", "first", "/about/index.html")
    mirror.sync()
    mirror.put("about", "second", "/about/index.html")
    mirror.sync()
    assert mirror.files() == ["about/index.html", "index.html"]
    assert "second" in mirror.text(mirror.follow("index.html", "/about/"))


def test_listed_style_sheet_that_pages_link_with_a_stamp_follows_its_date(mirror):
    mirror.use_castlist(index='<link rel="stylesheet" href="/base.css?ver=3">')
    for colour in ("red", "blue"):
        mirror.routes["/base.css"] = mirror.routes["/base.css?ver=3"] = css(f"p{{color:{colour}}}")
        mirror.touch("style", "/base.css")
        mirror.sync()
        assert (mirror.files(), mirror.text("base.css")) == (
            ["base.css", "index.html"],
            f"p{{color:{colour}}}",
        )


def test_listed_address_that_redirects_refreshes_where_it_leads(mirror):
    mirror.use_castlist(index="home")
    mirror.routes["/guide"] = redirect("/docs/guide/")
    for words in ("first", "second"):
        mirror.routes["/docs/guide/"] = page(words, etag='"never-changes"')
        mirror.touch("guide", "/guide")
        mirror.sync()
        assert words in mirror.text("docs/guide/index.html")


def test_start_page_leads_to_the_shallowest_page(mirror, offline_tab):
    mirror.use_castlist()
    mirror.put("deep", "deep", "/kit/a/b.html")
    mirror.put("<top> & co", "top of the kit", "/kit/home.html")
    mirror.listed["top"] = mirror.listed.pop("<top> & co")
    mirror.sync()
    tab = offline_tab.open(mirror.folder / "index.html")
    tab.wait_for_url("**/kit/home.html")
    assert tab.inner_text("body") == "top of the kit"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: Reply(whole[: len(whole) // 2], "text/xml"), "cut short"),
        (lambda whole: Reply(whole, "text/xml", fault="cut"), "cut short"),
        (lambda _: Reply(b"", "text/xml"), "empty"),
        (lambda _: page("Database error"), "web page"),
        (lambda _: page("Down", status=500), "server error"),
    ],
)
def test_bad_castlist_is_named_and_the_copy_is_untouched(kit, spoil, cause):
    before = kit.stamps()
    kit.routes["/castlist.xml"] = spoil(kit.castlist())
    error = kit.sync(status=3)["error"]
    assert cause in error["headline"]
    assert error["advice"]
    assert kit.stamps() == before
    kit.folder = kit.folder.with_name("another")
    assert cause in kit.sync(status=3)["error"]["headline"]
    assert not kit.folder.exists()


def sitemap(site, *entries):
    urls = "".join(
        f"<url><loc>{site.origin}{path}</loc>{date and f'<lastmod>{date}</lastmod>'}</url>"
        for path, date in entries
    )
    return Reply(f"<urlset>{urls}</urlset>".encode(), "text/xml")


def test_sitemap_trusts_dates_and_asks_where_there_is_none(mirror):
    mirror.address += "sitemap.xml"
    mirror.routes |= {"/": page("home"), "/a": page("a1"), "/b": page("b1")}
    mirror.routes["/sitemap.xml"] = sitemap(
        mirror.site, ("/", "2026-01-01"), ("/a", "2026-01-01"), ("/b", "")
    )
    mirror.sync()
    mirror.sync()
    assert (mirror.asked, mirror.downloaded) == (["/b", "/sitemap.xml"], [])
    mirror.routes |= {"/a": page("a2"), "/b": page("b2")}
    mirror.routes["/sitemap.xml"] = sitemap(
        mirror.site, ("/", "2026-01-01"), ("/a", "2026-01-02"), ("/b", "")
    )
    assert changes(mirror.sync()) == [("stale", "a.html"), ("stale", "b.html")]


def test_sitemap_read_in_part_removes_nothing(mirror):
    mirror.address += "sitemap.xml"
    parts = "".join(f"<sitemap><loc>{mirror.site.url}{name}.xml</loc></sitemap>" for name in "ab")
    mirror.routes |= {
        "/sitemap.xml": Reply(f"<sitemapindex>{parts}</sitemapindex>".encode(), "text/xml"),
        "/a.xml": sitemap(mirror.site, ("/", "2026-01-01"), ("/a", "2026-01-01")),
        "/b.xml": sitemap(mirror.site, ("/b", "2026-01-01")),
        **{path: page(path) for path in ("/", "/a", "/b")},
    }
    mirror.sync()
    del mirror.routes["/b.xml"]
    result = mirror.sync(status=1)
    assert mirror.files() == ["a.html", "b.html", "index.html"]
    assert "could not be read" in result["notices"][0]


def test_checks_alone_look_twice_and_no_more(mirror):
    mirror.use_castlist(index="same", a="a")
    mirror.sync()
    mirror.touch("index")
    downloads = [mirror.run("check")["downloaded"] for _ in range(3)]
    assert downloads == [1, 1, 0]


@pytest.mark.parametrize("has_nonce", [False, True])
def test_a_sync_right_after_a_check_does_not_use_up_the_second_look(mirror, has_nonce):
    mirror.use_castlist(index="old", a="a")
    if has_nonce:
        nonces = itertools.count(1_000_000)
        mirror.routes["/index.html"] = lambda _: page(
            f'old<script nonce="{next(nonces)}"></script>', title="index"
        )
    mirror.sync()
    mirror.touch("index")
    mirror.run("check")
    mirror.sync()
    mirror.routes["/index.html"] = page("new", title="index")
    mirror.sync()
    assert "new" in mirror.text("index.html")
    mirror.sync()
    assert mirror.asked == ["/castlist.xml"]
