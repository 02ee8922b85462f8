import pytest

from mirror_gui.app import notices, redirects, reports
from mirror_gui.app.notices import outbox
from mirror_gui.app.plans import apply_plan, make_plan
from mirror_gui.errors import UsageError
from mirror_gui.model.plan import Move
from mirror_gui.progress import Monitor
from mirror_gui.sync.compare.castlist import read_castlist
from mirror_gui.sync.compare.sitemap import read_sitemap
from tests.support.published import SiteFolder, mirrored
from tests.support.server import page

FILES = {
    "index.html": '<a href="news/">n</a><a href="a&amp;b é.html">a</a><!--#include file="foot.inc" -->',
    "news/index.html": '<a href="/">home</a><link rel=stylesheet href="../s.css">',
    "a&b é.html": '<a href="news/index.html">n</a>',
    "hop.html": '<meta http-equiv="refresh" content="0; url=news/">',
    "foot.inc": "",
    "s.css": "",
    "p.png": "",
}
ROOT = "https://ours.test/docs/"


@pytest.fixture
def folder(tmp_path):
    return SiteFolder(tmp_path / "www", FILES, ROOT)


def test_the_sitemap_names_each_real_page_by_its_usual_address(folder, tmp_path):
    reports.export_sitemap(folder.app, folder.site, tmp_path / "map.xml", Monitor())
    entries = read_sitemap((tmp_path / "map.xml").read_bytes(), ROOT).entries
    assert {entry.url for entry in entries} == {ROOT, ROOT + "news/", ROOT + "a%26b%20%C3%A9.html"}
    assert all(entry.date for entry in entries)


def test_a_castlist_keeps_a_files_id_through_moves(folder, tmp_path):
    def ids():
        reports.export_castlist(folder.app, folder.site, tmp_path / "cast.xml", Monitor())
        listing = read_castlist((tmp_path / "cast.xml").read_bytes(), ROOT)
        assert ([each.name for each in listing.templates], listing.warnings) == (["foot.inc"], ())
        return {entry.url.removeprefix(ROOT): entry.id for entry in listing.entries}

    before = ids()
    folder.apply(Move("s.css", "t.css"))
    folder.apply(Move("t.css", "u.css"))
    folder.write({"s.css": "p {}"})
    after = ids()
    assert (after["u.css"], after["index.html"]) == (before["s.css"], before["index.html"])
    assert len(set(after.values())) == len(after) == 5


def test_the_shadow_web_has_a_record_for_each_file_and_can_be_imported(folder, tmp_path):
    [link] = notices.add_outside_link(folder.app, folder.site, "https://a.test/", "news/", "ann@a.test")
    web = tmp_path / "shadow"
    assert reports.export_shadow_web(folder.app, folder.site, web, Monitor()).files == len(FILES)
    assert (web / "news/index.html").read_text() == (
        "Link: /a%26b%20%C3%A9.html\nLink: /hop.html\nLink: /index.html\n"
        "HREF: https://a.test/\ne-mail: ann@a.test\n"
    )
    for source in (web, web / "news/index.html"):
        notices.remove_outside_links(folder.app, folder.site, [link.id])
        assert notices.import_outside_links(folder.app, folder.site, source, Monitor()).bad_rows == ()
        [link] = notices.outside_links(folder.app, folder.site)
        assert (link.their_page, link.our_path, link.email) == (
            "https://a.test/",
            "news/index.html",
            "ann@a.test",
        )


@pytest.mark.parametrize("place", ["", "shadow"])
def test_the_shadow_web_never_lands_in_a_site(folder, place):
    with pytest.raises(UsageError, match="among the files"):
        reports.export_shadow_web(folder.app, folder.site, folder.root / place, Monitor(), overwrite=True)
    assert (folder.root / "index.html").read_text("utf-8") == FILES["index.html"]


def test_forwarding_pages_in_the_site_folder_follow_a_later_move(folder):
    def export():
        redirects.export_forwarding_pages(folder.app, folder.site, folder.root, Monitor())
        folder.write({})
        return dict(redirects.site_redirects(folder.app, folder.site).rules)

    folder.apply(Move("news", "press"))
    assert export()["/docs/news/"] == "/docs/press/"
    folder.apply(Move("press", "media"))
    rules = export()
    assert rules["/docs/news/"] == rules["/docs/press/"] == "/docs/media/"
    assert 'href="../media/index.html"' in (folder.root / "news/index.html").read_text()


def test_a_move_in_a_copy_is_told_in_the_live_sites_addresses(site, cli, tmp_path):
    site.routes["/"] = page('<a href="/a/rates">r</a><a href="/a/list.php?p=2">l</a><a href="/a/">a</a>')
    site.routes |= {path: page(path) for path in ("/a/rates", "/a/list.php?p=2", "/a/")}
    app, copy = mirrored(cli, site.url, tmp_path / "copy")
    notices.add_outside_link(app, copy, "https://a.test/", site.url + "a/rates", "ann@a.test")
    apply_plan(app, copy, make_plan(app, copy, [Move("a", "b")], Monitor()), Monitor())
    assert dict(redirects.site_redirects(app, copy).rules) == {
        "/a": "/b/",
        "/a/": "/b/",
        "/a/index.html": "/b/index.html",
        "/a/list.php": "/b/list.php",
        "/a/rates": "/b/rates",
    }
    [letter] = outbox(app, copy)
    assert f"New address: {site.url}b/rates\n" in letter.text
    assert "made in your copy" in letter.caution
