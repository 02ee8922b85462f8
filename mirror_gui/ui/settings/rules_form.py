"""What to copy."""

import re
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import UsageError
from mirror_gui.links.addresses import resolve, typed_address, without_credentials
from mirror_gui.model.site import CopyRules
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import STRETCH, Label, column, quiet_button, row
from mirror_gui.ui.widgets.forms import LinesField, check_box, explained, labelled, number_box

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
        for box in (self.this_host_only, self.ignore_robots, self.feeds):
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
        )

    def extra_addresses(self, origin: str) -> tuple[str, ...]:
        """Raises UsageError for a line that is no address."""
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


def _megabytes(byte_count: int | None) -> int:
    return 0 if byte_count is None else max(1, round(byte_count / MEGABYTE))
