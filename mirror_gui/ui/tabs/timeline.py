"""The list in History: each version, and each sync that failed, was held or fell short."""

from typing import NamedTuple

from mirror_gui.app.attempts import Attempt
from mirror_gui.app.changes import HistoryOverview
from mirror_gui.errors import Outcome
from mirror_gui.model.files import Version
from mirror_gui.ui import wording
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable
from mirror_gui.ui.wording import tr

_ICONS = {"sync": "sync", "restore": "undo", "move": "folder-move"}


class TimelineRow(NamedTuple):
    time: float
    when: str
    what: str
    icon: str
    version: int = 0  # none for a sync that made none
    files: int = 0
    is_current: bool = False


def timeline_rows(kept: HistoryOverview, now: float) -> list[TimelineRow]:
    """Newest first."""
    rows = []
    for each in reversed(kept.timeline()):
        day = wording.day(each.time, now)
        when = f"{day[:1].upper()}{day[1:]}, {wording.clock(each.time)}"
        if isinstance(each, Version):
            about = (
                _what(each),
                _ICONS.get(each.cause, "copy"),
                each.id,
                each.files,
                each is kept.versions[-1],
            )
            rows.append(TimelineRow(each.time, when, *about))
        else:
            rows.append(TimelineRow(each.time, when, *_of_attempt(each, now)))
    return rows


def timeline_table() -> RowsTable[TimelineRow]:
    columns: list[Column[TimelineRow]] = [
        Column(tr("Version"), lambda row: str(row.version or ""), lambda row: row.version, width=7),
        Column(tr("When"), lambda row: row.when, lambda row: row.time, width=17),
        Column(tr("What happened"), lambda row: row.what, icon=lambda row: row.icon),
        Column(
            tr("Files"),
            lambda row: f"{row.files:,}" if row.version else "",
            lambda row: row.files,
            width=5,
            numeric=True,
        ),
        Column(
            "", lambda row: tr("Your copy now") if row.is_current else "", tone=lambda _: "good", width=12
        ),
    ]
    return RowsTable(RowsModel(columns), tr("Versions and syncs"), key=lambda row: row.version or row.time)


def _of_attempt(attempt: Attempt, now: float) -> tuple[str, str]:
    words, icon_name = {
        Outcome.HELD: (tr("Held"), "pause"),
        Outcome.OFFLINE: (tr("No internet"), "offline"),
        Outcome.PARTIAL: (tr("Partly synced"), "warning"),
    }.get(attempt.outcome, (tr("Could not sync"), "bad"))
    if attempt.times > 1:
        pattern = tr("{what}, {number} times until {time}")
        words = pattern.format(what=words, number=attempt.times, time=wording.moment(attempt.until, now))
    return f"{words}: {attempt.reason}", icon_name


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
