"""What a castlist or a sitemap lists, and the way to copy a site that was found at an address."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mirror_gui.model.cookies import SignIn
from mirror_gui.model.site import Scope, Source

_FRESH_SECONDS = 60


class Entry(NamedTuple):
    id: str  # text, so "020" is not "20"; empty in a sitemap
    url: str  # absolute, without a fragment
    date: str  # one spelling for one moment; empty when none is given
    is_page: bool


class Template(NamedTuple):
    id: str
    name: str
    date: str


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[Entry, ...]
    templates: tuple[Template, ...] = ()
    warnings: tuple[str, ...] = ()  # whole sentences for the user
    complete: bool = True  # a listing that was read only in part removes nothing
    is_feed: bool = False  # it names only the latest pages
    address: str = field(default="", compare=False)  # where it came from, after redirects


@dataclass(frozen=True, slots=True)
class Discovery:
    source: Source
    address: str
    scope: Scope
    name: str  # a fitting name for the site
    extra_addresses: tuple[str, ...] = ()
    listing: Listing | None = None  # as it was read, for a sync that follows at once


@dataclass(frozen=True, slots=True)
class Discoveries:
    """The ways to copy an address, the plainest first. More than one is a question for the user."""

    choices: tuple[Discovery, ...]
    sign_in: SignIn | None
    time: float

    def fresh_listing(self, chosen: Discovery, now: float) -> Listing | None:
        """What the first sync need not read again. A form may stand open for hours."""
        return chosen.listing if 0 <= now - self.time < _FRESH_SECONDS else None
