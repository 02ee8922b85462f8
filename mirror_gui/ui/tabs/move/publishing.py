"""Asks which test folder to publish. The answer becomes a plan like any other."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mirror_gui.app.plans import past_plans
from mirror_gui.errors import UsageError
from mirror_gui.model.plan import Publish, Step
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.widgets import FolderField, column, primary_button
from mirror_gui.ui.widgets.forms import under_its_name
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class PublishDialog(Sheet):
    def __init__(
        self, workspace: Workspace, site: Site, parent: QWidget, then: Callable[[list[Step]], object]
    ) -> None:
        purpose = tr(
            "Makes “{name}” the same as the folder where you try changes out. You will first see which "
            "files are added, replaced and deleted. If a link would break, nothing is published."
        )
        super().__init__(
            workspace, site, parent, tr("Publish from a test folder"), purpose.format(name=site.name)
        )
        self._then = then
        self.folder = FolderField(tr("Test folder"))
        self.folder.setAccessibleName(tr("Test folder"))
        self.compare_button = primary_button(tr("Compare the folders"), self._compare)
        self.lay_out(column(under_its_name(self.folder)), self.compare_button)
        workspace.query(self, lambda _: _last_test_folder(workspace, site), self._suggest)

    def _suggest(self, folder: str) -> None:
        if self.folder.folder() is None:
            self.folder.set_folder(folder)

    def _compare(self) -> None:
        folder = self.folder.folder()

        def checked(_: Monitor) -> Path:
            if folder is None:
                raise UsageError(tr("Choose the test folder first."))
            if not folder.is_dir():
                headline = tr("There is no folder {folder}.").format(folder=folder)
                raise UsageError(headline, tr("If it is on a drive or a share, connect that."))
            return folder.resolve()

        self.run(checked, self._checked)

    def _checked(self, folder: Path) -> None:
        self.accept()
        self._then([Publish(str(folder))])


def _last_test_folder(workspace: Workspace, site: Site) -> str:
    steps = (step for plan in past_plans(workspace.app, site) for step in plan.steps)
    return next((step.test_folder for step in steps if isinstance(step, Publish)), "")
