"""A copy that is blank or a small part of its site is not ready, and an ordinary one is."""

import itertools
import json
import shlex

import pytest

from mirror_gui.app import gaps
from mirror_gui.app.app import App
from mirror_gui.app.problems import site_problems
from tests.support.server import Reply, css, page, png, redirect, script

WORDS = "<p>We have made pumps and valves in one workshop since 1921, and we repair all that we sold.</p>"
COUNTER = "<script>window.visits = (window.visits || []).concat(location.pathname)</script>"
NOFOLLOW = '<meta name="robots" content="nofollow">'
SHELL = '<div id="root"></div><script src="/bundle.js"></script>'
NAMES = ("pumps", "valves", "hoses", "seals", "filters", "motors")
PATHS = [f"/range/{name}" for name in NAMES]
FORM = '<form method="post">Name <input name="n"> Password <input type="password"></form>'


def links(paths, rel=""):
    return "".join(f'<a href="{path}" rel="{rel}">More</a>' for path in paths)


def robots(*paths):
    rules = "".join(f"Disallow: {path}\n" for path in paths)
    return {"/robots.txt": Reply(f"User-agent: *\n{rules}".encode(), "text/plain")}


def shop(paths=PATHS, head="", rel="", reply=None):
    pages = {path: reply or page(path + WORDS, head) for path in paths}
    return {"/": page(WORDS + links(paths, rel), head), **pages}


def wiki(*patterns, rel="nofollow", names=NAMES):
    """Each page has a tool of each pattern."""
    routes = {"/": page(WORDS + links(f"/wiki/{name}" for name in names))}
    for number, name in enumerate(names, 700):
        tools = [pattern.format(name=name, number=number) for pattern in patterns]
        routes[f"/wiki/{name}"] = page(name + WORDS + links(["/"]) + links(tools, rel))
    return routes


@pytest.fixture
def ready(cli, site, tmp_path):
    def check(routes, *options, start=""):
        site.routes |= {"/bundle.js": script("draw()"), **routes}
        cli("sync", site.url + start, tmp_path / "copy", "--this-host-only", *options)
        return cli("ready", tmp_path / "copy")

    return check


