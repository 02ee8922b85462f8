"""Parses JavaScript, to find what the runtime must stand in for and which files the code plainly names.

A search finds the few places that may matter, and the syntax tree says what each of them is.
"""

import json
import re
from collections import defaultdict
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from mirror_gui.links.scan.records import Span

LIVE = "__live"  # the runtime's one global name

_PICTURE_ENDING = re.compile(rb"""\.(?:png|jpe?g|gif|webp|avif|svg)["']""")
_CANDIDATES = [  # each opens with fixed text, which the regular expression engine finds quickly
    re.compile(rb"""location(?<![\w$"'-]location)(?![\w$(-])"""),
    re.compile(rb"""location(?<=\[["']location)"""),
    *(re.compile(rb"%b(?<![\w$\"']%b)\b" % (word, word)) for word in (b"import", b"export", b"fetch")),
    re.compile(rb"importScripts\(|Worker\("),
    re.compile(rb"""open\(\s*+["'](?i:get)["']"""),
    _PICTURE_ENDING,
]
# Where a name is read, by the parent's type and its field. Anywhere else it is declared or assigned to.
_READ_IN = {
    "member_expression": "object",
    "subscript_expression": "object",
    "variable_declarator": "value",
    "assignment_expression": "right",
    "augmented_assignment_expression": "right",
    "assignment_pattern": "right",
    "object_assignment_pattern": "right",
    "pair": "value",
    "field_definition": "value",
    "for_in_statement": "right",
    "export_statement": "value",
    "arrow_function": "body",
}
_READ_ANYWHERE_IN = {
    "arguments",
    "array",
    "binary_expression",
    "ternary_expression",
    "return_statement",
    "spread_element",
    "template_substitution",
    "parenthesized_expression",
    "sequence_expression",
    "await_expression",
    "yield_expression",
}
# What a pattern takes apart, by its parent's type.
_UNPACKED_IN = {
    "variable_declarator": "value",
    "assignment_expression": "right",
    "assignment_pattern": "right",
}
_ASSIGNING = ("assignment_expression", "augmented_assignment_expression", "update_expression")
_CHAINS = ("member_expression", "subscript_expression", "call_expression")
_WINDOW_FETCH = (b"fetch", b"window.fetch", b"self.fetch", b"globalThis.fetch")
_OTHER_METHOD = re.compile(rb"""\bmethod\b(?!["']?\s*+:\s*+["'`]get["'`])""", re.I)
_WORD_CHARACTER = re.compile(rb"[\w$]")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.S)
_WIDE_SPACE = re.compile(rb"^(?:\xef\xbb\xbf|\xff)|\xc2\xa0")  # a byte order mark, or a no-break space
_AS_ASCII = bytes(range(128)) + b"_" * 128


class Use(Enum):
    """How code names a file, which decides what the address is relative to."""

    IMPORT = auto()  # a statement
    LATE_IMPORT = auto()
    BESIDE = auto()  # relative to the script
    FETCH = auto()  # relative to the page
    PICTURE = auto()  # a string that is nothing but a picture's address


class Reference(NamedTuple):
    use: Use
    span: Span  # of the string, with its quotes


class Parsed(NamedTuple):
    """Offsets are in the code that was parsed."""

    insertions: tuple[tuple[int, str], ...] = ()  # these make `location` go through the runtime
    late_imports: tuple[Span, ...] = ()  # the keyword of each import()
    metas: tuple[Span, ...] = ()  # each import.meta
    references: tuple[Reference, ...] = ()
    first_statement: int = 0  # after any "use strict"


@lru_cache(maxsize=64)  # by the code's hash: many pages repeat one inline script
def parse(code: bytes) -> Parsed:
    places = sorted({found.start() for pattern in _CANDIDATES for found in pattern.finditer(code)})
    if not places:
        return Parsed()
    # The code may be in any encoding, and only its ASCII is syntax.
    plain = _WIDE_SPACE.sub(lambda found: b" " * len(found[0]), code).translate(_AS_ASCII)
    root, reader = Parser(_language()).parse(plain).root_node, _Reader(plain)
    for place in places:
        if (node := root.descendant_for_byte_range(place, place + 1)) and (parent := node.parent):
            reader.read(node, parent)
    return reader.result(next((each.start_byte for each in root.children if not _is_prologue(each)), 0))


