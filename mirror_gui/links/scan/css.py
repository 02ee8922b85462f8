"""Finds the links in CSS: url(), @import and the strings of image-set()."""

import re
from collections.abc import Iterator

from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Kind, Link, Syntax
from mirror_gui.links.scan.source import Source

_ESCAPED = rb"\\(?:[0-9a-fA-F]{1,6}(?:\r\n|\s)?|\r\n|.|\Z)"
_COMMENT = rb"/\*.*?(?:\*/|\Z)"
_STRING = rb""""(?:[^"\\\n]++|%b|(?!))*+"?|'(?:[^'\\\n]++|%b|(?!))*+'?""" % (_ESCAPED, _ESCAPED)
_WORD = rb"(?:[\w\x80-\xff@#-]++|%b|(?!))++" % _ESCAPED
# Browsers fetch these properties' files in a way that file:// refuses.
_GUARDED = (
    rb"(?:-webkit-)?(?:mask(?:-image|-border(?:-source)?|-box-image(?:-source)?)?|shape-outside|clip-path"
    rb"|filter|fill|stroke|marker(?:-start|-mid|-end)?)"
)
_OPENING = rb"url\(|(?:-webkit-)?image-set\(|@import\b|@namespace\b|(?:%b|--[\w-]++)\s*+:" % _GUARDED
_NEXT_OPENING = re.compile(
    rb"""(?:[^\w\x80-\xff@#\\"'/-]++|(?!%b)%b|%b|%b|/|(?!))*+(?=.)""" % (_OPENING, _WORD, _COMMENT, _STRING),
    re.I | re.S,
)
_TOKEN = re.compile(
    rb"""%b|(?P<string>%b)|url\(\s*+(?!["'])(?P<url>(?:[^)\\]++|%b|(?!))*+)\)?"""
    rb"|(?P<word>%b\(?|\()|(?P<close>\))|(?P<end>[;{}])" % (_COMMENT, _STRING, _ESCAPED, _WORD),
    re.I | re.S,
)
_BAD_URL = re.compile(rb"""[\s"'(]""")
_ESCAPE_BYTES = re.compile(_ESCAPED, re.S)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})(?:\r\n|[ \t\n\r\f])?|\r\n|[\n\r\f]|(.)|\Z)", re.S)
_IS_GUARDED = re.compile(_GUARDED).fullmatch
_VARIABLE = re.compile(rb"var\(\s*+(--[\w-]++)")
_GUARDED_VARIABLE = re.compile(rb"%b\s*+:\s*+%b" % (_GUARDED, _VARIABLE.pattern))
_TAKES_STRINGS = (b"url(", b"image-set(", b"-webkit-image-set(")
_HINT = re.compile(rb"url\(|image-set\(|@import", re.I)


def css_links(source: Source, start: int, end: int, attribute: bytes = b"") -> list[Link]:
    """The links in a stretch of CSS. `attribute` names the property of a bare value, as in fill="…"."""
    if not _HINT.search(source.view, start, end):
        return []
    context, links = (Syntax.CSS, *source.context), []
    plain_variables = None
    for first, last, opening in _addresses(source.view, start, end):
        text = _ESCAPE.sub(_unescaped, source.text(first, last)).strip(" \t\n\r\f")
        if not text:
            continue
        if opening.startswith(b"--"):
            if plain_variables is None:
                plain_variables = _plain_variables(source.view[start:end].lower())
            as_data = opening not in plain_variables
        else:
            as_data = bool(_IS_GUARDED(opening) or _IS_GUARDED(attribute))
        role, kind = (Role.INLINE, Kind.DATA) if as_data else (Role.EMBED, Kind.PLAIN)
        links.append(Link(*source.span(first, last), role, text, context, kind))
    return links


def _plain_variables(css: bytes) -> set[bytes]:
    """The custom properties that can hold a relative link.

    Browsers resolve such a link against the sheet that uses the property, so that has to be this one.
    """
    return set(_VARIABLE.findall(css)) - set(_GUARDED_VARIABLE.findall(css))


def _addresses(view: bytes, position: int, end: int) -> Iterator[tuple[int, int, bytes]]:
    """Each address's span, with the word that drew attention to its declaration."""
    while skipped := _NEXT_OPENING.match(view, position, end):
        opening, position = b"", end
        functions: list[bytes] = []
        awaits_import = False
        for token in _TOKEN.finditer(view, skipped.end(), end):
            kind, (first, last) = token.lastgroup, token.span()
            if kind == "end":
                position = last
                break
            if kind == "word":
                word = token[0].lower()
                awaits_import = word == b"@import"
                opening = opening or word
                if word.endswith(b"("):
                    functions.append(word)
            elif kind == "close":
                del functions[-1:]
            elif kind is None or opening == b"@namespace":
                continue
            elif kind == "url":
                address, awaits_import = token["url"].rstrip(), False
                opening = opening or b"url("
                if not _BAD_URL.search(_ESCAPE_BYTES.sub(b"", address)):
                    yield token.start("url"), token.start("url") + len(address), opening
            elif awaits_import or (functions and functions[-1] in _TAKES_STRINGS):
                awaits_import = False
                if last - first > 1 and view[last - 1] == view[first]:
                    yield first + 1, last - 1, opening


def _unescaped(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
