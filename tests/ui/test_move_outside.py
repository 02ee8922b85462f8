import email

import pytest

from mirror_gui.app import notices
from mirror_gui.ui.widgets.notices import EmptyState
from tests.support.mail import mail_server
from tests.support.move_screen import FILES, MoveScreen, cells, on_disk, site_folder


@pytest.fixture
def screen(qtbot, workspace, tmp_path):
    return MoveScreen(qtbot, workspace, site_folder(workspace.app, tmp_path / "site"))


def register(screen, *addresses):
    for address in addresses:
        notices.add_outside_link(screen.app, screen.site, "https://them.test/", "news/a.html", address)


def said(screen):
    return screen.dialog.banner.label.text()


@pytest.mark.parametrize("words", ["Keep old addresses", "Outside sites", "Outbox", "Earlier plans"])
def test_an_empty_list_says_what_will_appear(screen, words):
    screen.more(words)
    empty = screen.dialog.findChild(EmptyState)
    assert empty.isVisible() and empty.sentence.text()


def test_the_register_is_kept_by_hand(screen):
    screen.more("Outside sites")
    screen.press("Add a link")
    form = screen.dialog
    screen.type(form.their_page, "https://them.test/links")
    screen.type(form.our_page, "https://ours.test/news/a.html")
    screen.type(form.email, "not an address")
    screen.press("Add")
    assert "is not an e-mail address" in said(screen)
    screen.type(form.email, "web@them.test")
    screen.press("Add")
    table = screen.dialog.links.table
    assert cells(table) == [("them.test/links", "news/a.html", "web@them.test", "Moves")]

    table.selectRow(0)
    for wanted in (True, False):
        screen.dialog.tell_box.click()
        screen.settle()
        assert [link.wants_changes for link in notices.outside_links(screen.app, screen.site)] == [wanted]
    screen.press("Remove…")
    screen.press("Remove")
    assert notices.outside_links(screen.app, screen.site) == []


def test_an_import_names_bad_rows_and_reaches_the_open_plan(screen, tmp_path):
    rows = ["https://them.test/;news/a.html;web@them.test", "https://them.test/;nowhere.html;web@them.test"]
    (tmp_path / "in.csv").write_text("\n".join(["Their page;Our page;E-mail", *rows]))
    screen.drag("news", "about")
    screen.more("Outside sites")
    screen.dialog.import_menu.actions()[0].trigger()
    screen.choose(tmp_path / "in.csv")
    assert said(screen) == "Added 1 link. 1 row could not be used."
    assert "line 3" in screen.dialog.left_out.content.toPlainText()
    screen.press("Export…")
    screen.choose(tmp_path / "out.csv")
    assert "web@them.test" in (tmp_path / "out.csv").read_text("utf-8")
    screen.press("Close")
    assert screen.listed("Who is told") == [("web@them.test",)]


def test_a_notice_opens_in_the_mail_program_and_the_other_site_reads_it(screen, tmp_path):
    register(screen, "web@them.test")
    screen.move_news()
    screen.press("Open the outbox")
    assert "https://ours.test/about/news/a.html" in screen.dialog.text.toPlainText()
    assert screen.workspace.opened == []
    screen.press("Edit…")
    screen.type(screen.dialog.subject, "Our news has moved")
    screen.dialog.text.appendPlainText("<b>Ann</b>")
    screen.press("Save")
    assert screen.dialog.text.toPlainText().endswith("<b>Ann</b>\n")
    screen.press("Open in my mail program")
    (letter,) = screen.workspace.opened
    assert email.message_from_bytes(letter.read_bytes())["To"] == "web@them.test"
    assert email.message_from_bytes(letter.read_bytes())["Subject"] == "Our news has moved"
    screen.press("Mark as sent")
    screen.press("Close")
    assert not screen.tab.outbox_button.isVisible()

    theirs = {"index.html": '<a href="https://ours.test/news/a.html">them</a>'}
    screen.tab.set_site(site_folder(screen.app, tmp_path / "theirs", theirs, "https://them.test/"))
    screen.settle()
    screen.more("Read a notice")
    screen.choose(letter)
    assert "has moved to" in screen.listed("Their notice")[0][0]
    screen.press("Apply")
    assert "ours.test/about/news/a.html" in on_disk(tmp_path / "theirs")["index.html"]


def test_a_failed_send_stays_in_the_outbox(screen):
    register(screen, "nobody@them.test", "web@them.test")
    screen.move_news()
    screen.press("Outbox 2")
    with mail_server() as mailbox:
        screen.press("Send all…")
        form = screen.dialog
        screen.type(form.address, "us@ours.test")
        screen.type(form.host, "127.0.0.1")
        form.port.setValue(mailbox.port)
        form.security.setCurrentText("None")
        screen.press("Save")
        assert screen.dialog.labels[0].text() == "Send to 2 people?" and mailbox.received == []
        screen.press("Send")
    assert [each.rcpt_tos for each in mailbox.received] == [["web@them.test"]]
    assert cells(screen.dialog.letters.table) == [("nobody@them.test", "Not sent")]
    assert screen.dialog.caution.label.text() == notices.outbox(screen.app, screen.site)[0].cause

    screen.press("Discard")
    screen.dialog.gone_box.click()
    screen.settle()
    assert {state for _, state in cells(screen.dialog.letters.table)} == {"Discarded", "Sent"}


def test_the_outbox_asks_for_a_missing_web_address(qtbot, workspace, tmp_path):
    screen = MoveScreen(qtbot, workspace, site_folder(workspace.app, tmp_path / "site", address=""))
    register(screen, "web@them.test")
    screen.move_news()
    screen.press("Open the outbox")
    with qtbot.waitSignal(workspace.settings_wanted):
        screen.press("Site settings")


@pytest.mark.parametrize("server", ["Apache", "IIS", "nginx", "Netlify"])
def test_redirect_rules_are_saved(screen, tmp_path, server):
    screen.move_news()
    screen.press("Keep old addresses")
    assert ("news/a.html", "about/news/a.html") in cells(screen.dialog.moves.table)
    method = screen.dialog.method
    method.setCurrentIndex(next(row for row in range(method.count()) if server in method.itemText(row)))
    screen.press("Save…")
    screen.choose(tmp_path / "rules.txt")
    assert "/about/news/a.html" in (tmp_path / "rules.txt").read_text()
    assert said(screen).startswith(f"Saved {4 if server == 'Netlify' else 2} rules in rules.txt.")


def test_forwarding_pages_replace_other_files_only_when_allowed(screen, tmp_path):
    screen.move_news()
    screen.press("Keep old addresses")
    screen.press("Add the pages")
    assert "about/news/a.html" in on_disk(tmp_path / "site")["news/a.html"]

    other = site_folder(screen.app, tmp_path / "other").folder
    screen.dialog.method.setCurrentIndex(1)
    screen.press("Save…")
    screen.choose(other)
    assert on_disk(tmp_path / "other") == FILES
    screen.press("Replace")
    assert "about/news/b.html" in on_disk(tmp_path / "other")["news/b.html"]
