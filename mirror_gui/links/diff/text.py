"""What a reader sees of a page: its lines of text, and its pictures."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from mirror_gui.links.charsets import decode
from mirror_gui.links.lxml_input import for_lxml
from mirror_gui.links.media import HTML
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.links.snapshots import AS_SHOWN

_UNSEEN = frozenset({"title", "script", "style", "template", "noscript", "iframe", "datalist", "desc"})
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "dialog", "div"}
    | {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"}
    | {"header", "hr", "legend", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary"}
    | {"table", "textarea", "tr", "ul"}
)
_EDGES = dict.fromkeys(_BLOCKS, "\n") | dict.fromkeys(("td", "th", "button"), " ")
# Where one link ends and the next begins. Styles set those apart, so words that meet there are two.
_SEAM = "\0"
_STAMP = "\1"
_STAMP_NAME = re.compile(r"last-?(?:mod|updated|edited)|printfooter|docinfo|revision-date", re.I)
_STAMP_WORDS = re.compile(r"\blast (?:edited|modified|updated)\b", re.I)
_LONGEST_STAMP = 200
_WORDS_AT_A_SEAM = re.compile(rf"(?<=\w){_SEAM}+(?=[\w$€£])")


class Visible(NamedTuple):
    text: str  # one line for each block, and for each line of preformatted text
    pictures: list[str]  # addresses, as written
    stamps: set[str]  # the lines that say when the page was last edited, or which revision it is


def visible_text(data: bytes, charset: str = "") -> str:
    return visible_in(data, charset).text


def visible_in(data: bytes, charset: str = "") -> Visible:
    from lxml import etree

    markup = decode(data, encoding_of(data, HTML, charset))
    listener = _Listener()
    parser = etree.HTMLParser(target=listener, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(for_lxml(markup))
    with suppress(etree.XMLSyntaxError):  # a page with no element
        parser.close()
    return listener.close()


class _Listener:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._pictures: list[str] = []
        self._depth = self._unseen_at = self._preformatted = 0
        self._just_ended = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._unseen_at:
            return
        if (tag in _UNSEEN and AS_SHOWN not in attributes) or (attributes and _is_hidden(attributes)):
            self._unseen_at = self._depth
            return
        self._preformatted += tag == "pre"
        self._pieces.append(_EDGES.get(tag, _SEAM if tag == self._just_ended in ("a", "span") else ""))
        if attributes and (
            _names_a_stamp(attributes.get("class", "")) or _names_a_stamp(attributes.get("id", ""))
        ):
            self._pieces.append(_STAMP)
        if tag == "img":
            self._pictures.append(attributes.get("data-src") or attributes.get("src", ""))
        elif tag == "input" and attributes.get("type") in ("submit", "button"):
            self._pieces.append(f" {attributes.get('value', '')} ")

    def end(self, tag: str) -> None:
        if not self._unseen_at:
            self._preformatted -= tag == "pre"
            self._pieces.append(_EDGES.get(tag, ""))
            self._just_ended = tag
        elif self._unseen_at == self._depth:
            self._unseen_at = 0
        self._depth -= 1

    def data(self, text: str) -> None:
        if not self._unseen_at:
            self._pieces.append(text if self._preformatted else text.replace("\n", " "))
            self._just_ended = ""

    def close(self) -> Visible:
        whole = _WORDS_AT_A_SEAM.sub(" ", "".join(self._pieces)).replace(_SEAM, "")
        lines, stamps = [], set[str]()
        for written in whole.split("\n"):
            if line := " ".join(written.replace(_STAMP, "").split()):
                lines.append(line)
                if len(line) <= _LONGEST_STAMP and (_STAMP in written or _STAMP_WORDS.search(line)):
                    stamps.add(line)
        return Visible("\n".join(lines), self._pictures, stamps)


@lru_cache(maxsize=4096)
def _names_a_stamp(name: str) -> bool:
    return _STAMP_NAME.search(name) is not None


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    """Whether it is hidden for good. A reader can open a tab, and a fold that the browser can search."""
    return attributes.get("hidden", "until-found") != "until-found" and attributes.get("role") != "tabpanel"
