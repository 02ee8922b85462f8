"""What scanning a file yields."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from mirror_gui.links.roles import Role

Span = tuple[int, int]

_CODE = re.compile(r"<[?%]|\{[{%]|\$\{|<!--#")


class Syntax(Enum):
    """One layer of text around a link, each with its own way of escaping."""

    QUOTED = auto()  # a quoted attribute value, or text in XML
    UNQUOTED = auto()  # an attribute value without quotes
    CSS = auto()  # url() or a string
    SRCSET = auto()
    REFRESH = auto()


class Kind(Enum):
    """What a link needs beyond leading to the right file."""

    PLAIN = auto()
    LIVE = auto()  # only the live site can answer it: a form's action, an address for sharing
    SPRITE = auto()  # <use>, which file:// will not load from another file
    DATA = auto()  # a mask, filter or subtitles, which file:// loads only as a data: address
    SCRIPT = auto()  # a classic script
    MODULE = auto()  # a module script
    PRELOAD = auto()  # of a module
    INCLUDE_VIRTUAL = auto()  # a server-side include by address
    INCLUDE_FILE = auto()  # a server-side include by file path


INCLUDES = (Kind.INCLUDE_VIRTUAL, Kind.INCLUDE_FILE)


class Link(NamedTuple):
    start: int  # byte offsets of the address, without quotes or padding
    end: int
    role: Role
    text: str  # the address with character references and CSS escapes decoded
    context: tuple[Syntax, ...]  # innermost first
    kind: Kind = Kind.PLAIN

    @property
    def dynamic(self) -> bool:
        """Whether server code or a template fills in part of the address."""
        return holds_code(self.text)

    @property
    def is_include(self) -> bool:
        return self.kind in INCLUDES


class Edit(NamedTuple):
    start: int
    end: int
    data: bytes


class InlineScript(NamedTuple):
    start: int  # offsets in the source's view
    end: int
    is_import_map: bool
    type: Span  # the value of its type attribute


@dataclass
class Scan:
    encoding: str
    links: list[Link] = field(default_factory=list)  # in file order, never overlapping
    base: Link | None = None
    title: str = ""
    obstacles: list[Span] = field(default_factory=list)  # what no copy can keep: base addresses, policies
    seals: dict[int, list[Span]] = field(default_factory=dict)  # a link's start -> integrity, crossorigin
    labels: list[tuple[Span, str]] = field(default_factory=list)  # where the file names its encoding
    scripts: list[InlineScript] = field(default_factory=list)
    handlers: list[tuple[bytes, int, int]] = field(default_factory=list)  # onclick and such, in the view
    templates: list[Span] = field(default_factory=list)  # Dreamweaver's, and its library items, in the view
    loads_text: bool = False  # has scripts or style sheets, which inherit its encoding


def holds_code(text: str) -> bool:
    return _CODE.search(text) is not None
