"""What a page says and leads to, as hashes by which two addresses are known to give one page."""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from mirror_gui.links.addresses import family_of
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.roles import Role
from mirror_gui.links.types import Original

_MARKUP = re.compile(rb"<(script|style)\b.*?(?:</\1[^<>]*+>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*+>", re.I | re.S)


class Substance(NamedTuple):
    exact: bytes  # of its words and links
    unordered: bytes  # of the same in any order, without the links to its own path


def words_in(page: bytes) -> list[bytes]:
    """A page's words as they are written. Much quicker than its visible text."""
    return _MARKUP.sub(b" ", page).split()


def substance_of(page: Original) -> Substance:
    words, own_path = words_in(page.data), page.address.partition("?")[0]
    targets = {
        family_of(url, False) if role & Role.EMBED else url: role
        for url, role in Document(page).targets().items()
        if role != Role.MENTION
    }
    onward = (url for url, role in targets.items() if role & Role.EMBED or url.partition("?")[0] != own_path)
    links = (url.encode(errors="replace") for url in targets if url != page.address)
    return Substance(
        _hash([*words, *links]), _hash(sorted([*words, *(url.encode(errors="replace") for url in onward)]))
    )


def _hash(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b" ".join(parts)).digest()
