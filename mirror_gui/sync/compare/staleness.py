"""Finds out what is stale, from the site's own account of what it has."""

import json
import time
from collections.abc import Iterable
from dataclasses import replace

from mirror_gui.errors import MirrorError
from mirror_gui.fetch.client import Client
from mirror_gui.links.addresses import host_of, path_of
from mirror_gui.model.files import Snapshot
from mirror_gui.model.listing import Entry, Listing, Template
from mirror_gui.model.reasons import Verdict
from mirror_gui.model.site import Source
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.compare.comparison import Advice, Comparison
from mirror_gui.sync.compare.documents import check_documents
from mirror_gui.sync.compare.download import download_castlist, download_sitemaps
from mirror_gui.sync.compare.mistakes import made_up_example, with_right_host
from mirror_gui.sync.compare.sentinel import check_starred_pages
from mirror_gui.sync.compare.source import ASK_TO_MEND
from mirror_gui.sync.invalidation import follow_settings
from mirror_gui.sync.job import Job
from mirror_gui.sync.rules import MOST_FILES, Rulebook


def compare(job: Job, listing: Listing, client: Client | None, thorough: bool, advice: Advice) -> Comparison:
    """Holds the site's listing against the store. Unless nothing is stale, records that a crawl is owed."""
    store, state, rulebook = (
        job.store,
        job.store.state,
        Rulebook(job.site.scope, job.site.rules, job.store.state.systems),
    )
    follow_settings(job, rulebook)
    is_hint = job.site.source is Source.CRAWL
    thorough = client is not None and (thorough or state.thorough_owed or (is_hint and not advice.is_trusted))
    advice = advice._replace(is_trusted=advice.is_trusted and not thorough)
    comparison = Comparison(listing, rulebook, is_hint, thorough, _changed_templates(store, listing), advice)
    is_quick = client is not None and not thorough
    has_news = (
        client and is_quick and check_documents(job, client, comparison) | check_starred_pages(job, client)
    )
    if is_quick and not has_news and state.settled_listing == comparison.digest:
        return replace(comparison, is_settled=True)
    state.require_crawl()  # until this run has published
    if client:
        state.unpublished = True
    if state.listing != comparison.text:
        state.listing = comparison.text
    return comparison


def read_listing(job: Job, published: Snapshot, client: Client, just_read: Listing | None) -> Listing:
    """Reads the site's listing. What it cannot vouch for is listed undated, so that the crawl asks."""
    rulebook = Rulebook(job.site.scope, job.site.rules)
    listing = just_read or _download(job, client, rulebook)
    listing = _without_unfinished_day(listing, job.clock())
    listing = _checked(job, published, client, rulebook, listing)
    if not listing.complete:
        # What could not be read this time is taken to say what it said last time.
        listing = _with_entries(listing, stored_listing(job.store).entries, rulebook)
    return listing if job.site.source is Source.CRAWL else _within_limit(job, listing, rulebook)


def _download(job: Job, client: Client, rulebook: Rulebook) -> Listing:
    site = job.site
    if site.source is Source.CASTLIST:
        job.monitor.report("Reading the castlist")
        return download_castlist(client, site.address)
    if site.source is Source.SITEMAP:
        return download_sitemaps(client, [site.address], job.monitor)
    job.monitor.report("Contacting the site")
    named = client.robots_sitemaps(site.scope.origin)
    urls = [url for url in named if rulebook.is_own_host(url) or not site.rules.this_host_only]
    try:
        return download_sitemaps(client, urls, job.monitor) if urls else Listing((), complete=False)
    except MirrorError as error:
        return Listing((), warnings=(error.headline,), complete=False)


def _without_unfinished_day(listing: Listing, now: float) -> Listing:
    """Drops each date with no time whose day is not over everywhere: a second edit would not move it."""
    days = {time.strftime("%Y-%m-%d 00:00:00", time.gmtime(now + hours * 3600)) for hours in (-12, 0, 14)}
    entries = tuple(each._replace(date="") if each.date in days else each for each in listing.entries)
    return replace(listing, entries=entries)


