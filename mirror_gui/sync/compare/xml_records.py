"""Reads XML as people and CMS templates write it into flat records, each with its line.

Uses expat, which builds no tree, counts lines without limit and needs no prefix to be declared.
Only slips with one possible meaning are mended: a parser that recovers would hide a missing end.
"""

import re
from collections.abc import Callable, Collection
from html.entities import html5
from xml.parsers import expat

from mirror_gui.sync.compare.source import Source, find_root

Fields = dict[str, str]
Receiver = Callable[[str, int, Fields], None]  # the element's name, its line, its fields

_SLIPS = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    r"|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)(\w{1,32};)?",
    re.DOTALL,
)
_LINE_BREAK = re.compile(r"\r\n?|\n")
_MOST_DEPTH = 100


def read_records(text: str, source: Source, names: Collection[str], receive: Receiver) -> None:
    """Calls `receive` for each element named in `names`.

    Its fields are its attributes and the text of its children, by plain_name() and without padding.
    The address of an Atom <link> is the field "link@href".
    """
    root = find_root(text)
    assert root is not None, "Source.text_from() lets nothing else through"
    if "<!ENTITY" in root[0].upper():
        raise source.error("declares XML entities, which Site Mirror never expands.")
    if root.start() > 0:
        source.complete = False
        source.warn("other text, such as a server’s error message,", [1], "No file is removed meanwhile.")
    start = root.start("tag") - 1
    end = text.rfind(f"</{root['tag']}")
    # What stands before the root and after it is dropped, but the lines keep their numbers.
    body = _blanked(text[:start]) + text[start : (text.find(">", end) + 1 if end > 0 else 0) or None]
    if "&" in body or "<!--" in body:
        body = _SLIPS.sub(_mended, body)
    try:
        _Reader(source, names, receive).parser.Parse(body, True)
    except expat.ExpatError as error:
        if not re.search(rf"</{re.escape(root['tag'])}\s*>", text, re.IGNORECASE):
            raise source.cut_short(f"There is no </{root['tag']}>") from None
        raise source.error(f"is not valid XML on line {error.lineno}.", detail=str(error)) from None


def plain_name(name: str) -> str:
    """One spelling for updated_at, UPDATED-AT, updatedAt and cms:updated_at."""
    return name.rpartition(":")[2].lower().replace("_", "").replace("-", "")


def _blanked(text: str) -> str:
    return "\n" * len(_LINE_BREAK.findall(text))


def _mended(slip: re.Match[str]) -> str:
    if slip[0].startswith("<!--"):
        return _blanked(slip[0])  # XML forbids "--" inside a comment; people do not know that
    if slip[0].startswith("<"):
        return slip[0]
    if characters := html5.get(slip[1] or ""):
        return "".join(f"&#{ord(character)};" for character in characters)
    return "&amp;" + slip[0][1:]


class _PlainNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        self[name] = plain_name(name)
        return self[name]


class _Reader:
    def __init__(self, source: Source, names: Collection[str], receive: Receiver) -> None:
        self._source = source
        self._names = names
        self._receive = receive
        self._plain = _PlainNames()
        self._depth = 0
        self._record_depth = 0  # 0 outside a record
        self._record_tag = ""
        self._line = 0
        self._fields: Fields = {}
        self._text: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text.append

    def _start(self, tag: str, attributes: Fields) -> None:
        plain = self._plain
        self._depth += 1
        self._text.clear()
        if self._depth > _MOST_DEPTH:
            raise self._source.error(f"is nested too deeply on line {self.parser.CurrentLineNumber}.")
        if plain[tag] not in self._names:
            is_field = self._depth == self._record_depth + 1 > 1
            if is_field and "href" in attributes and attributes.get("rel", "alternate") == "alternate":
                self._fields.setdefault(f"{plain[tag]}@href", attributes["href"].strip())
            return
        if self._record_depth:
            if not any(plain[name] == "path" for name in attributes):
                return  # a field that happens to have a record's name, such as an asset's <template>
            # Passing over it would make its file look removed.
            line = self.parser.CurrentLineNumber
            raise self._source.error(f"has an entry inside another entry on line {line}.")
        self._record_depth = self._depth
        self._record_tag = tag
        self._line = self.parser.CurrentLineNumber
        self._fields = {plain[name]: value.strip() for name, value in attributes.items()}

    def _end(self, tag: str) -> None:
        if self._depth == self._record_depth:
            self._record_depth = 0
            self._receive(self._plain[tag], self._line, self._fields)
        elif self._depth == self._record_depth + 1 > 1 and not self._is_extension(tag):
            self._fields.setdefault(self._plain[tag], "".join(self._text).strip())
        self._depth -= 1

    def _is_extension(self, tag: str) -> bool:
        """Whether a tag is of another namespace, such as <image:loc>, which is not <loc>."""
        return ":" in tag and tag.rpartition(":")[0] != self._record_tag.rpartition(":")[0]
