"""A copy's scripts in a real browser with no network. The tests share one copy of one site."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.browser import OfflineTab
from tests.support.cli import CommandLine
from tests.support.mirror import Mirror, links, problems
from tests.support.reader import PATIENCE_MS
from tests.support.scripted import data
from tests.support.server import LoopbackSite, Reply, css, page, png, script

HERE = "/lab/now/"
# name → an expression that /lab/now/ works out as it loads, and its value on the live site
VALUES = {
    "bare": ("location.pathname", HERE),
    "window": ("[window, self, globalThis, top, document].map((w) => w.location.pathname)", [HERE] * 5),
    "subscript": ("window['location'].pathname", HERE),
    "optional": ("document?.defaultView.location.pathname", HERE),
    "as text": ("[`${location}`, location + '', String(location)].map(pathOf)", [HERE] * 3),
    "passed on": ("[{location}.location.pathname, new URL('a', location).pathname]", [HERE, HERE + "a"]),
    "destructured": ("{ const {location: {pathname}} = window; return pathname }", HERE),
    "destructured later": ("{ let location; ({location} = document); return location.pathname }", HERE),
    "shadowed": ("((location) => { location = location + '!'; return location })('Oslo')", "Oslo!"),
    "another's": ("{ const shop = {}; shop.location = 'Oslo'; return shop }", {"location": "Oslo"}),
    "document": ("[document.URL, document.baseURI].map(pathOf)", [HERE] * 2),
    "origin": (
        "[location.protocol, location.hostname, origin == location.origin]",
        ["http:", "127.0.0.1", True],
    ),
    "link": ("[far.pathname, far.getAttribute('href'), far.host == location.host]", ["/far/", "/far/", True]),
    "own tag": ("pathOf(document.scripts[0].src)", "/js/values.js"),
    "cookies": (
        "{ for (const each of ['a=1', 'b=2; path=/', 'c=3',"
        " 'a=; max-age=0', 'c=; expires=1 Jan 1999 0:0 GMT'])"
        " document.cookie = each; return document.cookie }",
        "b=2",
    ),
    "src": ("widthOf(Object.assign(new Image(), {src: picture(2)}))", 2),
    "src read back": ("Object.assign(new Image(), {src: picture(2)}).getAttribute('src')", "/img/2.png"),
    "srcset": ("widthOf(Object.assign(new Image(), {srcset: `${picture(3)} 1x, ${picture(2)} 9x`}))", 3),
    "query": ("widthOf(Object.assign(new Image(), {src: '/thumb?id=' + 4 + '&v=big'}))", 4),
    "innerHTML": ("widthOf(add(`<IMG alt='a > b' crossorigin SRC='${picture(5)}'>`))", 5),
    "escaped markup": ("widthOf(add(`<img src=\"${picture(5).replaceAll('/', '&#x2F;')}\">`))", 5),
    "document.write": ("widthOf(written)", 6),
    "style attribute": ("backgroundOf(add(`<p style='background: url(${picture(7)})'>.</p>`))", 7),
    "style property": (
        "{ const p = add('<p>.</p>'); p.style.background = `url(${picture(8)})`; return backgroundOf(p) }",
        8,
    ),
    "style sheet": (
        "{ add(`<style>#s { background: url('${picture(9)}') }</style>`);"
        " return backgroundOf(add('<p id=s>.</p>')) }",
        9,
    ),
    "@import": (
        "{ add(`<style>@import '/css/${'wide'}.css';</style>`); const p = add('<p id=wide>.</p>');"
        " return until(() => p.offsetWidth == 11) }",
        True,
    ),
    "sprite in markup": ("iconWidth(add(`<svg><use xlink:href='${sheet}#far'/></svg>`).firstChild)", 12),
    "sprite by attribute": (
        "{ const use = add('<svg><use/></svg>').firstChild; use.setAttribute('href', sheet + '#twice');"
        " return iconWidth(use) }",
        12,
    ),
    "late circle": ("import(code('ring-a')).then((ring) => ring.a())", "ab"),
    "late import map": ("import('kit/' + 'word.js').then((kit) => kit.word)", "mapped"),
    "added module": (
        "new Promise((done) => document.head.append(Object.assign(document.createElement('script'),"
        " {src: code('added'), type: 'module', onload: () => done(self.added ?? 'too early')})))",
        "mapped",
    ),
    "classic worker": (
        "ask(new Worker(code('classic')))",
        ["hello", "imported", "/js/classic.js", "fetched"],
    ),
    "module worker": ("ask(new Worker(code('module'), {type: 'module'}))", ["hello", "mapped", "fetched"]),
    "blob worker": (
        "ask(new Worker(URL.createObjectURL(new Blob([`onmessage = async () =>"
        " postMessage(await (await fetch('${origin}/js/word.json')).json())`]))))",
        "fetched",
    ),
}
TOOLS = """
const pathOf = (address) => address.replace(location.origin, "");
const picture = (width) => `/img/${width}.png`, code = (name) => `/js/${name}.js`;
const sheet = "/img/icons." + "svg";
const widthOf = (image) => image.decode().then(() => image.naturalWidth);
const ask = (worker) => new Promise((done) => {
  worker.onmessage = (e) => done(e.data);
  worker.postMessage("hello");
});
const until = (get) => new Promise((done) => {
  const look = () => (get() ? done(get()) : setTimeout(look, 10));
  setTimeout(look);
});
const iconWidth = (use) => until(() => use.getBBox().width);
function add(markup) {
  const box = document.body.appendChild(document.createElement("div"));
  box.innerHTML = markup;
  return box.firstChild;
}
async function backgroundOf(element) {
  await null;
  const image = new Image();
  image.setAttributeNode(Object.assign(document.createAttribute("src"), {
    value: getComputedStyle(element).backgroundImage.slice(5, -2),
  }));
  return widthOf(image);
}
document.write(`<img id=written src="${picture(6)}">`);
self.values = {};
"""
# name → code that takes the reader from /go/ to /far/
WAYS = {
    "bare": "location = '/far/'",
    "window": "window.location = '../far'",
    "document": "document.location = location.origin + '/far/index.html'",
    "href": "location.href = '/far/'",
    "pathname": "location.pathname = '/far/'",
    "assign": "{ const {location} = window; location.assign(new URL('/far/', location)) }",
    "open": "open('/far/', '_self')",
    "router": "history.pushState({}, '', '/far/')",
    "built link": "{ document.body.innerHTML = '<a href=/far/>.</a>'; document.links[0].click() }",
}
GO = """<h1>Go</h1><iframe src="/frame/"></iframe><p id=late></p>
<a id=handler href="#" onclick="location=&quot;/far/&quot;; return false">handler</a>
<a id=scheme href="javascript:void(location.href='/far/')">scheme</a>
<select id=jump onchange="location.href = this.value">
  <option value="#">Choose<option value="/far/">Far</select>
