import pytest

from mirror_gui.links.copy_links import Need, offline_needs


@pytest.mark.parametrize(
    ("markup", "need"),
    [
        ('<a href="https://x.test/a.png">', Need.LINK),
        ('<img src="https://x.test/photo?id=1">', Need.PICTURE),
        ('<p style="background: url(https://x.test/a.jpg)">', Need.PICTURE),
        ('<iframe src="https://www.youtube.com/embed/1"></iframe>', Need.VIDEO),
        ('<video><source src="https://x.test/stream"></video>', Need.VIDEO),
        ('<iframe src="https://x.test/map"></iframe>', Need.EMBEDDED),
        ('<script src="https://x.test/a.js"></script>', Need.PART),
        ('<link rel=stylesheet href="https://x.test/icon.css">', Need.PART),
    ],
)
def test_each_need_is_told_apart(markup, need):
    assert list(offline_needs(markup.encode(), "text/html")) == [need]


def test_what_works_offline_is_no_need():
    markup = b"""<link rel=canonical href="https://x.test/"><meta property="og:url" content="https://x.test/">
    <link rel="shortcut icon" href="https://x.test/a.ico"><link href="https://x.test/t" rel=apple-touch-icon>
    <a href="b.html"><img src="a.png"></a><a href="mailto:a@x.test">a</a>"""
    assert offline_needs(markup, "text/html") == {}


def test_a_style_sheet_names_each_address_once():
    sheet = b"a{background:url(https://x.test/a.png)} b{background:url(https://x.test/a.png)}"
    assert offline_needs(sheet, "text/css") == {Need.PICTURE: ("https://x.test/a.png",)}
