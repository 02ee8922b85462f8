"""Carries into a page the files that a browser will not load beside it from file://."""

import base64
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from mirror_gui.links.charsets import encode
from mirror_gui.links.media import extensions_for, media_type_for, plain_type
from mirror_gui.links.original import Load, Original
from mirror_gui.links.records import Edit, Kind, Link
from mirror_gui.links.scanner import anchors
from mirror_gui.links.source import Source

if TYPE_CHECKING:
    from mirror_gui.links.sprites import Sprites

MOST_INLINED = 8 * 1024 * 1024  # characters of data: addresses in one file; further files are linked

_LAST_END_TAG = re.compile(rb".*(</(?:\w++:)?(?:body|svg)\s*+>)", re.I | re.S)
_END_OF_PAGE = re.compile(rb"</body\s*+>(?:\s++|</html\s*+>|<!--[^>]*+>|(?!))*+", re.I)


class Inliner:
    """For one fixing of one file. To inline another kind of link, add a branch to `text_for`."""

    def __init__(self, original: Original, encoding: str, load: Load, link_to: Callable[[str], str]):
        self._original = original
        self._encoding = encoding
        self._load = load
        self._link_to = link_to
        self._sprites: Sprites | None = None
        self.script_links: dict[int, str] = {}  # by where they start: those that now go through the loader
        self._room = MOST_INLINED
        self._data_addresses: dict[str, str | None] = {}

    def text_for(self, link: Link, url: str, fragment: str) -> str | None:
        """What the link should read, or None to treat it like any other."""
        if link.kind is Kind.DATA:
            return self._as_data(url, fragment)
        # A srcdoc is a document of its own and cannot see the page's icons.
        if link.kind is Kind.SPRITE and len(link.context) == 1:
            return self._page_sprites().adopt(url, fragment)
        return self.script_links.get(link.start)

    def additions(self) -> list[Edit]:
        markup = self._sprites.markup() if self._sprites else ""
        if not markup:
            return []
        source = Source(self._original.data, self._encoding)
        is_xml = plain_type(self._original.media_type).endswith("+xml")
        position = len(source.view)
        # In HTML, a </body> with more after it may be text in a script; the very end works as well.
        last = _LAST_END_TAG.match(source.view)
        if last and (is_xml or _END_OF_PAGE.fullmatch(source.view, last.start(1))):
            position = last.start(1)
        return [Edit(*source.span(position, position), encode(markup, self._encoding))]

    def _as_data(self, url: str, fragment: str) -> str | None:
        if url not in self._data_addresses:
            original = self._load(url)
            fits = original and len(original.data) < self._room
            self._data_addresses[url] = _data_address(original) if original and fits else None
        address = self._data_addresses[url]
        if address is None or len(address) > self._room:
            return None
        self._room -= len(address)
        return address + fragment

    def _page_sprites(self) -> "Sprites":
        if self._sprites is None:
            from mirror_gui.links.sprites import Sprites  # lxml is slow to import, and few sites need it

            data, media_type, charset, _ = self._original
            taken = anchors(data, media_type, charset, server_code=False)
            self._sprites = Sprites(taken, self._load, self._link_to)
        return self._sprites


def _data_address(original: Original) -> str:
    media_type = plain_type(original.media_type)
    if not extensions_for(media_type) or media_type == "text/plain":
        media_type = media_type_for(original.address) or "application/octet-stream"
    return f"data:{media_type};base64,{base64.b64encode(original.data).decode()}"
