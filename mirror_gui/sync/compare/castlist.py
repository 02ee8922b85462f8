"""Reads a castlist. docs/castlist.md gives the format and the spellings that are accepted."""

from functools import lru_cache

from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.model.listing import Entry, Listing, Template
from mirror_gui.sync.compare.dates import normal_date
from mirror_gui.sync.compare.listing import add_entry, looks_like_page
from mirror_gui.sync.compare.source import Source, quoted
from mirror_gui.sync.compare.xml_records import Fields, read_records


def read_castlist(data: bytes, address: str) -> Listing:
    """Reads a castlist that came from `address`. Raises MirrorError with the cause and the line."""
    source = Source("castlist", address)
    castlist = _Castlist(source)
    read_records(source.text_from(data), source, ("asset", "template"), castlist.add)
    return castlist.finished()


class _Castlist:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._entries: dict[str, Entry] = {}
        self._templates: list[Template] = []
        self._by_id: dict[str, dict[str, tuple[int, Entry | Template]]] = {"asset": {}, "template": {}}
        self._undated: list[int] = []
        self._repeated: list[int] = []
        self._same_path: list[int] = []

    def add(self, element: str, line: int, fields: Fields) -> None:
        identifier, date = fields.get("id", ""), normal_date(fields.get("updatedat", ""))
        if not identifier:
            raise self._source.error(
                f"has {'an asset' if element == 'asset' else 'a template'} with no id on line {line}."
            )
        if not date:
            self._undated.append(line)
        if element == "template":
            template = Template(identifier, fields.get("name", ""), date)
            if self._is_new(element, line, template):
                self._templates.append(template)
            return
        url = self._url(identifier, line, fields.get("path", ""))
        said_to_be_page = _names_a_page(fields.get("contenttype", ""))
        entry = Entry(
            identifier, url, date, looks_like_page(url) if said_to_be_page is None else said_to_be_page
        )
        if self._is_new(element, line, entry) and not add_entry(self._entries, entry):
            self._same_path.append(line)

    def finished(self) -> Listing:
        source = self._source
        if not self._entries:
            raise source.lists_nothing("assets")
        source.warn("no updated_at date", self._undated, "An undated asset is checked at every sync.")
        source.warn("a duplicate id", self._repeated, "Such a line only repeats an earlier one.")
        source.warn("a path that an earlier asset has too", self._same_path, "The file is copied once.")
        return Listing(
            tuple(self._entries.values()),
            tuple(self._templates),
            tuple(source.warnings),
            source.complete,
            address=source.address,
        )

    def _url(self, identifier: str, line: int, path: str) -> str:
        if not path:
            raise self._source.error(f"has an asset with no path on line {line} (id {quoted(identifier)}).")
        url = self._source.web_address(path)
        if url is None:
            raise self._source.error(f"has a path that is not a web address on line {line}: {quoted(path)}.")
        return url

    def _is_new(self, element: str, line: int, item: Entry | Template) -> bool:
        first_line, first = self._by_id[element].setdefault(item.id, (line, item))
        if first is item:
            return True
        if first != item:
            raise self._source.error(
                f"has a duplicate id on line {line}: the {element} on line {first_line} "
                f"has the id {quoted(item.id)} too."
            )
        self._repeated.append(line)
        return False


@lru_cache(maxsize=64)
def _names_a_page(content_type: str) -> bool | None:
    """Whether a type such as "html" or "text/css" means a page. None if it says nothing."""
    word = content_type.partition(";")[0].strip().lower()
    media_type = word if "/" in word else media_type_for(f"file.{word}")
    if word in ("javascript", "script", "stylesheet", "image"):
        return False
    return is_page(media_type) if media_type else None
