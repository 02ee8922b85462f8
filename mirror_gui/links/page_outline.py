"""What a page holds before any script has run."""

import re
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from mirror_gui.links.charsets import decode
from mirror_gui.links.lxml_input import for_lxml
from mirror_gui.links.media import HTML
from mirror_gui.links.scan.scanner import encoding_of

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_PICTURES = ("img", "video", "audio", "frame", "iframe", "object", "embed")
_FRAME_OF_THE_PAGE = ("header", "nav", "footer")
_REFRESH = re.compile(r"""\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_LONGEST_FORWARD_SECONDS = 30  # a later refresh ends a session, or reloads the page
_SETS_LOCATION = re.compile(r"""\blocation(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*["']([^"']+)["']""")
_PLACEHOLDER = re.compile(r"(?:|.*(?:…|\.\.\.)|.*\b(?:loading|javascript)\b.*)", re.IGNORECASE)
_LONGEST_PLACEHOLDER = 160


class Content(NamedTuple):
    text: str = ""
    pictures: int = 0  # with videos and frames
    links: int = 0

    @property
    def is_placeholder(self) -> bool:
        """Whether it is nothing, or only words such as "Loading…"."""
        is_bare = not self.pictures and self.links <= 1 and len(self.text) <= _LONGEST_PLACEHOLDER
        return is_bare and _PLACEHOLDER.fullmatch(self.text) is not None


class PageOutline(NamedTuple):
    """Addresses are as the page wrote them."""

    whole: Content = Content()
    main: Content = Content()  # without header, menus and footer
    runs_scripts: bool = False
    has_empty_container: bool = False  # of the kind that scripts fill
    asks_for_password: bool = False
    forwards_to: str = ""
    base: str = ""
    style_sheets: tuple[str, ...] = ()
    has_own_styles: bool = False


def outline_of(data: bytes, charset: str = "") -> PageOutline:
    from lxml import etree

    markup = decode(data, encoding_of(data, HTML, charset))
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(for_lxml(markup), parser)
    if root is None:
        return PageOutline()
    etree.strip_elements(root, "noscript", "noframes", "template", "title", with_tail=False)
    scripts = [each.text or "" for each in root.iter("script") if "json" not in each.get("type", "")]
    has_own_styles = root.find(".//style") is not None
    etree.strip_elements(root, "script", "style", with_tail=False)
    whole = _content_of(root)
    fields = [each.get("type", "").lower() for each in root.iter("input")]
    outline = PageOutline(
        whole,
        runs_scripts=bool(scripts),
        has_empty_container=any(map(_is_empty_container, root.iter("*"))),
        asks_for_password=fields.count("password") == 1,
        forwards_to=_forward_of(root, whole, scripts),
        base=next((each.get("href", "") for each in root.iter("base")), ""),
        style_sheets=tuple(each.get("href", "") for each in root.iter("link") if _styles_the_screen(each)),
        has_own_styles=has_own_styles,
    )
    etree.strip_elements(root, *_FRAME_OF_THE_PAGE, with_tail=False)
    return outline._replace(main=_content_of(root))


def _content_of(element: "Element") -> Content:
    text = " ".join(" ".join(map(str, element.itertext())).split())
    return Content(text, len(list(element.iter(*_PICTURES))), len(element.findall(".//a[@href]")))


def _is_empty_container(element: "Element") -> bool:
    tag = str(element.tag)
    is_container = tag == "main" or "-" in tag or (tag == "div" and "id" in element.attrib)
    if not is_container or len(element) > 2:
        return False
    has_many_links = any(True for _ in islice(element.iterfind(".//a[@href]"), 1, None))  # spares its text
    return not has_many_links and _content_of(element).is_placeholder


def _styles_the_screen(link: "Element") -> bool:
    return link.get("rel", "").lower().split() == ["stylesheet"] and link.get("media") != "print"


def _forward_of(root: "Element", content: Content, scripts: list[str]) -> str:
    """Where a page leads that does nothing else: by a refresh, a script, or a frame that is all it has."""
    for meta in root.iter("meta"):
        refresh = meta.get("http-equiv", "").lower() == "refresh" and _REFRESH.match(meta.get("content", ""))
        if refresh and float(refresh[1]) <= _LONGEST_FORWARD_SECONDS:
            return refresh[2].strip()
    if content.is_placeholder and (moved := _SETS_LOCATION.search("\n".join(scripts))):
        return moved[1]
    if content == Content(pictures=1):
        return next((each.get("src", "") for each in root.iter("frame", "iframe")), "")
    return ""


_MOST_LETTERS = 80  # a name or a slogan above the place that scripts fill


def looks_empty(page: PageOutline) -> bool:
    """Whether scripts seem to build the page. Few words alone do not show it."""
    if not page.runs_scripts or page.forwards_to:
        return False
    is_sparse = len(page.main.text) <= _MOST_LETTERS and page.main.pictures <= 1 and page.main.links <= 1
    return page.whole.is_placeholder or (page.has_empty_container and (is_sparse or page.main.is_placeholder))
