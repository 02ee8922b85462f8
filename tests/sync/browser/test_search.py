"""Searches that run in the page, and load their index only when a reader uses them."""

import gzip
import json

from playwright.sync_api import expect

from tests.support.mirror import problems
from tests.support.reader import PATIENCE_MS
from tests.support.scripted import data
from tests.support.server import Reply, page, script

WORDS = ["anchor", "buoy", "cleat", "davit", "ensign", "fender"]
BOX = '<input type=search id=box oninput="look(this.value)"><p id=hits></p>'
IN_PARTS = """
const get = async (path) => (await fetch("/find/" + path)).json();
async function look(word) {
  const packed = (await fetch("/find/" + (await get("entry.json")))).body;
  const list = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
  const found = await get(`words/${list.letters[word[0]]}.part`);
  hits.innerText = await get(`texts/${list.texts[found]}.part`);
}"""


def serve_pages(site, code, box=BOX):
    markup = f'{box}<script src="/find.js"></script><a href="/buoy">Buoy</a>'
    site.routes["/"] = page(f"<h1>Anchor</h1>{markup}")
    site.routes["/buoy"] = page("<h1>Buoy</h1><p>A fender hangs from it</p>")
    site.routes["/find.js"] = script(code)


def serve_parts(site, words):
    texts = [f"en_{0xABC000 + at:x}" for at, _ in enumerate(words)]
    letters = {word[0]: f"en_{0xDEF000 + at:x}" for at, word in enumerate(words)}
    listed = gzip.compress(json.dumps({"texts": texts, "letters": letters}).encode())
    site.routes["/find/entry.json"] = data(f"list{len(words)}.bin")
    site.routes[f"/find/list{len(words)}.bin"] = Reply(listed, "application/octet-stream")
    for at, word in enumerate(words):
        site.routes[f"/find/words/{letters[word[0]]}.part"] = data(at)
        site.routes[f"/find/texts/{texts[at]}.part"] = data(f"All about the {word}")


def finds(tab, word):
    tab.fill("#box", word)
    expect(tab.locator("#hits")).to_have_text(f"All about the {word}", timeout=PATIENCE_MS)


def test_an_index_in_listed_parts_is_copied_whole(site, mirror, offline_tab, opened):
    serve_pages(site, IN_PARTS)
    serve_parts(site, WORDS)
    assert problems(mirror.sync()) == {}
    tab = offline_tab.open(mirror.folder / "index.html")
    for word in WORDS:
        finds(tab, word)
    opened()
    assert (problems(mirror.sync()), opened()) == ({}, [])

    serve_parts(site, [*WORDS, "galley"])
    assert problems(mirror.sync()) == {}
    finds(offline_tab.open(mirror.folder / "index.html"), "galley")


def test_an_index_in_unlisted_parts_gives_way_to_the_copys_search(site, mirror, offline_tab):
    serve_pages(site, "look = async (w) => hits.innerText = await (await fetch(`/by/${w[0]}.json`)).json()")
    for word in WORDS:
        site.routes[f"/by/{word[0]}.json"] = data(f"All about the {word}")
    mirror.sync()
    tab = offline_tab.open(mirror.folder / "index.html")
    tab.fill("#box", "fender")
    expect(tab.get_by_role("status")).to_have_text("Press Enter to search this copy.", timeout=PATIENCE_MS)
    tab.press("#box", "Enter")
    expect(tab.locator("#results a")).to_have_count(1, timeout=PATIENCE_MS)


def test_a_box_behind_a_button_that_loads_code_is_tried(site, mirror, offline_tab):
    toggle = """<button onclick="panel.hidden = !panel.hidden; import('/' + 'late.js')">Find</button>"""
    serve_pages(site, "", f"{toggle}<div id=panel hidden>{BOX}</div>")
    site.routes["/late.js"] = script(
        "self.look = async (w) => hits.innerText = (await (await fetch('/al' + 'l.json')).json())[w]"
    )
    site.routes["/all.json"] = data({word: f"All about the {word}" for word in WORDS})
    assert problems(mirror.sync()) == {}
    tab = offline_tab.open(mirror.folder / "index.html")
    tab.click("button")
    tab.wait_for_function("self.look")
    finds(tab, "davit")
