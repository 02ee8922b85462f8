import time
import unicodedata
from urllib.parse import quote

import pytest
import trustme

from mirror_gui.sync import problems as sync_problems
from mirror_gui.sync.crawl import node_updates, traps
from mirror_gui.sync.fix import rewrite
from tests.support.mirror import changes, dead_links, links, pdf, problems
from tests.support.processes import force_processes
from tests.support.server import LoopbackSite, Reply, css, page, png, redirect


def test_copy_works_in_a_browser_with_no_network(mirror, other_site, offline_tab):
    other_site.routes |= {"/s.css": css("p{color:red;background:url(/bg.png)}"), "/bg.png": png(5)}
    head = f'<link rel="stylesheet" href="{other_site.url}s.css" crossorigin>'
    mirror.routes |= {
        "/": page('<p>home</p><img src="/logo"><a href="/docs/?p=1#end">on</a>', head),
        "/logo": png(7),
        "/docs/?p=1": page(f'<p id="end">arrived</p><a href="{mirror.site.url}">back</a>', head),
    }
    mirror.sync()
    moved = mirror.folder.rename(mirror.folder.with_name("moved élsewhere"))
    tab = offline_tab.open(moved / "index.html")
    assert tab.evaluate("document.images[0].naturalWidth") == 7
    tab.click("a")
    tab.wait_for_url("**#end")
    assert tab.evaluate("getComputedStyle(document.querySelector('p')).color") == "rgb(255, 0, 0)"
    tab.click("a")
    tab.wait_for_url("**/index.html")
    assert (tab.inner_text("p"), offline_tab.blocked, offline_tab.missing) == ("home", [], [])


def test_only_links_change(mirror):
    body = b"<!doctype html>\r\n<meta charset=utf-8><svg viewBox='0 0 4 4'/>"
    body += b"<pre>&lt;b&gt;</pre><P><a href=%s>x</a>"
    mirror.routes |= {"/": Reply(body % b"/x.html"), "/x.html": page("x")}
    mirror.sync()
    assert (mirror.folder / "index.html").read_bytes() == body % b"x.html"


def test_pages_stay_in_the_section_while_files_come_from_anywhere(mirror, other_site):
    other_site.routes |= {"/paper.pdf": pdf("paper"), "/blob": pdf("blob"), "/": page("partner")}
    elsewhere = ["/shop/", "/files/a.pdf", "/download?id=1", other_site.url, other_site.url + "paper.pdf"]
    mirror.address += "docs"
    mirror.routes |= {
        "/docs": redirect("/docs/en/"),
        "/docs/en/": page(links("/docs/fr/", *elsewhere) + f'<iframe src="{other_site.url}video"></iframe>'),
        "/docs/fr/": page("fr"),
        "/files/a.pdf": pdf("a"),
        "/download?id=1": redirect(other_site.url + "blob", 302),
    }
    mirror.sync()
    assert "/shop/" not in mirror.asked
    assert sorted(seen.path for seen in other_site.requests) == ["/blob", "/paper.pdf", "/robots.txt"]
    assert mirror.follow("docs/en/index.html", "/shop/") == mirror.site.url + "shop/"
    assert mirror.text(mirror.follow("docs/en/index.html", "/download?id=1")).endswith("blob")
    assert {"docs/fr/index.html", "files/a.pdf"} < set(mirror.files())
    assert dead_links(mirror.folder) == []


def test_whole_site_from_a_deep_address(mirror):
    mirror.address += "docs/a.html"
    mirror.routes |= {"/": page(links("/shop/")), "/shop/": page("shop"), "/docs/a.html": page("unlinked")}
    mirror.sync("--whole-site")
    assert mirror.files() == ["docs/a.html", "index.html", "shop/index.html"]
    assert mirror.sync()["changes"] == []


def test_change_below_an_unchanged_page_arrives_and_nothing_else_is_downloaded(mirror):
    mirror.routes |= {"/": page(links("hub", "index.html")), "/hub": page(links("kid")), "/kid": page("one")}
    mirror.routes["/index.html"] = mirror.routes["/"]
    mirror.sync()
    assert mirror.files() == ["hub.html", "index.html", "kid.html"]
    mirror.routes["/kid"] = page("two")
    assert changes(mirror.sync()) == [("stale", "kid.html")]
    assert set(mirror.downloaded) == {"/kid"}


