"""Sending through a mail server, and saying in plain words why that failed."""

import base64
import smtplib
import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.message import EmailMessage
from typing import Self

from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.model.notices import USUAL_PORTS, MailSettings, Security
from mirror_gui.progress import Monitor

TIMEOUT_SECONDS = 30
_ACCEPTING_SECONDS = 600  # for the answer to a whole message, by RFC 5321


class ServerUnusable(MirrorError):
    """A failure of the mail server that no other message would escape."""


class Unconfirmed(MirrorError):
    """The message went out, and the server never said whether it took it."""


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

    def send(self, message: EmailMessage, recipient: str, monitor: Monitor) -> None:
        try:
            connection = self._connection or self._connect()
        except (OSError, UnicodeError) as error:
            self._close()
            raise ServerUnusable(*self._explain(error), str(error)) from error
        try:
            _address(connection, self._settings.sender, recipient)
            self._hand_over(connection, message.as_bytes(), monitor)
        except BaseException as error:
            self._close()
            if isinstance(error, OSError):
                raise MirrorError(*self._explain(error), str(error)) from error
            raise

    def _hand_over(self, connection: smtplib.SMTP, data: bytes, monitor: Monitor) -> None:
        """Sends the message itself. The wait may be long, so it is on a thread and can be cancelled."""
        line = connection.sock
        assert line
        line.settimeout(_ACCEPTING_SECONDS)
        with ThreadPoolExecutor(1) as thread:
            try:
                code, answer = monitor.wait_for(thread.submit(connection.data, data))
            except smtplib.SMTPServerDisconnected as error:
                headline = "The mail server did not confirm it, so it may or may not have arrived."
                raise Unconfirmed(
                    headline, "Send it again only if you learn that it did not.", str(error)
                ) from error
            except BaseException:
                with suppress(OSError):
                    socket.socket.shutdown(line, socket.SHUT_RDWR)  # ends the thread's wait
                    if sys.platform == "win32":  # where only closing does
                        socket.close(line.detach())
                raise
        if code != 250:
            raise smtplib.SMTPDataError(code, answer)
        line.settimeout(TIMEOUT_SECONDS)

    def _connect(self) -> smtplib.SMTP:
        settings = self._settings
        # Relays refuse a loopback address here, and this computer's name is private.
        greeting = settings.sender.rpartition("@")[2]
        where = (settings.host, settings.port or USUAL_PORTS[settings.security], greeting)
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
            case smtplib.SMTPAuthenticationError(smtp_code=code) if code < 500:
                return f"{server} cannot sign you in just now: {_words(error.smtp_error)}", "Try again later."
            case smtplib.SMTPAuthenticationError(smtp_code=code) if code != 535:
                advice = "It may need a password made for apps. If it has none, use your mail program."
                return f"{server} wants another kind of sign-in: {_words(error.smtp_error)}", advice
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


def _address(connection: smtplib.SMTP, sender: str, recipient: str) -> None:
    connection.ehlo_or_helo_if_needed()
    code, answer = connection.mail(sender)
    if code != 250:
        raise smtplib.SMTPSenderRefused(code, answer, sender)
    code, answer = connection.rcpt(recipient)
    if code not in (250, 251):
        raise smtplib.SMTPRecipientsRefused({recipient: (code, answer)})


def _sign_in(connection: smtplib.SMTP, username: str, password: str) -> None:
    """Makes one attempt. smtplib's own makes one in each way that is offered, and in ASCII only."""
    connection.ehlo_or_helo_if_needed()
    offered = connection.esmtp_features.get("auth", "").upper().split()
    if "PLAIN" in offered:
        code, answer = connection.docmd("AUTH PLAIN", _base64(f"\0{username}\0{password}"))
    elif "LOGIN" in offered:
        code, answer = connection.docmd("AUTH LOGIN")
        for part in (username, password):
            if code == 334:
                code, answer = connection.docmd(_base64(part))
    elif "CRAM-MD5" in offered:
        code, answer = connection.login(username, password)
    else:
        raise smtplib.SMTPNotSupportedError("No way to sign in with a password")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, answer)


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _words(answer: bytes | str) -> str:
    text = answer.decode("utf-8", "replace") if isinstance(answer, bytes) else answer
    return "“" + " ".join(text.split())[:300] + "”."
