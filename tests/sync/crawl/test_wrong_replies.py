"""A reply that calls itself a success does not replace a good file, and real changes still arrive."""

import itertools
import shutil

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.syncing import SyncOptions, sync_site
from mirror_gui.progress import Monitor
from tests.support.mirror import MADE_UP, changes, links, problems
from tests.support.server import Reply, css, page, png, redirect

TOPICS = ("anchors", "buoys", "charts", "dinghies", "engines", "flags", "gybing")
DAY = 24 * 3600
CHARTS = Reply(b"%PDF-1.7\n" + b"soundings " * 400 + b"\n%%EOF\n", "application/pdf")
WRONG = ("copy", "wrong-reply")


def framed(body, title, sheet="/site.css"):
    menu = links("/", *(f"/{topic}" for topic in TOPICS))
    head = f'<link rel="stylesheet" href="{sheet}">'
    return page(f"<nav>{menu}</nav><main>{body}</main><footer>Harbour Sailing Club</footer>", head, title)


def essay(topic):
    return "".join(
        f"<p>{topic}{letter} {topic[::-1]}{letter} matter.</p>" for letter in "abcdefghijklmnopqrstuvwxyz"
    )


def article(topic, more=""):
    return framed(essay(topic) + more, topic.title())


def firewall():
    numbers = itertools.count(771_204)
    return lambda seen: page(
        f"<h1>Access denied</h1><p>You may not open {seen.path}</p><p>Ref #{next(numbers)}.a1</p>"
        '<img src="/waf.png">',
        title="Blocked",
    )


def not_found(seen):
    return framed(f"<h1>Sorry</h1><p>We looked everywhere for {seen.path}</p>", "Lost at sea")


@pytest.fixture
def unsynced(mirror):
    mirror.routes |= {f"/{topic}": article(topic) for topic in TOPICS}
    extras = links("/knots", "/get?file=7", "/charts.pdf") + '<img src="/burgee.png?v=1">'
    mirror.routes |= {"/": framed("Welcome aboard", "Club"), "/anchors": article("anchors", extras)}
    mirror.routes |= {"/knots": article("knots"), "/charts.pdf": CHARTS, "/get?file=7": CHARTS}
    mirror.routes |= {
        "/site.css": css("body { color: navy } " * 20),
        "/burgee.png?v=1": png(5),
        "/waf.png": png(),
    }
    return mirror


@pytest.fixture
def club(unsynced):
    unsynced.sync()
    return unsynced


@pytest.fixture
def lenient(unsynced):
    unsynced.site.otherwise = not_found
    unsynced.sync()
    return unsynced


def cut(reply, length, **more):
    return Reply(reply.body[:length], reply.type, **more)


def sync_at(moment):
    app = App(clock=lambda: moment)
    return sync_site(app, app.sites.all()[0], Monitor(), SyncOptions(thorough=True))


def assert_kept_until_it_passes(club, bad):
    before, good = club.contents(), dict(club.routes)
    club.routes |= bad
    for _ in range(2):
        result = club.sync(status=1)
        assert (result["outcome"], club.contents()) == ("partial", before)
        assert WRONG in problems(result)
    club.site.routes = good
    assert (club.sync()["problems"], club.contents()) == ([], before)


