"""What an address is, decided by its content, once, when a site is added."""

import re

from mirror_gui.errors import MirrorError
from mirror_gui.fetch.client import Client
from mirror_gui.links.addresses import host_of, origin_of, path_of, resolve
from mirror_gui.links.media import is_page
from mirror_gui.links.site_name import site_name
from mirror_gui.links.types import Original
from mirror_gui.model.listing import Discovery, Listing
from mirror_gui.model.site import CopyRules, Scope, Source
from mirror_gui.progress import Monitor
from mirror_gui.sync.compare.castlist import read_castlist
from mirror_gui.sync.compare.download import download_sitemaps, download_whole
from mirror_gui.sync.compare.listing import spellings
from mirror_gui.sync.compare.mistakes import answers, with_right_host
from mirror_gui.sync.compare.source import sniff
from mirror_gui.sync.rules import Rulebook, shallowness

_NAMED_AS_LISTING = re.compile(r"castlist[^/]*$|\.xml(?:\.gz)?$", re.IGNORECASE)


def discover(client: Client, address: str, monitor: Monitor) -> Discovery:
    monitor.report("Contacting the site")
    final, reply, data = download_whole(client, address)
    kind = sniff(data)
    named_as_listing = _NAMED_AS_LISTING.search(path_of(address))
    if kind == "sitemap" or (kind != "castlist" and named_as_listing and "sitemap" in address.lower()):
        listing = download_sitemaps(client, [address], monitor, (data, final))
        scope = _scope_of_listing(client, listing, _folder(path_of(final)))
        return Discovery(Source.SITEMAP, address, scope, _plain_name(scope), listing=listing)
    if kind == "castlist" or named_as_listing:
        listing = read_castlist(data, final)
        scope = _scope_of_listing(client, listing, "/")
        return Discovery(Source.CASTLIST, address, scope, _plain_name(scope), listing=listing)
    if not is_page(reply.media_type):
        raise MirrorError(
            f"{host_of(final)}{path_of(final)} is not a web page, a castlist or a sitemap.",
            "Give the address of the site’s start page.",
            f"Content-Type: {reply.media_type}",
        )
    # The typed host is another name of the site only if it has the same paths.
    aliases = spellings(final) | (spellings(address) if path_of(address) == path_of(final) else set())
    scope = Scope(origin_of(final), tuple(sorted(aliases)), _section(path_of(address), path_of(final)))
    name = site_name(Original(data, reply.media_type, reply.charset, final), scope.section == "/")
    return Discovery(Source.CRAWL, address, scope, name or _plain_name(scope))


def find_listings(client: Client, scope: Scope, monitor: Monitor) -> list[Discovery]:
    """A castlist and a sitemap in the usual places, if the site has them."""
    found: dict[Source, Discovery] = {}
    usual = [resolve(scope.origin + scope.section, "castlist.xml"), f"{scope.origin}/castlist.xml"]
    named = sorted(client.robots_sitemaps(scope.origin), key=lambda url: host_of(url) not in scope.aliases)
    for url in dict.fromkeys([*usual, *named[:1], f"{scope.origin}/sitemap.xml"]):
        if url and len(found) < 2 and not (Source.SITEMAP in found and "sitemap" in url):
            try:
                discovery = discover(client, url, monitor)
            except MirrorError:
                continue
            if discovery.source is not Source.CRAWL and host_of(discovery.scope.origin) in scope.aliases:
                found.setdefault(discovery.source, discovery)
    return list(found.values())


def start_page_title(client: Client, scope: Scope) -> str:
    """A better name than its host for a site that was added by its castlist or sitemap."""
    try:
        final, reply, data = download_whole(client, scope.origin + scope.section)
    except MirrorError:
        return ""
    return site_name(Original(data, reply.media_type, reply.charset, final), scope.section == "/")


def _scope_of_listing(client: Client, listing: Listing, folder: str) -> Scope:
    address = listing.address
    beside = Scope(origin_of(address), tuple(spellings(address)))
    listing = with_right_host(listing, client, Rulebook(beside, CopyRules())) or listing
    pages = [entry.url for entry in listing.entries if entry.is_page] or [address]
    beside_listing = [url for url in pages if host_of(url) in spellings(address)]
    home = min(beside_listing or pages, key=lambda url: shallowness(url, Scope()))
    aliases = spellings(home)
    section = folder if all(path_of(url).startswith(folder) for url in pages) else "/"
    others = {host_of(url) for url in pages} - aliases
    return Scope(_origin(client, home, address), tuple(sorted(aliases)), section, tuple(sorted(others)))


def _origin(client: Client, home: str, address: str) -> str:
    """The origin of `home`. If the listing at `address` has the other scheme: https, provided it answers."""
    if host_of(home) not in spellings(address) or home.startswith("https:") == address.startswith("https:"):
        return origin_of(home)
    if address.startswith("https:"):
        return origin_of(address)
    return origin_of(home if answers(client, home) else address)


def _section(typed: str, final: str) -> str:
    """The folder to copy: /docs/ if /docs leads to /docs/en/start, but everything if / leads to /home/."""
    as_folder = typed.rstrip("/") + "/"
    if final.startswith(as_folder):
        return as_folder
    return _folder(typed) if final.startswith(_folder(typed)) and _folder(typed) != "/" else _folder(final)


def _folder(path: str) -> str:
    return path.rpartition("/")[0] + "/"


def _plain_name(scope: Scope) -> str:
    return (host_of(scope.origin).removeprefix("www.") + scope.section).rstrip("/")
