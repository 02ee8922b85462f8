"""A fixed page with nothing left in it that names a server.

Blocking a preview's requests is not enough: a browser connects ahead of time, for hints and for frames, and
asks nobody first.
"""

import re

from mirror_gui.links.charsets import decode
from mirror_gui.links.scan.scanner import encoding_of, scan
from mirror_gui.links.splice import splice

_NOWHERE = b"data:,"
_LIVE = re.compile(r"(?:https?:)?//", re.IGNORECASE)
_HINT = re.compile(
    r"""(\brel\s*+=\s*+(?:["']|&quot;)?)(?:[\w-]{1,30}\s){0,8}?(?:(?:preconnect|dns-prefetch)\s?)+""",
    re.IGNORECASE,
)


def sealed(data: bytes, media_type: str) -> bytes:
    """Blanks live links. Returns UTF-8 with a byte order mark, which a browser trusts above the page."""
    text = decode(data, encoding_of(data, media_type)).removeprefix("\ufeff")
    data = _HINT.sub(r"\1none ", text).encode("utf-8-sig", "replace")
    links = scan(data, media_type, server_code=False).links
    return splice(data, [(link.start, link.end, _NOWHERE) for link in links if _LIVE.match(link.text)])
