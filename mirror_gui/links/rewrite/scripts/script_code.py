"""Tells a script's code from its strings, comments and regular expressions, without parsing it."""

import re

FILLER = b"\x00"  # stands for each byte inside a string or regular expression

_OPENING = re.compile(rb"""["'`/]|<!--""")
_OPENING_OR_BRACE = re.compile(rb"""["'`/{}]""")
_STRINGS = {
    ord('"'): re.compile(rb'[^"\\\n]*(?:\\(?:\r\n|.)[^"\\\n]*)*', re.S),
    ord("'"): re.compile(rb"[^'\\\n]*(?:\\(?:\r\n|.)[^'\\\n]*)*", re.S),
}
_TEMPLATE_TEXT = re.compile(rb"[^`\\$]*(?:(?:\\.|\$(?!\{))[^`\\$]*)*", re.S)
_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_PATTERN = re.compile(rb"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*")
_BEFORE_AN_OPERAND = re.compile(
    rb"(?:(?<![\w$.])(?:return|typeof|case|in|of|do|else|void|delete|throw|yield|await|instanceof|default)"
    rb"|[(,=:\[!&|?{};*%<>~^/]|(?<!\+)\+|(?<!-)-)\Z"
)
_CONDITION = re.compile(rb"(?<![\w$.])(?:if|while|for)\s*\Z")
_BRACKETS = re.compile(rb"[()]")
_SIMPLE_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|(.))", re.S)
_REACH = 2000  # bytes within which a bracket's partner is looked for


def code_of(script: bytes) -> bytes:
    """Blanks a script in place: comments become spaces, and what stands between quotes FILLER."""
    code = bytearray(script)
    braces: list[int] = []  # for each ${ that is open, the braces that are open inside it
    position = 0
    while found := (_OPENING_OR_BRACE if braces else _OPENING).search(script, position):
        start, position = found.span()
        mark = found[0]
        if mark in b"\"'":
            position = _fill(code, _STRINGS[mark[0]], script, position) + 1
        elif mark == b"`" or (mark == b"}" and not braces[-1]):
            if mark == b"}":
                braces.pop()
            position = _fill(code, _TEMPLATE_TEXT, script, position) + 1
            if script.startswith(b"${", position - 1):
                braces.append(0)
                position += 1
        elif mark in b"{}":
            braces[-1] += 1 if mark == b"{" else -1
        elif mark == b"<!--" or script.startswith(b"/", position):
            position = _fill(code, _REST_OF_LINE, script, start, b" ")
        elif script.startswith(b"*", position):
            end = script.find(b"*/", position + 1)
            position = len(script) if end < 0 else end + 2
            code[start:position] = b" " * (position - start)
        elif _expects_operand(code, start):
            position = _fill(code, _PATTERN, script, position) + 1
    return bytes(code)


def closing_bracket(code: bytes, opening: int) -> int | None:
    depth = 0
    for bracket in _BRACKETS.finditer(code, opening, opening + _REACH):
        depth += 1 if bracket[0] == b"(" else -1
        if not depth:
            return bracket.start()
    return None


def string_value(written: str) -> str:
    """What the text between a string's quotes stands for."""

    def meaning(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2] or escape[3]
        return chr(int(digits, 16)) if digits else _SIMPLE_ESCAPES.get(escape[4], escape[4])

    if "\\" not in written:
        return written
    return _ESCAPE.sub(meaning, written).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _fill(
    code: bytearray, pattern: re.Pattern[bytes], script: bytes, start: int, byte: bytes = FILLER
) -> int:
    found = pattern.match(script, start)
    end = found.end() if found else start
    code[start:end] = byte * (end - start)
    return end


def _expects_operand(code: bytearray, slash: int) -> bool:
    """Whether a slash here opens a regular expression, and does not divide."""
    end = slash
    while end and code[end - 1] in b" \t\r\n":
        end -= 1
    if not end or code[end - 1] != ord(")"):
        return not end or _BEFORE_AN_OPERAND.search(code, max(0, end - 10), end) is not None
    depth = 0
    for position in range(end - 1, max(-1, end - 200), -1):
        depth += (code[position] == ord(")")) - (code[position] == ord("("))
        if not depth:
            return _CONDITION.search(code, max(0, position - 10), position) is not None
    return False
