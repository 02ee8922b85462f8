"""Changes in the words of a list. Rows are made off the GUI thread, since there may be very many."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QLocale

from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, show_two_lines, two_lines
from mirror_gui.ui.wording import tr

KIND_ICONS = {
    ChangeKind.NEW: "new",
    ChangeKind.STALE: "changed",
    ChangeKind.MOVED: "moved",
    ChangeKind.REMOVED: "removed",
    ChangeKind.RELINKED: "link",
}


class ChangeRow(NamedTuple):
    change: Change
    kind: str
    text: str
    rank: int = 0  # in the order of the texts, which is slow to find


class ChangeRows(NamedTuple):
    rows: list[ChangeRow]
    counts: Counter[ChangeKind]


def kind_words() -> dict[ChangeKind, str]:
    return {
        ChangeKind.NEW: tr("New"),
        ChangeKind.STALE: tr("Changed"),
        ChangeKind.MOVED: tr("Moved"),
        ChangeKind.REMOVED: tr("Removed"),
        ChangeKind.RELINKED: tr("Links"),
    }


def name_of(change: Change) -> str:
    return change.record.title or change.record.path.rpartition("/")[2]


def route_of(change: Change) -> str:
    moved = change.kind is ChangeKind.MOVED and change.old
    return f"{moved.path} → {change.record.path}" if moved else change.record.path


def dates_of(change: Change) -> str:
    """The castlist's or sitemap's dates, old and new. What they have in common is said once."""
    old, new = change.old.listed_date if change.old else "", change.record.listed_date
    return _dates(old if old != new else "", new) if new else ""


def rows_of(changes: Sequence[Change]) -> ChangeRows:
    words = kind_words()
    texts = [_text_of(change) for change in changes]
    ranks = {text: rank for rank, text in enumerate(sorted(texts, key=str.casefold))}
    rows = [
        ChangeRow(each, words[each.kind], text, ranks[text])
        for each, text in zip(changes, texts, strict=True)
    ]
    return ChangeRows(rows, Counter(change.kind for change in changes))


def change_table(name: str) -> RowsTable[ChangeRow]:
    columns: list[Column[ChangeRow]] = [
        Column(
            tr("Change"),
            lambda row: row.kind,
            lambda row: row.kind,
            icon=lambda row: KIND_ICONS[row.change.kind],
            width=8,
        ),
        Column(tr("Page or file"), lambda row: row.text, lambda row: row.rank),
    ]
    table = RowsTable(RowsModel(columns), name, key=lambda row: row.change.record.path)
    show_two_lines(table, 1)
    return table


def _text_of(change: Change) -> str:
    facts, dates = route_of(change), dates_of(change)
    if dates:  # what tells most comes first
        facts = f"{facts} · {dates}" if change.kind is ChangeKind.MOVED else f"{dates} · {facts}"
    return two_lines(name_of(change), facts)


@lru_cache(maxsize=4096)
def _dates(old: str, new: str) -> str:
    try:
        moments = [datetime.fromisoformat(each) for each in (old, new) if each]
    except ValueError:
        return " → ".join(each for each in (old, new) if each)
    first, last = moments[0], moments[-1]
    if len(moments) == 1:
        return _day(last)
    if first.date() != last.date():
        return f"{_day(first, with_year=first.year != last.year)} → {_day(last)}"
    pattern = "%H:%M" if f"{first:%H:%M}" != f"{last:%H:%M}" else "%H:%M:%S"
    return f"{_day(first)}, {first:{pattern}} → {last:{pattern}}"


def _day(moment: datetime, with_year: bool = True) -> str:
    month = tr(QLocale.c().monthName(moment.month, QLocale.FormatType.ShortFormat))
    return f"{moment.day} {month}" + (f" {moment.year}" if with_year else "")
