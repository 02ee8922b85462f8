"""What a system makes for editors and machines stays out of a copy, until the user wants it."""

import datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.views import kind_of_view, systems_of
from tests.support.mirror import changes, dead_links, links, problems
from tests.support.server import page

WIKI = '<meta name="generator" content="MediaWiki 1.39">'
NAMES = ("Rates", "Team", "History")


@pytest.mark.parametrize(
    ("system", "address", "kind"),
    [
        ("mediawiki", "/w/index.php?action=edit&redlink=1&title=Rates", "editing"),
        ("mediawiki", "/w/index.php?diff=7&oldid=6&title=Rates", "history"),
        ("mediawiki", "/w/index.php?printable=yes&title=Rates", "print"),
        ("mediawiki", "/wiki/Spezial:Linkliste/Preise", "tools"),
        ("mediawiki", "/wiki/Sp%C3%A9cial:Pages_li%C3%A9es/Prix", "tools"),
        ("mediawiki", "/wiki/Special:AllPages", None),
        ("mediawiki", "/wiki/Special:FilePath/Rates.pdf", None),
        ("mediawiki", "/wiki/Special_offers", None),
        ("mediawiki", "/w/index.php?pagefrom=M&title=Category:Pumps", None),
        ("dokuwiki", "/doku.php?do=revisions&id=rates", "history"),
        ("dokuwiki", "/_export/raw/rates", "print"),
        ("dokuwiki", "/doku.php?do=index&id=rates", "tools"),
        ("dokuwiki", "/doku.php?do=index&id=start", None),
        ("dokuwiki", "/doku.php?id=edit", None),
        ("wordpress", "/wp-login.php?redirect_to=x", "editing"),
        ("wordpress", "/shop/?orderby=price", "sorting"),
        ("wordpress", "/news/?replytocom=4", "replies"),
        ("wordpress", "/news/page/2/", None),
        ("confluence", "/pages/viewpreviousversions.action?pageId=4", "history"),
        ("confluence", "/pages/viewpage.action?pageId=4", None),
        ("drupal", "/comment/reply/node/4/comment", "replies"),
        ("drupal", "/staff?order=name&sort=desc", "sorting"),
        ("drupal", "/node/4", None),
        ("joomla", "/about?print=1&tmpl=component", "print"),
        ("joomla", "/index.php?id=4&option=com_content&view=article", None),
    ],
)
def test_each_system_s_views(system, address, kind):
    assert kind_of_view(f"https://site.test{address}", [system]) == kind


@pytest.mark.parametrize(
    ("markup", "systems"),
    [
        (f'{WIKI}<body class="mediawiki ltr">', ("mediawiki",)),
        ('<link rel="https://api.w.org/" href="/wp-json/">', ("wordpress",)),
        ('<meta name="Generator" content="Drupal 10">', ("drupal",)),
        ('<meta name="generator" content="Joomla! - Open Source">', ("joomla",)),
        ('<body id="com-atlassian-confluence">', ("confluence",)),
        ("<p>We moved from mediawiki and dokuwiki to Drupal", ()),
    ],
)
def test_a_system_is_known_by_its_signs(markup, systems):
    assert systems_of(markup.encode()) == systems


def serve_wiki(mirror, head=WIKI):
    for name in NAMES:
        views = [f"/index.php?title={name}&action={action}" for action in ("history", "info", "raw")]
        body = f'<div class="mediawiki">All about {name}</div>' + links(
            *(f"/{each}" for each in NAMES), *views
        )
        mirror.routes[f"/{name}"] = page(body, head, name)
        mirror.routes |= {view: page(f"The view {view}" + links("/"), head, view) for view in views}
    mirror.routes["/"] = page('<p class="mediawiki">Start</p>' + links("/Rates"), head, "Start")


def test_views_are_listed_by_kind_and_one_kind_comes_back(mirror):
    serve_wiki(mirror)
    result = mirror.sync()
    assert (result["pages"], [path for path in mirror.asked if "?" in path]) == (4, [])
    assert {cause: len(items) for (_, cause), items in problems(result).items()} == dict.fromkeys(
        ("history", "tools", "print"), 3
    )
    assert mirror.sync("--views", "history")["pages"] == 7
    mirror.run("set", "--no-views", "history")
    assert mirror.sync()["pages"] == 4


