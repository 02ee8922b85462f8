import codecs

import pytest

from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.types import Location, Original
from tests.support.links import HOME, document, fixed, targets


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            '<img srcset="/w,h/c.jpg 1x,/a%20b.jpg 2x">',
            '<img srcset="../../w%2Ch/c.jpg 1x,../../a%20b.jpg 2x">',
        ),
        ('<base href="/s/" target="_top"><img src="l.png">', '<base target="_top"><img src="../../s/l.png">'),
        (
            '<base href="/s/"><a href="#x"><a href="">',
            '<base><a href="../../s/index.html#x"><a href="../../s/index.html">',
        ),
        ('<base href="/s/"><svg><use href="#x"/>', '<base><svg><use href="#x"/>'),
        ('<img data-src="/docs/b.jpg" data-id="a/b">', '<img data-src="../b.jpg" data-id="a/b">'),
        (
            "<meta http-equiv=refresh content=\"2; URL='n/'\">",
            "<meta http-equiv=refresh content=\"2; URL='n/index.html'\">",
        ),
        ('<a href="/"><a href="../">', '<a href="../../index.html"><a href="../index.html">'),
        ('<a href="."><a href="b/#x">', '<a href="index.html"><a href="b/index.html#x">'),
        ('<a href="../../../x.html">', '<a href="../../x.html">'),
        ('<p style="x:url(&quot;/docs/a.png&quot;)">', '<p style="x:url(&quot;../a.png&quot;)">'),
        (r"<style>a{b:url(/docs/x\(1\).png)}</style>", "<style>a{b:url(../x%281%29.png)}</style>"),
        ('<iframe srcdoc="&lt;img src=/docs/i.png&gt;">', '<iframe srcdoc="&lt;img src=../i.png&gt;">'),
        ('<img src="//cdn.test/i.png">', '<img src="../../_external/cdn.test/i.png">'),
        ('<form action="/find?a&b">', f'<form action="{HOME}/find?a&amp;b">'),
        ('<form action="">', f'<form action="{HOME}/docs/a/">'),
        ("<meta http-equiv=Content-Security-Policy content=\"default-src 'self'\"><p>", "<p>"),
        (
            '<link rel=stylesheet href=s.css integrity="sha384-x" crossorigin>',
            "<link rel=stylesheet href=s.css>",
        ),
        ("<img src=i.png crossorigin/>", "<img src=i.png />"),
        ("<video crossorigin><source src=v.mp4></video>", "<video><source src=v.mp4></video>"),
        (
            '<!doctype html>\r\n<svg viewBox="0 0 4 4"/><pre>&lt;b&gt;</pre><P><a href=/x.html>x</a>',
            '<!doctype html>\r\n<svg viewBox="0 0 4 4"/><pre>&lt;b&gt;</pre><P><a href=../../x.html>x</a>',
        ),
    ],
)
def test_only_what_the_copy_needs_is_edited(source, expected):
    assert fixed(source, "/docs/a/") == expected


def test_a_page_that_already_works_comes_back_as_the_same_object():
    page = (
        '<meta charset=utf8><a href="./é b.html#x"><a href="../a/c.html"><a href="#top"><a href="">'.encode()
    )
    assert fixed(page, "/a/p.html") is page


def test_links_to_what_was_not_saved_lead_to_the_live_site():
    page = '<script src="//cdn.test/l.js" integrity=x></script><a href="big.iso#x"><p style="b:url(\'i(\')">'
    assert fixed(page, unsaved={"https://cdn.test/l.js", "/big.iso", "/i("}).endswith(
        f'<script src="https://cdn.test/l.js" integrity=x></script><a href="{HOME}/big.iso#x">'
        f"<p style=\"b:url('{HOME}/i\\(')\">"
    )


def test_the_password_in_a_pages_address_stays_out_of_its_links():
    page = Document(Original(b'<a href=x><form action="">', "text/html", "", "http://ann:pw@s.test/p"))
    data = page.fix("p.html", lambda url: None, lambda url: None)
    assert data == b'<a href=http://s.test/x><form action="http://s.test/p">'


def test_a_redirects_fragment_serves_links_that_have_none():
    page = document('<a href="/old"><a href="/old#q2">')
    data = page.fix("p.html", lambda url: Location("faq.html", "#q3"), lambda url: None)
    assert data == b'<a href="faq.html#q3"><a href="faq.html#q2">'


