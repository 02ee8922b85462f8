import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror_gui.errors import MirrorError
from mirror_gui.links.addresses import resolve
from mirror_gui.model.listing import Entry, Listing, Template
from mirror_gui.sync.compare import source
from mirror_gui.sync.compare.castlist import read_castlist

ADDRESS = "http://site.test/kit/castlist.xml"
CLEAN = """<?xml version="1.0" encoding="UTF-8"?>
<castlist>
  <templates>
    <template id="20" updated_at="2026-03-17 09:15:00.0" name="Menü" />
  </templates>
  <assets>
    <asset content_type="html" id="20" updated_at="2026-03-18 14:00:05.0" path="http://site.test/kit/é?a=1&amp;copy=2" />
    <asset content_type="css" id="020" updated_at="2025-01-22 08:00:00.0" path="http://cdn.test/site.css" />
  </assets>
</castlist>
"""  # noqa: E501
EXPECTED = Listing(
    (
        Entry("20", "http://site.test/kit/%C3%A9?a=1&copy=2", "2026-03-18 14:00:05", True),
        Entry("020", "http://cdn.test/site.css", "2025-01-22 08:00:00", False),
    ),
    (Template("20", "Menü", "2026-03-17 09:15:00"),),
)


def read(content):
    return read_castlist(content.encode() if isinstance(content, str) else content, ADDRESS)


def refusal(content):
    with pytest.raises(MirrorError) as caught:
        read(content)
    assert caught.value.advice
    return caught.value.headline


def with_asset(attributes):
    """The new asset stands on line 9."""
    return CLEAN.replace("  </assets>", f"<asset {attributes}/>\n</assets>")


def as_children(element):
    fields = re.findall(r'(\w+)="([^"]*)"', element[2])
    return f"<{element[1]}>" + "".join(f"<{k}>\n {v} </{k}>" for k, v in fields) + f"</{element[1]}>"


SPELLINGS = {
    "clean": CLEAN,
    "BOM": "\ufeff" + CLEAN,
    "BOMs of included files": "\ufeff\n\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "UTF-8 called UTF-16": CLEAN.replace("UTF-8", "utf-16"),
    "Latin-1": CLEAN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "Mac Roman": CLEAN.replace("UTF-8", "macintosh").encode("mac-roman"),
    "Windows-1252 called UTF-8": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "CRLF and Ctrl-Z": CLEAN.replace("\n", "\r\n") + "\x1a",
    "blank lines first": "\n\n \t" + CLEAN,
    "comment first": "<!-- made -- by the CMS -->\n" + CLEAN,
    "no declaration": CLEAN.partition("\n")[2],
    "doctype": CLEAN.replace("<castlist>", '<!DOCTYPE castlist SYSTEM "castlist.dtd"><castlist>'),
    "namespace": CLEAN.replace("<castlist>", '<castlist xmlns="urn:cms">'),
    "undeclared prefix": re.sub(r"<(/?)(?=\w)", r"<\1cms:", CLEAN),
    "capitals": re.sub(r'</?\w+| \w+(?==")|"html"|"css"', lambda name: name[0].upper(), CLEAN),
    "camel case": CLEAN.replace("updated_at", "updatedAt").replace("content_type", "content-type"),
    "padding": re.sub(r'="([^"]*)"', '=" \n\\1\t "', CLEAN),
    "single quotes": CLEAN.replace('"', "'"),
    "relative path": CLEAN.replace("http://site.test/kit/", ""),
    "path from the root": CLEAN.replace("http://site.test", "").replace("http://cdn", "//cdn"),
    "no scheme": CLEAN.replace("http://site", "site"),
    "fragment": CLEAN.replace("site.css", "site.css#top"),
    "bare ampersand": CLEAN.replace("&amp;", "&"),
    "HTML entity": CLEAN.replace("ü", "&uuml;"),
    "media types": CLEAN.replace('"html"', '"text/html; charset=utf-8"').replace('"css"', '"text/css"'),
    "no types": re.sub(r'content_type="\w+"', "", CLEAN),
    "other dates": CLEAN.replace("2026-03-18 14:00:05.0", "Wed, 18 Mar 2026 15:00:05 +0100"),
    "no groups": re.sub(r"</?(assets|templates)>", "", CLEAN),
    "child elements": re.sub(r"<(asset|template) (.*)/>", as_children, CLEAN),
    "asset in a comment": CLEAN.replace("<assets>", '<assets><!-- <asset id="1" path="/a&b"/> -- -->'),
    "footer of the host": CLEAN + "<script>count(a && b)</script>",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_castlist(name):
    assert read(SPELLINGS[name]) == EXPECTED


@pytest.mark.parametrize(
    ("declared", "written", "name"),
    [
        ("UTF-8", b"cr\xe8me \xf1", "crème ñ"),
        ("UTF-8", b"Caf\xc3\xa9\x92s", "Café’s"),
        ("ISO-8859-1", b"l\x92\xe9t\xe9", "l’été"),
    ],
)
def test_windows_1252_bytes_are_not_taken_for_another_code_page(declared, written, name):
    data = CLEAN.replace("UTF-8", declared).replace("é", "e").encode().replace("Menü".encode(), written)
    assert read(data).templates[0].name == name


def test_a_castlist_cut_anywhere_is_called_cut_short():
    data = CLEAN.strip().encode()
    assert [end for end in range(1, len(data)) if "cut short" not in refusal(data[:end])] == []


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "sent nothing"),
        ("\ufeff \r\n", "sent nothing"),
        ("<castlist/>", "lists no assets"),
        (re.sub("<asset .*", "", CLEAN), "lists no assets"),
        ("<!DOCTYPE html><title>502</title>", "really a web page"),
        ("<br />\n<b>Fatal error</b>: no database", "really a web page"),
        ("<urlset/>", "really a sitemap"),
        ('{"error": 1}', "not a castlist"),
        ('<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', "not a castlist"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (CLEAN.partition("</assets>")[0] + "<html><body>Out of memory</body></html>", "cut short"),
        ("\n\n" + CLEAN.replace('id="020"', "id=020"), "not valid XML on line 10"),
        (CLEAN.replace("<assets>", "<a>" * 200), "nested too deeply on line 6"),
        (with_asset('id="020" path="/other"'), "duplicate id on line 9: the asset on line 8"),
        ("\r\n" + with_asset('id="3"'), "no path on line 10"),
        (with_asset('id="3" path=" "'), "no path on line 9"),
        (with_asset('path="/a"'), "no id on line 9"),
        (with_asset('id="3" path="file:///a"'), "not a web address on line 9"),
        (
            with_asset('id="3" path="/a"><asset id="4" path="/b"/></asset><b'),
            "inside another entry on line 9",
        ),
    ],
    ids=range(19),
)
def test_each_flaw_has_its_own_message(content, words):
    assert words in refusal(content)


