from email.message import EmailMessage

import pytest

from mirror_gui.errors import UsageError
from mirror_gui.model.notices import MailSettings, Security
from mirror_gui.moves.notices.smtp import MailServer, ServerUnusable
from tests.support.mail import mail_server

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def send(mailbox, security, password, trust):
    settings = MailSettings("me@ours.test", "", "127.0.0.1", mailbox.port, Security(security), "me")
    message = EmailMessage()
    message["Subject"] = "Hello"
    with MailServer(settings, password, trust) as server:
        server.send(message, "ann@a.test")


@pytest.mark.parametrize("password", ["secret", "pässwörd"])
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_signs_in_and_sends_encrypted(security, password):
    with mail_server(security, password) as mailbox:
        send(mailbox, security, password, mailbox.trust)
    assert [(mail.mail_from, mail.rcpt_tos) for mail in mailbox.received] == [
        ("me@ours.test", ["ann@a.test"])
    ]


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
