"""What went wrong or was left out, grouped by cause and put into words."""

from collections import defaultdict

from mirror_gui.errors import Remedy
from mirror_gui.fetch.errors import describe
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.offline_check import RESULT_BY_CAUSE
from mirror_gui.model.reasons import SURPLUS, Fault, Verdict
from mirror_gui.model.recording import Result
from mirror_gui.model.report import Concerned, Problem, Side
from mirror_gui.store.nodes import TOO_LARGE_TO_SCAN, UNPARSABLE_LINK, Status
from mirror_gui.store.recordings import Recordings
from mirror_gui.store.shadow_index import IndexedAddress, ShadowIndex
from mirror_gui.store.state import State
from mirror_gui.sync.rules import MOST_FILES

_NOT_FOR_READERS = "Readers seldom need them."
_WORDS: dict[str, tuple[str, str]] = {
    Verdict.OTHER_HOST: ("Files on other hosts were left out.", "Switch off “This host only” to copy them."),
    Verdict.EXCLUDED: ("Your rules leave these out.", "Change “What to copy” to have them."),
    Verdict.REMOVED_FOR_GOOD: ("These were removed for good.", "They are never fetched again."),
    Verdict.NOFOLLOW: (
        "The site asks programs not to follow the links to these.",
        "If the site is yours, you can switch that off.",
    ),
    Verdict.ACTION: ("Links that do something, such as logging out, were not followed.", ""),
    Verdict.MACHINE: ("Feeds and other addresses meant for programs were left out.", ""),
    Verdict.TRACKER: ("Analytics and advertising were left out.", "The copy does not need them."),
    Verdict.TOO_DEEP: ("These pages lie deeper than your limit.", "Raise the limit in “What to copy”."),
    Verdict.ENDLESS: (
        "Addresses that seem to go on without end, such as a calendar’s, were cut off.",
        "If a real page is among them, add its address under “What to copy”.",
    ),
    Verdict.TOO_MANY: (
        f"The site has more than {MOST_FILES:,} files, which is the most that one copy holds.",
        "Copy it as several sections, or leave parts out under “What to copy”.",
    ),
    Verdict.EDITING: ("Forms for editing the site and for signing in were left out.", _NOT_FOR_READERS),
    Verdict.HISTORY: ("Old versions of pages and lists of changes were left out.", _NOT_FOR_READERS),
    Verdict.PRINT: (
        "Print, export and sharing views of pages were left out.",
        "The pages themselves are copied.",
    ),
    Verdict.TOOLS: ("The site’s tools, such as “What links here”, were left out.", _NOT_FOR_READERS),
    Verdict.REPLIES: ("Links for replying to comments were left out.", "The comments themselves are copied."),
    Verdict.SORTING: ("Other sort orders and repeats of pages were left out.", "Each page is copied once."),
    Verdict.CALENDAR: ("Empty and repeated pages of a calendar were left out.", "What is on is copied."),
    TOO_LARGE_TO_SCAN: (
        f"Pages over {LARGEST_SCANNED_BYTES >> 20} MB are saved as they are, with their links not fixed.",
        "Their links may not work offline.",
    ),
    UNPARSABLE_LINK: (
        "These pages hold a link that is not a valid address.",
        "It was left as it is. Tell whoever looks after the site.",
    ),
}
_SCRIPT_WORDS = {
    Result.FALLS_BACK: (
        "These pages’ scripts do not work in the copy.",
        "It holds each page as it looked, with text, pictures and links. Menus and buttons do nothing.",
    ),
    Result.CONTROL_FAILS: (
        "Something on these pages does not work in the copy.",
        "Open them with no internet before you rely on them.",
    ),
    Result.UNCHECKED: (
        "These pages could not be tried in a browser.",
        "Whatever their scripts load may be missing. Open them with no internet before you rely on them.",
    ),
}
_REMEDIES: dict[str, Remedy] = {
    Fault.ROBOTS: Remedy.IGNORE_ROBOTS,
    Verdict.NOFOLLOW: Remedy.IGNORE_ROBOTS,
    Fault.SIGN_IN: Remedy.SIGN_IN,
    Fault.PROXY_SIGN_IN: Remedy.PROXY_SIGN_IN,
    Fault.WRONG_REPLY: Remedy.ACCEPT_REPLIES,
}


def problems_in(index: ShadowIndex) -> list[Problem]:
    groups: defaultdict[tuple[Side, str], list[Concerned]] = defaultdict(list)
    for target in index.troubled():
        groups[_side(target), target.reason or Fault.NOT_FOUND].append(
            Concerned(target.address, target.detail)
        )
    problems = []
    for (side, cause), items in groups.items():
        headline, advice = _words_for(cause)
        problems.append(Problem(side, str(cause), headline, advice, tuple(items), _REMEDIES.get(cause)))
    return sorted(problems, key=lambda problem: (list(Side).index(problem.side), problem.cause))


def script_problems(recordings: Recordings) -> list[Problem]:
    """The pages that did not do in the copy what they did on the site, or were not tried.

    The copy is up to date all the same, so their side is one that leaves the outcome alone.
    """
    pages = sorted(recordings.by_key.items())
    return [
        Problem(Side.LEFT_OUT, cause, *_SCRIPT_WORDS[result], items)
        for cause, result in RESULT_BY_CAUSE.items()
        if (items := tuple(Concerned(key, each.fault) for key, each in pages if each.result is result))
    ]


def surplus_problems(state: State) -> list[Problem]:
    """The offer to clean up a copy that holds views from before they were left out."""
    headline = "The copy holds pages that the site makes for editors and machines."
    advice = "Cleaning up takes them out, which makes syncs quicker. They stay in History."
    items = tuple(map(Concerned, state.surplus))
    return [Problem(Side.LEFT_OUT, SURPLUS, headline, advice, items, Remedy.CLEAN_UP)] if items else []


def _words_for(cause: str) -> tuple[str, str]:
    """The headline and advice for a cause, even for one that a later version of the app has stored."""
    if cause in list(Fault):
        return _WORDS.get(cause) or describe(Fault(cause))
    return _WORDS.get(
        cause, ("These were not copied, for a reason that this version does not know.", "Sync again.")
    )


def refusal_problem(refused: dict[str, str]) -> Problem:
    return Problem(
        Side.COPY,
        "locked",
        "Some files in the copy could not be replaced.",
        "Close any program that has them open, then sync again.",
        tuple(Concerned(*each) for each in sorted(refused.items())),
    )


def _side(target: IndexedAddress) -> Side:
    if target.reason == Verdict.TOO_MANY:
        return Side.COPY
    if target.status is Status.SKIPPED or target.reason == TOO_LARGE_TO_SCAN:
        return Side.LEFT_OUT
    return Side.SITE if target.status is Status.MISSING or target.reason == UNPARSABLE_LINK else Side.COPY
