"""A run that only rewords pages skips the rest of the site. It must end where the full way does."""

import random

import pytest

from mirror_gui.app.app import App
from mirror_gui.sync import update
from tests.support.mirror import Mirror, changes, dead_links, links, pdf
from tests.support.server import Reply, css, page, png, redirect, script


@pytest.fixture
def full_runs(monkeypatch):
    """Grows by one for each run that goes through the whole site."""
    runs, propose = [], update.propose
    monkeypatch.setattr(update, "propose", lambda *given: runs.append(1) or propose(*given))
    return runs


def test_rewording_and_links_between_listed_pages_skip_the_rest(mirror, full_runs):
    mirror.use_castlist(index=links("/a.html") + "<img src=/i.png>", a="old", b="b")
    mirror.routes["/i.png"] = png()
    mirror.sync()
    mirror.put("index", "new" + links("/b.html") + "<img src=/i.png>")
    mirror.routes["/i.png"] = png(2)
    assert changes(mirror.sync()) == [("stale", "i.png"), ("stale", "index.html")]
    assert mirror.follow("index.html", "/b.html") == "b.html"
    assert len(full_runs) == 1
    mirror.sync()
    assert mirror.asked == ["/castlist.xml"]


def test_a_new_date_in_a_sitemap_skips_the_rest_too(mirror, full_runs):
    def publish(words, day):
        dates = {"/": 1, "/a.html": day}
        entries = "".join(
            f"<url><loc>{mirror.site.origin}{path}</loc><lastmod>2026-02-0{date}</lastmod></url>"
            for path, date in dates.items()
        )
        mirror.routes["/sitemap.xml"] = Reply(f"<urlset>{entries}</urlset>".encode(), "text/xml")
        mirror.routes |= {"/": page(links("/a.html")), "/a.html": page(words + links("/"))}

    mirror.address += "sitemap.xml"
    publish("old", 1)
    mirror.sync()
    publish("new", 2)
    assert changes(mirror.sync()) == [("stale", "a.html")]
    assert (mirror.downloaded, len(full_runs)) == (["/a.html"], 1)
    assert ("new" in mirror.text("a.html"), mirror.follow("a.html", "/")) == (True, "index.html")


def test_losing_the_last_link_to_a_file_goes_the_full_way(mirror, full_runs):
    mirror.use_castlist(index=links("/prices.pdf"), a="a")
    mirror.routes["/prices.pdf"] = pdf("prices")
    mirror.sync()
    mirror.put("index", "No prices")
    assert changes(mirror.sync()) == [("removed", "prices.pdf"), ("stale", "index.html")]
    assert len(full_runs) == 2


def test_an_unchanged_crawl_asks_about_every_file_and_works_nothing_out(mirror, full_runs):
    mirror.routes.update({"/": page(links("/a.html")), "/a.html": page(links("/old")), "/b.html": page("b")})
    mirror.routes["/old"] = redirect("/b.html")
    mirror.sync()
    assert changes(mirror.sync()) == []
    assert mirror.asked == ["/", "/a.html", "/b.html", "/old"]
    assert len(full_runs) == 1


def test_a_new_template_reaches_what_only_an_unchanged_file_leads_to(mirror):
    mirror.use_castlist(index="Start")
    mirror.touch("plan", "/plan.svg")
    plan = b'<svg xmlns="http://www.w3.org/2000/svg"><a href="/room.html"><text>Room</text></a></svg>'
    mirror.routes |= {"/plan.svg": Reply(plan, "image/svg+xml"), "/room.html": page("Old look")}
    mirror.sync()
    mirror.routes |= {"/index.html": page("New look"), "/room.html": page("New look")}
    mirror.template_date = "2026-03-01 00:00:00.0"
    mirror.sync()
    assert "New look" in mirror.text("room.html")


def test_an_edited_page_has_a_file_checked_that_another_page_brought_into_the_copy(mirror):
    unfollowed = '<a rel="nofollow" href="/prices.pdf">Prices</a>'
    mirror.use_castlist(index="old" + unfollowed, a=links("/prices.pdf"))
    mirror.routes["/prices.pdf"] = pdf("old")
    mirror.sync()
    mirror.put("index", "new" + unfollowed)
    mirror.routes["/prices.pdf"] = pdf("new")
    assert changes(mirror.sync()) == [("stale", "index.html"), ("stale", "prices.pdf")]


