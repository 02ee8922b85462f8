"""Ready to travel, for every copy in turn."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from mirror_gui.app.travel import Readiness, Verdict, check_readiness
from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Progress
from mirror_gui.ui import wording
from mirror_gui.ui.theme import Space
from mirror_gui.ui.travel import WIDTH, TravelDialog, verdict_words
from mirror_gui.ui.widgets.controls import IconLabel, Label, button, primary_button
from mirror_gui.ui.widgets.layouts import STRETCH, column, resize_within_screen, row
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, show_two_lines, two_lines
from mirror_gui.ui.workspace import Task, Workspace


class VerdictRow(NamedTuple):
    site: Site
    icon: str
    words: str
    readiness: Readiness | None = None


class TravelAllDialog(QDialog):
    """Starts as soon as it opens. Closing it stops the check."""

    def __init__(self, workspace: Workspace, sites: Sequence[Site], parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._waiting = [each for each in sites if each.is_mirrored]
        self._rows = {each.id: VerdictRow(each, "clock", self.tr("Waiting")) for each in self._waiting}
        self._task: Task | None = None
        self.setWindowTitle(self.tr("Ready to travel?"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._icon = IconLabel("travel", 44, "accent")
        self.headline = Label(self.tr("Checking your copies…"), "title", wrap=True)
        columns: list[Column[VerdictRow]] = [
            Column(self.tr("Site"), lambda row: row.site.name, width=24),
            Column(self.tr("Verdict"), lambda row: row.words, icon=lambda row: row.icon),
        ]
        self.table = RowsTable(
            RowsModel(columns, self._rows.values()), self.tr("Verdicts"), lambda row: row.site.id
        )
        show_two_lines(self.table, 1)
        self.details_button = button(self.tr("Details…"), lambda: self._explain(self.table.current_row()))
        self.details_button.setEnabled(False)
        self.close_button = primary_button(self.tr("Cancel"), self.accept)
        top = row(self._icon, self.headline, spacing=Space.L, grow=self.headline)
        foot = row(self.details_button, STRETCH, self.close_button)
        self.setLayout(column(top, self.table, foot, spacing=Space.L, margin=Space.XL))
        resize_within_screen(self, WIDTH, 11 * Space.XXL)
        self.table.row_changed.connect(
            lambda row: self.details_button.setEnabled(bool(row and row.readiness))
        )
        self.table.row_activated.connect(self._explain)
        self.table.entries_for = lambda row: (
            [Entry(self.tr("Details…"), partial(self._explain, row))] * bool(row.readiness)
        )
        self.finished.connect(self._stop)
        self._check_the_next()

    def _check_the_next(self) -> None:
        if not self._waiting:
            self._task = None
            self._sum_up()
            return
        site = self._waiting.pop(0)
        work = partial(check_readiness, self._workspace.app, site)
        self._site = site
        self._task = self._workspace.start(
            site, self.tr("Getting ready to travel"), work, on_error=lambda _: None
        )
        self._task.progressed.connect(self._show_progress)
        self._task.finished.connect(self._ended)

    def _show_progress(self, progress: Progress) -> None:
        self._show(VerdictRow(self._site, "sync", wording.step(progress)))

    def _ended(self) -> None:
        assert self._task
        if (readiness := self._task.result) is not None:
            icon_name, headline = verdict_words(readiness)
            size = f"{wording.pages(readiness.pages)}, {wording.size(readiness.size)}"
            words = two_lines(headline, readiness.reason.headline if readiness.reason else size)
            self._show(VerdictRow(self._site, icon_name, words, readiness))
        else:
            why = self._task.error.headline if isinstance(self._task.error, MirrorError) else ""
            self._show(VerdictRow(self._site, "warning", two_lines(self.tr("It could not be checked"), why)))
        self._check_the_next()

    def _show(self, changed: VerdictRow) -> None:
        self._rows[changed.site.id] = changed
        self.table.rows.set_rows(self._rows.values())

    def _sum_up(self) -> None:
        ready = sum(
            bool(each.readiness and each.readiness.verdict is Verdict.READY) for each in self._rows.values()
        )
        some = self.tr("{ready} of {all} copies are ready to travel").format(ready=ready, all=len(self._rows))
        self.headline.setText(self.tr("Every copy is ready to travel") if ready == len(self._rows) else some)
        self._icon.set_icon("good" if ready == len(self._rows) else "warning")
        self.close_button.setText(self.tr("Close"))

    def _explain(self, chosen: VerdictRow | None) -> None:
        if chosen and chosen.readiness:
            TravelDialog(self._workspace, chosen.site, self, chosen.readiness).open()

    def _stop(self) -> None:
        if self._task:
            self._task.finished.disconnect(self._ended)
            self._task.cancel()
            self._task = None
