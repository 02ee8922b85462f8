"""Finds the links in HTML, XHTML and SVG, and the few other things that a copy has to edit."""

import re
from html import unescape

from mirror_gui.links.roles import Role
from mirror_gui.links.scan import attributes as rules
from mirror_gui.links.scan.css import css_links
from mirror_gui.links.scan.records import InlineScript, Kind, Link, Scan, Span, Syntax
from mirror_gui.links.scan.source import Escaped, Source, unescape_attribute
from mirror_gui.links.scan.tokenizer import (
    Attribute,
    Comment,
    Instruction,
    Tag,
    attributes,
    keyword,
    plain_attributes,
    tag_pattern,
    walk,
)

_DEEPEST_SRCDOC = 4
_PADDING = b" \t\n\r\f"
_PLAIN = plain_attributes(rules.WANTED, rules.HARMLESS)
# Nearly all links are an <a> whose address has nothing to decode or trim.
_TAGS = tag_pattern(_PLAIN, rb'a(?= )%b href="([!#-%%\x27-~]++)"%b>' % (_PLAIN, _PLAIN))
_CANDIDATE = re.compile(rb"[\s,]*+(\S++)")
_DESCRIPTORS = re.compile(rb"(?:[^,(]++|\([^)]*+\)?|(?!))*+")
_REFRESH = re.compile(
    rb"""\s*+[\d.]++(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(?:"([^"]*+)|'([^']*+)|(.++))""", re.I | re.S
)
_CONTENT_CHARSET = re.compile(rb"""charset\s*+=\s*+["']?([^\s;"']*+)""", re.I)
_INCLUDE = re.compile(rb"""<!--\s*+#include\s++(virtual|file)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.I)
_TEMPLATE = re.compile(
    rb'<!--\s*+(?:InstanceBegin\s++template=|#Begin(?:Template|LibraryItem)\s++)"(/[^"]++)"'
)
_SHARED_ADDRESS = re.compile(rb"og:(?:url|(?:image|video|audio)(?::url|:secure_url)?)")


def scan_markup(source: Source, encoding: str, is_xml: bool) -> Scan:
    return _MarkupScanner(source, Scan(encoding), is_xml).run()


def charset_label(view: bytes, tag: Tag) -> Span | None:
    """Where a <meta> names the page's encoding."""
    if (charset := tag.attributes.get(b"charset")) and charset.has_value:
        return charset.start, charset.end
    content = tag.attributes.get(b"content")
    if content and keyword(view, tag, b"http-equiv") == b"content-type":
        found = _CONTENT_CHARSET.search(view, content.start, content.end)
        return found.span(1) if found else None
    return None


class _MarkupScanner:
    def __init__(self, source: Source, scan: Scan, is_xml: bool):
        self._source = source
        self._view = source.view
        self._scan = scan
        self._is_xml = is_xml
        self._nofollow = False
        self._player_seals: list[Span] = []

    def run(self) -> Scan:
        source, links = self._source, self._scan.links
        append, new, is_direct = links.append, tuple.__new__, source.is_direct
        navigate, context, plain = Role.NAVIGATE, (Syntax.QUOTED, *source.context), Kind.PLAIN
        for token in walk(self._view, _TAGS, self._is_xml):
            if isinstance(token, re.Match):
                start, end = token.span(1) if is_direct else source.span(*token.span(1))
                append(new(Link, (start, end, navigate, token[1].decode(), context, plain)))
            elif isinstance(token, Tag):
                self._tag(token)
            elif isinstance(token, Comment):
                self._include(token)
            else:
                self._instruction(token)
        if self._nofollow:
            links[:] = [link._replace(role=Role.NOFOLLOW) if _is_followed(link) else link for link in links]
        return self._scan

    def _tag(self, tag: Tag) -> None:
        scan, first = self._scan, len(self._scan.links)
        for name, attribute in tag.attributes.items():
            if attribute.has_value:
                self._attribute(tag, name, attribute)
        if tag.name in (b"video", b"audio"):
            self._player_seals = self._seals(tag)
        if len(scan.links) > first:
            is_played = tag.name in (b"source", b"track") and b"src" in tag.attributes
            if seals := self._player_seals if is_played else self._seals(tag):
                scan.seals.update((link.start, seals) for link in scan.links[first:])
            if tag.name == b"script" or b"stylesheet" in keyword(self._view, tag, b"rel"):
                scan.loads_text = True
        if tag.name == b"style":
            self._style(tag)
        elif tag.name == b"script" and b"src" not in tag.attributes:
            self._script(tag)
        elif tag.name == b"meta":
            self._meta(tag)
        elif tag.name == b"base" and (href := tag.attributes.get(b"href")):
            scan.base = scan.base or self._link(href, rules.MENTION)
            scan.obstacles.append(self._whole(href))
        elif tag.name == b"title" and not scan.title and tag.is_xml == self._is_xml:
            scan.title = " ".join(unescape(self._source.text(tag.end, tag.content_end)[:2000]).split())

    def _attribute(self, tag: Tag, name: bytes, attribute: Attribute) -> None:
        links = self._scan.links
        if purpose := rules.purpose_of(self._view, tag, name):
            links.append(self._link(attribute, purpose))
        elif name in rules.CSS_ATTRIBUTES:
            self._inline_css(attribute, name)
        elif name in (b"srcset", b"imagesrcset"):
            links += self._srcset(attribute)
        elif name == b"srcdoc" and tag.name == b"iframe":
            self._srcdoc(attribute)
        elif name.startswith(b"on"):
            self._scan.handlers.append((name, attribute.start, attribute.end))
        elif name.startswith(b"data-") and rules.is_lazy(name):
            if b"url(" in self._view[attribute.start : attribute.end]:
                self._inline_css(attribute)
            elif b"srcset" in name or name.endswith((b"-set", b"bgset")):
                links += [link for link in self._srcset(attribute) if re.search(r"[./?]", link.text)]
            else:
                link = self._link(attribute, rules.EMBED)
                if purpose := rules.lazy_purpose(tag, name, link.text):
                    links.append(self._link(attribute, purpose))

    def _link(self, attribute: Attribute, purpose: rules.Purpose) -> Link:
        start, end = _trimmed(self._view, attribute.start, attribute.end)
        text = unescape_attribute(self._source.text(start, end)).strip(" \t\n\r\f")
        context = (_syntax(attribute), *self._source.context)
        return Link(*self._source.span(start, end), purpose[0], text, context, purpose[1])

    def _value(self, attribute: Attribute) -> Source:
        return Escaped(self._source, attribute.start, attribute.end, _syntax(attribute))

    def _inline_css(self, attribute: Attribute, name: bytes = b"") -> None:
        value = self._value(attribute)
        self._scan.links += css_links(value, 0, len(value.view), name)

    def _style(self, tag: Tag) -> None:
        if tag.is_xml and self._view.find(b"<![CDATA[", tag.end, tag.content_end) < 0:
            self._inline_css(Attribute(tag.end, tag.content_end, True, True, tag.end))
        else:
            self._scan.links += css_links(self._source, tag.end, tag.content_end)

    def _script(self, tag: Tag) -> None:
        kind, written = keyword(self._view, tag, b"type"), tag.attributes.get(b"type")
        if kind in (b"", b"module", b"importmap") or kind.endswith((b"javascript", b"ecmascript")):
            span = (written.start, written.end) if written else (tag.end, tag.end)
            self._scan.scripts.append(InlineScript(tag.end, tag.content_end, kind == b"importmap", span))

    def _srcset(self, attribute: Attribute) -> list[Link]:
        value, position, links = self._value(attribute), 0, []
        while candidate := _CANDIDATE.match(value.view, position):
            start, position = candidate.span(1)
            end = start + len(candidate[1].rstrip(b","))
            if end == position and (descriptors := _DESCRIPTORS.match(value.view, position)):
                position = descriptors.end()
            links.append(_part_of(value, start, end, Role.EMBED, Syntax.SRCSET))
        return links

    def _srcdoc(self, attribute: Attribute) -> None:
        if len(self._source.context) >= _DEEPEST_SRCDOC:
            return
        inner = scan_markup(self._value(attribute), self._scan.encoding, is_xml=False)
        if inner.base is None:  # with a base of its own, its links do not depend on where the page is
            self._scan.links += inner.links
            self._scan.seals |= inner.seals
            self._scan.obstacles += inner.obstacles

    def _meta(self, tag: Tag) -> None:
        view, scan = self._view, self._scan
        content = tag.attributes.get(b"content")
        header = keyword(view, tag, b"http-equiv")
        if header == b"content-security-policy":
            scan.obstacles.append(self._source.span(tag.start, tag.end))
            while scan.links and scan.links[-1].start > scan.obstacles[-1][0]:
                scan.links.pop()
        elif label := charset_label(view, tag):
            scan.labels.append((self._source.span(*label), self._source.text(*label)))
        elif content and header == b"refresh":
            value = self._value(content)
            if found := _REFRESH.match(value.view):
                start, end = _trimmed(value.view, *found.span(found.lastindex or 0))
                self._insert(_part_of(value, start, end, Role.NAVIGATE, Syntax.REFRESH))
        elif keyword(view, tag, b"name") == b"robots":
            self._nofollow |= (
                re.search(rb"\b(?:nofollow|none)\b(?<!:none)", keyword(view, tag, b"content")) is not None
            )
        elif content and content.has_value and _SHARED_ADDRESS.fullmatch(keyword(view, tag, b"property")):
            self._insert(self._link(content, rules.LIVE))

    def _insert(self, link: Link) -> None:
        """Add a link ahead of any that later attributes of the same tag gave."""
        links = self._scan.links
        index = len(links)
        while index and links[index - 1].start > link.start:
            index -= 1
        links.insert(index, link)

    def _include(self, comment: Comment) -> None:
        if found := _INCLUDE.match(self._view, *comment):
            span, source = found.span(found.lastindex or 0), self._source
            kind = Kind.INCLUDE_FILE if found[1].lower() == b"file" else Kind.INCLUDE_VIRTUAL
            self._scan.links.append(
                Link(*source.span(*span), Role.EMBED, source.text(*span), source.context, kind)
            )
        elif found := _TEMPLATE.match(self._view, *comment):
            self._scan.templates.append(found.span(1))

    def _instruction(self, instruction: Instruction) -> None:
        if self._is_xml and self._view.startswith(b"<?xml-stylesheet", instruction.start):
            href = attributes(self._view, instruction.start + 2, instruction.end).get(b"href")
            if href and href.quoted:
                self._scan.links.append(self._link(href, rules.EMBED))

    def _seals(self, tag: Tag) -> list[Span]:
        return [self._whole(tag.attributes[name]) for name in rules.SEALS if name in tag.attributes]

    def _whole(self, attribute: Attribute) -> Span:
        """An attribute with its name, and with the space before it where that can go too."""
        start, end = attribute.name_start, attribute.end + attribute.quoted
        if self._view[start - 1] == ord(" ") and self._view[end] in _PADDING + b">":
            start -= 1
        return self._source.span(start, end)


def _syntax(attribute: Attribute) -> Syntax:
    return Syntax.QUOTED if attribute.quoted else Syntax.UNQUOTED


def _trimmed(view: bytes, start: int, end: int) -> Span:
    value = view[start:end].lstrip(_PADDING)
    start = end - len(value)
    return start, start + len(value.rstrip(_PADDING))


def _part_of(value: Source, start: int, end: int, role: Role, syntax: Syntax) -> Link:
    return Link(*value.span(start, end), role, value.text(start, end), (syntax, *value.context))


def _is_followed(link: Link) -> bool:
    """Whether a page's nofollow applies to a link. A refresh is a redirect, so it does not."""
    return link.role in (Role.NAVIGATE, Role.DOWNLOAD) and link.context[0] is not Syntax.REFRESH
