import threading

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.syncing import sync_site
from mirror_gui.errors import Cancelled
from mirror_gui.progress import Monitor
from tests.support.mirror import changes, links, pdf, problems
from tests.support.server import Reply, page, redirect

NAMES = ("hub", "a", "b", "c")


@pytest.fixture
def hub(mirror):
    mirror.routes |= {f"/{name}": page(f"about {name}", title=name) for name in (*NAMES, "kid")}
    mirror.routes |= {
        "/": page(links(*NAMES, "/via", "/card.pdf")),
        "/hub": page(links("kid") + "filler " * 500),
    }
    mirror.routes |= {"/via": redirect("/far"), "/far": page("far"), "/card.pdf": pdf("card")}
    mirror.routes |= {"/down": page("maintenance", status=503), "/login": page("Sign in")}
    mirror.sync()
    return mirror


@pytest.mark.parametrize(
    ("path", "failure"),
    [
        *[("/hub", page("error page", status=status)) for status in (403, 429, 500, 503)],
        ("/hub", Reply(fault="drop")),
        ("/hub", page("new " * 900, fault="cut")),
        ("/hub", redirect("/down", 302)),
        ("/hub", redirect("/login", 302)),
        ("/hub", redirect("/hub", 302)),
        ("/via", Reply(fault="drop")),
        ("/robots.txt", Reply(b"User-agent: *\nDisallow: /hub", "text/plain")),
    ],
)
def test_what_fails_keeps_its_file_and_all_that_lies_below_it(hub, path, failure):
    before, good = hub.contents(), dict(hub.routes)
    hub.routes[path] = failure
    for _ in range(2):
        assert hub.sync(status=1)["outcome"] == "partial"
        assert before.items() <= hub.contents().items()
    hub.site.routes = good
    assert hub.sync()["problems"] == []
    assert hub.contents() == before


def test_cancelled_run_changes_nothing(hub):
    before, monitor, release = hub.stamps(), Monitor(), threading.Event()
    hub.routes["/a"] = page("changed")
    hub.routes["/hub"] = lambda _: monitor.cancel() or (release.wait() and page("never seen"))
    app = App()
    with pytest.raises(Cancelled):
        sync_site(app, app.sites.all()[0], monitor)
    release.set()
    assert hub.stamps() == before


def test_no_network_is_offline_and_not_a_failure_of_every_page(hub, request):
    before = hub.stamps()
    request.getfixturevalue("no_network")
    result = hub.sync(status=3)
    assert (result["outcome"], hub.stamps()) == ("offline", before)


def test_page_that_is_gone_is_removed_with_what_only_it_led_to(hub):
    hub.routes["/hub"] = page("gone", status=410)
    assert changes(hub.sync()) == [
        ("relinked", "index.html"),
        ("removed", "hub.html"),
        ("removed", "kid.html"),
    ]


def hotel(hub, _portal):
    hub.site.routes = {path: page("Hotel Wi-Fi") for path in hub.routes}


def portal(hub, portal):
    portal.routes = {"/welcome": page("Hotel Wi-Fi")}
    hub.site.routes = {path: redirect(portal.url + "welcome", 302) for path in hub.routes}


def own_sign_in_in_place(hub, _portal):
    for name in ("a", "b", "c", "kid"):
        hub.routes[f"/{name}"] = page(
            f'Sign in to see {hub.site.url}{name} <input name="next" value="{name}">'
        )
    hub.routes["/card.pdf"] = page("Sign in")


def own_sign_in_by_redirect(hub, _portal):
    for name in "abc":
        hub.routes[f"/{name}"] = redirect(f"/members?next={name}", 301)
        hub.routes[f"/members?next={name}"] = page(f'Members only <input name="next" value="{name}">')


def most_pages_gone(hub, _portal):
    for name in NAMES:
        del hub.routes[f"/{name}"]


ACCIDENTS = [hotel, portal, own_sign_in_in_place, own_sign_in_by_redirect, most_pages_gone]


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_accident_holds_the_whole_run_and_leaves_no_trace_once_it_is_over(hub, other_site, accident):
    before, good = hub.stamps(), dict(hub.routes)
    accident(hub, other_site)
    for _ in range(2):
        result = hub.sync(status=1)
        assert (result["outcome"], bool(result["held"]), hub.stamps()) == ("held", True, before)
    assert hub.cli("status").json["sites"][0]["held"] == result["held"]
    hub.site.routes = good
    assert (hub.sync()["changes"], hub.stamps()) == ([], before)


def test_accept_publishes_a_held_run_with_no_request_and_it_can_be_taken_back(hub):
    before = hub.contents()
    most_pages_gone(hub, None)
    held = hub.sync(status=1)
    assert changes(hub.run("accept")) == changes(held)
    assert (hub.site.requests, hub.files()) == ([], ["card.pdf", "far.html", "index.html"])
    assert hub.sync()["changes"] == []
    assert "no held run" in hub.run("accept", status=3)["error"]["headline"]
    hub.run("restore", 1)
    assert hub.contents() == before


def test_dismissed_run_is_not_published_and_is_asked_about_again(mirror):
    mirror.use_castlist(index="home", a="a", b="b", c="c")
    mirror.sync()
    for name in "abc":
        mirror.put(name, "Please sign in")
        mirror.routes[f"/{name}.html"] = page("Please sign in")
    mirror.sync(status=1)
    mirror.run("dismiss")
    mirror.run("accept", status=3)
    mirror.routes |= {f"/{name}.html": page(f"real {name}") for name in "abc"}
    assert changes(mirror.sync()) == [("stale", f"{name}.html") for name in "abc"]


def test_new_footer_on_pages_that_share_a_title_is_no_accident(mirror):
    for footer in ("2026", "2027"):
        mirror.routes |= {"/": page(links(*"abc"))} | {
            f"/{n}": page(f"{n} {footer}", title="Site") for n in "abc"
        }
        assert mirror.sync()["written"] >= 3


def test_castlist_that_moves_every_page_is_no_accident(mirror):
    mirror.use_castlist(a="a", b="b", c="c")
    mirror.sync()
    for name in "abc":
        del mirror.routes[f"/{name}.html"]
        mirror.put(name, name, f"/new/{name}.html")
    result = mirror.sync()
    assert (changes(result), problems(result)) == ([("moved", f"new/{name}.html") for name in "abc"], {})
