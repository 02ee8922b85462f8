"""Adds the aids for readers to a page whose links are already fixed."""

import re
from collections.abc import Sequence
from html import escape

from mirror_gui.links.addresses import host_of, resolve
from mirror_gui.links.charsets import encode
from mirror_gui.links.media import HTML, is_page, plain_type
from mirror_gui.links.names import relative_link
from mirror_gui.links.rewrite.charset import start_of_head
from mirror_gui.links.scan.html import charset_label
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.links.scan.source import Source, unescape_attribute
from mirror_gui.links.scan.tokenizer import Tag, plain_attributes, tag_pattern, walk
from mirror_gui.links.splice import splice
from mirror_gui.model.site import Site

# Marks links and forms once the page is laid out, since only then is it known what mark will fit.
MARKER = "_site-mirror/reader/marks.js"
WAY_BACK = "_site-mirror/reader/way-back.js"
# The marker fills this in too, for players that a page's scripts make.
PLACEHOLDER = (
    '<!doctype html><meta name="viewport" content="width=device-width">'
    '<body style="margin:0;height:100vh;overflow:hidden;display:flex;flex-wrap:wrap;gap:6px 14px;'
    "align-content:center;justify-content:center;text-align:center;background:#22262f;color:#e7eaf0;"
    'font:15px/1.3 system-ui,sans-serif"><b style="width:100%">This {what} needs the internet</b>'
    '<a href="{address}" target="_blank" rel="noreferrer" style="color:#8db0ff">Open it on {host}</a>'
)
SANDBOX = "allow-popups allow-popups-to-escape-sandbox"  # lets the placeholder's link open
# These players refuse to play outside a frame, so the link goes to the video's own page.
WATCH_PAGES = (
    (
        r"^https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/(?!videoseries)([\w-]{11})(?:[?#]|$)",
        "https://www.youtube.com/watch?v=",
    ),
    (r"^https?://player\.vimeo\.com/video/(\d+)(?!\d|.*[?&]h=)", "https://vimeo.com/"),
)
VIDEO = r"youtube|vimeo|wistia|dailymotion|brightcove|loom\.com|video|player"

_TAGS = tag_pattern(plain_attributes(rb"charset|http-equiv"))  # a frame is always yielded
_LIVE = re.compile(r"https?://", re.I)


def scripts_for(site: Site) -> tuple[str, ...]:
    """The app's scripts that each page of the copy loads."""
    return (MARKER,) * site.mark_online_links + (WAY_BACK,) * site.reader_pages


def script_tag(script: str, path: str) -> str:
    return f'<script src="{relative_link(path, script)}" defer="defer"></script>'


def with_scripts(data: bytes, media_type: str, charset: str, path: str, scripts: Sequence[str]) -> bytes:
    """Has the page at `path` load the scripts. Any other file comes back as it is."""
    if not (scripts and is_page(media_type)):
        return data
    encoding = encoding_of(data, media_type, charset)
    source = Source(data, encoding)
    changes, after_charset = [], 0
    for tag in walk(source.view, _TAGS, is_xml=plain_type(media_type) != HTML):
        if isinstance(tag, Tag) and tag.name == b"iframe" and MARKER in scripts:
            changes += _frame_changes(source, tag)
        elif isinstance(tag, Tag) and tag.name == b"meta" and not after_charset:
            # Browsers look for the encoding only near the start, so it must not be pushed back.
            after_charset = tag.end if charset_label(source.view, tag) else 0
    is_closed = plain_type(media_type) == HTML or source.view.endswith(b"/>", 0, after_charset)
    head = (is_closed and after_charset) or start_of_head(source.view)
    changes.append((head, head, "".join(script_tag(each, path) for each in scripts)))
    return splice(data, [(*source.span(start, end), encode(text, encoding)) for start, end, text in changes])


def _frame_changes(source: Source, tag: Tag) -> list[tuple[int, int, str]]:
    """Gives a live frame a srcdoc, which wins over src: it keeps its size and makes no request."""

    def value(name: bytes) -> str:
        found = tag.attributes.get(name)
        return unescape_attribute(source.text(found.start, found.end)).strip() if found else ""

    written = value(b"src") if value(b"src") not in ("", "about:blank") else value(b"data-src")
    address = resolve(written, written) if _LIVE.match(written) else None
    if not address or b"srcdoc" in tag.attributes:
        return []
    after_name = tag.start + len(b"<iframe")
    shown = escape(_placeholder(address)).encode("ascii", "xmlcharrefreplace").decode()
    changes = [(after_name, after_name, f' srcdoc="{shown}"')]
    if sandbox := tag.attributes.get(b"sandbox"):
        changes.append((sandbox.name_start, sandbox.end + sandbox.quoted, f'sandbox="{SANDBOX}"'))
    return changes


def _placeholder(address: str) -> str:
    what = "video" if re.search(VIDEO, address, re.I) else "part of the page"
    for pattern, page in WATCH_PAGES:
        if found := re.match(pattern, address):
            address = page + found[1]
    host = host_of(address).removeprefix("www.")
    return PLACEHOLDER.format(what=what, address=escape(address), host=escape(host))
