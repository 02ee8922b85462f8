"""Markup as lxml needs it, so that every system's build of it reads the whole page."""

import re

# A browser reads on after these. The libxml2 in lxml for Windows stops.
_EARLY_ENDS = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)


def for_lxml(markup: str) -> bytes:
    """In UTF-8."""
    data = markup.removeprefix("\ufeff").replace("\0", "").encode(errors="replace")
    return _EARLY_ENDS.sub(b" ", data) + b"\n"
