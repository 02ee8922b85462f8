"""A carrier is a classic script that holds one file, since a page on a disk may load nothing else."""

import base64
import hashlib
import re

from mirror_gui.links.addresses import resolve
from mirror_gui.links.charsets import BYTE_ORDER_MARKS, UTF8, decode, encoding_named
from mirror_gui.links.media import HTML, is_script, plain_type
from mirror_gui.links.rewrite.scripts.import_maps import web_address
from mirror_gui.links.rewrite.scripts.script_files import encoding_of_text, literal, uses_of
from mirror_gui.links.scan.records import Link
from mirror_gui.links.scan.scanner import scan
from mirror_gui.links.scan.source import Source
from mirror_gui.links.types import Original

FOLDER = "_site-mirror/scripts/"
LOADER = FOLDER + "loader.js"

Gap = tuple[int, int, str, str]  # a byte span that the loader may fill in, in which way, and with what


def carrier_path(path: str) -> str:
    """Where the carrier of the copy's file at `path` lies."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", path.rpartition("/")[2])[:60]
    return f"{FOLDER}{name}-{hashlib.sha256(path.encode()).hexdigest()[:12]}.js"


def carrier(path: str, original: Original) -> bytes:
    media_type = plain_type(original.media_type)
    held: dict[str, object] = {"type": media_type, "address": original.address}
    if is_script(media_type):
        encoding = encoding_of_text(original)
        source = Source(original.data, encoding)
        gaps = [
            (*source.span(u.start, u.end), u.way.value, u.text) for u in uses_of(original) if u.end > u.start
        ]
        held["parts"] = _parts(original.data, encoding, gaps)
    elif media_type == HTML:
        encoding, links = fragment_links(original)
        gaps = [(link.start, link.end, "link", link.text) for link in links]
        held["parts"] = _parts(original.data, encoding, gaps)
    else:
        charset = encoding_named(original.charset)
        held["type"] = media_type + (f";charset={charset}" if charset else "")
        held["base64"] = base64.b64encode(original.data).decode()
    return f"siteMirror.hold({literal(carrier_path(path).removeprefix(FOLDER))},{literal(held)});\n".encode()


def fragment_links(original: Original) -> tuple[str, list[Link]]:
    """The encoding and the links of markup that a script fetches, and may put into its page."""
    found = scan(original.data, HTML, original.charset, server_code=False)
    links = [link for link in found.links if link.text[:1] not in ("", "#") and not link.dynamic]
    return found.encoding, [link for link in links if web_address(resolve(original.address, link.text))]


def _parts(data: bytes, encoding: str, gaps: list[Gap]) -> list[object]:
    """Text as it stands, and [text, way, value] for each gap."""
    parts: list[object] = []
    mark = BYTE_ORDER_MARKS.get(encoding, BYTE_ORDER_MARKS[UTF8])
    done = len(mark) if data.startswith(mark) else 0
    for start, end, way, value in gaps:
        if start >= done:
            parts += decode(data[done:start], encoding), [decode(data[start:end], encoding), way, value]
            done = end
    return [*parts, decode(data[done:], encoding)]
