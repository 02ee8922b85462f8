"""Parses code with tree-sitter, and walks its concatenations."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache

import tree_sitter_javascript
import tree_sitter_php
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from mirror_gui.links.scan.records import Span

LARGEST_PARSED = 1_000_000  # bytes; a syntax tree takes some fifty times the room of its text


class Grammar(Enum):
    PHP = auto()
    JAVASCRIPT = auto()


def parse(code: bytes, grammar: Grammar) -> Node:
    return Parser(_language(grammar)).parse(code).root_node


def comments_in(root: Node, grammar: Grammar) -> list[Span]:
    return [node.byte_range for node in QueryCursor(_comments(grammar)).captures(root).get("comment", ())]


def is_joining(node: Node, operator: str) -> bool:
    """Whether a node only joins or brackets its operands."""
    if node.type == "binary_expression":
        sign = node.child_by_field_name("operator")
        return sign is not None and sign.type == operator
    return node.type == "parenthesized_expression"


def operands(node: Node, operator: str) -> Iterator[Node]:
    """The operands of a concatenation, in order. It may be thousands long, so this does not recurse."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if is_joining(node, operator):
            waiting += [child for child in reversed(node.named_children) if child.type != "comment"]
        else:
            yield node


def outermost(node: Node, is_part_of: Callable[[Node], bool], seen: set[int]) -> Node | None:
    """The whole expression round a node, or None if an earlier call has come this way."""
    while node.id not in seen:
        seen.add(node.id)
        parent = node.parent
        if parent is None or not is_part_of(parent):
            return node
        node = parent
    return None


def field_text(node: Node | None, name: str) -> bytes:
    child = node and node.child_by_field_name(name)
    return (child and child.text) or b""


@cache
def _language(grammar: Grammar) -> Language:
    is_php = grammar is Grammar.PHP
    return Language(tree_sitter_php.language_php() if is_php else tree_sitter_javascript.language())


@cache
def _comments(grammar: Grammar) -> Query:
    return Query(_language(grammar), "(comment) @comment")
