import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from mirror_gui.model.exports import Server
from mirror_gui.moves.redirects.folders import by_folder
from mirror_gui.moves.redirects.pages import forwarding_pages
from mirror_gui.moves.redirects.rules import redirects_for
from mirror_gui.moves.redirects.servers import rules_file
from tests.support.published import public_site


def redirects(moves, *others, address="https://ours.test/"):
    return redirects_for(
        moves.items(), public_site(*moves.values(), *others, address=address), lambda _: False
    )


def test_an_index_page_brings_its_folder_addresses_below_the_prefix():
    found = redirects({"a/Default.htm": "b/Default.htm"}, address="https://ours.test/my%20docs")
    assert dict(found.rules) == {
        "/my docs/a": "/my docs/b/",
        "/my docs/a/": "/my docs/b/",
        "/my docs/a/Default.htm": "/my docs/b/Default.htm",
    }


def test_a_folder_that_still_has_an_index_page_keeps_its_address():
    assert dict(redirects({"a/index.htm": "a/index.html"}).rules) == {"/a/index.htm": "/a/index.html"}
    assert dict(redirects({"index.html": "home.html"}).rules) == {
        "/": "/home.html",
        "/index.html": "/home.html",
    }


def test_no_rule_from_a_path_in_use_or_to_one_that_is_gone():
    moves = [("back.html", "b.html"), ("c.html", "gone.html")]
    found = redirects_for(moves, public_site("back.html", "b.html"), lambda _: False)
    assert found.rules == ()
    assert [path for path, _ in found.left_out] == ["back.html", "c.html"]


PATHS = st.sampled_from(
    [f"{a}{b}" for a in ("", "a/", "A/", "a/b/") for b in ("index.html", "index.htm", "x", "b")]
)


@given(st.dictionaries(PATHS, PATHS), st.sets(PATHS))
def test_no_rule_leads_to_another(moves, files):
    rules = dict(redirects_for(moves.items(), public_site(*files), lambda _: False).rules)
    assert rules.keys().isdisjoint(rules.values())
    assert rules.keys().isdisjoint(f"/{file}" for file in files)


def test_netlify_rules_hold_no_space_placeholder_or_splat():
    data = rules_file(Server.NETLIFY, redirects({"a b/:x*.html": "é#.html"})).data
    assert data.decode().splitlines()[2:] == [
        "/a%20b/%3Ax%2A /%C3%A9%23 301",
        "/a%20b/%3Ax%2A.html /%C3%A9%23.html 301",
    ]


def test_no_rule_takes_the_bare_address_of_a_page_that_cloudflare_serves():
    data = rules_file(Server.NETLIFY, redirects({"team/index.html": "team.html"})).data
    assert [line.split()[0] for line in data.decode().splitlines()[2:]] == ["/team/", "/team/index.html"]


MANY = {f"shop/items/product-{number}.html": f"store/items/product-{number}.html" for number in range(3500)}


def test_a_large_folder_gets_one_rule_after_its_exceptions():
    found = redirects(MANY | {"shop/items/terms.pdf": "terms.pdf"})
    assert rules_file(Server.NETLIFY, found).data.decode().splitlines()[2:] == [
        "/shop/items/terms.pdf /terms.pdf 301",
        "/shop/* /store/:splat 301",
    ]
    config = etree.fromstring(rules_file(Server.IIS, found).data)
    assert config.xpath("//rewriteMap/add/@key") == ["/shop/items/terms.pdf"]
    assert config.xpath("//rule[2]//@pattern | //rule[2]/action/@url") == ["^/shop/(.*)", "/store/{C:1}"]


def test_a_folder_that_is_still_in_use_gets_none_and_what_does_not_fit_is_named():
    found = redirects(MANY, "Shop/Items/upload.pdf")
    netlify, iis = rules_file(Server.NETLIFY, found), rules_file(Server.IIS, found)
    assert (netlify.folders, netlify.rules, len(netlify.left_out)) == ((), 2000, 5000)
    assert (iis.folders, iis.rules + len(iis.left_out)) == ((), 3500)
    assert 195_000 < len(iis.data) <= 200_000


@given(st.dictionaries(PATHS, PATHS), st.sets(PATHS))
def test_rules_for_folders_lead_where_those_for_files_did_and_hide_no_file(moves, others):
    found = redirects(moves, *others)
    files, folders = by_folder(found.rules, found.in_use, 100)

    def follow(path):
        below = (new + path.removeprefix(old) for old, new in folders if path.startswith(old))
        return dict(files).get(path) or next(below, None)

    assert [follow(rule.old) for rule in found.rules] == [rule.new for rule in found.rules]
    assert not any(map(follow, found.in_use))


def test_iis_gets_a_map_without_renames_that_change_only_letter_case():
    written = rules_file(Server.IIS, redirects({'a&"<.html': "b {1}.html", "Photo.png": "photo.png"}))
    entries = etree.fromstring(written.data).iterfind(".//rewriteMap/add")
    assert [dict(entry.attrib) for entry in entries] == [{"key": '/a&"<.html', "value": "/b%20%7B1%7D.html"}]
    assert [path for path, _ in written.left_out] == ["/Photo.png"]


@pytest.mark.parametrize("moves", [{"a.pdf": "b.pdf"}, {"A.html": "a.html"}, {"a/b.html": "a"}])
def test_no_forwarding_page_where_it_would_not_work_or_would_do_harm(moves):
    pages, left_out = forwarding_pages(redirects(moves), public_site(*moves.values()))
    assert (pages, [path for path, _ in left_out]) == ({}, list(moves))


def test_a_forwarding_page_takes_a_browser_on_with_query_and_fragment(tmp_path, offline_tab):
    new = "new/it's & 100%é.html"
    moves = {"old/deep/page.html": new}
    pages, _ = forwarding_pages(redirects(moves), public_site(new))
    for path, data in {**pages, new: b"<title>Arrived</title>"}.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_bytes(data)
    page = offline_tab.open(tmp_path / new)
    page.goto((tmp_path / "old/deep/page.html").as_uri() + "?a=1#part", wait_until="commit")
    page.wait_for_url("**/new/*")
    assert (page.title(), page.url.rpartition(".html")[2]) == ("Arrived", "?a=1#part")
