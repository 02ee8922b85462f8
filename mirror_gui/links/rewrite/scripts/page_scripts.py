"""A page's scripts: what they name, their edits, and the tags that load the runtime ahead of them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from urllib.parse import quote
from zlib import crc32

from mirror_gui.links.addresses import split_route
from mirror_gui.links.charsets import encode
from mirror_gui.links.media import HTML, plain_type
from mirror_gui.links.names import relative_link
from mirror_gui.links.rewrite.charset import BROWSERS_LOOK_AT, start_of_head
from mirror_gui.links.rewrite.scripts.import_maps import ImportMap
from mirror_gui.links.rewrite.scripts.parsing import literal
from mirror_gui.links.rewrite.scripts.script_files import CARRIED, Script
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Edit, Kind, Link, Scan, Syntax
from mirror_gui.links.scan.source import Escaped, Source
from mirror_gui.links.types import Locate, Original

FOLDER = "_site-mirror/scripts/"
RUNTIME = FOLDER + "runtime.js"
ADDRESS_BOOK = FOLDER + "addresses.js"

_NOTHING = "data:text/javascript,"
_SCRIPT_LINK = re.compile(rb"""href=(?:"javascript:([^"]*+)|'javascript:([^']*+))""")
_MAY_NEED_EDITS = re.compile(rb"location|import")
_NOT_CODE = re.compile(rb""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|\d++""", re.S)
_CALLED = re.compile(rb"(?<![\w$])([\w$]{3,}+)\s*+\(")
_DATA_ATTRIBUTE = re.compile(rb" (data-[a-z-]{1,40}+)(?<!data-v-)=")
_WIDGETS = {
    start: re.compile(start + rb"\b[^<>]{0,1000}+")
    for start in (b"<button", b"<select", b"<details", b"<form", b"<input", b"<video", b"<canvas", b"<table")
}
_PARTICULARS = re.compile(
    rb"""(?: style|(?<! class)(?<! role)(?<! type))=(?:"[^"]*+"|'[^']*+'|\S*+)|\d++|["']"""
)


class PageScripts:
    """`linked` are the page's script and modulepreload links, each with its address."""

    def __init__(
        self, page: Original, scan: Scan, address: str, base: str, linked: Iterable[tuple[Link, str]]
    ) -> None:
        self._scan, self._address, self._base, self._linked = scan, address, base, list(linked)
        self._is_html = plain_type(page.media_type) == HTML
        self._source = source = Source(page.data, scan.encoding)
        self._map_tags = [each for each in scan.scripts if each.is_import_map]
        self._map = ImportMap((source.text(each.start, each.end) for each in self._map_tags), base)
        self._spans = [(each.start, each.end) for each in scan.scripts if not each.is_import_map]
        self._inline = [Script(source, span, base, self._map.target) for span in self._spans]

    def targets(self, home: str) -> Iterator[tuple[str, Role]]:
        yield from ((url, CARRIED) for link, url in self._linked if link.kind is not Kind.SCRIPT)
        yield from ((url, CARRIED) for url in self._map.files())
        for script in self._inline:
            yield from script.targets(self._base, home)

    def kind(self) -> str:
        """Words that are the same for pages which behave alike.

        The first stands for the scripts that it loads, and each other one for a trait of its markup or code.
        """
        view = self._source.view
        loaded = {url.partition("?")[0] for link, url in self._linked if link.kind is not Kind.PRELOAD}
        widgets = {tag for start, tags in _WIDGETS.items() if start in view for tag in tags.findall(view)}
        traits = {*_DATA_ATTRIBUTE.findall(view), *(_PARTICULARS.sub(b"", tag) for tag in widgets)}
        traits.update(name for start, end in self._spans for name in _called_names(view[start:end]))
        traits.update(name for name, _, _ in self._scan.handlers)
        words = (" ".join(sorted(loaded)).encode(errors="replace"), *sorted(traits))
        return " ".join(f"{crc32(word):x}" for word in words)

    def edits(self, path: str, locate: Locate) -> tuple[list[Edit], dict[int, str]]:
        """The edits, and the new text of links by where they start."""
        source, encoding = self._source, self._scan.encoding
        modules = {link.start: url for link, url in self._linked if link.kind is Kind.MODULE and locate(url)}
        imported = [*modules.values(), *(url for script in self._inline for url in script.imports())]
        head = start_of_head(source.view)
        changes = [(head, head, self._tags(path, imported))]
        changes += [(*each.type, "text/plain") for each in self._map_tags]  # the runtime makes the only one
        edits = [Edit(*source.span(start, end), encode(text, encoding)) for start, end, text in changes]
        for script in (*self._inline, *self._in_attributes()):
            edits += script.edits(encoding, is_inline=True)
        links = {link.start: _NOTHING for link, _ in self._linked if link.kind is Kind.PRELOAD}
        return edits, links | {
            at: _NOTHING + quote(f"import{literal(url)}", "/:") for at, url in modules.items()
        }

    def _tags(self, path: str, modules: list[str]) -> str:
        facts = {
            "address": "".join(split_route(self._address)),
            "base": self._base if self._scan.base else "",
            "modules": list(dict.fromkeys(modules)),
            "scopes": self._map.scopes if self._map_tags else {},
        }
        page = escape(literal({name: value for name, value in facts.items() if value}))
        tags = (
            f'<script src="{relative_link(path, ADDRESS_BOOK)}"></script>'
            f'<script src="{relative_link(path, RUNTIME)}" data-page="{page}"></script>'
        )
        label_end = self._scan.labels[0][0][1] if self._scan.labels and self._is_html else BROWSERS_LOOK_AT
        pushes_the_label_away = label_end < BROWSERS_LOOK_AT <= label_end + len(tags)
        return f'<meta charset="{self._scan.encoding}">{tags}' if pushes_the_label_away else tags

    def _in_attributes(self) -> Iterator[Script]:
        view = self._source.view
        spans = [(start, end) for _, start, end in self._scan.handlers]
        if b"javascript:" in view:
            links = {link.start for link in self._scan.links if link.text.startswith("javascript:")}
            found = (each.span(each.lastindex or 0) for each in _SCRIPT_LINK.finditer(view))
            spans += [(start, end) for start, end in found if start - len("javascript:") in links]
        for start, end in spans:
            if _MAY_NEED_EDITS.search(view, start, end):
                code = Escaped(self._source, start, end, Syntax.QUOTED)
                yield Script(code, (0, len(code.view)), self._base)


@lru_cache(maxsize=64)
def _called_names(code: bytes) -> list[bytes]:
    return _CALLED.findall(_NOT_CODE.sub(b"", code))
