"""What a reader sees of a page, for diffs and search."""

import warnings

from mirror_gui.links.charsets import decode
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
_CELLS = frozenset({"td", "th", "button"})


def visible_text(data: bytes, charset: str = "") -> str:
    """The text of a page, with one line for each block and for each line of preformatted text."""
    import bs4
    from bs4.element import PreformattedString

    markup = decode(data, encoding_of(data, HTML, charset)).removeprefix("\ufeff")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bs4.UnusualUsageWarning)  # XHTML, or a page that is only an address
        soup = bs4.BeautifulSoup(markup, "lxml")
    pieces = []
    waiting: list[tuple[object, bool]] = [(soup, False)]  # no recursion: pages can nest without end
    while waiting:
        node, keeps_lines = waiting.pop()
        if isinstance(node, bs4.Tag):
            if (node.name not in _UNSEEN or node.has_attr(AS_SHOWN)) and not node.has_attr("hidden"):
                edge = "\n" if node.name in _BLOCKS else " " if node.name in _CELLS else ""
                pieces.append(edge)
                waiting.append((edge, True))
                waiting += [(child, keeps_lines or node.name == "pre") for child in reversed(node.contents)]
        elif isinstance(node, str) and not isinstance(node, PreformattedString):
            pieces.append(node if keeps_lines else node.replace("\n", " "))
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return "\n".join(line for line in lines if line)
