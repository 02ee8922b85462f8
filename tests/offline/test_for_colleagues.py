"""What someone gets who has only the folder."""

import re

from playwright.sync_api import expect

from mirror_gui.offline.reader.files import SHARED_LIST, SHARED_PAGE
from tests.offline.conftest import PAGE
from tests.support.documents import pdf_of, sheets_of
from tests.support.mirror import links
from tests.support.reader import news, search
from tests.support.server import page


def test_every_page_leads_back_with_scripts_or_without(room, offline_tab):
    room.mirror.use_castlist(index="Welcome")
    room.mirror.put("deep", "Words<script>self.a = 1</script>", "/a/b/deep.html")
    room.start()
    for path in ("index.html", "a/b/deep.html"):
        tab = offline_tab.open(room.folder / path)
        tab.get_by_role("link", name="Search and what is new").click()
        expect(tab.get_by_role("heading", name="Media Kit")).to_be_visible()
    assert min(room.mirror.files(), key=lambda name: ("/" in name, name.lower())) == PAGE


def test_a_page_that_could_not_be_brought_up_to_date_says_so_until_it_is(room, offline_tab):
    room.start(prices="$549", about="Us")
    room.mirror.routes["/prices.html"] = page("Down", status=500)
    room.sync(hours_later=48, thorough=True)
    note = offline_tab.open(room.folder / "prices.html").get_by_role("note")
    expect(note).to_have_text(re.compile(r"could not be brought up to date.* saved on \d+ \w+ \d{4}"))
    expect(offline_tab.open(room.page).locator("#behind li")).to_contain_text("prices")
    tab = offline_tab.open(room.folder / "about.html")
    expect(tab.get_by_role("link", name="Search and what is new")).to_be_visible()
    assert tab.get_by_role("note").count() == 0

    room.mirror.routes["/prices.html"] = page("$549", title="prices")
    room.sync(hours_later=1)
    tab = offline_tab.open(room.folder / "prices.html")
    expect(tab.get_by_role("link", name="Search and what is new")).to_be_visible()
    assert tab.get_by_role("note").count() == 0


def test_news_puts_the_price_list_first_and_repeats_nothing_that_was_taken_back(room, offline_tab):
    def publish(menu, days, secret):
        for name in "abcdefghi":
            room.mirror.put(name, f"<p>{menu}</p><p>{name}</p>{secret if name == 'i' else ''}")
        room.mirror.routes["/z.pdf"] = pdf_of([f"Pay in {days} days"])

    publish("News", 30, "<p>The code is swordfish</p>")
    room.start(index=links("/z.pdf"))
    publish("Newsroom", 35, "")
    room.sync(hours_later=1)
    assert news(offline_tab.open(room.page)) == [
        [
            ("Changed", "z.pdf", "page 1: 30 → 35 days", True),
            ("Changed", "i", True),
            ("Changed", "On 9 pages", "“Newsroom”", True),
        ]
    ]
    assert not [
        file for file in room.folder.rglob("*") if file.is_file() and b"swordfish" in file.read_bytes()
    ]


def test_sites_side_by_side_share_one_search_that_covers_documents(room, other_site, cli, offline_tab):
    room.mirror.routes["/rates.pdf"] = pdf_of(["Rates"], ["The AP-200 is quiet"])
    room.start(index=links("/rates.pdf"))
    above = room.folder.parent
    assert not (above / SHARED_PAGE).exists()
    other_site.routes |= {"/": page(links("/stock.xlsx")), "/stock.xlsx": sheets_of(Pumps=[["AP200", 7]])}
    assert (
        cli("sync", other_site.url, above / "Stock & more #1", "--reader-pages", "--name", "<b>Stock").status
        == 0
    )

    room.sync()
    tab = offline_tab.open(room.page)
    tab.get_by_role("link", name="Search all sites").click()
    expect(tab.locator("#sites a")).to_have_text(["<b>Stock", "Media Kit"])
    assert sorted(search(tab, "AP200")) == ["rates.pdf", "stock.xlsx"]
    assert tab.get_by_role("link", name="rates.pdf").get_attribute("href") == "./copy/rates.pdf#page=2"

    assert cli("remove", "<b>Stock", "--delete-copy").status == 0
    assert not ((above / SHARED_PAGE).exists() or (above / SHARED_LIST).exists())


def test_someone_elses_file_of_that_name_stays(room, other_site, cli):
    theirs = room.folder.parent / SHARED_PAGE
    theirs.write_text("Mine")
    room.start()
    other_site.routes["/"] = page("Hello")
    assert cli("sync", other_site.url, room.folder.parent / "other", "--reader-pages").status == 0
    assert theirs.read_text() == "Mine"
