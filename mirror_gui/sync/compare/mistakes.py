"""Finds out, by asking for a few of its pages, whether a listing names the wrong host or made-up pages."""

from collections import Counter
from dataclasses import replace
from enum import Enum, auto
from secrets import token_hex

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, Reply, Request
from mirror_gui.links.addresses import host_of, origin_of, path_of
from mirror_gui.links.diff.text import visible_text
from mirror_gui.model.listing import Entry, Listing
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.sync.compare.listing import spellings
from mirror_gui.sync.compare.source import ASK_TO_MEND, MOST_BYTES
from mirror_gui.sync.rules import Rulebook

_SAMPLE_SIZE = 3
_TRANSIENT_FAULTS = (Fault.BUSY, Fault.TIMEOUT, Fault.CUT_SHORT, Fault.NO_NETWORK)
_NO_SERVER = (
    Fault.CUT_SHORT,
    Fault.CONNECTION_REFUSED,
    Fault.CERTIFICATE,
    Fault.CERTIFICATE_EXPIRED,
    Fault.TIMEOUT,
)


class _Found(Enum):
    PAGE = auto()
    CATCH_ALL = auto()  # what a made-up address gets too
    NOTHING = auto()
    REFUSAL = auto()  # or a redirect to another host


def with_right_host(listing: Listing, client: Client, rulebook: Rulebook) -> Listing | None:
    """Moves entries that name a placeholder or staging host to the site's own. None if there are none.

    They lose their dates, which may be the other host's.
    """
    pages = [each.url for each in listing.entries if each.is_page]
    strays = Counter(host_of(url) for url in pages if not rulebook.is_own_host(url))
    if not strays:
        return None
    host, home = strays.most_common(1)[0][0], rulebook.scope.origin

    def moved(url: str) -> str:
        return home + url[len(origin_of(url)) :]

    listed = {rulebook.key_of(url) for url in pages}
    named = [url for url in pages if host_of(url) == host]
    unlisted = {moved(url): url for url in named if rulebook.key_of(moved(url)) not in listed}
    if len(unlisted) * 2 <= len(named):  # a translation, say, with the same paths
        return None
    sample = _sample(list(unlisted), rulebook)
    found = _probe(sample, client, rulebook, must_tell=True)
    if found.count(_Found.PAGE) * 2 <= len(found):
        # Where every address gets one reply, only the listed host's lack of the pages can tell.
        as_listed = [unlisted[url] for url in sample]
        if _Found.CATCH_ALL not in found or {_Found.PAGE, _Found.CATCH_ALL} & {
            *_probe(as_listed, client, rulebook)
        }:
            return None

    def corrected(entry: Entry) -> Entry:
        return entry._replace(url=moved(entry.url), date="") if host_of(entry.url) == host else entry

    warning = (
        f"The site lists its pages under {host}, but has them at {host_of(home)}, where each was checked. "
        f"{ASK_TO_MEND}"
    )
    entries = tuple(map(corrected, listing.entries))
    return replace(listing, entries=entries, warnings=(*listing.warnings, warning))


def made_up_example(urls: list[str], client: Client, rulebook: Rulebook) -> str:
    """Returns one of `urls` if the site has none of a sample of them, else ""."""
    sample = _sample(urls, rulebook)
    found = set(_probe(sample, client, rulebook))
    return sample[0] if found and found <= {_Found.NOTHING, _Found.CATCH_ALL} else ""


def answers(client: Client, url: str) -> bool:
    """Whether a web server that can be trusted listens at the origin of `url`."""
    reply = client.fetch(Request(origin_of(url) + "/robots.txt", max_bytes=0))
    _take(reply)
    return not (isinstance(reply, Failed) and reply.fault in _NO_SERVER)


def _sample(urls: list[str], rulebook: Rulebook) -> list[str]:
    """Picks a few that may be asked for. Every host has a front page, so that one says least."""
    allowed = [url for url in urls if rulebook.for_listed(rulebook.key_of(url), True) is Verdict.FETCH]
    telling = [url for url in allowed if url != origin_of(url) + "/"] or allowed
    return telling[:: max(1, len(telling) // _SAMPLE_SIZE)][:_SAMPLE_SIZE]


def _probe(urls: list[str], client: Client, rulebook: Rulebook, must_tell: bool = False) -> list[_Found]:
    """Asks for each. With `must_tell`, a transient fault raises MirrorError."""

    def look(url: str) -> str | _Found:
        request = Request(url, max_bytes=MOST_BYTES, obey_robots=rulebook.rules.obey_robots)
        final, reply = client.follow(request)
        data = _take(reply)
        if host_of(final) not in spellings(url):
            return _Found.REFUSAL
        if isinstance(reply, Downloaded):  # an error page often names the address
            return visible_text(data, reply.charset).replace(path_of(url)[1:], "")
        if must_tell and isinstance(reply, Failed) and reply.fault in _TRANSIENT_FAULTS:
            raise error_for(reply)
        return (
            _Found.NOTHING if isinstance(reply, Failed) and reply.fault is Fault.NOT_FOUND else _Found.REFUSAL
        )

    seen = [look(url) for url in urls]
    has_text = any(isinstance(each, str) for each in seen)
    catch_all = look(f"{origin_of(urls[0])}/{token_hex(8)}") if has_text else None
    return [
        each if isinstance(each, _Found) else _Found.CATCH_ALL if each == catch_all else _Found.PAGE
        for each in seen
    ]


def _take(reply: Reply) -> bytes:
    """Returns the reply's bytes, if it has any, and deletes their file."""
    if isinstance(reply, Crashed):
        raise reply.error
    if not isinstance(reply, Downloaded):
        return b""
    data = reply.file.read_bytes()
    reply.discard()
    return data
