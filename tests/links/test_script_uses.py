import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror_gui.links.rewrite.scripts.import_maps import ImportMap
from mirror_gui.links.rewrite.scripts.script_code import code_of
from tests.support.links import HOME, document, fixed, targets


def wanted(code):
    return targets(f"<script type=module>{code}</script>", "/a/p.html")


@pytest.mark.parametrize(
    "code",
    [
        'import "./x"',
        "import a, {b as c, from} from './x';",
        'import*as a from"./x"',
        'import from from "./x"',
        'import {\n  a, // one\n  "b c" as d /* two */\n} from "./x"',
        'export * from "./x"',
        'export*as a from"./x"',
        'export {a as default} from "./x"',
        'import a from "./x" with {type: "json"}',
        "await import(/* chunk */ `./x`)",
        'import("./\\u0078")',
        'new URL("x", import.meta.url)',
        'fetch("x")',
        'window.fetch("x", {method: "GET"})',
        'fetch(new Request("x"))',
        'fetch(new URL("x", location.href))',
        'fetch(location.origin + "/a/x")',
        'fetch("x?t=" + Date.now())',
        "fetch(`x?${Math.random()}`)",
        'const address = "x"\nfetch(address)',
        'const BASE = "/a"; fetch(`${BASE}/x`)',
        'function load(url) { return fetch(url) } load("x")',
        'const load = async (url) => (await fetch(url)).json(); load("x")',
        'request.open("GET", "x", true)',
        '$.getJSON("x", show)',
        '$.ajax({dataType: "json", url: "x"})',
        'a = b / c; fetch("x"); d = e / f',
        'a = /["/]/; fetch("x")',
        'if (a) /"/.test(b); fetch("x")',
        'a = `${ {b: "}"}.b + `${await fetch("x")}` }`',
    ],
)
def test_found(code):
    assert wanted(code) == ["/a/x"]


@pytest.mark.parametrize(
    "code",
    [
        '// import "./x"',
        '/* fetch("x") */',
        """a = 'import "./x"; fetch("x")'""",
        'a = `\nimport b from "./x"`',
        'a = /fetch("x")/',
        'model.fetch("x"); prefetch("x"); db.import("./x")',
        'export {a}; b = "./x"',
        'export default "./x"',
        'import "react"',
        'fetch("x", {method: "POST"})',
        'request.open("PUT", "x")',
        'window.open("get.html", "x")',
        'fetch("x/" + id)',
        'fetch("x?id=" + id)',
        'fetch("x".toUpperCase())',
        'let address = "x"; address += id; fetch(address)',
        'fetch(new URL("x", server))',
    ],
)
def test_not_found_and_not_touched(code):
    page = f"<script type=module>{code}</script>"
    assert wanted(code) == []
    assert fixed(page) == page


def test_a_data_block_is_not_a_script():
    assert targets('<script type="text/template">fetch("x")</script>') == []


def test_a_script_file_names_its_imports_but_leaves_its_fetches_to_the_page():
    assert targets('import "./n.js"; fetch("d.json")', "/js/m.js") == ["/js/n.js"]


def test_a_page_whose_data_was_not_saved_gets_no_help():
    page = '<script>fetch("/d.json")</script>'
    assert fixed(page, unsaved=["/d.json"]) == page


@pytest.mark.parametrize(
    ("specifier", "importer", "target"),
    [
        ("lib", "/m.js", "/v2/lib.js"),
        ("lib", "/old/m.js", "/v1/lib.js"),
        ("kit/a.js", "/m.js", "/kit/src/a.js"),
        ("./x.js", "/m.js", "/x-1f.js"),
        ("./y.js", "/m.js", "/y.js"),
    ],
)
def test_import_maps(specifier, importer, target):
    text = """{"imports": {"lib": "/v2/lib.js", "kit/": "./kit/src/", "/x.js": "/x-1f.js", "odd": 3},
        "scopes": {"/old/": {"lib": "/v1/lib.js"}}}"""
    assert ImportMap(["not json", "[]", text], HOME + "/").target(specifier, HOME + importer) == HOME + target


PIECES = [
    "import",
    "export",
    "fetch",
    ".meta",
    " from",
    "new URL",
    "${",
    "/*",
    "*/",
    "a=",
    *"\"'`/\\(){}[]\n,+a*",
]


@given(st.lists(st.sampled_from([*PIECES, '"./x"', ",import.meta.url)"]), max_size=30).map("".join))
def test_any_text_can_be_read_and_fixed(code):
    assert len(code_of(code.encode())) == len(code)
    assert isinstance(document(code, "/m.js").targets(), dict)
    assert fixed(f"<script>{code}</script><p>end").endswith("<p>end")
