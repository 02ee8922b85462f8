"""Marking what needs the internet. The copy is of this host only, so no outside address is contacted."""

import lxml.etree
import pytest
from playwright.sync_api import expect

from mirror_gui.offline.marks import MARKER, with_scripts
from tests.support.server import png

BODY = """<style>.icon::after { content: "→" } .row { display: flex; gap: 8px } p { width: 210px }</style>
<p>Read <a id="text" href="https://outside.test/a" title="Theirs">a link that runs over the line</a>, the
<a id="local" href="other.html">other page</a>, <a id="mail" href="mailto:a@b.test">mail</a> and
<a id="icon" class="icon" href="//outside.test/b">more</a>.</p>
<a id="flex" class="row" href="https://outside.test/c"><span>One</span><span>Two</span></a>
<a id="card" href="https://outside.test/d"><div>A block</div></a>
<a id="picture" href="https://outside.test/e"><img src="logo.png" width="40" height="40"></a>
<form id="form" action="/send" method="post"><input name="q"><button>Send</button></form>
<iframe id="film" width="320" height="180" sandbox="allow-scripts"
 src="https://www.youtube.com/embed/abcdefghijk?rel=0&amp;x=1"></iframe>
<iframe id="own" src="other.html"></iframe><p id="last">End</p>"""
BOXES = """() => [...document.querySelectorAll("body *")].map(each => {
    const box = each.getBoundingClientRect();
    return [each.id || each.tagName, ...[box.x, box.y, box.width, box.height].map(Math.round)];
})"""


def start(mirror, body, *options):
    mirror.use_castlist(index=body, other="Other")
    mirror.routes["/logo.png"] = png(4)
    mirror.sync("--this-host-only", *options)
    return mirror.folder / "index.html"


def test_marks_move_nothing_and_go_with_the_option(mirror, offline_tab):
    index = start(mirror, BODY)
    plain = mirror.contents()
    boxes = offline_tab.open(index).evaluate(BOXES)
    assert offline_tab.blocked

    mirror.run("sync", "--mark-online-links")
    tab = offline_tab.open(index)
    assert (offline_tab.blocked, offline_tab.missing, offline_tab.errors) == ([], [], [])
    assert tab.evaluate(BOXES) == boxes
    marked = tab.locator("[title$='Needs the internet']").evaluate_all("all => all.map(each => each.id)")
    assert marked == ["text", "icon", "flex", "card", "picture", "form"]
    assert tab.locator("#text").get_attribute("title").startswith("Theirs")
    expect(tab.locator("#text")).to_have_css("text-decoration-style", "dashed")
    for boxed in ("#flex", "#card div", "#picture img", "#form"):
        expect(tab.locator(boxed)).to_have_css("outline-style", "dashed")
    after = "each => getComputedStyle(each, '::after').content"
    assert tab.locator("#icon").evaluate(after) == '"→"'
    assert tab.locator("#form").evaluate(after) == '"Needs the internet"'
    expect(tab.frame_locator("#own").locator("body")).to_have_text("Other")
    film = tab.frame_locator("#film")
    expect(film.get_by_text("This video needs the internet")).to_be_visible()
    with tab.context.expect_event("request") as asked:
        film.get_by_role("link", name="Open it on youtube.com").click()
    assert asked.value.url == "https://www.youtube.com/watch?v=abcdefghijk"

    mirror.run("sync", "--no-mark-online-links")
    assert mirror.contents() == plain


def test_what_scripts_add_and_players_are_covered_too(mirror, offline_tab):
    body = '<video controls width="300" height="160"><source src="https://outside.test/a.mp4"></video>'
    tab = offline_tab.open(start(mirror, body, "--mark-online-links"))
    assert tab.locator("iframe").bounding_box() | {"x": 0, "y": 0} == {
        "x": 0,
        "y": 0,
        "width": 300,
        "height": 160,
    }
    expect(tab.frame_locator("iframe").get_by_role("link")).to_have_attribute(
        "href", "https://outside.test/a.mp4"
    )
    late = '<a id="late" href="https://outside.test/">x</a><iframe id="map" src="https://outside.test/?a=\'<b>"></iframe>'
    tab.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", late)
    expect(tab.locator("#late")).to_have_attribute("title", "Needs the internet")
    expect(tab.frame_locator("#map").locator("b")).to_have_text("This part of the page needs the internet")
    tab.locator("#late").evaluate("link => link.setAttribute('href', 'other.html')")
    expect(tab.locator("#late")).to_have_attribute("title", "")


@pytest.mark.parametrize("encoding", ["utf-8", "shift_jis", "utf-16"])
def test_pages_keep_their_encoding(encoding):
    text = f'<meta charset="{encoding}">表示<iframe src="https://outside.test/表&quot;&gt;"></iframe>'
    marked = with_scripts(text.encode(encoding), "text/html", "", "a/b.html", [MARKER]).decode(encoding)
    assert marked.startswith(
        f'<meta charset="{encoding}"><script src="../{MARKER}" defer="defer"></script>表示'
    )
    shown = lxml.etree.HTML(lxml.etree.HTML(marked).find(".//iframe").get("srcdoc"))
    assert shown.find(".//a").get("href") == "https://outside.test/%E8%A1%A8%22%3E"


def test_xhtml_stays_well_formed():
    data = (
        b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">'
        b'<head><meta charset="utf-8"></meta></head>'
        b"<body><iframe sandbox='' src='https://outside.test/?a&amp;b'/></body></html>"
    )
    root = lxml.etree.fromstring(with_scripts(data, "application/xhtml+xml", "", "a.xhtml", [MARKER]))
    assert root.find("{*}head/{*}script").get("src") == MARKER
    assert "needs the internet" in root.find(".//{*}iframe").get("srcdoc")


def test_other_files_and_frames_that_need_no_network_are_left_alone():
    style = b'a::after { content: "<iframe src=https://outside.test>" }'
    assert with_scripts(style, "text/css", "", "a.css", [MARKER]) is style
    frames = (
        b'<iframe src="a.html"></iframe><iframe srcdoc="own" src="https://outside.test/"></iframe>'
        b'<!-- <iframe src="https://outside.test/"> --><iframe src="https://["></iframe>'
    )
    assert with_scripts(frames, "text/html", "", "a.html", [MARKER]).endswith(frames)
