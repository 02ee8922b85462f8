"""One attempt at an address: its request and reply, and the answer to a password challenge."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from mirror_gui.links.addresses import is_web, resolve
from mirror_gui.sync.fetch import headers as parse
from mirror_gui.sync.fetch.authentication import parse_challenges
from mirror_gui.sync.fetch.body import Body
from mirror_gui.sync.fetch.codings import OFFERED
from mirror_gui.sync.fetch.identity import Identity
from mirror_gui.sync.fetch.line import Line
from mirror_gui.sync.fetch.messages import Downloaded, Fault, NotModified, Redirected, Request
from mirror_gui.sync.fetch.scratch import Partial, Scratch
from mirror_gui.sync.fetch.session import Session
from mirror_gui.sync.fetch.trouble import Trouble, trouble_from_status

Answer = Downloaded | NotModified | Redirected

_USUAL_HEADERS = {"Accept": "*/*", "Accept-Encoding": OFFERED}
_GOOD = (200, 201, 203, 206)
_WAITING_HEADERS = ("retry-after", "refresh", "location")
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_CHALLENGES = 3  # the first, one for a stale nonce, and the refusal
_SKIM_BYTES = 64 * 1024
_SKIM_SECONDS = 0.3


class Exchange:
    def __init__(self, identity: Identity, scratch: Scratch) -> None:
        self._identity = identity
        self._scratch = scratch
        self._undated_304s: set[str] = set()  # origins whose 304 does not give the file's date

    def run(
        self, session: Session, request: Request, origin: str, target: str, partial: Partial | None
    ) -> Answer:
        """Raises Trouble for whatever is the site's or the network's doing."""
        if request.etag or not request.last_modified:
            return self._get(session, request, origin, target, partial)[0]

        # A 304 to a date says only that the file is no newer. It may have been replaced by an older one.
        answer, date = None, ""
        if origin not in self._undated_304s:
            answer, date = self._get(session, request, origin, target, partial)
            if not isinstance(answer, NotModified):
                return answer
        if not date:
            date = self._date_by_head(session, request, origin, target)
            (self._undated_304s.add if date else self._undated_304s.discard)(origin)
        if date == request.last_modified:
            return NotModified(request)
        if parse.is_earlier(date, request.last_modified):
            older, _ = self._get(session, replace(request, last_modified=""), origin, target, partial)
            return replace(older, request=request)
        return answer or self._get(session, request, origin, target, partial)[0]

    def _date_by_head(self, session: Session, request: Request, origin: str, target: str) -> str:
        """Returns the file's Last-Modified, or "" if HEAD does not tell it."""
        with suppress(Trouble), self._send(session, "HEAD", request, origin, target, {}) as (reply, headers):
            _skim(reply, session.line)
            if reply.status == 200:
                return headers.get("last-modified", "")
        return ""

    def _get(
        self, session: Session, request: Request, origin: str, target: str, partial: Partial | None
    ) -> tuple[Answer, str]:
        """Returns the answer, and for a 304 its Last-Modified."""
        conditions = parse.conditions(request.etag, request.last_modified)
        ranges = partial.range_headers() if partial else {}
        with self._send(session, "GET", request, origin, target, conditions | ranges) as (reply, headers):
            if _may_be_the_file(request, reply.status, headers):
                return Body(request, reply, headers, session.line).save(self._scratch, partial), ""
            _skim(reply, session.line)

        if partial and partial.about and reply.status in (304, 404, 410, 416):
            partial.discard()
        if reply.status == 304 and conditions:
            return NotModified(request), headers.get("last-modified", "")
        if reply.status in _REDIRECTS:
            return _redirect(request, reply.status, headers), ""
        if reply.status == 416 and ranges:
            raise Trouble(Fault.CUT_SHORT, "The server would not resume the download")
        wait = parse.retry_after(headers, time.time()) if "retry-after" in headers else None
        raise trouble_from_status(reply.status, wait)

    @contextmanager
    def _send(
        self, session: Session, method: str, request: Request, origin: str, target: str, extra: dict[str, str]
    ) -> Iterator[tuple[HTTPResponse, parse.Headers]]:
        """Yields the first reply that is not a challenge which can be answered."""
        identity, url = self._identity, origin + target
        for turn in range(1, _MOST_CHALLENGES + 1):
            sent = identity.prepare(origin, target, request.referer, _USUAL_HEADERS | extra, method)
            reply = session.get(origin, target, sent)
            try:
                # Of a repeated header the last one counts: proxies add theirs to the server's.
                headers = {name.lower(): value.strip(" \t") for name, value in reply.headers.iteritems()}
                if "set-cookie" in headers:
                    identity.remember_cookies(url, reply.headers.getlist("set-cookie"))
                if reply.status != 401 or turn == _MOST_CHALLENGES:
                    yield reply, headers
                    return
                _skim(reply, session.line)
            finally:
                reply.close()
                reply.release_conn()
            challenges = parse_challenges(reply.headers.getlist("www-authenticate"))
            authorization = str(sent.headers.get("Authorization", ""))
            identity.authenticator.answer(url, challenges, authorization, is_retry=turn > 1)


def _may_be_the_file(request: Request, status: int, headers: parse.Headers) -> bool:
    if status == 202:  # unless it says when or where to ask again
        return request.saved_digest is not None and headers.keys().isdisjoint(_WAITING_HEADERS)
    return status in _GOOD or (status == 404 and request.accept_not_found)


def _skim(reply: HTTPResponse, line: Line) -> None:
    """Reads a short body that nobody wants, as that keeps the connection open for the next request."""
    line.finish_within(_SKIM_SECONDS)
    with suppress(Trouble, OSError, HTTPError):
        reply.read(_SKIM_BYTES, decode_content=False)


def _redirect(request: Request, status: int, headers: parse.Headers) -> Redirected:
    written = parse.location(headers.get("location", ""))
    location = resolve(request.url, written) if written else None
    if location is None or not is_web(location):
        raise Trouble(Fault.UNREADABLE, f"HTTP {status} without a web address to go to")
    return Redirected(request, location, "set-cookie" in headers, temporary=status not in (301, 308))
