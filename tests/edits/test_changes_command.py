"""mirror-cli changes, and stars."""

import lxml.html
import pytest

from tests.support.documents import locked_pdf, pdf_of, sheets_of, slides_of, word_of
from tests.support.mirror import links
from tests.support.server import Reply, page, png

NAMES = ["prices", "about", "jobs", "terms", "help", "press", "team"]


def serve(mirror, menu="News", bundle="a1b2c3d4", more=(), **bodies):
    frame = f'<link rel="stylesheet" href="/app.{bundle}.css">'
    frame += f'<nav><a href="/">Home</a><a href="/about">{menu}</a></nav>'
    mirror.routes[f"/app.{bundle}.css"] = Reply(f".{bundle} {{}}".encode(), "text/css")
    names = [each for each in dict.fromkeys([*NAMES, *bodies]) if bodies.get(each) != ""]
    listed = "".join(f'<a href="/{each}"></a>' for each in (*names, *more))
    mirror.routes["/"] = page(frame + f"<p>Welcome</p>{listed}", title="Acme")
    for name in names:
        text = bodies.get(name, f"All that there is to say about {name}")
        mirror.routes[f"/{name}"] = page(f"{frame}<p>{text}</p>", title=f"{name.title()} | Acme")


def edits(mirror, *options):
    return [
        (each["removed"], each["added"], each["pages"]) for each in mirror.run("changes", *options)["edits"]
    ]


def headlines(mirror):
    mirror.sync()
    return [each["headline"] for each in mirror.run("changes")["edits"]]


def test_each_edit_once_and_the_rarest_first(mirror):
    serve(mirror, prices="The pump costs $549.")
    mirror.sync()
    assert edits(mirror) == []
    serve(mirror, "Newsroom", "9f8e7d6c", prices="The pump costs $560.")
    assert headlines(mirror) == ["Prices: $549 → $560", "On 8 pages: News → Newsroom"]
    assert edits(mirror)[0] == ("$549", "$560", ["prices.html"])

    serve(mirror, "Newsroom", "0a0b0c0d", prices="The pump costs $560.")
    assert headlines(mirror) == []
    assert mirror.run("changes")["other_files"] == 10
    assert headlines(mirror) == []
    assert len(edits(mirror, "--since", 1)) == 2
    assert "no version 9" in mirror.run("changes", "--since", 9, status=2)["error"]["headline"]


def test_pages_and_pictures_are_named_as_what_they_are(mirror):
    mirror.routes |= {"/a.png": png(1), "/b.png": png(2), "/c.png": png(3), "/d.png": png(4)}
    serve(mirror, about='<img src="/a.png">', help='<img src="/b.png">', team='<img src="/d.png">')
    mirror.sync()
    mirror.routes |= {"/a.png": png(5), "/d2.png": png(4)}
    serve(
        mirror,
        about='<img src="/a.png">',
        help='<img src="/c.png">',
        team='<img src="/d2.png">',
        jobs="",
        press="",
        careers="Join us",
        more=["media"],
    )
    mirror.routes["/media"] = mirror.routes.pop("/press")
    del mirror.routes["/jobs"]
    assert headlines(mirror) == [
        "New: Careers",
        "Renamed: Press",
        "Removed: Jobs",
        "About: picture a.png changed",
        "Help: picture b.png → c.png",
    ]


def test_what_only_follows_from_an_edit_is_not_listed(mirror):
    def publish(posts, sentence, time):
        stamp = f'<li id="footer-lastmod">Zuletzt um {time}</li><p>Last updated at {time}</p>'
        serve(mirror, prices=f"{sentence}</p>{stamp}", more=["blog/", "blog/page/2/", "prices.txt"])
        mirror.routes["/prices.txt"] = Reply(f"Title\n====\n{sentence}".encode(), "text/plain")
        for path, own in (("/blog/", posts[:2]), ("/blog/page/2/", posts[2:])):
            mirror.routes[path] = page("".join(f"<h2>{each}</h2>" for each in own), title="Blog")

    publish(["Summer fair", "Quarterly figures", "Welcome aboard"], "It is reliable", "09:15")
    mirror.sync()
    publish(["Xmas", "Summer fair", "Quarterly figures", "Welcome aboard"], "It is dependable", "10:40")
    assert headlines(mirror) == ["Prices: reliable → dependable", "Blog: added “Xmas”"]


