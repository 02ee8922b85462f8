"""A castlist or sitemap as it arrived, and the words for whatever is wrong with it."""

import re
from typing import Literal

from mirror_gui.errors import MirrorError
from mirror_gui.links.addresses import host_of, is_web, origin_of, path_of, resolve, split_fragment
from mirror_gui.store.site import MEGABYTE
from mirror_gui.sync.listings.decoding import MOST_BYTES, text_of, unpacked
from mirror_gui.sync.listings.sniff import kind_of
from mirror_gui.words import named

Noun = Literal["castlist", "sitemap"]

ASK_TO_MEND = "Ask whoever looks after the site to correct it, then sync again."
_TRY_AGAIN = "Sync again in a while. If it stays that way, tell whoever looks after the site."
_CHECK_ADDRESS = "Check the address by opening it in a browser."
_MOST_LINES_NAMED = 5
_MOST_QUOTED = 80
# An address whose path no URL parser would alter: no odd character, dot segment or second leading slash.
_PLAIN_ADDRESS = re.compile(r"(https?://[\w.:-]++|)((?:/[\w~-][\w~.-]*+)++/?)", re.ASCII)


class Source:
    def __init__(self, noun: Noun, address: str) -> None:
        self.noun = noun
        self.address = address
        self.title = f"The {noun} at {origin_of(address)}{path_of(address)}"  # a query may hold a token
        self.warnings: list[str] = []
        self.complete = True
        self._origins: dict[str, str | None] = {}
        self._host_starts = ("www.", host_of(address) + "/")

    def text_from(self, data: bytes) -> str:
        """Raises MirrorError unless this is the kind of file that it should be."""
        data, is_whole = unpacked(data, MOST_BYTES)
        if len(data) > MOST_BYTES:
            raise self.too_large()
        if not is_whole:
            raise self.cut_short("The gzip data is incomplete or damaged")
        text = text_of(data)
        kind = kind_of(text)
        if kind == self.noun:
            return text
        if kind == "empty":
            raise self.error("is empty: the server sent nothing.", _TRY_AGAIN)
        if kind == "page":
            advice = "It may be an error or sign-in page. Open the address in a browser to see what it says."
            raise self.error(f"is really a web page (HTML), not a {self.noun}.", advice)
        if kind == "other" and _ends_before_its_root(text):
            raise self.cut_short("It ends before its first element")
        actual = f"not a {self.noun}" if kind == "other" else f"really a {kind}"
        raise self.error(f"is {actual}.", _CHECK_ADDRESS)

    def web_address(self, written: str) -> str | None:
        """Absolute and without a fragment; None if it is no web address."""
        if plain := _PLAIN_ADDRESS.fullmatch(written):  # parsing each one would take a third of the time
            start, path = plain.groups()
            if start not in self._origins:
                self._origins[start] = resolve(self.address, start + "/")
            origin = self._origins[start]
            return origin and origin[:-1] + path
        if written.startswith(self._host_starts) and "/" in written:
            written = "//" + written
        url = resolve(self.address, written)
        return split_fragment(url)[0] if url and is_web(url) else None

    def warn(self, what: str, lines: list[int], consequence: str) -> None:
        """One sentence for all the lines that share a flaw."""
        if lines := list(dict.fromkeys(lines)):
            numbers = named([str(line) for line in lines], _MOST_LINES_NAMED)
            where = f"line {numbers}" if len(lines) == 1 else f"lines {numbers}"
            self.warnings.append(f"{self.title} has {what} on {where}. {consequence}")

    def error(self, what: str, advice: str = ASK_TO_MEND, detail: str = "") -> MirrorError:
        return MirrorError(f"{self.title} {what}", advice, detail)

    def cut_short(self, detail: str) -> MirrorError:
        return self.error("is cut short: its end is missing.", _TRY_AGAIN, detail)

    def lists_nothing(self, things: str) -> MirrorError:
        return self.error(f"is empty: it lists no {things}.", _TRY_AGAIN)

    def too_large(self) -> MirrorError:
        advice = "Check the address. A site this large needs a sitemap index with several smaller sitemaps."
        return self.error(f"is larger than the limit of {MOST_BYTES // MEGABYTE} MB.", advice)


def quoted(value: str) -> str:
    return f"“{value[:_MOST_QUOTED]}…”" if len(value) > _MOST_QUOTED else f"“{value}”"


def _ends_before_its_root(text: str) -> bool:
    text = text.strip()
    if text.lower().startswith("<?xml"):
        text = text.partition(">")[2].strip()
    return not text or (text.startswith("<") and ">" not in text)
