"""Character encodings as browsers name and choose them. Names here are WHATWG's, in lower case."""

import codecs
import re
from functools import lru_cache

import webencodings

UTF8 = "utf-8"
WESTERN = "windows-1252"
BYTE_ORDER_MARKS = {UTF8: codecs.BOM_UTF8, "utf-16le": codecs.BOM_UTF16_LE, "utf-16be": codecs.BOM_UTF16_BE}

# Python's cp1252 refuses five bytes that browsers read as control characters.
_WESTERN_TABLE = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_CSS_DECLARATION = re.compile(rb'@charset "([^"]{0,40})";')
_XML_DECLARATION = re.compile(rb"""<\?xml[^>]{0,80}?encoding\s*=\s*["']([^"'>]{0,40})["']""")


@lru_cache(maxsize=64)
def encoding_named(label: str) -> str:
    """The encoding that a label stands for, or "" when browsers would not know it."""
    found = webencodings.lookup(label.strip("\"' ")) if label.isascii() else None
    return str(found.name) if found and found.name != "replacement" else ""


def declared_encoding(label: str) -> str:
    """As `encoding_named`, for a label read inside the file, which therefore cannot be UTF-16."""
    name = encoding_named(label)
    return UTF8 if is_wide(name) else WESTERN if name == "x-user-defined" else name


def is_wide(encoding: str) -> bool:
    return encoding.startswith("utf-16")


def marked_encoding(data: bytes) -> str:
    """The encoding that a byte order mark announces, or ""."""
    return next((name for name, mark in BYTE_ORDER_MARKS.items() if data.startswith(mark)), "")


def leading_label(data: bytes, is_css: bool) -> re.Match[bytes] | None:
    """The @charset rule or XML declaration that opens a file; group 1 is the label."""
    return (_CSS_DECLARATION if is_css else _XML_DECLARATION).match(data)


def guess_encoding(data: bytes) -> str:
    """The encoding of a file that names none. Text in another is hardly ever valid UTF-8."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return WESTERN
    return UTF8


def decode(data: bytes, encoding: str) -> str:
    if encoding == UTF8:
        return data.decode(UTF8, "replace")
    if encoding == WESTERN:
        return codecs.charmap_decode(data, "strict", _WESTERN_TABLE)[0]
    return _codec(encoding).decode(data, "replace")[0]


def encode(text: str, encoding: str, errors: str = "strict") -> bytes:
    return _codec(encoding).encode(text, errors)[0]


@lru_cache(maxsize=64)
def _codec(encoding: str) -> codecs.CodecInfo:
    found = webencodings.lookup(encoding)
    codec: codecs.CodecInfo = found.codec_info if found else codecs.lookup(encoding)
    return codec
