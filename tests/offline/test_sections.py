import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirror_gui.offline.reader.search.sections import sections_of
from mirror_gui.offline.reader.search.words import terms_in


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("", []),
        ("<!-- only a comment -->", []),
        ("a<p>b<i>c</i><br>d", [("", "", "a bc d")]),
        ('a<section id="s"><h2>T¶</h2>b</section>', [("", "", "a"), ("s", "T", "b")]),
        ('<div id="far">a<h2>T</h2>b', [("", "", "a"), ("", "T", "b")]),
        ('<h2><a name="n"></a>T</h2>b', [("n", "T", "b")]),
        ('<div role="navigation"><h2>Menu</h2>x</div>b', [("", "", "b")]),
        ("<ruby>漢<rt>かん</rt>字</ruby>", [("", "", "漢字")]),
        ("<h1>" + "x" * 400, [("", "", "x" * 400)]),
        ("<div>" * 1000 + "deep", [("", "", "deep")]),
        ("<html><body>a</body></html>b", [("", "", "a b")]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_sections(markup, expected):
    assert sections_of(markup.encode(), "utf-8") == expected


SCRAPS = [
    "<h1>",
    "</h1>",
    "<nav>",
    "</p>",
    "<dt id=a>",
    "<!--",
    "<",
    "&#0;",
    "&#xD800;",
    "\0",
    "<a b",
    "<?xml",
    "é",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SCRAPS).map(str.encode) | st.binary(max_size=4)))
def test_what_comes_before_broken_markup_is_kept(pieces):
    assert sections_of(b"<p>kept</p>" + b"".join(pieces), "utf-8")[0].text.startswith("kept")


def test_a_long_text_keeps_its_words_and_needs_no_list_of_them():
    markup = b"<p>" + b"seal \n valve  " * 150_000
    tracemalloc.start()
    (section,) = sections_of(markup, "utf-8")
    terms = terms_in(section.text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert terms == {"seal": 150_000, "valve": 150_000}
    assert peak < 7 * len(markup)
