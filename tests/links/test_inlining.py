import pytest
from lxml import etree

from mirror_gui.links.rewrite.inline import MOST_INLINED
from tests.support.links import HOME, fixed

SPRITE = """<?xml version="1.0"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink">
<style>.paint{fill:url(#glow)} p{color:red}</style>
<defs><linearGradient id="glow"><stop stop-color="blue"/></linearGradient>
<rect id="bar" class="paint" width="24" height="2" onload="ran=1"/></defs>
<symbol id="star"><title>Étoile</title><use x:href="#bar"/><use href="#star2"/><script>ran=1</script></symbol>
<symbol id="star2"><embed src="ran=1"/></symbol>
<symbol id="loop"><use href="#loop"/></symbol><symbol id="unused"/>
<symbol id="photo"><image href="img/a.png"/></symbol></svg>"""
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg"><rect id="star" width="7" height="7"/></svg>'
FILES = {
    "/icons.svg": SPRITE,
    "https://cdn.test/other.svg": SQUARE,
    "/square.svg": SQUARE,
    "/words.vtt": "WEBVTT\n\n00:00.000 --> 00:01.000\nHello\n",
}


def test_only_what_is_used_is_inlined_and_nothing_that_runs():
    page = fixed('<svg><use href="/icons.svg#star"/><use xlink:href="#local"/></svg></body>', files=FILES)
    assert page.startswith('<svg><use href="#star"/><use xlink:href="#local"/></svg><svg')
    assert page.endswith("</svg></body>")
    assert 'id="glow"' in page
    assert not any(word in page for word in ("unused", "ran=1", "color:red"))


def test_an_svg_file_stays_well_formed():
    uses = '<use href="icons.svg#loop"/><use href="icons.svg#photo"/>'
    svg = fixed(f'<svg xmlns="http://www.w3.org/2000/svg">{uses}</svg>', "/i.svg", files=FILES)
    assert etree.fromstring(svg).xpath("//@href") == ["#loop", "#photo", "#loop", "img/a.png"]


@pytest.mark.parametrize("sprite", [None, "", "<html>Not found", SQUARE.replace("star", "moon")])
def test_an_icon_that_cannot_be_inlined_keeps_a_link(sprite):
    page = '<svg><use href="/icons.svg#star"/></svg>'
    assert fixed(page, files={"/icons.svg": sprite}) == page.replace("/icons", "icons")
    assert fixed(page, unsaved={"/icons.svg"}) == page.replace("/icons", HOME + "/icons")


def test_entities_in_a_sprite_are_not_expanded():
    sprite = '<!DOCTYPE svg [<!ENTITY e "expanded">]><svg><text id="t">&e;</text></svg>'
    assert '<text id="t"></text>' in fixed('<svg><use href="s.svg#t"/></svg>', files={"/s.svg": sprite})


def test_files_beyond_the_limit_are_linked():
    files = {"/a.svg": " " * (MOST_INLINED // 2)}
    sheet = fixed("a{mask:url(/a.svg#m)}b{mask:url(/a.svg#m)}", "/s.css", files=files)
    assert sheet.startswith("a{mask:url(data:image/svg+xml;base64,ICAg")
    assert sheet.endswith("#m)}b{mask:url(a.svg#m)}")


def test_paint_from_another_file_is_drawn_from_a_disk(offline_tab, tmp_path):
    def drawn(name, paint):
        source = f'<svg><rect width="30" height="30" fill="{paint}"/></svg>'
        (tmp_path / name).write_text(fixed(source, files=FILES), encoding="utf-8")
        return offline_tab.open(tmp_path / name).locator("svg").screenshot()

    assert drawn("gradient.html", "url(/icons.svg#glow)") == drawn("colour.html", "blue")


def test_icons_masks_and_subtitles_work_from_a_disk(offline_tab, tmp_path):
    source = """<!doctype html><p id=glow class=paint>x</p>
        <svg><use href="/icons.svg#star"/></svg><svg><use href="//cdn.test/other.svg#star"/></svg>
        <style>b{--icon:url(/square.svg);mask:var(--icon)} i{mask-image:url("/square.svg")}</style>
        <b>x</b><i>x</i><video><track default src="/words.vtt"></video>"""
    (tmp_path / "p.html").write_text(fixed(source, files=FILES), encoding="utf-8")
    page = offline_tab.open(tmp_path / "p.html")
    widths = "[...document.querySelectorAll('body > svg > use')].map(use => use.getBBox().width)"
    assert page.evaluate(widths) == [24, 7]
    gradient = "document.querySelector(getComputedStyle(bar).fill.split('\"')[1]).tagName"
    assert page.evaluate(gradient) == "linearGradient"
    page.wait_for_function("document.querySelector('track').track.cues?.[0]?.text == 'Hello'")
    assert offline_tab.missing == offline_tab.blocked == []
