"""The overview: one row for each site."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.background.summary import Summary
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, button, primary_button
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import column, row
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, show_two_lines, two_lines


class SiteRow(NamedTuple):
    site: Site
    summary: Summary
    synced_at: float
    checked: str
    unread: int


class Overview(QWidget):
    site_chosen = Signal(str)

    def __init__(self, states: SiteStates, actions: SiteActions) -> None:
        super().__init__()
        self._states, self._actions = states, actions
        columns: list[Column[SiteRow]] = [
            Column(self.tr("Site"), lambda row: two_lines(row.site.name, wording.address_of(row.site))),
            Column(self.tr("Kept in"), lambda row: _place(row.site), tooltip=lambda row: row.site.folder),
            Column(self.tr("Last check"), lambda row: row.checked, lambda row: row.synced_at, width=13),
            Column(
                self.tr("Unread"),
                lambda row: wording.edits(row.unread) if row.unread else "",
                lambda row: row.unread,
                tone=lambda _: "accent",
                width=8,
            ),
            Column(
                self.tr("State"),
                lambda row: row.summary.brief,
                icon=lambda row: row.summary.icon_name,
                tooltip=lambda row: row.summary.sentence,
                width=18,
            ),
        ]
        self.table = RowsTable(RowsModel(columns), self.tr("All sites"), key=lambda row: row.site.id)
        show_two_lines(self.table, 0, 1)
        self.table.entries_for = self._entries
        self.table.row_activated.connect(lambda row: self.site_chosen.emit(row.site.id))
        self.sentence, self.search = ElidedLabel(role="muted"), SearchField()
        self.search.setMaximumWidth(5 * Space.XXL)
        self.search.searched.connect(self.table.rows.set_search)
        self.sync_button = primary_button(self.tr("Sync all"), states.sync_all, "sync")
        self.sync_button.setShortcut("F5")
        self.travel_button = button(self.tr("Ready to travel?"), self._travel, "travel")
        self.digest_button = button(self.tr("What changed…"), self._digest, "changed")
        title = ElidedLabel(self.tr("All sites"), "title")
        top = row(title, self.digest_button, self.travel_button, self.sync_button, grow=title)
        whole = column(top, row(self.sentence, self.search, grow=self.sentence), self.table, spacing=Space.S)
        whole.setContentsMargins(Space.L, Space.M, Space.L, Space.M)
        self.setLayout(whole)

    def refresh(self) -> None:
        states, now = self._states, self._states.workspace.app.clock()
        times = [(site, states.status(site).synced_at) for site in states.sites]
        rows = [
            SiteRow(
                site, states.summary(site), at, wording.ago(at, now) if at else "", states.unread.of(site)
            )
            for site, at in times
        ]
        if rows != list(self.table.rows.shown()):
            self.table.rows.set_rows(rows)
        self.sentence.setText(states.summary_of_all().sentence)
        for each in (self.sync_button, self.travel_button, self.digest_button):
            each.setEnabled(any(site.is_mirrored for site in states.sites))

    def _entries(self, row: SiteRow) -> list[Entry]:
        show = Entry(self.tr("Show"), partial(self.site_chosen.emit, row.site.id), "changed")
        return [show, *self._actions.entries_for(row.site)]

    def _travel(self) -> None:
        from mirror_gui.ui.all_sites.travel import TravelAllDialog

        TravelAllDialog(self._states.workspace, self._states.sites, self.window()).open()

    def _digest(self) -> None:
        from mirror_gui.ui.all_sites.digest import DigestDialog

        DigestDialog(self._states.workspace, self.window()).open()


def _place(site: Site) -> str:
    folder = Path(site.folder)
    return two_lines(folder.name, str(folder.parent))
