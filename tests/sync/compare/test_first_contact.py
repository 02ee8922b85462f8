"""A site that is added and synced in one go."""

import itertools

import pytest

from tests.support.mirror import MADE_UP, links
from tests.support.server import Reply, in_turn, page, redirect


@pytest.fixture
def home(mirror):
    mirror.routes |= {"/": page(links("/a.html"), title="Home"), "/a.html": page("a")}
    return mirror


def paths(mirror):
    return sorted(seen.path for seen in mirror.site.requests if not MADE_UP.search(seen.path))


def test_a_castlist_is_downloaded_once(mirror):
    mirror.use_castlist(index="Start")
    mirror.sync()
    assert paths(mirror) == ["/castlist.xml", "/index.html", "/robots.txt"]


def test_the_owner_of_a_listed_site_is_not_asked_for_robots(mirror):
    mirror.use_castlist(index="Start")
    mirror.sync("--ignore-robots")
    assert paths(mirror) == ["/castlist.xml", "/index.html"]


@pytest.mark.parametrize("refusal", [page("No", status=403), redirect("/", 302), page("Enable cookies")])
def test_the_cookie_of_the_start_page_opens_the_others(home, refusal):
    home.routes["/"] = page(links("/a.html"), headers={"Set-Cookie": "visit=page"})
    home.routes["/a.html"] = lambda seen: page("Let in" + links("/")) if seen.headers["Cookie"] else refusal
    home.sync()
    assert "Let in" in home.text("a.html")


def test_a_cookie_that_the_site_can_do_without_reaches_no_other_page(home):
    home.routes["/"] = page(links("/de", "/a.html"), headers={"Set-Cookie": "trail=start"})
    home.routes["/de"] = redirect("/b.html", 302, **{"Set-Cookie": "language=de"})
    home.routes["/a.html"] = home.routes["/b.html"] = lambda seen: page(f"With {seen.headers['Cookie']}")
    home.sync("--connections", "1")
    assert ["With None" in home.text(name) for name in ("a.html", "b.html")] == [True, True]


def test_a_start_page_that_first_redirects_to_itself_for_a_cookie_is_asked_again(home):
    start_page = home.routes["/"]
    detour = redirect("/", 302, **{"Set-Cookie": "visit=1"})
    home.routes["/"] = lambda seen: start_page if seen.headers["Cookie"] else detour
    assert home.sync()["pages"] == 2


def test_a_page_is_asked_for_again_if_robots_sets_a_cookie(home):
    start_page = home.routes["/"]
    home.routes["/robots.txt"] = page("None", status=404, headers={"Set-Cookie": "visit=1"})
    home.routes["/"] = lambda seen: start_page if seen.headers["Cookie"] else page("Welcome, newcomer")
    assert home.sync()["pages"] == 2


def test_a_redirect_that_is_good_only_once_is_not_used_twice(home):
    start_page, tickets = home.routes["/"], itertools.count()
    home.routes["/"] = lambda seen: (
        start_page if seen.headers["Cookie"] else redirect(f"/gate{next(tickets)}", 302)
    )
    for ticket in range(5):
        opened = redirect("/", 302, **{"Set-Cookie": "visit=1"})
        home.routes[f"/gate{ticket}"] = in_turn(opened, page("Used up", status=403))
    assert home.sync()["pages"] == 2


def test_robots_forbids_a_start_page(home):
    home.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /", "text/plain")
    assert home.sync(status=3)["error"]["remedy"] == "ignore-robots"
    assert home.files() == []


def test_the_size_limit_holds_for_a_start_page(home):
    home.routes["/"] = page("words " * 1000)
    home.sync("--max-file-size", "1KB", status=3)
    assert home.files() == []


def test_each_file_of_a_sitemap_is_downloaded_once(home):
    home.address += "index.xml"
    home.routes["/index.xml"] = Reply(b"<sitemapindex><sitemap><loc>/part</loc></sitemap></sitemapindex>")
    home.routes["/part"] = Reply(b"<urlset><url><loc>/a.html</loc></url></urlset>")
    home.sync()
    assert paths(home) == ["/a.html", "/index.xml", "/part", "/robots.txt"]
