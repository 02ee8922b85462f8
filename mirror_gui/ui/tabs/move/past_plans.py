"""The plans that were applied to a site."""

from PySide6.QtWidgets import QWidget

from mirror_gui.app.plans import past_plans
from mirror_gui.model.applied import PastPlan
from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.explained_table import ExplainedTable
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.tabs.move.steps import describe, describe_all
from mirror_gui.ui.widgets import Column, EmptyState, column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

_STEPS_IN_TOOLTIP = 20


class PastPlansDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget) -> None:
        purpose = tr("Undo takes plans back one at a time, starting with the newest.")
        super().__init__(workspace, site, parent, tr("Earlier plans"), purpose)
        now = self.app.clock()
        columns: list[Column[PastPlan]] = [
            Column(tr("When"), lambda plan: wording.moment(plan.time, now), lambda plan: plan.time, width=17),
            Column(tr("Plan"), lambda plan: describe_all(plan.steps), tooltip=_in_full),
            Column(
                tr("State"),
                lambda plan: tr("Undone") if plan.is_undone else tr("Applied"),
                icon=lambda plan: "undo" if plan.is_undone else "good",
                width=9,
            ),
        ]
        empty = EmptyState("history", tr("No plans yet"), tr("Each plan that you apply is listed here."))
        self.plans = ExplainedTable(columns, tr("Earlier plans"), empty)
        self.lay_out(column(self.plans), None, is_form=False, lines=(52, 26))
        self.run(lambda _: past_plans(workspace.app, site), self.plans.set_rows)


def _in_full(plan: PastPlan) -> str:
    return "\n".join([plan.summary, *map(describe, plan.steps[:_STEPS_IN_TOOLTIP])])
