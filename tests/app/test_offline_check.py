"""Ready to travel rests on how the copy's pages did in a real browser."""

import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from mirror_gui.app.app import App
from mirror_gui.app.offline_check import offline_check
from mirror_gui.model.recording import Recording, Result
from tests.support.failing_site import FAILING_SITE
from tests.support.mirror import links
from tests.support.server import Reply, page, script

WORDS = "<p>Our gardens are open on every day of the year, and dogs are welcome on a lead.</p>"
SCRIPTED = WORDS + "<script>self.visits = 1</script>"


@pytest.fixture
def no_browser(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-such-python"))


def test_failing_pages_are_named_by_sync_and_make_the_copy_not_ready(mirror, cli):
    mirror.routes["/"] = page(WORDS, title="Pumps")
    mirror.sync()
    mirror.routes |= FAILING_SITE
    synced = cli.text("sync", mirror.folder)
    assert (synced.status, synced.output.count("Fails offline (1)")) == (0, 2)
    assert "with 2 pages failing offline" in synced.output and "Left out" not in synced.output

    found = mirror.run("ready", status=3)
    assert (found["verdict"], found["up_to_date"], found["pages_tried"]) == ("not-ready", True, 3)
    assert found["reason"]["headline"].endswith("on the site: Rates, Stock.")
    rates, stock = found["failing_pages"]
    assert (rates["path"], rates["result"], stock["result"]) == ("rates.html", "falls-back", "control-fails")
    live, copy = (Path(rates[name]).read_bytes() for name in ("live_picture", "copy_picture"))
    assert live[1:4] == copy[1:4] == b"PNG" and live != copy
    assert [(each["path"], each["kind"], each["addresses"]) for each in found["exceptions"]] == [
        ("index.html", "request", [f"{mirror.address}api/weather"])
    ]
    assert "stock.html  “Depots” does not show" in cli.text("ready", mirror.folder).output

    mirror.run("restore", "1")
    restored = mirror.run("ready", status=1)
    assert (restored["failing_pages"], restored["pages_tried"], restored["exceptions"]) == ([], 0, [])


def test_it_says_how_many_pages_were_tried_and_what_a_sign_in_kept_it_from(mirror, monkeypatch):
    paths = [f"/garden{name}" for name in "abc"]
    mirror.routes |= {path: page(path + SCRIPTED + links(*paths)) for path in ("/", *paths)}
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "sesame")
    mirror.sync("--user", "ann")
    found = mirror.run("ready")
    others, clicks = found["not_checked"]
    assert (found["verdict"], found["pages_tried"]) == ("ready", 1)
    assert others.startswith("3 other pages with scripts") and "--click-signed-in" in clicks
    mirror.run("set", "--click-signed-in")
    assert mirror.run("ready")["not_checked"] == [others]


def test_with_no_browser_the_copy_is_up_to_date_and_not_checked(mirror, cli, no_browser):
    mirror.routes["/"] = page(SCRIPTED)
    mirror.sync()
    found = mirror.run("ready", status=1)
    assert (found["verdict"], found["up_to_date"], found["pages_tried"]) == ("works", True, 0)
    assert "browser could not be started" in found["reason"]["headline"]
    assert found["not_checked"][0].startswith("menus, search")
    assert ": not fully checked. " in cli.text("ready", mirror.folder).output


def test_a_blank_copy_names_the_browser_that_could_not_start(mirror, no_browser):
    mirror.routes["/"] = page("<main></main><script>draw()</script>")
    mirror.sync()
    reason = mirror.run("ready", status=3)["reason"]
    assert "browser could not be started" in reason["advice"] and reason["remedy"] is None


def test_only_recordings_of_what_the_copy_holds_count(mirror, no_browser):
    mirror.routes["/"] = page(SCRIPTED + links("/ponds", "/trees"))
    mirror.routes |= {path: page(path + SCRIPTED) for path in ("/ponds", "/trees")}
    mirror.sync()
    app = App()
    (site,) = app.sites.all()
    with app.locked(site) as store:
        files, store.state.browser_fault = store.ledger.published(), ""
        for path, result in (("index.html", Result.WORKS), ("ponds.html", Result.PENDING)):
            store.recordings.put(files[path].address, Recording(original=files[path].original, result=result))
        failing = Recording(original="of a later reply", result=Result.FALLS_BACK)
        store.recordings.put(f"{mirror.address}gone", failing)
        store.recordings.put(f"{mirror.address}trees", failing)
        assert [each.path for each in offline_check(site, store, files).failing] == ["trees.html"]

        store.state.unpublished = True  # as after a check, or a run that is held
        check = offline_check(site, store, files)
        assert (check.tried, check.failing, check.untried[0].path) == (1, (), "ponds.html")
        assert check.obstacle == "1 page could not be tried in a browser: ponds.html."
        newer_script = replace(failing, original=files["trees.html"].original, scripts={"app.js": "later"})
        store.recordings.put(f"{mirror.address}trees", newer_script)
        assert offline_check(site, store, files).failing == ()

        before_the_runtime = {"trees.html": files["trees.html"]._replace(uses_runtime=False)}
        assert offline_check(site, store, before_the_runtime).obstacle == "No page was tried in a browser."


def test_a_page_that_scripts_build_is_ready_with_no_option_set(mirror):
    mirror.routes["/"] = page("<main></main><script src=/app.js></script>", title="Gardens")
    mirror.routes["/app.js"] = script(f"document.querySelector('main').innerHTML = '{WORDS}'")
    mirror.sync()
    found = mirror.run("ready")
    assert (found["verdict"], found["pages_tried"], found["not_checked"]) == ("ready", 1, [])


FORMS = """
<form id=search action="/find"><input name=s></form>
<form id=months action="/log"><select name=m><option>Month<option value=5>May</select></form>
<form id=jump action="/go" method=post><select><option>Go to<option value="/plain">Plain</select></form>
<form id=years action="/log?old"><select name=y><option>Year<option>1999</select></form>
<form id=contact action="/" method=post><input name=s><input type=email></form>
<a href="/log?m=5">May</a><a href="/log">Log</a><a href="/plain">Plain</a>"""


@pytest.mark.parametrize("has_search", [True, False])
def test_forms_that_the_copy_answers_are_neither_listed_nor_marked(mirror, request, offline_tab, has_search):
    request.getfixturevalue("no_browser")  # only now, as the tab has started
    mirror.routes |= {
        "/": page(SCRIPTED + FORMS),
        "/log": lambda seen: page(f"{seen.path} {WORDS}"),
        "/log?m=5": page(f"In May {WORDS}"),
        "/plain": page(f'{WORDS}<form action="/find"><input type=search name=s></form>'),
        "/robots.txt": Reply(b"", "text/plain"),
    }
    mirror.sync("--mark-online-links", *["--reader-pages"] * has_search)
    listed = {
        each["path"]: [address.removeprefix(mirror.address) for address in each["addresses"]]
        for each in mirror.run("ready", status=1)["exceptions"]
    }
    assert listed == {"index.html": ["find", "log?old", ""][has_search:], "plain.html": ["find"]}
    marked = offline_tab.open(mirror.folder / "index.html").locator("form[data-needs-internet]")
    assert (
        marked.evaluate_all("all => all.map(each => each.id)") == ["search", "years", "contact"][has_search:]
    )
