"""Carries into a page the icons and files that a browser will not load beside it from file://."""

import base64
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from urllib.parse import quote, unquote

from lxml import etree

from mirror_gui.links.addresses import is_web, resolve, split_fragment, without_credentials
from mirror_gui.links.charsets import UTF8, decode, encode
from mirror_gui.links.media import CSS, SVG, UNKNOWN_TYPE, extensions_for, media_type_for, plain_type
from mirror_gui.links.scan.attributes import CSS_ATTRIBUTES
from mirror_gui.links.scan.records import Edit, Kind, Link
from mirror_gui.links.scan.scanner import anchors, encoding_of, scan
from mirror_gui.links.scan.source import Source
from mirror_gui.links.splice import escape as escape_link
from mirror_gui.links.splice import splice
from mirror_gui.links.types import Load, Original

Element = etree._Element

_SVG = "http://www.w3.org/2000/svg"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
# Scripts and HTML elements do nothing in a sprite, so they must not come to life in the page.
_DRAWING = re.compile(
    r"svg|g|defs|symbol|use|switch|a|title|desc|path|rect|circle|ellipse|line|polyline|polygon|image"
    r"|text|tspan|textPath|linearGradient|radialGradient|stop|pattern|marker|mask|clipPath|filter|fe[A-Z]\w+"
    r"|animate|animateMotion|animateTransform|set|mpath",
    re.ASCII,
)
_CLASS = re.compile(r"\.(-?[A-Za-z_][\w-]*)")
_RULE = re.compile(r"(?:^|(?<=[{}]))([^{}]*+)\{([^{}]*+)\}")

MOST_INLINED = 8 * 1024 * 1024  # characters of data: addresses in one file; further files are linked

_LAST_END_TAG = re.compile(rb".*(</(?:\w++:)?(?:body|svg)\s*+>)", re.I | re.S)
_END_OF_PAGE = re.compile(rb"</body\s*+>(?:\s++|</html\s*+>|<!--[^>]*+>|(?!))*+", re.I)


class Inliner:
    """Inlines what one file needs. To inline another kind of link, add a branch to `text_for`."""

    def __init__(self, original: Original, encoding: str, load: Load, link_to: Callable[[str], str]):
        self._original = original
        self._encoding = encoding
        self._load = load
        self._link_to = link_to
        self._sprites: Sprites | None = None
        self.script_links: dict[int, str] = {}  # by where they start: those that now go through the runtime
        self._room = MOST_INLINED
        self._data_addresses: dict[str, str | None] = {}

    def text_for(self, link: Link, url: str, fragment: str) -> str | None:
        """What the link should read, or None to treat it like any other."""
        if link.kind is Kind.DATA:
            return self._as_data(url, fragment)
        # A srcdoc is a document of its own and cannot see the page's icons.
        if link.kind is Kind.SPRITE and len(link.context) == 1:
            return self._page_sprites().adopt(url, fragment)
        return self.script_links.get(link.start)

    def additions(self) -> list[Edit]:
        markup = self._sprites.markup() if self._sprites else ""
        if not markup:
            return []
        source = Source(self._original.data, self._encoding)
        is_xml = plain_type(self._original.media_type).endswith("+xml")
        position = len(source.view)
        # In HTML, a </body> with more after it may be text in a script; the very end works as well.
        last = _LAST_END_TAG.match(source.view)
        if last and (is_xml or _END_OF_PAGE.fullmatch(source.view, last.start(1))):
            position = last.start(1)
        return [Edit(*source.span(position, position), encode(markup, self._encoding))]

    def _as_data(self, url: str, fragment: str) -> str | None:
        if url not in self._data_addresses:
            original = self._load(url)
            fits = original and len(original.data) < self._room
            self._data_addresses[url] = _data_address(original) if original and fits else None
        address = self._data_addresses[url]
        if address is None or len(address) > self._room:
            return None
        self._room -= len(address)
        return address + fragment

    def _page_sprites(self) -> "Sprites":
        if self._sprites is None:
            data, media_type, charset, _ = self._original
            taken = anchors(data, media_type, charset, server_code=False)
            self._sprites = Sprites(taken, self._load, self._link_to)
        return self._sprites


def _data_address(original: Original) -> str:
    media_type = plain_type(original.media_type)
    if not extensions_for(media_type) or media_type == "text/plain":
        media_type = media_type_for(original.address) or UNKNOWN_TYPE
    return f"data:{media_type};base64,{base64.b64encode(original.data).decode()}"


@dataclass
class _Sheet:
    address: str
    prefix: str
    elements: dict[str, Element]  # by id; "" is the root
    rules: list[tuple[str, str]]
    names: dict[str, str] = field(default_factory=dict)  # id in the sheet -> id in the page


