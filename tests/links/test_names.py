import re
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirror_gui.links.addresses import address_key, resolve
from mirror_gui.links.names import NameBook, fold, is_portable, natural_name, relative_link, suits

HOME = "http://site.test:8080"
BINARY = "application/octet-stream"


def name(address, media_type="text/html", filename=""):
    return natural_name(address_key(resolve(HOME, address)), media_type, filename, home_origin=HOME)


def assert_can_share_any_disk(paths):
    assert all(map(is_portable, paths))
    folders = {str(parent) for path in paths for parent in PurePosixPath(path).parents}
    assert len({fold(path) for path in [*paths, *folders]}) == len(paths) + len(folders)


@pytest.mark.parametrize(
    ("address", "media_type", "expected"),
    [
        ("/", "text/html", "index.html"),
        ("/docs/a/", "text/html", "docs/a/index.html"),
        ("/team", "text/html", "team.html"),
        ("/old.HTM", "text/html", "old.HTM"),
        ("/theme.php", "text/css", "theme.php.css"),
        ("/logo", "image/svg+xml", "logo.svg"),
        ("/v1.2", "text/html", "v1.2.html"),
        ("/tool.xyz", BINARY, "tool.xyz"),
        ("/a.pdf", "", "a.pdf"),
        ("/Main.java", "text/plain", "Main.java"),
        ("/source.html", "text/plain", "source.html.txt"),
        ("/report.docx", "application/zip", "report.docx"),
        ("/c++.html", "text/html", "c++.html"),
        ("/50%25.png", "image/png", "50%.png"),
        ("/a%2520b.png", "image/png", "a%20b.png"),
        ("/no%231.pdf", "application/pdf", "no#1.pdf"),
        ("/caf%C3%A9.html", "text/html", "café.html"),
        ("/f.eot?#iefix", BINARY, "f.eot"),
        ("//cdn.test:81/m/i.png", "image/png", "_external/cdn.test_81/m/i.png"),
    ],
)
def test_names_stay_near_the_address(address, media_type, expected):
    assert name(address, media_type) == expected
    assert suits(expected, media_type)


@pytest.mark.parametrize(
    ("address", "media_type", "filename", "pattern"),
    [
        ("/view.php?id=1", "text/html", "", r"view\.php-id-1-#\.html"),
        ("/s.css?v=7", "text/css", "", r"s-#\.css"),
        ("/src.tar.gz?x", "application/gzip", "", r"src-#\.tar\.gz"),
        ("/men%FC.pdf", "application/pdf", "", r"menü-#\.pdf"),
        ("/get?id=4", BINARY, "plän.pdf", r"plän-#\.pdf"),
        ("/dl/4", BINARY, "..\\../a:b.pdf", r"dl/a_b-#\.pdf"),
        ("/a.css", "text/css", "f.txt", r"a\.css"),
        ("/Thumbs.db", BINARY, "", r"_Thumbs-#\.db"),
        ("/.site-mirror.json", "application/json", "", r"_\.site-mirror-#\.json"),
        ("/_external/a.html", "text/html", "", r"__external-#/a\.html"),
    ],
)
def test_changed_names_carry_a_mark_of_the_address(address, media_type, filename, pattern):
    assert re.fullmatch(pattern.replace("#", "[0-9a-f]{8}"), name(address, media_type, filename))


@pytest.mark.parametrize(
    "addresses",
    [
        "/c++.html /50%25.html /a%2520b.html /a%20b.html /no%231.html /x%2Fy.html /x_y.html",
        "/view.php?id=1 /view.php?id=2 /view.php?ID=1 /view.php",
        "/caf%C3%A9.html /cafe%CC%81.html",
        "/wiki/Help:Index /aux.html /con/x /etc./y /etc/y /a*b /wiki/Help_Index /a//b /a/b /COM%C2%B9.tar.gz",
        f"/{'語' * 100}1.html /{'語' * 100}2.html /{'/'.join(letter * 30 for letter in 'abcdefghijkl')}/z",
    ],
)
def test_natural_names_differ_whatever_the_order_of_discovery(addresses):
    paths = [name(address) for address in addresses.split()]
    assert_can_share_any_disk(paths)
    assert all(path.endswith(".html") for path in paths)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "wanted",
    [
        ["data.json", "data.json/schema", "data.json/other"],
        ["wiki/Ram.html", "wiki/RAM.html", "Img/a.png", "img/a.png"],
        ["x" * 195 + ".html", "X" * 195 + ".html"],
    ],
)
def test_clashes_are_settled_in_either_order_and_across_syncs(wanted, step):
    paths = []
    for path in wanted[::step]:
        paths.append(NameBook(paths).claim(path, path))
    assert paths[0] == wanted[::step][0]
    assert_can_share_any_disk(paths)


def test_a_folder_gets_one_treatment():
    book = NameBook(["Img/a.png", "a.html"])
    assert not book.is_free("img/b.png")
    assert book.claim("img/b.png", "b") == "Img/b.png"
    assert len({book.claim(f"a.html/{leaf}", leaf).partition("/")[0] for leaf in "xy"}) == 1


@pytest.mark.parametrize(
    "path",
    [
        "",
        "/a",
        "a//b",
        "../a",
        "a/./b",
        "a\\b",
        "C:a",
        "a /b",
        "a.",
        "NUL.txt",
        "~$a.doc",
        "a" * 201,
        "語" * 81,
    ],
)
def test_unportable_paths(path):
    assert not is_portable(path)


def test_a_name_stops_suiting_when_the_type_changes():
    assert not suits("report.html", "application/pdf")
    assert not suits("report.pdf", "text/html")


PARTS = st.one_of(
    st.sampled_from(
        ["a", "A", "a.html", "index.html", "..", "con", "é", "e\u0301", "", "~a.tmp", "_external"]
    ),
    st.text(max_size=6),
    st.builds(lambda letter, count: letter * count, st.sampled_from("xX語😀."), st.integers(30, 260)),
)
ADDRESSES = st.builds(
    lambda host, parts, query: host + "/" + "/".join(quote(part, safe="") for part in parts) + query,
    st.sampled_from([HOME, "https://[::1]:81"]),
    st.lists(PARTS, max_size=5),
    st.sampled_from(["", "?a=1"]),
)


@settings(max_examples=100)
@given(st.lists(st.tuples(ADDRESSES, st.sampled_from(["text/html", "image/png", ""]), PARTS), max_size=8))
def test_names_are_portable_distinct_and_linkable(files):
    book = NameBook()
    paths = [book.claim(name(*file), file[0]) for file in files * 2]
    assert all(is_portable(name(*file)) for file in files)
    assert_can_share_any_disk(paths)
    for path, (_, media_type, _) in zip(paths, files * 2, strict=True):
        link = relative_link(paths[0], path)
        assert suits(path, media_type)
        assert re.fullmatch(r"[\w./%~-]+", link, re.ASCII)
        assert unquote(urljoin("file:///copy/" + quote(paths[0]), link)) == "file:///copy/" + path
