"""A mail server on loopback."""

import socket
import ssl
from contextlib import contextmanager

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Mailbox:
    """Refuses recipients named nobody@."""

    def __init__(self, password):
        self.password = password
        self.port = 0
        self.received = []
        self.sign_ins = 0
        self.trust = None
        self.greeting = ""
        self.refusal = None  # the answer to any sign-in
        self.on_data = lambda server: None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(envelope)
        self.greeting = session.host_name
        self.on_data(server)
        return "250 OK"

    def authenticate(self, server, session, envelope, mechanism, data):
        self.sign_ins += 1
        is_right = data.password == self.password.encode() and not self.refusal
        return AuthResult(success=is_right, handled=False, message=self.refusal)


@contextmanager
def mail_server(security="none", password="", **options):
    mailbox = Mailbox(password)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        mailbox.port = probe.getsockname()[1]
    if security != "none":
        authority = trustme.CA()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        mailbox.trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(mailbox.trust)
        options |= {"authenticator": mailbox.authenticate}
        if security == "tls":
            options |= {"ssl_context": context, "auth_require_tls": False}
        else:
            options |= {"tls_context": context, "require_starttls": True, "auth_required": True}
    controller = Controller(
        mailbox, "127.0.0.1", mailbox.port, server_hostname="mail", ready_timeout=60, **options
    )
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()
