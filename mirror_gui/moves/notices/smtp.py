"""Sending through a mail server, and saying in plain words why that failed."""

import base64
import smtplib
import socket
import ssl
from contextlib import suppress
from email.message import EmailMessage
from typing import Self

from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.model.notices import USUAL_PORTS, MailSettings, Security

TIMEOUT_SECONDS = 30
_GREETING_NAME = "[127.0.0.1]"  # the default looks up this computer's name, which is slow and tells it


class ServerUnusable(MirrorError):
    """A failure of the mail server that no other message would escape."""


def refuse_open_sign_in(settings: MailSettings) -> None:
    if settings.username and settings.security is Security.NONE:
        advice = "Choose STARTTLS or TLS, or leave out the user name."
        raise UsageError("A password is never sent to a mail server without encryption.", advice)


class MailServer:
    """An SMTP client. It connects when it is first needed, and again after a connection is lost."""

    def __init__(self, settings: MailSettings, password: str, trust: ssl.SSLContext | None = None) -> None:
        refuse_open_sign_in(settings)
        self._settings = settings
        self._password = password
        self._trust = trust
        self._connection: smtplib.SMTP | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            with suppress(OSError):
                self._connection.quit()
        self._close()

    def send(self, message: EmailMessage, recipient: str) -> None:
        try:
            connection = self._connection or self._connect()
        except (OSError, UnicodeError) as error:
            self._close()
            raise ServerUnusable(*self._explain(error), str(error)) from error
        try:
            connection.sendmail(self._settings.sender, [recipient], message.as_bytes())
        except OSError as error:
            self._close()
            raise MirrorError(*self._explain(error), str(error)) from error

    def _connect(self) -> smtplib.SMTP:
        settings = self._settings
        where = (settings.host, settings.port or USUAL_PORTS[settings.security], _GREETING_NAME)
        if settings.security is Security.TLS:
            self._connection = smtplib.SMTP_SSL(*where, timeout=TIMEOUT_SECONDS, context=self._context())
        else:
            self._connection = smtplib.SMTP(*where, timeout=TIMEOUT_SECONDS)
        if settings.security is Security.STARTTLS:
            self._connection.starttls(context=self._context())
        if settings.username:
            _sign_in(self._connection, settings.username, self._password)
        return self._connection

    def _context(self) -> ssl.SSLContext:
        import truststore

        return self._trust or truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _explain(self, error: Exception) -> tuple[str, str]:
        server = f"The mail server {self._settings.host}"
        check = "Check the server, port and encryption in the mail settings."
        match error:
            case smtplib.SMTPAuthenticationError():
                return f"{server} did not accept the user name and password.", "Enter them again."
            case smtplib.SMTPRecipientsRefused():
                address, (_, answer) = next(iter(error.recipients.items()))
                return f"{server} refused the address {address}: {_words(answer)}", ""
            case smtplib.SMTPSenderRefused():
                advice = "Check the sender's address, and whether the server needs a user name."
                return f"{server} refused to send for {error.sender}: {_words(error.smtp_error)}", advice
            case smtplib.SMTPResponseException():
                return f"{server} refused the message: {_words(error.smtp_error)}", ""
            case smtplib.SMTPNotSupportedError():
                return f"{server} does not offer the encryption or sign-in that is set.", check
            case ssl.SSLCertVerificationError():
                return f"{server} has a certificate that this computer does not trust.", check
            case ssl.SSLError():
                return f"{server} could not set up an encrypted connection.", check
            case socket.gaierror() | UnicodeError():
                return f"{server} was not found.", "Check its name, and that you are online."
            case _:
                return f"{server} could not be reached, or stopped answering.", check


def _sign_in(connection: smtplib.SMTP, username: str, password: str) -> None:
    if (username + password).isascii():
        connection.login(username, password)
        return
    # smtplib signs in with ASCII only.
    connection.ehlo_or_helo_if_needed()
    token = base64.b64encode(f"\0{username}\0{password}".encode()).decode()
    code, answer = connection.docmd("AUTH", f"PLAIN {token}")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, answer)


def _words(answer: bytes | str) -> str:
    text = answer.decode("utf-8", "replace") if isinstance(answer, bytes) else answer
    return "“" + " ".join(text.split())[:300] + "”."
