"""A file without what can never be an edit: comments, spellings, stamps, and what guards a session."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from mirror_gui.links.addresses import stampless
from mirror_gui.links.media import CSS, HTML, has_links, plain_type
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.scan.records import Link, Span
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.links.scan.source import Source
from mirror_gui.links.scan.tokenizer import Attribute, Comment, Tag, plain_attributes, tag_pattern, walk
from mirror_gui.links.tokens import is_form_token_name
from mirror_gui.links.types import Original

_TAGS = tag_pattern(plain_attributes(rb"nonce|value"))
_CONDITIONAL = re.compile(rb"<!--\s*+(?:\[if\b|<!\[endif|\[endif)", re.I)
_LEADING_COMMENT = re.compile(rb'(?:\xef\xbb\xbf|@charset "[^"]*+";|\s++)*+(/\*.*?\*/)', re.S)
_REFERENCE = re.compile(rb"&#(?:(\d{2,3})|[xX]([0-7][0-9a-fA-F]));")
_NEEDS_NO_REFERENCE = re.compile(r"[\w@.:+-]", re.ASCII)


class PlainFile:
    """`is_file` says of an address whether the link to it may carry a stamp or a signature."""

    def __init__(self, original: Original, is_file: Callable[[str], bool] = lambda _: False) -> None:
        self.original, self._is_file = original, is_file

    @cached_property
    def file_links(self) -> list[tuple[Link, str]]:
        if not has_links(self.original.media_type):
            return []
        return [each for each in Document(self.original).resolved_links() if self._is_file(each[1])]

    @cached_property
    def data(self) -> bytes:
        data, media_type, _, _ = self.original
        if not has_links(media_type):
            return data
        names = [((link.start, link.end), file_name_of(url).encode()) for link, url in self.file_links]
        data = _replaced(data, [*names, *((span, b"") for span in self._inert_parts())])
        # Caches append their comment on a line of its own.
        return _REFERENCE.sub(_letter, data).strip()

    def with_file_links_of(self, other: "PlainFile") -> bytes | None:
        """Its own bytes, with each file's address as the other has it. None if they do not pair up."""
        if len(self.file_links) != len(other.file_links):
            return None
        pairs = zip(self.file_links, other.file_links, strict=True)
        return _replaced(
            self.original.data,
            [
                ((old.start, old.end), other.original.data[new.start : new.end])
                for (old, _), (new, _) in pairs
            ],
        )

    def _inert_parts(self) -> Iterator[Span]:
        data, media_type, charset, _ = self.original
        source = Source(data, encoding_of(data, media_type, charset))
        if plain_type(media_type) == CSS:
            position = 0
            while comment := _LEADING_COMMENT.match(source.view, position):
                position = comment.end()
                yield source.span(*comment.span(1))
            return
        for token in walk(source.view, _TAGS, plain_type(media_type) != HTML):
            if isinstance(token, Comment) and not _CONDITIONAL.match(source.view, token.start):
                yield source.span(token.start, token.end)
            elif isinstance(token, Tag):
                yield from (source.span(each.start, each.end) for each in _guards(token, source))


def _guards(tag: Tag, source: Source) -> Iterator[Attribute]:
    """A tag's nonce, and a form's token against forgery. Neither does anything in a copy."""

    def value(name: bytes) -> str:
        return source.text(found.start, found.end) if (found := tag.attributes.get(name)) else ""

    if b"nonce" in tag.attributes:
        yield tag.attributes[b"nonce"]
    if value(b"value") and value(b"type").lower() == "hidden" and is_form_token_name(value(b"name")):
        yield tag.attributes[b"value"]


def file_name_of(url: str) -> str:
    return stampless(url).rpartition("/")[2]


def _replaced(data: bytes, edits: list[tuple[Span, bytes]]) -> bytes:
    pieces, done = [], 0
    for (start, end), text in sorted(edits):
        if start >= done:
            pieces += [data[done:start], text]
            done = end
    return b"".join([*pieces, data[done:]])


def _letter(reference: re.Match[bytes]) -> bytes:
    character = chr(int(reference[1]) if reference[1] else int(reference[2], 16))
    return character.encode() if _NEEDS_NO_REFERENCE.match(character) else reference[0]
