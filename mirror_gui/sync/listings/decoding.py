"""From the bytes of a castlist or sitemap to text, however it was compressed or saved."""

import codecs
import gzip
import io
import re
import zlib

from mirror_gui.store.site import MEGABYTE

MOST_BYTES = 64 * MEGABYTE  # also after unpacking; a castlist of 100,000 assets has about 15 MB

_MOST_GZIP_LAYERS = 2  # a .gz file that the server compressed once more
_WIDE_ENCODINGS = (  # by byte order mark, or by the zero bytes of a first character in ASCII
    (re.compile(rb"\xff\xfe\0\0|[^\0]\0\0\0"), "utf-32-le"),
    (re.compile(rb"\0\0\xfe\xff|\0\0\0[^\0]"), "utf-32-be"),
    (re.compile(rb"\xff\xfe|[<\s]\0"), "utf-16-le"),
    (re.compile(rb"\xfe\xff|\0[<\s]"), "utf-16-be"),
)
_DECLARED = re.compile(rb"""<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""", re.IGNORECASE)
# Not allowed in XML, yet they get in with pasted titles, included files and old editors.
_STRAY = "".join(map(chr, [*range(9), 11, 12, *range(14, 32), 0xFEFF]))
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def unpacked(data: bytes, most: int) -> tuple[bytes, bool]:
    """Undoes gzip, stopping soon after `most` bytes. Also says whether the packed data was whole."""
    is_whole = True
    for _ in range(_MOST_GZIP_LAYERS):
        if not data.startswith(b"\x1f\x8b"):
            break
        result = io.BytesIO()
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
                while result.tell() <= most and (piece := packed.read1(MEGABYTE // 16)):
                    result.write(piece)
        except (EOFError, OSError, zlib.error):
            is_whole = False
        data = result.getvalue()
    return data, is_whole


def text_of(data: bytes) -> str:
    text = _decoded(data)
    for character in _STRAY:
        if character in text:
            text = text.replace(character, "")
    return text


def _decoded(data: bytes) -> str:
    for start, encoding in _WIDE_ENCODINGS:
        if start.match(data):
            return data.decode(encoding, "replace")
    try:
        # Text in an older encoding is almost never valid UTF-8, whereas declarations are often wrong.
        return codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError:
        import webencodings

    declared = _DECLARED.search(data, 0, 1024)
    known = webencodings.lookup(declared[1].decode()) if declared else None
    if known and not known.name.startswith("utf-") and not data.startswith(codecs.BOM_UTF8):
        return str(known.codec_info.decode(data, "replace")[0])
    return data.decode("utf-8", "surrogateescape").translate(_WINDOWS_1252)