BAD_REPLIES = {
    "block page": {"/anchors": firewall()},
    "block page for the start page": {"/": firewall()},
    "block page for many": dict.fromkeys(["/anchors", "/buoys", "/charts", "/flags"], firewall()),
    "one block page for many": dict.fromkeys(["/anchors", "/buoys", "/flags"], page("Too many requests")),
    "notice in the site's design": dict.fromkeys(["/anchors", "/flags"], framed("Database error", "Club")),
    "long block page": dict.fromkeys(["/buoys", "/flags"], page(essay("limit") * 3, title="Limited")),
    "block pages of many titles": {
        f"/{each}": page("<h1>Hold on a moment</h1>", title=f"Gate {each[::-1]}") for each in TOPICS[1:4]
    },
    "picture for a page": {"/buoys": png()},
    "sent to nothing": {"/buoys": redirect("/soon", 302)},
    "maintenance under its own name": {
        "/buoys": redirect("/soon/buoys", 302),
        "/soon/buoys": page("Back soon"),
    },
    "blank page": {"/anchors": Reply(b" \r\n")},
    "empty style sheet": {"/site.css": css("")},
    "text for a page": {"/anchors": Reply(b"upstream connect error", "text/plain")},
    "page for a download": {"/get?file=7": page("Please wait")},
    "page labelled as a picture": {"/burgee.png?v=1": Reply(b"<br />\n<b>Fatal error</b>", "image/png")},
    "page labelled as a style sheet": {"/site.css": Reply(page("Denied").body, "text/css")},
    "words labelled as a PDF": {"/charts.pdf": Reply(b"Error 1040", "application/pdf")},
    "XML for a picture": {"/burgee.png?v=1": Reply(b"<?xml version='1.0'?><Error/>", "text/xml")},
    "page that ends early": {"/anchors": cut(article("anchors"), 700)},
    "page that ends in its head": {"/anchors": cut(article("anchors"), 50)},
    "PDF that ends early": {"/charts.pdf": cut(CHARTS, 2000)},
    "style sheet of no stated length": {
        "/site.css": cut(css("body { color: navy } " * 20), 99, headers={"Content-Length": None})
    },
    "maintenance": {
        "/anchors": redirect("/soon?from=anchors", 302),
        "/soon?from=anchors": framed("Back soon", "Club"),
    },
    "maintenance for a PDF": {"/charts.pdf": redirect("/soon", 307), "/soon": page("Back soon")},
    "sent to the start page": {"/anchors": redirect("/", 302)},
    "sent to a status page elsewhere": {"/anchors": redirect("http://status.test/", 302)},
}


@pytest.mark.parametrize("kind", BAD_REPLIES)
def test_the_last_good_version_stays(club, kind):
    assert_kept_until_it_passes(club, BAD_REPLIES[kind])


@pytest.mark.parametrize("bad", [page("Denied"), Reply(b"", "image/png")])
def test_a_new_cache_stamp_does_not_let_a_bad_reply_through(club, bad):
    club.routes["/anchors"] = Reply(club.routes["/anchors"].body.replace(b"?v=1", b"?v=2"))
    club.routes["/burgee.png?v=2"] = bad
    assert problems(club.sync(status=1)) == {WRONG: ["/burgee.png"]}
    assert (club.folder / "burgee.png").read_bytes() == png(5).body
    assert 'src="burgee.png"' in club.text("anchors.html")


def test_a_link_that_acts_is_not_asked_for_as_evidence_either(club):
    club.routes["/buoys"] = page(links("/appeal?case=4&_csrf=0a1b2c3d4e"), title="Suspended")
    club.sync(status=1)
    assert [path for path in club.asked if "appeal" in path] == []


def test_other_edits_arrive_meanwhile(club):
    club.routes |= BAD_REPLIES["block page for many"] | {"/gybing": article("gybing", "Mind the boom")}
    assert changes(club.sync(status=1)) == [("stale", "gybing.html")]


def test_a_quick_check_asks_again_after_a_wrong_reply(mirror):
    mirror.use_castlist(index="home", tides=essay("tides"))
    mirror.sync()
    mirror.put("tides", essay("tides") + "High water")
    good, mirror.routes["/tides.html"] = mirror.routes["/tides.html"], firewall()
    assert changes(mirror.sync(status=1)) == []
    mirror.routes["/tides.html"] = good
    assert changes(mirror.sync()) == [("stale", "tides.html")]


def test_a_copy_that_was_taken_over_is_protected_too(club, data_home):
    before = club.contents()
    shutil.rmtree(data_home)
    club.routes |= {"/buoys": firewall(), "/charts.pdf": cut(CHARTS, 100)}
    assert problems(club.sync(status=1)) == {WRONG: ["/buoys", "/charts.pdf"]}
    assert club.contents() == before


def test_block_pages_are_not_saved_in_a_first_copy(unsynced):
    blocked = ["/buoys", "/charts", "/flags"]
    unsynced.routes |= dict.fromkeys(blocked, firewall())
    assert problems(unsynced.sync(status=1)) == {WRONG: blocked}
    unsynced.routes["/buoys"] = article("buoys")
    assert problems(unsynced.sync(status=1)) == {WRONG: blocked[1:]}
    assert "flags.html" not in unsynced.files()


def test_a_new_page_that_is_the_refused_notice_is_not_saved(club):
    club.routes |= {"/flags": article("flags", links("/new")), "/new": firewall(), "/buoys": firewall()}
    assert problems(club.sync(status=1)) == {WRONG: ["/buoys", "/new"]}