def test_lines_are_counted_beyond_65535():
    assert "line 70009" in refusal("\n" * 70_000 + with_asset('id="3"'))


def test_no_entity_is_expanded(tmp_path):
    (tmp_path / "secret").write_text("secret")
    for value in ('"ha"', f'SYSTEM "{(tmp_path / "secret").as_uri()}"'):
        declared = CLEAN.replace("<castlist>", f"<!DOCTYPE castlist [<!ENTITY x {value}>]><castlist>")
        assert "entities" in refusal(declared.replace("Menü", "&x;"))
    assert read(CLEAN.replace("Menü", "&x;")).templates[0].name == "&x;"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_also_holds_after_unpacking(monkeypatch, pack):
    monkeypatch.setattr(source, "MOST_BYTES", 2**20)
    assert "limit of 1 MB" in refusal(pack(CLEAN.encode() + b" " * 2**20))


def test_harmless_flaws_are_warnings_with_their_line():
    repeated = read(with_asset('id="020" updated_at="2025-01-22T08:00:00Z" path="//cdn.test/site.css"'))
    undated = read(with_asset('id="3" path="/a"'))
    assert (repeated.entries, undated.entries[2].date) == (EXPECTED.entries, "")
    for listing, words in ((repeated, "duplicate id on line 9"), (undated, "date on line 9")):
        assert [words in warning for warning in listing.warnings] == [True]
        assert listing.complete


def test_a_path_with_two_ids_changes_when_either_date_does():
    one, other = (
        read(with_asset(f'id="3" updated_at="{date}" path="http://cdn.test/site.css"'))
        for date in ("2020-01-01", "2020-01-02")
    )
    assert len(one.entries) == 2
    assert one.entries[1].date != other.entries[1].date


def test_a_notice_before_the_castlist_makes_it_incomplete():
    listing = read("<br />\n<b>Warning</b>: lost the database<br />\n" + CLEAN)
    assert (listing.entries, listing.complete, len(listing.warnings)) == (EXPECTED.entries, False, 1)


@given(
    st.integers(0, len(CLEAN)), st.integers(0, 9), st.binary(max_size=4) | st.sampled_from([b"<", b"&#0;"])
)
def test_damage_gives_a_castlist_or_a_message_and_never_a_crash(at, length, inserted):
    data = CLEAN.encode()
    try:
        assert read(data[:at] + inserted + data[at + length :]).entries
    except MirrorError as error:
        assert error.headline.startswith(f"The castlist at {ADDRESS}")


@given(
    st.sampled_from(
        ["", "http://site.test", "https://SITE.test:443", "http://0x7f.1", "http://a:b", "http://"]
    ),
    st.lists(st.sampled_from(["/", "/a", "/B.html", ".", "..", "~", "%2e", "_"]), min_size=1).map("".join),
)
def test_the_short_cut_for_plain_addresses_agrees_with_the_url_parser(start, path):
    assert source.Source("castlist", ADDRESS).web_address(start + path) == resolve(ADDRESS, start + path)
