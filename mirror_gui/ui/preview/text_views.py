"""A change shown as text: a page's wording before and after, and the links that were fixed."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Literal, NamedTuple

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextBrowser

from mirror_gui.links.diff.words import Line, Mark, is_changed
from mirror_gui.links.types import Rewrite
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.wording import count

Style = Literal["plain", "muted", "added", "removed"]
CONTEXT_LINES = 2
UNFOLD_LINES = 40
PAGE_COST = 20_000  # about as many characters as can be laid out unnoticed
_PIECE_COST = 40
_STYLES: dict[Mark, Style] = {Mark.SAME: "plain", Mark.ADDED: "added", Mark.REMOVED: "removed"}
FIXES_AT_A_TIME = 40
_LONGEST_ADDRESS = 200


class Folded(NamedTuple):
    lines: list[Line]
    parts: list[int | range]  # a line that is shown, or lines that are folded away
    differs: bool


class MarkedText(QTextBrowser):
    """Text with words struck out and underlined, built piece by piece so that none is read as HTML.

    Subclasses implement `write` with `paragraph`, `words` and `action`, and call `redraw`.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self._actions: list[Callable[[], object]] = []
        self._cursor = QTextCursor(self.document())
        self._drawn_in = colours()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(Space.S)
        self.anchorClicked.connect(self._act)

    def write(self) -> None:
        raise NotImplementedError

    def redraw(self, keep_place: bool = False) -> None:
        place = self.verticalScrollBar().value() if keep_place else 0
        self._actions, self._drawn_in = [], colours()
        self.clear()
        self._cursor = QTextCursor(self.document())
        self._cursor.beginEditBlock()
        self.write()
        self._cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        if place:
            self.document().documentLayout().documentSize()  # lays it all out, so that the place exists
            self.verticalScrollBar().setValue(place)

    def paragraph(self, gap: int = Space.S) -> None:
        shape = QTextBlockFormat()
        shape.setBottomMargin(gap)
        if self._cursor.position():
            self._cursor.insertBlock(shape, QTextCharFormat())
        else:
            self._cursor.setBlockFormat(shape)

    def words(self, text: str, style: Style = "plain") -> None:
        look = QTextCharFormat()
        look.setForeground(QColor(colours().muted if style == "muted" else colours().text))
        if style == "added":
            look.setFontUnderline(True)
            look.setBackground(QColor(colours().added_background))
        elif style == "removed":
            look.setFontStrikeOut(True)
            look.setBackground(QColor(colours().removed_background))
        self._cursor.insertText(text, look)

    def action(self, text: str, on_click: Callable[[], object]) -> None:
        look = QTextCharFormat()
        look.setAnchor(True)
        look.setAnchorHref(f"action:{len(self._actions)}")
        look.setForeground(QColor(colours().accent))
        self._actions.append(on_click)
        self._cursor.insertText(text, look)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._drawn_in is not colours():
            self.redraw(keep_place=True)

    def _act(self, link: QUrl) -> None:
        self._actions[int(link.path())]()
        self.redraw(keep_place=True)


def fold_unchanged(lines: list[Line]) -> Folded:
    """Folds away unchanged stretches, unless nothing changed at all. Not for the GUI thread."""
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
        """Shows a comparison. A page that is wholly new or wholly gone reads better if not `marked`."""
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


class FixesView(MarkedText):
    def __init__(self) -> None:
        super().__init__(self.tr("Link fixes"))
        self._rewrites: list[Rewrite] = []
        self._start = 0

    def show_fixes(self, rewrites: list[Rewrite]) -> None:
        self._rewrites, self._start = rewrites, 0
        self.redraw()

    def write(self) -> None:
        end = self._start + FIXES_AT_A_TIME
        if self._start:
            self.paragraph()
            self.action(self.tr("↑ Show the fixes before"), partial(self._turn, -FIXES_AT_A_TIME))
        for fix in self._rewrites[self._start : end]:
            self.paragraph(gap=2)
            stays_live = fix.new == fix.address
            self.words(_short(fix.written if stays_live else fix.address), "removed")
            self.paragraph(gap=2)
            self.words("→ ")
            self.words(_short(fix.new), "added")
            if stays_live:
                self.words(self.tr("  (needs the internet)"), "muted")
            self.paragraph(gap=Space.L)
            place = self.tr("Line {number}:  ").format(number=f"{fix.line:,}")
            self.words(place + fix.before.lstrip(), "muted")
            self.words(_short(fix.written))
            self.words(fix.after.rstrip(), "muted")
        if end < len(self._rewrites):
            self.paragraph()
            more = self.tr("↓ Show the next fixes ({number} more)")
            self.action(
                more.format(number=f"{len(self._rewrites) - end:,}"), partial(self._turn, FIXES_AT_A_TIME)
            )

    def _turn(self, step: int) -> None:
        self._start += step
        self.verticalScrollBar().setValue(0)


def _short(address: str) -> str:
    return address if len(address) <= _LONGEST_ADDRESS else address[:_LONGEST_ADDRESS] + "…"
