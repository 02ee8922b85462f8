"""A site whose scripts make its pages, copied with no option set."""

import time

import trustme

from mirror_gui.sync.browser import proxy
from tests.support.mirror import Mirror, changes, dead_links, problems
from tests.support.scripted import data
from tests.support.server import LoopbackSite, Reply, page, png, script

APP = """
const app = document.getElementById("app");
const api = async (name) => (await fetch("/api/" + name, {headers: {"X-Api-Key": "public"}})).json();
const views = {
  "": () => `<h1>Welcome home</h1>` + ["rates", "long"].map((to) => `<a href="/${to}">${to}</a> `).join(""),
  rates: async () => `<h1>${await api("rates")}</h1><x-note></x-note>`,
  long: async () => (await import("./chunk-" + "BUILD.js")).view,
};
customElements.define("x-note", class extends HTMLElement {
  connectedCallback() { this.attachShadow({mode: "closed"}).innerHTML = `<img src="/${"shade"}.png">` }
});
async function draw() {
  try { app.innerHTML = await (views[location.pathname.slice(1)] ?? (() => "No such route"))() }
  catch { app.innerHTML = "Something went wrong" }
  const end = document.getElementById("end");
  if (end) new IntersectionObserver(([seen]) => {
    if (seen.isIntersecting && !end.children.length) end.innerHTML = `<img src="/${"late"}.png">`;
  }).observe(end);
}
addEventListener("popstate", draw);
draw();
"""
CHUNK = """export const view = `A long read<div style="height: 3000px"></div><p id="end">End</p>`"""


def deploy(site, build, price="Twelve pounds a page"):
    """The server gives the shell for /rates, and knows nothing of /long."""
    shell = page(f'<div id="app"></div><script type="module" src="/app-{build}.js"></script>')
    site.routes.clear()
    site.routes |= {"/": shell, "/rates": shell, "/late.png": png(9), "/shade.png": png(4)}
    site.routes[f"/app-{build}.js"] = script(APP.replace("BUILD", build))
    site.routes[f"/chunk-{build}.js"] = script(CHUNK)
    site.routes["/api/rates"] = lambda seen: data(price) if seen.headers["X-Api-Key"] else Reply(status=400)


def read_through(offline_tab, folder, price, name="rates.html"):
    tab = offline_tab.open(folder / "index.html")
    tab.click("text=rates")
    tab.wait_for_selector(f"h1:has-text('{price}')")
    assert tab.url.endswith(name)
    tab.go_back()
    tab.click("text=long")
    tab.locator("#end").scroll_into_view_if_needed()
    tab.wait_for_function("document.images[0]?.naturalWidth == 9")
    assert offline_tab.blocked == offline_tab.missing == offline_tab.errors == []


def test_it_is_copied_whole_and_follows_its_data_and_its_builds(site, mirror, offline_tab, opened):
    deploy(site, "a1")
    report = mirror.sync("--reader-pages")
    assert (report["pages"], report["notices"], report["problems"]) == (3, [], [])
    assert "shade.png" in mirror.files()
    assert len(mirror.asked) == len(set(mirror.asked)) + 1  # a new site’s address is looked at first
    read_through(offline_tab, mirror.folder, "Twelve")

    opened()
    before = mirror.stamps()
    assert (mirror.sync()["changes"], opened(), mirror.stamps()) == ([], [], before)

    deploy(site, "a1", "Thirty guineas a page")
    assert ("stale", "rates.html") in changes(mirror.sync())
    assert opened() == ["/rates"]
    tab = offline_tab.open(next(mirror.folder.glob("_* - start here.html")))
    tab.fill("input[type=search]", "guineas")
    tab.wait_for_selector("mark:has-text('guineas')")

    before = mirror.contents()
    site.routes["/api/rates"] = Reply(status=500)
    report = mirror.sync(status=1)
    assert (list(problems(report).values()), mirror.contents()) == ([["/api/rates"]], before)

    deploy(site, "b2", "Thirty guineas a page")
    report = mirror.sync()
    assert (report["problems"], dead_links(mirror.folder)) == ([], [])
    assert [path for path in mirror.files() if "-a1" in path] == []
    assert mirror.run("report")["findings"] == []
    read_through(offline_tab, mirror.folder, "Thirty")


