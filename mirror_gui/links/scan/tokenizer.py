"""Walks the tags of HTML and XML by the browser's rules, in linear time.

One match runs over all text and every tag that has no wanted attribute, so Python sees only the few that do.
Every construct may end at the end of the file, so that nothing is tried twice.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SPACE = rb"[\t\n\f\r ]"
NAME_END = rb"(?![^\t\n\f\r />=\x01])"
_GAP = rb"[\t\n\f\r /\x01]*+"  # \x01 stands for server code
_NAME = rb"[^\t\n\f\r />\x01][^\t\n\f\r />=\x01]*+"
_TAG_NAME = rb"[A-Za-z][^\t\n\f\r />\x01]*+"
_EQUALS = _SPACE + rb"*+=" + _SPACE + rb"*+"
_VALUE = rb"""(?:%b(?:"[^"]*+"?|'[^']*+'?|[^\t\n\f\r >]*+)|)""" % _EQUALS
_ATTRIBUTE = re.compile(
    rb"""%b(%b)(?:%b(?:"([^"]*+)"?|'([^']*+)'?|([^\t\n\f\r >]*+)))?""" % (_GAP, _NAME, _EQUALS)
)
_RAW_TEXT = (b"script", b"style", b"title", b"textarea", b"xmp", b"iframe", b"noembed", b"plaintext")
_END_TAGS = {name: re.compile(rb"</%b[\t\n\f\r />]" % name, re.I) for name in (*_RAW_TEXT, b"svg")}
_SCRIPT_MARKS = re.compile(rb"<!(?=--)|-->|</?script[\t\n\f\r />]", re.I)
_LONGEST_KEYWORDS = 1000  # bytes
_COMMENT_END = re.compile(rb"--!?>")


class Attribute(NamedTuple):
    start: int  # of the value; both are the end of the name when there is none
    end: int
    quoted: bool
    has_value: bool
    name_start: int


class Tag(NamedTuple):
    name: bytes  # in lower case
    start: int
    end: int
    attributes: dict[bytes, Attribute]
    content_end: int  # where the raw text of a script, style or title ends; otherwise `end`
    is_xml: bool  # in an XML file or inside <svg>


class Comment(NamedTuple):
    start: int
    end: int


class Instruction(NamedTuple):
    """<?name ...?>"""

    start: int
    end: int


def _repeat(pattern: bytes) -> bytes:
    # Before Python 3.11.5 a possessive group kept the position at which its last try failed.
    # Ending on an alternative that fails at once puts the position back.
    return rb"(?:%b|(?!))*+" % pattern


def plain_attributes(wanted: bytes, harmless: bytes = b"(?!)") -> bytes:
    """A pattern for a run of attributes of which none starts like `wanted`, unless it is `harmless`."""
    return _repeat(
        rb' (?:class|title|alt)="[^"]*+"|%b(?:(?!(?i:%b))%b%b|%b)' % (_GAP, wanted, _NAME, _VALUE, harmless)
    )


def tag_pattern(plain: bytes, shortcut: bytes = b"(?!)()") -> re.Pattern[bytes]:
    """A pattern for `walk`. `shortcut` matches a very common tag after its "<", and has one group."""
    special = rb"(?i:%b|svg)[\t\n\f\r />]" % b"|".join(_RAW_TEXT)
    any_attributes = _repeat(_GAP + _NAME + _VALUE) + _GAP
    skipped = (
        rb"</[a-z0-9]++>[^<]*+"
        rb"|<(?:(?:div|span|code|li|p|dd|dt|td|tr|ul|dl|b|i|em|wbr|br|pre)(?: class=\"[^\"]*+\")?>"
        rb"|(?!a href=|%b)%b%b%b>|/%b%b>?|(?![A-Za-z!?/]))[^<]*+"
    ) % (special, _TAG_NAME, plain, _GAP, _TAG_NAME, any_attributes)
    found = rb"<(?:%b|(%b)%b(>?)|([!?/]))" % (shortcut, _TAG_NAME, any_attributes)
    return re.compile(rb"[^<]*+%b%b" % (_repeat(skipped), found))


def walk(
    view: bytes, pattern: re.Pattern[bytes], is_xml: bool
) -> Iterator[re.Match[bytes] | Tag | Comment | Instruction]:
    """The wanted tags, raw-text elements and comments in order; a shortcut comes as its match."""
    position, match = 0, pattern.match
    foreign_until = len(view) if is_xml else 0
    while found := match(view, position):
        position = found.end()
        if found.lastindex == 1:
            yield found
        elif found.lastindex == 4:
            start = position - 2
            position = _end_of_declaration(view, start, start < foreign_until)
            if view.startswith(b"<!--", start):
                yield Comment(start, position)
            elif found[4] == b"?":
                yield Instruction(start, position)
        elif found[3]:  # browsers drop a tag that the file ends in
            name, end = found[2].lower(), position
            foreign = end <= foreign_until
            is_empty = view[end - 2 : end] == b"/>"
            if name == b"svg" and not foreign and not is_empty:
                foreign_until = _end_tag(view, name, end)
            elif name in _RAW_TEXT and not (foreign and (is_empty or name in (b"iframe", b"textarea"))):
                position = _end_of_script(view, end) if name == b"script" else _end_tag(view, name, end)
            yield Tag(
                name, found.start(2) - 1, end, attributes(view, found.end(2), end - 1), position, foreign
            )


def attributes(view: bytes, start: int, end: int) -> dict[bytes, Attribute]:
    """A tag's attributes by lower-case name; of two with one name, the first counts."""
    by_name: dict[bytes, Attribute] = {}
    while found := _ATTRIBUTE.match(view, start, end):
        start, group = found.end(), found.lastindex or 1
        span = found.span(group) if group > 1 else (start, start)
        by_name.setdefault(found[1].lower(), Attribute(*span, group in (2, 3), group > 1, found.start(1)))
    return by_name


def keyword(view: bytes, tag: Tag, name: bytes) -> bytes:
    """An attribute's value in lower case, for comparing with the fixed words of HTML."""
    found = tag.attributes.get(name)
    return (
        view[found.start : min(found.end, found.start + _LONGEST_KEYWORDS)].strip().lower() if found else b""
    )


def _end_of_declaration(view: bytes, start: int, is_xml: bool) -> int:
    if view.startswith(b"<!--", start) and not view.startswith((b">", b"->"), start + 4):
        found = _COMMENT_END.search(view, start + 4)
        return found.end() if found else len(view)
    close = b"]]>" if is_xml and view.startswith(b"<![CDATA[", start) else b">"
    end = view.find(close, start + 2)
    return len(view) if end < 0 else end + len(close)


def _end_tag(view: bytes, name: bytes, start: int) -> int:
    found = None if name == b"plaintext" else _END_TAGS[name].search(view, start)
    return found.start() if found else len(view)


def _end_of_script(view: bytes, start: int) -> int:
    """Where a script ends. Inside <!-- -->, it may write <script></script> and go on."""
    commented = nested = False
    for mark in _SCRIPT_MARKS.finditer(view, start):
        if mark[0] == b"<!":
            commented = True
        elif mark[0] == b"-->":
            commented = nested = False
        elif not mark[0].startswith(b"</"):
            nested = commented
        elif nested:
            nested = False
        else:
            return mark.start()
    return len(view)
