"""A list of changes to filter and search, beside the preview of the selected one."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from mirror_gui.app.changes import Comparison
from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.ui.preview.change_preview import ChangePreview
from mirror_gui.ui.preview.change_rows import ChangeRow, ChangeRows, change_table, kind_words
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.forms import SearchField, combo_box
from mirror_gui.ui.widgets.layouts import column, panel, row, splitter
from mirror_gui.ui.widgets.notices import Banner, EmptyState
from mirror_gui.ui.workspace import Workspace

_MOST_TEMPLATES_NAMED = 3


class ChangeBrowser(QStackedWidget):
    """A list of changes beside a preview. It shows `empty` instead while there are none."""

    change_selected = Signal(object)  # a Change, or None

    def __init__(self, workspace: Workspace, empty: EmptyState) -> None:
        super().__init__()
        self.empty = empty
        self.comparison: Comparison | None = None
        self._wanted_path = ""
        self._fingerprint = 0
        self.templates = Banner()
        self.kinds = combo_box(self.tr("Kind of change"))
        self.search = SearchField()
        self.table = change_table(self.tr("Changes"))
        self.preview = ChangePreview(workspace)
        listing = panel(column(row(self.search, self.kinds), self.table, spacing=Space.S))
        halves = splitter(listing, self.preview, 44)
        self._full = panel(column(self.templates, halves, grow=halves))
        self._card = panel(column(empty), "card")
        for page in (QWidget(), self._card, self._full):
            self.addWidget(page)
        self.search.searched.connect(self._narrow)
        self.kinds.currentIndexChanged.connect(self._narrow_to_kind)
        self.table.row_changed.connect(self._row_changed)

    def current_change(self) -> Change | None:
        current = self.table.current_row()
        return current and current.change

    def clear(self) -> None:
        """Empties the list, and drops any filter left over from another site."""
        self.comparison = None
        self.table.rows.set_rows([])
        self.search.clear()
        self.kinds.clear()
        self.setCurrentIndex(0)

    def show_nothing(self, icon_name: str, headline: str, sentence: str) -> None:
        self.clear()
        self.empty.tell(icon_name, headline, sentence)
        self.setCurrentWidget(self._card)

    def show_changes(self, comparison: Comparison, rows: ChangeRows) -> None:
        """Lists these changes. After a job that changed nothing here, the reader keeps their place."""
        earlier, self.comparison = self.comparison, comparison
        self._name_templates(comparison.templates)
        self.setCurrentWidget(self._full)
        if earlier is None or rows.fingerprint != self._fingerprint:
            self._fingerprint = rows.fingerprint
            selected = self.table.current_row()
            self._offer_kinds(rows)
            self.table.rows.set_rows(rows.rows)
            if selected and selected == self.table.current_row():  # the same row, but of other versions
                self._row_changed(selected)
        wanted, self._wanted_path = self._wanted_path, ""
        self._go_to(wanted)

    def select(self, path: str) -> None:
        """Selects a file: now if it is listed, or else when the next changes are shown."""
        self._wanted_path = "" if self._go_to(path) else path

    def _go_to(self, path: str) -> bool:
        changes = self.comparison.changes if self.comparison and path else ()
        change = next((each for each in changes if each.record.path == path), None)
        if change and not self.table.select(ChangeRow(change, "", "")):
            self.search.clear()
            self.kinds.setCurrentIndex(0)
            self.table.select(ChangeRow(change, "", ""))
        self._select_something()
        return change is not None

    def _select_something(self) -> None:
        if self.table.current_row() is None and (shown := self.table.rows.shown()):
            self.table.select(shown[0])

    def _name_templates(self, names: tuple[str, ...]) -> None:
        if not names:
            self.templates.hide()
            return
        named = ", ".join(f"“{name}”" for name in names[:_MOST_TEMPLATES_NAMED])
        if (others := len(names) - _MOST_TEMPLATES_NAMED) > 0:
            named = self.tr("{names} and {number} more").format(names=named, number=others)
        one = self.tr("The template {names} changed. A template can change every page of the site.")
        many = self.tr("The templates {names} changed. A template can change every page of the site.")
        self.templates.tell("info", (many if names[1:] else one).format(names=named), icon_name="template")

    def _offer_kinds(self, rows: ChangeRows) -> None:
        chosen = self.kinds.currentData()
        with QSignalBlocker(self.kinds):
            self.kinds.clear()
            self.kinds.addItem(self.tr("All ({number})").format(number=f"{len(rows.rows):,}"), "")
            for kind, word in kind_words().items():
                if rows.counts[kind]:
                    self.kinds.addItem(f"{word} ({rows.counts[kind]:,})", kind.value)
            self.kinds.setCurrentIndex(max(0, self.kinds.findData(chosen)))
        if chosen and not self.kinds.currentData():
            self.table.rows.set_filter(None)

    def _narrow(self, text: str) -> None:
        self.table.rows.set_search(text)
        self._select_something()

    def _narrow_to_kind(self) -> None:
        kind = ChangeKind(chosen) if (chosen := self.kinds.currentData()) else None
        self.table.rows.set_filter((lambda each: each.change.kind is kind) if kind else None)
        self._select_something()

    def _row_changed(self, current: ChangeRow | None) -> None:
        if current and self.comparison:
            self.preview.show_change(self.comparison, current.change)
        else:
            self.preview.clear()
        self.change_selected.emit(current and current.change)
