"""What a site's signals say of its pages, and how a site is checked between thorough checks."""

from enum import StrEnum
from typing import NamedTuple


class Effect(StrEnum):
    PAGE = "page"  # a page for readers is new or edited
    PART = "part"  # something else has changed, such as a comment; it counts if the copy has that address
    GONE = "gone"
    TEMPLATE = "template"
    SHARED_PAGE = "shared-page"  # a page that the others show too, such as a wiki's sidebar


class Mark(NamedTuple):
    """One entry of a signal. Any difference from the last reading is news."""

    url: str
    date: str  # in UTC, as 2026-12-30 14:05:00; empty if it gives none
    effect: Effect = Effect.PAGE
    version: int = 0


class Method(StrEnum):
    """The values are stored, and printed in JSON."""

    CASTLIST = "castlist"
    SITEMAP = "sitemap"
    FEED = "feed"
    WORDPRESS = "wordpress"
    WIKI = "wiki"
    EVERY_PAGE = "every-page"
    DISTRUSTED = "distrusted"  # every page too, since the signals have missed an edit lately

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Method.CASTLIST: "A quick check reads the site’s castlist.",
    Method.SITEMAP: "A quick check reads the site’s list of pages and their dates, and its start page.",
    Method.FEED: "A quick check reads the site’s news feed and its start page.",
    Method.WORDPRESS: "A quick check asks WordPress what is new, and reads the start page.",
    Method.WIKI: "A quick check reads the wiki’s recent changes and its start page.",
    Method.EVERY_PAGE: "The site does not say what has changed, so each check asks about every page.",
    Method.DISTRUSTED: "The site’s list of changes missed an edit, so for a week every page is checked.",
}
