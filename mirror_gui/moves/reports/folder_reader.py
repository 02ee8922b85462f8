"""Reading a file of a site folder."""

import re
from pathlib import Path

from mirror_gui.links.addresses import resolve
from mirror_gui.links.records import holds_code
from mirror_gui.links.scanner import scan
from mirror_gui.moves.folder.resolver import Aim, Resolver
from mirror_gui.moves.folder.tree import Tree
from mirror_gui.moves.reports.public_site import PublicSite
from mirror_gui.moves.reports.readers import UNPARSABLE, Condition, Lead, Page, Reader, Unreadable

_SERVER_CODE = re.compile(rb"<\?(?!xml)|<%")


class FolderReader(Reader):
    def __init__(self, public: PublicSite) -> None:
        self._root = Path(public.site.folder)
        self._resolver = Resolver.of(public.site)
        self._tree = Tree(public.files)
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
        base = self._resolver.base_of(path, found.base.text) if found.base else path
        if (folder := base[: base.rfind("/") + 1]) != self._folder:
            self._folder, self._known = folder, {}
        known, leads = self._known, {}
        for text in {link.text for link in found.links}:
            head, mark, _ = text.partition("#")
            if not head or head[0] == "?":
                leads[text] = Lead(Condition.EXISTS, path) if mark and base == path else None
                continue
            if head.endswith("<!--"):  # an echo directive, whose # starts no fragment
                head = text
            if head not in known:
                known[head] = self._lead(base, head)
            leads[text] = known[head]
        has_code = (b"<?" in data or b"<%" in data) and _SERVER_CODE.search(data) is not None
        return Page(data, media_type, found.encoding, has_code, found.links, leads)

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
            if self._resolver.top:
                return Lead(Condition.OUTSIDE, self._resolver.address_of(aim.path))
            return Lead(Condition.MISSING, aim.path, "It leads out of the site's folder.")
        found = self._tree.find(aim.path)
        if found is None:
            return Lead(Condition.MISSING, aim.path, "There is no such file.")
        if found.file is None:
            return Lead(Condition.MISSING, aim.path or "/", "The folder has no index page.")
        if found.wrong_case:
            detail = f"It is spelled {found.path}, so the link works only on servers that ignore letter case."
            return Lead(Condition.LETTER_CASE, found.file, detail)
        return Lead(Condition.EXISTS, found.file)
