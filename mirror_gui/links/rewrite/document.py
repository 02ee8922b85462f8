"""A page or style sheet from a site: what it links to, and its fixed form for the copy."""

import re
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache
from urllib.parse import unquote

from mirror_gui.links.addresses import (
    family_of,
    is_web,
    origin_of,
    resolve,
    split_fragment,
    without_credentials,
)
from mirror_gui.links.charsets import decode
from mirror_gui.links.media import has_links, is_page, is_script, plain_type
from mirror_gui.links.names import relative_link
from mirror_gui.links.rewrite.charset import declaration_edits
from mirror_gui.links.rewrite.inline import Inliner
from mirror_gui.links.rewrite.scripts.page_scripts import PageScripts
from mirror_gui.links.rewrite.scripts.script_files import fix_script, script_targets
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Kind, Link, Scan, holds_code
from mirror_gui.links.scan.scanner import scan
from mirror_gui.links.splice import escape, splice
from mirror_gui.links.types import Load, Locate, Location, Original, Rewrite

FIXER_VERSION = 4  # raise it whenever the same original would be fixed differently

_CACHED_LINKS = 16_384
_LONGEST_CACHED = 300  # characters
_CONTEXT = 60  # characters on each side of a link in a preview
_NOT_WEB = ""
# Put before the address that an empty link stands for. Resolving ignores it, but it never passes as written.
_IMPLIED = " "
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*+:", re.I)
_WHOLE_ADDRESS = re.compile(r"https?://", re.I)
_PLAIN_CHARACTERS = re.compile(r"[^:?\\\x00-\x1f]*+")
_HIDDEN_DOT_OR_SLASH = re.compile(r"%2[efEF]")
_SCRIPT_KINDS = (Kind.SCRIPT, Kind.MODULE, Kind.PRELOAD)
_FOLLOWED = Role.NAVIGATE | Role.NOFOLLOW | Role.DOWNLOAD


