"""Media types: by extension, by first bytes, and by kind.

The table is our own, so that every computer gives the same names.
"""

import codecs
import re
from functools import lru_cache

HTML = "text/html"
XHTML = "application/xhtml+xml"
CSS = "text/css"
SVG = "image/svg+xml"

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."

# The usual extension comes first.
_WEB_FILES = {
    HTML: "html htm",
    XHTML: "xhtml xht",
    CSS: "css",
    "text/javascript": "js mjs cjs",
    "application/json": "json map",
    "application/manifest+json": "webmanifest json",
    "application/xml": "xml xsl xsd",
    "application/rss+xml": "rss xml",
    "application/atom+xml": "atom xml",
    "application/wasm": "wasm",
    "text/vtt": "vtt",
    "font/woff2": "woff2",
    "font/woff": "woff",
    "font/ttf": "ttf",
    "font/otf": "otf",
    "application/vnd.ms-fontobject": "eot",
}
_DOCUMENTS = {
    SVG: "svg",
    "image/png": "png apng",
    "image/jpeg": "jpg jpeg jpe jfif",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/avif": "avif",
    "image/heic": "heic",
    "image/bmp": "bmp",
    "image/tiff": "tif tiff",
    "image/x-icon": "ico cur",
    "image/vnd.adobe.photoshop": "psd",
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a m4b mp4",
    "audio/aac": "aac",
    "audio/ogg": "ogg oga opus",
    "audio/wav": "wav",
    "audio/flac": "flac",
    "video/mp4": "mp4 m4v",
    "video/webm": "webm",
    "video/ogg": "ogv ogg",
    "video/quicktime": "mov",
    "video/mpeg": "mpg mpeg",
    "video/x-msvideo": "avi",
    "video/x-ms-wmv": "wmv",
    "video/x-matroska": "mkv",
    "application/pdf": "pdf ai",
    "application/postscript": "eps ps ai",
    "application/rtf": "rtf",
    "application/epub+zip": "epub",
    "application/msword": "doc dot",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt pps",
    _OFFICE + "wordprocessingml.document": "docx",
    _OFFICE + "wordprocessingml.template": "dotx",
    _OFFICE + "spreadsheetml.sheet": "xlsx",
    _OFFICE + "presentationml.presentation": "pptx",
    _OFFICE + "presentationml.slideshow": "ppsx",
    "application/vnd.ms-excel.sheet.macroenabled.12": "xlsm",
    _OPEN_DOCUMENT + "text": "odt",
    _OPEN_DOCUMENT + "spreadsheet": "ods",
    _OPEN_DOCUMENT + "presentation": "odp",
    "application/zip": "zip",
    "application/gzip": "gz tgz",
    "application/x-tar": "tar",
    "application/x-bzip2": "bz2",
    "application/x-xz": "xz",
    "application/x-7z-compressed": "7z",
    "application/vnd.rar": "rar",
    "text/plain": "txt",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "text/calendar": "ics",
    "text/vcard": "vcf",
}
_OTHER_SPELLINGS = {
    "application/javascript": "text/javascript",
    "application/x-javascript": "text/javascript",
    "application/ecmascript": "text/javascript",
    "text/xml": "application/xml",
    "image/jpg": "image/jpeg",
    "image/pjpeg": "image/jpeg",
    "image/x-png": "image/png",
    "image/vnd.microsoft.icon": "image/x-icon",
    "audio/mp3": "audio/mpeg",
    "audio/x-wav": "audio/wav",
    "application/x-pdf": "application/pdf",
    "application/x-gzip": "application/gzip",
    "application/x-zip-compressed": "application/zip",
    "application/font-woff": "font/woff",
    "application/font-woff2": "font/woff2",
    "application/x-font-woff": "font/woff",
    "application/x-font-ttf": "font/ttf",
    "text/x-vcard": "text/vcard",
}
SERVER_PAGE_EXTENSIONS = frozenset(
    {"php", "php3", "php4", "php5", "phtml", "asp", "aspx", "jsp", "jspx", "cfm", "cgi"}
    | {"shtml", "shtm", "stm"}
)
_EXTENSIONS = {name: tuple(listed.split()) for name, listed in (_WEB_FILES | _DOCUMENTS).items()}
_TYPES = {extension: name for name, listed in reversed(_EXTENSIONS.items()) for extension in listed}
_TYPES |= {listed[0]: name for name, listed in _EXTENSIONS.items()}
_TYPES |= dict.fromkeys(SERVER_PAGE_EXTENSIONS, HTML)
_ADDRESS_PATH = re.compile(r"[a-z][a-z0-9+.-]*://[^/?#]*([^?#]*)", re.I)

