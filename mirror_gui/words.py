"""Counts and lists as the engine and the command line say them. The window has `ui/wording.py`."""

import re
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_LONGEST = 300


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def named(names: Sequence[str], most: int = 5) -> str:
    """Such as "a, b, c and 12 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def one_line(text: str) -> str:
    """The text as one short line, without control characters, which would reorder a label or spoil an SVG."""
    return (text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).strip()[:_LONGEST]


def shortened(text: str, most: int) -> str:
    """The text on one line, cut between words if it is longer than `most`."""
    line = " ".join(one_line(text).split())
    return line if len(line) <= most else (line[:most].rpartition(" ")[0] or line[:most]) + "…"
