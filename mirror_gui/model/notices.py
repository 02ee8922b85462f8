"""Links from other sites, and the mail that tells their owners of a change."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class OutsideLink:
    id: int
    their_page: str
    our_path: str
    email: str  # empty when there is nobody to tell
    wants_changes: bool


class State(StrEnum):
    DRAFT = "draft"
    FAILED = "failed"
    SENDING = "sending"  # stays so if the app is stopped halfway, when nobody knows whether it arrived
    HANDED_OVER = "handed-over"  # saved as an .eml; it waits until the user says that it was sent
    SENT = "sent"
    DISCARDED = "discarded"


MAY_HAVE_GONE = (State.SENDING, State.HANDED_OVER)


class Security(StrEnum):
    STARTTLS = "starttls"
    TLS = "tls"
    NONE = "none"


USUAL_PORTS = {Security.STARTTLS: 587, Security.TLS: 465, Security.NONE: 25}


@dataclass(frozen=True, slots=True)
class MailSettings:
    sender: str = ""
    sender_name: str = ""
    host: str = ""
    port: int = 0  # 0: the usual one for `security`
    security: Security = Security.STARTTLS
    username: str = ""  # the password is a secret and lives elsewhere
