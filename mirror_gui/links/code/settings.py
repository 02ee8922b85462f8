"""Finds the files that a server's settings name: error pages, and the PHP that runs round every page."""

import re
from collections.abc import Iterator

from mirror_gui.links.code.references import Part, Piece, Reference, Use
from mirror_gui.links.paths import name_of

_NAMES = (".htaccess", ".user.ini", "php.ini")
_NAMED = re.compile(
    rb"""^[ \t]*+(?:ErrorDocument[ \t]+\d+|FallbackResource|AuthUserFile|RewriteRule[ \t]+\S+"""
    rb"""|(?:php_value[ \t]+)?auto_(?:pre|ap)pend_file)[ \t=]+["']?([\w./-]+\.\w+)(?=[\s"'?]|\Z)""",
    re.IGNORECASE | re.MULTILINE,
)


def is_settings(path: str) -> bool:
    return name_of(path) in _NAMES


def settings_references(data: bytes) -> Iterator[Reference]:
    """They are never rewritten, since other rules may depend on them."""
    for found in _NAMED.finditer(data):
        yield Reference(Use.OTHER, *found.span(1), (Piece(Part.TEXT, found[1].decode()),))
