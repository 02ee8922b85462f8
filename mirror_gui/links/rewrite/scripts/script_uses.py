"""Finds what a script imports and fetches. Only code that plainly does so counts, never a mere string."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from mirror_gui.links.addresses import is_stamp
from mirror_gui.links.rewrite.scripts.script_code import closing_bracket, code_of, string_value
from mirror_gui.links.scan.source import Source


class Way(StrEnum):
    IMPORT = "import"  # the specifier of an import or export statement
    LATE_IMPORT = "late-import"  # the keyword of import(); no text unless its argument is known
    META = "meta"  # import.meta
    ASSET = "asset"  # the string in new URL("…", import.meta.url)
    STYLE = "style"  # a sheet that Vite loads with a late import; it lies beside the script
    FETCH = "fetch"
    BLOCKING_FETCH = "blocking-fetch"  # a synchronous request, which cannot wait for a file to load


class Use(NamedTuple):
    start: int  # offsets in the source's view
    end: int
    way: Way
    text: str = ""


_WORDS = (b"import", b"export", b"fetch", b".open", b"$.", b"jQuery.", b"axios", b"d3.", b".load(")
_STRING = rb"""(?:"\0*+"|'\0*+'|`\0*+`)"""
_NAME = rb"[A-Za-z_$][\w$]*+"
# Each pattern opens with fixed text, which the regular expression engine finds quickly.
_IMPORT = re.compile(rb"import(?<![\w$#]import)(?<![^.]\.import)(?![\w$])\s*+(?:(\()|(\.\s*+meta\b)|)")
_EXPORT = re.compile(rb"export(?<![\w$.#]export)\s*+(?=[{*])")
_FROM = re.compile(rb"(?:[\w$\s,*\x80-\xff]{0,200}?(?:\{[^{}();]*+\}\s*+)?from\s*+)?(%b)" % _STRING)
_ASSET = re.compile(rb"new\s++URL\(\s*+(%b)\s*+,\s*+import\.meta\.url\s*+,?\s*+\)" % _STRING)
_VITE_FILES = re.compile(rb"__vite__mapDeps\s*+=[^\[;]{0,100}\[([^\]]*+)")
_CALLS = [
    re.compile(pattern + rb"\s*+\(\s*+")
    for pattern in (
        rb"fetch(?:(?<![\w$.#]fetch)|(?<=window\.fetch)|(?<=self\.fetch)|(?<=globalThis\.fetch))",
        rb"\$\.(?:getJSON|get|ajax)",
        rb"jQuery\.(?:getJSON|get|ajax)",
        rb"\$\(%b\)\.load" % _STRING,
        rb"axios(?:\.get)?",
        rb"d3\.(?:json|csv|tsv|text|xml)",
    )
]
_OPEN = re.compile(rb"""\.open\(\s*+(["'`]\0{3}["'`])\s*+,\s*+""")
_WRAPPED = re.compile(rb"new\s++(?:Request|URL)\(\s*+|\{[^{}]{0,200}?\burl\s*+:\s*+")
_OTHER_BASE = re.compile(rb"\s*+,(?!\s*+(?:(?:window\.|document\.)?location\b|document\.baseURI))")
_METHOD = re.compile(rb"""\b(?:method|type)["']?\s*+:(?!\s*+["'`]get["'`])""", re.I)
_BLOCKING = re.compile(rb"(?:,|\basync\s*+:)\s*+(?:false|!1)\b")
_TERM = re.compile(rb"(%b)|(`)|(?:window\.)?location\.origin|(%b)" % (_STRING, _NAME))
_TEMPLATE_PART = re.compile(rb"(\0++)|\$\{\s*+(%b)\s*+\}" % _NAME)
_PLUS = re.compile(rb"\s*+\+\s*+")
_END_OF_VALUE = re.compile(rb"\s*+(?:[,;)}]|\Z)|[ \t]*+[\r\n]\s*+(?![.?+\[(|&])")
_ASSIGNMENT = re.compile(rb"(?<![\w$.])(%b)\s*+(\+?)=(?![=>])\s*+" % _NAME)
_FUNCTION = re.compile(
    rb"function\s++(%b)\s*+\(\s*+(%b)|(?<![\w$.])(%b)\s*+=\s*+(?:async\b\s*+)?"
    rb"(?:function\s*+\(|\(?(?=[\w$\s,]*+\)?\s*+=>))\s*+(%b)" % (_NAME, _NAME, _NAME, _NAME)
)
_SHORTEST_NAME = 3  # a minifier gives shorter ones to many things at once
_DEEPEST = 4  # constants that are made of constants
_MOST_WRAPPERS = 20
_LONGEST_ADDRESS = 2000


def uses_in(source: Source, start: int, end: int) -> list[Use]:
    """A script's imports and fetches, in order. Those that have a length never overlap."""
    script = source.view[start:end]
    if not any(word in script for word in _WORDS):
        return []
    reader = _Reader(source, start, script)
    uses = sorted({*reader.imports(), *reader.fetches()})
    return [use._replace(start=use.start + start, end=use.end + start) for use in uses]


class _Reader:
    def __init__(self, source: Source, offset: int, script: bytes) -> None:
        self._source, self._offset, self._script = source, offset, script
        self._code = code_of(script)

    def imports(self) -> Iterator[Use]:
        code = self._code
        for found in (*_IMPORT.finditer(code), *_EXPORT.finditer(code)):
            if found.lastindex == 1:
                close = closing_bracket(code, found.start(1))
                if close and not code[close + 1 : close + 40].lstrip(b" \t").startswith(b"{"):  # a method
                    text = self._value(found.end()) or ""
                    yield Use(found.start(), found.start() + len(b"import"), Way.LATE_IMPORT, text)
            elif found.lastindex == 2:
                yield Use(*found.span(), Way.META)
            elif statement := _FROM.match(code, found.end()):
                yield Use(*statement.span(1), Way.IMPORT, self._string(*statement.span(1)))
        for found in _ASSET.finditer(code):
            yield Use(*found.span(1), Way.ASSET, self._string(*found.span(1)))
        if listed := _VITE_FILES.search(code):
            for found in re.compile(_STRING).finditer(code, *listed.span(1)):
                if (name := self._string(*found.span())).endswith(".css"):
                    yield Use(found.start(), found.start(), Way.STYLE, name.rpartition("/")[2])

    def fetches(self) -> Iterator[Use]:
        code = self._code
        calls = [(code.rindex(b"(", *f.span()), f.end()) for call in _CALLS for f in call.finditer(code)]
        calls += [
            (found.start() + len(b".open"), found.end())
            for found in _OPEN.finditer(code)
            if self._string(*found.span(1)).upper() == "GET"
        ]
        wrappers: dict[bytes, Way] = {}
        for opening, argument in calls:
            close = closing_bracket(code, opening) or argument
            if _METHOD.search(self._script, argument, close):
                continue
            way = Way.BLOCKING_FETCH if _BLOCKING.search(code, argument, close) else Way.FETCH
            if name := self._wrapper_at(argument):
                wrappers[name] = way
            elif address := self._address(argument):
                yield Use(argument, argument, way, address)
        for name, way in list(wrappers.items())[:_MOST_WRAPPERS]:
            for call in re.finditer(rb"(?<![\w$.])%b\(\s*+" % re.escape(name), code):
                if address := self._address(call.end()):
                    yield Use(call.end(), call.end(), way, address)

    def _wrapper_at(self, argument: int) -> bytes:
        """The name of the function around this call, if all it fetches is its own first parameter."""
        term = _TERM.match(self._code, argument)
        if not (term and term[3] and _END_OF_VALUE.match(self._code, term.end())):
            return b""
        for found in reversed(list(_FUNCTION.finditer(self._code, max(0, argument - 500), argument))):
            name, parameter = found[1] or found[3], found[2] or found[4]
            between = self._code[found.end() : argument]
            if parameter == term[3] and len(name) >= _SHORTEST_NAME:
                is_inside = between.count(b"{") > between.count(b"}") or not re.search(rb"[;}]", between)
                return name if is_inside else b""
        return b""

    def _address(self, position: int) -> str | None:
        wrapped = _WRAPPED.match(self._code, position)
        if wrapped and b"URL(" in wrapped[0]:
            term = _TERM.match(self._code, wrapped.end())
            if not term or _OTHER_BASE.match(self._code, term.end()):
                return None
        return self._value(wrapped.end() if wrapped else position)

    def _value(self, position: int, depth: int = 0) -> str | None:
        """The text of an expression made of strings and constants. A cache stamp at its end is left off."""
        text, code = "", self._code
        while code[position : position + 1].isspace():
            position += 1
        while (term := _TERM.match(code, position)) and len(text) < _LONGEST_ADDRESS:
            position, piece = term.end(), self._string(*term.span(1)) if term[1] else None
            if term[2]:
                while part := _TEMPLATE_PART.match(code, position):
                    inner = self._text(*part.span()) if part[1] else self._constant(part[2], depth)
                    if inner is None:
                        break
                    text, position = text + inner, part.end()
                position, piece = position + 1, "" if code.startswith(b"`", position) else None
            elif not term[1]:
                piece = self._constant(term[3], depth) if term[3] else ""
            if piece is None:
                break
            text += piece
            if not (plus := _PLUS.match(code, position)):
                return text if _END_OF_VALUE.match(code, position) else None
            position = plus.end()
        address, mark, query = text.partition("?")
        is_stamped = mark and "&" not in query and (not query or (query.endswith("=") and is_stamp(query)))
        return address if is_stamped and not depth else None

    def _constant(self, name: bytes, depth: int) -> str | None:
        position = self._constants.get(name) if len(name) >= _SHORTEST_NAME or self._is_small else None
        return self._value(position, depth + 1) if position and depth < _DEEPEST else None

    @property
    def _is_small(self) -> bool:
        return len(self._code) < 5000

    @cached_property
    def _constants(self) -> dict[bytes, int | None]:
        """Where the value begins, for each name that is given one only once."""
        places: dict[bytes, int | None] = {}
        for found in _ASSIGNMENT.finditer(self._code):
            places[found[1]] = None if found[2] or found[1] in places else found.end()
        return places

    def _string(self, start: int, end: int) -> str:
        return self._text(start + 1, end - 1)

    def _text(self, start: int, end: int) -> str:
        return string_value(self._source.text(start + self._offset, end + self._offset))
