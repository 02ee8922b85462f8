"""sync --browser, with the real helper process."""

import json
import os
import subprocess
import sys
import threading

import pytest

from mirror_gui.app import credentials, syncing
from mirror_gui.app.app import App
from mirror_gui.errors import Cancelled
from mirror_gui.model.cookies import PlainCookie, jar_cookie
from mirror_gui.progress import Monitor
from mirror_gui.sync.crawl.browser import process, renderer
from tests.support.scripted import data, site_of
from tests.support.server import Reply, page, png, script

SHELL = page('<div id="app"></div><script type="module" src="/app.js"></script>')
APP = """
const app = document.getElementById("app");
document.head.appendChild(document.createElement("style")).sheet.insertRule("h1 {color: red}");
const views = {
  "/": () => `<h1 id="n${Math.random()}">Home</h1><a href="/rates">Rates</a> <a href="/long">Long</a>`,
  "/rates": async () => `<h1>${await (await fetch("/api/" + "rates")).json()}</h1><x-note></x-note>`,
  "/long": () => `<div style="height: 3000px"></div><p id="end">End</p>`,
};
customElements.define("x-note", class extends HTMLElement {
  connectedCallback() { this.attachShadow({mode: "closed"}).innerHTML = "<p style='height: 77px'>" }
});
async function draw() {
  try { app.innerHTML = await (views[location.pathname] ?? (() => "No such route"))() }
  catch { app.innerHTML = "Something went wrong" }
  const end = document.getElementById("end");
  if (end) new IntersectionObserver(([seen]) => {
    if (seen.isIntersecting) end.innerHTML = `<img src="/${"late"}.png">`;
  }).observe(end);
}
addEventListener("popstate", draw);
draw();
"""


def test_a_script_built_site_is_readable_stays_unchanged_and_survives_a_failure(site, mirror, offline_tab):
    # The server knows nothing of /long: only the router does.
    site.routes |= {"/": SHELL, "/rates": SHELL, "/app.js": script(APP), "/late.png": png(9)}
    site.routes["/api/rates"] = data("£12 a page")
    assert "--browser" in mirror.sync()["notices"][0]
    report = mirror.sync("--browser")
    assert (report["pages"], report["notices"], report["problems"]) == (3, [], [])

    tab = offline_tab.open(mirror.folder / "index.html")
    assert tab.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(255, 0, 0)"
    tab.click("text=Rates")
    assert tab.inner_text("h1") == "£12 a page"
    assert tab.evaluate("document.querySelector('x-note').getBoundingClientRect().height") == 77
    tab.go_back()
    tab.click("text=Long")
    tab.wait_for_function("document.images[0]?.naturalWidth == 9")
    assert offline_tab.blocked == offline_tab.missing == offline_tab.errors == []

    before = mirror.contents()
    site.routes["/api/rates"] = Reply(status=500)
    report = mirror.sync("--browser", status=1)
    assert [item["address"] for item in report["problems"][0]["items"]] == [site.origin + "/rates"]
    assert (report["written"], mirror.contents()) == (0, before)


def test_fragment_routes_redirects_and_pages_that_need_no_browser(site, mirror, offline_tab):
    site.routes["/"] = page(
        """<nav><a href="#/team">Team</a><a href="old">Old</a></nav><main id=out></main><script>
        (onhashchange = () => setTimeout(() => out.innerText = "At " + location.hash, 300))()
        </script>"""
    )
    site.routes["/old"] = page('<script>location.replace("/menu.html")</script>')
    site.routes["/menu.html"] = page(
        "<p>Menu</p><script>onclick = () => document.body.append('Open')</script>"
    )
    mirror.sync("--browser")
    tab = offline_tab.open(mirror.folder / "index.html")
    tab.click("text=Team")
    assert tab.inner_text("main") == "At #/team"
    tab.click("text=Old")
    assert tab.inner_text("p") == "Menu"
    assert mirror.text("menu.html") == site.routes["/menu.html"].body.decode()


def test_the_rules_and_the_sign_in_hold_in_the_browser(site, other_site, mirror, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("document.body.append('LEAK' + 'ED')")
    site.routes["/"] = page("Hello")
    # The browser itself can look up no name, so this also shows that it goes through the gate.
    mirror.address = site.url.replace("127.0.0.1", "localhost")
    mirror.sync("--browser", "--this-host-only", "--exclude", "/private")
    app = App()
    credentials.keep_cookies(
        site_of(mirror), app.secrets, [jar_cookie(PlainCookie("localhost", "/", "pass", "first"))]
    )
    site.routes["/me"] = lambda seen: Reply(
        seen.headers.get("Cookie", "").replace("pass=", "known as ").encode(),
        headers={"Set-Cookie": "pass=second; Path=/; HttpOnly"},
    )
    site.routes["/"] = page(
        f"""<link rel="preconnect" href="{other_site.url}"><script src="{secret.as_uri()}"></script><script>
        for (const address of ["/private/a", "/logout", "{other_site.url}"]) fetch(address).catch(() => {{}});
        new WebSocket("ws://{other_site.host}/");
        fetch("/me").then(r => r.text()).then(text => document.body.append(text));
        </script>"""
    )
    site.take()
    mirror.sync()
    assert (set(mirror.asked), other_site.connections) == ({"/", "/me"}, 0)
    assert "known as first" in mirror.text("index.html")
    assert "LEAKED" not in mirror.text("index.html")
    assert [each.value for each in credentials.cookies_of(site_of(mirror), app.secrets).cookies] == ["second"]


def test_a_page_that_hangs_keeps_its_file_and_can_be_cancelled(site, mirror, monkeypatch):
    site.routes["/"] = page("As it was")
    mirror.sync("--browser")
    before = mirror.contents()
    site.routes["/"] = page('<script src="/spin.js"></script>')
    site.routes["/spin.js"] = script("for (;;);")
    with monkeypatch.context() as patch:
        patch.setattr(renderer, "PAGE_SECONDS", 0.5)
        patch.setattr(process, "GRACE_SECONDS", 0.5)
        assert mirror.sync(status=1)["problems"][0]["cause"] == "timeout"

    monkeypatch.setattr(renderer, "PAGE_SECONDS", 3600)
    monitor = Monitor()
    site.routes["/spin.js"] = lambda _: monitor.cancel() or script("for (;;);")
    with pytest.raises(Cancelled):
        syncing.sync_site(App(), site_of(mirror), monitor)
    assert mirror.contents() == before
    assert "render" not in [thread.name for thread in threading.enumerate()]


def test_the_helper_needs_no_display_and_ends_with_its_parent(site, mirror):
    site.routes["/"] = page("Hello")
    mirror.sync()
    setup = process.Setup(renderer.site_to_json(site_of(mirror)), site.address[1], "test", [])
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "mirror_gui.browser_helper"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as helper:
        helper.stdin.write(process.to_line(setup))
        helper.stdin.flush()
        assert json.loads(helper.stdout.readline())["markup"] == ""
        helper.stdin.close()
        assert helper.wait(60) == 0


def test_a_browser_that_cannot_start_is_explained(site, mirror, monkeypatch):
    site.routes["/"] = SHELL
    monkeypatch.setattr(sys, "frozen", True, raising=False)  # Python itself refuses the helper's flag
    assert "embedded browser could not be started" in json.dumps(mirror.sync("--browser", status=3))
