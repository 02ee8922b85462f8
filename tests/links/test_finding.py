import pytest

from mirror_gui.links.rewrite.scripts.script_files import CARRIED
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Kind
from mirror_gui.links.scan.scanner import anchors, scan
from mirror_gui.links.splice import escape, line_of, splice
from tests.support.links import HOME, document, targets


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<img srcset="/w_2,h_1/c.jpg 1x,/w_4,h_2/c.jpg 2x">', "/w_2,h_1/c.jpg /w_4,h_2/c.jpg"),
        ('<img srcset="a, b (x,y) 2x,, data:image/gif;base64,AA 3x">', "/a /b"),
        ('<img srcset="&#xB;a 1x, b&#1;c 2x, d&#x7f;e 3x">', "/a /b%01c /d%7Fe"),
        ('<link rel=preload as=image imagesrcset="a 1x, b 2x">', "/a /b"),
        ('<img src=logo.png><base href="/shop/"><base href=/no/>', "/shop/logo.png"),
        ('<a href="l?x=1&region=eu&copy=2&amp;y=3">', "/l?x=1&region=eu&copy=2&y=3"),
        ('<a href="my&#32;notes&eacute.html">', "/my%20notes%C3%A9.html"),
        ('<a href=" \n /news/\tone.html "><IMG SRC = img\\x.png>', "/news/one.html /img/x.png"),
        ('<img src=a data-src="/b.jpg" data-srcset="/c.jpg 2x" data-id="a/b">', "/a /b.jpg /c.jpg"),
        (
            '<img data-original="a.png" data-lazy-src="/i?id=2" data-zoom-image="z.jpg">',
            "/a.png /i?id=2 /z.jpg",
        ),
        ('<p data-bg="/a.png"><p data-bg="url(b.png)"><iframe data-src="/f"></iframe>', "/a.png /b.png /f"),
        ('<p data-bg=5 data-src="#box" data-url="/api" data-image-name="a.png" data-original="Hi. You">', ""),
        ('<body background=a><video poster=b></video><svg><image xlink:href="c"/></svg>', "/a /b /c"),
        ("<object data=a></object><embed src=b><track src=c><source src=d>", "/a /b /c /d"),
        ("<input type=IMAGE src=a><input src=no><div src=no href=no>", "/a"),
        (
            "<meta http-equiv=Refresh content=\"0; URL='/a'\"><meta content='2;/b' http-equiv=refresh>",
            "/a /b",
        ),
        ("<meta http-equiv=refresh content=30>", ""),
        ('<a href="#top"><a href=""><a href="faq#q2"><a href="faq#q3"><a href="?q">', "/faq /p.html?q"),
        ('<a href="mailto:a@b"><a href="javascript:go()"><a href="file:///x"><img src="{{ url }}">', ""),
        ("""<script>p.split("/"); s = '<img src="' + name + '">';</script><img src=a>""", "/a"),
        ("<script><!-- <script></script><img src=no> --></script><img src=a>", "/a"),
        ("<textarea><a href=no></textarea><title><a href=no></title><xmp><a href=no></XMP><a href=a>", "/a"),
        ("<!-- <a href=no> --><!--><a href=a><!-- --!><a href=b><!-- <a href=no>", "/a /b"),
        ('<p title="<a href=no>"><a title=">" href=a href=no><a href="no', "/a"),
        ("<noscript><img src=a></noscript><template><img src=b></template>", "/a /b"),
        ('<iframe srcdoc="<img src=&quot;a?b&amp;amp;c&quot;>"><a href=no></iframe>', "/a?b&c"),
        ('<svg><title/><style/><path fill="url(a#g)"/><![CDATA[><a href=no>]]></svg><a href=b>', "/a /b"),
        ('<p style="background:url(&quot;/a&quot;)"><style>b{x:url(/t?w&amp;h)}</style>', "/a /t?w&amp;h"),
        ("<p>5 <% 6 <a href=a> 7 %></p><!--#include virtual='/no' -->", "/a"),
    ],
)
def test_links_in_html(source, expected):
    assert targets(source) == expected.split()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('@import "sub/p.css" print; @import url(w.css) (min-width:40em);', "/sub/p.css /w.css"),
        ("\ufeff@IMPORT/**/'a';", "/a"),
        ('a{b:image-set("/s.webp" type("image/webp"), "/s.png" 2x);content:"/no"}', "/s.webp /s.png"),
        (r"a{b:url(p%20%282%29)}b{c:URL( 'o' )}i{d:url(x\(1\)),url(\61 b)}", "/p%20%282%29 /o /x(1) /ab"),
        (r'a{content:"\f101";b:url(#c);c:url("data:image/svg+xml,%3Csvg/%3E");x:my-url(z)}/* url(o) */', ""),
        ('@namespace svg url(http://www.w3.org/2000/svg);a{content:"url(no)";b:url();c:url(a b)}', ""),
        ("a{b:url(data:x;y,z)}c{d:url(a)}", "/a"),
    ],
)
def test_links_in_css(source, expected):
    assert targets(source, "/m.css") == expected.split()


