"""Fetches a site's castlist, or its sitemaps with all the parts that they name."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from mirror_gui.errors import MirrorError
from mirror_gui.progress import Monitor
from mirror_gui.sync.fetch.client import Client
from mirror_gui.sync.fetch.faults import error_for
from mirror_gui.sync.fetch.messages import Crashed, Downloaded, Failed, Fault, Request
from mirror_gui.sync.listings.decoding import MOST_BYTES
from mirror_gui.sync.listings.entries import add_entry
from mirror_gui.sync.listings.model import Entry, Listing
from mirror_gui.sync.listings.source import Noun, Source

MOST_SITEMAPS = 2_000
MOST_ENTRIES = 500_000


def download_castlist(client: Client, url: str) -> Listing:
    from mirror_gui.sync.listings.castlist import read_castlist  # a crawl starts sooner without it

    return read_castlist(*_download(client, url, "castlist"))


def download_sitemaps(client: Client, urls: Sequence[str], monitor: Monitor) -> Listing:
    """A failure of one of `urls` raises MirrorError. One further down only makes the listing incomplete."""
    from mirror_gui.sync.listings.sitemap import read_sitemap

    named = dict.fromkeys(urls)
    waiting = deque(named)
    entries: dict[str, Entry] = {}
    warnings: list[str] = []
    first_failure: MirrorError | None = None
    complete = True
    while waiting:
        done = len(named) - len(waiting)
        if done >= MOST_SITEMAPS or len(entries) >= MOST_ENTRIES:
            limit = f"{MOST_SITEMAPS:,} parts" if done >= MOST_SITEMAPS else f"{MOST_ENTRIES:,} addresses"
            warnings.append(f"The sitemap has more than {limit}. The rest was not read.")
            complete = False
            break
        monitor.report("Reading the sitemap", done, len(named))
        url = waiting.popleft()
        try:
            sitemap = read_sitemap(*_download(client, url, "sitemap"))
        except MirrorError as error:
            if url in urls:
                raise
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
    if urls and not entries:
        raise first_failure or Source("sitemap", urls[0]).lists_nothing("pages")
    return Listing(tuple(entries.values()), (), tuple(warnings), complete)


def _download(client: Client, url: str, noun: Noun) -> tuple[bytes, str]:
    """Never conditional: a CMS's Last-Modified is often that of the template, not of the list."""
    address, _, data = download_whole(client, url, partial(_error, Source(noun, url)))
    return data, address


def download_whole(
    client: Client, url: str, explain: Callable[[Failed], MirrorError] = error_for
) -> tuple[str, Downloaded, bytes]:
    """The final address, the reply and its bytes."""
    address, reply = client.follow(Request(url, max_bytes=MOST_BYTES))
    if isinstance(reply, Crashed):
        raise reply.error
    if isinstance(reply, Failed):
        raise explain(reply)
    assert isinstance(reply, Downloaded), "follow() ends no unconditional request in any other way"
    try:
        return address, reply, reply.file.read_bytes()
    finally:
        reply.file.unlink()


def _error(source: Source, failed: Failed) -> MirrorError:
    if failed.fault is Fault.TOO_LARGE:
        return source.too_large()
    if failed.fault is Fault.CUT_SHORT:
        return source.cut_short(failed.detail)
    if failed.fault is Fault.NOT_FOUND:
        advice = "Check the address in a browser, or ask whoever looks after the site where it has moved."
        return source.error("was not found.", advice, failed.detail)
    return error_for(failed)
