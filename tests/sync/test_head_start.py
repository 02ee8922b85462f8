"""A site that is added and synced in one go: its first replies serve both the look at it and the sync."""

import itertools
import threading

import pytest

from mirror_gui.app import head_start
from tests.support.mirror import MADE_UP, links, problems
from tests.support.server import Reply, in_turn, page, redirect

PATIENCE_SECONDS = 20


@pytest.fixture(autouse=True)
def patience_for_a_busy_computer(monkeypatch):
    monkeypatch.setattr(head_start, "ROBOTS_PATIENCE_SECONDS", PATIENCE_SECONDS)


@pytest.fixture
def home(mirror):
    mirror.routes |= {"/": page(links("/a.html"), title="Home"), "/a.html": page("a")}
    return mirror


def paths(mirror):
    return sorted(seen.path for seen in mirror.site.requests if not MADE_UP.search(seen.path))


def test_the_start_page_and_robots_are_asked_for_together_and_once(home):
    both = threading.Barrier(2, timeout=PATIENCE_SECONDS)

    def together(reply):
        return lambda _: (both.wait(), reply)[1]

    home.routes["/"] = together(home.routes["/"])
    home.routes["/robots.txt"] = together(Reply(b"User-agent: *\nDisallow: /private", "text/plain"))
    assert home.sync()["site"]["name"] == "Home"
    assert paths(home) == ["/", "/a.html", "/robots.txt"]
    assert home.follow("index.html", "/a.html") == "a.html"


def test_the_start_page_is_stored_with_its_validators(home):
    home.sync()
    assert (home.sync()["changes"], home.downloaded) == ([], [])


def test_a_castlist_is_downloaded_once(mirror):
    mirror.use_castlist(index="Start")
    mirror.sync()
    assert paths(mirror) == ["/castlist.xml", "/index.html", "/robots.txt"]


def test_the_owner_of_a_listed_site_is_not_asked_for_robots(mirror):
    mirror.use_castlist(index="Start")
    mirror.sync("--ignore-robots")
    assert paths(mirror) == ["/castlist.xml", "/index.html"]


def test_one_connection_means_one_request_at_a_time(home):
    start_page, asked_for_robots, overlapped = home.routes["/"], threading.Event(), []
    home.routes["/robots.txt"] = lambda _: asked_for_robots.set() or page("None", status=404)
    home.routes["/"] = lambda _: overlapped.append(asked_for_robots.wait(0.3)) or start_page
    home.sync("--connections", "1")
    assert overlapped == [False]


def test_the_cookie_of_the_start_page_opens_the_others(home):
    home.routes["/"] = page(links("/a.html"), headers={"Set-Cookie": "visit=page"})
    home.routes["/a.html"] = lambda seen: page(f"Seen with {seen.headers['Cookie']}")
    home.sync()
    assert "Seen with visit=page" in home.text("a.html")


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


def test_a_refusal_of_the_early_request_for_robots_is_not_taken_for_no_rules(home):
    rules = Reply(b"User-agent: *\nDisallow: /a.html", "text/plain")
    home.routes["/robots.txt"] = in_turn(page("One at a time", status=403), rules)
    home.sync()
    assert home.files() == ["index.html"]


def test_a_slow_early_request_for_robots_is_left_behind(home, monkeypatch):
    start_page, asked, synced = home.routes["/"], threading.Event(), threading.Event()

    def robots(_):
        if not asked.is_set():
            asked.set()
            synced.wait(PATIENCE_SECONDS)
            return page("Too late", status=404)
        return Reply(b"User-agent: *\nDisallow: /a.html", "text/plain")

    home.routes |= {"/robots.txt": robots, "/": lambda _: asked.wait(PATIENCE_SECONDS) and start_page}
    monkeypatch.setattr(head_start, "ROBOTS_PATIENCE_SECONDS", 0)
    home.sync()
    synced.set()
    assert home.files() == ["index.html"]


def test_robots_still_forbids_a_start_page_that_has_come_already(home):
    home.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /", "text/plain")
    assert home.sync(status=3)["error"]["remedy"] == "ignore-robots"
    assert home.files() == []


def test_the_size_limit_still_holds_for_a_start_page_that_has_come_already(home):
    home.routes["/"] = page("words " * 1000)
    home.sync("--max-file-size", "1KB", status=3)
    assert home.files() == []


def test_a_wrong_address_is_reported_without_waiting_for_robots(home, data_home):
    reported, gave_up = threading.Event(), []
    home.routes["/robots.txt"] = lambda _: gave_up.append(not reported.wait(PATIENCE_SECONDS)) or page("")
    home.address += "mistyped"
    error = home.sync(status=3)["error"]
    reported.set()
    assert ("404" in error["detail"], any(gave_up)) == (True, False)
    assert list(data_home.glob("tmp*")) == []


@pytest.mark.parametrize("in_the_address", [True, False])
def test_with_a_sign_in_no_strangers_reply_is_used(home, monkeypatch, in_the_address):
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "secret")
    start_page, refusal = home.routes["/"], page("No", status=401, headers={"WWW-Authenticate": "Basic"})
    home.routes["/"] = lambda seen: start_page if seen.headers["Authorization"] else refusal
    if in_the_address:
        home.address = home.address.replace("://", "://ann:secret@")
    result = home.sync("--no-keyring", *([] if in_the_address else ["--user", "ann"]))
    assert (result["pages"], problems(result)) == (2, {})
    assert paths(home).count("/robots.txt") == 1


def test_each_file_of_a_sitemap_is_downloaded_once(home):
    home.address += "index.xml"
    home.routes["/index.xml"] = Reply(b"<sitemapindex><sitemap><loc>/part</loc></sitemap></sitemapindex>")
    home.routes["/part"] = Reply(b"<urlset><url><loc>/a.html</loc></url></urlset>")
    home.sync()
    assert paths(home) == ["/a.html", "/index.xml", "/part", "/robots.txt"]
