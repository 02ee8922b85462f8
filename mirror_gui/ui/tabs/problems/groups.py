"""Problems as the tab lists them: one group for each cause, with all that it concerns."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from mirror_gui.app.problems import SiteProblems
from mirror_gui.errors import MirrorError, Outcome, Remedy
from mirror_gui.model.files import ChangeKind
from mirror_gui.model.findings import BrokenTarget
from mirror_gui.model.gap import Gap, GapKind
from mirror_gui.model.offline_check import FAILING, RESULT_BY_CAUSE
from mirror_gui.model.reasons import SURPLUS, VIEWS, Fault, Verdict
from mirror_gui.model.report import Problem, Side
from mirror_gui.ui import wording
from mirror_gui.ui.preview.change_rows import KIND_ICONS, kind_words, name_of, route_of
from mirror_gui.ui.widgets.table import two_lines
from mirror_gui.ui.wording import tr


class Section(Enum):
    COPY = auto()
    SITE = auto()
    LEFT_OUT = auto()
    IGNORED = auto()
    REPORT = auto()


class Step(Enum):
    """What a button under a group does."""

    REMEDY = auto()
    SYNC = auto()
    SETTINGS = auto()
    ACCEPT = auto()
    DISMISS = auto()
    REVIEW = auto()
    OPEN_KEPT = auto()
    CHECK_LINKS = auto()
    CHECK_OUTSIDE = auto()
    EXPORT = auto()
    TRAVEL = auto()
    FOLLOW = auto()
    COPY_TOO = auto()
    IGNORE = auto()
    HEED = auto()


class Item(NamedTuple):
    text: str
    address: str = ""  # the pages that link to it can be looked up
    path: str = ""  # a file that can be shown under Links
    icon: str = ""
    broken: BrokenTarget | None = None  # what its links lead to in vain
    is_link: bool = False  # `path` is the file that holds it


@dataclass(frozen=True, slots=True)
class Group:
    key: str
    section: Section
    icon: str
    headline: str
    advice: str
    summary: str = ""  # under its headline in the list
    items: Sequence[Item] = ()
    items_title: str = ""
    details: str = ""
    steps: tuple[Step, ...] = ()
    remedy: Remedy | None = None
    problem: Problem | None = None


MOST_DETAIL_LINES = 200
_SET_IN_SETTINGS = (
    Verdict.OTHER_HOST,
    Verdict.EXCLUDED,
    Verdict.TOO_DEEP,
    Verdict.ENDLESS,
    Verdict.TOO_MANY,
    Fault.TOO_LARGE,
)


def groups_of(found: SiteProblems, now: float) -> list[Group]:
    standing = [_for_the_user(each, found.starred, Step.IGNORE) for each in found.problems]
    standing.sort(key=lambda group: not (group.items and group.items[0].icon == "starred"))
    ignored = (_ignored(_for_the_user(each, found.starred, Step.HEED)) for each in found.ignored)
    groups = [*_of_the_last_run(found, now), *standing, *ignored, *_of_what_was_kept(found)]
    return sorted(groups, key=lambda group: group.section.value)


def _for_the_user(problem: Problem, starred: Container[str], last_step: Step) -> Group:
    """The group of a problem, with starred addresses first."""
    items = sorted(problem.items, key=lambda each: each.address not in starred)
    group = _of_problem(replace(problem, items=tuple(items)))
    marked = [
        item._replace(icon="starred") if each.address in starred else item
        for item, each in zip(group.items, items, strict=True)
    ]
    return replace(group, items=marked, steps=(*group.steps, last_step), problem=problem)


def _ignored(group: Group) -> Group:
    return replace(group, key=f"ignored:{group.key}", section=Section.IGNORED, icon="info")


def _of_the_last_run(found: SiteProblems, now: float) -> Iterator[Group]:
    status = found.status
    when = (
        tr("At {time}").format(time=wording.moment(status.attempted_at, now)) if status.attempted_at else ""
    )
    if status.held:
        yield _of_moved_site(status.held) if status.moved_to else _of_held_run(found)
    if error := status.error:
        safe = tr("Your copy from {time} is as it was.").format(time=wording.moment(status.synced_at, now))
        is_whole = status.synced_at and error.remedy not in (Remedy.REBUILD, Remedy.TAKE_OVER, Remedy.ADOPT)
        icon = "offline" if status.outcome is Outcome.OFFLINE else "bad"
        yield _of_error("error", icon, error, safe if is_whole else "", when)
    if found.unreadable:
        yield _of_error("unreadable", "bad", found.unreadable, "", "")
    if found.gap:
        yield _of_gap(found.gap)
    if found.browser_fault:
        advice = tr("What scripts load may be missing from the copy, and menus and search were not checked.")
        headline = found.browser_fault.removesuffix(".")
        yield Group("browser", Section.COPY, "warning", headline, advice, when, steps=(Step.SYNC,))
    if status.outcome is Outcome.PARTIAL and not any(
        each.side is Side.COPY for each in (*found.problems, *found.ignored)
    ):
        headline = tr("Only part of the site could be checked")
        advice = " ".join(status.notices) or tr("Sync again in a while.")
        yield Group("partial", Section.COPY, "warning", headline, advice, when, steps=(Step.SYNC,))


def _of_gap(gap: Gap) -> Group:
    return Group(
        "gap",
        Section.COPY,
        "warning",
        gap.headline.removesuffix("."),
        gap.advice,
        items=[Item(address, address) for address in gap.addresses],
        items_title=tr("Addresses"),
        steps=(Step.REMEDY,) if gap.remedy else (Step.SYNC if gap.kind is GapKind.BLANK else Step.SETTINGS,),
        remedy=gap.remedy,
    )


def _of_error(key: str, icon: str, error: MirrorError, safe: str, when: str) -> Group:
    steps = (Step.REMEDY, Step.SYNC) if error.remedy else (Step.SYNC,)
    advice = f"{safe} {error.advice}".strip()
    return Group(
        key, Section.COPY, icon, error.headline, advice, when, (), "", error.detail, steps, error.remedy
    )


def _of_moved_site(reason: str) -> Group:
    advice = tr(
        "Your copy is as it was. If you follow it there, the files keep their names and their history."
    )
    steps = Step.FOLLOW, Step.DISMISS
    return Group(
        "held", Section.COPY, "pause", tr("The site has a new address"), f"{reason} {advice}", steps=steps
    )


def _of_held_run(found: SiteProblems) -> Group:
    words, kinds = kind_words(), Counter(change.kind for change in found.held_changes)
    effects = {
        ChangeKind.REMOVED: tr("remove {files}"),
        ChangeKind.STALE: tr("replace {files}"),
        ChangeKind.NEW: tr("add {files}"),
        ChangeKind.MOVED: tr("move {files}"),
    }
    would = ", ".join(
        text.format(files=wording.files(kinds[kind])) for kind, text in effects.items() if kinds[kind]
    )
    order = [*effects, ChangeKind.RELINKED]
    items = [
        Item(two_lines(name_of(each), f"{words[each.kind]}: {route_of(each)}"), icon=KIND_ICONS[each.kind])
        for each in sorted(found.held_changes, key=lambda change: order.index(change.kind))
    ]
    advice = tr(
        "Your copy is as it was. Accept if the site really changed so; if not, dismiss and sync later."
    )
    return Group(
        "held",
        Section.COPY,
        "pause",
        tr("A sync is held for you to decide"),
        f"{found.status.held} {advice}",
        wording.changes(len(items)),
        items,
        tr("It would {effects}").format(effects=would) if would else tr("What it would do"),
        steps=(Step.ACCEPT, Step.DISMISS, Step.REVIEW),
    )


def _of_scripts(problem: Problem) -> Group:
    fails = RESULT_BY_CAUSE[problem.cause] in FAILING
    return Group(
        problem.cause,
        Section.COPY,
        "bad" if fails else "warning",
        problem.headline.removesuffix("."),
        problem.advice,
        wording.pages(len(problem.items)),
        [Item(two_lines(*each)) for each in problem.items],
        tr("Pages"),
        steps=(Step.TRAVEL,) if fails else (Step.SYNC,),
    )


def _of_problem(problem: Problem) -> Group:
    if problem.cause in RESULT_BY_CAUSE:
        return _of_scripts(problem)
    section, icon = {
        Side.COPY: (Section.COPY, "warning"),
        Side.SITE: (Section.SITE, "broken-link"),
        Side.LEFT_OUT: (Section.LEFT_OUT, "info"),
    }[problem.side]
    if problem.cause == SURPLUS:
        section = Section.COPY
    steps = [Step.REMEDY] if problem.remedy else []
    if problem.cause in VIEWS:
        steps.append(Step.COPY_TOO)
    elif problem.cause in _SET_IN_SETTINGS:
        steps.append(Step.SETTINGS)
    elif problem.side is Side.COPY:
        steps.append(Step.SYNC)
    if problem.cause == "locked":
        items = [Item(two_lines(*each), path=each.address) for each in problem.items]
        summary, title, details = wording.files(len(items)), tr("Files"), ""
    else:
        items = [Item(each.address, each.address) for each in problem.items]
        summary, title = wording.count(len(items), tr("address"), tr("addresses")), tr("Addresses")
        codes = [f"{each.address}  {each.detail}" for each in problem.items if each.detail]
        details = "\n".join([f"{problem.side}: {problem.cause}", *codes[:MOST_DETAIL_LINES]])
    advice = problem.advice or tr("There is nothing to do.")
    if problem.side is Side.SITE:
        advice = tr("This is wrong on the website too, so no sync can mend it. {advice}").format(
            advice=advice
        )
    return Group(
        f"{problem.side}:{problem.cause}",
        section,
        icon,
        problem.headline.removesuffix("."),
        advice,
        summary,
        items,
        title,
        details,
        tuple(steps),
        problem.remedy,
    )


def _of_what_was_kept(found: SiteProblems) -> Iterator[Group]:
    if not (found.kept_aside and found.kept_in):
        return
    places = (file.relative_to(found.kept_in).parts for file in found.kept_aside)
    items = [Item(two_lines("/".join(path), tr("In “{folder}”").format(folder=run))) for run, *path in places]
    advice = tr(
        "Someone had edited or added these in the copy. Each was kept aside before a sync replaced it. "
        "Take what you need from the folder; they are listed here until you delete them."
    )
    yield Group(
        "kept-aside",
        Section.COPY,
        "folder",
        tr("Edited files were kept aside"),
        advice,
        wording.files(len(items)),
        items,
        tr("Files"),
        steps=(Step.OPEN_KEPT,),
    )
