import gzip

import pytest

from mirror_gui.model.plan import Move
from mirror_gui.moves.notices import access_log
from tests.support.documents import sheets_of
from tests.support.published import SiteFolder

FILES = {
    "index.html": '<link rel="stylesheet" href="s.css"><a href="news/">n</a>',
    "news/index.html": '<a href="../café.html">c</a>',
    "café.html": "",
    "s.css": "",
}
VISITS = [
    ("/news/?utm_source=x", 200, "https://a.test/links?utm_medium=y"),
    ("/news/index.html", 304, "https://a.test/links"),
    ("/caf%C3%A9.html", 200, "https://sites.google.com/view/club"),
    ("/", 200, "https://forum.test/topic.php?t=7&token=s3cr3tvalue"),
    ("/news/", 200, "https://b.test/"),
    ("/", 200, "-"),
    ("/", 200, "https://www.google.co.uk/"),
    ("/", 200, "https://uk.search.yahoo.com/search?p=ours"),
    ("/", 200, "https://duckduckgo.com/"),
    ("/", 200, "android-app://com.google.android.gm/"),
    ("/", 403, "https://spam.test/"),
    ("/wp-login.php", 404, "https://spam.test/"),
    ("/news/", 200, "http://www.ours.test/"),
    ("/caf%C3%A9.html", 200, "https://ours.test/news/"),
]
LINKS = {
    ("https://a.test/links", "news/index.html"),
    ("https://b.test/", "news/index.html"),
    ("https://sites.google.com/view/club", "café.html"),
    ("https://forum.test/topic.php?t=7&token=_hidden_", "index.html"),
}


def combined(visits=VISITS, start="", end=' "{referrer}" "Agent \\"1\\""'):
    line = start + '192.0.2.1 - ann [10/Mar/2026:13:55:36 +0000] "GET {path} HTTP/1.1" {status} 12' + end
    return "".join(line.format(path=path, status=status, referrer=by) + "\n" for path, status, by in visits)


def iis():
    first = "".join(
        f"2026-03-10 GET {path.partition('?')[0]} {path.partition('?')[2] or '-'} {by} {status}\r\n"
        for path, status, by in VISITS[:3]
    )
    second = "".join(f"{by} {status} {path}\r\n" for path, status, by in VISITS[3:])
    return (
        "\ufeff#Software: Microsoft Internet Information Services 10.0\r\n"
        f"#Fields: date cs-method cs-uri-stem cs-uri-query cs(Referer) sc-status\r\n{first}"
        f"#Fields: cs(Referer) sc-status cs-uri-stem\r\n{second}"
    )


@pytest.fixture
def ours(tmp_path):
    return SiteFolder(tmp_path / "www", FILES)


@pytest.fixture
def bring(cli, tmp_path):
    def run(folder, data):
        (tmp_path / "input").write_bytes(data.encode() if isinstance(data, str) else data)
        ran = cli("outside", "import", folder.root, tmp_path / "input")
        links = cli("outside", "list", folder.root).json["links"]
        return ran, {(link["their_page"], link["our_path"]) for link in links}

    return run


@pytest.mark.parametrize(
    "data",
    [
        combined(),
        gzip.compress(combined(VISITS[:3]).encode()) + gzip.compress(combined(VISITS[3:]).encode()),
        combined(end=' "{referrer}" "Agent" "198.51.100.1" 0.002\r'),
        combined(start="ours.test:443 ") + combined([("/", 200, "https://c.test/")], start="other.test:80 "),
        "half a line\n" + combined().replace("%C3%A9", "\\xc3\\xa9") + "x" * 70_000,
        iis(),
    ],
    ids=["combined", "gzip", "more fields", "virtual hosts", "escapes and rubbish", "iis"],
)
def test_each_form_of_log_gives_the_outside_pages(ours, bring, data):
    ran, links = bring(ours, data)
    assert (ran.status, links) == (0, LINKS)
    assert "Left out 1 visit to addresses that name no file of the site." in ran.json["notes"]


def test_a_site_with_no_address_is_known_by_its_own_links(tmp_path, bring):
    ran, links = bring(SiteFolder(tmp_path / "bare", FILES, ""), combined())
    assert (links, "Taken for this site: ours.test." in ran.json["notes"]) == (LINKS, True)


def test_a_site_below_a_path_and_a_page_that_has_moved(tmp_path, bring):
    docs = SiteFolder(tmp_path / "docs", FILES, "https://ours.test/docs/")
    docs.apply(Move("news", "press"))
    visits = [("/docs/news/", 404, "https://a.test/"), ("/press/", 200, "https://b.test/")]
    assert bring(docs, combined(visits))[1] == {("https://a.test/", "press/index.html")}


def test_a_log_leaves_whom_to_tell_as_it_is(ours, bring, cli):
    cli("outside", "add", ours.root, "https://a.test/links", "news/", "ann@a.test", "--changes")
    assert bring(ours, combined(VISITS[:1]))[0].json["already_known"] == 1
    (link,) = cli("outside", "list", ours.root).json["links"]
    assert (link["email"], link["wants_changes"]) == ("ann@a.test", True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (combined(end=""), "referrer"),
        ("#Fields: cs-uri-stem sc-status\n/ 200\n", "referrer"),
        (gzip.compress(combined().encode())[:-20], "cut short"),
        (combined(), "more than 3 outside links"),
        (b"PK\x03\x04 and no more", "damaged"),
        (sheets_of(Prices=[["Pump", 12]]).body, "No outside link"),
    ],
    ids=["common", "iis", "cut", "too many", "damaged workbook", "no list"],
)
def test_what_cannot_be_used_is_refused_with_its_cause(ours, bring, monkeypatch, data, cause):
    monkeypatch.setattr(access_log, "MOST_LINKS", 3)
    ran, links = bring(ours, data)
    assert (ran.status, cause in ran.json["error"]["headline"], links) == (2, True, set())


def test_each_sheet_of_a_workbook_is_read_and_bad_rows_have_their_numbers(ours, bring, cli):
    partners = [
        [],
        [None, "Their page", "Our page", "E-mail", "Tell when changed"],
        [None, "https://a.test/links", "/news/", "ann@a.test", True],
        [None, "https://b.test/", "gone.html", "bob@b.test", 0],
    ]
    book = sheets_of(Notes=[["By Ann"]], Partners=partners, More=[["c.test", "café.html"]])
    ran, links = bring(ours, book.body)
    assert links == {("https://a.test/links", "news/index.html"), ("https://c.test/", "café.html")}
    assert [(row["file"], row["line"]) for row in ran.json["bad_rows"]] == [("input, sheet “Partners”", 4)]
    assert [link["wants_changes"] for link in cli("outside", "list", ours.root).json["links"]] == [
        False,
        True,
    ]
    assert (ran.status, "“Notes”" in ran.json["notes"][-1]) == (1, True)


def test_a_host_without_a_port_and_a_plus_for_a_space(tmp_path, bring):
    ours = SiteFolder(tmp_path / "www", {"my page.html": ""}, "https://ours.test/")
    log = combined([("/my+page.html", 200, "https://a.test/")], "ours.test ")
    log += combined([("/my%20page.html", 200, "https://b.test/")], "other.test ")
    assert bring(ours, log)[1] == {("https://a.test/", "my page.html")}
