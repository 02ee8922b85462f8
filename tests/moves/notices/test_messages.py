import email
import email.policy
from dataclasses import replace

import pytest

from mirror_gui.errors import UsageError
from mirror_gui.model.notices import State
from mirror_gui.moves.notices.message import message_of, unsent_eml
from mirror_gui.moves.notices.notice_xml import read_notice
from mirror_gui.moves.notices.outbox import Item, News, Notice
from mirror_gui.moves.notices.register import email_address
from tests.support.published import public_site

SITE = public_site(address="https://ours.test/docs").site
ITEMS = (
    Item(News.MOVED, "https://a.test/1", "new/index.html", "old/index.html", "new/index.html"),
    Item(News.MOVED, "https://a.test/2", "new/index.html", "old/index.html", "new/index.html"),
    Item(News.REMOVED, "https://a.test/1", "a b.pdf", "a%20b.pdf"),
)
NOTICE = Notice(1, "ann@a.test", State.DRAFT, "", 0, ITEMS)


def parsed(data):
    return email.message_from_bytes(data, policy=email.policy.default)


def incoming(body, top='format="1" address="https://them.test/"'):
    return read_notice(f"<link-notice {top}>\n{body}</link-notice>".encode(), "n.xml")


def test_the_eml_is_a_draft_in_plain_words_that_another_site_can_read():
    data = unsent_eml(message_of(NOTICE, SITE, "me@ours.test", "Zoë"))
    message = parsed(data)
    assert (message["X-Unsent"], message["From"], message["To"]) == ("1", "Zoë <me@ours.test>", "ann@a.test")
    text = message.get_body().get_content()
    assert text.count("New address: https://ours.test/docs/new/index.html") == 1
    assert "Your page: https://a.test/2" in text
    notice = read_notice(data, "n.eml")
    assert notice == read_notice(next(message.iter_attachments()).get_content(), "n.xml")
    assert notice.removed == ("https://ours.test/docs/a%20b.pdf",)
    assert notice.moves == (
        ("https://ours.test/docs/old/index.html", "https://ours.test/docs/new/index.html"),
    )


@pytest.mark.parametrize(
    "name",
    ["x\r\nBcc: b@b.test", "x\u2028Bcc: b@b.test", "=?utf-8?q?x=0D=0ABcc:_b@b.test?=", 'x" <b@b.test>, "\0'],
)
def test_a_name_adds_no_header_and_no_sender(name):
    message = parsed(message_of(NOTICE, replace(SITE, name=name), "me@ours.test", name).as_bytes())
    assert message.keys() == message_of(NOTICE, SITE, "me@ours.test", "").keys()
    assert [address.addr_spec for address in message["From"].addresses] == ["me@ours.test"]


@pytest.mark.parametrize(
    "text",
    [
        "a@a.test\r\nBcc: b@b.test",
        "a@a.test, b@b.test",
        "a@",
        "a@b",
        "a b@c.test",
        "=?utf-8?q?b?=@a.test",
        "",
    ],
)
def test_what_is_not_one_email_address_is_refused(text):
    with pytest.raises(UsageError, match="not an e-mail address"):
        email_address(text)


def test_a_domain_in_another_script_is_written_as_mail_servers_need_it():
    assert email_address("Jo <Jo@Bücher.test>") == "Jo@xn--bcher-kva.test"


def test_a_notice_needs_the_sites_address():
    with pytest.raises(UsageError, match="web address"):
        message_of(NOTICE, replace(SITE, address=""), "", "")


def test_a_notice_speaks_only_for_its_own_site_and_a_new_host_is_pointed_out():
    notice = incoming(
        '<moved old="https://bank.test/" new="https://them.test/x"/>'
        '<moved old="https://them.test/a" new="https://elsewhere.test/a"/>'
    )
    assert notice.moves == (("https://them.test/a", "https://elsewhere.test/a"),)
    assert ["bank.test" in notice.warnings[0], "elsewhere.test" in notice.warnings[1]] == [True, True]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<moved old="https://them.test/a" new="javascript:go()"/>', "Line 2 .* where a web address belongs"),
        ('<moved old="https://them.test/a"/>', "where a web address belongs"),
        ("<moved>", "damaged at line 2"),
        ("".join(f'<moved old="https://them.test/a" new="https://them.test/{n}"/>' for n in "bc"), "two new"),
    ],
)
def test_a_bad_notice_is_refused_with_its_cause(body, cause):
    with pytest.raises(UsageError, match=cause):
        incoming(body)


def test_other_files_and_newer_formats_are_told_apart():
    with pytest.raises(UsageError, match="cannot read"):
        incoming("", top='format="2"')
    for data in (b"", b"<html/>", b"Subject: hello\r\n\r\nno attachment", bytes(range(256))):
        with pytest.raises(UsageError, match="not a notice"):
            read_notice(data, "n")