class ChangingSite:
    LISTED = ("index", "a", "b", "c", "d", "e")
    PIECES = (
        *(links(f"/{name}.html") for name in (*LISTED, "unlisted", "nowhere")),
        *(links(path) for path in ("/", "/old", "/f/", "/f/index.html", "/x.pdf", "https://outside.test/")),
        "<img src=/i.png>",
        "<img src=/i.png?ver=2>",
        "<link rel=stylesheet href=/s.css>",
        '<svg><use href="/sprite.svg#a"/></svg>',
        "<script src=/app.js></script>",
    )

    def __init__(self, mirror, chance):
        self._mirror, self._chance, self._routes = mirror, chance, mirror.routes
        self._pieces = {name: chance.sample(self.PIECES, 6) for name in self.LISTED}
        mirror.use_castlist()
        for name in self.LISTED:
            self._reword(name)
        self._routes.update({"/old": redirect("/a.html"), "/one.json": script("1"), "/two.json": script("2")})
        for path in (paths := list(self._files())):
            self._routes[path] = self._files()[path]
        self._paths = paths

    def change(self):
        chance, name = self._chance, self._chance.choice(self.LISTED)
        kind, path = chance.random(), chance.choice(self._paths)
        if kind < 0.3:
            self._pieces[name][chance.randrange(6)] = chance.choice(self.PIECES)
        elif kind < 0.7:
            self._routes[path] = self._files()[path]
        elif kind < 0.8:
            self._routes[path] = chance.choice([page("Gone", status=404), redirect("/b.html")])
        elif kind < 0.85:
            self._mirror.touch(name)
            return
        self._reword(name)

    def _reword(self, name):
        self._mirror.put(name, f"{self._chance.random()}{''.join(self._pieces[name])}")

    def _files(self):
        """Few variants, so that addresses of one family come to share a file, and part again."""
        one = self._chance.randint(1, 2)
        sprite = f'<svg xmlns="http://www.w3.org/2000/svg"><symbol id="a"><text>{one}</text></symbol></svg>'
        return {
            "/i.png": png(one),
            "/i.png?ver=2": png(one),
            "/f/": page(f"Folder {one}"),
            "/f/index.html": page(f"Folder {one}"),
            "/x.pdf": pdf(str(one)),
            "/unlisted.html": page(f"{one}" + links("/x.pdf")),
            "/s.css": css("a { background: url(/i.png) }" if one == 1 else "a { color: red }"),
            "/sprite.svg": Reply(sprite.encode(), "image/svg+xml"),
            "/app.js": script(f'fetch("/{"one" if one == 1 else "two"}.json")'),
        }


def catalog_of(mirror):
    app = App()
    with app.reading(app.sites.at_folder(mirror.folder)) as store:
        queries = (
            "SELECT key, status, reason, path, original, stamp, recheck FROM nodes",
            "SELECT s.key, t.key, roles FROM links, nodes s, nodes t WHERE s.id = source AND t.id = target",
            "SELECT path, record FROM published",
        )
        return [set(store.database.execute(query)) for query in queries]


@pytest.mark.parametrize("seed", range(8))
def test_both_ways_give_the_same_copy_and_catalog(seed, mirror, tmp_path, monkeypatch, full_runs):
    chance = random.Random(seed)
    site = ChangingSite(mirror, chance)
    twin = Mirror(mirror.cli, mirror.site, tmp_path / "twin")
    twin.address = mirror.address
    steps = 15
    for _ in range(steps):
        options = ["--this-host-only", "--connections", "1"] + ["--thorough"] * (chance.random() < 0.25)
        ours = mirror.sync(*options)
        with monkeypatch.context() as patch:
            patch.setattr(update.Update, "_has_only_new_dates", lambda _: False)
            theirs = twin.sync(*options)
        assert changes(ours) == changes(theirs)
        assert mirror.contents() == twin.contents()
        assert catalog_of(mirror) == catalog_of(twin)
        site.change()
    assert not dead_links(mirror.folder)
    assert steps < len(full_runs) < 2 * steps
