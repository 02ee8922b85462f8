import base64

import pytest

from tests.support.mirror import links, pdf, problems
from tests.support.server import Reply, page, png


@pytest.fixture
def shop(mirror):
    mirror.routes |= {
        "/": page(links("/news/", "/shop/", "/help/") + '<img src="/logo.png">'),
        "/news/": page(links("/news/2025/", "/big.pdf")),
        "/news/2025/": page(links("/archive")),
        "/archive": page("archive"),
        "/shop/": page("shop"),
        "/help/": page("help"),
        "/logo.png": png(),
        "/big.pdf": pdf("x" * 5000),
    }
    return mirror


EVERYTHING = {"archive.html", "big.pdf", "help/index.html", "index.html", "logo.png"}
EVERYTHING |= {"news/2025/index.html", "news/index.html", "shop/index.html"}
RULES = [
    (["--exclude", "/NEWS/20*"], {"news/2025/index.html", "archive.html"}),
    (["--include", "/news/", "--include", "/help/"], {"shop/index.html", "archive.html"}),
    (["--max-depth", "1"], {"news/2025/index.html", "archive.html"}),
    (["--exclude", "*.pdf"], {"big.pdf"}),
    (["--max-file-size", "2KB"], {"big.pdf"}),
]


@pytest.mark.parametrize(("options", "skipped"), RULES)
def test_rules_given_when_adding_are_the_sites_settings(shop, options, skipped):
    shop.sync(*options)
    shop.sync()
    assert set(shop.files()) == EVERYTHING - skipped


@pytest.mark.parametrize(("options", "skipped"), RULES)
def test_preview_names_what_the_next_sync_takes_out(shop, options, skipped):
    shop.sync()
    preview = shop.run("set", *options, "--preview")
    assert {*preview["pages"], *preview["other_files"]} == skipped
    assert shop.sync()["changes"] == []
    shop.run("set", *options)
    shop.sync()
    assert set(shop.files()) == EVERYTHING - skipped


def test_depth_is_the_shortest_way_to_a_page(mirror):
    mirror.routes |= {"/": page(links("a", "slow")), "/a": page(links("b")), "/b": page(links("c"))}
    mirror.routes |= {
        "/slow": page(links("c")),
        "/c": page(links("d")),
        "/d": page(links("e")),
        "/e": page("e"),
    }
    mirror.sync("--max-depth", "3")
    assert "d.html" in mirror.files()
    assert "e.html" not in mirror.files()


def test_ignored_parameters_give_one_file_for_one_page(mirror):
    spellings = ["/p?id=1&utm_source=a", "/p?sid=77&id=1", "/p?id=1", "/p?id=1&ref=x"]
    mirror.routes |= {"/": page(links(*spellings, "/p?id=2")), "/p?id=2": page("two")}
    mirror.routes |= {address: page("one") for address in spellings}
    assert mirror.sync("--ignore-parameter", "ref")["pages"] == 3
    assert len({mirror.follow("index.html", address) for address in spellings}) == 1


def test_this_host_only_contacts_no_other(mirror, other_site):
    other_site.routes["/i.png"] = png()
    mirror.routes["/"] = page(f'<img src="//{other_site.host}/i.png">')
    assert problems(mirror.sync("--this-host-only")) == {("left-out", "other-host"): ["/i.png"]}
    assert other_site.connections == 0
    assert f'src="{other_site.url}i.png"' in mirror.text("index.html")
    mirror.run("set", "--no-this-host-only")
    mirror.sync()
    assert 'src="_external/' in mirror.text("index.html")


def test_dead_third_party_is_only_reported(mirror, other_site):
    other_site.stop()
    mirror.routes["/"] = page(f'<img src="{other_site.url}i.png">')
    assert problems(mirror.sync()) == {("site", "connection-refused"): ["/i.png"]}


def test_links_that_do_something_or_serve_programs_are_not_followed(mirror):
    actions = ["/logout", "/account/sign-out/", "/wp-login.php?action=logout", "/?add-to-cart=4", "/LogOff"]
    machines = ["/wp-json/wp/v2/pages", "/xmlrpc.php?rsd", "/post/?replytocom=7"]
    pages = ["/how-to-logout.html", "/feedback/"]
    mirror.routes |= {"/": page(links(*actions, *machines, *pages))} | {path: page(path) for path in pages}
    assert {cause for _, cause in problems(mirror.sync())} == {"action", "machine", "replies"}
    assert set(mirror.asked) == {"/", *pages}


def test_robots_and_nofollow_are_obeyed_until_the_owner_says_otherwise(shop):
    shop.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /news/", "text/plain")
    shop.routes["/help/"] = page('<a rel="nofollow" href="/faq">faq</a>')
    shop.routes["/shop/"] = page(links("/basket"), headers={"X-Robots-Tag": "nofollow"})
    shop.routes |= {"/faq": page("faq"), "/basket": page("basket")}
    result = shop.sync()
    assert problems(result) == {
        ("left-out", "nofollow"): ["/basket", "/faq"],
        ("left-out", "robots"): ["/news/"],
    }
    assert {problem["remedy"] for problem in result["problems"]} == {"ignore-robots"}
    shop.sync("--ignore-robots")
    assert set(shop.files()) == EVERYTHING | {"faq.html", "basket.html"}


def test_site_that_robots_shuts_wholly_offers_the_owners_switch(shop):
    shop.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /", "text/plain")
    error = shop.sync(status=3)["error"]
    assert ("robots.txt" in error["headline"], error["remedy"]) == (True, "ignore-robots")
    assert not shop.folder.exists()


def test_password_goes_to_its_host_alone_and_into_no_copy_or_log(mirror, other_site, data_home, monkeypatch):
    accepted = {"Basic " + base64.b64encode(b"ann:s3cret-word").decode()}

    def guarded(reply):
        refusal = page("no", status=401, headers={"WWW-Authenticate": 'Basic realm="staff"'})
        return lambda seen: reply if seen.headers["Authorization"] in accepted else refusal

    other_site.routes["/i.png"] = png()
    mirror.routes |= {
        "/": guarded(page(links("a", "gone") + f'<img src="{other_site.url}i.png">')),
        "/a": guarded(page("a")),
    }
    assert mirror.sync(status=3)["error"]["remedy"] == "sign-in"
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "s3cret-word")
    assert "private file" in mirror.sync("--user", "ann")["notices"][0]
    monkeypatch.delenv("MIRROR_GUI_PASSWORD")
    assert mirror.sync()["pages"] == 2
    assert not any(seen.headers["Authorization"] for seen in other_site.requests)
    files = [file for folder in (mirror.folder, data_home) for file in folder.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"s3cret-word" in file.read_bytes()] == ["secrets.json"]
    before = mirror.stamps()
    accepted.clear()
    assert (mirror.sync(status=3)["error"]["remedy"], mirror.stamps()) == ("sign-in", before)


def test_token_in_the_castlists_address_stays_out_of_the_copy(mirror):
    mirror.use_castlist(index="home")
    mirror.routes["/castlist.xml?token=hush"] = mirror.routes["/castlist.xml"]
    mirror.address += "?token=hush"
    mirror.sync()
    assert "hush" not in mirror.text(".site-mirror.json")
