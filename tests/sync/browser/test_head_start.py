"""Pages that are recorded while a first copy is still downloading."""

import threading

import pytest
from playwright.sync_api import expect

from mirror_gui.sync.browser.process import Browser, PageLost
from mirror_gui.sync.crawl import head_start, recorder
from tests.support.mirror import links, problems
from tests.support.reader import PATIENCE_MS
from tests.support.scripted import data
from tests.support.server import css, page, script

PLAIN = [f"/plain{number}" for number in range(200)]
SHOWS_DATA = "fetch('/da' + 'ta.json').then((got) => got.json()).then((text) => document.body.append(text))"
SEARCHES = "document.body.append(`Found: ${new URLSearchParams(location.search).get('q')}`)"


@pytest.fixture(autouse=True)
def slow_until(site, monkeypatch):
    """An event. Until it is set, the site's many plain pages come slowly."""
    monkeypatch.setattr(head_start, "FEWEST_TO_COME", 5)
    monkeypatch.setattr(recorder, "LONGEST_EARLY_WAIT_SECONDS", 600)
    event = threading.Event()
    site.routes |= dict.fromkeys(PLAIN, lambda seen: (event.wait(1), page(f"All about {seen.path}"))[1])
    site.routes["/app.js"] = script(SHOWS_DATA)
    site.routes["/data.json"] = lambda _: event.set() or data("Words from the data")
    return event


def home(more=""):
    return f'<h1>Welcome</h1>{links(*PLAIN)}{more}<script src="/app.js"></script>'


def came_before_the_last_page(site, path):
    asked = [seen.path for seen in site.requests]
    return asked.index(path) < asked.index(PLAIN[-1])


def test_a_page_is_recorded_once_and_beside_the_downloads(site, mirror, visits):
    site.routes["/"] = page(home())
    assert problems(mirror.sync()) == {}
    assert came_before_the_last_page(site, "/data.json")
    assert "data.json" in mirror.files()
    assert (mirror.sync()["changes"], visits) == ([], [site.url])


def test_its_files_go_ahead_of_the_pages_that_a_castlist_names(site, mirror):
    mirror.use_castlist(index='<link rel=stylesheet href="/look.css">Hello<script src="/app.js"></script>')
    site.routes |= {"/look.css": css("@import '/more.css';"), "/more.css": css("p { color: red }")}
    for path in PLAIN:
        mirror.touch(path[1:], path)
    assert problems(mirror.sync()) == {}
    assert came_before_the_last_page(site, "/data.json")


def test_the_copy_is_the_same_as_without_it(site, mirror, monkeypatch, tmp_path):
    wordless = "".join(f'<a href="{path}"></a>' for path in PLAIN)
    site.routes["/"] = page(f'{wordless}<script src="/app.js"></script>')
    mirror.sync()
    assert came_before_the_last_page(site, "/data.json")
    assert "Words from the data" in mirror.text("index.html")  # its snapshot
    with_it, mirror.folder = mirror.contents(), tmp_path / "other"
    monkeypatch.setattr(head_start, "FEWEST_TO_COME", 10**6)
    mirror.sync()
    assert not came_before_the_last_page(site, "/data.json")
    assert mirror.contents() == with_it


def test_a_search_page_that_comes_later_is_tried_in_the_same_sync(
    site, mirror, slow_until, visits, offline_tab, monkeypatch
):
    def finish(self, *given, finish=recorder.Recorder._finish):
        finish(self, *given)
        slow_until.set()

    monkeypatch.setattr(recorder.Recorder, "_finish", finish)
    site.routes["/data.json"] = data("")
    site.routes["/"] = page(home(links("/find") + '<form action="/find"><input type=search name=q></form>'))
    site.routes["/find"] = page(f"<h1>Results</h1><script>{SEARCHES}</script>")
    assert problems(mirror.sync()) == {}
    tab = offline_tab.open(mirror.folder / "index.html")
    tab.fill("input", "anchor")
    tab.press("input", "Enter")
    expect(tab.locator("body")).to_contain_text("Found: anchor", timeout=PATIENCE_MS)
    visits.clear()
    assert (mirror.sync()["changes"], visits) == ([], [])


def test_a_page_that_was_kept_waiting_is_recorded_again_at_rest(site, mirror, visits, monkeypatch):
    monkeypatch.setattr(recorder, "LONGEST_EARLY_WAIT_SECONDS", 0)
    site.routes["/"] = page(home())
    assert (problems(mirror.sync()), visits) == ({}, [site.url, site.url])


def test_a_page_that_was_lost_is_recorded_again_at_rest(site, mirror, slow_until, monkeypatch):
    def tab(*given, tab=Browser.tab):
        if not slow_until.is_set():
            slow_until.set()
            raise PageLost
        return tab(*given)

    monkeypatch.setattr(Browser, "tab", tab)
    site.routes["/"] = page(home())
    assert (problems(mirror.sync()), "data.json" in mirror.files()) == ({}, True)
