"""What a castlist or a sitemap says, in one form."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    id: str  # text, so "020" is not "20"; empty in a sitemap
    url: str  # absolute, without a fragment
    date: str  # one spelling for one moment; empty when none is given
    is_page: bool


@dataclass(frozen=True, slots=True)
class Template:
    id: str
    name: str
    date: str


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[Entry, ...]
    templates: tuple[Template, ...] = ()
    warnings: tuple[str, ...] = ()  # whole sentences for the user
    complete: bool = True  # a listing that was read only in part removes nothing
