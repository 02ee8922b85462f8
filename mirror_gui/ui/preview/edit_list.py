"""Edits as a list. One that is on several pages unfolds to show them."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent

from mirror_gui.model.edits import Edit, EditKind, Spot
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, show_two_lines, two_lines
from mirror_gui.ui.wording import tr
from mirror_gui.words import shortened

_ICONS = {
    EditKind.WORDING: "changed",
    EditKind.FILE: "document",
    EditKind.NEW: "new",
    EditKind.RENAMED: "moved",
    EditKind.REMOVED: "removed",
    EditKind.PICTURE: "picture",
}
_LONGEST_SUBJECT = 30
_MOST_PAGES_SEARCHED = 20
_INDENT = "\u2800" * 2  # blank, but not white space, which a cell drops


class EditRow(NamedTuple):
    edit: Edit
    number: int  # of the edit in the list
    text: str
    page: Spot | None = None  # in a row that unfolding shows

    @property
    def spot(self) -> Spot:
        return self.page or self.edit.spots[0]


def edit_rows(edits: Sequence[Edit]) -> list[EditRow]:
    """Not for the GUI thread, since there may be very many."""
    return [EditRow(edit, number, text_of(edit)) for number, edit in enumerate(edits)]


def icon_of(edit: Edit) -> str:
    return "starred" if edit.is_starred else _ICONS[edit.kind]


def text_of(edit: Edit) -> str:
    first, detail = edit.spots[0], edit.note or edit.spots[0].path
    before, after = edit.surroundings
    if edit.kind is EditKind.WORDING and (before.strip() or after.strip()):
        detail = f"{before}{edit.added}{after}"
    elif edit.kind is EditKind.RENAMED:
        detail = f"{edit.removed} → {edit.added}"
    elif len(edit.spots) > 1:
        detail = ", ".join(each.title for each in edit.spots[:_MOST_PAGES_SEARCHED])
    subject = edit.subject.replace(first.title, shortened(first.title, _LONGEST_SUBJECT), 1)
    pages = " ".join(f"{each.title} {each.path}" for each in edit.spots[:_MOST_PAGES_SEARCHED])
    return two_lines(f"{subject}: {edit.gist}", shortened(detail, 200), pages)


class EditList(RowsTable[EditRow]):
    def __init__(self) -> None:
        column: Column[EditRow] = Column(
            tr("Edit"),
            lambda row: row.text,
            icon=self._icon_of,
            tooltip=lambda row: row.text.rpartition("\n")[0],
        )
        super().__init__(
            RowsModel([column]), tr("Edits"), key=lambda row: (row.number, row.page and row.page.path)
        )
        self._edits: Sequence[EditRow] = ()
        self._unfolded: int | None = None
        self.horizontalHeader().hide()
        show_two_lines(self, 0)
        self.clicked.connect(self._clicked)

    def show_edits(self, rows: Sequence[EditRow]) -> None:
        self._edits, self._unfolded = rows, None
        self.rows.set_rows(rows)

    def select_path(self, path: str) -> bool:
        row = next((each for each in self._edits if each.spot.path == path), None)
        return row is not None and self.select(row)

    def select_next(self) -> None:
        if shown := self.rows.shown():
            self.setCurrentIndex(self.rows.index((self.currentIndex().row() + 1) % len(shown), 0))

    def unfold(self, row: EditRow | None) -> None:
        """Shows the pages of one edit, or of none."""
        self._unfolded = row.number if row else None
        rows = list(self._edits)
        if row:
            texts = (
                two_lines(_INDENT + each.name, _INDENT + each.path, row.edit.gist) for each in row.edit.spots
            )
            pages = [
                row._replace(text=text, page=each) for text, each in zip(texts, row.edit.spots, strict=True)
            ]
            rows[row.number + 1 : row.number + 1] = pages
        self.rows.set_rows(rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self.current_row()
        if row and len(row.edit.spots) > 1 and event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Left):
            self.select(self._edits[row.number])
            self.unfold(self._edits[row.number] if event.key() == Qt.Key.Key_Right else None)
        else:
            super().keyPressEvent(event)

    def _clicked(self, index: QModelIndex) -> None:
        row = self.rows.shown()[index.row()]
        if len(row.edit.spots) > 1 and not row.page:
            self.unfold(None if row.number == self._unfolded else row)

    def _icon_of(self, row: EditRow) -> str:
        if row.page:
            return "page"
        if len(row.edit.spots) > 1 and not row.edit.is_starred:
            return "chevron-down" if row.number == self._unfolded else "chevron-right"
        return icon_of(row.edit)
