"""Every changed file as a list, with its dates in the castlist and a filter by kind of change."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from mirror_gui.model.files import ChangeKind
from mirror_gui.ui.preview.change_rows import ChangeRows, change_table, kind_words
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.forms import combo_box
from mirror_gui.ui.widgets.layouts import column, row

_MOST_TEMPLATES_NAMED = 3


class FileList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.templates = Label(role="muted", wrap=True)
        self.kinds = combo_box(self.tr("Kind of change"))
        self.table = change_table(self.tr("Changed files"))
        self._rows: ChangeRows | None = None
        self.setLayout(
            column(row(self.kinds, self.templates, grow=self.templates), self.table, spacing=Space.S)
        )
        self.kinds.currentIndexChanged.connect(self._narrow)

    def clear(self) -> None:
        self._rows = None
        self.table.rows.set_rows([])
        self.kinds.clear()

    def show_rows(self, rows: ChangeRows, templates: tuple[str, ...]) -> None:
        self._rows = rows
        self._name_templates(templates)
        self._offer_kinds(rows)
        self.table.rows.set_rows(rows.rows)

    def select_path(self, path: str) -> bool:
        rows = self._rows.rows if self._rows else ()
        wanted = next((each for each in rows if each.change.record.path == path), None)
        if wanted and not self.table.select(wanted):
            self.kinds.setCurrentIndex(0)
            self.table.select(wanted)
        return wanted is not None

    def _name_templates(self, names: tuple[str, ...]) -> None:
        named = ", ".join(f"“{name}”" for name in names[:_MOST_TEMPLATES_NAMED])
        if (others := len(names) - _MOST_TEMPLATES_NAMED) > 0:
            named = self.tr("{names} and {number} more").format(names=named, number=others)
        one, many = self.tr("The template {names} changed."), self.tr("The templates {names} changed.")
        self.templates.setText((many if names[1:] else one).format(names=named) if names else "")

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

    def _narrow(self) -> None:
        kind = ChangeKind(chosen) if (chosen := self.kinds.currentData()) else None
        self.table.rows.set_filter((lambda each: each.change.kind is kind) if kind else None)
