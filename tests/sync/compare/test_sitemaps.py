import gzip

import pytest

from mirror_gui.errors import Cancelled, MirrorError, OfflineError, Remedy
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Limits
from mirror_gui.model.listing import Entry
from mirror_gui.progress import Monitor
from mirror_gui.sync.compare import download
from mirror_gui.sync.compare.download import download_castlist, download_sitemaps
from mirror_gui.sync.compare.sitemap import read_sitemap
from mirror_gui.sync.compare.source import sniff
from tests.support.server import Reply, page, redirect

ADDRESS = "https://site.test/sitemap.xml"
CASTLIST = b'<castlist><asset id="1" updated_at="2026-01-01" path="a.html"/></castlist>'


def urlset(*paths):
    return f"<urlset>{''.join(f'<url><loc>{path}</loc></url>' for path in paths)}</urlset>".encode()


def index(*paths):
    return urlset(*paths).replace(b"urlset>", b"sitemapindex>").replace(b"url>", b"sitemap>")


@pytest.fixture
def client(site, tmp_path):
    with Client(tmp_path, Monitor(), site_url=site.url, limits=Limits(backoff_seconds=0)) as made:
        yield made


def test_a_sitemap_with_extensions_padding_and_cdata():
    sitemap = read_sitemap(
        b"""
        <?xml version="1.0"?><?xml-stylesheet href="map.xsl"?>
        <urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="urn:x">
          <url>
            <image:image><image:loc>https://site.test/a.png</image:loc></image:image>
            <image:loc>https://site.test/b.png</image:loc>
            <video xmlns="urn:v"><loc>https://site.test/v.mp4</loc></video>
            <xhtml:link rel="alternate" href="https://site.test/de/"/>
            <loc> <![CDATA[https://site.test/z?a=1&amp=2]]> </loc>
            <lastmod>2026-01-02T03:04+01:00</lastmod>
          </url>
          <URL><LOC>/price.pdf?a&b</LOC></URL>
          <url><loc>https://site.test/price.pdf?a&amp;b</loc></url>
        </urlset>""",
        ADDRESS,
    )
    assert sitemap.entries == (
        Entry("", "https://site.test/z?a=1&amp=2", "2026-01-02 02:04:00", True),
        Entry("", "https://site.test/price.pdf?a&b", "", False),
    )
    assert (sitemap.children, sitemap.warnings, sitemap.complete) == ((), (), True)


def test_a_plain_list_of_addresses_is_a_sitemap():
    sitemap = read_sitemap(b"https://site.test/a\r\n\r\n https://site.test/b \r\n", ADDRESS)
    assert [entry.url for entry in sitemap.entries] == ["https://site.test/a", "https://site.test/b"]


def test_an_entry_without_an_address_makes_it_incomplete():
    sitemap = read_sitemap(b"\n" + urlset("/a", "", "mailto:a@site.test"), ADDRESS)
    assert (len(sitemap.entries), sitemap.complete) == (1, False)
    assert "on line 2." in sitemap.warnings[0]


def test_an_index_is_walked_and_a_missing_part_is_a_warning(site, client, tmp_path):
    site.routes["/map"] = Reply(index("a.xml.gz", "b.xml.gz", "c.xml", "more", "map"))
    site.routes["/a.xml.gz"] = Reply(gzip.compress(urlset("/a", "/b")), "application/gzip")
    site.routes["/b.xml.gz"] = Reply(b"\n" + urlset("/b", "/c"))
    site.routes["/more"] = Reply(index("map", "none", "a.xml.gz"))
    site.routes["/none"] = Reply(urlset())
    listing = download_sitemaps(client, [site.url + "map"], Monitor())
    assert [entry.url for entry in listing.entries] == [site.url + name for name in "abc"]
    assert not listing.complete
    assert ["c.xml was not found" in warning for warning in listing.warnings] == [True]
    assert (len(site.requests), list(tmp_path.iterdir())) == (6, [])
    site.routes["/c.xml"] = Reply(urlset("/d"))
    assert download_sitemaps(client, [site.url + "map"], Monitor()).complete


@pytest.mark.parametrize("limit", ["MOST_SITEMAPS", "MOST_ENTRIES"])
def test_an_endless_index_is_cut_off(site, client, monkeypatch, limit):
    monkeypatch.setattr(download, limit, 3)
    site.routes.update(
        {f"/{n}": Reply(urlset(f"/page{n}")) for n in range(9)}, **{"/": Reply(index(*range(9)))}
    )
    listing = download_sitemaps(client, [site.url], Monitor())
    assert not listing.complete
    assert "more than 3" in listing.warnings[0]
    assert len(site.requests) <= 5


def test_the_limits_themselves_are_allowed(site, client, monkeypatch):
    monkeypatch.setattr(download, "MOST_SITEMAPS", 3)
    monkeypatch.setattr(download, "MOST_ENTRIES", 3)
    site.routes |= {f"/{n}": Reply(urlset(f"/page{n}")) for n in range(3)} | {"/": Reply(index(0, 1, 2))}
    listing = download_sitemaps(client, [site.url], Monitor())
    assert (len(listing.entries), listing.complete, listing.warnings) == (3, True, ())