def test_links_in_xml():
    svg = (
        '<?xml version="1.0"?><?xml-stylesheet href="a.css"?><svg xmlns:x="http://www.w3.org/1999/xlink">'
        '<script href="b"/><image x:href="c"/><style>p{fill:url(d?e&amp;f)}</style>'
        '<style><![CDATA[p{fill:url(g?h&i)}]]></style><use href="#local"/></svg>'
    )
    assert targets(svg, "/i.svg") == ["/a.css", "/b", "/c", "/d?e&f", "/g?h&i"]
    assert targets('<html><title/><script src="a"/><a href="b"/></html>', "/p.xhtml") == ["/a", "/b"]


def test_other_files_are_not_parsed():
    assert targets("<a href=a>", "/a.pdf") == []


@pytest.mark.parametrize(
    ("source", "role"),
    [
        ('<a href="x">', Role.NAVIGATE),
        ('<a href="x" download>', Role.DOWNLOAD),
        ('<a href="x" rel="noopener NoFollow">', Role.NOFOLLOW),
        ('<a href="x"><meta name="ROBOTS" content="noindex,nofollow">', Role.NOFOLLOW),
        ('<a href="x"><meta name=robots content="max-image-preview:none">', Role.NAVIGATE),
        ("<meta name=robots content=none><img src=x>", Role.EMBED),
        ('<link rel="shortcut icon" href=x>', Role.EMBED),
        ("<link rel=manifest href=x>", Role.EMBED),
        ("<script src=x></script>", Role.EMBED),
        ("<link rel=modulepreload href=x><script type=module src=x></script>", Role.EMBED | CARRIED),
        ("<link rel=canonical href=x><form action=x><q cite=x>", Role.MENTION),
        ("<frame src=x>", Role.FRAME),
        ("<svg><use href=x#a>", Role.INLINE),
        ("<style>a{-webkit-mask:url(x)}</style>", Role.INLINE),
        ('<svg><path clip-path="url(x#a)"/>', Role.INLINE),
        ('<p style="--photo:url(x)">', Role.INLINE),
        ("<style>a{--photo:url(x);background:var(--photo)}</style>", Role.EMBED),
        ("<a href=x><img src=x>", Role.NAVIGATE | Role.EMBED),
    ],
)
def test_roles(source, role):
    assert document(source).targets() == {HOME + "/x": role}


def test_an_unparsable_link_is_reported_and_the_rest_go_on():
    page = document('<a href="http://[your-site]/">x</a><a href>y</a><a href="ok.html">z</a>')
    assert page.unparsable == ["http://[your-site]/"]
    assert list(page.targets()) == [HOME + "/ok.html"]


def test_title_and_anchors():
    page = (
        b"<svg><title>icon</title></svg><title> A &amp;\n B </title><p id=a&amp;b><a name=c><input name=no>"
    )
    assert scan(page, "text/html").title == "A & B"
    assert anchors(page + b"<!-- <p id=no> -->", "text/html") == {"a&b", "c"}


def test_server_code_does_not_derail_the_scan():
    page = (
        b'<?php if ($a > 1) echo "<!-- <a href=no>"; ?><a href="<?= url("x") ?>/a">'
        b'<a <% if b > "c" %>href=b><img src="{{ c }}"><!--#include virtual="/d" -->'
        b"<!--#include file='e' --><?php echo '<a href=no>';"
    )
    assert [(link.text, link.dynamic, link.kind) for link in scan(page, "text/html").links] == [
        ('<?= url("x") ?>/a', True, Kind.PLAIN),
        ("b", False, Kind.PLAIN),
        ("{{ c }}", True, Kind.PLAIN),
        ("/d", False, Kind.INCLUDE_VIRTUAL),
        ("e", False, Kind.INCLUDE_FILE),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_spans_and_lines(encoding):
    page = "é\r\n\r<base href=' /b/ '>\n<a href=x>".encode(encoding)
    found = scan(page, "text/html")
    assert [line_of(page, link.start) for link in (found.base, *found.links)] == [3, 4]
    edit = (found.base.start, found.base.end, escape(found.base, "/é'/", found.encoding))
    assert splice(page, [edit]).decode(encoding) == "é\r\n\r<base href=' /é&#39;/ '>\n<a href=x>"


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        splice(b"abcdef", [(0, 3, b""), (2, 4, b"")])
