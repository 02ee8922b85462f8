"""Says where a link leads, in a site folder and on a mirrored site alike.

The two differ in how a link's text becomes an address. What is at that address, the shadow index says.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from mirror_gui.fetch.errors import describe
from mirror_gui.index.folder.computed_base import possible_paths, starts_from_base
from mirror_gui.index.folder.indexer import NO_FILE, NO_INDEX_PAGE, WRONG_CASE
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links import addresses
from mirror_gui.links.names import fold
from mirror_gui.links.paths import folder_part
from mirror_gui.links.scan.records import Scan, holds_code
from mirror_gui.model.findings import Condition
from mirror_gui.model.reasons import Fault
from mirror_gui.model.site import Site
from mirror_gui.store.nodes import Status
from mirror_gui.store.shadow_index import BREAKING_CASE, Route, ShadowIndex
from mirror_gui.sync.rules import Rulebook

_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)


class Resolution(NamedTuple):
    """What is at the other end of a link."""

    condition: Condition
    target: str  # the path if there is a file, or else the path or address that has none
    detail: str = ""
    chain: tuple[str, ...] = ()  # the server's redirects on the way

    @property
    def has_file(self) -> bool:
        return self.condition is Condition.EXISTS or self.condition is Condition.LETTER_CASE


_UNPARSABLE = Resolution(Condition.UNPARSABLE, "", "No browser can make an address of it.")
_UNKNOWN_BASE = "Code computes the page’s <base>, so it is not known where the link starts from."


class Resolver:
    """Resolves links against the shadow index. It is plain data, so it can go to another process."""

    def __init__(self, site: Site, index: ShadowIndex) -> None:
        self._site = site
        self._mapper = UrlMapper.of(site)
        known = index.addresses()
        saved = {fold(each.address): each.address for each in known if each.status is Status.SAVED}
        self.by_address = {each.address: self._at_end_of(index.route(each), saved) for each in known}
        # Pages of one folder share most of their links, and are read one after another.
        self._folder = ""
        self._cache: dict[str, Resolution | None] = {}

    def resolve_all(
        self, texts: Iterable[str], path: str, page: str, found: Scan
    ) -> dict[str, Resolution | None]:
        """Resolves links of the file at `path` as `page` shows them: a live address, or a folder's path."""
        base = self._base_of(page, found)
        if folder_part(base) != self._folder:
            self._folder, self._cache = folder_part(base), {}
        itself, cache = Resolution(Condition.EXISTS, path), self._cache
        computed = found.base.text if found.base and found.base.dynamic and not self._site.is_mirrored else ""
        resolutions: dict[str, Resolution | None] = {}
        for text in texts:
            head, mark, _ = text.partition("#")
            is_same_file = not head or (head[0] == "?" and not self._site.is_mirrored)
            if is_same_file and base == page:
                resolutions[text] = itself if mark else None
            elif computed and starts_from_base(self._mapper, head):
                resolutions[text] = self._under_computed_base(page, computed, head)
            elif not head or "?" in head:  # these depend on the page's own name or encoding
                resolutions[text] = self.resolve(base, head, found.encoding)
            else:
                if head not in cache:
                    cache[head] = self.resolve(base, head, found.encoding)
                resolutions[text] = cache[head]
        return resolutions

    def resolve(self, base: str, written: str, encoding: str) -> Resolution | None:
        """Resolves one link. None for mailto: and the like, and for a link that a server computes."""
        if self._site.is_mirrored:
            return self._on_live_site(base, written, encoding)
        return self._in_folder(base, written)

    def at(self, path: str) -> Resolution:
        """What is at a path of a site folder."""
        held = path.encode(errors="replace").decode()  # as the index holds it
        address = self._mapper.address_of(held)
        if path.startswith("../"):
            return Resolution(Condition.OUTSIDE, address if self._mapper.top else held)
        too_new = "The link is newer than the index."
        return self.by_address.get(address) or Resolution(Condition.NOT_CHECKED, held, too_new)

    def _under_computed_base(self, page: str, base_href: str, written: str) -> Resolution:
        ends = map(self.at, possible_paths(self._mapper, page, base_href, written))
        unknown = Resolution(Condition.NOT_CHECKED, written, _UNKNOWN_BASE)
        return next((end for end in ends if end.condition is Condition.EXISTS), unknown)

    def _base_of(self, page: str, found: Scan) -> str:
        if not found.base:
            return page
        if not self._site.is_mirrored:
            return self._mapper.base_of(page, found.base.text)
        base = addresses.resolve(page, found.base.text, found.encoding)
        return base if base and addresses.is_web(base) else page

    def _on_live_site(self, base: str, written: str, encoding: str) -> Resolution | None:
        if _OTHER_SCHEME.match(written) or holds_code(written):
            return None
        url = addresses.resolve(base, written, encoding)
        if url is None:
            return _UNPARSABLE
        if not addresses.is_web(url):
            return None
        return self.by_address.get(self._rulebook.key_of(url)) or Resolution(Condition.OUTSIDE, url)

    def _in_folder(self, base: str, written: str) -> Resolution | None:
        mapped = self._mapper.map(base, written)
        if mapped is None:
            is_address = holds_code(written) or addresses.resolve("https://host.invalid/", written)
            return None if is_address else _UNPARSABLE
        if mapped.path is None:
            return Resolution(Condition.OUTSIDE, mapped.address)
        return self.at(mapped.path)

    @cached_property
    def _rulebook(self) -> Rulebook:
        """The site's rules, made at the first use since they cannot be sent to another process."""
        return Rulebook(self._site.scope, self._site.rules)

    def _at_end_of(self, route: Route, saved: Mapping[str, str]) -> Resolution:
        """What a route ends at. `saved` holds the addresses that have a file, by their folded spelling."""
        start, end = route.stops[0], route.end
        redirects = [each.url for each in route.stops[:-1] if each.status is Status.REDIRECT]
        chain = (*redirects, end.url) if redirects else ()
        if route.file and start.reason in (WRONG_CASE, BREAKING_CASE):
            depth = self._path_at(start.address).rstrip("/").count("/") + 1
            spelled = "/".join(route.file.split("/")[:depth])
            detail = f"It is spelled {spelled}, so the link works only on servers that ignore letter case."
            return Resolution(Condition.LETTER_CASE, route.file, detail)
        if route.file:
            return Resolution(Condition.EXISTS, route.file, "", chain)
        if route.is_loop or (route.is_broken and end.reason == Fault.REDIRECT_LOOP):
            return Resolution(Condition.MISSING, start.url, "Its redirects go round in a circle.")
        if end.reason == NO_FILE:
            return Resolution(Condition.MISSING, self._path_at(end.address), "There is no such file.")
        if route.is_broken:
            twin = saved.get(fold(end.address))
            detail = f"It differs from {twin} only in letter case." if twin else _cause(end.reason)
            return Resolution(Condition.MISSING, end.url, detail, chain)
        if end.reason == NO_INDEX_PAGE:
            detail = "The folder has no index page, so the link works only if the server lists folders."
            return Resolution(Condition.NOT_CHECKED, self._path_at(end.address) or "/", detail)
        if end.status is Status.FAILED:
            return Resolution(Condition.NOT_CHECKED, end.url, _cause(end.reason), chain)
        condition = Condition.OUTSIDE if end.status is Status.OUTSIDE else Condition.NOT_COPIED
        return Resolution(condition, end.url, "", chain)

    def _path_at(self, address: str) -> str:
        return self._mapper.path_at(address) or ""


def _cause(reason: str) -> str:
    cause = describe(Fault(reason))[0] if reason in set(Fault) else "It could not be fetched"
    return cause.rstrip(".") + "."