def test_the_other_commands_keep_it_working(site, mirror, offline_tab, opened, monkeypatch, tmp_path):
    deploy(site, "a1")
    mirror.sync()
    first = mirror.contents()
    deploy(site, "b2", "Thirty guineas a page")
    assert ("stale", "rates.html") in changes(mirror.run("check"))
    assert mirror.contents() == first
    opened()
    assert (mirror.sync()["problems"], opened()) == ([], [])
    read_through(offline_tab, mirror.folder, "Thirty")
    second = mirror.contents()

    mirror.run("move", "rates.html", "shop/prices.html", "--apply")
    read_through(offline_tab, mirror.folder, "Thirty", "shop/prices.html")
    moved = mirror.contents()
    for path in moved:
        if path.endswith(".js"):
            (mirror.folder / path).write_text("damaged")
    mirror.run("verify")
    assert mirror.contents() == moved

    mirror.run("restore", 1)
    read_through(offline_tab, mirror.folder, "Twelve")
    mirror.run("sync", "--resume")
    assert mirror.contents() == second

    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "another computer"))
    report = mirror.sync("--take-over")
    assert (report["changes"], report["problems"], mirror.contents()) == ([], [], second)


def test_a_held_run_is_accepted_with_what_its_scripts_need(site, mirror, offline_tab):
    site.routes |= {"/": page('<a href="/a">a</a><a href="/b">b</a>'), "/a": page("A"), "/b": page("B")}
    mirror.sync()
    before = mirror.contents()
    deploy(site, "a1")
    assert (mirror.sync(status=1)["outcome"], mirror.contents()) == ("held", before)
    assert (mirror.run("accept")["problems"], mirror.asked) == ([], [])
    read_through(offline_tab, mirror.folder, "Twelve")


def test_fragment_routes_and_a_scripts_redirect_over_https(cli, offline_tab, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with LoopbackSite(certificate=authority.issue_cert("127.0.0.1")) as site:
        site.routes["/"] = page(
            """<nav><a href="#/team">Team</a><a href="old">Old</a></nav><main id=out></main><script>
            (onhashchange = async () => {
              const reply = await fetch(`/${location.hash.slice(2) || "home"}.json`);
              out.innerText = location.protocol == "https:" && await reply.json();
            })()</script>"""
        )
        site.routes |= {"/home.json": data("Welcome to the harbour"), "/team.json": data("Ann and Bob row")}
        site.routes |= {
            "/old": page('<script>location.replace("/me" + "nu")</script>'),
            "/menu": page("<p>Soup"),
        }
        mirror = Mirror(cli, site, tmp_path / "copy")
        assert mirror.sync()["problems"] == []
    tab = offline_tab.open(mirror.folder / "index.html")
    tab.click("text=Team")
    tab.wait_for_selector("main:has-text('Ann and Bob')")
    tab.click("text=Old")
    tab.wait_for_selector("p:has-text('Soup')")


def test_the_first_request_over_https_is_seen_on_a_slow_computer(site, mirror, monkeypatch):
    real = trustme.CA
    monkeypatch.setattr(trustme, "CA", lambda: time.sleep(4) or real())
    proxy._tls_context.cache_clear()
    site.routes["/"] = page("Hi<script>fetch(`https://${location.host}/seats`, {method: 'POST'})</script>")
    mirror.sync()
    (needs,) = mirror.run("ready")["exceptions"]
    assert needs["addresses"] == [f"https://{site.host}/seats"]


def test_a_bare_fragment_is_a_route_but_a_misspelt_anchor_is_not(site, mirror):
    site.routes["/"] = page(
        """<a href="#out">Skip</a><a href="#team">Team</a><a href="#boats">Boats</a>
        <a href="/manual">Manual</a><main id=out></main>
        <script>(onhashchange = () => out.innerText = `Here is ${location.hash}`)()</script>"""
    )
    site.routes["/manual"] = page(
        """<a href="#oars">Oars</a><a href="#sials">Sails</a><h2 id=oars>Oars</h2><h2 id=sails>Sails</h2>
        <script>addEventListener("hashchange", () => scrollBy(0, -40))</script>"""
    )
    mirror.sync()
    pages = [path.rpartition("-")[0] or path for path in mirror.files() if path.endswith(".html")]
    assert sorted(pages) == ["index-route-boats", "index-route-team", "index.html", "manual.html"]
