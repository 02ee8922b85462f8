"""Castlists and sitemaps that cannot be taken at their word: nothing is lost, and no edit is missed."""

import shutil
import time

import pytest
import trustme

from mirror_gui.fetch.client import Client
from mirror_gui.progress import Monitor
from mirror_gui.sync.compare.detect import discover
from tests.support.mirror import changes, links
from tests.support.server import LoopbackSite, Reply, page

PATHS = ["/", "/pumps.html", "/valves.html", "/hoses.html", "/unlinked.html"]
FILES = ["hoses.html", "index.html", "pumps.html", "unlinked.html", "valves.html"]


def sitemap(urls, date="2026-01-05"):
    entries = "".join(f"<url><loc>{url}</loc><lastmod>{date}</lastmod></url>" for url in urls)
    return Reply(f"<urlset>{entries}</urlset>".encode(), "text/xml")


def castlist(urls):
    entries = "".join(f'<asset id="{n}" updated_at="2026-01-05" path="{url}"/>' for n, url in enumerate(urls))
    return Reply(f"<castlist>{entries}</castlist>".encode(), "text/xml")


def under(origin):
    return [origin + path for path in PATHS]


@pytest.fixture
def shop(mirror):
    mirror.routes |= {path: page(f"All about {path[1:-5].upper()}") for path in PATHS}
    mirror.routes["/"] = page(links(*PATHS[1:4]))
    mirror.address += "list"
    return mirror


def assert_an_edit_arrives(shop, status=0):
    shop.routes["/valves.html"] = page("All about VALVES, now in brass")
    result = shop.sync(status=status)
    assert (changes(result), shop.files()) == ([("stale", "valves.html")], FILES)
    return result


@pytest.mark.parametrize("listing", [sitemap, castlist])
@pytest.mark.parametrize("from_the_start", [True, False])
@pytest.mark.parametrize("wrong", ["placeholder", "staging"])
def test_pages_listed_under_a_wrong_host_come_from_the_site(shop, other_site, listing, from_the_start, wrong):
    other_site.routes |= {path: page(f"Draft of {path}") for path in PATHS}
    origin = other_site.origin if wrong == "staging" else "https://your-domain.test"
    shop.routes["/list"] = listing(under(origin if from_the_start else shop.site.origin))
    shop.sync()
    shop.routes["/list"] = listing(under(origin))
    (notice,) = assert_an_edit_arrives(shop)["notices"]
    assert origin.partition("//")[2] in notice
    assert other_site.requests == []


def test_a_sitemap_may_be_kept_on_another_host(shop, other_site):
    other_site.routes["/map"] = sitemap(under(shop.site.origin))
    shop.address = other_site.url + "map"
    assert (shop.sync()["notices"], shop.files()) == ([], FILES)
    assert (shop.sync()["changes"], shop.asked) == ([], [])


def test_a_second_host_with_the_same_paths_is_not_a_mistake(shop, other_site):
    other_site.routes |= {path: page(f"Alles über {path}") for path in PATHS}
    shop.routes["/list"] = sitemap(under(shop.site.origin) + under(other_site.origin))
    result = shop.sync()
    assert (result["pages"], result["notices"]) == (10, [])


@pytest.mark.parametrize("from_the_start", [True, False])
def test_nonsense_in_place_of_the_pages_hides_no_edit(shop, from_the_start):
    nonsense = sitemap(["/", *under("undefined")[1:]])
    shop.routes["/"] = page(links(*PATHS[1:]))
    shop.routes["/list"] = nonsense if from_the_start else sitemap(PATHS)
    shop.sync()
    shop.routes["/list"] = nonsense
    assert "/undefined/" in assert_an_edit_arrives(shop, status=1)["notices"][0]
    shop.routes["/list"] = sitemap(PATHS)
    assert (shop.sync()["notices"], shop.files()) == ([], FILES)


def test_a_crawl_keeps_unlinked_pages_while_its_sitemap_is_nonsense(shop):
    shop.address = shop.site.url
    shop.routes |= {"/robots.txt": Reply(b"Sitemap: /list", "text/plain"), "/list": sitemap(PATHS)}
    shop.sync()
    shop.routes["/list"] = sitemap(["null"] * 5)
    assert_an_edit_arrives(shop)


