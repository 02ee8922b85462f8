"""What a script's code names, and the edits that lead it through the runtime."""

import json
import re

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror_gui.links.rewrite.scripts.import_maps import ImportMap
from mirror_gui.links.snapshots import with_snapshot
from mirror_gui.links.types import Original
from tests.support.links import HOME, document, fixed, targets


def wanted(code):
    return targets(f"<script type=module>{code}</script>", "/a/p.html")


def edited(code):
    """Inline code after fixing, with L for the runtime."""
    page = fixed(f"<script type=module>{code}</script>")
    return page.partition("<script type=module>")[2].removesuffix("</script>").replace("__live", "L")


@pytest.mark.parametrize(
    "code",
    [
        'import "./x"',
        "import a, {b as c, from} from './x';",
        'import*as a from"./x"',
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
        'request.open("GET", "x", true)',
        'new Worker("x")',
        'importScripts("x")',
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
        '/* fetch("x"); location.href */',
        """a = 'import "./x"; fetch("x"); window.location'""",
        'a = `\nimport b from "./x"`',
        'a = /fetch("x")|a.location/',
        'model.fetch("x"); prefetch("x"); db.import("./x")',
        'export {a}; b = "./x"',
        'export default "./x"',
        'import "react"',
        'fetch("x", {method: "POST"})',
        'fetch("x", options)',
        'request.open("PUT", "x")',
        'window.open("get.html", "x")',
        'fetch("x/" + id); fetch(`x/${id}`)',
        'a = folder + "/x.png"',
        "let location; function f(location) {}; a = {location: 1}; b.location(); geolocation.x",
        "[location] = a; (location) = b; ((location))++; for (location of c);",
        "new location.Finder(); new a.location.Finder(); class A { m() { super.location } }",
    ],
)
def test_not_found_and_not_touched(code):
    assert (wanted(code), edited(code)) == ([], code)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("location.href", "L(location).href"),
        ("a.b().location = c", "L(a.b()).location = c"),
        ("a['location']", "L(a)['location']"),
        ("a?.b.location.href", "L(a?.b)?.location.href"),
        ("a.location.b.location", "L(L(a).location.b).location"),
        ("location = location + '#a'", "location = L.to(location,L(location) + '#a')"),
        ("a = {location}", "a = {location:L(location)}"),
        ("const {location: here} = a", "const {location: here} = L(a)"),
        ("({location = 1} = a)", "({location = 1} = L(a))"),
        ("({location} = a) => 1", "({location} = L(a)) => 1"),
        ("typeof(a).location", "typeof/**/L((a)).location"),
        ("class A { here = location }", "class A { here = L(location) }"),
        ("import(a); import.meta.url", "L.importer()(a); L.meta().url"),
    ],
)
def test_edits(code, expected):
    assert edited(code) == expected


def test_a_directive_stays_first():
    assert fixed('#!/bin/x\n"use strict"\nlocation.x', "/s.js").startswith('#!/bin/x\n"use strict"\n;')


def test_a_handler_keeps_its_character_references():
    page = fixed('<p onclick="a&amp;&amp;(location=&quot;/x&quot;)">')
    assert page.endswith('<p onclick="a&amp;&amp;(location=__live.to(location,&quot;/x&quot;))">')


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk", "utf-16le", "utf-16be"])
def test_a_character_that_holds_a_backslash_or_a_quote_is_not_syntax(encoding):
    code = 'a = "表"; b = "乗"; c = location.href; d = "location.href"'
    result = fixed(code.encode(encoding), "/s.js", charset=encoding).decode(encoding)
    assert result.endswith(code.replace("c = location", "c = __live(location)"))


def test_a_data_block_is_not_a_script():
    page = '<script type="text/template">fetch("x"); location.href</script>'
    assert (targets(page), fixed(page)) == ([], page)


