"""Compares pages by what a reader sees of them, to tell a page from whatever a server sends in its place."""

import re
from functools import cached_property
from urllib.parse import unquote

from mirror_gui.links.addresses import origin_of, path_of, query_of
from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.roles import Role
from mirror_gui.links.types import Original

NOTICE_CHARACTERS = 1500  # a block, error or maintenance page says no more than this
_COMPARED_BYTES = 2_000_000
_MOST_VARYING_LINES = 2
_NOT_WORDING = re.compile(
    rb"<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*+>|\s++", re.IGNORECASE | re.DOTALL
)
_WORD = re.compile(r"[^\W_]+")
_SERIAL = re.compile(r"(?<!\S)(?=\S*\d)\S{4,}")  # an incident number, a time, the visitor's address
_LABEL = re.compile(r"[^:]{1,25}:")
_STYLE_SHEET = re.compile(rb"<link\b[^<>]*stylesheet[^<>]*>", re.IGNORECASE)


def bare_wording(data: bytes) -> bytes:
    """A page without its markup and white space. Much quicker than its visible text."""
    return _NOT_WORDING.sub(b"", data)


class Page:
    """What a reader sees at one address."""

    def __init__(self, original: Original) -> None:
        self._original = original._replace(data=original.data[:_COMPARED_BYTES])
        self._document = Document(self._original)
        self.address = original.address

    @property
    def title(self) -> str:
        return self._document.title

    @cached_property
    def lines(self) -> list[str]:
        return visible_text(self._original.data, self._original.charset).splitlines()

    @cached_property
    def length(self) -> int:
        return sum(map(len, self.lines))

    @cached_property
    def words(self) -> set[str]:
        return _words(" ".join(self.lines))

    @cached_property
    def followed(self) -> list[str]:
        """The addresses that its links lead to."""
        roles = Role.NAVIGATE | Role.DOWNLOAD | Role.FRAME
        return [url for url, role in self._document.targets().items() if role & roles]

    @property
    def displayed(self) -> list[str]:
        """The addresses of its pictures, styles and scripts."""
        return [url for url, role in self._document.targets().items() if role & Role.EMBED]

    @cached_property
    def styles(self) -> set[str]:
        """The addresses of its style sheets, without their queries."""
        tags = self._original._replace(data=b"".join(_STYLE_SHEET.findall(self._original.data)))
        return {url.partition("?")[0] for url in Document(tags).targets()}

    @cached_property
    def echo(self) -> set[str]:
        """The words of its address, which an error page often repeats."""
        return _words(unquote(f"{path_of(self.address)} {query_of(self.address)}"))

    def written_links(self, without: set[str]) -> set[tuple[str, str]]:
        """The path of each link as it is written, and its query without these words.

        The query of what it displays is left out, since that often holds a counter.
        """
        return {
            (path, "" if link.role & Role.EMBED else _masked(unquote(query), without))
            for link in self._document.links
            if not link.role & (Role.MENTION | Role.NOFOLLOW)
            for path, _, query in [link.text.partition("?")]
        }

    def length_beyond(self, other: "Page") -> int:
        """How much it says that the other does not."""
        return sum(map(len, set(self.lines).difference(other.lines)))

    @property
    def openings(self) -> set[str]:
        """Its title and its first words. Every instance of one notice has one of them in common."""
        first_words = _masked(" ".join(self.lines[:3]), self.echo).split()[:3]
        return {f"<{_masked(self.title, self.echo)}>", " ".join(first_words)} - {"<>"}

    @property
    def gist(self) -> str:
        """Its openings as one text, by which a notice is known again in a later run."""
        return " ".join(sorted(self.openings))

    @property
    def onward(self) -> set[str]:
        """Its links to other pages of its host, but for the top, to which any notice may lead."""
        origin = origin_of(self.address)
        return {url for url in self.followed if origin_of(url) == origin} - {self.address, origin + "/"}

    @property
    def has_serial(self) -> bool:
        """Whether it shows something like an incident number."""
        return any(map(_SERIAL.search, self.lines))


def are_one_reply(first: Page, second: Page) -> bool:
    """Whether they differ only in the address asked for, in serial numbers, or in a labelled line or two."""
    echo = first.echo | second.echo
    if _masked(first.title, echo) != _masked(second.title, echo):
        return False
    lines = [{_masked(line, echo): line for line in page.lines} for page in (first, second)]
    common = lines[0].keys() & lines[1].keys()
    labels = [[_LABEL.match(line) for masked, line in each.items() if masked not in common] for each in lines]
    names = [sorted(label[0] if label else "" for label in each) for each in labels]
    only_labelled = names[0] == names[1] and all(names[0]) and len(names[0]) <= _MOST_VARYING_LINES
    if not (any(common) and only_labelled):
        return False
    own = path_of(first.address).strip("/")  # an error page may link to its own address, in another language
    return all(own and own in path for path, _ in first.written_links(echo) - second.written_links(echo))


def holds_words_of(new: Page, old: Page, frame: Page | None) -> bool:
    """Whether most of the old page's own words are there. Those of `frame` are the whole site's."""
    own = old.words - frame.words if frame and frame.address != old.address else old.words
    return len(own & new.words) * 2 >= len(own)


def is_stranger(new: Page, old: Page) -> bool:
    """Whether it is a short notice with nothing of the old page: title, styles, links or words."""
    # The length comes last, since it needs the page's text.
    if (new.title and new.title == old.title) or new.styles & old.styles or new.length > NOTICE_CHARACTERS:
        return False
    if len(set(new.followed) & set(old.followed)) >= 3 or len(new.words & old.words) * 2 > len(new.words):
        return False
    if (old.styles and old.title) or old.length >= max(300, 3 * new.length):
        return True
    # A short, plain page has little to go by, so anything that it keeps or that leads on speaks for it.
    keeps_something = (
        _words(new.title) & _words(old.title)
        or set(new.followed) & set(old.followed)
        or holds_words_of(new, old, None)
    )
    return new.title != old.title and not (keeps_something or new.onward)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _masked(text: str, without: set[str]) -> str:
    return " ".join(word for word in _WORD.findall(_SERIAL.sub("", text).casefold()) if word not in without)
