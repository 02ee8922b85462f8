"""A page that scripts build carries its snapshot, unseen, for search, diffs and previews to read."""

import re

from mirror_gui.links.charsets import encode
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.links.types import Original

AS_SHOWN = "data-as-shown"  # marks the <noscript> that holds it

_BODY = re.compile(r"<body\b[^>]*>(.*)</body>", re.S)


def with_snapshot(page: Original, snapshot: bytes) -> Original:
    body = _BODY.search(snapshot.decode())
    added = f"<noscript {AS_SHOWN}>{body[1] if body else ''}</noscript>"
    encoding = encoding_of(page.data, page.media_type, page.charset)
    return page._replace(data=page.data + encode(added, encoding, "xmlcharrefreplace"))
