"""A route that lives in the fragment, such as #/about, gets an address of its own, and so a file."""

import re
from urllib.parse import unquote

# resources/scripts/showing.js writes links in this form.
_ROUTE = re.compile(r"(?<=[?&])_route=([^&]*)(?:&|$)")


def split_route(url: str) -> tuple[str, str]:
    """The address to ask the server for, and the fragment to open it with."""
    found = _ROUTE.search(url)
    if not found:
        return url, ""
    return (url[: found.start()] + url[found.end() :]).rstrip("?&"), "#" + unquote(found[1])
