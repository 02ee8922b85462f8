"""A plan's steps in words, and the list in which each can be taken out again."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent

from mirror_gui.links.paths import name_of, parent_of
from mirror_gui.model.plan import Delete, Move, Publish, Relink, Repair, Retarget, Step
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable
from mirror_gui.ui.wording import tr

_ICONS = {
    Move: "folder-move",
    Delete: "trash",
    Retarget: "link",
    Relink: "link",
    Repair: "link",
    Publish: "globe",
}
_MOST_IN_VIEW = 3


def describe(step: Step) -> str:
    match step:
        case Move(old, new) if parent_of(old) == parent_of(new):
            return tr("Rename {old} to {new}").format(old=old, new=name_of(new))
        case Move(old, new):
            return tr("Move {old} to {new}").format(old=old, new=new)
        case Delete(path):
            return tr("Delete {path}").format(path=path)
        case Retarget(old, new) | Relink(old, new):
            return tr("Link to {new} in place of {old}").format(old=old, new=new)
        case Repair(old, new):
            return tr("Repair links: {old} is now {new}").format(old=old, new=new)
        case Publish(folder):
            return tr("Publish from {folder}").format(folder=folder)


def describe_all(steps: Sequence[Step]) -> str:
    if len(steps) == 1:
        return describe(steps[0])
    return tr("{first}, and {more:,} more").format(first=describe(steps[0]), more=len(steps) - 1)


class StepList(RowsTable[tuple[int, Step]]):
    """The steps of a plan, each of which can be taken out. It is as high as they are, up to a few."""

    removal_wanted = Signal(int)

    def __init__(self) -> None:
        remove = tr("Remove")
        columns: list[Column[tuple[int, Step]]] = [
            Column(tr("Step"), lambda row: describe(row[1]), icon=lambda row: _ICONS[type(row[1])]),
            Column(
                remove,
                lambda _: remove,
                tone=lambda _: "accent",
                tooltip=lambda _: tr("Take this step out of the plan (Delete key)"),
                width=len(remove) + 1,
                numeric=True,
            ),
        ]
        super().__init__(RowsModel(columns), tr("Steps of the plan"))
        self.horizontalHeader().hide()
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + Space.M)
        self.clicked.connect(self._clicked)

    def set_steps(self, steps: Sequence[Step]) -> None:
        if list(self.rows.shown()) != (numbered := list(enumerate(steps))):
            self.rows.set_rows(numbered)
            rows_high = min(len(steps), _MOST_IN_VIEW) * self.verticalHeader().defaultSectionSize()
            self.setFixedHeight(rows_high + Space.S)
            self.scrollToBottom()
        self.setVisible(bool(steps))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.currentIndex().isValid():
            self.removal_wanted.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def _clicked(self, index: QModelIndex) -> None:
        if index.column() == 1:
            self.removal_wanted.emit(index.row())
