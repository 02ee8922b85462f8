"""Extracts the title and links of one file of a site folder, for the shadow index."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from mirror_gui.index.folder.computed_base import possible_paths, starts_from_base
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.addresses import address_key, is_web
from mirror_gui.links.code.reading import may_name_files, read_file
from mirror_gui.links.code.references import Code
from mirror_gui.links.media import HTML, extension_of, media_type_for
from mirror_gui.links.paths import folder_part
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Kind, Link, Scan
from mirror_gui.model.tree import Tree

# Parts of pages, which a server puts together.
_FRAGMENT_EXTENSIONS = frozenset({"inc", "ssi", "master", "ascx", "dwt", "lbi"})
_MOST_CACHED = 50_000

# In a site folder's index, Role.INLINE marks server-side includes and nothing else.
INCLUDED = int(Role.EMBED | Role.INLINE)


def media_type_of(path: str) -> str:
    return HTML if extension_of(path) in _FRAGMENT_EXTENSIONS else media_type_for(path)


def read_as(path: str, is_included: bool) -> str:
    """The media type that a file is read as. An included file is markup whatever its name."""
    media_type = media_type_of(path)
    return HTML if is_included and not may_name_files(path, media_type) else media_type


def as_address(link: Link) -> str:
    """A link's text as an address. An include by file names a path, in which % and # are plain characters."""
    return quote(link.text, safe="/\\") if link.kind is Kind.INCLUDE_FILE else link.text


def pages_showing(path: str, data: bytes, includers: Sequence[str]) -> Sequence[str]:
    """The pages that a file's links start from: itself, or those that include it."""
    if not includers:
        return (path,)
    # A header opens a page and does not end it, and a layout has code in it. Neither is opened by itself.
    is_whole = b"<html" in data[:2048].lower() and b"</html" in data[-2048:].lower() and b"<?php" not in data
    return (*includers, path) if is_whole and b"<?=" not in data else includers


def one_per_folder(pages: Sequence[str]) -> Sequence[str]:
    """Links lead to the same files from all the pages of a folder."""
    return pages if len(pages) == 1 else list({folder_part(page): page for page in pages}.values())


class ExtractTask(NamedTuple):
    path: str
    includers: tuple[str, ...] = ()
    base: str = ""  # the <base href> in another part of its page


class Extracted(NamedTuple):
    title: str
    roles: dict[str, int]  # by target: "/" and a site path, or the key of an outside address
    error: str = ""
    code: Code = Code()


class LinkExtractor:
    def __init__(self, root: Path, mapper: UrlMapper, tree: Tree) -> None:
        """Under a computed <base>, a relative link counts only for what `tree` has."""
        self._tree = tree
        self._root = root
        self._mapper = mapper
        self._targets: dict[str, dict[str, str]] = {}  # by folder, then by link
        self._cached = 0

    def __call__(self, task: ExtractTask) -> Extracted:
        try:
            data = (self._root / task.path).read_bytes()
        except OSError as error:
            return Extracted("", {}, error.strerror or str(error))
        found, code, *_ = read_file(task.path, data, read_as(task.path, bool(task.includers)), base=task.base)
        if self._cached > _MOST_CACHED:
            self._targets.clear()
            self._cached = 0
        roles: dict[str, int] = {}
        for page in one_per_folder(pages_showing(task.path, data, task.includers)):
            self._add_links(roles, task.path, page, found)
        return Extracted(found.title, roles, code=code)

    def _add_links(self, roles: dict[str, int], path: str, page: str, found: Scan) -> None:
        links = found.links
        if found.base and found.base.dynamic:
            links = self._add_unplaced(roles, page, found.base.text, links)
        base = folder_part(self._mapper.base_of(page, found.base.text) if found.base else page)
        known = self._targets.setdefault(base, {})
        navigate, plain = Role.NAVIGATE, Kind.PLAIN
        # Nearly all links are plain ones, and most of those repeat, so they get the shortest way.
        usual = {
            link.text.partition("#")[0] for link in links if link.role is navigate and link.kind is plain
        }
        others = [link for link in links if link.role is not navigate or link.kind is not plain]
        for text in usual.difference(known):
            known[text] = self._target(base, text)
            self._cached += 1
        roles.update(dict.fromkeys(map(known.__getitem__, usual), int(navigate)))
        for link in others:
            if link.is_include:
                target, value = self._target(path, as_address(link)), INCLUDED
            else:
                if link.text not in known:
                    known[link.text] = self._target(base, link.text)
                    self._cached += 1 + len(link.text) // 100  # a data: address may be huge
                target, value = known[link.text], _stored_role(link)
            roles[target] = roles.get(target, 0) | value
        roles.pop("", None)

    def _add_unplaced(
        self, roles: dict[str, int], page: str, base_href: str, links: list[Link]
    ) -> list[Link]:
        """Adds what the links that start from a computed base may lead to. Returns the other links."""
        others = []
        for link in links:
            if link.is_include or not starts_from_base(self._mapper, link.text):
                others.append(link)
                continue
            for path in possible_paths(self._mapper, page, base_href, link.text):
                if (found := self._tree.find(path)) and not found.wrong_case:
                    roles[site_key(path)] = roles.get(site_key(path), 0) | _stored_role(link)
        return others

    def _target(self, base: str, written: str) -> str:
        mapped = self._mapper.map(base, written)
        if mapped is None:
            return ""
        return outside_key(mapped.address) if mapped.path is None else site_key(mapped.path)


def _stored_role(link: Link) -> int:
    return int(Role.EMBED if link.role & Role.INLINE else link.role)


def site_key(path: str) -> str:
    return "/" + path.encode(errors="replace").decode()


def outside_key(address: str) -> str:
    return (address_key(address) if is_web(address) else address).encode(errors="replace").decode()
