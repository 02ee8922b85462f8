"""Each link that was changed for the copy: from where to where, and in its place in the page's source."""

from functools import partial

from mirror_gui.links.types import Rewrite
from mirror_gui.ui.preview.marked_text import MarkedText
from mirror_gui.ui.theme import Space

FIXES_AT_A_TIME = 40
_LONGEST_ADDRESS = 200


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
