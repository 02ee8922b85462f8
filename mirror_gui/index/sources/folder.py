"""Reading a file of a site folder."""

import re
from pathlib import Path

from mirror_gui.index.addresses import PublicSite
from mirror_gui.index.folder.indexer import includers_in
from mirror_gui.index.folder.reading import as_address, pages_showing
from mirror_gui.index.folder.resolver import Aim, Resolver
from mirror_gui.index.sources.protocol import UNPARSABLE, Lead, Page, Reader, Unreadable
from mirror_gui.links.addresses import resolve
from mirror_gui.links.paths import folder_part
from mirror_gui.links.scan.records import INCLUDES, holds_code
from mirror_gui.links.scan.scanner import scan
from mirror_gui.model.findings import Condition
from mirror_gui.model.tree import Tree
from mirror_gui.store.site_store import SiteStore

_SERVER_CODE = re.compile(rb"<\?(?!xml)|<%")
_NO_INDEX_PAGE = "The folder has no index page, so the link works only if the server lists folders."


class FolderReader(Reader):
    def __init__(self, public: PublicSite, store: SiteStore) -> None:
        self._root = Path(public.site.folder)
        self._resolver = Resolver.of(public.site)
        self._tree = Tree(public.files, store.state.empty_folders)
        self._includers = includers_in(store)
        self._types = {path: file.media_type for path, file in public.files.items()}
        # Pages of one folder share most of their links, and are read one after another.
        self._folder = ""
        self._known: dict[str, Lead | None] = {}

    def bytes_of(self, path: str) -> bytes:
        try:
            return (self._root / path).read_bytes()
        except OSError as error:
            raise Unreadable(f"It could not be read: {error.strerror}.") from error

    def read(self, path: str) -> Page:
        data, media_type = self.bytes_of(path), self._types[path]
        found = scan(data, media_type)
        texts = {link.text for link in found.links}
        leads: dict[str, Lead | None] = {}
        for page in pages_showing(path, data, self._includers.get(path, ())):
            base = self._resolver.base_of(page, found.base.text) if found.base else page
            here = self._leads(texts, base, Lead(Condition.EXISTS, path) if base == page else None)
            # In an included file, a link that fails in any one of the including pages is at fault.
            leads = here | {text: lead for text, lead in leads.items() if lead and lead.detail}
        includes = (link for link in found.links if link.kind in INCLUDES)
        leads |= {link.text: self._lead(path, as_address(link)) for link in includes}
        has_code = (b"<?" in data or b"<%" in data) and _SERVER_CODE.search(data) is not None
        return Page(data, media_type, found.encoding, has_code, found.links, leads)

    def _leads(self, texts: set[str], base: str, itself: Lead | None) -> dict[str, Lead | None]:
        if folder_part(base) != self._folder:
            self._folder, self._known = folder_part(base), {}
        known, leads = self._known, {}
        for text in texts:
            head, mark, _ = text.partition("#")
            if not head or head[0] == "?":
                leads[text] = itself if mark else None
                continue
            if head not in known:
                known[head] = self._lead(base, text)
            leads[text] = known[head]
        return leads

    def _lead(self, base: str, written: str) -> Lead | None:
        aim = self._resolver.aim(base, written)
        if aim is None:
            is_unparsable = not holds_code(written) and resolve("https://host.invalid/", written) is None
            return UNPARSABLE if is_unparsable else None
        return self._lead_of(aim)

    def _lead_of(self, aim: Aim) -> Lead:
        if aim.path is None:
            return Lead(Condition.OUTSIDE, aim.address)
        if aim.path.startswith("../"):
            return Lead(
                Condition.OUTSIDE, self._resolver.address_of(aim.path) if self._resolver.top else aim.path
            )
        found = self._tree.find(aim.path)
        if found is None:
            return Lead(Condition.MISSING, aim.path, "There is no such file.")
        if found.file is None:
            return Lead(Condition.NOT_CHECKED, aim.path or "/", _NO_INDEX_PAGE)
        if found.wrong_case:
            detail = f"It is spelled {found.path}, so the link works only on servers that ignore letter case."
            return Lead(Condition.LETTER_CASE, found.file, detail)
        return Lead(Condition.EXISTS, found.file)
