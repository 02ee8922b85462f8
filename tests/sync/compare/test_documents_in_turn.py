"""A quick check also asks about some of the site's documents, since replacing one moves no date."""

import pytest

from tests.support.mirror import changes, links, pdf, problems
from tests.support.server import Reply, page, png, redirect

SHEETS = [f"/sheets/{number:02}.pdf" for number in range(44)]


@pytest.fixture
def library(mirror):
    mirror.routes |= {path: pdf(path) for path in SHEETS} | {"/logo.png": png()}
    mirror.routes |= {"/latest": redirect("/v1.csv", 302), "/v1.csv": Reply(b"pump,549", "text/csv")}
    mirror.use_castlist(index=links(*SHEETS, "/latest") + '<img src="/logo.png">')
    mirror.sync()
    return mirror


def three_checks(library):
    return sorted(change for _ in range(3) for change in changes(library.sync()))


def test_each_quick_check_asks_about_the_next_twenty_and_writes_nothing(library):
    before, asked = library.stamps(), []
    for _ in range(3):
        assert not library.sync()["thorough"]
        assert (len(library.asked), library.downloaded) == (21, [])
        asked += library.asked
    assert (set(asked), library.stamps()) == ({"/castlist.xml", "/latest", "/v1.csv", *SHEETS}, before)


def test_replaced_withdrawn_and_redirected_documents_arrive(library):
    library.routes |= {SHEETS[40]: pdf("new prices"), SHEETS[3]: page("", status=410)}
    library.routes |= {"/latest": redirect("/v2.csv", 302), "/v2.csv": Reply(b"pump,560", "text/csv")}
    found = three_checks(library)
    assert {("stale", "sheets/40.pdf"), ("removed", "sheets/03.pdf"), ("new", "v2.csv")} <= set(found)


@pytest.mark.parametrize("bad", [page("Down", status=500), Reply(b"", "application/pdf"), page("Sign in")])
def test_a_document_that_fails_is_reported_and_stays(library, bad):
    before = library.contents()
    library.routes[SHEETS[0]] = bad
    assert (list(problems(library.sync(status=1)).values()), library.contents()) == ([[SHEETS[0]]], before)


def test_embedded_files_of_a_vague_type_are_no_documents(mirror):
    mirror.routes |= {"/icon": Reply(b"<svg/>", "text/plain"), "/terms.txt": Reply(b"30 days", "text/plain")}
    mirror.use_castlist(index=links("/terms.txt") + '<img src="/icon">')
    mirror.sync()
    mirror.sync()
    assert sorted(mirror.asked) == ["/castlist.xml", "/terms.txt"]
