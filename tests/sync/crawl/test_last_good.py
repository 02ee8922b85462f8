"""A failure never costs the copy a file, however new the failing address and whatever came before."""

import pytest

from tests.support.mirror import changes, dead_links, links, pdf, problems
from tests.support.server import Reply, css, page, png, redirect

PAGES = [f"/p{number}.html" for number in range(8)]
ERROR = page("oops", status=500)


def serve_pages(mirror, extra=""):
    mirror.routes |= {path: page(f"words of {path[1:3]}", title=path[1:3]) for path in PAGES}
    mirror.routes |= {"/": page(links(*PAGES) + extra), "/login": page("Sign in"), "/down": ERROR}


def assert_only_partial(mirror, before):
    for _ in range(2):
        assert mirror.sync(status=1)["outcome"] == "partial"
        assert mirror.contents() == before


@pytest.mark.parametrize("trouble", ["/login", "/down"])
def test_redirect_that_now_leads_to_trouble_keeps_what_it_led_to(mirror, trouble):
    serve_pages(mirror, links("/hub"))
    mirror.routes |= {"/hub": redirect("/hub/"), "/hub/": page(links("kid")), "/hub/kid": page("kid")}
    mirror.sync()
    mirror.routes["/hub"] = redirect(trouble, 302)
    assert_only_partial(mirror, mirror.contents())


def test_new_signature_that_fails_keeps_the_download(mirror):
    serve_pages(mirror, links("/download/1"))
    mirror.routes |= {"/download/1": redirect("/a.pdf?sig=1", 302), "/a.pdf?sig=1": pdf("prices")}
    mirror.sync()
    mirror.routes |= {"/download/1": redirect("/a.pdf?sig=2", 302), "/a.pdf?sig=2": ERROR}
    assert_only_partial(mirror, mirror.contents())


def test_new_cache_stamp_that_fails_keeps_the_style_sheet(mirror):
    mirror.routes |= {"/s.css?ver=1": css("a{background:url(i.png)}"), "/i.png": png(), "/s.css?ver=2": ERROR}
    mirror.routes["/"] = page('<link rel="stylesheet" href="/s.css?ver=1">')
    mirror.sync()
    mirror.routes["/"] = page('<link rel="stylesheet" href="/s.css?ver=2">')
    assert_only_partial(mirror, mirror.contents())
    mirror.routes["/s.css?ver=2"] = css("a{color:red}")
    assert changes(mirror.sync()) == [("removed", "i.png"), ("stale", "s.css")]


def test_moved_page_stays_where_it_was_until_its_new_address_answers(mirror):
    mirror.use_castlist(index=links("/a.html"), a="a", b="b")
    mirror.sync()
    mirror.touch("a", "/new/a.html")
    del mirror.routes["/a.html"]
    mirror.routes["/new/a.html"] = ERROR
    assert_only_partial(mirror, mirror.contents())
    mirror.routes["/new/a.html"] = page("a")
    assert changes(mirror.sync()) == [("moved", "new/a.html"), ("relinked", "index.html")]


@pytest.mark.parametrize(
    ("path", "reply"), [("/a.pdf", page("Sign in")), ("/logo", page("Sign in")), ("/p1.html", Reply())]
)
def test_reply_of_200_that_cannot_be_the_file_does_not_replace_it(mirror, path, reply):
    serve_pages(mirror, links("/a.pdf") + '<img src="/logo">')
    mirror.routes |= {"/a.pdf": pdf("a"), "/logo": png()}
    mirror.sync()
    mirror.routes[path] = reply
    assert_only_partial(mirror, mirror.contents())


@pytest.mark.parametrize("accident", [page("Hotel sign-in"), page("gone", status=404)])
@pytest.mark.parametrize("dismissed", [False, True])
def test_failure_after_a_held_run_lets_nothing_of_it_through(mirror, accident, dismissed):
    serve_pages(mirror)
    mirror.sync()
    before = mirror.contents()
    mirror.routes |= dict.fromkeys(PAGES, accident)
    assert mirror.sync(status=1)["outcome"] == "held"
    if dismissed:
        mirror.run("dismiss")
    serve_pages(mirror)
    mirror.routes |= {PAGES[0]: ERROR, PAGES[1]: page("no", status=403)}
    assert_only_partial(mirror, before)


def test_taken_over_copy_has_the_same_safeguards(mirror, tmp_path, monkeypatch):
    serve_pages(mirror)
    mirror.sync()
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "new computer"))
    mirror.routes |= {PAGES[0]: redirect("/login", 302), PAGES[1]: redirect("/down", 302)}
    del mirror.routes[PAGES[2]]
    assert [path for kind, path in changes(mirror.sync(status=1)) if kind == "removed"] == ["p2.html"]
    assert dead_links(mirror.folder) == []


def test_pages_that_stay_behind_a_sign_in_hold_only_one_run(mirror):
    serve_pages(mirror)
    mirror.sync()
    mirror.routes |= dict.fromkeys(PAGES[:3], redirect("/login", 302))
    assert mirror.sync(status=1)["outcome"] == "held"
    mirror.run("accept", status=1)
    mirror.routes[PAGES[5]] = page("an edit", title="p5")
    assert changes(mirror.sync(status=1)) == [("stale", "p5.html")]


def test_held_run_is_accepted_with_the_options_that_it_ran_with(mirror):
    serve_pages(mirror)
    mirror.sync()
    assert "rules" in mirror.sync("--exclude", "/p*.html", status=1)["held"]
    assert mirror.run("accept")["removed"] == len(PAGES)


def test_listed_page_that_is_refused_is_tried_again_each_time(mirror):
    mirror.use_castlist(index="home", a="a")
    mirror.routes["/a.html"] = page("Blocked", status=403)
    for _ in range(2):
        assert problems(mirror.sync(status=1)) == {("copy", "forbidden"): ["/a.html"]}
    mirror.routes["/a.html"] = page("a")
    assert changes(mirror.sync()) == [("new", "a.html")]


@pytest.mark.parametrize(
    ("listed", "real"), [("/about/index.html", "/about/"), ("/about/", "/about/index.html")]
)
def test_listed_page_that_redirects_to_its_other_spelling(mirror, listed, real):
    mirror.use_castlist(index=links(real, listed))
    mirror.touch("about", listed)
    mirror.routes |= {listed: redirect(real), real: page("About us")}
    for _ in range(2):
        assert mirror.sync()["problems"] == []
        assert "About us" in mirror.text(mirror.follow("index.html", listed))
