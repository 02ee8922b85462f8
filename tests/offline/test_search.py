"""The reader page in a browser with no network."""

import shutil

from playwright.sync_api import expect

from mirror_gui.offline.reader.files import FOLDER
from mirror_gui.offline.reader.search.words import shard_of, terms_in
from tests.offline.conftest import PAGE
from tests.support.mirror import pdf
from tests.support.reader import PATIENCE_MS, search
from tests.support.server import Reply, page

PAGES = {
    "index": "<nav>Menuword</nav><script>scriptword</script><p hidden>hiddenword</p>"
    '<a href="price-list.pdf">x</a>',
    "french": "Le <b>Caf</b>é de l’Élysée, an der Straße. ΟΔΟΣ Москва ＷＩＤＥ in&shy;side constructor",
    "paths": '<h1>Paths</h1><dl><dt id="join">os.path.join(a, b)</dt><dd>Glues parts together.</dd></dl>',
    "apart": "Join us on the path to a new os. Together we make parts.",
    "japanese": "東京都の天気はiPhoneで見る",
    "kyoto": "京都と東の海 한국어를 배우다",
    "hindi": "हिन्दी भाषा",
    "dashed": "The AP-200 pump",
    "joined": "The XR55 seal",
    "loose": "An apple for 200 days",
    "table": "<table><tr><td>left</td><td>right</td></tr></table>",
}
FINDS = {
    "cafe ELYSEE": ["french"],
    "cafe\u0301": ["french"],
    "strasse": ["french"],
    "οδός": ["french"],
    "моск": ["french"],
    "wide inside": ["french"],
    "constructor": ["french"],
    "ely": ["french"],
    "os.path.join": ["paths"],
    "os.path.jo": ["paths"],
    "path.together": ["paths", "apart"],
    "東京": ["japanese"],
    "天気 iphone": ["japanese"],
    "海": ["kyoto"],
    "한국어": ["kyoto"],
    "हिन्दी": ["hindi"],
    "right": ["table"],
    "AP200": ["dashed"],
    "ap-200": ["dashed"],
    "xr-55": ["joined"],
    "XR 55": ["joined"],
    "latin bar": ["latin"],
    "senor": ["latin"],
    "price": ["price-list.pdf"],
    "cafe together": [],
    "menuword": [],
    "scriptword": [],
    "hiddenword": [],
    "(*)": [],
}


def test_what_each_kind_of_query_finds_wherever_the_folder_is_moved(room, offline_tab, tmp_path):
    room.mirror.routes["/price-list.pdf"] = pdf("prices")
    room.start(**PAGES)
    room.mirror.routes["/latin.html"] = Reply(
        "<title>latin</title>Señor bar".encode("latin-1"), "text/html; charset=iso-8859-1"
    )
    room.mirror.touch("latin", "/latin.html")
    room.sync()
    moved = shutil.move(room.folder, tmp_path / "ü #1 100%")
    tab = offline_tab.open(moved / PAGE)
    assert {query: search(tab, query) for query in FINDS} == FINDS

    search(tab, "elysee")
    assert tab.locator(".snippet mark").all_text_contents() == ["Élysée"]
    search(tab, "東京都")
    assert tab.locator(".snippet mark").first.text_content() == "東京都"
    search(tab, "os.path.join")
    assert tab.locator(".snippet").text_content() == "Glues parts together."
    tab.locator("#results a").click()
    tab.wait_for_url((moved / "paths.html").as_uri() + "#join")
    assert (offline_tab.blocked, offline_tab.missing, offline_tab.errors) == ([], [], [])


def test_the_browser_cuts_and_shards_words_as_the_index_does(room, offline_tab):
    room.start()
    tab = offline_tab.open(room.page)
    text = "İstanbul ﬁne Łódź ǅ ½ x² a_b.c __init__ a....b שָׁלוֹם مُحَمَّد தமிழ் 𝐀𝐁 𐐀𐐁 ｶﾞ 東 " + "long" * 20
    asked = tab.evaluate("text => { const t = termsIn(text); return [...t.words, ...t.joints] }", text)
    assert set(asked) == set(terms_in(text))
    terms = [*asked, "東京", "𠮷野"]
    assert tab.evaluate("terms => terms.map(t => shardOf(t, 17))", terms) == [shard_of(t, 17) for t in terms]


def test_titles_rank_over_headings_over_text_and_phrases_over_scattered_words(room, offline_tab):
    room.start(
        a="Words about zebras only",
        b="Words about one zebra",
        c="<h2>Zebra</h2> and words",
        zebra="Some other words",
        d="red then a long way to the wine",
        e="then a long way to the red wine",
    )
    tab = offline_tab.open(room.page)
    assert search(tab, "zebra") == ["zebra", "c", "b", "a"]
    assert search(tab, "red wine") == ["e", "d"]


def test_keyboard_paging_and_back(room, offline_tab):
    room.start()
    for number in range(12):
        room.mirror.routes[f"/{number}.html"] = page("common", title=f"Page {number} | Acme")
        room.mirror.touch(f"p{number}", f"/{number}.html")
    room.sync()
    tab = offline_tab.open(room.page)
    assert search(tab, "common")[0] == "Page 0"
    tab.get_by_role("button", name="Show more").click()
    expect(tab.locator("#results a")).to_have_count(12)
    expect(tab.locator("#more")).to_be_hidden()
    for key in ("/", "ArrowDown", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    tab.wait_for_url("**/1.html")
    tab.go_back()
    expect(tab.get_by_role("status")).to_have_text("12 results for “common”", timeout=PATIENCE_MS)
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("heading", name="What is new")).to_be_visible()
    tab.get_by_role("link", name="Open the start page").click()
    tab.wait_for_url("**/index.html")


def test_site_text_stays_text_and_fits_a_phone(room, offline_tab):
    markup = '</script><!--<img src=x onerror="window.ran=1">{{facts}}' + "w" * 90
    written = markup.replace("<", "&lt;")
    room.start("--name", markup)
    room.mirror.routes["/odd.html"] = page(f"<h2 id='\"><b>'>needle {written}</h2>{written}", title=written)
    room.mirror.touch("odd", "/odd.html")
    room.sync()
    offline_tab.page.set_viewport_size({"width": 320, "height": 600})
    tab = offline_tab.open(next(room.folder.glob("_* - start here.html")))
    assert tab.locator("h1").text_content() == room.site.name
    assert tab.locator("#news a").text_content() == markup
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    assert search(tab, "needle <img") == [markup]
    assert tab.locator(".snippet").text_content() == markup
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    assert (tab.locator("img, b").count(), tab.evaluate("window.ran"), offline_tab.errors) == (0, None, [])


def test_missing_files_are_named_and_tried_again(room, offline_tab, tmp_path):
    room.start(a="needle")
    shutil.move(room.folder / FOLDER, tmp_path / "late")
    tab = offline_tab.open(room.page)
    assert search(tab, "needle") == []
    assert "unpack all of it" in tab.get_by_role("status").text_content()
    shutil.move(tmp_path / "late", room.folder / FOLDER)
    assert search(tab, "needl") == ["a"]