<form action="/rates">
  <select id=year name=year onchange="this.form.submit()"><option>1<option>2</select></form>
<form action="/find"><input type=search name=q id=server></form>
<form action="/own/"><input type=search name=q id=own></form>
<input type=search id=suggest oninput="fetch('/suggest?q=' + this.value).catch(() => {})">
<form method=post action="/order"><input name=amount><button id=order>Order</button></form>
<button id=stock onclick="fetch('/stock', {method: 'POST'}).catch(() => {})">Stock</button>
<a id=outside href="https://elsewhere.invalid/&lt;img src=x onerror=alert(1)&gt;">outside</a>"""
SAYING = (
    "<h1>Text</h1><script>fetch('/js/word.json').then(r => r.json()).then(w => self.said = ['%s', %s, w])"
)
ENCODINGS = {"windows-1252": "é€", "shift_jis": "表", "utf-16": "表é"}
XHTML = f"""<html xmlns="http://www.w3.org/1999/xhtml"><head><title>X</title></head><body>
{SAYING.replace("=>", "=&gt;") % ("é", "1 &lt; 2 &amp;&amp; location.pathname")}</script></body></html>"""
PLAIN = page(
    '<H1 class=plain>Far</H1>\r\n<p>Beyond the lighthouse. <a href="#top">location.href</a>', title="Far"
)
ICONS = b"""<svg xmlns="http://www.w3.org/2000/svg" onload="self.ran = 1"><script>self.ran = 1</script>
<symbol id="far" viewBox="0 0 300 150"><rect width="12" height="1"/></symbol>
<g id="twice"><use href="#far"/></g><image href="data:," onerror="self.ran = 1"/></svg>"""
FETCHED = "await (await fetch('word.json')).json()"


def routes():
    values = "".join(
        f"values[{name!r}] = (async () => {code})().catch(String);\n" for name, (code, _) in VALUES.items()
    )
    ways = ",".join(f"{name!r}: () => {code}" for name, code in WAYS.items())
    texts = {
        f"/text/{name}.html": Reply(
            (SAYING % (word, "location.pathname") + "</script>").encode(name), f"text/html; charset={name}"
        )
        for name, word in ENCODINGS.items()
    }
    pages = texts | {
        HERE: page(
            '<h1>Lab</h1><a id=far href="/far/">far</a><script src="/js/values.js"></script>'
            '<script type=importmap>{"imports": {"kit/": "/js/kit/"}}</script>'
        ),
        "/text/x.xhtml": Reply(XHTML.encode(), "application/xhtml+xml"),
        "/go/": page(f"{GO}<script>self.ways = {{{ways}}}</script>"),
        "/far/": PLAIN,
        "/own/": page(
            "<h1>Own</h1><p id=hits></p><script>const q = new URLSearchParams(location.search).get('q');"
            "if (q) hits.textContent = `Looked for ${q} on ${location.pathname}`</script>"
        ),
        "/app/": page(
            "<h1>App</h1><p id=view></p><script>const draw = () => view.textContent = location.href;"
            "addEventListener('popstate', draw); draw();"
            "self.move = (to) => { history.pushState(0, '', to); draw() };"
            "self.again = () => [location.href, new URL(document.URL).href,"
            " Object.assign(document.createElement('a'), {href: eval('loc' + 'ation.href')}).href]</script>"
        ),
    }
    return pages | {
        "/": page(f"<p>{'Welcome to the harbour. ' * 20}</p>" + links(*pages)),
        "/frame/": page(
            "<h1>Frame</h1><script>self.path = location.pathname;"
            "self.leave = () => top.location.href = '/far/'</script>"
        ),
        "/rates?year=1": page("<h1>First year</h1>"),
        "/rates?year=2": page("<h1>Second year</h1>"),
        "/js/values.js": script(TOOLS + values),
        "/js/ring-a.js": script('import {b} from "./ring-b.js"; export const a = () => b(), name = "a"'),
        "/js/ring-b.js": script('import {name} from "./ring-a.js"; export const b = () => name + "b"'),
        "/js/kit/word.js": script('export const word = "mapped"'),
        "/js/added.js": script('import {word} from "kit/word.js"; self.added = word'),
        "/js/classic.js": script(
            "importScripts('im' + 'ported.js');"
            f"onmessage = async (e) => postMessage([e.data, word, location.pathname, {FETCHED}])"
        ),
        "/js/imported.js": script('var word = "imported"'),
        "/js/module.js": script(
            f'import {{word}} from "./kit/word.js";'
            f" onmessage = async (e) => postMessage([e.data, word, {FETCHED}])"
        ),
        "/js/word.json": data("fetched"),
        "/css/wide.css": css("#wide { width: 11px }"),
        "/img/icons.svg": Reply(ICONS, "image/svg+xml"),
        "/thumb?id=4&v=big": png(4),
        **{f"/img/{width}.png": png(width) for width in range(2, 10)},
    }


class Copy(NamedTuple):
    folder: Path
    origin: str


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """The copy after it was moved, to a folder whose name means something in markup, styles and addresses."""
    with pytest.MonkeyPatch.context() as patch, LoopbackSite(routes()) as site:
        patch.setenv("MIRROR_GUI_HOME", str(tmp_path_factory.mktemp("home")))
        mirror = Mirror(CommandLine(), site, tmp_path_factory.mktemp("first") / "copy")
        assert problems(mirror.sync()) == {}
    moved = tmp_path_factory.mktemp("stick") / "R&amp;D, Zoë's (100%) #1 $&"
    return Copy(shutil.move(mirror.folder, moved), site.origin)


@pytest.fixture(scope="module")
def lab(copy, chromium):
    with chromium.new_context(offline=True) as context:
        tab = OfflineTab(context)
        tab.open(copy.folder / "lab/now/index.html")
        yield tab


@pytest.fixture(scope="module")
def shared_tab(chromium):
    with chromium.new_context(offline=True) as context:
        yield OfflineTab(context)


@pytest.fixture
def visit(copy, shared_tab):
    """Opens a file of the copy. No script may fail."""

    def open_file(path, query=""):
        shared_tab.page.goto((copy.folder / path).as_uri() + query)
        return shared_tab.page

    shared_tab.errors.clear()
    shared_tab.blocked.clear()
    yield open_file
    assert shared_tab.errors == []


def value_of(tab, expression):
    return tab.wait_for_function(f"{expression} && [{expression}]", timeout=PATIENCE_MS).json_value()[0]


def shows(tab, words, selector="h1"):
    expect(tab.locator(selector).first).to_contain_text(words, timeout=PATIENCE_MS)


@pytest.mark.parametrize("name", VALUES)
def test_scripts_get_what_they_get_on_the_live_site(lab, name):
    lab.page.evaluate("(name) => { self.got = null; values[name].then((value) => (got = [value])) }", name)
    assert value_of(lab.page, "got") == [VALUES[name][1]]


def test_nothing_fails_or_is_asked_of_the_network_and_a_sprite_runs_no_code(lab):
    lab.page.evaluate("Promise.all(Object.values(values)).then(() => (self.done = true)), 0")
    value_of(lab.page, "self.done")
    assert (lab.errors, lab.blocked, lab.missing, lab.page.evaluate("self.ran")) == ([], [], [], None)


def test_a_cookie_reaches_other_pages(visit):
    visit("app/index.html").evaluate("document.cookie = 'seen=yes; max-age=9999'")
    assert visit("own/index.html").evaluate("document.cookie") == "seen=yes"


@pytest.mark.parametrize(
    ("path", "word"), [*((f"{name}.html", word) for name, word in ENCODINGS.items()), ("x.xhtml", "é")]
)
def test_other_encodings_and_xml(visit, path, word):
    assert value_of(visit(f"text/{path}"), "self.said") == [word, f"/text/{path}", "fetched"]


@pytest.mark.parametrize("way", WAYS)
def test_a_script_leads_to_another_page_and_back_returns(visit, way):
    tab = visit("go/index.html")
    tab.click("h1")  # without the reader's doing, a browser may leave a page out of its history
    tab.evaluate("(way) => void setTimeout(ways[way])", way)
    shows(tab, "Far")
    tab.go_back()
    shows(tab, "Go")


@pytest.mark.parametrize("link", ["#handler", "#scheme"])
def test_code_in_an_attribute_leads_to_another_page(visit, link):
    tab = visit("go/index.html")
    tab.click(link)
    shows(tab, "Far")


@pytest.mark.parametrize(("control", "heading"), [("#jump", "Far"), ("#year", "Second year")])
def test_a_drop_down_leads_to_its_page(visit, control, heading):
    tab = visit("go/index.html")
    tab.select_option(control, index=1)
    shows(tab, heading)


def test_a_frame_has_its_own_address_and_can_lead_the_window_on(visit):
    tab = visit("go/index.html")
    assert value_of(tab.frames[1], "self.path") == "/frame/"
    tab.frames[1].click("h1")
    tab.frames[1].evaluate("void setTimeout(leave)")
    shows(tab, "Far")


def test_a_frame_that_a_script_adds_shows_its_page(visit):
    tab = visit("go/index.html")
    tab.evaluate("late.append(Object.assign(document.createElement('iframe'), {src: '/far'}))")
    shows(tab.frame_locator("#late iframe"), "Far")


def test_a_route_with_no_file_survives_reload_and_back(visit, copy):
    tab = visit("app/index.html")
    for route in ("/app/?tab=2", "/app/item/7?a=%26#notes"):
        tab.evaluate("(to) => move(to)", route)
        tab.reload()
        expect(tab.locator("#view")).to_have_text(copy.origin + route)
    for route in ("/app/?tab=2", "/app/"):
        tab.go_back()
        expect(tab.locator("#view")).to_have_text(copy.origin + route, timeout=PATIENCE_MS)


@pytest.mark.parametrize(
    "address",
    [
        "https://elsewhere.invalid/",
        "//elsewhere.invalid/",
        "/\\elsewhere.invalid/",
        "/.//elsewhere.invalid/",
        "@elsewhere.invalid/",
        "javascript:alert(1)",
        "blob:ORIGIN/a",
    ],
)
def test_a_crafted_query_cannot_give_a_page_another_origin(visit, copy, address):
    tab = visit("app/index.html", "?_address=" + quote(address.replace("ORIGIN", copy.origin), safe=""))
    assert tab.evaluate("again()") == [copy.origin + "/app/"] * 3


def test_a_search_that_runs_in_the_page_stays_the_sites_own(visit):
    tab = visit("go/index.html")
    tab.fill("#own", "a & b")
    tab.press("#own", "Enter")
    shows(tab, "Looked for a & b on /own/", "#hits")


def test_a_search_that_the_server_answers_becomes_the_copys(visit):
    tab = visit("go/index.html")
    tab.fill("#server", "lighthouse")
    tab.press("#server", "Enter")
    shows(tab, "Far", "#results a")


def test_a_search_as_you_type_offers_the_copys(visit):
    tab = visit("go/index.html")
    tab.fill("#suggest", "lighthouse")
    shows(tab, "Press Enter to search this copy.", "[role=status]")
    tab.press("#suggest", "Enter")
    shows(tab, "Far", "#results a")


@pytest.mark.parametrize(
    ("control", "words"),
    [
        ("#order", "This form needs the internet. Nothing was sent."),
        ("#stock", "This part of the page needs the internet."),
        ("#outside", "That is not in this copy. It needs the internet. Open it on elsewhere.invalid"),
    ],
)
def test_the_reader_is_told_what_needs_the_internet(visit, shared_tab, control, words):
    tab = visit("go/index.html")
    tab.click(control)
    expect(tab.get_by_role("status")).to_have_text(words, timeout=PATIENCE_MS)
    assert (tab.locator("img").count(), shared_tab.blocked) == (0, [])
    shows(tab, "Go")


def test_a_page_loads_only_its_own_code_and_data(copy, offline_tab):
    asked = []
    offline_tab.page.on("request", lambda request: asked.append(request.url))
    value_of(offline_tab.open(copy.folder / "text/shift_jis.html"), "self.said")
    names = {re.sub(r"-\w{12}\.js", "", url.rpartition("/")[2]) for url in asked if "/scripts/" in url}
    assert names == {"addresses.js", "runtime.js", "word-json"}


def test_a_page_with_no_script_keeps_its_bytes(copy):
    assert (copy.folder / "far/index.html").read_bytes() == PLAIN.body


def test_a_new_page_or_a_move_rewrites_few_files_and_scripts_follow(site, mirror, offline_tab):
    def item(name):
        return page(f'<h1>{name}</h1><script type=module src="/js/main.js"></script>')

    site.routes |= {
        "/": page(links("/a/one.html", "/b/two.html")),
        "/a/one.html": item("One"),
        "/b/two.html": item("Two"),
        "/js/main.js": script(
            'self.said = [location.pathname, await (await fetch("/a/word.json")).json()];'
            "self.leave = (to) => location.assign(to)"
        ),
        "/a/word.json": data("fetched"),
    }
    mirror.sync()
    before = mirror.contents()
    site.routes |= {"/": page(links("/a/one.html", "/b/two.html", "/new.html")), "/new.html": item("New")}
    mirror.sync()
    changed = {path for path, digest in mirror.contents().items() if before.get(path) != digest}
    assert changed == {"index.html", "new.html", "_site-mirror/scripts/addresses.js"}

    mirror.run("move", "a", "deep/er", "--apply")
    tab = offline_tab.open(mirror.folder / "b/two.html")
    value_of(tab, "self.leave && 1")
    tab.evaluate("void setTimeout(leave, 0, '/a/one.html')")
    tab.wait_for_url("**/deep/er/one.html")
    assert value_of(tab, "self.said") == ["/a/one.html", "fetched"]
