"""Finds the files that PHP includes and opens, and the links that it prints."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from mirror_gui.links.code import strings
from mirror_gui.links.code.references import UNKNOWN, Effect, Part, Piece, Reference, Use
from mirror_gui.links.code.syntax import field_text, is_joining, operands, outermost

# Only the expressions round these are looked at, since walking a whole tree from Python is slow.
_CANDIDATES = re.compile(
    rb"__DIR__|__FILE__|DOCUMENT_ROOT|include|require|I(?:NCLUDE|nclude)|R(?:EQUIRE|equire)|HREF=|SRC="
    rb"|(?:chdir|scandir|opendir|glob|basename)\s*\(|define\s*\(|const\s|[Ll]ocation:|url\(|%b|%b"
    rb"""|["'](?=[\w.$-]*+/)|[A-Z_](?=\s*+\.\s*+["'A-Z$])""" % (strings.FILE_ENDING, strings.MARKUP_HINT)
)
_INCLUDES = {f"{word}{once}_expression" for word in ("include", "require") for once in ("", "_once")}
_STRINGS = {"string", "encapsed_string", "heredoc", "heredoc_body", "nowdoc", "nowdoc_body"}
_FUNCTIONS = {"function_definition", "method_declaration", "anonymous_function", "arrow_function"}
_PATH_FUNCTIONS = {b"dirname", b"realpath", b"rtrim", b"getenv"}
_FILE_FUNCTIONS = frozenset(
    b"file_get_contents file_put_contents fopen readfile file file_exists is_file is_dir is_readable "
    b"is_writable filemtime filesize parse_ini_file simplexml_load_file getimagesize opendir scandir glob "
    b"realpath chdir".split()
)
_EFFECTS = {b"readfile": Effect.SHOWN, b"file_get_contents": Effect.READ}
_PRINTING = {"echo_statement", "print_intrinsic"}
_WILDCARDS = re.compile(r"[*?]+|\{.*?\}|\[.*?\]")
_ONLY_READ_IN = {
    *_INCLUDES,
    *_STRINGS,
    *("binary_expression", "parenthesized_expression", "argument", "echo_statement", "return_statement"),
    *("unary_op_expression", "conditional_expression", "sequence_expression", "expression_statement"),
}
_KEPT_IN = {"assignment_expression", "array_element_initializer", "return_statement", "const_element"}
_CONSTANTS = {
    b"__FILE__": (Piece(Part.FILE),),
    b"__DIR__": (Piece(Part.FILE), Piece(Part.UP)),
    b"DIRECTORY_SEPARATOR": (Piece(Part.TEXT, "/"),),
}
_DOCUMENT_ROOT = re.compile(rb"""(?:\$_SERVER\s*\[|getenv\s*\()\s*["']?DOCUMENT_ROOT["']?\s*[\])]""")
_PAGE_FOLDER = re.compile(
    rb"""getcwd\s*\(\s*\)|dirname\s*\(\s*\$_SERVER\s*\[\s*["'](?:PHP_SELF|SCRIPT_(?:FILE)?NAME)["']\s*\]\s*\)"""
)
_REDIRECT = re.compile(r"location:\s*", re.IGNORECASE)
_PLAIN_VALUE = re.compile(r"[\w./:-]{0,200}")
_LONGEST_NAME = 60
_DEEPEST = 20


def php_references(data: bytes, root: Node) -> list[Reference]:
    return _Reader(data, root).run()


def is_in_function(node: Node | None) -> bool:
    while node is not None and node.type not in _FUNCTIONS:
        node = node.parent
    return node is not None


