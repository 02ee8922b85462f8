"""An edit: one difference in what readers see, with the pages that it is on."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from mirror_gui.links.diff.differences import CONTEXT_CHARACTERS
from mirror_gui.model.files import Change
from mirror_gui.words import shortened

LONGEST_GIST = 60  # characters, for each side
_FIGURE = re.compile(r"[\d.,:]+")
_LABEL = re.compile(r"(?<!\S)\S{1,20} ?$")
_UNIT = re.compile(r"\s*(?:[^\W\d_]+|[%€£$])")


class EditKind(StrEnum):
    """The values are printed in JSON."""

    WORDING = "wording"
    FILE = "file"  # it has changed, and there are no words to show for it
    NEW = "new"
    RENAMED = "renamed"
    REMOVED = "removed"
    PICTURE = "picture"


class Spot(NamedTuple):
    """Where an edit stands on one page or document."""

    path: str
    title: str
    change: Change  # of the page, or of the picture on it
    place: str = ""  # such as "page 2"
    before: str = ""  # the text round it, as it is now
    after: str = ""
    picture: str = ""  # its path

    @property
    def name(self) -> str:
        return f"{self.title}, {self.place}" if self.place else self.title


class Edit(NamedTuple):
    kind: EditKind
    removed: str  # words; or the title or path of a page, or the name of a picture
    added: str
    spots: Sequence[Spot]  # starred pages first
    note: str = ""  # why there are no words
    is_starred: bool = False

    @property
    def subject(self) -> str:
        """Such as "Prices", "rates.pdf, page 2" or "On 35 pages"."""
        if self.kind in (EditKind.NEW, EditKind.REMOVED, EditKind.RENAMED):
            return self.kind.capitalize()
        if len(self.spots) == 1:
            return self.spots[0].name
        are_pages = all(each.change.record.is_page for each in self.spots) or self.kind is EditKind.PICTURE
        return f"On {len(self.spots):,} pages" if are_pages else f"In {len(self.spots):,} files"

    @property
    def gist(self) -> str:
        """Such as "$549 → $560"."""
        removed, added = (shortened(each, LONGEST_GIST) for each in (self.removed, self.added))
        if self.kind in (EditKind.NEW, EditKind.REMOVED, EditKind.RENAMED):
            return self.spots[0].title
        if self.kind is EditKind.FILE:
            return "changed"
        if self.kind is EditKind.PICTURE:
            if removed and added:
                return f"picture {added} changed" if removed == added else f"picture {removed} → {added}"
            return f"new picture {added}" if added else f"picture {removed} removed"
        if not (removed and added):
            return f"added “{added}”" if added else f"removed “{removed}”"
        before, after = self.surroundings
        if not _FIGURE.fullmatch(added):
            return f"{removed} → {added}"
        # A bare figure says nothing without the word after it, or else the one before.
        if unit := _UNIT.match(after):
            return f"{removed} → {added}{unit[0]}"
        return f"{label[0] if (label := _LABEL.search(before)) else ''}{removed} → {added}"

    @property
    def headline(self) -> str:
        return f"{self.subject}: {self.gist}"

    @property
    def surroundings(self) -> tuple[str, str]:
        """The whole words that stand before and after it in its line, on its first page."""
        before, after = self.spots[0].before, self.spots[0].after
        if len(before) >= CONTEXT_CHARACTERS and "\n" not in before:
            before = "…" + before.partition(" ")[2]
        if len(after) >= CONTEXT_CHARACTERS and "\n" not in after:
            after = after.rpartition(" ")[0] + "…"
        return before.rpartition("\n")[2], after.partition("\n")[0]


class Edits(NamedTuple):
    edits: Sequence[Edit] = ()  # starred ones first, then those on the fewest pages
    others: int = 0  # files that changed only in what readers do not read: markup, styles, scripts
    pending: int = 0  # files that have yet to be compared
