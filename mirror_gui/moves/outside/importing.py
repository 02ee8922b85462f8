"""What the imports of the register share, from CSV and from shadow records."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mirror_gui.moves.outside.register import NewLink

_LEGACY_ENCODINGS = ("cp1252", "mac_roman", "cp850", "cp1250", "cp1251", "cp932", "gbk", "cp950", "cp949")


class BadRow(NamedTuple):
    file: str
    line: int
    cause: str


@dataclass(slots=True)
class Reading:
    links: list[NewLink] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)


def decodings(data: bytes) -> Iterator[str]:
    """Each text that these bytes may be, the likeliest first."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        yield data.decode("utf-32", "replace")
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield data.decode("utf-16", "replace")
    elif data.count(0) > len(data) // 4:
        yield data.decode("utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be", "replace")
    else:
        try:
            yield data.decode("utf-8-sig")
        except UnicodeDecodeError:
            yield from (data.decode(encoding, "replace") for encoding in _LEGACY_ENCODINGS)
