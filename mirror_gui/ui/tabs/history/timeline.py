"""The list of versions, and the disk space that they take."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QProgressBar, QWidget

from mirror_gui.disk import MEGABYTE
from mirror_gui.model.files import Version
from mirror_gui.ui import wording
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import STRETCH, Column, Label, RowsModel, RowsTable, column, row
from mirror_gui.ui.wording import tr

BUDGETS = tuple(megabytes * MEGABYTE for megabytes in (100, 250, 500, 1024, 2048, 5120, 10_240, 51_200))
_BAR_STEPS = 1000
_ICONS = {"sync": "sync", "restore": "undo", "move": "folder-move"}


class VersionRow(NamedTuple):
    version: Version
    when: str
    what: str
    is_current: bool


def version_rows(versions: Sequence[Version], now: float) -> list[VersionRow]:
    """Newest first."""
    rows = [VersionRow(each, when(each, now), _what(each), each is versions[-1]) for each in versions]
    return rows[::-1]


def when(version: Version, now: float) -> str:
    day = wording.day(version.time, now)
    return f"{day[:1].upper()}{day[1:]}, {wording.clock(version.time)}"


def version_table() -> RowsTable[VersionRow]:
    columns: list[Column[VersionRow]] = [
        Column(tr("Version"), lambda row: str(row.version.id), lambda row: row.version.id, width=7),
        Column(tr("When"), lambda row: row.when, lambda row: row.version.time, width=21),
        Column(
            tr("What happened"), lambda row: row.what, icon=lambda row: _ICONS.get(row.version.cause, "copy")
        ),
        Column(
            tr("Files"),
            lambda row: f"{row.version.files:,}",
            lambda row: row.version.files,
            width=6,
            numeric=True,
        ),
        Column(
            "", lambda row: tr("Your copy now") if row.is_current else "", tone=lambda _: "good", width=13
        ),
    ]
    return RowsTable(RowsModel(columns), tr("Versions"), key=lambda row: row.version.id)


def _what(version: Version) -> str:
    if version.cause == "restore":
        return tr("Restored from an earlier version")
    if version.cause == "move":
        return tr("Files were moved in the copy")
    if version.cause == "take-over":
        return tr("An existing copy was taken over")
    if version.id == 1:
        return tr("First copy")
    if version.templates:
        return tr("Synced; template changed: {names}").format(names=", ".join(version.templates))
    return tr("Synced")


def budget_words(size: int) -> str:
    """Budgets are set in multiples of 1,024, and should read as the round numbers that were meant."""
    step = 1024 * MEGABYTE if size >= 1024 * MEGABYTE else MEGABYTE
    return wording.size(size * (10**6 if step == MEGABYTE else 10**9) // step)


class Budget(QWidget):
    chosen = Signal(object)  # bytes, which may be more than Qt's int holds

    def __init__(self) -> None:
        super().__init__()
        self.words = Label(role="muted")
        self.bar = QProgressBar(maximum=_BAR_STEPS)
        self.bar.setAccessibleName(self.tr("Space used by old versions"))
        self.bar.setFixedWidth(3 * Space.XXL)
        self.limit = QComboBox()
        self.limit.setAccessibleName(self.tr("Space for old versions"))
        self.limit.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.limit.activated.connect(lambda: self.chosen.emit(self.limit.currentData()))
        rule = self.tr(
            "Every version is kept for a day, then one a day for a month, then one a month. "
            "When the space is used up, the oldest go first."
        )
        use = row(self.words, self.limit, Space.XS, self.bar, STRETCH)
        self.setLayout(column(use, Label(rule, "muted", wrap=True), spacing=Space.XS))

    def show_use(self, used: int, budget: int) -> None:
        self.words.setText(self.tr("Old versions take {size} of").format(size=wording.size(used)))
        self.bar.setValue(min(_BAR_STEPS, _BAR_STEPS * used // max(1, budget)))
        sizes = sorted({budget, *BUDGETS})
        self.limit.clear()
        for size in sizes:
            self.limit.addItem(budget_words(size), size)
        self.limit.setCurrentIndex(sizes.index(budget))
