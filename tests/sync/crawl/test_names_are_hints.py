"""What an address is called decides nothing by itself."""

import itertools

import pytest

from tests.support.mirror import changes, links, problems
from tests.support.server import Reply, page, png

LONG_IDS = ["0c5d8e21a94b47f0b3c6d7e8f9a01b2c", "7e1f2a3b4c5d46e7a8b9c0d1e2f30415"]


def serve_talks(mirror, name, values):
    addresses = [f"/talk?{name}={value}" for value in values]
    mirror.routes |= {address: page(f"Talk number {address[-4:]}") for address in addresses}
    mirror.routes["/talk"] = mirror.routes[addresses[0]]  # with no value, it shows the first
    return addresses


def assert_each_is_copied(mirror, start, addresses):
    for address in addresses:
        assert f"Talk number {address[-4:]}" in mirror.text(mirror.follow(start, address))


@pytest.mark.parametrize(("name", "values"), [("SessionID", ["am", "pm", "eve"]), ("sid", LONG_IDS)])
def test_a_parameter_that_tells_pages_apart_counts(mirror, name, values):
    addresses = serve_talks(mirror, name, values)
    mirror.routes["/"] = page(links(*addresses))
    assert "tells this site’s pages apart" in mirror.sync()["notices"][0]
    assert_each_is_copied(mirror, "index.html", addresses)
    assert mirror.sync()["changes"] == []


def test_so_does_one_that_shows_it_only_later(mirror):
    addresses = serve_talks(mirror, "sid", ["11", "12"])
    mirror.routes |= {"/": page(links("/talk?sid=12")), "/talk": page("No talk chosen", status=404)}
    mirror.sync()
    mirror.routes["/"] = page(links(*addresses))
    mirror.sync()
    assert_each_is_copied(mirror, "index.html", addresses)


def test_so_does_one_in_a_sitemap(mirror):
    entries = "".join(f"<url><loc>{each}</loc></url>" for each in serve_talks(mirror, "sid", "123"))
    mirror.routes["/map.xml"] = Reply(f"<urlset>{entries}</urlset>".encode(), "text/xml")
    mirror.address += "map.xml"
    assert mirror.sync()["pages"] == 3


def test_a_session_id_is_still_no_part_of_a_page(mirror):
    visits = itertools.count(1000)

    def forum(seen):
        session, path = f"{next(visits):032x}", seen.path.partition("?")[0]
        onward = links(f"/a?sid={session}", f"/b?sid={session}").replace(f"?sid={session}<", "<")
        return (
            page(f"<p>Welcome to {path}</p><p>Visitor {next(visits)}</p>{onward}")
            if len(path) < 3
            else page("", status=404)
        )

    mirror.site.otherwise = forum
    result = mirror.sync()
    assert (mirror.files(), result["notices"]) == (["a.html", "b.html", "index.html"], [])


def test_tracking_in_the_pasted_address_gives_no_second_start_page(mirror):
    home = page("Welcome" + links("/", "/?lang=cy"))
    mirror.routes |= dict.fromkeys(["/", "/?lang=en", "/?lang=en&ref_src=mail"], home) | {
        "/?lang=cy": page("Croeso")
    }
    mirror.address += "?lang=en&ref_src=mail"
    mirror.sync()
    assert not [name for name in mirror.files() if "ref" in name]
    assert any("Croeso" in mirror.text(name) for name in mirror.files())


def test_a_parameter_that_chooses_the_pasted_page_stays(mirror):
    mirror.routes |= {"/?issue=9": page("Ninth" + links("/")), "/": page("Latest")}
    mirror.address += "?issue=9"
    assert mirror.sync()["pages"] == 2


def test_a_feed_is_known_by_what_it_returns(mirror):
    feed = Reply(b"<feed/>", "application/atom+xml")
    mirror.routes |= {
        "/": page(links("/horses/feed", "/trackback/", "/blog/feed/atom/")),
        "/blog/feed/atom/": feed,
    }
    mirror.routes |= {"/horses/feed": page("Oats"), "/trackback/": page("A ski route")}
    assert problems(mirror.sync()) == {("left-out", "machine"): ["/blog/feed/atom/"]}
    assert mirror.files() == ["horses/feed.html", "index.html", "trackback/index.html"]
    mirror.sync()
    assert "/blog/feed/atom/" not in mirror.asked
    assert ("new", "blog/feed/atom/index.atom") in changes(mirror.sync("--feeds"))


@pytest.mark.parametrize(
    "marked",
    [
        page(links("/kid", "/new"), '<meta name="robots" content="none">'),
        page(links("/kid", "/new"), headers={"X-Robots-Tag": "nofollow"}),
        page('<a rel="nofollow" href="/kid">kid</a><a rel="nofollow" href="/new">new</a>'),
    ],
)
def test_a_later_nofollow_takes_nothing_out_of_the_copy(mirror, marked):
    mirror.routes |= {"/": page(links("/hub")), "/hub": page(links("/kid")), "/new": page("new")}
    mirror.routes |= {"/kid": page('<img src="/i.png">'), "/i.png": png()}
    mirror.sync()
    before = mirror.files()
    mirror.routes |= {"/hub": marked, "/kid": page('<img src="/i.png"> edited')}
    assert problems(mirror.sync()) == {("left-out", "nofollow"): ["/new"]}
    assert (mirror.files(), "edited" in mirror.text("kid.html")) == (before, True)
    assert mirror.run("set", "--exclude", "nothing", "--preview")["pages"] == []
    mirror.routes["/hub"] = page("No more links")
    assert ("removed", "kid.html") in changes(mirror.sync())


def test_turning_the_owners_switch_off_takes_out_what_it_brought(mirror):
    mirror.routes |= {
        "/": page(links("/a") + '<a rel="nofollow" href="/b">b</a>'),
        "/a": page("a"),
        "/b": page("b"),
    }
    mirror.sync("--ignore-robots")
    assert ("removed", "b.html") in changes(mirror.sync("--no-ignore-robots"))