class Sprites:
    """The icons of one page, with all that they refer to. An icon keeps its id unless the page uses it."""

    def __init__(self, taken: set[str], load: Load, link_to: Callable[[str], str]):
        self._taken = taken
        self._load = load
        self._link_to = link_to
        self._sheets: dict[str, _Sheet | None] = {}
        self._waiting: list[tuple[_Sheet, str]] = []

    def adopt(self, url: str, fragment: str) -> str | None:
        """The "#id" under which the page will hold this icon, or None when there is no such icon."""
        if url not in self._sheets:
            original = self._load(url)
            self._sheets[url] = _read(original, url) if original else None
        sheet = self._sheets[url]
        return self._adopt(sheet, unquote(fragment[1:])) if sheet else None

    def markup(self) -> str:
        """Everything adopted, as pure ASCII that is valid in both HTML and XML."""
        pieces, styled = [], set()
        for sheet, name in self._waiting:  # grows as the icons' own references turn up
            pieces.append(self._written(sheet, sheet.elements[name], sheet.names[name]))
            if sheet.rules and sheet.prefix not in styled:
                styled.add(sheet.prefix)
                pieces.append(f"<style>{escape(self._class_rules(sheet), quote=False)}</style>")
        if not pieces:
            return ""
        # Not display:none, under which gradients are not drawn.
        hidden = 'aria-hidden="true" style="position:absolute;width:0;height:0;overflow:hidden"'
        whole = f'<svg xmlns="{_SVG}" {hidden}><defs>{"".join(pieces)}</defs></svg>'
        return whole.encode("ascii", "xmlcharrefreplace").decode()

    def _adopt(self, sheet: _Sheet, name: str) -> str | None:
        if name not in sheet.elements:
            return None
        if name not in sheet.names:
            sheet.names[name] = name if name and name not in self._taken else sheet.prefix + name
            self._taken.add(sheet.names[name])
            self._waiting.append((sheet, name))
        return "#" + quote(sheet.names[name])

    def _written(self, sheet: _Sheet, element: Element, new_id: str = "") -> str:
        tag = _local_name(element)
        if not _DRAWING.fullmatch(tag):
            return ""
        values = {"id": new_id} if new_id else {}
        for key, text in element.attrib.items():
            name, value = str(key), str(text)
            if name in ("href", "xlink:href", _XLINK_HREF):
                values["href"] = self._reference(sheet, value.strip(), is_icon=tag == "use")
            elif name.encode() in CSS_ATTRIBUTES:
                values[name] = self._css(sheet, value)
            elif name == "class" and sheet.rules:
                values[name] = " ".join([value, *(sheet.prefix + word for word in value.split())])
            elif name != "id" and re.fullmatch(r"(?!on|xmlns)[a-z][\w-]*", name, re.I | re.A):
                values[name] = value
        content = escape(element.text or "", quote=False)
        if tag not in ("title", "desc"):
            content += "".join(self._written(sheet, child) + escape(child.tail or "") for child in element)
        written = "".join(f' {name}="{escape(value)}"' for name, value in values.items())
        return f"<{tag}{written}>{content}</{tag}>"

    def _reference(self, sheet: _Sheet, written: str, is_icon: bool = False) -> str:
        url, fragment = split_fragment(resolve(sheet.address, written) or "")
        if url == sheet.address:
            return self._adopt(sheet, unquote(fragment[1:])) or fragment
        if not is_web(url):
            return written if url.startswith("data:") else ""
        return (is_icon and self.adopt(url, fragment)) or self._link_to(url) + fragment

    def _css(self, sheet: _Sheet, text: str) -> str:
        data = text.encode()
        edits = [
            (link.start, link.end, escape_link(link, self._reference(sheet, link.text), UTF8))
            for link in scan(data, CSS, UTF8, server_code=False).links
        ]
        return splice(data, edits).decode()

    def _class_rules(self, sheet: _Sheet) -> str:
        """The sheet's rules under class names of their own, so that they cannot restyle the page."""
        return "".join(
            _CLASS.sub(rf".{sheet.prefix}\1", selector) + "{" + self._css(sheet, declarations) + "}"
            for selector, declarations in sheet.rules
        )


def _local_name(element: Element) -> str:
    """An SVG element's name; "" for comments, entities and the private elements of drawing programs."""
    name = element.tag.removeprefix(f"{{{_SVG}}}") if isinstance(element.tag, str) else ""
    return name if re.fullmatch(r"[A-Za-z]+", name) else ""


def _read(original: Original, url: str) -> _Sheet | None:
    text = decode(original.data, encoding_of(original.data, SVG, original.charset))
    parser = etree.XMLParser(encoding=UTF8, resolve_entities=False, no_network=True, recover=True)
    try:
        root = etree.fromstring(text.lstrip("\ufeff \t\r\n").encode(), parser)
    except etree.XMLSyntaxError:
        return None
    if root is None or _local_name(root) != "svg":
        return None
    elements, rules = {"": root}, []
    for element in root.iter():
        if _local_name(element):
            elements.setdefault(element.get("id") or "", element)
        if _local_name(element) == "style":
            for selectors, declarations in _RULE.findall(element.text or ""):
                rules += [(one, declarations) for one in selectors.split(",") if _CLASS.search(one)]
    prefix = f"sprite-{hashlib.sha256(original.data + url.partition('?')[0].encode()).hexdigest()[:6]}-"
    return _Sheet(split_fragment(without_credentials(original.address))[0], prefix, elements, rules)
