"""Page titles cut down to the part that tells one page from another."""

import re
from collections import Counter
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_DIVIDER = re.compile(r" (?:[-–—|·•»:]+ |\()")
_LONGEST = 300
_SAMPLE = 300


def one_line(text: str) -> str:
    """Without control characters, which would reorder a label or spoil an SVG file."""
    return (text if text.isprintable() else _UNPRINTABLE.sub(" ", text)).strip()[:_LONGEST]


def shared_affixes(titles: Sequence[str]) -> tuple[str, str]:
    """The beginning and the ending that most titles have, such as "Acme: " or " | Acme"; either may be ""."""
    sample = [one_line(title) for title in titles[:: len(titles) // _SAMPLE + 1]]
    cuts = [(title, match) for title in sample for match in _DIVIDER.finditer(title)]
    beginnings = Counter(title[: match.end()] for title, match in cuts if not match[0].endswith("("))
    endings = Counter(title[match.start() :] for title, match in cuts)
    enough = max(3, 0.6 * len(sample))
    beginning, ending = (
        max((text for text, times in counted.items() if times >= enough), key=len, default="")
        for counted in (beginnings, endings)
    )
    return beginning, ending
