"""Wires the tree, the plan and the "More tools" menu to the site that is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt

from mirror_gui.app import plans
from mirror_gui.app.notices import outbox
from mirror_gui.app.plan_outline import Outline, outline_of
from mirror_gui.errors import MirrorError
from mirror_gui.model.applied import PastPlan, Undone
from mirror_gui.model.plan import Relink, Repair, Step
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.tabs.move.draft import Draft, review_of
from mirror_gui.ui.tabs.move.plan_panes import OutcomePane, PlanPane
from mirror_gui.ui.tabs.move.steps import describe_all
from mirror_gui.ui.tabs.move.tools_menu import ToolsMenu
from mirror_gui.ui.tabs.move.tree_pane import TreePane
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import button, quiet_button
from mirror_gui.ui.widgets.dialogs import confirm
from mirror_gui.ui.widgets.layouts import FlowLayout, column, panel, row, splitter, stack
from mirror_gui.ui.widgets.notices import Banner, EmptyState
from mirror_gui.ui.workspace import Workspace


@dataclass(frozen=True)
class _Facts:
    last_plan: PastPlan | None = None  # The one that Undo takes back.
    noticed: Sequence[Repair] = ()
    notices: int = 0


class MoveTab(SiteTab):
    draft: Draft

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._drafts: dict[str, Draft] = {}
        self._facts = _Facts()
        self.repair_banner = Banner()
        self.files = TreePane(workspace)
        self.more = ToolsMenu(workspace, self)
        self.outbox_button = quiet_button(self.tr("Outbox"), self.more.open_outbox, "mail")
        self.undo_button = button(self.tr("Undo…"), self._ask_to_undo)
        self.more_button = button(self.tr("More tools") + " ")
        self.more_button.setMenu(self.more)
        self.invitation = EmptyState("folder-move", "")
        self.plan = PlanPane(workspace)
        self.outcome = OutcomePane(workspace)
        self.outcome.undo_wanted.connect(self._ask_to_undo)
        self.outcome.move_back_wanted.connect(self._review_move_back)
        self.outcome.outbox_wanted.connect(self.more.open_outbox)
        self.outcome.redirects_wanted.connect(self.more.open_redirects)
        self.outcome.worklist_wanted.connect(self.more.save_page)
        self._right = stack(self.invitation, self.plan, self.outcome)
        halves = splitter(self.files, self._right, 29)
        for_files = FlowLayout(*self.files.buttons.values(), spacing=Space.S - 2)
        for_plans = row(self.outbox_button, self.undo_button, self.more_button, spacing=Space.S - 2)
        commands = row(for_files, for_plans, grow=for_files)
        commands.setAlignment(for_plans, Qt.AlignmentFlag.AlignTop)
        self.no_files = EmptyState("folder-move", "")
        self._pages = stack(panel(column(commands, halves, grow=halves)), self.no_files)
        self.setLayout(column(self.repair_banner, self._pages))
        self.outbox_button.hide()

    def set_site(self, site: Site) -> None:
        if site.id not in self._drafts:
            made = self._drafts[site.id] = Draft(self.workspace, site)
            made.changed.connect(self._show_draft)
            made.reshaped.connect(self.invalidate)
        draft = self._drafts[site.id]
        draft.site = site
        if draft is not getattr(self, "draft", None):
            self.draft = self.more.draft = draft
            self.files.set_draft(draft)
            self._pages.setCurrentIndex(0)
            self._show_facts(_Facts())
        super().set_site(site)

    def load(self) -> None:
        app, site = self.workspace.app, self.site
        steps, new_folders = self.draft.steps, set(self.draft.new_folders)

        def read(monitor: Monitor) -> tuple[Outline, _Facts]:
            tree, locks = plans.site_tree(app, site), plans.permanent_addresses(app, site)
            last = next((plan for plan in plans.past_plans(app, site) if not plan.is_undone), None)
            facts = _Facts(last, plans.noticed_moves(app, site), len(outbox(app, site)))
            return outline_of(tree, steps, new_folders, locks, Path(site.folder), monitor), facts

        self.workspace.query(self, read, self._loaded, self._failed)

    def select(self, path: str) -> None:
        if path:
            self.files.select(path)

    def propose(self, steps: Sequence[Step]) -> None:
        """Opens a plan of these steps. Mending joins other mending; any other open plan is asked about."""
        draft = self.draft
        if draft.is_writing:
            return
        if all(isinstance(step, Relink) for step in draft.steps):
            olds = {step.old for step in steps if isinstance(step, Relink)}
            draft.set_steps(
                [*(each for each in draft.steps if isinstance(each, Relink) and each.old not in olds), *steps]
            )
        else:
            self.more.replacing(lambda: draft.set_steps(steps))

    def _loaded(self, loaded: tuple[Outline, _Facts]) -> None:
        outline, facts = loaded
        self.files.show_outline(outline)
        self._show_facts(facts)
        self.count_changed.emit(len(facts.noticed) + facts.notices)
        if self.site.is_mirrored:
            how = self.tr("After the first sync, the folders of your copy appear here to be rearranged.")
        else:
            how = self.tr("The folder's files appear here once it has been read, and you can then move them.")
        self.no_files.tell("folder-move", self.tr("Nothing to move yet"), how)
        is_bare = not (outline.tree.files or self.draft.steps or facts.last_plan)
        self._pages.setCurrentIndex(int(is_bare))

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MirrorError):
            self.no_files.tell("warning", error.headline, error.advice)
            self._pages.setCurrentWidget(self.no_files)
        else:
            self.workspace.show_error(error)

    def _show_facts(self, facts: _Facts) -> None:
        self._facts = facts
        self.outbox_button.setText(self.tr("Outbox {count:,}").format(count=facts.notices))
        self.outbox_button.setVisible(bool(facts.notices))
        self._show_draft()

    def _show_draft(self) -> None:
        draft = self.draft
        self.files.update_commands()
        self.undo_button.setEnabled(self._facts.last_plan is not None and not draft.is_writing)
        if draft.steps or draft.review or draft.task or draft.error:
            self.plan.show_draft(draft)
            self._right.setCurrentWidget(self.plan)
        elif draft.outcome:
            self.outcome.show_outcome(draft.outcome, draft.site, self._facts.notices)
            self._right.setCurrentWidget(self.outcome)
        else:
            how = self.tr(
                "Drag a file or folder onto another folder, or select it and choose “Move…”. "
                "You will see every link that would be updated. Nothing changes until you apply the plan."
            )
            self.invitation.tell("folder-move", self.tr("Move without breaking links"), how)
            self._right.setCurrentWidget(self.invitation)
        self._show_repair_offer()

    def _show_repair_offer(self) -> None:
        noticed = tuple(self._facts.noticed)
        plan_has_banner = self._right.currentWidget() is self.plan and not self.plan.banner.isHidden()
        if not noticed or noticed == self.draft.steps or self.draft.is_writing or plan_has_banner:
            self.repair_banner.hide()
            return
        if len(noticed) == 1:
            text = self.tr("{old} was moved to {new} outside Site Mirror. Links may be broken.")
        else:
            text = self.tr("{old} and {more:,} more were moved outside Site Mirror. Links may be broken.")
        actions = [
            (
                self.tr("Review the repair"),
                lambda: self.more.replacing(lambda: self.draft.set_steps(noticed)),
            ),
            (self.tr("Ignore"), self._ignore_noticed),
        ]
        text = text.format(old=noticed[0].old, new=noticed[0].new, more=len(noticed) - 1)
        self.repair_banner.tell("warning", text, actions)

    def _ignore_noticed(self) -> None:
        workspace, site = self.workspace, self.site
        workspace.start(site, self.tr("Updating"), lambda _: plans.dismiss_noticed(workspace.app, site))

    def _ask_to_undo(self) -> None:
        if last := self._facts.last_plan:
            when = wording.moment(last.time, self.workspace.app.clock())
            text = self.tr("Applied at {when}: {steps}. Its files and links go back to how they were.")
            text = text.format(when=when, steps=describe_all(last.steps))
            if self.draft.steps:
                text += " " + self.tr("The plan that is open now is discarded.")
            confirm(self, self.tr("Undo the last plan?"), text, self.tr("Undo"), self.draft.undo)

    def _review_move_back(self) -> None:
        assert isinstance(self.draft.outcome, Undone) and self.draft.outcome.move_back
        plan = self.draft.outcome.move_back
        self.draft.replace_with(self.tr("Working out the plan"), lambda _: review_of(plan))
