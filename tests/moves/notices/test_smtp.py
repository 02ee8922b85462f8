import threading
from email.message import EmailMessage

import pytest

from mirror_gui.errors import Cancelled, UsageError
from mirror_gui.model.notices import MailSettings, Security
from mirror_gui.moves.notices.smtp import MailServer, ServerUnusable
from mirror_gui.progress import Monitor
from tests.support.mail import mail_server

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def send(mailbox, security, password, trust, monitor=None):
    settings = MailSettings("me@ours.test", "", "127.0.0.1", mailbox.port, Security(security), "me")
    message = EmailMessage()
    message["Subject"] = "Hello"
    with MailServer(settings, password, trust) as server:
        server.send(message, "ann@a.test", monitor or Monitor())


@pytest.mark.parametrize("password", ["secret", "pässwörd"])
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_signs_in_and_sends_encrypted(security, password):
    with mail_server(security, password) as mailbox:
        send(mailbox, security, password, mailbox.trust)
    assert [(mail.mail_from, mail.rcpt_tos) for mail in mailbox.received] == [
        ("me@ours.test", ["ann@a.test"])
    ]


def test_greets_with_the_senders_domain_and_signs_in_where_only_login_is_offered():
    with mail_server("starttls", "pässwörd", auth_exclude_mechanism=["PLAIN"]) as mailbox:
        send(mailbox, "starttls", "pässwörd", mailbox.trust)
    assert (mailbox.greeting, len(mailbox.received)) == ("ours.test", 1)


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [("534 5.7.9 Application-specific password required", "another kind"), ("454 4.7.0 Later", "just now")],
)
def test_other_refusals_are_not_called_a_wrong_password(refusal, cause):
    with mail_server("starttls", "secret") as mailbox, pytest.raises(ServerUnusable, match=cause) as raised:
        mailbox.refusal = refusal
        send(mailbox, "starttls", "secret", mailbox.trust)
    assert (refusal[4:] in raised.value.headline, mailbox.sign_ins) == (True, 1)


def test_the_long_wait_for_the_servers_answer_can_be_cancelled():
    monitor, over = Monitor(), threading.Event()
    with mail_server("starttls", "secret") as mailbox:
        mailbox.on_data = lambda _: (monitor.cancel(), over.wait())
        try:
            with pytest.raises(Cancelled):
                send(mailbox, "starttls", "secret", mailbox.trust, monitor)
        finally:
            over.set()


def test_a_wrong_password_is_named_but_not_shown():
    with (
        mail_server("starttls", "secret") as mailbox,
        pytest.raises(ServerUnusable, match="password") as raised,
    ):
        send(mailbox, "starttls", "guess", mailbox.trust)
    assert "guess" not in repr(raised.value)


@pytest.mark.parametrize(
    ("offered", "asked", "cause"),
    [
        ("starttls", "starttls", "certificate"),
        ("tls", "tls", "certificate"),
        ("none", "starttls", "does not offer"),
        ("none", "tls", "encrypted connection"),
    ],
)
def test_the_password_goes_to_no_unproven_server(offered, asked, cause):
    with mail_server(offered, "secret") as mailbox, pytest.raises(ServerUnusable, match=cause):
        send(mailbox, asked, "secret", None)
    assert (mailbox.sign_ins, mailbox.received) == (0, [])


def test_a_password_is_never_sent_in_the_open():
    with pytest.raises(UsageError, match="without encryption"):
        MailServer(MailSettings(host="127.0.0.1", security=Security.NONE, username="me"), "secret")
