"""Reading one file again for what the index leaves out: each link's line and fragment.

Readers hold plain data only, so that they can be sent to another process.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mirror_gui.links.charsets import decode, is_wide
from mirror_gui.links.scan.records import Link
from mirror_gui.links.scan.scanner import anchors
from mirror_gui.links.splice import line_of
from mirror_gui.model.findings import Condition


class Lead(NamedTuple):
    condition: Condition
    target: str  # the path if there is a file, or else the path or address that has none
    detail: str = ""
    chain: tuple[str, ...] = ()  # the server's redirects on the way

    @property
    def has_file(self) -> bool:
        return self.condition is Condition.EXISTS or self.condition is Condition.LETTER_CASE


UNPARSABLE = Lead(Condition.UNPARSABLE, "", "No browser can make an address of it.")


class Unreadable(Exception):
    """Its text says why, as a sentence."""


@dataclass(slots=True)
class Page:
    data: bytes
    media_type: str
    encoding: str
    has_server_code: bool
    links: Sequence[Link]
    leads: dict[str, Lead | None]  # by a link's text; None for mailto: and the like

    def anchors(self) -> set[str]:
        return anchors(self.data, self.media_type, self.encoding, server_code=self.has_server_code)

    def with_lines(self, links: Sequence[Link]) -> Iterator[tuple[Link, int]]:
        """Counts the file's lines once, however many links there are. They must be in file order."""
        line, counted = 1, 0
        for link in links:
            between = self.data[counted : link.start]
            if is_wide(self.encoding):
                between = decode(between, self.encoding).encode()
            line += line_of(between, len(between)) - 1
            counted = link.start
            yield link, line


class Reader(ABC):
    @abstractmethod
    def bytes_of(self, path: str) -> bytes:
        """Raises Unreadable."""

    @abstractmethod
    def read(self, path: str) -> Page:
        """Raises Unreadable."""