class _Reader:
    def __init__(self, data: bytes, root: Node) -> None:
        self._data = data
        self._root = root
        self._seen: set[int] = set()
        self._found: dict[tuple[int, int], Reference] = {}  # by span
        self._variables: dict[bytes, Piece] = {}
        self._depth = 0
        self._folder: tuple[Piece, ...] = ()  # where chdir() has led by now
        self._is_at_home = False  # that is the file's own folder

    def run(self) -> list[Reference]:
        for candidate in _CANDIDATES.finditer(self._data):
            node = self._root.named_descendant_for_byte_range(candidate.start(), candidate.start() + 1)
            for part in _expressions_at(node) if node else ():
                if whole := outermost(part, _is_part_of, self._seen):
                    self._read(whole)
        return list(self._found.values())

    def _read(self, node: Node) -> None:
        pieces, parent = self._pieces(node), node.parent
        if node.byte_range in self._found or parent is None:
            return
        function, position = _call_round(node)
        if parent.type in _INCLUDES:
            holder = parent.parent and parent.parent.parent
            self._add_path(Reference(Use.INCLUDE, *node.byte_range, pieces, holder == self._root))
        elif name := _defined_name(node, function, position):
            self._define(node, pieces, name)
        elif function in _FILE_FUNCTIONS and position == 0:
            self._opened(node, pieces, function)
        elif function == b"basename" and position == 0 and _is_path(pieces):
            self._add(Reference(Use.OTHER, *node.byte_range, pieces, effect=Effect.NAMED))
        elif function == b"basename" and _PAGE_FOLDER.fullmatch(self._data, *node.byte_range):
            self._add(Reference(Use.OTHER, *node.byte_range, (UNKNOWN,), effect=Effect.PAGE_FOLDER_NAMED))
        elif function == b"header" and pieces and (label := _REDIRECT.match(pieces[0].text)):
            rest = strings.cut(pieces[0], label.end(), len(pieces[0].text))
            parts = [rest, *pieces[1:]] if rest.text else pieces[1:]
            self._add(*strings.address(_printing(node), *node.byte_range, parts, False))
        elif strings.holds_markup(pieces):
            use = _printing(node)
            self._add(*strings.printed_links(pieces, node.start_byte, use, use is Use.ADDRESS))
        elif _is_path(pieces) or strings.may_name_a_file(pieces := strings.without_query(pieces)):
            self._add(
                Reference(Use.VALUE if parent.type in _KEPT_IN else Use.OTHER, *node.byte_range, pieces)
            )

    def _opened(self, node: Node, pieces: tuple[Piece, ...], function: bytes) -> None:
        if function == b"glob":
            pieces = tuple(part for piece in pieces for part in strings.around(_WILDCARDS, piece))
        if all(piece.part is Part.UNKNOWN for piece in pieces):
            return
        effect = _EFFECTS.get(function, Effect.NONE)
        effect = Effect.SHOWN if effect is Effect.READ and self._is_printed(node) else effect
        reference = Reference(Use.FILE, *node.byte_range, pieces, effect=effect)
        if function == b"chdir" and not is_in_function(node):
            self._add_path(reference._replace(name=(name := f"${node.start_byte}")))
            self._folder = (Piece(Part.NAME, name), Piece(Part.TEXT, "/"))
            self._is_at_home = pieces == _CONSTANTS[b"__DIR__"]
        else:
            self._add_path(reference)

    def _is_printed(self, argument: Node) -> bool:
        """Whether what a call gives is printed at once."""
        call = argument
        while call.type != "function_call_expression" and call.parent:
            call = call.parent
        is_short_echo = self._data[max(0, call.start_byte - 9) : call.start_byte].rstrip().endswith(b"<?=")
        return is_short_echo or (call.parent is not None and call.parent.type in _PRINTING)

    def _add_path(self, reference: Reference) -> None:
        """Adds a path on the disk. After chdir(), a relative one starts from that folder."""
        first = reference.pieces[0] if reference.pieces else UNKNOWN
        if self._folder and first.part is Part.TEXT and not re.match(r"[/\\]|\w+:", first.text):
            if reference.use is Use.INCLUDE and not (self._is_at_home or first.text.startswith(".")):
                # PHP goes on to look beside this file.
                self._add(Reference(Use.OTHER, reference.start, reference.start, reference.pieces))
            reference = reference._replace(pieces=(*self._folder, *reference.pieces), is_needed=False)
        self._add(reference)

    def _add(self, *references: Reference) -> None:
        for each in references:
            self._found.setdefault((each.start, each.end), each)

    def _define(self, node: Node, pieces: tuple[Piece, ...], name: str) -> Piece:
        """Notes a value that paths may be built on, and gives the piece that stands for it."""
        is_plain = all(each.part is Part.TEXT and _PLAIN_VALUE.fullmatch(each.text) for each in pieces)
        if not (is_plain or _is_path(pieces) or strings.may_name_a_file(pieces)):
            return UNKNOWN
        self._found[node.byte_range] = Reference(Use.VALUE, *node.byte_range, pieces, name=name)
        return Piece(Part.NAME, name)

    def _pieces(self, node: Node) -> tuple[Piece, ...]:
        if self._depth > _DEEPEST:
            return (UNKNOWN,)
        self._depth += 1
        pieces = tuple(piece for operand in operands(node, ".") for piece in self._operand(operand))
        self._depth -= 1
        return pieces

    def _operand(self, node: Node) -> Iterator[Piece]:
        kind = node.type
        if kind in _STRINGS:
            yield from self._string(node)
        elif kind in ("name", "qualified_name"):
            name = (node.text or b"").rpartition(b"\\")[2]
            yield from _CONSTANTS.get(name) or [Piece(Part.NAME, name.decode(errors="replace"))]
        elif kind == "variable_name":
            yield self._variable(node.text or b"")
        elif _DOCUMENT_ROOT.fullmatch(self._data, *node.byte_range):
            yield Piece(Part.ROOT)
        elif kind == "function_call_expression" and _function_name(node) in _PATH_FUNCTIONS:
            yield from self._path_function(node)
        else:
            yield UNKNOWN

    def _string(self, node: Node) -> Iterator[Piece]:
        for child in node.named_children:
            if child.type in ("string_content", "nowdoc_string"):
                if node.type.endswith("_body") and self._data[child.start_byte - 1] in b"\r\n":
                    yield Piece(Part.TEXT, "\n")
                yield strings.literal(self._data, *child.byte_range)
            elif child.type == "escape_sequence":
                sign = (child.text or b"")[1:].decode(errors="replace")
                yield Piece(Part.TEXT, sign if sign in "\"'\\$" else " ")
            elif child.type not in ("heredoc_start", "heredoc_end"):
                yield from self._operand(child)

    def _path_function(self, call: Node) -> Iterator[Piece]:
        name, arguments = _function_name(call), _arguments(call)
        extra = (arguments[1].text or b"") if len(arguments) > 1 else b""
        inner = self._pieces(arguments[0]) if arguments else ()
        if not _is_path(inner) or (name == b"dirname" and extra and not re.fullmatch(rb"[1-9]", extra)):
            if name == b"realpath" and inner and inner[0].part is Part.TEXT:
                self._add(Reference(Use.FILE, *arguments[0].byte_range, inner))
            elif inner and (_is_path(inner) or strings.may_name_a_file(inner)):
                self._add(Reference(Use.OTHER, *arguments[0].byte_range, inner))
            yield UNKNOWN
            return
        if any(piece.part is Part.TEXT for piece in inner):  # it has a text of its own to keep right
            inner = (self._define(arguments[0], inner, f"${arguments[0].start_byte}"),)
        yield from inner
        yield from [Piece(Part.UP)] * int(extra or 1) if name == b"dirname" else [Piece(Part.TRIM)]

    def _variable(self, name: bytes) -> Piece:
        if name not in self._variables:
            self._variables[name] = UNKNOWN
            if len(name) < _LONGEST_NAME and (value := self._only_value(name)):
                self._variables[name] = self._define(
                    value, self._pieces(value), name.decode(errors="replace")
                )
        return self._variables[name]

    def _only_value(self, name: bytes) -> Node | None:
        """What a variable is set to, if one statement sets it and the rest of the file only reads it."""
        value = None
        for found in re.finditer(re.escape(name) + rb"(?![\w\x80-\xff])", self._data):
            node = self._root.named_descendant_for_byte_range(*found.span())
            if node is None or node.type != "variable_name" or (parent := node.parent) is None:
                continue
            if parent.type == "assignment_expression":
                if parent.child_by_field_name("left") != node:
                    continue
                statement = parent.parent and parent.parent.parent
                is_conditional = statement != self._root and not (
                    statement and statement.parent and statement.parent.type in _FUNCTIONS
                )
                if value or is_conditional:
                    return None
                value = parent.child_by_field_name("right")
            elif parent.type not in _ONLY_READ_IN or value is None:
                return None
        return value