def string_value(written: str) -> str:
    """What a string literal stands for."""

    def meaning(escape: re.Match[str]) -> str:
        return escape[3] or chr(int(escape[1] or escape[2], 16))

    return _ESCAPE.sub(meaning, written[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def literal(value: object) -> str:
    """A value as JavaScript that is plain ASCII, and safe inside any <script>."""
    text = json.dumps(value, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


class _Reader:
    def __init__(self, code: bytes) -> None:
        self._code = code
        self._wraps: list[tuple[int, int, str, str]] = []  # a span, with the text before and after it
        self._late_imports: list[Span] = []
        self._metas: list[Span] = []
        self._references: dict[Span, Use] = {}

    def read(self, node: Node, parent: Node) -> None:
        word = node.text if node.end_byte - node.start_byte < 20 else b""
        if word == b"location":
            self._location(node, parent)
        elif node.type in ("import", "export"):
            self._module_keyword(node, parent)
        elif node.type == "string_fragment":
            is_a_piece = parent.parent and parent.parent.type == "binary_expression"
            if _PICTURE_ENDING.search(self._code, node.start_byte, parent.end_byte) and not is_a_piece:
                self._refer(Use.PICTURE, parent)
        elif node.type in ("identifier", "property_identifier"):
            self._call(word, node if node.type == "identifier" else parent)

    def result(self, first_statement: int) -> Parsed:
        before, after = defaultdict[int, str](str), defaultdict[int, str](str)
        for start, end, opening, closing in sorted(self._wraps, key=lambda wrap: -wrap[1]):
            joins_a_keyword = start and not before[start] and _WORD_CHARACTER.match(self._code, start - 1)
            before[start] += ("/**/" if joins_a_keyword else "") + opening
            after[end] = closing + after[end]
        insertions = tuple((place, after[place] + before[place]) for place in sorted({*before, *after}))
        references = tuple(Reference(use, span) for span, use in sorted(self._references.items()))
        return Parsed(insertions, tuple(self._late_imports), tuple(self._metas), references, first_statement)

    def _location(self, node: Node, parent: Node) -> None:
        """Wraps the location or its owner. The wrapper gives any other value back, so scope is no matter."""
        if node.type == "identifier":
            if parent.type == "assignment_expression" and node == parent.child_by_field_name("left"):
                self._wrap(parent.child_by_field_name("right"), f"{LIVE}.to(location,")
            elif _is_read(node, parent):
                self._wrap(node)
        elif node.type == "shorthand_property_identifier":
            self._wrap(node, f"location:{LIVE}(")
        elif parent.type == "member_expression":
            self._wrap_owner(parent)
        elif parent.type == "string" and parent.parent and parent.parent.type == "subscript_expression":
            self._wrap_owner(parent.parent)
        elif parent.type in ("object_pattern", "pair_pattern", "object_assignment_pattern") and (
            node == parent.children[0] or parent.type == "object_pattern"
        ):
            pattern = parent if parent.type == "object_pattern" else parent.parent
            if pattern and (holder := pattern.parent) and (field := _UNPACKED_IN.get(holder.type)):
                self._wrap(holder.child_by_field_name(field))

    def _wrap_owner(self, access: Node) -> None:
        owner = access.child_by_field_name("object")
        if owner and owner.type != "super":
            # The call would end an optional chain, so it is taken up again.
            resumes = _is_optional(owner) and not access.child_by_field_name("optional_chain")
            self._wrap(owner, closing=")" + ("?" if access.type == "member_expression" else "?.") * resumes)

    def _wrap(self, node: Node | None, opening: str = f"{LIVE}(", closing: str = ")") -> None:
        if node and not _is_constructed(node):
            self._wraps.append((node.start_byte, node.end_byte, opening, closing))

    def _module_keyword(self, keyword: Node, parent: Node) -> None:
        parent = parent.parent or parent if parent.type == "import" else parent
        if parent.type in ("import_statement", "export_statement"):
            self._refer(Use.IMPORT, parent.child_by_field_name("source"))
        elif parent.type == "call_expression":
            self._late_imports.append(keyword.byte_range)
            self._refer(Use.LATE_IMPORT, *_arguments(parent)[:1])
        elif parent.type == "meta_property":
            self._metas.append(parent.byte_range)
            url = parent.parent
            call = url and url.parent and url.parent.parent
            if url and call and _text(call.child_by_field_name("constructor")) == b"URL":
                self._refer(Use.BESIDE, *_arguments(call)[:1])

    def _call(self, name: bytes | None, callee: Node) -> None:
        given = _arguments(callee.parent) if callee.parent else []
        if name == b"importScripts":
            for each in given:
                self._refer(Use.BESIDE, each)
        elif name == b"open":
            self._refer(Use.FETCH, *given[1:2])
        elif name == b"Worker" or (
            callee.text in _WINDOW_FETCH and all(map(_are_options_of_a_get, given[1:]))
        ):
            self._refer(Use.FETCH, *given[:1])

    def _refer(self, use: Use, node: Node | None = None) -> None:
        is_plain_template = node and node.type == "template_string" and b"${" not in _text(node)
        if node and (node.type == "string" or is_plain_template):
            self._references.setdefault(node.byte_range, use)


def _text(node: Node | None) -> bytes:
    return (node and node.text) or b""


def _arguments(call: Node) -> list[Node]:
    given = call.child_by_field_name("arguments")
    return [each for each in given.named_children if each.type != "comment"] if given else []


def _are_options_of_a_get(node: Node) -> bool:
    return node.type == "object" and not _OTHER_METHOD.search(_text(node))


def _is_read(node: Node, parent: Node) -> bool:
    if parent.type == "parenthesized_expression" and (outer := parent.parent):
        is_assigned = outer.type in _ASSIGNING and parent == outer.named_children[0]
        return not is_assigned and (outer.type != parent.type or _is_read(parent, outer))
    field = _READ_IN.get(parent.type)
    return parent.type in _READ_ANYWHERE_IN or (
        field is not None and node == parent.child_by_field_name(field)
    )


def _is_optional(node: Node | None) -> bool:
    while node and node.type in _CHAINS:
        if any(child.type in ("optional_chain", "?.") for child in node.children):
            return True
        node = node.children[0]
    return False


def _is_constructed(node: Node) -> bool:
    """Whether it begins the name after `new`, where a call would take the arguments."""
    while (parent := node.parent) and parent.type in _CHAINS[:2] and parent.children[0] == node:
        node = parent
    return bool(parent and node == parent.child_by_field_name("constructor"))


def _is_prologue(node: Node) -> bool:
    is_directive = node.type == "expression_statement" and node.children[0].type == "string"
    return is_directive or node.type in ("comment", "html_comment", "hash_bang_line")
