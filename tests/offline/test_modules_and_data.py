"""Default settings, checked in a browser with no network."""

import shutil

import pytest

from tests.support.mirror import problems
from tests.support.scripted import data
from tests.support.server import Reply, css, page, png, redirect, script


def module(code):
    return page(f'<script type="module">{code}</script>')


def loading(address, kind="module"):
    return page(f'<script type="{kind}" src="{address}"></script>')


WIDTH = "const i = new Image(); i.src = %s; await i.decode(); self.result = i.width == 7 && 'ok'"
XHR = """const r = new XMLHttpRequest(); r.open("GET", "/d/ok.json"%s)"""
CASES = {
    "cycle": {
        "": loading("/cycle/a.js"),
        "a.js": script('import {b} from "./b.js"; export function a() { return "o" } self.result = b()'),
        "b.js": script('import {a} from "/cycle/a.js"; export const b = () => a() + "k"'),
    },
    "shared-once": {
        "": page(
            '<link rel=modulepreload href="s.js" integrity="sha256-x">'
            '<script type=module src="a.js" crossorigin>'
            '</script><script type=module>import "./s.js"; self.result = runs == "sa" && "ok"</script>'
        ),
        "a.js": script('export * from "./s.js"; runs += "a"'),
        "s.js": script('self.runs = (self.runs ?? "") + "s"'),
    },
    "late": {
        "": module('self.result = await (await import("./sub/a.js")).get()'),
        "sub/a.js": script('export const get = async () => (await import("../b.js?v=2")).default'),
        "b.js?v=2": script('export default "ok"'),
    },
    "late-in-classic": {
        "": loading("js/a.js", "text/javascript"),
        "js/a.js": script('let a = 1\nimport("./b.js").then(b => self.result = b.word)'),
        "js/b.js": script('export const word = "ok"'),
    },
    "late-style": {
        "": loading("assets/a.js"),
        "assets/a.js": script(
            'const __vite__mapDeps = (i, all = ["late-style/assets/b.css"]) => all[i];'
            'const link = document.createElement("link"); link.rel = "stylesheet"; link.crossOrigin = "";'
            'link.href = "/" + __vite__mapDeps(0); link.onload = () => self.result = "ok";'
            "document.head.append(link); export {}"
        ),
        "assets/b.css": css("p {color: red}"),
    },
    "import-map": {
        "": page(
            '<script type="importmap">{"imports": {"lib": "./v/lib.js", "kit/": "/import-map/k/"}}</script>'
            '<script type=module>import {word} from "lib"; self.result = word</script>'
        ),
        "v/lib.js": script('export {word} from "kit/w.js"'),
        "k/w.js": script('export {word} from "kit/z.js"'),
        "k/z.js": script('export const word = "ok"'),
    },
    "meta-url": {
        "": loading("js/a.js"),
        "js/a.js": script(WIDTH % 'new URL("/meta-url/p?size=7", import.meta.url)'),
        "p?size=7": png(7),
    },
    "meta-url-inline": {"": module(WIDTH % 'new URL("/d/7.png", import.meta.url)')},
    "meta-url-data": {
        "": loading("js/a.js"),
        "js/a.js": script('self.result = await (await fetch(new URL("w.json", import.meta.url))).json()'),
        "js/w.json": data("ok"),
    },
    "json-module": {"": module('import word from "/d/ok.json" with {type: "json"}; self.result = word')},
    "redirected": {
        "": loading("latest.js"),
        "latest.js": redirect("/redirected/2/a.js"),
        "2/a.js": script('import {é} from "./b.js"; self.result = é == "</script>€" && "ok"'),
        "2/b.js": script('export const é = "</script>€"'),
    },
    "relative-to-the-page": {
        "": loading("/d/get.js", "text/javascript"),
        "word.json?lang=en": data("ok"),
    },
    "request": {
        "": page(
            f"<script>{XHR % ''}; r.responseType = 'json'; r.setRequestHeader('A', 'b');"
            "r.onload = () => self.result = r.status == 200 && r.response; r.send()</script>"
        )
    },
    "blocking-request": {
        "": page(f"<script>{XHR % ', false'}; r.send(); result = JSON.parse(r.responseText)</script>")
    },
    "bytes": {
        "": module(
            'const bytes = await (await fetch("b.bin?t=" + Date.now())).bytes();'
            'self.result = bytes.join() == "0,255,128" && "ok"'
        ),
        "b.bin": Reply(bytes([0, 255, 128]), "application/octet-stream"),
    },
    "markup": {
        "": module(
            'document.body.innerHTML = await (await fetch("/d/menu.html")).text();'
            + WIDTH % "document.images[0].src"
        )
    },
    "legacy-page": {
        "": Reply(
            "<script>fetch('/d/ok.json').then(() => result = 'é' == '\\xe9' && 'ok')</script>".encode(
                "cp1252"
            ),
            "text/html; charset=windows-1252",
        )
    },
}
SHARED = {
    "/d/ok.json": data("ok"),
    "/d/7.png": png(7),
    "/d/get.js": script('fetch("word.json?lang=en").then(r => r.json()).then(w => self.result = w)'),
    "/d/menu.html": Reply(b'<img src="/d/7.png">'),
}


