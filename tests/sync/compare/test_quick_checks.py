"""A quick check costs a few requests when nothing has changed, and brings whatever has."""

import pytest

from tests.support.blog import Blog
from tests.support.mirror import changes, dead_links, pdf
from tests.support.server import Reply, in_turn, page

SIGNALS = ("wordpress", "mediawiki", "dokuwiki", "sitemap", "feed")


@pytest.fixture(params=SIGNALS)
def blog(request, mirror):
    blog = Blog(mirror.site, request.param)
    mirror.sync()
    return blog


def copied(mirror, signal, posts=30):
    blog = Blog(mirror.site, signal, posts)
    mirror.sync()
    return blog


def quick(mirror, status=0):
    return mirror.sync("--quick", status=status)


def posts_asked(mirror):
    return sorted({path for path in mirror.asked if path.startswith("/post-")})


def method(cli):
    return cli("status").json["sites"][0]["checked_by"]


def test_an_idle_hour_is_a_few_requests_and_no_write(blog, mirror, cli):
    before = mirror.stamps()
    result = quick(mirror)
    assert (result["thorough"], result["changes"], mirror.stamps()) == (False, [], before)
    assert len(mirror.site.requests) <= 4
    assert method(cli) == {"mediawiki": "wiki", "dokuwiki": "wiki"}.get(blog.signal, blog.signal)


def test_an_edit_arrives_and_no_other_post_is_asked_for(blog, mirror):
    blog.put("post-3", "Now 560 euros")
    assert (changes(quick(mirror)), posts_asked(mirror)) == ([("stale", "post-3.html")], ["/post-3"])
    quick(mirror)
    assert posts_asked(mirror) == []


@pytest.mark.parametrize("happening", ["new", "delete", "rename"])
def test_it_leaves_nothing_for_a_thorough_check_to_find(blog, mirror, cli, happening):
    {
        "new": lambda: blog.put("post-new", "Fresh"),
        "delete": lambda: blog.delete("post-25"),
        "rename": lambda: blog.rename("post-4", "post-renamed"),
    }[happening]()
    result = quick(mirror)
    assert (result["thorough"], result["problems"], len(posts_asked(mirror)) <= 4) == (False, [], True)
    assert sorted(path[:-5] for path in mirror.files() if path.startswith("post-")) == sorted(blog.posts)
    assert (dead_links(mirror.folder), mirror.sync()["changes"]) == ([], [])
    assert method(cli) != "distrusted"


def test_a_new_menu_reaches_every_page(blog, mirror):
    blog.menu = "Newsroom"
    quick(mirror)
    assert all("Newsroom" in mirror.text(path) for path in mirror.files())


def test_a_signal_that_is_switched_off_costs_a_crawl(blog, mirror, cli):
    blog.is_signal_off = True
    blog.put("post-3", "Now 560 euros")
    for _ in range(2):
        assert quick(mirror)["thorough"]
    assert ("560" in mirror.text("post-3.html"), method(cli)) == (True, "every-page")
    blog.is_signal_off = False
    assert [quick(mirror)["thorough"] for _ in range(2)] == [True, False]


def test_a_signal_that_missed_an_edit_is_not_trusted_with_the_next(blog, mirror, cli):
    blog.put_silently("post-3", "Now 560 euros")
    assert quick(mirror)["changes"] == []
    assert (changes(mirror.sync()), method(cli)) == ([("stale", "post-3.html")], "distrusted")
    blog.put_silently("post-4", "Now 570 euros")
    assert changes(quick(mirror)) == [("stale", "post-4.html")]


@pytest.mark.parametrize("signal", ["wordpress", "mediawiki", "dokuwiki", "feed"])
def test_more_edits_than_one_reply_holds_all_arrive(mirror, signal):
    blog = copied(mirror, signal, posts=130)
    for name in list(blog.posts)[:120]:
        blog.put(name, "Revised")
    assert quick(mirror)["counts"]["stale"] == 120


def test_wordpress_shows_an_old_post_s_deletion_and_a_scheduled_post_in_its_total(mirror):
    blog = copied(mirror, "wordpress", posts=130)
    blog.delete("post-2")
    assert ("removed", "post-2.html") in changes(quick(mirror))
    blog.posts["post-planned"] = (999, "Written long ago", "2019-01-01T00:00:00")
    assert ("new", "post-planned.html") in changes(quick(mirror))


def test_recent_changes_that_have_expired_cost_a_crawl(mirror):
    blog = copied(mirror, "mediawiki")
    blog.put("post-3", "Now 560 euros")
    blog.log.clear()
    assert changes(quick(mirror)) == [("stale", "post-3.html")]


@pytest.mark.parametrize("nonsense", [Reply(b"{}", "application/json"), page("Checking your browser")])
@pytest.mark.parametrize("signal", ["wordpress", "mediawiki", "feed"])
def test_a_signal_that_talks_nonsense_is_not_believed(mirror, signal, nonsense):
    blog = copied(mirror, signal)
    blog.put("post-3", "Now 560 euros")
    blog._signal = lambda path, _: None if path == "/robots.txt" else nonsense
    assert changes(quick(mirror)) == [("stale", "post-3.html")]


def test_a_page_that_a_cache_still_holds_is_asked_for_once_more(mirror):
    blog = copied(mirror, "wordpress")
    old = blog._page("post-3", "Story 3")
    blog.put("post-3", "Now 560 euros")
    mirror.routes["/post-3"] = in_turn(old, blog._page("post-3", "Now 560 euros"))
    assert [changes(quick(mirror)) for _ in range(2)] == [[], [("stale", "post-3.html")]]


def test_news_outlives_a_check_that_failed(mirror):
    blog = copied(mirror, "mediawiki")
    blog.put("post-3", "Now 560 euros")
    mirror.routes["/post-3"] = page("Sorry", status=403)
    for _ in range(2):
        quick(mirror, status=1)
    del mirror.routes["/post-3"]
    assert changes(quick(mirror)) == [("stale", "post-3.html")]


def test_an_edit_of_the_start_page_alone_makes_nothing_else_stale(mirror):
    blog = copied(mirror, "wordpress")
    mirror.routes["/"] = blog._page(
        "Start", 'Sale <a href="/news/">n</a> <a href="/about">a</a> <a href="/a.pdf">p</a>'
    )
    mirror.routes["/a.pdf"] = pdf("Rates")
    result = quick(mirror)
    assert (changes(result), posts_asked(mirror)) == ([("new", "a.pdf"), ("stale", "index.html")], [])
    assert changes(mirror.sync()) == [
        ("removed", "contact.html")
    ]  # only this check knows that nothing links to it


def test_a_site_with_no_signal_is_crawled_each_time(mirror, cli):
    blog = copied(mirror, "")
    blog.put("post-3", "Now 560 euros")
    assert (changes(quick(mirror)), method(cli)) == ([("stale", "post-3.html")], "every-page")


def test_a_site_that_was_added_by_its_sitemap_gets_its_lists_and_its_menu(mirror):
    blog = Blog(mirror.site, "sitemap")
    blog.menu = 'Home</a> <a href="/news/">News'
    mirror.address += "map.xml"
    mirror.sync()
    blog.put("post-new", "Fresh")
    assert {("new", "post-new.html"), ("stale", "news/index.html")} <= set(changes(quick(mirror)))
    blog.menu += "room"
    quick(mirror)
    assert all("Newsroom" in mirror.text(path) for path in mirror.files() if path != "index.html")
