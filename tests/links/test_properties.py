"""The scanner against independent parsers, and against input that is made to be slow."""

from urllib.parse import quote, unquote, urljoin

import html5lib
import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st

from mirror_gui.links.diff.plain import PlainFile
from mirror_gui.links.scan.scanner import anchors, scan
from mirror_gui.links.splice import escape, splice
from mirror_gui.links.types import Original
from tests.support.links import HOME, document, fixed, path_for

seeded = settings(max_examples=250)


def soup_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=30).map("".join)


MARKUP = soup_of(
    *("<img src=", "<IMG ", "<area href=", '<a href="x">', '<a class="c" href="y" ', " src=", " href = "),
    *(" alt=", "<p ", "</p ", ">", ">", "/>", "<", "</", '"', "'", " ", "\n", "=", "/", "a", "é"),
    *("&amp;", "&copy", "&#47", "<!--", "-->", "--!>", "<!", "<?"),
    *("<script>", "</script>", "<textarea>", "</textarea>", "<xmp>", "</xmp "),
)
STYLES = soup_of(
    *("url(", " URL( ", "url(a)", 'url("b")', ")", '"', "'", "/*", "*/", "\\)", "\\41 ", "a", "é", "-", "/"),
    *(" ", "\n", ";", "{", "}", ":", "x(", "#"),
)
PLACES = [
    '<a href="@">',
    "<img src=@ alt=x>",
    "<img srcset='@ 2x'>",
    '<p style="b:url(@)">',
    "<p style=b:url(&quot;@&quot;)>",
    "<style>@import '@';</style>",
    "<meta http-equiv=refresh content='0;url=@'>",
    '<iframe srcdoc="<p style=&quot;b:url(@)&quot;>"></iframe>',
]


def filled(place, text):
    return "@import".join(part.replace("@", text) for part in place.split("@import"))


@seeded
@given(MARKUP)
def test_finds_what_html5lib_finds(source):
    wanted = {"img": "src", "a": "href", "area": "href"}
    tree = html5lib.parse(source, namespaceHTMLElements=False)
    expected = {
        element.get(wanted[element.tag], "").strip() for element in tree.iter() if element.tag in wanted
    }
    found = {link.text for link in scan(source.encode(), "text/html", server_code=False).links}
    assert found - {""} == expected - {""}


def css_addresses(tokens):
    for token in tokens:
        if token.type == "url":
            yield token.value
        elif token.type == "function" and token.lower_name == "url":
            yield from (part.value for part in token.arguments if part.type == "string")
        yield from css_addresses(getattr(token, "arguments", None) or getattr(token, "content", None) or [])


@seeded
@given(STYLES)
def test_finds_what_tinycss2_finds(source):
    source += "\n*/)\n"  # browsers also accept an address that the file ends in, which cannot be rewritten
    expected = [text.strip() for text in css_addresses(tinycss2.parse_component_value_list(source))]
    found = scan(source.encode(), "text/css", server_code=False).links
    assert [link.text for link in found] == [text for text in expected if text]


@seeded
@given(st.one_of(MARKUP.map(str.encode), STYLES.map(str.encode), st.binary()), st.data())
def test_splicing_nothing_new_changes_nothing(data, draw):
    media_type = draw.draw(st.sampled_from(["text/html", "text/css", "image/svg+xml"]))
    charset = draw.draw(st.sampled_from(["", "utf-16", "shift_jis", "iso-2022-jp", "nonsense"]))
    links = scan(data, media_type, charset).links
    assert splice(data, []) is data
    assert splice(data, [(link.start, link.end, data[link.start : link.end]) for link in links]) == data
    assert len(fixed(data, media_type=media_type, charset=charset)) >= len(data) - sum(
        link.end - link.start for link in scan(data, media_type, charset, server_code=False).links
    )


@seeded
@given(st.sampled_from(PLACES), st.text("ab &;#\"'<>()\\,é=`", min_size=1).map(lambda text: f"x{text}x"))
def test_escaped_text_reads_back(place, text):
    page = filled(place, "old").encode()
    [link] = scan(page, "text/html").links
    [new] = scan(splice(page, [(link.start, link.end, escape(link, text, "utf-8"))]), "text/html").links
    assert unquote(new.text) == text


ADDRESSES = st.lists(
    st.sampled_from(
        ["/", "/", "../", "./", "a", "B", "é", "%20", "%25", "%2F", "%2e", ".png", "?q", "+", "*"]
    ),
    min_size=1,
    max_size=7,
).map("".join)


@seeded
@given(st.sampled_from(PLACES), ADDRESSES, st.sampled_from(["/", "/a/", "/a/B/c?d", "/a:b/c.html"]))
def test_every_fixed_link_leads_to_its_targets_file(place, address, at):
    page = filled(place, address)
    [link] = scan(fixed(page, at).encode(), "text/html").links
    reached = unquote(urljoin("file:///copy/" + quote(path_for(HOME + at)), link.text))
    for url in document(page, at).targets():
        assert reached == "file:///copy/" + path_for(url)


@pytest.mark.parametrize(
    ("opening", "unit"),
    [
        *(
            ("", unit)
            for unit in ("<", "<a ", '<a href="', "<a b='", "<!--", "<!", "</a ", "<%", "<?", "<svg>")
        ),
        *(("<script>", unit) for unit in ("<!--<script>", "nonce:'", "</scrip")),
        *(
            ("<style>", unit)
            for unit in ("url(", "/*", '"\\', "image-set(", "--a", "mask ", "@import ", "\\")
        ),
        ("<svg>", "<![CDATA["),
        ("<use href=s.svg#a>", "</body><!--"),
        ("<p ", "data-a-"),
        ("<p ", "data-a-bg=x "),
        ("<img srcset='", ", ("),
        ("<img srcset='", ","),
        ("<a href='", "&a"),
        ("<a href='?", "&"),
        ("<meta http-equiv=refresh content='", "1 "),
        ("é", "<!-- -->"),
        ("", "<html a='"),
    ],
)
def test_malformed_pages_take_linear_time(opening, unit):
    """At this size, an algorithm that starts over at each unit takes thousands of times longer."""
    page = (opening + unit * 60_000 + "'>").encode()
    assert len(scan(page, "text/html").links) <= 60_000
    assert anchors(page, "text/html") == set()
    assert fixed(page, charset="utf-8", files={"/s.svg": "<svg><g id='a'/></svg>"}).endswith(b">")
    assert len(PlainFile(Original(page, "text/html", "", "https://s.test/")).data) <= len(page)
