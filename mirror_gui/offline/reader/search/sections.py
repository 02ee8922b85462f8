"""A page's text, cut at its headings so that a search result can lead to the right place."""

from collections.abc import Mapping
from typing import NamedTuple

from mirror_gui.links.charsets import decode
from mirror_gui.links.lxml_input import for_lxml
from mirror_gui.links.media import HTML
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.links.snapshots import AS_SHOWN
from mirror_gui.offline.reader.search.words import in_parts

# Menus are left out as well, or their words would find every page.
_UNSEARCHED = frozenset(
    {"title", "script", "style", "template", "noscript", "iframe", "datalist", "select", "svg", "nav", "rt"}
)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_WITHIN_A_LINE = frozenset(
    {"a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins"}
    | {"kbd", "mark", "q", "ruby", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u"}
    | {"var", "wbr", "nobr", "rt"}
)
_LONGEST_HEADING = 300  # characters; a heading that was never closed is text


class Section(NamedTuple):
    anchor: str  # empty where a link cannot lead to it
    heading: str
    text: str


def sections_of(data: bytes, charset: str) -> list[Section]:
    """Cuts a page at its headings. It builds no tree, which would take several times as long."""
    from lxml import etree

    markup = decode(data, encoding_of(data, HTML, charset))
    listener = _Listener()
    parser = etree.HTMLParser(target=listener, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(for_lxml(markup))
    try:
        parser.close()
    except etree.XMLSyntaxError:
        return listener.close()  # a page with no element
    return listener.sections


class _Listener:
    def __init__(self) -> None:
        self.sections: list[Section] = []
        self._pieces: list[str] = []
        self._anchor = self._heading = ""
        self._latest_anchor = ""  # if no text has come since
        self._depth = 0
        self._skipped_at = self._heading_at = 0  # the depth of the open element of that kind

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._skipped_at:
            return
        anchor = ""
        if attributes:
            anchor = attributes.get("id") or (attributes.get("name", "") if tag == "a" else "")
            self._latest_anchor = anchor or self._latest_anchor
            if "hidden" in attributes or attributes.get("role") == "navigation":
                self._skipped_at = self._depth
                return
        if tag in _UNSEARCHED and AS_SHOWN not in attributes:
            self._skipped_at = self._depth
        elif self._heading_at:
            self._anchor = self._anchor or anchor
        elif tag in _HEADINGS or (tag == "dt" and anchor):
            self.close()
            self._anchor, self._heading_at = self._latest_anchor, self._depth
        if tag not in _WITHIN_A_LINE:
            self._pieces.append(" ")

    def end(self, tag: str) -> None:
        if self._depth == self._skipped_at:
            self._skipped_at = 0
        elif self._depth == self._heading_at:
            self._heading_at = 0
            if len(heading := self._text()) <= _LONGEST_HEADING:
                self._heading = heading.rstrip("¶ ")
                self._pieces.clear()
        elif tag not in _WITHIN_A_LINE and not self._skipped_at:
            self._pieces.append(" ")
        self._depth -= 1

    def data(self, text: str) -> None:
        if not self._skipped_at:
            self._pieces.append(text)
            if self._latest_anchor and not text.isspace():
                self._latest_anchor = ""

    def close(self) -> list[Section]:
        """Ends the section that is being read."""
        if (text := self._text()) or self._heading:
            self.sections.append(Section(self._anchor, self._heading, text))
        self._pieces.clear()
        self._heading = ""
        return self.sections

    def _text(self) -> str:
        parts = (" ".join(part.split()) for part in in_parts("".join(self._pieces)))
        return " ".join(filter(None, parts))
