"""One request and its reply, with no second try."""

import time
from contextlib import suppress

from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from mirror_gui.links.addresses import is_web, resolve
from mirror_gui.sync.fetch import headers as parse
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
_GOOD = (200, 203, 206)
_REDIRECTS = (301, 302, 303, 307, 308)
_SKIM_BYTES = 64 * 1024
_SKIM_SECONDS = 0.3


class Exchange:
    def __init__(self, identity: Identity, scratch: Scratch) -> None:
        self._identity = identity
        self._scratch = scratch

    def run(
        self, session: Session, request: Request, origin: str, target: str, partial: Partial | None
    ) -> Answer:
        """Raises Trouble for whatever is the site's or the network's doing."""
        conditions = parse.conditions(request.etag, request.last_modified)
        ranges = partial.range_headers() if partial else {}
        sent = self._identity.prepare(origin, target, request.referer, _USUAL_HEADERS | conditions | ranges)
        reply = session.get(origin, target, sent)
        try:
            # Of a repeated header the last one counts: proxies add theirs to the server's.
            headers = {name.lower(): value.strip(" \t") for name, value in reply.headers.iteritems()}
            if "set-cookie" in headers:
                self._identity.remember_cookies(origin + target, reply.headers.getlist("set-cookie"))
            if reply.status in _GOOD:
                return Body(request, reply, headers, session.line).save(self._scratch, partial)
            _skim(reply, session.line)
        finally:
            reply.close()
            reply.release_conn()

        if partial and partial.about and reply.status in (304, 404, 410, 416):
            partial.discard()
        if reply.status == 304 and conditions:
            return NotModified(request)
        if reply.status in _REDIRECTS:
            return _redirect(request, reply.status, headers)
        if reply.status == 416 and ranges:
            raise Trouble(Fault.CUT_SHORT, "The server would not resume the download")
        wait = parse.retry_after(headers, time.time()) if "retry-after" in headers else None
        raise trouble_from_status(reply.status, wait)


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