def test_a_script_file_names_its_imports_but_leaves_its_fetches_to_the_page():
    assert targets('import "./n.js"; fetch("d.json")', "/js/m.js") == ["/js/n.js"]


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


def test_the_sites_text_stays_text_in_the_runtimes_tags():
    name = '"></script><img src=x onerror=alert(1)>&amp;'
    table = json.dumps({"imports": {name: "/a.js"}}).replace("<", "\\u003c")
    page = lxml.html.fromstring(fixed(f"<script type=importmap>{table}</script><script>1</script>"))
    assert not page.xpath("//img")
    assert json.loads(page.xpath("//@data-page")[0])["scopes"] == {"": {name: HOME + "/a.js"}}


def test_a_snapshot_cannot_end_the_element_that_hides_it():
    page = Original(b"<p>", "text/html", "", HOME)
    data = with_snapshot(page, b'<body><p title="</NOSCRIPT><img onerror=a()>"></body>').data
    assert data.lower().count(b"</noscript") == 1


def test_xml_gets_nothing_after_its_root():
    page = Original(b"<html/>", "application/xhtml+xml", "", HOME)
    assert with_snapshot(page, b"<body>Built</body>") == page


PIECES = ["import", "export", "fetch", "location", ".location", ".meta", " from", "new URL", "${", "/*", "*/"]
MARKS = ['"./x"', ",import.meta.url)", "a=", "?.", "\\u", "\\ud800", *"\"'`/\\(){}[]\n,+a*=é\0"]


@given(st.lists(st.sampled_from([*PIECES, *MARKS]), max_size=30).map("".join) | st.text())
def test_any_text_can_be_read_and_fixed(code):
    assert isinstance(document(code, "/m.js").targets(), dict)
    assert len(fixed(code, "/m.js")) >= len(code) - code.count("\\") * 5
    assert fixed(f"<script>{code}</script><p>end").endswith("<p>end")


# Each is an expression, and takes one for its @.
FORMS = """
    (@).location;(@)?.location;(@)?.none?.x.location;(@)["location"];o?.none?.location.x;[@][0];(@,location);
    (location=@);((location)=@);(o.location=@);(o.location??=@);({location,a:@});({...o,location:@}).location;
    (location=>@)(o);(({location})=>location)(@);(({location}=o)=>@)();({location}=@);({a=location}=@);
    ({location:a=@}=o);([location]=[@]);typeof(@).location;delete(@).location;`${@}${location}`;
    new o.location.Kind(@);new(@).location.Kind;new(o.location.Kind)(@);(@).location?.who?.();
    (function(){return(@).location})();(function*(){yield location})().next(@);new class{location=location};
    (@)?location:o.location;(@)in location;((@).location++)
"""
EXPRESSIONS = st.recursive(
    st.sampled_from(["o", "location", "o.location", "o.none", "'location'"]),
    lambda inner: st.builds(
        lambda form, part: form.replace("@", part), st.sampled_from(re.split(r";\s*", FORMS.strip())), inner
    ),
)
RUN = """(code) => {
  delete self.__live;
  const scene = `var a, location = {name: "bare", location: {name: "inner"}};
    var o = {location: {name: "owned", Kind: class { made = 1 }, who() { return this.name }}};`;
  const run = new Function(scene + code + "; return JSON.stringify([result, o, location])");
  try { return run() } catch (error) { return error.name }
}"""


def test_edits_leave_valid_code_valid_and_its_other_locations_alone(offline_tab):
    """A browser is the judge. With no runtime in its page, the edits must change nothing at all."""

    @given(st.lists(EXPRESSIONS, min_size=10, max_size=10))
    def check(expressions):
        codes = [f"var result = {each}" for each in expressions]
        run_all = f"(codes) => codes.map({RUN})"
        edited_codes = [fixed(code, "/s.js") for code in codes]
        assert offline_tab.page.evaluate(run_all, edited_codes) == offline_tab.page.evaluate(run_all, codes)

    check()
