import pytest

from mirror_gui.fetch.messages import Failed, Request
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, page, redirect

RULES = (
    b"\xef\xbb\xbfUser-agent: *\nDisallow: /shop/\n\nAllow: /shop/help/\nDisallow: /*.zip$\nSitemap: /map.xml"
)


def is_refused(client, url):
    return client.fetch(Request(url, obey_robots=True)).fault is Fault.ROBOTS


def test_the_longest_rule_wins_and_the_file_is_read_once(site, client, scratch):
    site.routes.update({"/robots.txt": redirect("/rules"), "/rules": Reply(RULES, "text/plain")})
    paths = ["shop/a", "shop/help/a", "f/a.zip", "f/a.zip.html"]
    assert [is_refused(client, site.url + path) for path in paths] == [True, False, True, False]
    assert client.robots_sitemaps(site.origin) == [site.url + "map.xml"]
    assert [seen.path for seen in site.requests] == ["/robots.txt", "/rules", "/shop/help/a", "/f/a.zip.html"]
    assert list(scratch.iterdir()) == []


def test_it_is_not_read_for_a_request_that_need_not_obey(site, client):
    site.routes["/robots.txt"] = Reply(RULES)
    client.fetch(Request(site.url + "shop/a"))
    assert [seen.path for seen in site.requests] == ["/shop/a"]


def test_rules_for_site_mirror_replace_the_general_ones(site, client):
    site.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /\nUser-agent: sitemirror\nDisallow: /b")
    assert [is_refused(client, site.url + path) for path in "ab"] == [False, True]


@pytest.mark.parametrize("reply", [Reply(status=401), Reply(status=403), redirect("/robots.txt"), page("Hi")])
def test_without_rules_everything_is_allowed(site, client, reply):
    site.routes.update({"/robots.txt": reply, "/": page("a")})
    assert not isinstance(client.fetch(Request(site.url, obey_robots=True)), Failed)


@pytest.mark.parametrize(
    ("reply", "fault"), [(Reply(status=500), Fault.SERVER_ERROR), (Reply(fault="drop"), Fault.CUT_SHORT)]
)
def test_while_the_rules_are_unknown_the_real_fault_is_reported(site, client, reply, fault):
    site.routes.update({"/robots.txt": reply, "/": page("a")})
    failed = client.fetch(Request(site.url, obey_robots=True))
    assert failed.fault is fault
    assert "robots.txt" in failed.detail
    assert {seen.path for seen in site.requests} == {"/robots.txt"}
    assert client.robots_sitemaps(site.origin) == []
