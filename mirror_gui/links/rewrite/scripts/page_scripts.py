"""What a page's scripts import and fetch, and the edits that let them do so from file://."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from mirror_gui.links.addresses import resolve
from mirror_gui.links.charsets import encode
from mirror_gui.links.media import HTML, is_script, media_type_for, plain_type
from mirror_gui.links.names import relative_link
from mirror_gui.links.rewrite.charset import start_of_head
from mirror_gui.links.rewrite.scripts.carrying import FOLDER, LOADER, carrier_path, fragment_links
from mirror_gui.links.rewrite.scripts.import_maps import ImportMap, plain_target, web_address
from mirror_gui.links.rewrite.scripts.script_files import (
    CARRIED,
    FILES,
    IMPORTS,
    asset_target,
    literal,
    uses_of,
)
from mirror_gui.links.rewrite.scripts.script_uses import Use, Way, uses_in
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Edit, InlineScript, Kind, Link, Scan
from mirror_gui.links.scan.source import Source
from mirror_gui.links.types import Load, Locate, Original

_NOTHING = "data:text/javascript,"


@dataclass
class Needs:
    """What a page's scripts need, by live address and in the order in which it was found."""

    modules: dict[str, None] = field(default_factory=dict)
    data: dict[str, list[str]] = field(default_factory=dict)  # with each way in which it is written
    blocking: set[str] = field(default_factory=set)
    files: dict[str, Role] = field(default_factory=dict)  # scripts are told where these are in the copy
    mapped: dict[str, dict[str, str]] = field(default_factory=dict)  # importer → specifier → address

    def targets(self) -> dict[str, Role]:
        return self.files | dict.fromkeys([*self.modules, *self.data], CARRIED)


class PageScripts:
    """A page's scripts. `linked` are its script and modulepreload links, each with its address."""

    def __init__(self, page: Original, scan: Scan, base: str, linked: Iterable[tuple[Link, str]]) -> None:
        self._page, self._scan, self._base = page, scan, base
        self._linked = list(linked)
        self._source = Source(page.data, scan.encoding)
        self._maps = [each for each in scan.scripts if each.is_import_map]
        self._map = ImportMap((self._source.text(each.start, each.end) for each in self._maps), base)
        self._inline = [use for each in scan.scripts if not each.is_import_map for use in self._uses(each)]

    def needs(self, load: Load) -> Needs:
        """What the scripts import and fetch, as far as `load` has them."""
        needs = Needs()
        needs.modules = {url: None for link, url in self._linked if link.kind is not Kind.SCRIPT}
        waiting = [url for _, url in self._linked]
        waiting += self._note(needs, self._inline, self._base)
        seen = set()
        for url in waiting:  # grows on the way
            if url not in seen:
                seen.add(url)
                script = load(url)
                if script and is_script(script.media_type):
                    waiting += self._note(needs, uses_of(script), script.address)
        for url in needs.data:
            markup = load(url) if media_type_for(url) in ("", HTML) else None
            if markup and plain_type(markup.media_type) == HTML:
                self._note_fragment(needs, markup)
        return needs

    def edits(self, path: str, locate: Locate, load: Load) -> tuple[list[Edit], dict[int, str]]:
        """The edits, and the new text of links by where they start. None if nothing needed is saved."""
        needs = self.needs(load)
        places = {url: place.path for url in needs.targets() if (place := locate(url))}
        carriers = {url: carrier_path(places[url]) for url in (*needs.modules, *needs.data) if url in places}
        if not carriers:
            return [], {}
        names = {url: name.removeprefix(FOLDER) for url, name in carriers.items()}
        plan = {
            "base": self._base,
            "modules": {url: names[url] for url in needs.modules if url in names},
            "data": {url: [names[url], *written] for url, written in needs.data.items() if url in names},
            "files": {url: relative_link(path, place) for url, place in places.items()},
            "mapped": needs.mapped,
        }
        at_once = [name for url, name in carriers.items() if url in needs.modules or url in needs.blocking]
        markup = "".join(
            f'<script src="{relative_link(path, name)}"></script>'
            for name in dict.fromkeys([LOADER, *at_once])
        )
        markup += f"<script>siteMirror.start({literal(plan)})</script>"
        if plain_type(self._page.media_type) == HTML:  # the page's own may now come too late to be seen
            markup = f'<meta charset="{self._scan.encoding}">{markup}'
        head = start_of_head(self._source.view)
        changes = [(head, head, markup), *self._inline_changes()]
        changes += [(*each.type, "text/plain") for each in self._maps]  # the loader makes the only one
        edits = [Edit(*self._source.span(a, b), encode(text, self._scan.encoding)) for a, b, text in changes]
        return edits, {
            link.start: _NOTHING + (quote(f"import{literal(url)}", "/:") if link.kind is Kind.MODULE else "")
            for link, url in self._linked
            if link.kind is Kind.PRELOAD or (link.kind is Kind.MODULE and url in carriers)
        }

    def _uses(self, script: InlineScript) -> list[Use]:
        return uses_in(self._source, script.start, script.end)

    def _note(self, needs: Needs, uses: Iterable[Use], importer: str) -> list[str]:
        """Returns the modules that these uses import."""
        imported = []
        for use in uses:
            if use.way in IMPORTS and use.text:
                target = self._map.target(use.text, importer)
                if target and target != plain_target(use.text, importer):
                    needs.mapped.setdefault(importer, {})[use.text] = target
                if url := web_address(target):
                    needs.modules[url] = None
                    imported.append(url)
            elif use.way in FILES:
                url, role = asset_target(use, importer)
                if url and role is Role.EMBED and importer != self._base:
                    needs.files[url] = role
                elif url:
                    needs.data.setdefault(url, [])
            elif use.text and (url := web_address(resolve(self._base, use.text))):
                if use.text not in needs.data.setdefault(url, []):
                    needs.data[url].append(use.text)
                if use.way is Way.BLOCKING_FETCH:
                    needs.blocking.add(url)
        return imported

    def _note_fragment(self, needs: Needs, markup: Original) -> None:
        """Notes the links of fetched markup, which will be relative to the page."""
        for link in fragment_links(markup)[1]:
            if url := web_address(resolve(self._base, link.text)):
                role = Role.EMBED if link.role is Role.INLINE else link.role
                needs.files[url] = needs.files.get(url, role) | role

    def _inline_changes(self) -> Iterator[tuple[int, int, str]]:
        base = literal(self._base)
        for use in self._inline:
            if use.way is Way.IMPORT and (target := self._map.target(use.text, self._base)):
                yield use.start, use.end, literal(web_address(target) or target)
            elif use.way is Way.LATE_IMPORT:
                yield use.start, use.end, f"siteMirror.importer({base})"
            elif use.way is Way.ASSET and (url := asset_target(use, self._base)[0]):
                yield use.start, use.end, f"siteMirror.local({literal(resolve(self._base, use.text) or url)})"