def test_a_file_that_the_copy_holds_elsewhere_is_linked_from_there():
    page = document('<img src="i.png">', "/a/p.html")
    data = page.fix("moved/p.html", lambda url: Location("a/i.png"), lambda url: None)
    assert data == b'<img src="../a/i.png">'


def test_previews_list_each_change_with_its_line():
    page = document('<a href="ok.html">\n\n<b><a href="/x.html#s">x</a>\nmore')
    rewrites = page.rewrites("p.html", lambda url: Location(url.removeprefix(HOME + "/")))
    assert rewrites == [(3, "/x.html#s", HOME + "/x.html#s", "x.html#s", '<b><a href="', '">x</a>')]


@pytest.mark.parametrize(
    ("at", "charset", "source", "expected"),
    [
        (
            "/",
            "windows-1251",
            b"<!doctype html><head>\xc4",
            b'<!doctype html><head><meta charset="windows-1251">\xc4',
        ),
        ("/", "", b"<meta charset=windows-1251>\xc4\xee\xec", None),
        ("/", "utf-8", b"<meta charset=iso-8859-1>\xc3\xa9", b"<meta charset=utf-8>\xc3\xa9"),
        (
            "/",
            "koi8-r",
            b"<meta http-equiv=content-type content='a;charset=utf-8'>",
            b"<meta http-equiv=content-type content='a;charset=koi8-r'>",
        ),
        ("/", "koi8-r", codecs.BOM_UTF8 + b"\xc3\xa9", None),
        ("/", "", b"<meta charset='utf-88'>\xc3\xa9", b"<meta charset='utf-8'>\xc3\xa9"),
        ("/", "", b"<meta charset=utf-8>\xe9<a href=/x.html>", b"<meta charset=utf-8>\xe9<a href=x.html>"),
        (
            "/",
            "iso-8859-1",
            b"<meta charset=latin1>\x93\x81<a href=/x.html>",
            b"<meta charset=latin1>\x93\x81<a href=x.html>",
        ),
        ("/", "", b"<header>\xc3\xa9", b'<meta charset="utf-8"><header>\xc3\xa9'),
        ("/", "", b"<p>\xe9", None),
        ("/", "utf-8", b"<p>plain", None),
        (
            "/",
            "utf-8",
            b"<link rel=stylesheet href=a.css>",
            b'<meta charset="utf-8"><link rel=stylesheet href=a.css>',
        ),
        ("/", "utf-16be", b"\0a", b"\xfe\xff\0a"),
        ("/s.css", "utf-8", b"a{b:'\xc3\xa9'}", b"@charset \"utf-8\";a{b:'\xc3\xa9'}"),
        ("/s.css", "koi8-r", b'@charset "utf-8";\xc4', b'@charset "koi8-r";\xc4'),
        ("/s.css", "", b"a{b:'\xe9'}", None),
        ("/i.svg", "koi8-r", b'<?xml version="1.0"?>\xc4', b'<?xml version="1.0" encoding="koi8-r"?>\xc4'),
    ],
)
def test_each_file_declares_its_real_encoding(at, charset, source, expected):
    assert fixed(source, at, charset=charset) == (expected or source)


def test_a_declaration_that_comes_too_late_gets_an_early_one():
    page = b"<head>" + b" " * 1010 + b"<meta charset=koi8-r>\xc4"
    assert fixed(page) == page.replace(b"<head>", b'<head><meta charset="koi8-r">')


def test_links_on_a_legacy_page():
    page = '<meta charset=windows-1252><a href="menü.html?q=ü"><a href="men%FC.pdf">'.encode("cp1252")
    assert targets(page) == ["/men%C3%BC.html?q=%FC", "/men%FC.pdf"]
    assert targets(b'@charset "koi8-r";a{b:url(\xc4)}', "/s.css") == ["/%D0%B4"]


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be", "shift_jis", "iso-2022-jp", "gbk", "big5"])
def test_parts_of_characters_do_not_pass_for_syntax(encoding):
    # Among these are characters with a byte that is \, ", < or > in one encoding or another.
    text = "表功十下七上丈" + ("㰢∼" if "16" in encoding else "")
    mark = "\ufeff" if "16" in encoding else ""
    style = '<style>a{b:"功";c:"表";d:url(/a.png)}</style>'
    page = f'{mark}<meta charset={encoding}>{style}<a title="{text}" href="/表.html">'
    expected = page.replace("/a.png", "a.png").replace("/表", "%E8%A1%A8")
    assert fixed(page.encode(encoding)) == expected.encode(encoding)
