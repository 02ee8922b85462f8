"""Says, while the rules are being typed, what they would take out of the copy."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.settings.rules_form import RulesForm
from mirror_gui.ui.widgets import Banner, Column, RowsModel, RowsTable, tell
from mirror_gui.ui.widgets.fields import TYPING_PAUSE_MS
from mirror_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from mirror_gui.model.report import RulesPreview


class RulesPreviewBanner(Banner):
    def __init__(self, workspace: Workspace, site: Site, form: RulesForm) -> None:
        super().__init__()
        self.tell("info", self.tr("Change a rule to see here what it would skip."))
        self._workspace = workspace
        self._site = site
        self._form = form
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._ask)
        form.changed.connect(self._pause.start)

    def _ask(self) -> None:
        app, rules = self._workspace.app, self._form.rules()
        try:
            site = replace(self._site, extra_addresses=self._form.extra_addresses(self._site.scope.origin))
        except MirrorError:  # Half typed.
            site = self._site

        def work(monitor: Monitor) -> "RulesPreview":
            from mirror_gui.app.sites import preview

            return preview(app, site, rules, monitor)

        self._workspace.query(self, work, self._show, lambda error: self.tell("bad", str(error)))

    def _show(self, preview: "RulesPreview") -> None:
        skipped = preview.pages + preview.other_files
        if not preview.pages_in_copy:
            self.tell("info", self.tr("After the first sync, you can see here what a rule would skip."))
        elif not skipped:
            self.tell("info", self.tr("This would skip nothing that is in the copy now."))
        else:
            others = wording.count(len(preview.other_files), self.tr("other file"), self.tr("other files"))
            pattern = (
                self.tr("This would skip {pages} of {all:,}, and {others}.")
                if preview.other_files
                else self.tr("This would skip {pages} of {all:,}.")
            )
            words = pattern.format(
                pages=wording.pages(len(preview.pages)), all=preview.pages_in_copy, others=others
            )
            self.tell("warning", words, [(self.tr("Show which"), lambda: self._list(words, skipped))])

    def _list(self, headline: str, paths: tuple[str, ...]) -> None:
        dialog = tell(
            self, "info", headline, self.tr("They leave the copy at the next sync, and stay in its history.")
        )
        model: RowsModel[str] = RowsModel([Column(self.tr("File"), str)], paths, dialog)
        dialog.body.addWidget(RowsTable(model, self.tr("Files that would be skipped")))
