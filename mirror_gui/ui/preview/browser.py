"""What changed, as edits or as files, beside the preview of the chosen one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from mirror_gui.app.changes import Comparison
from mirror_gui.app.edits import edits_of
from mirror_gui.errors import MirrorError
from mirror_gui.model.edits import Edits
from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.file_actions import file_entries
from mirror_gui.ui.preview.change_preview import ChangePreview
from mirror_gui.ui.preview.change_rows import ChangeRows, rows_of
from mirror_gui.ui.preview.edit_list import EditList, EditRow, edit_rows
from mirror_gui.ui.preview.file_list import FileList
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, quiet_button, segments
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import column, panel, row, splitter, stack
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.workspace import Workspace

EDITS, FILES = 0, 1


class ChangeBrowser(QStackedWidget):
    """It shows `empty` instead while nothing has changed."""

    change_selected = Signal(object)  # a Change, or None

    def __init__(self, workspace: Workspace, empty: EmptyState) -> None:
        super().__init__()
        self._workspace = workspace
        self.empty = empty
        self.comparison: Comparison | None = None
        self.is_in_the_copy = True  # whether the listed files can be opened
        self._wanted_path = ""
        self._fingerprint: object = None
        self._are_files_listed = False
        self.views = segments(self.tr("What to list"), self.tr("Edits"), self.tr("Files"))
        self.search = SearchField()
        self.edits, self.files = EditList(), FileList()
        self.no_edits = EmptyState("good", "")
        self.rest = ElidedLabel(role="muted")
        self.preview = ChangePreview(workspace)
        self.next_button = quiet_button(self.tr("Next edit"), self.edits.select_next)
        self.preview.beside_panes.addWidget(self.next_button)
        self._edits_or_none = stack(self.edits, panel(column(self.no_edits), "card"))
        self._lists = stack(panel(column(self._edits_or_none, self.rest, spacing=Space.XS)), self.files)
        listing = panel(column(row(self.views, self.search), self._lists, spacing=Space.S))
        self._full = splitter(listing, self.preview, 46)
        self._card = panel(column(empty), "card")
        for page in (QWidget(), self._card, self._full):
            self.addWidget(page)
        self.views.currentChanged.connect(self._view_chosen)
        self.search.searched.connect(self._narrow)
        self.edits.row_changed.connect(self._show_chosen)
        self.files.table.row_changed.connect(self._show_chosen)
        self.edits.entries_for = lambda row: self._entries(row.spot.change, row.spot.path)
        self.files.table.entries_for = lambda row: self._entries(row.change, row.change.record.path)

    def current_change(self) -> Change | None:
        if self.views.currentIndex() == EDITS:
            return edit.spot.change if (edit := self.edits.current_row()) else None
        return file.change if (file := self.files.table.current_row()) else None

    def clear(self) -> None:
        """Empties the lists, and drops any filter left over from another site."""
        self._workspace.drop_query(self)
        self.comparison = self._fingerprint = None
        self.edits.show_edits([])
        self.files.clear()
        self.search.clear()
        self.setCurrentIndex(0)

    def show_nothing(self, icon_name: str, headline: str, sentence: str) -> None:
        self.clear()
        self.empty.tell(icon_name, headline, sentence)
        self.setCurrentWidget(self._card)

    def show_changes(self, comparison: Comparison) -> None:
        """Lists these changes. After a job that changed nothing here, the reader keeps their place."""
        self.comparison = comparison
        self.setCurrentWidget(self._full)
        if self._fingerprint != (fingerprint := (comparison.fingerprint, comparison.after.site.starred)):
            self._fingerprint, self._are_files_listed = fingerprint, False
            self._find_edits(hurry=True)
            self._list_files()

    def select(self, path: str) -> None:
        """Selects a file: now if it is listed, or else once it is."""
        on_edits = self.views.currentIndex() == EDITS
        found = self.edits.select_path(path) if on_edits else self.files.select_path(path)
        self._wanted_path = "" if found else path

    def _find_edits(self, hurry: bool) -> None:
        def work(comparison: Comparison, monitor: Monitor) -> tuple[Edits, list[EditRow]]:
            found = edits_of(comparison, monitor, hurry)
            return found, edit_rows(found.edits)

        assert self.comparison
        self._workspace.query(self, partial(work, self.comparison), self._show_edits, self._failed, "edits")

    def _show_edits(self, answer: tuple[Edits, Sequence[EditRow]]) -> None:
        found, rows = answer
        self.edits.show_edits(rows)
        self._edits_or_none.setCurrentIndex(0 if rows else 1)
        if found.pending:
            words = self.tr("Comparing {files}…").format(files=wording.files(found.pending))
            self.no_edits.tell("clock", words)
            self._find_edits(hurry=False)
        else:
            words = self.tr("{files} changed only in layout or code: see Files.").format(
                files=wording.files(found.others)
            )
            self.no_edits.tell(
                "good", self.tr("No wording, document or picture changed"), words if found.others else ""
            )
        self.rest.setText(words)
        self.rest.setVisible(bool(rows and (found.pending or found.others)))
        self._go_to_the_wanted()

    def _list_files(self) -> None:
        """Their rows are made only when they are asked for."""
        if (
            (comparison := self.comparison)
            and self.views.currentIndex() == FILES
            and not self._are_files_listed
        ):
            self._are_files_listed = True
            self._workspace.query(self, lambda _: rows_of(comparison.changes), self._show_files, key="files")

    def _show_files(self, rows: ChangeRows) -> None:
        assert self.comparison
        self.files.show_rows(rows, self.comparison.templates)
        self._go_to_the_wanted()

    def _go_to_the_wanted(self) -> None:
        if self._wanted_path:
            self.select(self._wanted_path)
        table = self.files.table
        if self.views.currentIndex() == FILES and table.current_row() is None and table.rows.shown():
            table.select(table.rows.shown()[0])
        self._show_chosen()

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MirrorError):
            self.show_nothing("warning", error.headline, error.advice)
        else:
            self._workspace.show_error(error)

    def _view_chosen(self, view: int) -> None:
        self._lists.setCurrentIndex(view)
        self._list_files()
        self._go_to_the_wanted()

    def _narrow(self, text: str) -> None:
        for table in (self.edits, self.files.table):
            table.rows.set_search(text)

    def _show_chosen(self) -> None:
        change, on_edits = self.current_change(), self.views.currentIndex() == EDITS
        chosen = self.edits.current_row() if on_edits else None
        self.next_button.setVisible(on_edits)
        if change and self.comparison:
            self.preview.show_change(
                self.comparison, change, chosen and chosen.edit._replace(spots=[chosen.spot])
            )
        else:
            self.preview.clear()
        self.change_selected.emit(change)

    def _entries(self, change: Change, path: str) -> list[Entry]:
        assert self.comparison
        is_there = change.kind is not ChangeKind.REMOVED
        address = change.record.address if is_there and path == change.record.path else ""
        return file_entries(
            self._workspace, self.comparison.after.site, path, address, is_there and self.is_in_the_copy
        )
