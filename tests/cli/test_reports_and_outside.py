import csv
import email

import pytest

from tests.support.mail import mail_server
from tests.support.published import SiteFolder

FILES = {"index.html": '<a href="a/">a</a>\n<a href="=gone.html">x</a>', "a/index.html": "<title>A</title>"}


@pytest.fixture
def www(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return SiteFolder(tmp_path / "www", FILES).root


def test_links_sees_an_edit_made_since_the_last_index(cli, www):
    cli("outside", "add", www, "a.test/links", "/a/", "ann@a.test")
    (www / "new.html").write_text('\n\n<a href="a/index.html">a</a>')
    found = cli("links", www, "a").json
    assert [(each["path"], each["places"][0]["line"]) for each in found["incoming"]] == [
        ("index.html", 1),
        ("new.html", 3),
    ]
    assert "https://a.test/links  ann@a.test" in cli.text("links", "www", "a").output
    assert cli("links", www, "nothing.html").status == 2


def test_report_prints_and_saves_broken_links(cli, www, tmp_path):
    ran = cli.text("report", www, "--csv", "report.csv")
    assert (ran.status, "index.html:2  =gone.html" in ran.output) == (0, True)
    rows = list(csv.reader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1][:4] == ["Broken links", "index.html", "2", "'=gone.html"]
    assert cli("report", www, "--only", "orphan").json["counts"] == {"orphan": 0}


@pytest.mark.parametrize("kind", ["csv", "sitemap", "castlist"])
def test_an_export_replaces_a_foreign_file_only_when_told(cli, www, tmp_path, kind):
    (tmp_path / "out").write_text("mine")
    ran = cli.text("export-index", www, kind, "out")
    assert (ran.status, "--overwrite" in ran.output, (tmp_path / "out").read_text()) == (3, True, "mine")
    assert cli("export-index", www, kind, "out", "--overwrite").json["entries"] == 2


def test_redirects_follow_moves_and_undo(cli, www, tmp_path):
    cli("move", www, "a", "b", "--apply")
    assert {"old": "/a/", "new": "/b/"} in cli("redirects", www).json["redirects"]
    assert cli("redirects", www, "_redirects").json["entries"] == 3
    assert "/a/ /b/ 301" in (tmp_path / "_redirects").read_text()
    cli("undo", www)
    assert cli("redirects", www).json["redirects"] == []


def test_import_names_bad_rows_and_an_export_can_be_imported_again(cli, www, tmp_path):
    (tmp_path / "in.csv").write_text(
        "From;To;Mail;Notify\nhttps://a.test/;a/;ann@a.test;ja\nhttps://b.test/;no.html;\n"
    )
    ran = cli.text("outside", "import", www, "in.csv")
    assert (ran.status, "in.csv, line 3" in ran.output) == (1, True)
    [link] = cli("outside", "list", www).json["links"]
    cli("outside", "export", www, "out.csv")
    assert cli("outside", "import", www, "out.csv").json["already_known"] == 1
    assert cli("outside", "remove", www, link["id"], 99).status == 2
    assert cli("outside", "remove", www, link["id"]).json["links"] == [link]
    cli("outside", "import", www, "out.csv")
    assert cli("outside", "list", www).json["links"] == [link | {"id": link["id"] + 1}]


def test_a_notice_goes_from_our_outbox_into_their_links(cli, www, tmp_path):
    theirs = SiteFolder(
        tmp_path / "theirs", {"p.html": '<a href="http://www.ours.test/a">'}, "https://a.test/"
    ).root
    cli("outside", "add", www, "https://a.test/p.html", "a/", "ann@a.test")
    cli("move", www, "a", "b", "--apply")
    assert "New address: https://ours.test/b/index.html" in cli.text("outbox", "show", www).output
    assert cli("outbox", "save", www).status == 2
    [notice] = cli("outbox", "save", www, "--all").json["notices"]
    assert [each["state"] for each in cli("outbox", "list", www).json["notices"]] == ["handed-over"]
    cli("outbox", "mark-sent", www, "--all")
    assert cli("outbox", "list", www).json["notices"] == []
    assert cli("read-notice", theirs, notice["file"]).json["applied"] is False
    assert cli("read-notice", theirs, notice["file"], "--apply").json["applied"] is True
    assert (theirs / "p.html").read_text() == '<a href="https://ours.test/b/">'


def test_a_notice_is_signed_for_the_site_and_keeps_the_users_words_as_the_news_changes(cli, www, tmp_path):
    def shown():
        return cli("outbox", "show", www).json["notices"][0]

    def edit(text):
        (tmp_path / "words.txt").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
        assert cli("outbox", "edit", www, 1, "--text", tmp_path / "words.txt").status == 0

    cli("outside", "add", www, "https://a.test/", "a/", "ann@a.test")
    cli("move", www, "a", "b", "--apply")
    assert shown()["subject"].startswith("ours.test: ") and shown()["text"].endswith("team of ours.test\n")
    edit(shown()["text"].replace("Hello", "Grüß Gott"))
    cli("outbox", "edit", www, 1, "--subject", "New\r\nBcc: x@x.test")
    cli("move", www, "b", "c", "--apply")
    assert shown()["subject"] == "New Bcc: x@x.test"
    assert [words in shown()["text"] for words in ("Grüß Gott", "test/c/", "test/b/")] == [True, True, False]
    edit("It is under /c/ now.")
    assert shown()["text"] == "It is under /c/ now.\n"
    cli("move", www, "c", "d", "--apply")
    assert "New address: https://ours.test/d/" in shown()["text"]
    assert cli("outbox", "edit", www, 1).status == 2
    assert cli("outbox", "edit", www, 1, "--reset").json["notices"][0]["text"].startswith("Hello")


def test_a_notice_that_may_have_arrived_is_sent_again_only_by_its_number(cli, www):
    cli("outside", "add", www, "https://a.test/", "a/", "ann@a.test")
    cli("move", www, "a", "b", "--apply")
    with mail_server() as mailbox:
        server = ("--server", "127.0.0.1", "--port", mailbox.port, "--security", "none")
        cli("mail-settings", "--from", "me@ours.test", *server)
        mailbox.on_data = lambda server: server.transport.abort()
        for _ in range(2):
            (notice,) = cli("outbox", "send", www, "--all").json["notices"]
            assert ("may or may not" in notice["cause"], len(mailbox.received)) == (True, 1)
        mailbox.on_data = lambda _: None
        cli("outbox", "save", www, "--all")
        assert (cli("outbox", "send", www, "--all").status, len(mailbox.received)) == (0, 1)
        assert (cli("outbox", "send", www, notice["id"]).status, len(mailbox.received)) == (0, 2)


def test_sending_needs_a_server_and_reports_what_stayed(cli, www):
    cli("outside", "add", www, "https://a.test/", "a/", "ann@a.test,nobody@a.test")
    cli("move", www, "a", "b", "--apply")
    assert cli("outbox", "send", www, "--all").status == 2
    with mail_server() as mailbox:
        server = ("--server", "127.0.0.1", "--port", mailbox.port, "--security", "none")
        cli("mail-settings", "--from", "me@ours.test", *server)
        ran = cli("outbox", "send", www, "--all")
    assert (ran.status, [each["state"] for each in ran.json["notices"]]) == (1, ["sent", "failed"])
    assert email.message_from_bytes(mailbox.received[0].content)["X-Unsent"] is None
    cli("outbox", "discard", www, "--all")
    assert [each["state"] for each in cli("outbox", "list", www, "--all").json["notices"]] == [
        "sent",
        "discarded",
    ]
