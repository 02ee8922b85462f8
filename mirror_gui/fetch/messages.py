"""Requests, replies and limits: the values that pass between the crawler and the fetch threads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mirror_gui.disk import MEGABYTE, discard
from mirror_gui.model.reasons import Fault

KILOBYTE = 1024


@dataclass(frozen=True, slots=True)
class Limits:
    connect_seconds: float = 10  # from dialling the last of a host's addresses
    answer_seconds: float = 30  # from the request to the first byte of the reply
    stall_seconds: float = 15  # silence in the middle of a reply
    # A reply drips when `drip_seconds` pass without `drip_bytes` arriving. A slow video does not.
    drip_seconds: float = 60
    drip_bytes: int = 32 * KILOBYTE
    endless_seconds: float = 15 * 60  # for a reply of no stated length, such as a radio stream

    attempts: int = 3  # a timeout counts as two
    backoff_seconds: float = 0.2  # doubles with each attempt
    retry_after_seconds: float = 60  # a server that asks for a longer wait is left for the next run
    longest_retry_after_seconds: float = 7 * 24 * 3600
    crawl_delay_seconds: float = 300  # a longer one is taken as asking programs to stay out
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
    is_embedded: bool = False  # a page loads it; otherwise it is asked for as a browser opens an address
    is_awaited: bool = False  # by a page in the browser, which cannot sit out a queue or a Crawl-delay
    obey_robots: bool = False
    accept_not_found: bool = False  # if true, the body of a 404 is downloaded too
    # Of the file that the copy has, or "" for none. Only if this is given can a 202 count as the file.
    saved_digest: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)  # that a page's script sends with it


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

    def discard(self) -> None:
        discard(self.file)


@dataclass(frozen=True, slots=True)
class NotModified:
    request: Request


@dataclass(frozen=True, slots=True)
class Redirected:
    request: Request
    location: str  # absolute http(s) address, with its fragment
    set_cookie: bool = False
    temporary: bool = False  # 302, 303 or 307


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
    """A failure that is not the site's doing: a full disk, or a bug. The receiver raises `error`."""

    request: Request
    error: BaseException


Reply = Downloaded | NotModified | Redirected | Failed | Crashed