def test_plain_new_pages_that_look_alike_are_saved(unsynced):
    stubs = dict.fromkeys(["/x", "/y", "/z"], page(links("/flags"), title="Moved"))
    sheets = {
        f"/part/{n}": page(f"<p>Part {n}</p><p>Costs £{n * 3}.50</p>", title="Part") for n in (71, 72, 73)
    }
    unsynced.routes |= stubs | sheets | {"/knots": article("knots", links(*stubs, *sheets))}
    assert unsynced.sync()["problems"] == []


def test_the_user_can_vouch_for_a_reply(club):
    club.routes |= {"/buoys": page("Ask at the bar"), "/site.css": css("")}
    assert [problem["remedy"] for problem in club.sync(status=1)["problems"]] == ["accept-replies"]
    club.sync("--accept-replies")
    assert ("Ask at the bar" in club.text("buoys.html"), club.text("site.css")) == (True, "")
    assert club.sync()["changes"] == []


REAL_CHANGES = {
    "a page cut down": {"/buoys": framed("Sold out", "Buoys")},
    "a page cut down and renamed": {"/buoys": framed("Sold out", "No buoys")},
    "a bare page of the same title": {"/buoys": page("Sold out", title="Buoys")},
    "a long page in another design": {"/buoys": page(essay("campaign") * 3, title="Regatta")},
    "a minified page": {"/buoys": Reply(b"<!doctype html><title>Buoys</title>" + essay("buoys").encode())},
    "a short page in the new design": {
        "/new.css": css("p {}"),
        "/buoys": page("Sold out", '<link rel=stylesheet href="/new.css">', "Shop"),
        "/flags": framed(essay("flags"), "Flags", "/new.css"),
    },
    "short pages in place of all": {
        f"/{each}": page(f"{each[::-1]} afloat", title=each[::-1]) for each in TOPICS[1:]
    },
    "a landing page of its own": {
        "/buoys": page("Regatta in May" + links("/"), '<link rel=stylesheet href="/own.css">', "Regatta"),
        "/own.css": css("p {}"),
    },
    "a notice of a move": {"/buoys": page(links("/marks"), title="Moved"), "/marks": article("buoys")},
    "two lists that run empty": {
        f"/{each}": framed("None today", each.title()) for each in ("buoys", "flags")
    },
    "a shorter style sheet": {"/site.css": css("body { color: navy } ")},
    "another picture format": {"/burgee.png?v=1": Reply(b"<svg></svg>", "image/svg+xml")},
    "a shorter PDF": {"/charts.pdf": Reply(b"%PDF-1.7\n%%EOF", "application/pdf")},
}


@pytest.mark.parametrize("kind", REAL_CHANGES)
def test_real_changes_arrive(club, kind):
    club.routes |= REAL_CHANGES[kind]
    arrived = {change["address"].removeprefix(club.site.origin) for change in club.sync()["changes"]}
    assert arrived >= REAL_CHANGES[kind].keys()


@pytest.mark.parametrize(
    "target",
    [
        article("buoys", "Now called marks"),
        framed(essay("x") * 2 + essay("yonder") * 2 + essay("zephyrs") + essay("breezes"), "Wind"),
    ],
)
def test_a_temporary_redirect_to_a_real_page_is_a_move(club, target):
    club.routes |= {"/buoys": redirect("/marks", 302), "/marks": target}
    club.sync()
    assert (club.follow("index.html", "/buoys"), "buoys.html" in club.files()) == ("marks.html", False)


def test_a_redirect_that_is_meant_to_change_is_followed(club):
    club.routes["/knots"] = redirect("/flags", 301)
    club.sync()
    club.routes["/knots"] = redirect("/buoys", 302)
    club.sync()
    assert club.follow("anchors.html", "/knots") == "buoys.html"


def test_dead_links_are_reported_on_a_site_that_answers_every_address(unsynced):
    unsynced.site.otherwise = not_found
    unsynced.routes["/flags"] = article("flags", links("/signal/flags", "/tiny"))
    unsynced.routes["/tiny"] = framed("Tiny", "Lost at sea")
    for _ in range(2):
        assert problems(unsynced.sync()) == {("site", "not-found"): ["/signal/flags"]}
    assert unsynced.follow("flags.html", "/signal/flags") == unsynced.site.url + "signal/flags"
    assert "tiny.html" in unsynced.files()


def test_a_real_page_that_unknown_addresses_fall_back_to_is_copied(mirror):
    home = framed("Welcome aboard", "Club")
    mirror.site.otherwise = home
    mirror.routes |= {"/": page(links("/home")), "/site.css": css("p {}")}
    assert (mirror.sync()["problems"], "home.html" in mirror.files()) == ([], True)


