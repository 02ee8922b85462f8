"""A site's files as visitors know them: by address."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import quote, unquote, urlsplit

from mirror_gui.errors import UsageError
from mirror_gui.links.addresses import origin_of, resolve
from mirror_gui.links.names import fold
from mirror_gui.model.graph import IndexedFile
from mirror_gui.model.site import Site
from mirror_gui.model.tree import INDEX_PAGES
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync.tasks import usual_name


def is_index_page(path: str) -> bool:
    return posixpath.basename(path).lower() in INDEX_PAGES


def escaped(path: str) -> str:
    """Percent-encodes a path, leaving nothing that a server, a page or a mail program takes for syntax."""
    return quote(path, errors="surrogateescape")


def unescaped(path: str) -> str:
    return unquote(path, errors="surrogateescape")


def root_address(site: Site) -> str:
    """The address of the site's top folder, ending in "/". Just "/" when it is not known."""
    address = resolve(site.address, site.address) if site.address else None
    if not address:
        return "/"
    if site.is_mirrored:
        return (site.scope.origin or origin_of(address)) + "/"
    return origin_of(address) + urlsplit(address).path.rstrip("/") + "/"


def require_address(site: Site) -> None:
    if root_address(site) == "/":
        advice = "Give the address where the site is served, in its settings or with “index --site-url”."
        raise UsageError(f"The web address of “{site.name}” is not known, and is needed for this.", advice)


def _bare_host(host: str) -> str:
    return host.lower().removeprefix("www.").removesuffix(":80").removesuffix(":443")


class PublicSite:
    """Maps a site's paths to their addresses and back.

    A *reference* is an address less `root`: escaped, and with its query if it has one.
    """

    def __init__(self, site: Site, index: ShadowIndex, moves: Iterable[tuple[str, str]] = ()) -> None:
        self.site = site
        self.root = root_address(site)
        self.files: dict[str, IndexedFile] = {file.path: file for file in index.files()}
        self._moves = moves
        self._hosts = {_bare_host(host) for host in (urlsplit(self.root).netloc, *site.scope.aliases) if host}
        self._prefix = unescaped(urlsplit(self.root).path)

    def is_ours(self, address: str) -> bool:
        return self._below_root(address) is not None

    def address(self, path: str) -> str:
        """Where the file is served today. A move in a copy does not change that."""
        return self.files[path].address if self.site.is_mirrored else self.root + escaped(path)

    def reference(self, path: str, now_at: str | None = None) -> str | None:
        """The reference that goes with `path`, for the file that is at `now_at`. None on another host."""
        file = self.files.get(now_at or path)
        if file is None or not self.site.is_mirrored:
            return escaped(path)
        if not file.address.startswith(self.root):
            return None
        # A copy adds endings to addresses (/rates is saved as rates.html); take them off again.
        written, mark, query = file.address.removeprefix(self.root).partition("?")
        live = unescaped(written)
        natural = usual_name(file.address, file.media_type, "", self.site.scope)
        folder, name = posixpath.split(path)
        if is_index_page(natural) and not query:
            return escaped(path)
        if name == posixpath.basename(natural):
            return escaped(posixpath.join(folder, posixpath.basename(live))) + mark + query
        return escaped(path.removesuffix(natural[len(live) :]) if natural.startswith(live) else path)

    def start_page(self) -> str | None:
        return (self.find(self.site.address) if self.site.address else None) or self.find("/")

    def find(self, typed: str) -> str | None:
        """The file that a person means by a path or an address, even one that it has moved from."""
        text = typed.strip()
        if text in self.files:
            return text
        below = self._below_root(text)
        if below is not None:
            candidates = [below]
        elif "://" in text or not text:
            return next((path for path, file in self.files.items() if file.address == text), None)
        else:
            path = text.replace("\\", "/").removeprefix("./")
            candidates = [path.removeprefix(self._prefix).lstrip("/"), path.lstrip("/")]
        for spelling in (each for candidate in candidates for each in self._spellings(candidate)):
            if found := self._names.get(spelling) or self._folded_names.get(fold(spelling)):
                return found
        return None

    def require(self, typed: str) -> str:
        if path := self.find(typed):
            return path
        self.require_files()
        advice = "Give its path from the top of the site, such as about/index.html, or its full address."
        raise UsageError(f"“{self.site.name}” has no file “{typed.strip()}”.", advice)

    def require_files(self) -> None:
        if not self.files:
            advice = "Sync it first." if self.site.is_mirrored else "Refresh its index first."
            raise UsageError(f"No file of “{self.site.name}” is known yet.", advice)

    def _below_root(self, address: str) -> str | None:
        host, _, rest = address.split("://", 1)[-1].partition("/")
        prefix = self._prefix
        if _bare_host(host) not in self._hosts or not fold(unescaped(f"/{rest}/")).startswith(fold(prefix)):
            return None
        return "/".join(rest.split("/")[prefix.count("/") - 1 :])

    @staticmethod
    def _spellings(written: str) -> Iterator[str]:
        without_fragment = written.partition("#")[0]
        for path in (written, unescaped(without_fragment), unescaped(without_fragment.partition("?")[0])):
            yield path
            yield from (posixpath.join(path, name) for name in INDEX_PAGES)

    @cached_property
    def _names(self) -> dict[str, str]:
        names = {old: new for old, new in self._moves if new in self.files}
        if self.site.is_mirrored:
            ours = (file for file in self.files.values() if file.address.startswith(self.root))
            names.update((unescaped(file.address.removeprefix(self.root)), file.path) for file in ours)
        return names | {path: path for path in self.files}

    @cached_property
    def _folded_names(self) -> dict[str, str]:
        return {fold(name): path for name, path in self._names.items()}
