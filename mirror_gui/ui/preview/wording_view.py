"""A page's wording before and after, with the stretches that did not change folded away."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

from mirror_gui.links.diff.words import Line, Mark, is_changed
from mirror_gui.ui.preview.marked_text import MarkedText, Style
from mirror_gui.ui.wording import count

CONTEXT_LINES = 2
UNFOLD_LINES = 40
PAGE_COST = 20_000  # about as many characters as can be laid out unnoticed
_PIECE_COST = 40
_STYLES: dict[Mark, Style] = {Mark.SAME: "plain", Mark.ADDED: "added", Mark.REMOVED: "removed"}


class Folded(NamedTuple):
    lines: list[Line]
    parts: list[int | range]  # a line that is shown, or lines that are folded away
    differs: bool


def fold_unchanged(lines: list[Line]) -> Folded:
    """Long, so not for the GUI thread. Wording with no change in it is shown whole."""
    changed = [number for number, line in enumerate(lines) if is_changed(line)]
    near = {each + step for each in changed for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
    parts: list[int | range] = []
    for shown, run in groupby(range(len(lines)), lambda number: number in near or not changed):
        numbers = list(run)
        parts += numbers if shown or len(numbers) == 1 else [range(numbers[0], numbers[-1] + 1)]
    return Folded(lines, parts, bool(changed))


class WordingView(MarkedText):
    """Shows a long comparison a part at a time."""

    def __init__(self) -> None:
        super().__init__(self.tr("Wording compared"))
        self._lines: list[Line] = []
        self._parts: list[int | range] = []
        self._starts = [0]
        self._allowance = PAGE_COST
        self._marked = True

    def show_wording(self, folded: Folded, marked: bool) -> None:
        """A page that is wholly new or wholly gone is easier to read without marks."""
        self._lines, self._parts, self._marked = folded.lines, list(folded.parts), marked
        self._starts, self._allowance = [0], PAGE_COST
        self.redraw()

    def write(self) -> None:
        if len(self._starts) > 1:
            self.paragraph()
            self.action(self.tr("↑ Show the part before"), partial(self._turn, None))
        spent = 0
        for position in range(self._starts[-1], len(self._parts)):
            part = self._parts[position]
            self.paragraph()
            if spent > self._allowance:
                self.action(self.tr("↓ Show the next part"), partial(self._turn, position))
                return
            if isinstance(part, range):
                unchanged = count(len(part), self.tr("unchanged line"), self.tr("unchanged lines"))
                self.action(f"⋯ {unchanged}", partial(self._unfold, position))
                continue
            touching = False
            for mark, text in self._lines[part]:
                words = text.rstrip(" ") or text
                if touching and mark is Mark.ADDED:
                    self.words(" ")
                touching = mark is Mark.REMOVED and words == text
                self.words(words, _STYLES[mark] if self._marked else "plain")
                self.words(text[len(words) :])
                spent += len(text) + _PIECE_COST

    def _turn(self, position: int | None) -> None:
        self._starts = self._starts[:-1] if position is None else [*self._starts, position]
        self._allowance = PAGE_COST
        self.verticalScrollBar().setValue(0)

    def _unfold(self, position: int) -> None:
        folded = self._parts[position]
        assert isinstance(folded, range)
        rest = folded[UNFOLD_LINES:]
        self._parts[position : position + 1] = [*folded[:UNFOLD_LINES], *([rest] if rest else [])]
        self._allowance = 2 * PAGE_COST  # so that what was in view does not slip into the next part