def result_of(tab, file):
    return (
        tab.open(file)
        .wait_for_function("self.result !== undefined && [result]", timeout=10_000)
        .json_value()[0]
    )


def test_every_kind_works_wherever_the_copy_is_put(site, mirror, offline_tab, tmp_path):
    site.routes |= {f"/{name}/{path}": reply for name, case in CASES.items() for path, reply in case.items()}
    site.routes |= SHARED | {"/": page("".join(f'<a href="/{name}/">.</a>' for name in CASES))}
    assert problems(mirror.sync()) == {}
    assert mirror.sync()["written"] == 0
    assert "script" not in mirror.text("index.html")
    moved = shutil.move(mirror.folder, tmp_path / "a stick (é)")
    for name in CASES:
        try:
            result = result_of(offline_tab, moved / name / "index.html")
        except Exception:
            pytest.fail(f"{name}: {offline_tab.errors}")
        assert (name, result, offline_tab.errors, offline_tab.missing) == (name, "ok", [], [])
        assert offline_tab.blocked == []


def test_a_bundle_is_held_once_and_its_change_leaves_the_pages_alone(site, mirror, offline_tab):
    site.routes |= {f"/{n}.html": page(f'{n}<script type=module src="/b.js"></script>') for n in range(20)}
    site.routes["/"] = page("".join(f'<a href="/{n}.html">.</a>' for n in range(20)))
    site.routes["/b.js"] = script(f'self.result = "one"; export const filler = "{"x" * 100_000}"')
    mirror.sync()
    before = mirror.contents()
    assert sum(len(mirror.text(path)) for path in before if not path.endswith("runtime.js")) < 230_000
    site.routes["/b.js"] = script('self.result = "two"')
    mirror.sync()
    after = mirror.contents()
    assert all(after[path] == before[path] for path in before if path.endswith(".html"))
    assert result_of(offline_tab, mirror.folder / "7.html") == "two"


def test_pages_follow_what_their_script_wants_and_a_restored_version_works(site, mirror, offline_tab, cli):
    fetching = 'fetch("%s").then(r => r.json()).then(w => self.result = w)'
    site.routes |= {"/": loading("/s.js", ""), "/a.json": data("a"), "/b.json": data("b")}
    site.routes["/s.js"] = script('self.result = "plain"')
    mirror.sync()
    plain = mirror.contents()
    for name in "ab":
        site.routes["/s.js"] = script(fetching % f"/{name}.json")
        mirror.sync()
        assert result_of(offline_tab, mirror.folder / "index.html") == name
    assert "a.json" not in mirror.contents()
    site.routes["/s.js"] = script('self.result = "plain"')
    mirror.sync()
    assert mirror.contents().keys() == plain.keys()
    assert mirror.contents()["index.html"] == plain["index.html"]
    assert cli("restore", mirror.folder, "2").status == 0
    assert result_of(offline_tab, mirror.folder / "index.html") == "a"


def test_a_copy_still_works_after_another_computer_takes_it_over(
    site, mirror, offline_tab, monkeypatch, tmp_path
):
    site.routes |= {"/": module('self.result = await (await fetch("d.json")).json()'), "/d.json": data("ok")}
    mirror.sync()
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "second"))
    assert mirror.sync("--take-over")["written"] == 0
    assert result_of(offline_tab, mirror.folder / "index.html") == "ok"


def test_lookalikes_cause_no_request_and_no_edit(site, mirror):
    code = """// import "/no.js"\nconst s = 'fetch("/no.json")', t = `import("/no.js")`"""
    site.routes |= {"/": page(f'<script>{code}</script><script src="s.js"></script>'), "/s.js": script(code)}
    mirror.sync()
    assert set(mirror.asked) == {"/", "/s.js"}
    assert mirror.text("s.js") == code
    assert f"<script>{code}</script>" in mirror.text("index.html")


def test_a_router_sees_the_live_address(site, mirror, offline_tab):
    site.routes["/"] = page(
        f'<main>{"Rates and dates. " * 20}</main><script type=module src="r.js"></script>'
    )
    site.routes["/r.js"] = script(
        'addEventListener("popstate", () => {});'
        'self.result = location.pathname == "/" ? "Found" : "Not found"'
    )
    mirror.sync()
    assert result_of(offline_tab, mirror.folder / "index.html") == "Found"