class Document:
    """One original, scanned once: gives its links, and rewrites them for the copy."""

    def __init__(self, original: Original):
        self._original = original
        self._address = split_fragment(without_credentials(original.address))[0]

    @property
    def title(self) -> str:
        return self._scan.title

    @cached_property
    def links(self) -> list[Link]:
        plain = Kind.PLAIN
        return [link for link in self._scan.links if link.kind is plain or not link.is_include]

    @property
    def unparsable(self) -> list[str]:
        """Links of which no browser can make an address. They are left as they are."""
        if None not in self._urls.values():
            return []
        pairs = zip(self.links, self._written, strict=True)
        return list({link.text: None for link, written in pairs if self._urls[written] is None})

    @property
    def kind(self) -> str:
        """Words that are the same for pages whose scripts behave alike. Empty if it has no script."""
        return self._scripts.kind() if self._scripts else ""

    def targets(self, home: str = "") -> dict[str, Role]:
        """The web addresses that this file links to or its code names, in order and without fragments.

        `home` is the origin of the pages that run a script, if that is not the script's own.
        """
        home = home or origin_of(self._address)
        if is_script(self._original.media_type):
            return script_targets(self._original, home)
        urls = self._urls
        roles: dict[str, Role] = {}
        for link, written in zip(self.links, self._written, strict=True):
            if url := urls[written]:
                known = roles.setdefault(url, link.role)
                if known is not link.role:
                    roles[url] = known | link.role
        for url, role in self._scripts.targets(home) if self._scripts else ():
            roles[url] = roles.get(url, role) | role
        return roles

    def resolved_links(self) -> list[tuple[Link, str]]:
        """Each link to a web address, with that address."""
        pairs = zip(self.links, self._written, strict=True)
        return [(link, url) for link, written in pairs if (url := self._urls[written])]

    def fix(self, path: str, locate: Locate, load: Load) -> bytes:
        """The file as the copy holds it at `path`.

        `locate` and `load` are asked about the keys of `targets()` and what inlined files link to.
        """
        data, media_type, charset, _ = self._original
        if not has_links(media_type):
            return (
                fix_script(self._original._replace(address=family_of(self._address, False)))
                if is_script(media_type)
                else data
            )
        found = self._scan
        locations = self._locations(locate)

        def link_to(url: str) -> str:
            location = locate(url)
            return relative_link(path, location.path) if location else url

        inliner = Inliner(self._original, found.encoding, load, link_to)
        help_edits, inliner.script_links = self._scripts.edits(path, locate) if self._scripts else ([], {})
        changes = self._changes(path, locations, inliner)
        edits = [(link.start, link.end, escape(link, text, found.encoding)) for link, _, text in changes]
        removed = {*found.obstacles, *self._broken_seals(locations, inliner.script_links)}
        edits += [(start, end, b"") for start, end in removed]
        edits += inliner.additions() + help_edits
        edits += declaration_edits(data, plain_type(media_type), charset, found)
        return splice(data, edits)

    def rewrites(self, path: str, locate: Locate) -> list[Rewrite]:
        """The links that `fix` changes. A file that it inlines is shown as a link to that file."""
        data, encoding = self._original.data, self._scan.encoding
        reach = 4 * _CONTEXT
        rewrites, line, counted = [], 1, 0
        for link, address, text in self._changes(path, self._locations(locate), None):
            line += len(re.findall(r"\r\n?|\n", decode(data[counted : link.start], encoding)))
            counted = link.start
            before = re.split(r"[\r\n]", decode(data[max(0, link.start - reach) : link.start], encoding))[-1]
            after = re.split(r"[\r\n]", decode(data[link.end : link.end + reach], encoding))[0]
            rewrites.append(Rewrite(line, link.text, address, text, before[-_CONTEXT:], after[:_CONTEXT]))
        return rewrites

    @cached_property
    def _scan(self) -> Scan:
        data, media_type, charset, _ = self._original
        return scan(data, media_type, charset, server_code=False)

    @cached_property
    def _scripts(self) -> PageScripts | None:
        found = self._scan
        if not (found.scripts or found.handlers or found.loads_text) or not is_page(
            self._original.media_type
        ):
            return None
        plain, urls = Kind.PLAIN, self._urls
        linked = [
            (link, url)
            for link in self.links
            # A srcdoc is a document of its own, and has no runtime.
            if link.kind is not plain and link.kind in _SCRIPT_KINDS and len(link.context) == 1
            if (url := urls[link.text.partition("#")[0]])
        ]
        if not (found.scripts or found.handlers or any(link.kind is not Kind.PRELOAD for link, _ in linked)):
            return None
        return PageScripts(self._original, found, self._address, self._base, linked)

    @cached_property
    def _base(self) -> str:
        written = self._scan.base
        base = resolve(self._address, written.text, self._scan.encoding) if written else None
        return split_fragment(without_credentials(base))[0] if base and is_web(base) else self._address

    @cached_property
    def _written(self) -> list[str]:
        """For each link, its text without the fragment; "" when it stays within this file."""
        written = [link.text.partition("#")[0] for link in self.links]
        has_base, live = self._base != self._address, Kind.LIVE
        for index, link in enumerate(self.links):
            if link.kind is live and not link.text:
                written[index] = _IMPLIED + self._address
            elif has_base and not written[index] and link.role & _FOLLOWED:
                written[index] = _IMPLIED + self._base
        return written

    @cached_property
    def _urls(self) -> dict[str, str | None]:
        """Each distinct written address as a web address; "" if it is none, None if it is unparsable."""
        base, encoding = self._base, self._scan.encoding
        folder = base[: base.partition("?")[0].rfind("/") + 1]
        return {
            # Most links mean the same throughout a folder, and its pages share most of theirs.
            written: _cached_url(folder, written, encoding)
            if "?" not in written and len(written) < _LONGEST_CACHED and not written.endswith(":")
            else _url(base, written, encoding)
            for written in dict.fromkeys(self._written)
        }

    def _locations(self, locate: Locate) -> dict[str, Location | None]:
        return {url: locate(url) for url in dict.fromkeys(self._urls.values()) if url}

    def _changes(
        self, path: str, locations: dict[str, Location | None], inliner: Inliner | None
    ) -> Iterator[tuple[Link, str, str]]:
        """Each link that has to change, with its live address and its new text."""
        folder, urls, plain = path[: path.rfind("/") + 1], self._urls, Kind.PLAIN
        settled = set()  # written addresses that are right as they stand
        for written, url in urls.items():
            location = locations[url] if url else None
            if location is None:
                if not url or _WHOLE_ADDRESS.match(written):
                    settled.add(written)
            elif not location.fragment and _leads_to(folder, written, location.path):
                settled.add(written)
        for link, written in zip(self.links, self._written, strict=True):
            if (link.kind is plain and written in settled) or not (url := urls[written]):
                continue
            fragment = split_fragment(link.text)[1]
            location = None if link.kind is Kind.LIVE else locations[url]
            text = inliner.text_for(link, url, fragment) if inliner and link.kind is not plain else None
            if text is None and location is None:
                text = link.text if _WHOLE_ADDRESS.match(written) else url + fragment
            elif text is None and location is not None:
                is_right = _leads_to(folder, written, location.path)
                redirected = location.fragment and "#" + location.fragment.removeprefix("#")
                text = (written if is_right else _link_from(folder, location.path)) + (fragment or redirected)
            if text is not None and text != link.text:
                yield link, url + fragment, text

    def _broken_seals(
        self, locations: dict[str, Location | None], replaced: Container[int]
    ) -> Iterator[tuple[int, int]]:
        """The integrity and crossorigin attributes of the links that are now local."""
        if seals := self._scan.seals:
            for link, written in zip(self.links, self._written, strict=True):
                if link.start in seals and (
                    link.start in replaced or locations.get(self._urls[written] or "")
                ):
                    yield from seals[link.start]


def _url(base: str, written: str, encoding: str) -> str | None:
    if not written or _OTHER_SCHEME.match(written) or holds_code(written):
        return _NOT_WEB
    url = resolve(base, written, encoding)
    return url if url is None or is_web(url) else _NOT_WEB


_cached_url = lru_cache(maxsize=_CACHED_LINKS)(_url)
_link_from = lru_cache(maxsize=_CACHED_LINKS)(relative_link)


def _leads_to(folder: str, written: str, target: str) -> bool:
    """Whether a link in this folder of the copy reaches the target, wherever the copy is put."""
    if written.startswith("/") or "//" in written or not _PLAIN_CHARACTERS.fullmatch(written):
        return False
    if "%" in written and _HIDDEN_DOT_OR_SLASH.search(written):
        return False
    written = written.removeprefix("./")
    while written.startswith("../"):
        if not folder:
            return False
        written, folder = written[3:], folder[: folder.rfind("/", 0, -1) + 1]
    return folder + (unquote(written) if "%" in written else written) == target