def _expressions_at(node: Node) -> list[Node]:
    """The expressions, or parts of them, that a candidate points to."""
    parent = node.parent if node.type == "name" else None
    if node.type in _INCLUDES:
        return [child for child in node.named_children if child.type != "comment"]
    if node.type == "const_declaration":
        return [each.named_children[-1] for each in node.named_children if each.type == "const_element"]
    if parent and parent.type == "function_call_expression":
        name = _function_name(parent)
        if name in _FILE_FUNCTIONS or name == b"basename":
            return _arguments(parent)[:1]
        return _arguments(parent)[1:2] if name == b"define" else []
    if parent:
        return [node] if node.text in _CONSTANTS or _is_part_of(parent) else []
    return [node] if node.type in _STRINGS or node.type in ("string_content", "nowdoc_string") else []


def _is_part_of(parent: Node) -> bool:
    kind = parent.type
    if kind in _STRINGS or kind == "qualified_name" or is_joining(parent, "."):
        return True
    if kind == "subscript_expression":
        return _DOCUMENT_ROOT.fullmatch(parent.text or b"") is not None
    call: Node | None = parent
    while call is not None and call.type in ("argument", "arguments"):
        call = call.parent
    return (
        call is not None
        and call.type == "function_call_expression"
        and _function_name(call) in _PATH_FUNCTIONS
    )


