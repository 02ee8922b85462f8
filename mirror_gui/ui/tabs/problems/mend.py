"""Asks where broken links should lead, and opens the plan that points them there."""

from PySide6.QtWidgets import QWidget

from mirror_gui.app import plans
from mirror_gui.model.plan import Relink
from mirror_gui.model.site import Site
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.widgets.controls import primary_button
from mirror_gui.ui.widgets.forms import line_edit, under_its_name
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class MendDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget, old: str, suggestion: str) -> None:
        purpose = tr("Every link to {old} is changed. You will see the plan before anything happens.")
        super().__init__(workspace, site, parent, tr("Mend the links"), purpose.format(old=old))
        self._old = old
        self.new = line_edit(tr("Point them at"), suggestion, example=tr("A file, a folder or a web address"))
        self.show_button = primary_button(tr("Show the plan"), self._check)
        self.lay_out(column(under_its_name(self.new)), self.show_button)
        self.new.setFocus()
        self.new.selectAll()

    def _check(self) -> None:
        app, site, step = self.app, self.site, Relink(self._old, self.new.text().strip())
        self.run(lambda _: plans.check_relink(app, site, step), lambda _: self._open_plan(step))

    def _open_plan(self, step: Relink) -> None:
        self.accept()
        self.workspace.plan_wanted.emit([step])
