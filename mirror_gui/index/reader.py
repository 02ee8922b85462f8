"""Reads a file again for what the shadow index leaves out: each link's text, line and fragment.

Of a mirrored site it reads the stored original, so that lines are those of the live site.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mirror_gui.index.folder.code_resolver import Certainty, CodeFile, CodeResolver
from mirror_gui.index.folder.extractor import as_address, one_per_folder, pages_showing
from mirror_gui.index.resolver import Resolution, Resolver
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.charsets import decode, is_wide
from mirror_gui.links.code.reading import read_file
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import INCLUDES, Link, Syntax
from mirror_gui.links.scan.scanner import anchors, scan
from mirror_gui.links.splice import line_of
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.findings import Condition, Place
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.store.content import ContentLost
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore

_SERVER_CODE = re.compile(rb"<\?(?!xml)|<%")


class Unreadable(Exception):
    """A file could not be read. The text says why, as a sentence."""


@dataclass(slots=True)
class Page:
    """A file with its links, and where each leads."""

    path: str
    data: bytes
    media_type: str
    encoding: str
    has_server_code: bool
    links: Sequence[Link]
    resolutions: dict[str, Resolution | None]  # by a link's text; None for mailto: and the like

    def anchors(self) -> set[str]:
        return anchors(self.data, self.media_type, self.encoding, server_code=self.has_server_code)

    def includes(self) -> list[Resolution]:
        """The files that a server puts into this one."""
        found = (self.resolutions[link.text] for link in self.links if link.kind in INCLUDES)
        return [each for each in found if each]

    def refresh(self) -> tuple[Place, Resolution] | None:
        """The meta refresh that sends readers on to another page."""
        refreshes = [link for link in self.links if len(link.context) > 1 and Syntax.REFRESH in link.context]
        for place, onward in self.places(refreshes):
            if onward.target != self.path and onward.condition is not Condition.UNPARSABLE:
                return place, onward
        return None

    def outgoing(self) -> Iterator[tuple[Place, Resolution]]:
        """Each link that leads out of this file."""
        for place, end in self.places(self.links):
            if not (end.condition is Condition.EXISTS and end.target == self.path):
                yield place, end

    def places(self, links: Sequence[Link]) -> Iterator[tuple[Place, Resolution]]:
        """Gives each of `links` its line, counting the file's lines once. They must be in file order."""
        line, counted = 1, 0
        for link in links:
            between = self.data[counted : link.start]
            if is_wide(self.encoding):
                between = decode(between, self.encoding).encode()
            line += line_of(between, len(between)) - 1
            counted = link.start
            if resolution := self.resolutions[link.text]:
                yield Place(line, link.text), resolution


class Reader:
    """Reads a site's files and resolves their links. It is plain data, so it can go to another process."""

    def __init__(self, site: Site, store: SiteStore) -> None:
        index = ShadowIndex(store.database)
        self.resolver = Resolver(site, index)
        self._site = site
        self._content = store.content
        self._originals = index.originals()
        self._includers = store.state.includers
        codes = store.state.code
        self._with_code = {path for path, code in codes.items() if code.references}
        self._bases = {path: code.base for path, code in codes.items() if code.is_base_inherited}
        self._code = CodeResolver(UrlMapper.of(site), Tree(self._originals if codes else ()), codes)

    def has_code(self, path: str) -> bool:
        """Whether a file's PHP or scripts name other files."""
        return path in self._with_code

    def read(self, path: str) -> Page:
        """Reads a file, and resolves its links. Raises Unreadable."""
        data, original = self._bytes_of(path), self._originals[path]
        if self._site.is_mirrored:
            found = scan(data, original.media_type, original.charset, server_code=False)
            links = [link for link in found.links if not link.is_include]
            resolutions = self.resolver.resolve_all({link.text for link in links}, path, original.url, found)
            return Page(path, data, original.media_type, found.encoding, False, links, resolutions)

        found, code, *_ = read_file(path, data, original.media_type, base=self._bases.get(path, ""))
        texts, resolutions = {link.text for link in found.links}, {}
        for page in one_per_folder(pages_showing(path, data, self._includers.get(path, ()))):
            # In an included file, a link that fails in any one of the including pages is at fault.
            faulty = {text: each for text, each in resolutions.items() if each and each.detail}
            resolutions = self.resolver.resolve_all(texts, path, page, found) | faulty
        for link in found.links:
            if link.kind in INCLUDES:
                resolutions[link.text] = self.resolver.resolve(path, as_address(link), found.encoding)
        has_code = (b"<?" in data or b"<%" in data) and _SERVER_CODE.search(data) is not None
        links = found.links
        if self.has_code(path):
            file = CodeFile(path, code, self._includers.get(path, ()))
            links = sorted([*links, *self._code_links(file, resolutions)], key=lambda link: link.start)
        return Page(path, data, original.media_type, found.encoding, has_code, links, resolutions)

    def _code_links(self, file: CodeFile, resolutions: dict[str, Resolution | None]) -> Iterator[Link]:
        """A link for each file that the code names, whose end is added to `resolutions`."""
        for reference, (path, certainty, is_outside) in self._code.links(file):
            end = Resolution(Condition.OUTSIDE, path) if is_outside else self.resolver.at(path)
            text = reference.pieces[-1].text if certainty is Certainty.EXACT else ""
            if not text or resolutions.setdefault(text, end) != end:
                text = path if is_outside else f"/{path}"
                resolutions.setdefault(text, end)
            yield Link(reference.start, reference.end, Role.CODE, text, ())

    def read_if_it_says(self, path: str, *words: bytes) -> Page | None:
        """Reads a file only if it holds one of these lower-case words, which is much quicker to find out."""
        try:
            text = self._bytes_of(path).replace(b"\0", b"").lower()  # it may be UTF-16
            return self.read(path) if any(word in text for word in words) else None
        except Unreadable:
            return None

    def _bytes_of(self, path: str) -> bytes:
        if path not in self._originals:
            raise Unreadable("It is no longer part of the site.")
        if self._site.is_mirrored:
            try:
                return self._content.read(self._originals[path].digest)
            except (ContentLost, OSError) as error:
                raise Unreadable(
                    "Its original is not on this computer; a thorough sync brings it."
                ) from error
        try:
            return (without_length_limit(self._site.folder) / path).read_bytes()
        except OSError as error:
            raise Unreadable(f"It could not be read: {error.strerror}.") from error
