"""The lists that a plan is reviewed in, with the words that explain each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from operator import itemgetter
from typing import Any, NamedTuple

from mirror_gui.app.notices import NoticePlan
from mirror_gui.model.plan import BrokenLink, Edit, EditGroup, Fate, Mention, Obstacle, Plan, Repair, TreeRow
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.conflicts import conflict_columns
from mirror_gui.ui.widgets.table import Column
from mirror_gui.ui.wording import tr

_TONES = {Fate.STAYS: "muted", Fate.MOVED: "accent", Fate.NEW: "good", Fate.DELETED: "bad"}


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
    is_tree: bool = False  # Its rows keep their order.
    count: int | None = None  # Beside the title, if not the number of rows. 0 shows none.
    opens: Callable[[Any], "Section"] | None = None  # The list that a click on a row leads to.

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
        _trees(plan),
        _edit_groups(plan),
        _files(plan),
        Section(
            tr("Conflicts"),
            tr("These stay as they are in production, unless you choose to overwrite them."),
            conflict_columns(),
            plan.conflicts,
            "warning" if plan.held_back else "",
        ),
        *left_to_check(plan),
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


def left_to_check(plan: Plan) -> list[Section]:
    return [
        Section(
            tr("Check by hand"),
            tr("Code, a rule or text here may name what changes, and cannot be updated for certain."),
            [*_page_and_line(), Column(tr("What it says"), itemgetter(2))],
            plan.mentions,
            "warning",
            has_sentences=True,
        ),
        paths(
            tr("Not looked into"),
            tr("These may hold links, and are locked, damaged or of a kind that cannot be read."),
            plan.unread,
        ),
        paths(tr("Pages to try"), tr("These run code that is to be checked by hand."), plan.pages_to_try),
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


def _trees(plan: Plan) -> Section:
    def side(title: str, at: int) -> Column[tuple[TreeRow | None, TreeRow | None]]:
        return Column(
            title,
            lambda pair: _branch(row) if (row := pair[at]) else "",
            tone=lambda pair: _TONES[row.fate] if (row := pair[at]) else "",
        )

    columns = [side(tr("Before"), 0), side(tr("After"), 1)]
    return Section(tr("Folders"), "", columns, list(zip_longest(*plan.trees)), count=0, is_tree=True)


def _branch(row: TreeRow) -> str:
    fates = {Fate.STAYS: "", Fate.MOVED: tr("moves"), Fate.NEW: tr("new"), Fate.DELETED: tr("deleted")}
    notes = ", ".join(filter(None, (fates[row.fate], wording.files(row.files) if row.files else "")))
    return "\u2003\u2003" * row.depth + row.name + (f"   ({notes})" if notes else "")


def _edit_groups(plan: Plan) -> Section:
    def becomes(group: EditGroup) -> str:
        return " → ".join(group.cause) if any(group.cause) else tr("Links out of what moves")

    def amount(group: EditGroup) -> str:
        return tr("{links} in {pages}").format(
            links=wording.links(len(group.edits)), pages=wording.pages(group.pages)
        )

    def edits(group: EditGroup) -> Section:
        rows = [*map(EditRow._make, group.edits)]
        return Section(becomes(group), becomes(group), [Column(tr("Link"), _edit_in_words)], rows)

    columns = [
        Column(tr("What they become"), becomes, icon=lambda _: "chevron-right"),
        Column(tr("Links"), amount, lambda group: len(group.edits), width=21),
    ]
    explanation = tr("Click a row to see each link in its page.")
    return Section(tr("Links"), explanation, columns, plan.edit_groups(), count=plan.link_count, opens=edits)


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
            *rows("new", tr("Added"), (f"{path}/" for path in plan.new_folders)),
            *rows("changed", tr("Replaced"), plan.replaced),
            *((old, new, "moved") for old, new in plan.renames.items() if new is not None),
        ],
    )
