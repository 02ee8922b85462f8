"""A page that scripts build carries its snapshot, unseen, for search, diffs and previews to read."""

import re

from mirror_gui.links.charsets import encode
from mirror_gui.links.media import HTML, plain_type
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.links.types import Original

AS_SHOWN = "data-as-shown"  # marks the <noscript> that holds it

_BODY = re.compile(r"<body\b[^>]*>(.*)</body>", re.S)
_END_TAG = re.compile(r"<(?=/noscript)", re.I)  # even in an attribute, it would let the rest come to life


def with_snapshot(page: Original, snapshot: bytes) -> Original:
    if plain_type(page.media_type) != HTML:
        return page  # XML allows nothing after its root
    body = _BODY.search(snapshot.decode())
    markup = _END_TAG.sub("&lt;", body[1]) if body else ""
    added = f"<noscript {AS_SHOWN}>{markup}</noscript>"
    encoding = encoding_of(page.data, page.media_type, page.charset)
    return page._replace(data=page.data + encode(added, encoding, "xmlcharrefreplace"))
