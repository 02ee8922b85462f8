import pytest

from mirror_gui.errors import UsageError
from mirror_gui.links import addresses, media
from mirror_gui.links.addresses import address_key, family_of, resolve, typed_address


@pytest.mark.parametrize(
    ("written", "encoding", "expected"),
    [
        (" \n /news/\tone.html ", "utf-8", "http://s.test/news/one.html"),
        ("..\\img\\x.png", "utf-8", "http://s.test/a/img/x.png"),
        ("d//e.html", "utf-8", "http://s.test/a/b/d//e.html"),
        ("?q#f", "utf-8", "http://s.test/a/b/p.html?q#f"),
        ("//BÜCHER.test:80", "utf-8", "http://xn--bcher-kva.test/"),
        ("/menü.html?q=ü#ü", "windows-1252", "http://s.test/men%C3%BC.html?q=%FC#%C3%BC"),
        ("/?q=表", "shift_jis", "http://s.test/?q=%95%5C"),
        ("/?q=表", "windows-1252", "http://s.test/?q=%26%2334920%3B"),
        ("/?q=ü", "utf-16le", "http://s.test/?q=%C3%BC"),
        ("/men%FC.pdf", "windows-1252", "http://s.test/men%FC.pdf"),
        ("http://[your-site]/", "utf-8", None),
    ],
)
def test_resolves_like_a_browser(written, encoding, expected):
    assert resolve("http://s.test/a/b/p.html", written, encoding) == expected


def test_parts_leave_out_credentials():
    url = "https://ann:pw@s.test:8443/a@b?c=/d#e"
    assert addresses.origin_of(url) == "https://s.test:8443"
    assert addresses.host_of(url) == "s.test:8443"
    assert addresses.path_of(url) == "/a@b"
    assert addresses.split_fragment(url)[1] == "#e"
    assert address_key(url) == "https://s.test:8443/a@b?c=/d"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/p?id=1&utm_source=a", "/p?id=1"),
        ("/p?SID=77&id=1", "/p?id=1"),
        ("/p?b=2&a=1", "/p?a=1&b=2"),
        ("/p;jsessionid=AB12?a=1", "/p?a=1"),
        ("/p?", "/p"),
        ("/%7eann/%c3%a9%28", "/~ann/%C3%A9("),
        ("/50%.png", "/50%25.png"),
    ],
)
def test_spellings_share_a_key(one, other):
    assert address_key("http://s.test" + one, ("utm_*", "sid")) == "http://s.test" + other


def test_different_addresses_keep_different_keys():
    paths = "/a /A /a/ //a /a/b /a%2Fb /caf%C3%A9 /cafe%CC%81 /a+b /a%20b /a%2520b /p?a=1&a=2 /p?a=2&a=1"
    assert len({address_key("http://s.test" + path) for path in paths.split()}) == len(paths.split())


@pytest.mark.parametrize(
    ("key", "is_page", "family"),
    [
        ("/a/index.html", True, "/a/"),
        ("/a/Default.aspx?id=1", True, "/a/?id=1"),
        ("/a/reindex.html", True, "/a/reindex.html"),
        ("/watch?v=1", True, "/watch?v=1"),
        ("/s.css?ver=6.4", False, "/s.css"),
        ("/s.css?1699f00d", False, "/s.css"),
        ("/i.png?Expires=1&X-Amz-Signature=f&w=200", False, "/i.png?w=200"),
    ],
)
def test_families(key, is_page, family):
    assert family_of("http://s.test" + key, is_page) == "http://s.test" + family


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" Example.test ", "https://example.test/"),
        ("example.test:8443/docs#top", "https://example.test:8443/docs"),
        ("<HTTP://example.test>", "http://example.test/"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1:81/a", "http://127.0.0.1:81/a"),
        ("[::1]:81", "http://[::1]:81/"),
        ("ann:pw@example.test", "https://ann:pw@example.test/"),
        ("http://ann:pw@a.test:81/to/bo@b.test", "http://ann:pw@a.test:81/to/bo@b.test"),
        ("http://wiki:81/@ann.lee", "http://wiki:81/@ann.lee"),
        ("http://wiki:81/?from=ann@a.test", "http://wiki:81/?from=ann@a.test"),
    ],
)
def test_typed_addresses(typed, address):
    assert typed_address(typed) == address


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "empty"),
        ("htp://example.test", "mistyped"),
        ("https//example.test", "mistyped"),
        ("http:/example.test", "mistyped"),
        ("www,example.test", "mistyped"),
        ("https://https://example.test", "twice"),
        ("https://ann:secret@my site.test", "space"),
        ("https://ann:secret/1@a.test/", "password"),
        ("ann:1#secret@a.test", "password"),
        ("https://ann:x@secret?y@a.test", "password"),
        ("https://ann:secret/1@wiki/", "not a web address"),
        ("https://ann:secret 1@a.test/", "space"),
        ("https://https://ann:secret@a.test/", "twice"),
        ("https://a.test/my kit?access_token=secret", "space"),
        ("https://", "does not name a site"),
        ("file:///home/site", "disk"),
        ("C:\\My site", "disk"),
        ("ftp://example.test", "ftp:"),
        ("example.test:99999", "not a web address"),
    ],
)
def test_typing_mistakes_are_named(typed, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        typed_address(typed)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("address", "media_type", "is_document"),
    [
        ("http://s.test/a.PDF?x=b.html", "application/pdf", True),
        ("http://s.test/a.mp4", "video/mp4", True),
        ("http://s.zip/", "", False),
        ("http://s.test/a.jsp;jsessionid=1", "text/html", False),
        ("docs/no#1.xml", "application/xml", False),
        ("v1.2/readme", "", False),
    ],
)
def test_types_by_extension(address, media_type, is_document):
    assert media.media_type_for(address) == media_type
    assert media.looks_like_document(address) == is_document
