"""The lists that a plan is reviewed in, with the words that explain each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

from mirror_gui.app.notices import NoticePlan
from mirror_gui.model.plan import BrokenLink, Edit, Mention, Obstacle, Plan, Repair
from mirror_gui.ui.tabs.move.conflicts import conflict_columns
from mirror_gui.ui.widgets.table import Column
from mirror_gui.ui.wording import tr


class EditRow(NamedTuple):
    path: str
    edit: Edit


@dataclass(frozen=True)
class Section:
    title: str
    explanation: str
    columns: Sequence[Column[Any]]
    rows: Sequence[Any]
    icon: str = ""  # For those that need the user's attention.
    has_sentences: bool = False

    def matching(self, text: str) -> list[Any]:
        words = text.casefold().split()
        found = []
        for row in self.rows:
            cells = "\n".join([column.text(row) for column in self.columns]).casefold()
            if all(word in cells for word in words):
                found.append(row)
        return found


def sections_of(plan: Plan) -> list[Section]:
    """The lists for a plan's review, with what stops the plan first."""
    return [
        broken_links(tr("Would break"), tr("These links would lead nowhere."), plan.breaks),
        _obstacles(plan),
        Section(
            tr("Links"),
            tr("Each link as it is now (−) and as it will be (+)."),
            [Column(tr("Link"), _edit_in_words)],
            [EditRow(file.path, edit) for file in plan.edited for edit in file.edits],
        ),
        _files(plan),
        Section(
            tr("Conflicts"),
            tr("These stay as they are in production, unless you choose to overwrite them."),
            conflict_columns(),
            plan.conflicts,
            "warning" if plan.held_back else "",
        ),
        Section(
            tr("Cannot fix"),
            tr("The old address is written here, but not as a link. Change it by hand if it matters."),
            [*_page_and_line(), Column(tr("What it says"), itemgetter(2))],
            plan.mentions,
            "warning",
            has_sentences=True,
        ),
        paths(
            tr("Not looked into"),
            tr("Links inside files such as PDF and Office documents can be neither checked nor updated."),
            plan.unread,
        ),
        Section(
            tr("Who is told"),
            tr("Their sites link to what moves. Each gets a notice, which waits until you send it."),
            [Column(tr("E-mail address"), str, icon=lambda _: "mail")],
            plan.told,
        ),
        Section(
            tr("Worklist"),
            tr("What someone must do to make the same move on the website."),
            [Column(tr("On the website"), itemgetter(0)), Column(tr("What to do"), itemgetter(1))],
            plan.worklist,
            has_sentences=True,
        ),
    ]


def notice_sections(read: NoticePlan) -> list[Section]:
    notice = read.notice
    news = [
        *(tr("{old} has moved to {new}").format(old=old, new=new) for old, new in notice.moves),
        *(tr("{address} was removed").format(address=each) for each in notice.removed),
        *(tr("{address} has changed").format(address=each) for each in notice.changed),
        *notice.warnings,
    ]
    return [
        Section(
            tr("Dead links"),
            tr("They removed these pages. Take the links out by hand, or point them elsewhere."),
            [Column(tr("Your page"), itemgetter(0)), Column(tr("Links to"), itemgetter(1))],
            read.dead_links,
            "warning",
        ),
        Section(
            tr("Their notice"),
            tr("From {address}. Apply it only if you trust the sender.").format(address=notice.site_address),
            [Column(tr("What it says"), str)],
            news,
            has_sentences=True,
        ),
    ]


def broken_links(title: str, explanation: str, links: Sequence[BrokenLink]) -> Section:
    page, line = _page_and_line()
    lines = [line] if any(link.line for link in links) else []
    return Section(title, explanation, [page, *lines, Column(tr("Link"), itemgetter(2))], links, "bad")


def paths(title: str, explanation: str, found: Sequence[str]) -> Section:
    return Section(title, explanation, [Column(tr("File"), str)], found)


def _page_and_line() -> tuple[Column[BrokenLink | Mention], Column[BrokenLink | Mention]]:
    return (
        Column(tr("File"), itemgetter(0)),
        Column(tr("Line"), lambda row: str(row.line or ""), itemgetter(1), width=5, numeric=True),
    )


def _edit_in_words(row: EditRow) -> str:
    """An edit as plain text, for screen readers, tooltips and searches."""
    return f"{row.path}:{row.edit.line}\n− {row.edit.before}\n+ {row.edit.after}"


def _obstacles(plan: Plan) -> Section:
    reasons = {
        Obstacle.READ_ONLY: tr("Read-only"),
        Obstacle.IN_USE: tr("In use or unreadable"),
        Obstacle.SHORTCUT: tr("A shortcut"),
        Obstacle.PERMANENT: tr("A permanent address"),
    }
    return Section(
        tr("In the way"),
        tr("These stop the plan from being applied."),
        [Column(tr("File or folder"), itemgetter(0)), Column(tr("Why"), itemgetter(1), width=20)],
        [(path, reasons[no.obstacle]) for no in plan.refusals if no.obstacle in reasons for path in no.paths],
        "bad",
    )


def _files(plan: Plan) -> Section:
    def rows(icon: str, word: str, found: Iterable[str]) -> list[tuple[str, str, str]]:
        return [(path, word, icon) for path in found]

    is_repair = any(isinstance(step, Repair) for step in plan.steps)
    return Section(
        tr("Files"),
        tr("These have been moved already.") if is_repair else tr("What becomes of each file."),
        [Column(tr("File"), itemgetter(0)), Column(tr("Afterwards"), itemgetter(1), icon=itemgetter(2))],
        [
            *rows("removed", tr("Deleted"), plan.deleted),
            *rows("new", tr("Added"), plan.added),
            *rows("changed", tr("Replaced"), plan.replaced),
            *((old, new, "moved") for old, new in plan.renames.items() if new is not None),
        ],
    )