def test_a_pager_that_answers_any_number_is_no_soft_404(mirror):
    mirror.routes |= {"/": page(links("/?n=1", "/?n=2")), "/item1": page("Oars"), "/item2": page("Rope")}
    mirror.site.otherwise = lambda seen: page(f'<p>List</p><a href="/item{seen.path[4:]}">Item</a>')
    result = mirror.sync()
    assert (result["pages"], result["problems"]) == (5, [])


def test_an_honest_site_is_asked_for_a_made_up_address_once(unsynced):
    asked = []
    for topic in ("one", "two"):
        unsynced.routes |= {"/knots": article("knots", links(topic)), f"/{topic}": article(topic)}
        unsynced.sync()
        asked.append(sum(bool(MADE_UP.search(seen.path)) for seen in unsynced.site.requests))
    assert asked == [1, 0]


def test_a_soft_404_keeps_the_page_while_the_site_still_links_to_it(lenient):
    assert_kept_until_it_passes(lenient, {"/anchors": not_found})


@pytest.mark.parametrize("link", ["", '<a href="/knots" rel="nofollow">Create this page</a>'])
def test_a_soft_404_goes_when_the_site_no_longer_leads_there(lenient, link):
    lenient.routes["/anchors"] = article("anchors", link)
    del lenient.routes["/knots"]
    assert ("removed", "knots.html") in changes(lenient.sync())


@pytest.mark.parametrize("gone", [not_found, redirect("/", 302)])
def test_what_stays_gone_for_a_week_goes(lenient, gone):
    lenient.routes["/knots"] = gone
    outcomes = [sync_at(moment).outcome for moment in (DAY, 400 * DAY, 2 * DAY)]  # one has a wrong clock
    assert (outcomes, "knots.html" in lenient.files()) == (["partial"] * 3, True)
    assert (sync_at(8 * DAY).outcome, "knots.html" in lenient.files()) == ("done", False)


@pytest.fixture
def plain(mirror):
    """A site of very short pages with no styles."""
    mirror.routes["/"] = page(links("/fees", "/bar"), title="Club")
    mirror.routes |= {"/fees": page("Ten pounds a year", title="Fees"), "/bar": page("Opens at six")}
    mirror.sync()
    return mirror


@pytest.mark.parametrize("path", ["/fees", "/bar"])
@pytest.mark.parametrize("bad", [firewall(), page("Slow down, please" + links("/"), title="Rate limit")])
def test_a_very_short_page_is_kept_too(plain, path, bad):
    assert_kept_until_it_passes(plain, {path: bad})


@pytest.mark.parametrize(
    "new",
    [
        page("Free for now", title="Fees"),
        page("Free for now", title="No fees"),
        page("Ten pounds a year, or ninety for life. Juniors pay half of that", title="Joining"),
        page("Ask here:" + links("/bar"), title="Joining"),
    ],
)
def test_a_very_short_page_may_be_rewritten(plain, new):
    plain.routes["/fees"] = new
    assert changes(plain.sync()) == [("stale", "fees.html")]


def test_a_notice_arrives_once_that_same_notice_has_lasted(club):
    club.routes["/knots"] = page("Back soon", title="Maintenance")
    outcomes = [sync_at(day * DAY).outcome for day in (1, 2, 3)]
    club.routes["/knots"] = page("This class has ended", title="Closed")
    outcomes += [sync_at(day * DAY).outcome for day in (9, 10, 11)]
    assert (outcomes, "knotsa" in club.text("knots.html")) == (["partial"] * 6, True)
    assert (sync_at(16 * DAY).outcome, "has ended" in club.text("knots.html")) == ("done", True)


@pytest.mark.parametrize("bad", [{"/knots": firewall()}, BAD_REPLIES["one block page for many"]])
def test_a_notice_with_a_number_or_for_many_pages_is_not_believed_for_lasting(club, bad):
    before = club.contents()
    club.routes |= bad
    assert {sync_at(week * 7 * DAY).outcome for week in range(1, 5)} == {"partial"}
    assert club.contents() == before


def test_a_firewall_is_never_believed_for_lasting(club):
    before = club.contents()
    club.site.otherwise = club.routes["/knots"] = firewall()
    assert {sync_at(week * 7 * DAY).outcome for week in range(1, 5)} == {"partial"}
    assert club.contents() == before