def _checked(job: Job, published: Snapshot, client: Client, rulebook: Rulebook, listing: Listing) -> Listing:
    """Adds the copy's own pages to a listing that is a feed, names the wrong host, or is nonsense."""
    if not listing.entries:
        return listing
    site, saved = job.site, dict.fromkeys(sorted(each.address for each in published.values() if each.is_page))

    def listed_before() -> list[Entry]:
        entries = stored_listing(job.store).entries
        return [each._replace(date="") for each in entries if rulebook.key_of(each.url) in saved]

    if site.source is Source.CRAWL:  # it finds the others by their links
        saved = dict.fromkeys(rulebook.key_of(each.url) for each in listed_before())
    corrected = with_right_host(listing, client, rulebook) or _if_nonsense(listing, saved, client, rulebook)
    if not (corrected or listing.is_feed):
        return listing
    others = [Entry("", url, "", True) for url in (site.scope.origin + site.scope.section, *saved)]
    return _with_entries(corrected or listing, listed_before() + others, rulebook)


def _if_nonsense(
    listing: Listing, saved: dict[str, None], client: Client, rulebook: Rulebook
) -> Listing | None:
    """Returns the listing as incomplete if it names made-up pages in place of the `saved` ones."""
    pages = [each.url for each in listing.entries if each.is_page]
    if len(saved.keys() & pages) * 2 >= len(saved):  # most addresses are their own keys
        return None
    listed = {rulebook.key_of(url): url for url in pages}
    known = len(saved.keys() & listed.keys())
    if known * 2 >= len(saved) or known * 2 > len(listed):
        return None
    new = [rulebook.at_home(url) for key, url in listed.items() if key not in saved]
    if not (example := made_up_example(new, client, rulebook)):
        return None
    warning = (
        f"The site lists pages that do not exist, such as {host_of(example)}{path_of(example)}. "
        f"Each page of the copy was checked instead, and no file is removed. {ASK_TO_MEND}"
    )
    return replace(listing, warnings=(*listing.warnings, warning), complete=False)


def _with_entries(listing: Listing, more: Iterable[Entry], rulebook: Rulebook) -> Listing:
    """Adds those of `more` that are not listed yet."""
    listed = {rulebook.key_of(each.url) for each in listing.entries}
    added: dict[str, Entry] = {}
    for entry in more:
        if (key := rulebook.key_of(entry.url)) not in listed:
            added.setdefault(key, entry)
    return replace(listing, entries=(*listing.entries, *added.values()))


def _within_limit(job: Job, listing: Listing, rulebook: Rulebook) -> Listing:
    """Cuts a listing down to what one copy holds. What was listed before goes first."""
    if len(listing.entries) <= MOST_FILES:
        return listing
    wanted = [
        each
        for each in listing.entries
        if rulebook.for_listed(rulebook.key_of(each.url), each.is_page) is Verdict.FETCH
    ]
    if len(wanted) <= MOST_FILES:
        return listing
    earlier = {each.url for each in stored_listing(job.store).entries}
    wanted.sort(key=lambda each: each.url not in earlier)
    warning = (
        f"The site lists {len(wanted):,} files, and one copy holds {MOST_FILES:,}. The rest was left out. "
        "Copy it as several sections, or leave parts out under “What to copy”."
    )
    warnings = (*listing.warnings, warning)
    return replace(listing, entries=tuple(wanted[:MOST_FILES]), warnings=warnings, complete=False)


def stored_listing(store: SiteStore) -> Listing:
    """The listing that was read last, whether or not it has been published."""
    entries, templates, complete = json.loads(store.state.listing)
    return Listing(
        tuple(Entry(*each) for each in entries), tuple(Template(*each) for each in templates), (), complete
    )


def _changed_templates(store: SiteStore, listing: Listing) -> list[str]:
    """Names of the templates that were changed, added or removed since the last publish."""
    published = store.state.published_templates
    if published is None:
        return []
    old = {(each[0], each[2]): each[1] or each[0] for each in published}
    new = {(each.id, each.date): each.name or each.id for each in listing.templates}
    return sorted({(old | new)[version] for version in old.keys() ^ new.keys()})
