"""The site's own account of what it has, and what that makes stale."""

import hashlib
import json
from dataclasses import replace
from functools import cached_property

from mirror_gui.errors import MirrorError
from mirror_gui.links.media import is_page
from mirror_gui.store.nodes import Node
from mirror_gui.store.site import Source
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.fetch.client import Client
from mirror_gui.sync.job import Job
from mirror_gui.sync.listings.download import download_castlist, download_sitemaps
from mirror_gui.sync.listings.model import Entry, Listing, Template
from mirror_gui.sync.rules import Rulebook


class Expected:
    """A listing, arranged for the walk."""

    def __init__(self, listing: Listing, source: Source, rulebook: Rulebook) -> None:
        self.listing = listing
        self.is_hint = source is Source.CRAWL  # a sitemap named in robots.txt only adds addresses
        self._rulebook = rulebook
        templates = sorted((each.id, each.date) for each in listing.templates)
        self._templates_stamp = _digest(templates)[:12] if templates else ""

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {self._rulebook.key_of(entry.url): entry for entry in self.listing.entries}

    @cached_property
    def text(self) -> str:
        return json.dumps([self.listing.entries, self.listing.templates, self.listing.complete])

    def listed_twin(self, key: str) -> str | None:
        """The listed page that an unlisted address is another spelling of: /about/ for /about/index.html."""
        if self.is_hint or key in self.entries:
            return None
        if key.endswith("/index.html"):
            twin = key.removesuffix("index.html")
        else:
            twin = key + "index.html" if key.endswith("/") else ""
        return twin if twin in self.entries else None

    def is_stale(self, node: Node) -> bool:
        return node.stamp != self.stamp(node.key, node.media_type)

    def stamp(self, key: str, media_type: str) -> str:
        """The dates that a file depends on. A node remembers those under which it was fetched."""
        entry = None if self.is_hint else self.entries.get(key)
        uses_templates = not media_type or is_page(media_type)
        return (entry.date if entry else "") + (self._templates_stamp if uses_templates else "")

    def vouches_for(self, node: Node) -> bool:
        return not self.is_hint and node.key in self.entries

    def is_undated(self, node: Node) -> bool:
        entry = self.entries.get(node.key)
        return entry is not None and not entry.date


def download_listing(job: Job, client: Client, rulebook: Rulebook) -> Listing:
    site = job.site
    if site.source is Source.CASTLIST:
        job.monitor.report("Reading the castlist")
        listing = download_castlist(client, site.address)
    elif site.source is Source.SITEMAP:
        job.monitor.report("Reading the sitemap")
        listing = download_sitemaps(client, [site.address], job.monitor)
    else:
        job.monitor.report("Contacting the site")
        listing = _sitemaps_named_in_robots(job, client, rulebook)
    if listing.complete:
        return listing
    # What could not be read this time is taken to say what it said last time.
    read = {entry.url for entry in listing.entries}
    unread = tuple(entry for entry in stored_listing(job.store).entries if entry.url not in read)
    return replace(listing, entries=listing.entries + unread)


def _sitemaps_named_in_robots(job: Job, client: Client, rulebook: Rulebook) -> Listing:
    urls = [url for url in client.robots_sitemaps(job.site.scope.origin) if rulebook.is_own_host(url)]
    try:
        return download_sitemaps(client, urls, job.monitor) if urls else Listing((), complete=False)
    except MirrorError as error:
        return Listing((), warnings=(error.headline,), complete=False)


def store_listing(store: SiteStore, expected: Expected) -> None:
    if store.fact("listing") != expected.text:
        store.set_fact("listing", expected.text)


def stored_listing(store: SiteStore) -> Listing:
    """The listing that was read last, whether or not it has been published."""
    entries, templates, complete = json.loads(store.fact("listing", "[[], [], true]"))
    return Listing(
        tuple(Entry(*each) for each in entries), tuple(Template(*each) for each in templates), (), complete
    )


def changed_templates(store: SiteStore, listing: Listing) -> list[str]:
    """Names of the templates that were changed, added or removed since the last publish."""
    published = store.fact("published_templates")
    if published is None:
        return []
    old = {(each[0], each[2]): each[1] or each[0] for each in published}
    new = {(each.id, each.date): each.name or each.id for each in listing.templates}
    return sorted({(old | new)[version] for version in old.keys() ^ new.keys()})


def mark_templates_published(store: SiteStore, listing: Listing) -> None:
    store.set_fact("published_templates", listing.templates)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
