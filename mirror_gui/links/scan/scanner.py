"""The one scanner behind rewriting, the shadow index, previews and moves."""

from mirror_gui.links import charsets
from mirror_gui.links.media import CSS, HTML, has_links, plain_type
from mirror_gui.links.scan.css import css_links
from mirror_gui.links.scan.html import charset_label, scan_markup
from mirror_gui.links.scan.records import Scan
from mirror_gui.links.scan.source import Source, unescape_attribute
from mirror_gui.links.scan.tokenizer import NAME_END, Tag, plain_attributes, tag_pattern, walk

_LATEST_META = 64 * 1024
_NAMED_TAGS = tag_pattern(plain_attributes(rb"(?:id|name)" + NAME_END))
_CHARSET_TAGS = tag_pattern(plain_attributes(rb"charset|http-equiv"))


def scan(data: bytes, media_type: str, charset: str = "", *, server_code: bool = True) -> Scan:
    """Find a file's links. `charset` is the HTTP header's.

    Files in a site folder may hold <?php ?> and <% %>, which are passed over. In what a server has sent they
    mean nothing, so pass `server_code=False` for that.
    """
    media_type = plain_type(media_type)
    if not has_links(media_type):
        return Scan(charsets.UTF8)
    encoding = encoding_of(data, media_type, charset)
    source = Source(data, encoding, server_code)
    if media_type == CSS:
        mark = len(charsets.BYTE_ORDER_MARKS.get(charsets.marked_encoding(data), b""))
        start = mark if source.is_direct else mark // 2
        return Scan(encoding, css_links(source, start, len(source.view)))
    return scan_markup(source, encoding, is_xml=media_type != HTML)


def anchors(data: bytes, media_type: str, charset: str = "", *, server_code: bool = True) -> set[str]:
    """The names that a #fragment can lead to in this file."""
    media_type = plain_type(media_type)
    if media_type == CSS or not has_links(media_type):
        return set()
    source = Source(data, encoding_of(data, media_type, charset), server_code)
    return {
        unescape_attribute(source.text(found.start, found.end))
        for tag in walk(source.view, _NAMED_TAGS, is_xml=media_type != HTML)
        if isinstance(tag, Tag)
        for name in ((b"id", b"name") if tag.name == b"a" else (b"id",))
        if (found := tag.attributes.get(name)) and found.end > found.start
    }


def encoding_of(data: bytes, media_type: str, charset: str = "") -> str:
    """A file's encoding, by a browser's order: byte order mark, header, its own word, a guess."""
    return (
        charsets.marked_encoding(data)
        or charsets.encoding_named(charset)
        or own_encoding(data, plain_type(media_type))
        or charsets.guess_encoding(data)
    )


def own_encoding(data: bytes, media_type: str) -> str:
    """The encoding that the file itself declares, or ""."""
    if media_type == HTML:
        view = data[:_LATEST_META]
        for tag in walk(view, _CHARSET_TAGS, is_xml=False):
            span = charset_label(view, tag) if isinstance(tag, Tag) and tag.name == b"meta" else None
            if span and (name := charsets.declared_encoding(view[span[0] : span[1]].decode("latin-1"))):
                return name
    label = charsets.leading_label(data, media_type == CSS)
    return charsets.declared_encoding(label[1].decode("latin-1")) if label else ""


LARGEST_SCANNED_BYTES = 50 * 1024 * 1024
