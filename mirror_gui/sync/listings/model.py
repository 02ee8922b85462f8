"""What a castlist or a sitemap says, in one form."""

from dataclasses import dataclass, field
from typing import NamedTuple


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
