"""Reads a file of a site folder whole: its markup or style sheet, and the code in it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from mirror_gui.links import charsets
from mirror_gui.links.code import javascript, strings
from mirror_gui.links.code.php import is_in_function, php_references
from mirror_gui.links.code.references import UNKNOWN, Code, Part, Piece, Reference, Use
from mirror_gui.links.code.settings import is_settings, settings_references
from mirror_gui.links.code.syntax import LARGEST_PARSED, Grammar, comments_in, parse
from mirror_gui.links.media import CSS, HTML, extension_of, has_links, is_script
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.html import scan_markup
from mirror_gui.links.scan.records import Link, Scan, Span
from mirror_gui.links.scan.scanner import encoding_of, scan
from mirror_gui.links.scan.source import Source

_PHP_START = re.compile(rb"<\?(?:php|=|\s)", re.IGNORECASE)
_WHOLE_PAGE = re.compile(rb"<html|<body", re.IGNORECASE)
_PAGE_START = re.compile(rb"<(?:!doctype|html|head|title|body)\b", re.IGNORECASE)
_PRINTED_BASE = re.compile(
    rb"""<base\s+href=\\?["']((?:https?:)?/[\w./:~-]*+(?=\\?["'][\s/>]))?""", re.IGNORECASE
)
_COMPUTED = "<?=?>"
_DATA_FILES = ("json", "webmanifest")


class Reading(NamedTuple):
    scan: Scan
    code: Code
    comments: list[Span]  # of the code that holds one of the given places
    has_php: bool = False


def may_name_files(path: str, media_type: str) -> bool:
    return (
        has_links(media_type)
        or is_script(media_type)
        or extension_of(path) in _DATA_FILES
        or is_settings(path)
    )


def read_file(path: str, data: bytes, media_type: str, places: Sequence[int] = (), base: str = "") -> Reading:
    """Finds a file's links and references. No span is in both.

    `places` are offsets, in order, that may be in comments. `base` is the <base href> that another
    part of the page holds: it comes back as a link with an empty span.
    """
    if media_type == CSS or charsets.is_wide(charsets.marked_encoding(data)):
        return Reading(scan(data, media_type), Code(), [])
    if has_links(media_type):
        return _read_page(data, media_type, places, base)
    comments: list[Span] = []
    references: list[Reference] = []
    if is_script(media_type):
        references += _script(data, 0, len(data), places, comments)
    elif extension_of(path) in _DATA_FILES:
        references += strings.quoted_paths(data, 0, len(data))
    elif is_settings(path):
        references += settings_references(data)
    return Reading(Scan(charsets.UTF8), Code(sorted(references, key=_start)), comments)


def _read_page(data: bytes, media_type: str, places: Sequence[int], base: str) -> Reading:
    encoding = encoding_of(data, media_type)
    source = Source(data, encoding, server_code=True)
    found, view = scan_markup(source, encoding, is_xml=media_type != HTML), source.view
    comments: list[Span] = []
    references: list[Reference] = []
    for script in found.scripts:
        if script.is_import_map:
            references += javascript.import_map_references(view, script.start, script.end)
        else:
            references += _script(view, script.start, script.end, places, comments)
    for _, start, end in found.handlers:
        references += _script(view, start, end, (), comments)
    for span in found.templates:
        references.append(Reference(Use.FILE, *span, (Piece(Part.TOP), strings.literal(view, *span))))
    has_php = view is not data and _PHP_START.search(data) is not None
    if has_php and len(data) > LARGEST_PARSED:
        spans = (code.span() for code in strings.SERVER_CODE.finditer(view))
        references += (each for span in spans for each in strings.quoted_paths(data, *span))
    elif has_php:
        root = parse(data, Grammar.PHP)
        references += php_references(data, root)
        references += _taken_from_markup(found, view, root)
        comments += comments_in(root, Grammar.PHP) if places else ()
        found.base = found.base or _printed_base(data, root)
    if is_inherited := bool(base and not found.base):
        found.base = Link(0, 0, Role.MENTION, base, ())
    is_fragment = media_type == HTML and bool(found.links) and not _PAGE_START.search(view)
    if not (references or found.base or is_fragment):
        return Reading(found, Code(), comments, has_php)
    base, is_page = found.base.text if found.base else "", _WHOLE_PAGE.search(view) is not None
    return Reading(
        found,
        Code(sorted(references, key=_start), base, is_page, is_inherited, is_fragment),
        comments,
        has_php,
    )


def _printed_base(data: bytes, root: Node) -> Link | None:
    for found in _PRINTED_BASE.finditer(data):
        node = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if node and node.type in ("string_content", "nowdoc_string") and not is_in_function(node):
            return Link(0, 0, Role.MENTION, found[1].decode() if found[1] else _COMPUTED, ())
    return None


def _script(
    view: bytes, start: int, end: int, places: Sequence[int], comments: list[Span]
) -> list[Reference]:
    if end - start > LARGEST_PARSED:
        return list(strings.quoted_paths(view, start, end))
    has_place = bisect_left(places, start) < bisect_left(places, end)
    if not (has_place or javascript.may_name_files(view, start, end)):
        return []
    root = parse(view[start:end].replace(b"\x01", b"_"), Grammar.JAVASCRIPT)  # server code reads as a name
    if has_place:
        comments += ((first + start, last + start) for first, last in comments_in(root, Grammar.JAVASCRIPT))
    return list(javascript.script_references(view, start, end, root))


def _taken_from_markup(found: Scan, view: bytes, root: Node) -> Iterator[Reference]:
    """Makes references of the links that PHP completes, and of those in a function, which any page calls."""
    kept: list[Link] = []
    for link in found.links:
        pieces = _pieces_of(link, view)
        is_printed = is_in_function(root.descendant_for_byte_range(link.start, link.start))
        if link.is_include or not (is_printed or UNKNOWN in strings.without_query(pieces)):
            kept.append(link)
        else:
            use = Use.PRINTED if is_printed else Use.ADDRESS
            yield from strings.address(use, link.start, link.end, pieces, False)
    found.links = kept


def _pieces_of(link: Link, view: bytes) -> list[Piece]:
    written = view[link.start : link.end]
    if b"\x01" in written or b"?" in written or written == link.text.encode():
        return list(strings.text_pieces(view, link.start, link.end))
    return [Piece(Part.TEXT, link.text)]  # escaped, or in another encoding


def _start(reference: Reference) -> int:
    return reference.start
