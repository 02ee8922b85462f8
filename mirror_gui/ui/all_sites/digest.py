"""What changed on all sites since a chosen time: on screen, as a page to save, and as an e-mail."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QDateTime, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDateTimeEdit, QDialog, QWidget

from mirror_gui.app.edits import Digest, digest_since, save_draft, save_page
from mirror_gui.links.addresses import is_web
from mirror_gui.model.edits import Edit
from mirror_gui.progress import Monitor
from mirror_gui.ui.preview.edit_list import icon_of, text_of
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button, primary_button
from mirror_gui.ui.widgets.dialogs import choose_where_to_save
from mirror_gui.ui.widgets.forms import SearchField, combo_box
from mirror_gui.ui.widgets.layouts import STRETCH, column, row
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, show_two_lines, two_lines
from mirror_gui.ui.wording import DAY
from mirror_gui.ui.workspace import Workspace


class DigestRow(NamedTuple):
    text: str
    icon: str
    site: str = ""  # in the row that heads a site
    edit: Edit | None = None


class DigestDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._digest: Digest | None = None
        self.setWindowTitle(self.tr("What changed"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.periods = combo_box(self.tr("Period"))
        for words, days in (
            (self.tr("The last day"), 1),
            (self.tr("The last week"), 7),
            (self.tr("The last 30 days"), 30),
            (self.tr("Since…"), 0),
        ):
            self.periods.addItem(words, days)
        self.periods.setCurrentIndex(1)
        self.since = QDateTimeEdit(calendarPopup=True)
        self.since.setKeyboardTracking(False)
        self.since.setAccessibleName(self.tr("Since"))
        self.since.setDisplayFormat("d MMM yyyy, HH:mm")
        self.search, self.banner = SearchField(), Banner()
        columns: list[Column[DigestRow]] = [
            Column(self.tr("Site"), lambda row: row.site, width=18),
            Column(self.tr("Edit"), lambda row: row.text, icon=lambda row: row.icon),
        ]
        self.table = RowsTable(RowsModel(columns), self.tr("Edits on all sites"))
        self.table.setSortingEnabled(False)
        self.table.entries_for = self._entries
        show_two_lines(self.table, 1)
        self.save_button = button(self.tr("Save as a page…"), self._ask_where, "save")
        self.mail_button = button(self.tr("Draft an e-mail"), self._draft, "mail")
        top = row(Label(self.tr("What changed"), "title"), STRETCH, self.periods, self.since, self.search)
        foot = row(self.save_button, self.mail_button, STRETCH, primary_button(self.tr("Close"), self.accept))
        self.setLayout(column(top, self.banner, self.table, foot, margin=Space.XL))
        self.resize(parent.size() * 0.9)
        self.search.setMaximumWidth(4 * Space.XXL)
        self.search.searched.connect(self.table.rows.set_search)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.periods.currentIndexChanged.connect(self._period_chosen)
        self.since.dateTimeChanged.connect(self._read)
        self.finished.connect(lambda: workspace.drop_query(self))
        self._period_chosen()

    def _period_chosen(self) -> None:
        self.since.setVisible(not (days := self.periods.currentData()))
        if days:
            self.since.setDateTime(
                QDateTime.fromSecsSinceEpoch(int(self._workspace.app.clock() - days * DAY))
            )

    def _read(self) -> None:
        app, since = self._workspace.app, self.since.dateTime().toSecsSinceEpoch()

        def read(monitor: Monitor) -> tuple[Digest, list[DigestRow]]:
            digest, rows = digest_since(app, since, monitor), []
            for each in digest.sections:
                rows.append(DigestRow(two_lines(*each.summary.split(". ", 1), ""), "info", each.site.name))
                rows += [DigestRow(text_of(edit), icon_of(edit), edit=edit) for edit in each.edits.edits]
            return digest, rows

        self._show((None, [DigestRow(self.tr("Comparing…"), "clock")]))
        self._workspace.query(self, read, self._show)

    def _show(self, found: tuple[Digest | None, list[DigestRow]]) -> None:
        self._digest, rows = found
        self.table.rows.set_rows(rows)
        self.banner.hide()
        for each in (self.save_button, self.mail_button):
            each.setEnabled(self._digest is not None)

    def _entries(self, chosen: DigestRow) -> list[Entry]:
        address = chosen.edit.spots[0].change.record.address if chosen.edit else ""
        entry = Entry(self.tr("Open on the live site"), partial(self._workspace.open_url, address), "globe")
        return [entry] if is_web(address) else []

    def _ask_where(self) -> None:
        choose_where_to_save(self, self.tr("Save as a page"), self.tr("What changed.html"), self.save)

    def save(self, file: Path) -> None:
        def saved(_: None) -> None:
            words = self.tr("Saved “{name}”.").format(name=file.name)
            self.banner.tell("good", words, [(self.tr("Open"), partial(self._workspace.open_path, file))])

        assert self._digest
        work = partial(
            save_page, self._workspace.app, self._digest, file, overwrite=True
        )  # the dialog has asked
        self._workspace.query(self, work, saved, key="save")

    def _draft(self) -> None:
        app, digest = self._workspace.app, self._digest
        assert digest
        self._workspace.query(self, lambda _: save_draft(app, digest), self._workspace.open_path, key="draft")