def test_reading_one_file_stops_at_the_limit(site, client, monkeypatch):
    monkeypatch.setattr(download, "MOST_ENTRIES", 3)
    site.routes["/"] = Reply(urlset(*range(9)).replace(b"<loc>8", b"<never read"))
    listing = download_sitemaps(client, [site.url], Monitor())
    assert (len(listing.entries), listing.complete) == (3, False)
    assert "more than 3 addresses" in listing.warnings[0]


def test_a_part_is_read_despite_status_404_and_a_dead_sitemap_spoils_no_other(site, client):
    site.routes |= {"/map": Reply(index("/part")), "/part": Reply(urlset("/a"), status=404)}
    listing = download_sitemaps(client, [site.url + "dead", site.url + "map"], Monitor())
    assert [entry.url for entry in listing.entries] == [site.url + "a"]
    assert ["dead was not found" in warning for warning in listing.warnings] == [True]


@pytest.mark.parametrize(
    ("feed", "date"),
    [
        (
            """<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>
            <entry><link rel="edit" href="/edit/1"/><link href="/one"/><updated>2026-01-02T03:04:05Z</updated>
              <source><link href="/origin"/></source></entry>
            <entry><link rel="alternate" href="https://elsewhere.test/"/></entry></feed>""",
            "2026-01-02 03:04:05",
        ),
        (
            """<rss><channel><link>/</link><item><atom:link rel="self" href="/feed"/><link>/one</link>
            <pubDate>Fri, 02 Jan 2026 03:04:05 GMT</pubDate></item><item><title>No link</title></item>
            </channel></rss>""",
            "",
        ),
        ("<rss><channel><item><guid>https://site.test/one</guid></item></channel></rss>", ""),
        ("<rdf:RDF><channel><items/></channel><item><link>/one</link></item></rdf:RDF>", ""),
    ],
    ids=["Atom", "RSS", "permalink", "RSS 1.0"],
)
def test_a_feed_lists_the_sites_own_pages(feed, date):
    sitemap = read_sitemap(feed.encode(), ADDRESS)
    assert (sitemap.entries, sitemap.complete) == ((Entry("", "https://site.test/one", date, True),), True)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (page("Oops", status=500), "server error"),
        (page("Sign in"), "really a web page"),
        (Reply(urlset("/a")[:-3]), "cut short"),
        (Reply(urlset()), "lists no pages"),
        (Reply(index("/gone")), "gone was not found"),
    ],
)
def test_a_sitemap_that_gives_nothing_is_an_error(site, client, reply, words):
    site.routes["/"] = reply
    with pytest.raises(MirrorError, match=words):
        download_sitemaps(client, [site.url], Monitor())


def test_walking_obeys_cancel(site, client):
    monitor = Monitor()
    site.routes["/"] = lambda _: monitor.cancel() or Reply(index("/a"))
    with pytest.raises(Cancelled):
        download_sitemaps(client, [site.url], monitor)
    assert len(site.requests) == 1


def test_a_castlist_is_read_against_its_final_address_without_robots(site, client):
    site.routes.update({"/list": redirect("/kit/list"), "/kit/list": Reply(CASTLIST)})
    assert download_castlist(client, site.url + "list").entries[0].url == site.url + "kit/a.html"
    assert [seen.path for seen in site.requests] == ["/list", "/kit/list"]


@pytest.mark.parametrize(
    ("reply", "words", "remedy"),
    [
        (Reply(CASTLIST, fault="cut"), "castlist at .* is cut short", None),
        (Reply(status=404), "castlist at .* was not found", None),
        (Reply(headers={"Content-Length": "999999999"}), "limit of 64 MB", None),
        (Reply(status=401), "password", Remedy.SIGN_IN),
    ],
)
def test_a_castlist_that_does_not_arrive(site, client, reply, words, remedy):
    site.routes["/"] = reply
    with pytest.raises(MirrorError, match=words) as caught:
        download_castlist(client, site.url)
    assert caught.value.remedy is remedy


def test_being_offline_is_its_own_error(client, no_network):
    with pytest.raises(OfflineError):
        download_castlist(client, "https://site.test/castlist.xml")


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (CASTLIST, "castlist"),
        (CASTLIST[:20], "castlist"),
        (("\n" + CASTLIST.decode().upper()).encode("utf-16"), "castlist"),
        (gzip.compress(urlset(*range(5000)))[:-99], "sitemap"),
        (b'\xef\xbb\xbf<?xml version="1.0"?><!-- x --><s:sitemapindex', "sitemap"),
        (b"<!DOCTYPE html><title>Castlists</title><xmp><?xml version='1.0'?><castlist>", "page"),
        (b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">', "page"),
        (b"Welcome! <a href=x>Enter</a>", "page"),
        (b" \n", "empty"),
        (gzip.compress(b""), "empty"),
        (b"<rss><channel><title>News</title>", "sitemap"),
        (b"%PDF-1.7 <p>", "other"),
        (b"\x89PNG\r\n\x1a\n", "other"),
    ],
    ids=range(13),
)
def test_sniffing_goes_by_content(data, kind):
    assert sniff(data) == kind
