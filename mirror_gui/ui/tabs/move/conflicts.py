"""What a publish leaves as it is in production, and the choice to overwrite some of it."""

from collections.abc import Callable
from operator import attrgetter

from PySide6.QtWidgets import QWidget

from mirror_gui.model.conflicts import EXPLANATIONS, Conflict
from mirror_gui.model.plan import Plan, Publish, Step
from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.sheet import ExplainedTable, Sheet
from mirror_gui.ui.widgets.controls import button
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.widgets.table import Column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


def conflict_columns() -> list[Column[Conflict]]:
    return [
        Column(tr("File"), attrgetter("path")),
        Column(
            tr("Why it stays"),
            lambda conflict: tr(EXPLANATIONS[conflict.cause]),
            icon=lambda conflict: "warning" if conflict.holds_back else "info",
        ),
    ]


def conflicts_in_words(plan: Plan) -> str:
    if held := plan.held_back:
        return tr("Not published, to keep production’s version: {files}.").format(
            files=wording.files(len(held))
        )
    return tr("Left as it is in production: {files}.").format(files=wording.files(len(plan.conflicts)))


class ConflictsDialog(Sheet):
    """`then` gets the steps of a plan that also overwrites the chosen files."""

    def __init__(
        self,
        workspace: Workspace,
        site: Site,
        parent: QWidget,
        plan: Plan,
        then: Callable[[list[Step]], object],
    ) -> None:
        purpose = tr(
            "Choose the files that should become as they are in the test folder. One that the test folder "
            "lacks is deleted. You will see the plan again before anything changes."
        )
        super().__init__(workspace, site, parent, tr("Overwrite production’s files"), purpose)
        (self._step,), self._then = plan.steps, then
        empty = EmptyState("good", tr("No conflicts"))
        self.files = ExplainedTable(conflict_columns(), tr("Conflicts"), empty)
        self.files.set_rows(plan.conflicts)
        self.overwrite_button = button(tr("Overwrite the chosen files"), self._overwrite)
        self.overwrite_button.setEnabled(False)
        self.files.table.selectionModel().selectionChanged.connect(self._update)
        self.lay_out(column(self.files), self.overwrite_button, is_form=False, lines=(44, 26))

    def _update(self) -> None:
        self.overwrite_button.setEnabled(bool(self.files.selected()))

    def _overwrite(self) -> None:
        assert isinstance(self._step, Publish)
        chosen = (*self._step.overwrite, *(conflict.path for conflict in self.files.selected()))
        self.accept()
        self._then([Publish(self._step.test_folder, chosen)])