UNKNOWN_TYPE = "application/octet-stream"
PLAIN_TEXT = "text/plain"
VAGUE_TYPES = (UNKNOWN_TYPE, PLAIN_TEXT)  # servers also give these to fonts, icons and scripts' data

_MISSING = frozenset({"", "unknown/unknown", "application/unknown"})
_GENERIC = _MISSING | {
    UNKNOWN_TYPE,
    "binary/octet-stream",
    "application/binary",
    "application/download",
    "application/x-download",
    "application/force-download",
}
_SIGNATURES = [
    (re.compile(start, re.DOTALL), media_type)
    for start, media_type in (
        (rb"%PDF-", "application/pdf"),
        (rb"\x89PNG\r\n", "image/png"),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF....WEBP", "image/webp"),
        (rb"....ftypavif", "image/avif"),
        (rb"....ftyp(?:isom|mp4)", "video/mp4"),
        (rb"wOFF", "font/woff"),
        (rb"wOF2", "font/woff2"),
    )
]
_PROLOGUE = rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+"
_HTML_TAGS = rb"!doctype\s+html|html|head|body|title|meta|link|script|style|iframe|table|div|h1|p|a|br"
_HTML = re.compile(_PROLOGUE + rb"<(?:" + _HTML_TAGS + rb")[\s>]", re.IGNORECASE | re.DOTALL)
_SVG = re.compile(_PROLOGUE + rb"(?:<!DOCTYPE svg|<svg[\s>])", re.DOTALL)
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_START_BYTES = 1024


@lru_cache(maxsize=256)
def plain_type(media_type: str) -> str:
    """A type in its usual spelling, without parameters."""
    name = media_type.partition(";")[0].strip().lower()
    return _OTHER_SPELLINGS.get(name, name)


@lru_cache(maxsize=256)
def is_page(media_type: str) -> bool:
    return plain_type(media_type) in (HTML, XHTML)


def is_script(media_type: str) -> bool:
    return plain_type(media_type) == "text/javascript"


def has_links(media_type: str) -> bool:
    return plain_type(media_type) in (HTML, XHTML, CSS, SVG)


def extensions_for(media_type: str) -> tuple[str, ...]:
    """A type's extensions without dots, the usual one first; none for a type that is unknown."""
    return _EXTENSIONS.get(plain_type(media_type), ())


def extension_of(path_or_url: str) -> str:
    """The extension in lower case and without the dot, or ""."""
    address = _ADDRESS_PATH.match(path_or_url)
    name = (address[1] if address else path_or_url).rpartition("/")[2]
    _, dot, extension = (name.partition(";")[0] if address else name).rpartition(".")
    return extension.lower() if dot else ""


def media_type_for(path_or_url: str) -> str:
    return _TYPES.get(extension_of(path_or_url), "")


def is_document(media_type: str) -> bool:
    """A file that readers download, such as a PDF or a spreadsheet. Not a picture, sound or video."""
    name = plain_type(media_type)
    is_unnamed = name == UNKNOWN_TYPE
    return is_unnamed or (name in _DOCUMENTS and not name.startswith(("image/", "audio/", "video/")))


def looks_like_document(url: str) -> bool:
    return media_type_for(url) in _DOCUMENTS


def media_type_of(declared: str, start: bytes, url: str, filename: str, *, is_attachment: bool) -> str:
    """The real type of a reply. As in a browser, only one with no type at all can turn out to be a page."""
    if declared not in _GENERIC:
        return declared
    start = start[:_START_BYTES]
    named = (media_type_for(filename) if filename else "") or media_type_for(url)
    if named and not is_page(named):
        return named
    for signature, media_type in _SIGNATURES:
        if signature.match(start):
            return media_type
    if _SVG.match(start):
        return "image/svg+xml"
    may_be_page = declared in _MISSING and not is_attachment
    if may_be_page and (_HTML.match(start) or (named and start.lstrip().startswith(b"<"))):
        return "text/html"
    return UNKNOWN_TYPE


def looks_like_text(start: bytes) -> bool:
    """Whether bytes begin like text. Strict, as a reply labelled as compressed is then saved as it is."""
    start = start[:_START_BYTES]
    if _BINARY.search(start):
        return False
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return bool(_HTML.match(start))
    return True