def test_real_new_addresses_are_not_nonsense(shop):
    shop.routes["/list"] = sitemap(PATHS)
    shop.sync()
    shop.routes |= {f"/new{path}": page(f"New: {path[1:-5]}") for path in PATHS}
    shop.routes["/list"] = sitemap(under("/new"))
    assert shop.sync(status=1)["notices"] == []
    shop.run("accept")
    assert "pumps.html" not in shop.files()


def test_a_listing_with_the_wrong_scheme_is_copied_by_the_one_that_answers(shop):
    shop.routes["/list"] = sitemap(under(f"https://{shop.site.host}"))
    shop.sync()
    assert shop.files() == FILES


def test_http_entries_of_an_https_sitemap_mean_https(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    with LoopbackSite(certificate=authority.issue_cert("127.0.0.1")) as site:
        site.routes["/map"] = sitemap(under(f"http://{site.host}"))
        with Client(tmp_path, Monitor(), site_url=site.url) as client:
            assert discover(client, site.url + "map", Monitor()).scope.origin == site.origin


def test_robots_may_name_a_sitemap_on_another_host(shop, other_site):
    other_site.routes["/map"] = sitemap(under(shop.site.origin))
    shop.routes["/robots.txt"] = Reply(f"Sitemap: {other_site.url}map".encode(), "text/plain")
    shop.address = shop.site.url
    shop.sync()
    assert shop.files() == FILES


def test_a_page_that_leaves_a_feed_stays_until_it_is_gone(shop):
    def feed(*paths):
        entries = "".join(
            f'<entry><link href="{path}"/><updated>2026-01-05</updated></entry>' for path in paths
        )
        return Reply(f"<feed>{entries}</feed>".encode(), "application/atom+xml")

    shop.routes["/list"] = feed("/unlinked.html")
    shop.sync()
    assert shop.follow("index.html", "/pumps.html") == "pumps.html"
    shop.routes["/list"] = feed("/pumps.html")
    assert_an_edit_arrives(shop)
    del shop.routes["/unlinked.html"]
    assert changes(shop.sync()) == [("removed", "unlinked.html")]


def test_a_date_with_no_time_is_not_trusted_on_its_own_day(shop):
    shop.routes["/list"] = sitemap(PATHS, time.strftime("%Y-%m-%d", time.gmtime()))
    shop.sync()
    assert_an_edit_arrives(shop)


def test_more_entries_than_a_copy_holds(shop, monkeypatch):
    monkeypatch.setattr("mirror_gui.sync.compare.staleness.MOST_FILES", 3)
    shop.routes["/list"] = castlist(PATHS[1:])
    result = shop.sync(status=1)
    assert (result["pages"], "lists 4 files, and one copy holds 3" in result["notices"][0]) == (3, True)
    assert shop.sync("--exclude", "unlinked")["outcome"] == "done"


def test_a_listing_that_is_too_large_is_not_blamed_on_a_setting(shop):
    shop.routes["/list"] = Reply(headers={"Content-Length": str(65 * 2**20)})
    error = shop.sync(status=3)["error"]
    assert ("limit of 64 MB" in error["headline"], "settings" in error["advice"]) == (True, False)


def test_a_run_that_starts_again_after_lost_content_reads_the_listing_once(shop, data_home):
    shop.routes["/list"] = castlist(PATHS)
    shop.sync()
    shutil.rmtree(next(data_home.glob("sites/*/content")))
    (shop.folder / "hoses.html").unlink()
    shop.sync()
    assert (shop.asked.count("/list"), shop.asked.count("/hoses.html"), shop.files()) == (1, 1, FILES)


def test_a_warning_about_the_listing_follows_the_notices_about_the_copy(shop):
    shop.routes["/list"] = castlist(PATHS)
    shop.sync()
    shop.run("remove")
    shop.routes["/list"] = castlist(under("https://your-domain.test"))
    about_the_copy, about_the_listing = shop.sync()["notices"]
    assert "taken over" in about_the_copy
    assert "your-domain.test" in about_the_listing