def test_documents_are_compared_by_their_text(mirror):
    def publish(days, price, plan, salt):
        files = {
            "rates.pdf": pdf_of(["Rates"], [f"Pay within {days} days."]),
            "terms.docx": word_of("Terms", f"${price}"),
            "list.xlsx": sheets_of(Pumps=[["AP-200", price + 1]]),
            "plan.pptx": slides_of("Plan", plan),
            "locked.pdf": locked_pdf(salt),
            "broken.pdf": Reply(b"%PDF-1.4 " + salt.encode() + b"\n%%EOF", "application/pdf"),
        }
        mirror.routes |= {f"/{name}": reply for name, reply in files.items()}
        serve(mirror, more=files)

    publish(30, 549, "Grow slowly", "a")
    mirror.sync()
    publish(35, 560, "Grow fast", "b")
    assert headlines(mirror) == [
        "list.xlsx, sheet Pumps: AP-200 550 → 561",
        "plan.pptx, slide 2: slowly → fast",
        "rates.pdf, page 2: 30 → 35 days",
        "terms.docx: $549 → $560",
        "broken.pdf: changed",
        "locked.pdf: changed",
    ]
    assert "password" in mirror.run("changes")["edits"][-1]["note"]
    assert (mirror.folder / "locked.pdf").read_bytes() == locked_pdf("b").body


def test_text_from_the_site_stays_text_in_the_report(mirror, tmp_path):
    serve(mirror, prices="Was plain")
    mirror.sync("--name", "<i>Acme</i>")
    serve(mirror, prices="Was &lt;script&gt;alert(1)&lt;/script&gt; &lt;img src=x&gt;")
    mirror.sync()
    for _ in range(2):
        mirror.run("changes", "--report", tmp_path / "report.html")
    report = lxml.html.parse(tmp_path / "report.html")
    assert report.xpath("//script | //img | //i") == []
    assert report.xpath("//ins/text()") == ["<script>alert(1)</script> <img src=x>"]
    (tmp_path / "mine.html").write_text("Mine")
    assert (
        mirror.run("changes", "--report", tmp_path / "mine.html", status=3)["error"]["remedy"] == "overwrite"
    )


def test_what_is_removed_for_good_leaves_no_words_behind(mirror, data_home):
    serve(mirror, prices="The word is Heliotrope")
    mirror.sync()
    serve(mirror, prices="The word is Zanzibar")
    assert headlines(mirror) == ["Prices: Heliotrope → Zanzibar"]
    mirror.run("remove-for-good", "prices.html")
    assert not [file for file in data_home.rglob("*") if file.is_file() and b"Zanzibar" in file.read_bytes()]


def test_a_damaged_cache_is_made_again(mirror, data_home):
    serve(mirror)
    mirror.sync()
    serve(mirror, "Newsroom")
    mirror.sync()
    next(data_home.rglob("comparisons.db")).write_bytes(b"garbled" * 999)
    assert [each[:2] for each in edits(mirror)] == [("News", "Newsroom")]


@pytest.fixture
def starred(mirror):
    mirror.routes |= {f"/{number:02}.pdf": pdf_of([f"Sheet {number}"]) for number in range(45)}
    mirror.use_castlist(index=links(*(f"/{number:02}.pdf" for number in range(45))), about="Old", prices="$5")
    mirror.sync()
    mirror.run("set", "--star", mirror.site.url + "prices.html", "--star", ".\\44.pdf")
    return mirror


def test_stars_are_asked_about_at_every_check_and_listed_first(starred):
    before = starred.stamps()
    starred.sync("--quick")
    assert ({"/prices.html", "/44.pdf"} <= set(starred.asked), "/about.html" in starred.asked) == (
        True,
        False,
    )
    assert starred.stamps() == before
    starred.routes |= {"/prices.html": page("$6", title="prices"), "/44.pdf": pdf_of(["Sheet 45"])}
    starred.put("about", "New")
    starred.sync("--quick")
    assert [each[2] for each in edits(starred)] == [["44.pdf"], ["prices.html"], ["about.html"]]


def test_a_star_that_fails_is_named(starred, cli):
    starred.routes["/prices.html"] = page("Down", status=500)
    assert "Starred, and not right in the copy: prices." in starred.sync("--quick", status=1)["notices"]
    assert cli("status").json["sites"][0]["starred_failing"] == ["prices"]


def test_a_star_follows_its_page_and_a_wrong_one_is_refused(starred):
    del starred.routes["/prices.html"]
    starred.put("prices", "$5", "/rates.html")
    starred.sync()
    assert starred.run("set", "--unstar", "44.pdf")["settings"]["starred"] == ["rates.html"]
    for option in ("--star", "--unstar"):
        assert "nothing.html" in starred.run("set", option, "nothing.html", status=2)["error"]["headline"]