def test_the_same_addresses_on_another_site_are_pages(mirror):
    serve_wiki(mirror, head="")
    assert mirror.sync()["pages"] == 13


def test_an_older_copy_keeps_its_views_until_the_clean_up_is_agreed(mirror, data_home):
    serve_wiki(mirror)
    mirror.sync(*(word for kind in ("history", "tools", "print") for word in ("--views", kind)))
    with SiteStore(next(data_home.glob("sites/*/site.json")).parent) as store:
        store.state.may_drop_views = False  # as in a catalog of the first release
        store.database.commit()
    mirror.run("set", "--reset-rules")
    result = mirror.sync()
    (offer,) = result["problems"]
    assert (changes(result), offer["remedy"], len(offer["items"])) == ([], "clean-up", 9)

    result = mirror.sync("--clean-up")
    assert (result["pages"], result["counts"]["removed"], dead_links(mirror.folder)) == (4, 9, [])
    assert ("left-out", "surplus") not in problems(mirror.sync())
    first = mirror.run("history")["versions"][0]["version"]
    mirror.run("restore", first)
    assert len(mirror.files()) == 13


def serve_table(mirror, rows, script=""):
    def answer(seen):
        order = parse_qs(urlsplit(seen.path).query).get("by", ["name"])[0]
        cells = "".join(f"<li>{row}</li>" for row in sorted(rows, reverse=order != "name"))
        return page(
            links("/staff?by=name", "/staff?by=age", "/staff?by=town") + cells + script, title="Staff"
        )

    mirror.routes |= {f"/staff{query}": answer for query in ("", "?by=name", "?by=age", "?by=town")}


@pytest.mark.parametrize("entrance", ["/staff", "/staff?by=age"])
def test_sort_orders_are_one_page(mirror, entrance):
    rows = ["Ann", "Bob"]
    serve_table(mirror, rows)
    mirror.routes["/"] = page(links(entrance, "/later"))
    mirror.routes["/later"] = page(links("/staff"))
    assert (mirror.sync()["pages"], mirror.follow("index.html", entrance)) == (3, "staff.html")
    assert mirror.sync()["changes"] == []
    rows.append("Cy")
    assert changes(mirror.sync()) == [("stale", "staff.html")]
    assert mirror.run("report")["findings"] == []
    assert mirror.sync("--views", "sorting")["pages"] == 6


def test_a_query_that_begins_to_matter_gets_its_own_page(mirror):
    serve_table(mirror, ["Ann", "Bob"])
    mirror.routes["/"] = page(links("/staff"))
    mirror.sync()
    mirror.routes["/staff?by=town"] = page("Only those of Leeds", title="Staff")
    mirror.sync()
    assert "Leeds" in mirror.text(mirror.follow("staff.html", "/staff?by=town"))


def test_a_calendar_ends_a_year_after_its_last_event(mirror):
    def answer(seen):
        year, month = map(int, parse_qs(urlsplit(seen.path).query)["month"][0].split("-")[:2])
        first = datetime.date(year, month, 1)
        near = (first + datetime.timedelta(days) for days in (-1, 31))
        onward = "".join(f'<a href="/calendar?month={each:%Y-%m}">more</a>' for each in near)
        event = '<a href="/fair">Autumn fair</a>' if (year, month) == (2027, 9) else ""
        return page(f"<h1>{first:%B %Y}</h1> 1 2 3 {event} {onward}")

    mirror.site.otherwise = lambda seen: answer(seen) if "month=2" in seen.path else page("No", status=404)
    mirror.routes |= {"/": page(links("/calendar?month=2027-01")), "/fair": page("Stalls and music")}
    result = mirror.sync()
    months = sorted(path[-7:] for path in mirror.asked if "month=2" in path)
    assert (months[0], months[-1], "fair.html" in mirror.files()) == ("2026-01", "2028-09", True)
    assert list(problems(result)) == [("left-out", "calendar")]
    assert mirror.sync()["changes"] == []
