"""What the compare stage hands on: the listing, and what it says of each address."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mirror_gui.links.media import is_page
from mirror_gui.model.listing import Entry, Listing
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.store.nodes import REMARKS, Node, Status
from mirror_gui.sync.rules import Rulebook

_SETTLED_BY_THE_SERVER = {*Fault, Verdict.SORTING}


class Advice(NamedTuple):
    """What a site's signals add to its listing. What they make stale is marked in the store."""

    is_trusted: bool = False  # so that only what is stale is asked about
    dates_all: bool = False  # they cover the pages that the listing gives no date
    named: frozenset[str] = frozenset()  # keys that are new or changed
    gone: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Comparison:
    listing: Listing
    rulebook: Rulebook
    is_hint: bool  # a sitemap that robots.txt names only adds addresses
    thorough: bool  # every file is asked about, whatever the listing says
    changed_templates: Sequence[str]  # by name, since the last publish
    advice: Advice
    is_settled: bool = False  # nothing is stale, so there is nothing to crawl

    @property
    def is_complete(self) -> bool:
        return self.is_hint or self.listing.complete

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {self.rulebook.key_of(entry.url): entry for entry in self.listing.entries}

    @cached_property
    def text(self) -> str:
        listing = self.listing
        return json.dumps([listing.entries, listing.templates, listing.complete], check_circular=False)

    @property
    def digest(self) -> str:
        return _digest(self.text + "*" * self.advice.dates_all)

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

    def is_doubtful(self, node: Node) -> bool:
        """Whether the server must be asked although no date has moved: there is none, or it failed before."""
        if (entry := self.entries.get(node.key)) and not (entry.date or self.advice.dates_all):
            return True
        if node.status in (Status.SAVED, Status.REDIRECT):
            return node.reason not in ("", *REMARKS) or (node.status is Status.SAVED and not node.original)
        return node.status is Status.FAILED or not {node.reason, node.detail} & _SETTLED_BY_THE_SERVER

    def is_unlisted_feed(self, node: Node, media_type: str) -> bool:
        return self.rulebook.is_feed(node.key, media_type) and not self.vouches_for(node)

    def needs_request(self, node: Node) -> bool:
        """Whether a quick check against this listing would ask the server about it."""
        if node.status is Status.ALIAS or self.is_unlisted_feed(node, node.media_type):
            return False
        return node.recheck or self.is_stale(node) or self.is_doubtful(node)

    @cached_property
    def _templates_stamp(self) -> str:
        templates = sorted((each.id, each.date) for each in self.listing.templates)
        return _digest(json.dumps(templates))[:12] if templates else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
