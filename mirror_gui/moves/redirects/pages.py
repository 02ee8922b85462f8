"""Small pages that send a visitor on, for servers that take no rules."""

import html
import re
from pathlib import Path

from mirror_gui.index.addresses import PublicSite
from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.links.names import fold, relative_link
from mirror_gui.links.paths import ancestors_of
from mirror_gui.model.exports import LeftOut, Redirects
from mirror_gui.model.tree import Tree

# Well-formed XML too, for an old path that ends in .xhtml. The script keeps the query and fragment.
_PAGE = """<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" lang="en">
<head>
<meta charset="utf-8"/>
<meta name="generator" content="Site Mirror"/>
<title>This page has moved</title>
<link rel="canonical" href="{link}"/>
<script>location.replace(document.querySelector("link").href + location.search + location.hash)</script>
<meta http-equiv="refresh" content="1; url={link}"/>
</head>
<body><p>This page has moved to <a href="{link}">{path}</a>.</p></body>
</html>
"""
_ANY_PAGE = re.compile('[^"<>]*'.join(map(re.escape, re.split(r"\{\w+\}", _PAGE))).encode())
_LONGEST_PAGE = 16_384


def is_forwarding_page(file: Path) -> bool:
    """Whether a file is an unedited forwarding page. It may lead anywhere, as later plans rewrite it."""
    try:
        with file.open("rb") as stream:
            return _ANY_PAGE.fullmatch(stream.read(_LONGEST_PAGE)) is not None
    except OSError:
        return False


def forwarding_pages(redirects: Redirects, public: PublicSite) -> tuple[dict[str, bytes], list[LeftOut]]:
    """Makes a page for each old path of a page. A browser would not follow one named like a picture."""
    tree = Tree(public.files.keys() - dict(redirects.moves).keys())
    pages: dict[str, bytes] = {}
    left_out, taken = [], set()
    for old, new in redirects.moves:
        if not is_page(media_type_for(old)):
            left_out.append(LeftOut(old, "it is not a page, so only a server rule can forward it"))
        elif tree.spelling(old) or fold(old) in taken or not tree.files.isdisjoint(ancestors_of(old)):
            left_out.append(LeftOut(old, "on some disks it would take the place of another file"))
        else:
            taken.add(fold(old))
            pages[old] = _PAGE.format(link=relative_link(old, new), path=html.escape(new)).encode()
    return pages, left_out