SHEET = '<link rel="stylesheet" href="/theme/load?part=all">'
NOT_READY = {
    "an empty shell": ({"/": page(SHELL)}, "blank", None),
    "a shell that says it is loading": (
        {"/": page("<p>Loading, please wait</p><noscript>" + WORDS + "</noscript><script>go()</script>")},
        "blank",
        None,
    ),
    "a shell with a menu and a footer": (
        shop()
        | {"/": page(f"<nav>{links(PATHS)}</nav><app-root></app-root><footer>{WORDS}</footer>{COUNTER}")},
        "blank",
        None,
    ),
    "a start page before many shells": (shop(reply=page(SHELL)), "blank", "browser"),
    "a refresh to a shell": (
        shop()
        | {"/": page(links(PATHS), '<meta http-equiv=refresh content="0;url=app">'), "/app": page(SHELL)},
        "blank",
        None,
    ),
    "a refresh to another site": (
        {"/": page("We have moved.", '<meta http-equiv="Refresh" content="3; URL=https://new.test/">')},
        "forwards",
        None,
    ),
    "a script that leads to a sign-in": (
        {"/": page("<script>location.replace('https://id.test/sso?t=1')</script>")},
        "forwards",
        "sign-in",
    ),
    "a frame round another site": (
        {"/": page('<iframe src="https://new.test/"></iframe>')},
        "forwards",
        None,
    ),
    "a sign-in form": (
        {"/": page(FORM + links(["/terms"])), "/terms": page(WORDS)},
        "sign-in-form",
        "sign-in",
    ),
    "a nofollow page": (shop(head=NOFOLLOW), "pages-left-out", "ignore-robots"),
    "a doorway": (
        shop() | {"/": page("Welcome" + links(PATHS[:1]), NOFOLLOW)},
        "pages-left-out",
        "ignore-robots",
    ),
    "nofollow links": (shop(rel="nofollow"), "pages-left-out", "ignore-robots"),
    "nofollow, and pages named by a query": (
        shop([f"/?page_id={n}" for n in range(4)], NOFOLLOW),
        "pages-left-out",
        "ignore-robots",
    ),
    "robots.txt": (shop() | robots("/range/"), "pages-left-out", "ignore-robots"),
    "robots.txt below each of many lists": (
        wiki(*(f"/item/{{number}}{n}" for n in range(3)), rel="") | robots("/item/"),
        "pages-left-out",
        "ignore-robots",
    ),
    "401": (shop(reply=Reply(status=401)), "pages-left-out", "sign-in"),
    "403": (shop(reply=Reply(status=403)), "pages-left-out", "sign-in"),
    "redirects to a sign-in": (
        shop(reply=redirect("https://id.test/login", 302)),
        "pages-left-out",
        "sign-in",
    ),
    "errors": (shop(PATHS[:2], reply=Reply(status=500)), "pages-left-out", None),
    "cut off": (shop([f"/a/a/a/a/a/{name}" for name in NAMES]), "pages-left-out", None),
    "style sheets that robots.txt closes": (
        shop(head=SHEET) | robots("/theme/"),
        "unstyled",
        "ignore-robots",
    ),
    "refused style sheets": (
        shop(head=SHEET) | {"/theme/load?part=all": Reply(status=403)},
        "unstyled",
        "sign-in",
    ),
}
READY = {
    "one page": {"/": page(WORDS + links(["#prices", "https://maps.test/", "mailto:a@b.test"]))},
    "one short page with analytics": {"/": page("<div id=page><h1>Back on Monday</h1></div>" + COUNTER)},
    "one picture with analytics": {"/": page('<img src="menu.png">' + COUNTER), "/menu.png": png()},
    "a page with a widget": {"/": page(WORDS + SHELL)},
    "a menu alone, with analytics": shop() | {"/": page(f"<nav>{links(PATHS)}</nav>{COUNTER}")},
    "one shell among pages": shop() | {PATHS[0]: page(SHELL)},
    "a refresh within the site": shop()
    | {"/": page(COUNTER, f'<meta http-equiv=refresh content="0;url={PATHS[0]}">')},
    "a refresh that ends a session": shop(head='<meta http-equiv=refresh content="1800;url=/logout">'),
    "a sign-in box in a corner": {"/": page(WORDS * 8 + FORM)},
    "one page with one closed link": shop(PATHS[:1], rel="nofollow"),
    "talk pages": wiki("/wiki/Talk:{name}", "/wiki/User_talk:{number}", names=NAMES[:2]),
    "dead links": {"/": page(WORDS + links(PATHS))},
    "a few closed pages": shop() | robots(*PATHS[:2]),
    "a dead style sheet": shop(head=SHEET),
    "one closed style sheet of two": shop(head=SHEET + '<link rel=stylesheet href="/a.css">')
    | robots("/theme/")
    | {"/a.css": css("p{}")},
    "a wiki of one page": wiki("/w?title={name}&action=edit", "/w?oldid=3", "/login?to={name}", names=["a"]),
    "tools that robots.txt closes": wiki(*(f"/w/x?title={{name}}&action={n}" for n in range(10)), rel="")
    | robots("/w/"),
    "tools in another language": wiki("/bearbeiten/{name}", "/wiki/{name}/versionen", "/w?seite={name}&v=4"),
    "tools that are parameters": wiki("/wiki/{name}?antwort=1", "/wiki/{name}?antwort=2", names=NAMES[:2]),
    "tools that are numbers": wiki("/r/{number}", "/r/{number}1", "/q/{number}"),
}


@pytest.mark.parametrize("name", NOT_READY)
def test_a_copy_that_does_not_show_its_site_is_not_ready(ready, name):
    routes, kind, remedy = NOT_READY[name]
    result = ready(routes)
    assert (result.status, result.json["verdict"]) == (3, "not-ready")
    assert (result.json["gap"]["kind"], result.json["reason"]["remedy"]) == (kind, remedy)


@pytest.mark.parametrize("name", READY)
def test_an_ordinary_site_is_ready(ready, name):
    result = ready(READY[name])
    assert (result.status, result.json["reason"]) == (0, None)


@pytest.mark.parametrize("option", ["--exclude=/range/", "--max-depth=0"])
@pytest.mark.parametrize("head", ["", NOFOLLOW])
def test_what_the_user_left_out_is_no_gap(ready, option, head):
    assert ready(shop(head=head), option).json["verdict"] == "ready"


def test_a_section_of_one_page_is_not_ready_but_one_of_two_is(ready, site):
    result = ready(shop() | {"/start/": page(WORDS + links(PATHS))}, start="start/")
    assert result.json["gap"]["addresses"] == sorted(site.url + path[1:] for path in PATHS)
    assert f"add {site.url} as a site" in result.json["reason"]["advice"]
    more = {"/start/": page(WORDS + links([*PATHS, "/start/more"])), "/start/more": page(WORDS)}
    assert ready(more, start="start/").json["verdict"] == "ready"


