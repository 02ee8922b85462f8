"""Cuts text into the terms of the search index. resources/reader/words.js does the same to a query."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise

# The browser is given these three, so that both sides follow one rule.
IGNORED = "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u200b-\u200d\ufe00-\ufe0f"
SPELT_AS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, in which a space does not show where a word ends.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
)
MOST_RUNS = 4  # of letters and of digits, in a code such as AP200; a word with more is a hash
LONGEST_TERM = 40  # characters; the rest is cut off

_CHANGED = re.compile(f"[{IGNORED}{''.join(SPELT_AS)}]")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_PART = re.compile(r".{1,100000}\S*", re.DOTALL)
_JOINT = re.compile(r"[._]+")
_DASH_IN_A_CODE = re.compile(r"(?<=[a-z])[-‐‒–](?=[0-9])|(?<=[0-9])[-‐‒–](?=[a-z])")
_CODE = re.compile(r"[a-z0-9]+")
_RUN = re.compile(r"[a-z]+|[0-9]+")


def folded(text: str) -> str:
    """The text without case, accents and differences of width."""
    apart = unicodedata.normalize("NFKD", text).lower()
    return unicodedata.normalize("NFC", _CHANGED.sub(lambda found: SPELT_AS.get(found[0], ""), apart))


def in_parts(text: str) -> Iterator[str]:
    """Cuts a long text between words. A list of all its words would take ten times its size."""
    return (part[0] for part in _PART.finditer(text))


def terms_in(text: str) -> Counter[str]:
    """Counts words, neighbours within an identifier ("os.path"), and pairs of unspaced characters."""
    terms: Counter[str] = Counter()
    for piece, count in Counter(chain.from_iterable(map(str.split, in_parts(text)))).items():
        for term in _known_terms(piece) if len(piece) <= LONGEST_TERM else _terms(piece):
            terms[term] = terms.get(term, 0) + count
    return terms


def _terms(piece: str) -> tuple[str, ...]:
    piece = _DASH_IN_A_CODE.sub(".", folded(piece))
    terms = [run[start : start + 2] for run in _UNSPACED_RUN.findall(piece) for start in range(len(run))]
    for name in _names().findall(_UNSPACED_RUN.sub(" ", piece)):
        words = [run for word in _JOINT.split(name) for run in _runs_of(word)]
        terms += words + [f"{first}.{second}" for first, second in pairwise(words)]
    return tuple(term[:LONGEST_TERM] for term in terms)


def _runs_of(word: str) -> list[str]:
    """Cuts a code between letters and digits, so that AP200, AP-200 and AP 200 find each other."""
    runs = _RUN.findall(word) if _CODE.fullmatch(word) else []
    return runs if 0 < len(runs) <= MOST_RUNS else [word]


_known_terms = lru_cache(maxsize=20_000)(_terms)


def shard_of(term: str, shards: int) -> int:
    """Picks a term's shard by its start, so that the start of a word finds all its terms in one."""
    first = ord(term[0])
    second = ord(term[1]) if len(term) > 1 and not _UNSPACED_RUN.match(term) else 0
    return (first * 31 + second) % shards


@cache
def _names() -> re.Pattern[str]:
    """The pattern for words and dotted names. Python's \\w leaves out Indic vowel signs."""
    marks = "".join(chr(code) for code in range(0x10000) if unicodedata.category(chr(code))[0] == "M")
    word = rf"[^\W_]+(?:[{marks}]+[^\W_]*)*"
    return re.compile(rf"{word}(?:[._]{{1,3}}{word})*")
