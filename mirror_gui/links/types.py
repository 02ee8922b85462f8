"""What the fixer is given and what it tells."""

from collections.abc import Callable
from typing import NamedTuple


class Original(NamedTuple):
    """A file as the server sent it."""

    data: bytes
    media_type: str
    charset: str  # from the header, or ""
    address: str  # the one that answered, after any redirects


class Location(NamedTuple):
    """Where the copy holds an address."""

    path: str
    fragment: str = ""  # from a redirect; used when the link has none


class Rewrite(NamedTuple):
    """One changed link, for showing."""

    line: int
    written: str
    address: str  # on the live site
    new: str
    before: str  # the source around it, on the same line
    after: str


Locate = Callable[[str], Location | None]
Load = Callable[[str], Original | None]
