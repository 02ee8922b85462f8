"""Finds the modules that a script imports, and the addresses in its strings."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from mirror_gui.links.code import strings
from mirror_gui.links.code.references import UNKNOWN, Effect, Part, Piece, Reference, Use
from mirror_gui.links.code.syntax import field_text, is_joining, operands, outermost

# Each opens with fixed text, which the regular expression engine finds quickly.
_CANDIDATES = [
    re.compile(strings.FILE_ENDING),
    re.compile(
        rb"""/(?<=["'`]/)[\w.]|/(?:(?<=["'`]\./)|(?<=["'`]\.\./))[./]*+[\w$]|/(?<=\w/)(?:["'`]|\$\{)"""
    ),
    re.compile(rb"""=(?:(?<=href=)|(?<=src=)|(?<=action=))\\?["']"""),
]
_STRINGS = ("string", "template_string")
_LOADING_CALL = re.compile(
    rb"(?:window\.|self\.)?(?:fetch|open|Worker|SharedWorker|EventSource|Audio|Request)"
    rb"|.*\b(?:location\.(?:assign|replace)|serviceWorker\.register|sendBeacon)"
    rb"|(?:\$|jQuery|axios)\.(?:get|post|ajax|getJSON|getScript)"
)
_JQUERY_LOAD = rb"(?:\$|jQuery)\([^()]*\)\.load"
_READS = re.compile(rb"(?:window\.)?fetch|(?:\$|jQuery|axios)\.get|" + _JQUERY_LOAD)
_STARTS_WORKER = re.compile(rb"(?:window\.|self\.)?(?:Shared)?Worker|.*\bserviceWorker\.register", re.DOTALL)
_ADDRESS_PROPERTY = re.compile(rb"(?:.*\.)?location|.*\.(?:href|src|action|poster)", re.DOTALL)
_ADDRESS_ATTRIBUTE = re.compile(rb"""["'](?:href|src|action|poster)["']""")
_METHOD = re.compile(rb"""["'](?:GET|POST|HEAD|PUT)["']""", re.IGNORECASE)
_MODULE_PATH = re.compile(r"\.{0,2}/|https?:")
_MAPPED = re.compile(rb""":\s*"((?:\.{0,2}/|https?:)[^"\\]*)\"""")
_KEPT_IN = ("variable_declarator", "array", "pair", "assignment_expression", "return_statement")


def may_name_files(view: bytes, start: int, end: int) -> bool:
    """Whether a script is worth parsing."""
    return any(pattern.search(view, start, end) for pattern in _CANDIDATES)


def script_references(view: bytes, start: int, end: int, root: Node) -> Iterator[Reference]:
    """The references of the script between two offsets of a file. `root` is its own syntax tree."""
    seen: set[int] = set()
    for at in (found.start() for pattern in _CANDIDATES for found in pattern.finditer(view, start, end)):
        node = root.named_descendant_for_byte_range(at - start, at - start + 1)
        if node and node.type in (*_STRINGS, "string_fragment") and (whole := outermost(node, _joins, seen)):
            effect = _effect_on(whole)
            yield from (each._replace(effect=effect) for each in _read(whole, view, start))


def import_map_references(view: bytes, start: int, end: int) -> Iterator[Reference]:
    for found in _MAPPED.finditer(view, start, end):
        yield Reference(Use.MODULE, *found.span(1), tuple(strings.text_pieces(view, *found.span(1))))


def _effect_on(node: Node) -> Effect:
    listed = node.parent
    if listed is None or listed.type != "arguments" or listed.parent is None:
        return Effect.NONE
    function = _function_of(listed)[-200:]
    if function == b"URL":
        return _effect_on(listed.parent)
    if _STARTS_WORKER.fullmatch(function):
        return Effect.WORKER
    return Effect.READ if _READS.fullmatch(function) else Effect.NONE


def _function_of(listed: Node) -> bytes:
    return field_text(listed.parent, "function") or field_text(listed.parent, "constructor")


def _joins(parent: Node) -> bool:
    return parent.type in _STRINGS or is_joining(parent, "+")


def _read(node: Node, view: bytes, offset: int) -> Iterator[Reference]:
    pieces = [piece for operand in operands(node, "+") for piece in _operand(operand, view, offset)]
    start, end, use = node.start_byte + offset, node.end_byte + offset, _use_of(node)
    if not pieces:
        return
    if strings.holds_markup(pieces):
        yield from strings.printed_links(pieces, start, Use.ADDRESS, False)
    elif use is Use.MODULE:
        is_import = node.parent is not None and node.parent.type.endswith("_statement")
        is_package = is_import and not _MODULE_PATH.match(pieces[0].text)
        if not is_package:
            is_needed = is_import and strings.has_file_ending(pieces[-1].text)
            yield from strings.address(use, start, end, pieces, is_needed)
    elif use is Use.ADDRESS:
        yield from strings.address(use, start, end, pieces, False)
    elif strings.may_name_a_file(head := strings.without_query(pieces)):
        yield Reference(use, start, end, head)


def _operand(node: Node, view: bytes, offset: int) -> Iterator[Piece]:
    if node.type not in _STRINGS:
        yield UNKNOWN
        return
    for child in node.named_children:
        if child.type == "string_fragment":
            yield from strings.text_pieces(view, child.start_byte + offset, child.end_byte + offset)
        elif child.type == "escape_sequence":
            sign = (child.text or b"")[1:].decode(errors="replace")
            yield Piece(Part.TEXT, sign if sign in "\"'`\\/" else " ")
        else:
            yield UNKNOWN


def _use_of(node: Node) -> Use:
    parent = node.parent
    if parent is None:
        return Use.OTHER
    if (
        parent.type in ("import_statement", "export_statement")
        and parent.child_by_field_name("source") == node
    ):
        return Use.MODULE
    if parent.type == "arguments":
        return _use_as_argument(node, parent)
    if parent.type == "assignment_expression" and _ADDRESS_PROPERTY.fullmatch(field_text(parent, "left")):
        return Use.ADDRESS
    return Use.VALUE if parent.type in _KEPT_IN and parent.child_by_field_name("key") != node else Use.OTHER


def _use_as_argument(node: Node, listed: Node) -> Use:
    function = _function_of(listed)
    first, second, *_ = [*(each for each in listed.named_children if each.type != "comment"), None, None]
    if node == first:
        if function in (b"import", b"import.meta.resolve"):
            return Use.MODULE if _MODULE_PATH.match((node.text or b"")[1:].decode("latin-1")) else Use.OTHER
        if function == b"URL" and second and second.text == b"import.meta.url":
            return Use.MODULE
        if _LOADING_CALL.fullmatch(function[-200:]):
            return Use.ADDRESS
        if re.fullmatch(_JQUERY_LOAD, function) and b" " not in (node.text or b""):  # a selector may follow
            return Use.ADDRESS
    elif node == second and first:
        if function.endswith((b".setAttribute", b".attr")) and _ADDRESS_ATTRIBUTE.fullmatch(
            first.text or b""
        ):
            return Use.ADDRESS
        if function.endswith(b".open") and _METHOD.fullmatch(first.text or b""):
            return Use.ADDRESS
    return Use.MODULE if function.removeprefix(b"self.") == b"importScripts" else Use.OTHER
