"""Finds all of a search index that comes in parts, of which one word loads only a few.

Such parts are named by hash, and a file that the page has loaded lists the hashes.
"""

import re
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES

MOST_PARTS = 20_000  # in one list

_HASH = "[0-9a-f]{6,}"
_PART = re.compile(rf"([^?#]*/)(([\w-]*?){_HASH})(\.[^/?#]+(?:\?.*)?)", re.A)


def parts_like(asked: Iterable[str], loaded: Iterable[str], read: Callable[[str], bytes | None]) -> set[str]:
    """The addresses of the parts that are listed along with those which were `asked` for.

    `loaded` are the page's data files. `read` gives what the site has at an address.
    """
    content = cache(lambda url: _unpacked(read(url) or b""))
    parts: set[str] = set()
    lists = list(loaded)
    for url in asked:
        if url in parts or not (match := _PART.fullmatch(url)):
            continue
        folder, name, prefix, ending = match.groups()
        for source in lists:
            if source == url or name.encode() not in content(source):
                continue
            names = dict.fromkeys(re.findall(f"{prefix}{_HASH}".encode(), content(source)))
            listed = [folder + each.decode() + ending for each in names]
            if url in listed and 1 < len(listed) <= MOST_PARTS:
                parts.update(_run_around(listed.index(url), listed, lambda each: read(each) is not None))
    return parts


def _run_around(at: int, listed: list[str], exists: Callable[[str], bool]) -> list[str]:
    """A list may go on to parts of another sort, which lie in another folder. Few requests find the ends."""

    def existing(onward: list[str]) -> list[str]:
        if not onward or exists(onward[-1]):
            return onward
        return onward[: bisect_left(onward, True, hi=len(onward) - 1, key=lambda each: not exists(each))]

    return [*existing(listed[:at][::-1]), listed[at], *existing(listed[at + 1 :])]


def _unpacked(data: bytes) -> bytes:
    """An index is often gzipped as a file, for servers that compress nothing."""
    with suppress(zlib.error):
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, LARGEST_SCANNED_BYTES)
    return data
