"""What the site's server sees of the recorder, and what the copy keeps of the account."""
# ruff: noqa: E501

import base64
import re
from functools import partial

import pytest

from mirror_gui.app import sites
from mirror_gui.app.app import App
from mirror_gui.fetch.client import Client
from mirror_gui.model.cookies import PlainCookie, SignIn, jar_cookie
from mirror_gui.progress import Monitor
from tests.support import server
from tests.support.scripted import data
from tests.support.server import Reply, page, png, redirect, script

GET = "<script>const get = (...given) => fetch(...given).catch(() => {})</script>"


@pytest.fixture
def methods(monkeypatch):
    """The method of each request that reaches a test site, even one that it does not serve."""
    seen, parse = set(), server._Handler.parse_request
    monkeypatch.setattr(
        server._Handler, "parse_request", lambda self: (parse(self), seen.add(self.command))[0]
    )
    return seen


def test_no_form_is_sent_and_no_acting_control_is_used(site, mirror, methods):
    site.routes["/"] = page(
        """<h1>Harbour</h1>
        <form id=posted method=post action=/f/posted><button type=button onclick="get('/f/inside')">Next</button></form>
        <form id=plain action=/f/plain><input name=who value=Ann><button>Go</button></form>
        <form id=third action=/f/third><input type=hidden name=a value=1></form>
        <button onclick="plain.submit()">Go on</button>
        <button id=ask onclick="third.requestSubmit()">Onward</button>
        <form action=/f/typed><input name=note><select name=size onchange="form.submit()"><option>S<option>L</select></form>
        <form action=/f/fetched><input name=note><select id=colour name=colour
          onchange="get(form.action + '?' + new URLSearchParams(new FormData(form)))"><option>Red<option>Blue</select></form>
        <form method=post action=/f/chosen><select name=n onchange="form.submit()"><option>1<option>2</select></form>
        <form action=/f/find><input type=search name=q></form>
        <input type=search id=one oninput="get('/s/one?q=' + value)">
        <input type=search id=two oninput="get('/s/two?filter=' + JSON.stringify({text: value}))">
        <input type=search id=late><button onclick="get('/s/late?q=' + late.value)">Find</button>
        <button id=b1 onclick="get('/b/1')">Delete</button>
        <button id=b2 onclick="get('/b/2')">Sign out</button>
        <button id=b3 onclick="get('/b/3')">Add to cart</button>
        <button class=sure>Tidy</button>
        <button class=ajax data-method=delete onclick="get('/b/5')">Away</button>
        <button class=icon onclick="get('/basket/add?item=4')">+</button>
        <button class=leads onclick="location = '/posts/7/delete'">x</button>
        <button class=put onclick="get('/b/6', {method: 'PUT'})">Tick</button>
        <button class=veiled onclick="get('/b/7', {headers: {'X-HTTP-Method-Override': 'DELETE'}})">Cross</button>
        <button class=veil onclick="get('/b/8?_method=DELETE')">Minus</button>
        <button class=harmless onclick="get('/ok/' + 'panel')">Details</button>
        <button class=menu onclick="drawn('menu')">Menu</button>
        <script>
        document.querySelector(".sure").addEventListener("click", () => confirm("Sure?") && get("/b/4"));
        function drawn(where) {
          const link = (href) => Object.assign(document.body.appendChild(document.createElement("a")), {href, text: "Link"});
          link(`/ok/${where}`);
          link(`/${where}/log` + "out");
          link(`/${where}/3/del` + "ete");
          link(`/${where}?add-to-` + "cart=3");
          link(`/${where}/method`).dataset.method = "post";
          link(`/${where}/attribute`).setAttribute("onclick", "return confirm('Sure?')");
          link(`/${where}/property`).onclick = () => confirm("Sure?");
          link(`/${where}/listener`).addEventListener("click", (event) => confirm("Sure?") || event.preventDefault());
        }
        drawn("drawn");
        get("/l/post", {method: "POST", body: "a"});
        get("/log" + "out");
        new Image().src = "/items/5/del" + "ete";
        posted.submit();
        plain.requestSubmit();
        </script>""",
        GET,
    )
    site.otherwise = lambda seen: page("Fine") if seen.path.startswith("/ok/") else page("None", status=404)
    mirror.sync()
    assert set(mirror.asked) == {"/", "/ok/drawn", "/ok/menu", "/ok/panel"}
    assert methods == {"GET"}


