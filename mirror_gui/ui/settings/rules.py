"""The rules of what to copy, and a preview of what they would take out of the copy."""

import re
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.links.addresses import resolve, typed_address, without_credentials
from mirror_gui.model.reasons import Verdict
from mirror_gui.model.report import RulesPreview
from mirror_gui.model.site import CopyRules, Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, quiet_button
from mirror_gui.ui.widgets.dialogs import tell
from mirror_gui.ui.widgets.forms import (
    TYPING_PAUSE_MS,
    LinesField,
    check_box,
    explained,
    labelled,
    number_box,
)
from mirror_gui.ui.widgets.layouts import STRETCH, column, row
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable
from mirror_gui.ui.workspace import Workspace

_NO_DEPTH_LIMIT = -1


class RulesForm(QWidget):
    changed = Signal()

    def __init__(self, rules: CopyRules, extra_addresses: tuple[str, ...] = ()) -> None:
        super().__init__()
        self._given = rules
        self.exclude = LinesField(example=self.tr("Such as /archive/ or *.zip"))
        self.include = LinesField(example=self.tr("Empty for every page"))
        self.extra = LinesField(extra_addresses, self.tr("Such as /offers/secret.html"))
        self.parameters = QLineEdit()
        self.clicks = number_box(0, _NO_DEPTH_LIMIT, 999, self.tr("clicks"), self.tr("No limit"))
        self.largest = number_box(0, 0, 9_999_999, self.tr("MB"), self.tr("No limit"))
        self.this_host_only = check_box(self.tr("This host only"))
        self.ignore_robots = check_box(self.tr("This is my site: also copy what it tells programs to skip"))
        self.feeds = check_box(self.tr("Also copy feeds and other addresses meant for programs"))
        kinds = {
            Verdict.EDITING: self.tr("Forms for editing"),
            Verdict.HISTORY: self.tr("Old versions"),
            Verdict.PRINT: self.tr("Print and export views"),
            Verdict.TOOLS: self.tr("The site’s tools"),
            Verdict.REPLIES: self.tr("Reply links"),
            Verdict.SORTING: self.tr("Other sort orders"),
            Verdict.CALENDAR: self.tr("Empty calendar pages"),
        }
        self.views = {kind.value: check_box(words) for kind, words in kinds.items()}
        boxes = list(self.views.values())
        views = row(*(column(*boxes[at::3], STRETCH, spacing=Space.XS) for at in range(3)), spacing=Space.L)
        patterns = row(
            labelled(self.tr("Leave out addresses with"), self.exclude),
            labelled(self.tr("Copy only pages with"), self.include),
            spacing=Space.L,
        )
        self.setLayout(
            column(
                column(
                    patterns,
                    Label(self.tr("One on each line. A * stands for anything."), "muted"),
                    spacing=Space.XS,
                ),
                row(
                    labelled(self.tr("Follow links as far as"), self.clicks),
                    labelled(self.tr("Leave out files larger than"), self.largest),
                    spacing=Space.L,
                ),
                column(
                    explained(
                        self.this_host_only, self.tr("Pictures and styles from other hosts are left out.")
                    ),
                    explained(self.ignore_robots, self.tr("Disregards robots.txt and nofollow.")),
                    self.feeds,
                    spacing=Space.S,
                ),
                column(
                    Label(self.tr("Also copy what is made for editors"), "strong"), views, spacing=Space.XS
                ),
                labelled(self.tr("Also copy these pages, though nothing links to them"), self.extra),
                labelled(
                    self.tr("Parts of an address to ignore"),
                    self.parameters,
                    self.tr("Names after the “?” that do not change the page, such as tracking codes."),
                ),
                row(
                    quiet_button(self.tr("Go back to the usual rules"), lambda: self._show(CopyRules())),
                    STRETCH,
                ),
                spacing=Space.L,
            )
        )
        self._show(rules)
        for text in (self.exclude, self.include, self.extra, self.parameters):
            text.textChanged.connect(self.changed)
        for number in (self.clicks, self.largest):
            number.valueChanged.connect(self.changed)
        for box in (self.this_host_only, self.ignore_robots, self.feeds, *boxes):
            box.toggled.connect(self.changed)

    def rules(self) -> CopyRules:
        largest: int | None = self.largest.value() * MEGABYTE or None
        if self.largest.value() == _megabytes(self._given.max_file_bytes):
            largest = self._given.max_file_bytes  # The command line can set a finer one.
        return replace(
            self._given,
            include=self.include.lines(),
            exclude=self.exclude.lines(),
            ignored_parameters=tuple(re.findall(r"[^\s,]+", self.parameters.text())),
            max_depth=None if self.clicks.value() == _NO_DEPTH_LIMIT else self.clicks.value(),
            max_file_bytes=largest,
            this_host_only=self.this_host_only.isChecked(),
            obey_robots=not self.ignore_robots.isChecked(),
            skip_machine_addresses=not self.feeds.isChecked(),
            views=tuple(sorted(kind for kind, box in self.views.items() if box.isChecked())),
        )

    def extra_addresses(self, origin: str) -> tuple[str, ...]:
        """The further addresses to copy. Raises UsageError for a line that is no address."""
        return tuple(self._address(line, origin) for line in self.extra.lines())

    def _address(self, line: str, origin: str) -> str:
        if "://" in line:
            return without_credentials(typed_address(line))
        if line.startswith("/") and (address := resolve(origin, line)):
            return address
        headline = self.tr("“{line}” is not the address of a page.").format(line=line)
        raise UsageError(
            headline, self.tr("Under “Also copy these pages”, begin each line with / or https://")
        )

    def _show(self, rules: CopyRules) -> None:
        self.include.setPlainText("\n".join(rules.include))
        self.exclude.setPlainText("\n".join(rules.exclude))
        self.parameters.setText(", ".join(rules.ignored_parameters))
        self.parameters.setCursorPosition(0)
        self.clicks.setValue(_NO_DEPTH_LIMIT if rules.max_depth is None else rules.max_depth)
        self.largest.setValue(_megabytes(rules.max_file_bytes))
        self.this_host_only.setChecked(rules.this_host_only)
        self.ignore_robots.setChecked(not rules.obey_robots)
        self.feeds.setChecked(not rules.skip_machine_addresses)
        for kind, box in self.views.items():
            box.setChecked(kind in rules.views)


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

        def work(monitor: Monitor) -> RulesPreview:
            from mirror_gui.app.sites import preview

            return preview(app, site, rules, monitor)

        self._workspace.query(self, work, self._show, lambda error: self.tell("bad", str(error)))

    def _show(self, preview: RulesPreview) -> None:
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


def _megabytes(byte_count: int | None) -> int:
    return 0 if byte_count is None else max(1, round(byte_count / MEGABYTE))
