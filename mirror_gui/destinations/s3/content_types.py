"""The Content-Type under which a browser shows a file of the copy as it would from a disk."""

import codecs
import re

from mirror_gui.links import charsets
from mirror_gui.links.media import UNKNOWN_TYPE, has_links, media_type_for

_LABEL = re.compile(
    rb"""(?:<meta\b[^>]{0,200}?charset\s*=|@charset|<\?xml[^>]{0,80}?encoding\s*=)\s*["']?([\w:.-]+)""", re.I
)


def content_type(path: str, start: bytes) -> str:
    """Goes by the extension, which the copy chose to suit. `start` is the file, or its first part.

    A header overrules what a file says of its encoding, so only UTF-8 that nothing contradicts is named.
    """
    media_type = media_type_for(path) or UNKNOWN_TYPE
    may_declare = has_links(media_type) or media_type.endswith(("/xml", "+xml"))
    if not (may_declare or media_type.startswith("text/")) or not _is_utf8(start):
        return media_type
    label = _LABEL.search(start) if may_declare else None
    if label and charsets.declared_encoding(label[1].decode()) not in ("", charsets.UTF8):
        return media_type
    return f"{media_type}; charset=utf-8"


def _is_utf8(start: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return False
    return b"\0" not in start  # else it is UTF-16 with no mark