def _is_path(pieces: tuple[Piece, ...]) -> bool:
    """Whether an expression starts from a folder, or from a name that may stand for one."""
    if not pieces or pieces[0].part not in (Part.FILE, Part.ROOT, Part.NAME):
        return False
    return not any(re.search(r"[<>\n]|^ ", each.text) for each in pieces)


def _printing(node: Node) -> Use:
    return Use.PRINTED if is_in_function(node) else Use.ADDRESS


def _function_name(call: Node) -> bytes:
    return field_text(call, "function").lstrip(b"\\").lower()


def _arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    arguments = listed.named_children if listed else []
    return [each.named_children[-1] for each in arguments if each.type == "argument" and each.named_children]


def _call_round(node: Node) -> tuple[bytes, int]:
    """The function that is given this expression, and as which argument."""
    argument = node.parent
    call = argument.parent.parent if argument and argument.type == "argument" and argument.parent else None
    if call is None or call.type != "function_call_expression" or node not in (arguments := _arguments(call)):
        return b"", 0
    return _function_name(call), arguments.index(node)


def _defined_name(node: Node, function: bytes, position: int) -> str:
    """The constant that this expression is the value of. Those of a class are left out."""
    parent = node.parent
    holder = parent and parent.parent and parent.parent.parent
    name = b""
    if holder and function == b"define" and position == 1:
        name = (_arguments(holder)[0].text or b"")[1:-1]
    elif parent and holder and parent.type == "const_element" and holder.type != "declaration_list":
        name = parent.named_children[0].text or b""
    return name.decode() if re.fullmatch(rb"\w+", name) else ""
