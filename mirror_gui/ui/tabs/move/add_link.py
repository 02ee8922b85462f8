"""Adds one outside link to the register."""

from PySide6.QtWidgets import QCheckBox, QWidget

from mirror_gui.app import notices
from mirror_gui.model.site import Site
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.widgets import (
    column,
    primary_button,
)
from mirror_gui.ui.widgets.forms import line_edit, under_its_name
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class AddLinkDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget) -> None:
        purpose = tr("A page on another site that links to one of yours.")
        super().__init__(workspace, site, parent, tr("Add an outside link"), purpose)
        self.their_page = line_edit(tr("Their page"), example="https://example.org/links.html")
        self.our_page = line_edit(
            tr("Your page that it links to"), example=tr("Its address, or news/index.html")
        )
        self.email = line_edit(tr("Whom to tell (optional)"), example="name@example.org")
        self.tell_box = QCheckBox(tr("Also tell them when the page changes"))
        self.add_button = primary_button(tr("Add"), self._add)
        fields = map(under_its_name, (self.their_page, self.our_page, self.email))
        self.lay_out(column(*fields, self.tell_box), self.add_button)

    def _add(self) -> None:
        app, site, wanted = self.app, self.site, self.tell_box.isChecked()
        theirs, ours, email = self.their_page.text(), self.our_page.text(), self.email.text()
        self.run(
            lambda _: notices.add_outside_link(app, site, theirs, ours, email, wants_changes=wanted),
            lambda _: self.accept(),
        )
