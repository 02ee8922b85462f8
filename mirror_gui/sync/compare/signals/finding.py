"""Finds the signals that a start page names."""

from typing import NamedTuple

import lxml.html
from lxml.etree import ParserError

from mirror_gui.links.addresses import path_of, resolve
from mirror_gui.links.types import Original
from mirror_gui.sync.compare.signals.feeds import DokuWiki, Feed
from mirror_gui.sync.compare.signals.mediawiki import MediaWiki
from mirror_gui.sync.compare.signals.signal import Signal
from mirror_gui.sync.compare.signals.wordpress import WordPress
from mirror_gui.sync.rules import Rulebook
from mirror_gui.sync.views import systems_of

_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


class Named(NamedTuple):
    own: Signal | None = None  # the system's own list, which has every page
    feed: Signal | None = None


def signals_named_by(start: Original, rulebook: Rulebook) -> Named:
    try:
        tags = lxml.html.fromstring(start.data).iter("link")
    except ParserError:
        return Named()
    links: dict[str, str] = {}
    for tag in tags:
        relation = "feed" if tag.get("type") in _FEED_TYPES else tag.get("rel", "")
        url = resolve(start.address, tag.get("href", ""))
        if url and rulebook.is_own_host(url):
            links.setdefault(relation, rulebook.at_home(url))
    systems, feed = systems_of(start.data), links.get("feed", "")
    if root := links.get("https://api.w.org/"):
        return Named(WordPress(root))
    if path_of(api := links.get("EditURI", "")).endswith("/api.php"):
        return Named(MediaWiki(api.partition("?")[0]))
    if "dokuwiki" in systems and path_of(feed).endswith("/feed.php"):
        return Named(DokuWiki(feed))
    # The feed of a known system has its news, but not its other pages.
    return Named(feed=Feed(feed) if feed and not systems else None)