def test_the_command_that_it_advises_mends_the_copy(ready, cli, tmp_path):
    assert (
        "only 1 page of the site, and lacks at least 6"
        in ready(shop(head=NOFOLLOW)).json["reason"]["headline"]
    )
    said = cli.text("ready", tmp_path / "copy").output
    cli(*shlex.split(said.partition("check again: mirror-cli")[2].splitlines()[0]))
    result = cli("ready", tmp_path / "copy")
    assert (result.json["verdict"], result.json["pages"]) == ("ready", 7)


def numbered(head=""):
    numbers = itertools.count(40_517)
    return lambda _: page(f"<h1>Request refused</h1><p>Support ID {next(numbers)}</p>", head, "Refused")


WALL = page("<h1>Not from your country</h1>", title="Sorry")


@pytest.mark.parametrize(
    ("routes", "otherwise"),
    [
        ({}, WALL),
        ({"/": WALL, "/robots.txt": WALL}, None),
        ({"/": numbered()}, None),
        ({"/wall.css": css("p{}")}, numbered('<link rel="stylesheet" href="/wall.css">')),
    ],
)
def test_a_first_copy_of_a_block_page_is_not_ready_until_the_site_has_come(ready, site, routes, otherwise):
    usual = site.otherwise
    site.otherwise = otherwise or usual
    assert ready(routes).json["gap"]["kind"] == "blocked"
    site.otherwise = usual
    result = ready({"/": page(WORDS, title="Pumps")} | robots())
    assert (result.json["verdict"], result.json["gap"]) == ("ready", None)


def test_a_listed_site_whose_pages_were_all_blocked_is_not_ready(mirror):
    mirror.use_castlist(index="", rates="", staff="")
    mirror.routes |= dict.fromkeys(["/index.html", "/rates.html", "/staff.html"], numbered())
    mirror.sync()
    assert mirror.run("ready", status=3)["gap"]["kind"] == "blocked"


def test_the_user_can_say_that_the_notice_is_the_site(ready, site, cli, tmp_path):
    site.otherwise = WALL
    assert ready({}).status == 3
    said = cli.text("ready", tmp_path / "copy").output
    cli(*shlex.split(said.partition("is the site: mirror-cli")[2].splitlines()[0]))
    assert ready({}).status == 0


def test_a_small_site_that_answers_every_address_with_its_page_is_ready(ready, site):
    site.otherwise = page('<img src="/logo.png">Pumps since 1921', title="Pumps")
    assert ready({"/logo.png": png()}).status == 0


def test_a_held_run_is_judged_by_the_copy_that_it_left_alone(ready):
    ready(shop())
    assert ready({"/": page(SHELL)}).json["verdict"] == "works"


@pytest.fixture
def judgements(monkeypatch):
    """Holds an item for each time that a copy has been judged."""
    calls, judge = [], gaps.gap_in_copy
    monkeypatch.setattr(gaps, "gap_in_copy", lambda *arguments: calls.append(1) or judge(*arguments))
    return calls


def test_quick_syncs_judge_the_copy_once_their_changes_add_up(mirror, judgements):
    names = [f"p{number}" for number in range(120)]
    mirror.use_castlist(index=WORDS, **{name: name + WORDS for name in names})
    mirror.routes["/bundle.js"] = script("draw()")
    mirror.put("widget", WORDS + SHELL)
    mirror.sync()
    counts = []
    for name in names[:3]:
        mirror.put(name, "Reworded" + WORDS)
        mirror.sync()
        counts.append(len(judgements))
    assert counts == [1, 1, 2]
    for name in names[:100]:
        mirror.put(name, SHELL)
    assert "look empty" in mirror.sync()["notices"][-1]


def test_syncs_without_internet_do_not_have_the_copy_judged_again(mirror, judgements, request):
    mirror.routes |= shop()
    mirror.sync()
    request.getfixturevalue("no_network")
    assert [mirror.run("sync", status=3)["outcome"] for _ in range(2)] == ["offline"] * 2
    app = App()
    assert (site_problems(app, app.sites.all()[0]).gap, len(judgements)) == (None, 1)


def test_problems_read_the_stored_gap_and_judge_once_if_there_is_none(mirror, judgements):
    mirror.routes |= shop(head=NOFOLLOW)
    mirror.sync()
    app = App()
    (site,) = app.sites.all()
    gap = site_problems(app, site).gap
    assert (gap.kind, len(gap.addresses), len(judgements)) == ("pages-left-out", 6, 1)
    file = app.site_folder(site) / "status.json"
    as_first_released = {
        name: each for name, each in json.loads(file.read_text()).items() if "gap" not in name
    }
    file.write_text(json.dumps(as_first_released))
    assert ([site_problems(app, site).gap for _ in range(2)], len(judgements)) == ([gap, gap], 2)