def test_the_rules_hold_and_nobody_is_told_of_the_visit(site, other_site, mirror, methods, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("fetch('/leaked')")
    site.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /barred", "text/plain")
    site.routes |= {"/shared.json": data(1), "/logo.png": png(), "/app.js": script("get('/shared.json')")}
    site.routes["/photo.png?size=1280x800"] = png(2)
    site.routes |= {"/detour": redirect("/private/b"), "/abroad": redirect(other_site.url)}
    site.routes["/two"] = page('<img src="/logo.png"><script src="/app.js"></script>', GET)
    site.routes["/"] = page(
        f"""<link rel=preconnect href="{other_site.url}"><script src="{secret.as_uri()}"></script>
        <img src="/logo.png"><a href="/two" ping="/pinged">Two</a>
        <script src="/app.js"></script><script src="/matomo.js"></script><script>
        for (const path of ["private/a", "barred/a", "detour", "abroad", "shared.json?_=" + Date.now()]) get("/" + path);
        get("{other_site.url}");
        new Image().src = "{other_site.url}" + "a.png";
        for (const host of ["{site.host}", "{other_site.host}"]) new WebSocket(`ws://${{host}}/socket`);
        new Image().src = "/" + "photo.png?size=1280x800";
        new EventSource("/" + "events");
        navigator.sendBeacon("/" + "seen", "a");
        get("/" + "visited", {{keepalive: true}});
        get("/g/" + "collect?v=2");
        new Image().src = "/" + "pixel.gif?id=1";
        new Image().src = "/" + "count?page=" + encodeURIComponent(location.href);
        new Image().src = "/" + "hit.gif?r=" + Math.random();
        get("/" + "stats?ref=&url=" + encodeURIComponent(location.href) + "&screen=" + screen.width + "x" + screen.height);
        document.head.append(Object.assign(document.createElement("script"), {{src: "/gtag/" + "js?id=G-1"}}));
        </script>""",
        GET,
    )
    mirror.sync("--this-host-only", "--exclude", "/private")
    # A new site’s address is looked at before its first sync.
    asked = [
        "/",
        "/",
        "/photo.png?size=1280x800",
        "/abroad",
        "/app.js",
        "/detour",
        "/logo.png",
        "/shared.json",
        "/two",
    ]
    assert (mirror.asked, methods, other_site.connections) == (sorted(asked), {"GET"}, 0)


def test_a_public_sites_scripts_reach_no_private_address(site, other_site, mirror, monkeypatch):
    if other_site.address[0] == site.address[0]:
        pytest.skip("needs a second loopback address")
    guarded = partial(Client, is_private=lambda number: number == other_site.address[0])
    monkeypatch.setattr("mirror_gui.sync.job.Client", guarded)
    site.routes["/detour"] = redirect(other_site.url + "b.json")
    site.routes["/"] = page(
        f"""Hello<iframe></iframe><script>const there = "{other_site.origin}";
        get(there + "/a.json");
        get("/" + "detour");
        new Image().src = there + "/a.png";
        import(there + "/a.js").catch(() => {{}});
        frames[0].fetch(there + "/c.json").catch(() => {{}});
        </script>""",
        GET,
    )
    mirror.sync()
    assert (set(mirror.asked), other_site.connections) == ({"/", "/detour"}, 0)


def everything_in(folder):
    """The names and bytes of all files, with whatever is held as base64."""
    held = b"\n".join(bytes(file) + file.read_bytes() for file in folder.rglob("*") if file.is_file())
    return held + b"".join(map(base64.b64decode, re.findall(rb'"base64": ?"([^"]*)"', held)))


def test_a_signed_in_site_gets_clicks_only_if_allowed_and_keeps_its_secrets(site, mirror):
    cookie, token = "c00kie-of-the-session", "t0ken9f8e7d6c5b4a3210"
    routes = {
        "/": page(
            """<button onclick="get('/' + 'panel.json')">Details</button><main></main><script>
            const text = async (path) => (await fetch("/" + path)).text();
            Promise.all(["me.json", "me.txt", "me.xml", "news.json" + location.search].map(text)).then((all) => {
              document.title = all[1];
              document.querySelector("main").append(all.join(" "), " shown at ", location.href);
            });
            </script>""",
            GET,
        ),
        "/me.json": data({"session": cookie}),
        "/me.txt": Reply(f"Café session {cookie}".encode(), "text/plain; charset=utf-8"),
        "/me.xml": Reply(f"<session>{cookie}</session>".encode(), "text/xml"),
        "/news.json": data({"news": "Regatta", "next": f"/news.json?token={token}"}),
        "/panel.json": data("Panel"),
    }

    def for_members(seen):
        if cookie not in seen.headers.get("Cookie", ""):
            return page("No", status=401)
        return routes.get(seen.path.partition("?")[0], page("None", status=404))

    site.otherwise = for_members
    app = App()
    who = SignIn("", "", cookies=(jar_cookie(PlainCookie("127.0.0.1", "/", "pass", cookie)),))
    found = sites.look_at(app, f"{site.url}?token={token}", Monitor(), who)
    sites.add_site(app, found.choices[0], str(mirror.folder), found.sign_in)
    mirror.run("sync", "--reader-pages")
    assert "/panel.json" not in mirror.asked
    assert "Regatta" in mirror.text("index.html")
    mirror.run("sync", "--click-signed-in")
    assert "/panel.json" in mirror.asked
    assert re.findall(rf".{{0,40}}(?:{cookie}|{token})".encode(), everything_in(mirror.folder)) == []
