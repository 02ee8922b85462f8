"""Fetches a site's castlist, or its sitemaps with all the parts that they name."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import MirrorError
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, Request
from mirror_gui.links.addresses import host_of, path_of
from mirror_gui.model.listing import Entry, Listing
from mirror_gui.model.reasons import Fault
from mirror_gui.progress import Monitor
from mirror_gui.sync.compare.castlist import read_castlist
from mirror_gui.sync.compare.listing import add_entry
from mirror_gui.sync.compare.sitemap import read_sitemap
from mirror_gui.sync.compare.source import MOST_BYTES, Noun, Source, sniff

MOST_SITEMAPS = 2_000
MOST_ENTRIES = 500_000


def download_castlist(client: Client, url: str) -> Listing:
    return read_castlist(*_download(client, url, "castlist"))


def download_sitemaps(
    client: Client, urls: Sequence[str], monitor: Monitor, first: tuple[bytes, str] | None = None
) -> Listing:
    """Reads `urls` and their parts. `first` is the first one's bytes and final address, if they are at hand.

    A file that fails makes the listing incomplete. Raises MirrorError if nothing is listed.
    """
    named = dict.fromkeys(urls)
    waiting = deque(named)
    entries: dict[str, Entry] = {}
    warnings: list[str] = []
    first_failure: MirrorError | None = None
    complete, is_feed, address = True, True, ""
    while waiting and len(entries) <= MOST_ENTRIES:
        done = len(named) - len(waiting)
        if done - len(urls) >= MOST_SITEMAPS:
            break
        monitor.report("Reading the sitemap", done, len(named))
        url = waiting.popleft()
        try:
            data, final = first if first and not done else _download(client, url, "sitemap", url not in urls)
            sitemap = read_sitemap(data, final, MOST_ENTRIES)
        except MirrorError as error:
            warnings.append(
                f"A part of the sitemap could not be read, so no file is removed. {error.headline}"
            )
            first_failure, complete = first_failure or error, False
            continue
        for entry in sitemap.entries:
            add_entry(entries, entry)
        waiting.extend(child for child in sitemap.children if child not in named)
        named.update(dict.fromkeys(sitemap.children))
        warnings.extend(sitemap.warnings)
        complete &= sitemap.complete
        is_feed &= sitemap.is_feed or not sitemap.entries
        address = address or final
    if not entries:
        raise first_failure or Source("sitemap", urls[0]).lists_nothing("pages")
    if waiting or len(entries) > MOST_ENTRIES:
        limit = f"{MOST_ENTRIES:,} addresses" if len(entries) > MOST_ENTRIES else f"{MOST_SITEMAPS:,} parts"
        warnings.append(
            f"The sitemap has more than {limit}. The rest was not read, and no file is removed. "
            "To copy all of it, add its parts as sites of their own."
        )
        complete = False
    kept = tuple(islice(entries.values(), MOST_ENTRIES))
    return Listing(kept, (), tuple(warnings), complete, is_feed, address)


def _download(client: Client, url: str, noun: Noun, is_part: bool = False) -> tuple[bytes, str]:
    """A listing's bytes and final address. Never conditional: a CMS often gives the template's date."""
    explain = partial(_error, Source(noun, url))
    # WordPress sends sound parts with status 404 when a site has few posts.
    address, reply, data = download_whole(client, url, explain, accept_not_found=is_part)
    if reply.status == 404 and not (sniff(data) == "sitemap" and b"loc>" in data):
        raise explain(Failed(reply.request, Fault.NOT_FOUND, "HTTP 404"))
    return data, address


def _error_for_unknown_file(failed: Failed) -> MirrorError:
    if failed.fault is not Fault.TOO_LARGE:
        return error_for(failed)
    url = failed.request.url
    return MirrorError(
        f"{host_of(url)}{path_of(url)} is larger than the limit of {MOST_BYTES // MEGABYTE} MB "
        "for a start page, castlist or sitemap.",
        "Give the address of the site’s start page, or of a sitemap index with several smaller sitemaps.",
    )


def download_whole(
    client: Client,
    url: str,
    explain: Callable[[Failed], MirrorError] = _error_for_unknown_file,
    accept_not_found: bool = False,
) -> tuple[str, Downloaded, bytes]:
    """The final address, the reply and its bytes."""
    address, reply = client.follow(Request(url, max_bytes=MOST_BYTES, accept_not_found=accept_not_found))
    if isinstance(reply, Crashed):
        raise reply.error
    if isinstance(reply, Failed):
        raise explain(reply)
    assert isinstance(reply, Downloaded), "follow() ends no unconditional request in any other way"
    try:
        return address, reply, reply.file.read_bytes()
    finally:
        reply.discard()


def _error(source: Source, failed: Failed) -> MirrorError:
    if failed.fault is Fault.TOO_LARGE:
        return source.too_large()
    if failed.fault is Fault.CUT_SHORT:
        return source.cut_short(failed.detail)
    if failed.fault is Fault.NOT_FOUND:
        advice = "Check the address in a browser, or ask whoever looks after the site where it has moved."
        return source.error("was not found.", advice, failed.detail)
    return error_for(failed)