def test_dead_link_turns_local_once_its_page_exists(mirror):
    mirror.routes["/"] = page(links("/late#part"))
    assert problems(mirror.sync()) == {("site", "not-found"): ["/late"]}
    assert mirror.follow("index.html", "/late#part") == mirror.site.url + "late#part"
    mirror.routes["/late"] = page("late")
    mirror.sync()
    assert (mirror.downloaded, 'href="late.html#part"' in mirror.text("index.html")) == (["/late"], True)


def test_redirects_reach_one_file_and_keep_their_fragment(mirror):
    mirror.routes |= {
        "/": page(links("/old", "/guide", "/docs/guide/#q2")),
        "/old": redirect("/guide#q3", 302),
        "/guide": redirect("/docs/guide/"),
        "/docs/guide/": page('<img src="fig.png">'),
        "/docs/guide/fig.png": png(),
    }
    mirror.sync()
    assert mirror.files() == ["docs/guide/fig.png", "docs/guide/index.html", "index.html"]
    for fragment in ("#q3", "", "#q2"):
        assert f'href="docs/guide/index.html{fragment}"' in mirror.text("index.html")
    assert mirror.asked.count("/docs/guide/") == 1


def test_redirect_to_another_spelling_of_the_site(mirror, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with LoopbackSite(certificate=authority.issue_cert("127.0.0.1")) as secure:
        mirror.routes["/"] = redirect(secure.url)
        secure.routes |= {"/": page(links(mirror.site.url + "a", "/x")), "/a": page("a")}
        secure.routes |= {"/x": redirect("/y"), "/y": redirect("/x")}
        for _ in range(2):
            assert list(problems(mirror.sync()).items()) == [(("site", "redirect-loop"), ["/x"])]
            assert mirror.files() == ["a.html", "index.html"]


@pytest.mark.parametrize("detour", ["/in", "/gate"])
def test_redirect_that_only_sets_a_cookie_is_no_loop(mirror, detour):
    def inside(seen):
        return page("inside") if seen.headers["Cookie"] else redirect(detour, 302, **{"Set-Cookie": "ok=1"})

    mirror.routes |= {"/": page(links("/in")), "/in": inside, "/gate": redirect("/in", 302)}
    for _ in range(2):
        assert mirror.sync()["problems"] == []
        assert "inside" in mirror.text("in.html")


def test_endless_redirects_end(mirror):
    mirror.routes |= {"/": page(links("/r0"))} | {f"/r{n}": redirect(f"/r{n + 1}") for n in range(99)}
    assert list(problems(mirror.sync())) == [("site", "redirect-loop")]
    assert len(mirror.asked) < 30


class Everything(dict):
    def __init__(self, answer):
        super().__init__()
        self.answer = answer

    def get(self, path):
        return super().get(path) or self.answer(path)


def test_endless_addresses_are_cut_off_and_named(mirror):
    def answer(path):
        if path.startswith("/cal?m="):
            month = int(path.partition("=")[2])
            status = 404 if month > 9999 else 200
            return page(f"Fair{month} in Hall{month}" + links(f"/cal?m={month + 1}"), status=status)
        return page(path + links("more/"))

    mirror.site.routes = Everything(answer)
    mirror.site.routes |= {
        "/": page(links("more/", "/cal?m=1") + '<img src="/img/img/a.png">'),
        "/img/img/a.png": png(),
    }
    (problem,) = mirror.sync()["problems"]
    assert {item["detail"] for item in problem["items"]} == {"/cal?m=*", "…/more/more/…"}
    assert "img/img/a.png" in mirror.files()
    assert len(mirror.files()) < 80
    assert mirror.sync()["changes"] == []


def test_server_that_answers_everything_with_one_page_is_cut_off_early(mirror):
    mirror.site.routes = Everything(lambda _: page(links(*(f"{name}/" for name in "abcdefgh"))))
    assert list(problems(mirror.sync())) == [("left-out", "endless")]
    assert len(mirror.asked) < 15


def test_long_run_of_numbered_pages_is_copied_whole(mirror):
    mirror.routes |= {"/": page(links("/page/1"))} | {
        f"/page/{n}": page(links(min(n + 1, 150))) for n in range(1, 151)
    }
    assert mirror.sync()["pages"] == 151


def test_too_many_files_is_said_and_not_called_up_to_date(mirror, monkeypatch):
    monkeypatch.setattr(traps, "MOST_FILES", 3)
    mirror.routes |= {"/": page(links(*"abcde"))} | {f"/{name}": page(name) for name in "abcde"}
    assert problems(mirror.sync(status=1)) == {("copy", "too-many"): ["/d", "/e"]}


def test_page_too_large_to_scan_is_saved_and_named(mirror, monkeypatch):
    for module in (rewrite, sync_problems, node_updates):
        monkeypatch.setattr(module, "LARGEST_SCANNED_BYTES", 1000)
    mirror.routes |= {"/": page(links("big")), "/big": page(links("kid")), "/kid": page("kid")}
    mirror.sync()
    mirror.routes["/big"] = page("x" * 2000)
    assert problems(mirror.sync()) == {("left-out", "too-large-to-scan"): ["/big"]}
    assert mirror.files() == ["big.html", "index.html", "kid.html"]


def test_unparsable_link_is_reported_and_the_rest_is_copied(mirror):
    mirror.routes |= {"/": page(links("http://[your-site]/", "ok.html")), "/ok.html": page("ok")}
    for _ in range(2):
        (problem,) = mirror.sync()["problems"]
        assert (problem["cause"], problem["items"][0]["detail"]) == ("unparsable-link", "http://[your-site]/")
    assert "ok.html" in mirror.files()


def test_sitemap_in_robots_only_adds_addresses(mirror):
    urls = f"<urlset><url><loc>{mirror.site.url}orphan</loc><lastmod>2026-01-01</lastmod></url></urlset>"
    mirror.routes |= {"/": page("home"), "/orphan": page("one"), "/map.xml": Reply(urls.encode(), "text/xml")}
    mirror.routes["/robots.txt"] = Reply(f"Sitemap: {mirror.site.url}map.xml".encode(), "text/plain")
    mirror.sync()
    mirror.routes |= {"/orphan": page("two"), "/map.xml": page("oops", status=500)}
    mirror.sync()
    assert "two" in mirror.text("orphan.html")


@pytest.mark.parametrize(
    "addresses",
    [
        ["/team", "/team/roles", "/data.json", "/data.json/schema"],
        ["/wiki/Ram", "/wiki/RAM", "/Img/a.html", "/img/a.html", "/caf%C3%A9.html", "/cafe%CC%81.html"],
        ["/view.php?id=1", "/view.php?id=2", "/Help:Index", "/Help_Index", "/aux.html", "/a.html", "/a"],
        ["/..%2F..%2Fout.html", "/%2E%2E%5Cout.html", "/.site-mirror.json", "/index.html", "/_external/x"],
        [f"/{quote('語' * 100)}{number}.html" for number in (1, 2)],
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_awkward_addresses_keep_their_own_files_as_they_arrive_one_by_one(mirror, addresses, order):
    names = {}
    for address in addresses[::order]:
        mirror.routes |= {address: page(f"[{address}]"), "/": page(links(*names, address))}
        mirror.sync()
        names[address] = mirror.follow("index.html", address)
        assert names == {each: mirror.follow("index.html", each) for each in names}
    assert all(f"[{address}]" in mirror.text(name) for address, name in names.items())
    assert (
        len({unicodedata.normalize("NFC", name).casefold() for name in mirror.files()}) == len(addresses) + 1
    )
    assert [each.name for each in mirror.folder.parent.iterdir()] == ["copy"]


def test_names_do_not_depend_on_which_reply_comes_first(mirror):
    def slow(words):
        return lambda _: time.sleep(0.1) or page(words)

    copies = []
    for late, early in (("/Ram", "/RAM"), ("/RAM", "/Ram")):
        mirror.folder = mirror.folder.with_name(f"copy{len(copies)}")
        mirror.routes |= {"/": page(links("/Ram", "/RAM")), late: slow(late), early: page(early)}
        mirror.sync()
        copies.append(mirror.contents())
    assert copies[0] == copies[1]


def test_download_named_by_its_header_stays_inside_the_copy(mirror):
    header = {"Content-Disposition": 'attachment; filename="../../evil.pdf"'}
    mirror.routes |= {
        "/": page(links("/get?id=4")),
        "/get?id=4": Reply(b"%PDF-", "application/octet-stream", headers=header),
    }
    mirror.sync()
    assert mirror.follow("index.html", "/get?id=4").endswith(".pdf")
    assert (len(mirror.files()), len(list(mirror.folder.parent.iterdir()))) == (2, 1)


def test_file_that_changes_type_changes_name(mirror):
    mirror.routes |= {
        "/": page(links("/report", "a", "b")),
        "/report": page("soon"),
        "/a": page("a"),
        "/b": page("b"),
    }
    mirror.sync()
    mirror.routes["/report"] = pdf("now")
    mirror.sync()
    assert mirror.follow("index.html", "/report") == "report.pdf"
    assert "report.html" not in mirror.files()


def test_changed_sprite_reaches_the_pages_that_inline_it(mirror):
    mirror.routes["/"] = page('<svg><use href="/icons.svg#star"/></svg>')
    for width in (24, 48):
        sprite = f'<svg><symbol id="star"><rect width="{width}"/></symbol></svg>'
        mirror.routes["/icons.svg"] = Reply(sprite.encode(), "image/svg+xml")
        mirror.sync()
        assert f'width="{width}"' in mirror.text("index.html")


def test_large_first_copy_is_fixed_in_other_processes_with_the_same_result(mirror, monkeypatch):
    mirror.routes |= {f"/p{n}": page(links(f"/p{n + 1}", "/old", "/logo", "/gone")) for n in range(8)}
    mirror.routes |= {"/": page(links("/p0")), "/old": redirect("/p3"), "/logo": png()}
    mirror.sync()
    expected = mirror.contents()
    started = force_processes(monkeypatch)
    mirror.folder = mirror.folder.with_name("second")
    mirror.sync()
    assert (mirror.contents(), dead_links(mirror.folder)) == (expected, [])
    assert started


def test_a_first_copy_of_many_batches_mends_links_that_turn_out_dead(mirror, monkeypatch):
    pages = [f"/p{n}.html" for n in range(200)]
    for number, path in enumerate(pages):
        mirror.routes[path] = page(
            links(f"/gone{number % 7}.html", f"/gone{number % 5}.html", pages[number - 1])
        )
    mirror.routes["/"] = page(links(*pages))
    started = force_processes(monkeypatch)
    assert mirror.sync()["pages"] == 201
    assert started
    assert dead_links(mirror.folder) == []
    assert mirror.follow("p6.html", "/gone6.html") == mirror.site.url + "gone6.html"
    assert len(mirror.downloaded) == 202  # the start page also told what the address is


def test_an_outside_address_is_saved_once_a_later_page_shows_it(mirror, other_site):
    other_site.routes["/chart"] = png()
    chart = other_site.url + "chart"
    mirror.routes |= {"/": page(links(chart, "/a.html")), "/a.html": page(f'<img src="{chart}">')}
    assert mirror.sync()["files"] == 3
    assert mirror.follow("index.html", chart).startswith("_external/")
    assert dead_links(mirror.folder) == []


def test_the_first_pages_of_a_folder_do_not_wait_for_all_of_another(mirror):
    many = [f"/many/{first}{second}" for first in "abcdef" for second in "abcdefghij"]
    mirror.routes |= {path: page(path) for path in [*many, "/few/a"]}
    mirror.routes[many[0]] = lambda _: time.sleep(0.5) or page("The others are queued by now")
    mirror.routes["/"] = page(links(*many, "/few/a"))
    mirror.sync("--connections", "1")
    asked = [seen.path for seen in mirror.site.requests]
    assert asked.index(many[9]) < asked.index("/few/a") < asked.index(many[-1])
