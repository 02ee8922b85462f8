"""Requests, replies, faults and limits: the values that pass between the crawler and the fetch threads."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mirror_gui.disk import MEGABYTE

KILOBYTE = 1024


@dataclass(frozen=True, slots=True)
class Limits:
    connect_seconds: float = 10  # for each of a host's addresses
    answer_seconds: float = 30  # from the request to the first byte of the reply
    stall_seconds: float = 15  # silence in the middle of a reply
    # A reply drips when `drip_seconds` pass without `drip_bytes` arriving. A slow video does not.
    drip_seconds: float = 60
    drip_bytes: int = 32 * KILOBYTE
    endless_seconds: float = 15 * 60  # for a reply of no stated length, such as a radio stream

    attempts: int = 3  # a timeout counts as two
    backoff_seconds: float = 0.2  # doubles with each attempt
    retry_after_seconds: float = 60  # a server that asks for a longer wait is left for the next run
    redirects: int = 20

    host_failures: int = 6  # in a row, before a host's remaining requests fail at once
    site_failures: int = 30  # the same for the site's own host
    host_patience_seconds: float = 90  # or this long with nothing but failures
    host_rest_seconds: float = 30  # then one request may try again

    decompressed_bytes: int = 256 * MEGABYTE  # growth by decompression, where no size limit is set
    resume_bytes: int = MEGABYTE  # smaller downloads simply start again
    partial_days: float = 14  # how long an unfinished download is kept


@dataclass(frozen=True, slots=True)
class Request:
    url: str  # sent as it stands: no fragment, no further quoting or unquoting
    ticket: int = 0  # the caller's own number, to match the reply
    referer: str = ""
    etag: str = ""
    last_modified: str = ""
    max_bytes: int | None = None  # after decompression
    accept_page: bool = True  # if false, an HTML reply is dropped unread as UNWANTED_PAGE
    obey_robots: bool = False
    accept_not_found: bool = False  # if true, the body of a 404 is downloaded too
    # Of the file that the copy has, or "" for none. Only if this is given can a 202 count as the file.
    saved_digest: str | None = None


@dataclass(frozen=True, slots=True)
class Downloaded:
    request: Request
    file: Path  # whole and decompressed; the receiver moves or deletes it
    digest: str  # SHA-256, in hex
    size: int
    media_type: str  # lower case, without parameters; sniffed when the header is missing or generic
    charset: str = ""
    filename: str = ""  # from Content-Disposition; not yet safe as a name
    etag: str = ""
    last_modified: str = ""
    nofollow: bool = False  # from X-Robots-Tag
    may_be_cut: bool = False  # only the closed connection marked its end, so a break looks the same
    status: int = 200


@dataclass(frozen=True, slots=True)
class NotModified:
    request: Request


@dataclass(frozen=True, slots=True)
class Redirected:
    request: Request
    location: str  # absolute http(s) address, with its fragment
    set_cookie: bool = False
    temporary: bool = False  # 302, 303 or 307


class Fault(StrEnum):
    """Stored in the catalog and printed in JSON, so the values never change."""

    NOT_FOUND = "not-found"  # 404, 410
    SIGN_IN = "sign-in"  # 401
    FORBIDDEN = "forbidden"  # any other 4xx that trying again will not mend
    BUSY = "busy"  # 408, 429, 503
    SERVER_ERROR = "server-error"
    UNKNOWN_HOST = "unknown-host"  # the name does not exist
    NO_NETWORK = "no-network"  # no route, or no name server answers
    UNREACHABLE = "unreachable"  # the same for another host, while the site itself answers
    CONNECTION_REFUSED = "connection-refused"
    PROXY = "proxy"
    TIMEOUT = "timeout"
    NEVER_ENDS = "never-ends"  # a live stream, or a reply of no stated length that goes on for too long
    CUT_SHORT = "cut-short"  # no reply, or part of one
    UNREADABLE = "unreadable"  # a coding that cannot be undone, or a redirect to nowhere
    CERTIFICATE_EXPIRED = "certificate-expired"
    CERTIFICATE = "certificate"
    TOO_LARGE = "too-large"
    ROBOTS = "robots"
    PRIVATE_ADDRESS = "private-address"
    UNWANTED_PAGE = "unwanted-page"
    REDIRECT_LOOP = "redirect-loop"
    ACCOUNT = "account"  # it is about the account that is signed in
    WRONG_REPLY = "wrong-reply"  # the status says that all is well, and the evidence that it is not the file


class Explanation(NamedTuple):
    """What to tell the user where the fault's usual words would mislead."""

    headline: str
    advice: str


@dataclass(frozen=True, slots=True)
class Failed:
    request: Request
    fault: Fault
    detail: str = ""  # such as "HTTP 503"; holds no secret
    explanation: Explanation | None = None


@dataclass(frozen=True, slots=True)
class Crashed:
    """Not the site's doing: a full disk, or a bug. The receiver raises `error`."""

    request: Request
    error: BaseException


Reply = Downloaded | NotModified | Redirected | Failed | Crashed
