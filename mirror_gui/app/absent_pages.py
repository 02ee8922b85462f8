"""The site's own pages that a copy lacks, though its user did not leave them out.

Most addresses that a wiki or a blog closes to programs are not pages but tools of a page, such as its edit
form or its history. They are not counted. This only informs a verdict, and decides nothing about fetching.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import StrEnum
from urllib.parse import unquote

from mirror_gui.links.addresses import path_of, query_of
from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.links.roles import Role
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.store.nodes import Status
from mirror_gui.store.shadow_index import IndexedAddress, ShadowIndex
from mirror_gui.sync.redirect_chains import is_sign_in_address
from mirror_gui.sync.rules import Rulebook


class Absence(StrEnum):
    ROBOTS = "robots"  # robots.txt or nofollow
    SIGN_IN = "sign-in"
    REFUSED = "refused"
    CUT_OFF = "cut-off"
    FAILED = "failed"
    OUTSIDE_SECTION = "outside-section"
    CHOSEN = "chosen"  # by the user's own rules


_ABSENCES: dict[str, Absence] = {
    Verdict.NOFOLLOW: Absence.ROBOTS,
    Fault.ROBOTS: Absence.ROBOTS,
    Fault.SIGN_IN: Absence.SIGN_IN,
    Fault.FORBIDDEN: Absence.REFUSED,
    Verdict.ENDLESS: Absence.CUT_OFF,
    Verdict.TOO_MANY: Absence.CUT_OFF,
    Verdict.EXCLUDED: Absence.CHOSEN,
    Verdict.TOO_DEEP: Absence.CHOSEN,
    Verdict.REMOVED_FOR_GOOD: Absence.CHOSEN,
}
_TOOLS = (
    r"edit|history|revisions?|diff|oldid|reply\w*|comments?|print\w*|share|search|sort|tags?|cart|checkout"
    r"|(?:wp-)?(?:log|sign)[-_]?(?:in|on|up|out)|register|(?:wp-)?admin|(?:my-)?account"
)
_NAMED_AS_TOOL = re.compile(
    rf"/(?:{_TOOLS})(?:$|[/.?])|[?&](?:{_TOOLS}|action|do|rev|s|q)(?:$|[=&])|[/=](?:special|\w*talk):",
    re.IGNORECASE,
)
_SERVES_ANY_PAGE = re.compile(r"^/$|/(?:index|default|doku)\.\w+$")
_NUMBER = re.compile(r"\d+")
_FEWEST_REPEATS = 3


def absent_pages(index: ShadowIndex, rulebook: Rulebook, pages: Collection[str]) -> dict[Absence, list[str]]:
    """Addresses by cause. `pages` are the addresses that the copy has."""
    absent = {
        each.id: (each.address, absence)
        for each in index.unsaved_pages()
        if each.address not in pages
        and (absence := _absence(index, rulebook, each))
        and not (_NAMED_AS_TOOL.search(unquote(_tail(each.address))) or _is_variation(each.address, pages))
    }
    for node in list(_repeated_tools(index, absent, len(pages))):
        del absent[node]
    by_cause = defaultdict(list)
    for key, absence in sorted(absent.values()):
        by_cause[absence].append(key)
    return dict(by_cause)


def _absence(index: ShadowIndex, rulebook: Rulebook, unsaved: IndexedAddress) -> Absence | None:
    """Why a page is absent. None for what is no page of the site, is broken there too, or is never copied."""
    key, status, reason = unsaved.address, unsaved.status, unsaved.reason
    if not (rulebook.is_own_host(key) and is_page(media_type_for(key) or "text/html")):
        return None
    if status == Status.OUTSIDE:
        return None if rulebook.in_section(key) else Absence.OUTSIDE_SECTION
    if status == Status.REDIRECT:
        onward = index.route(unsaved).stops[1:]
        return Absence.SIGN_IN if onward and is_sign_in_address(onward[0].address) else None
    absence = _ABSENCES.get(reason, Absence.FAILED if status == Status.FAILED else None)
    if reason != Verdict.NOFOLLOW:
        return absence
    if_followed = rulebook.for_link(key, int(Role.NAVIGATE), 1)
    return absence if if_followed is Verdict.FETCH else _ABSENCES.get(if_followed)


def _is_variation(key: str, pages: Collection[str]) -> bool:
    """Whether it is a page of the copy with more parameters. But /?p=2 is no variation of /."""
    bare, _, query = key.partition("?")
    parameters = query.split("&") if query else []
    if bare in pages and len(parameters) > bool(_SERVES_ANY_PAGE.search(path_of(key))):
        return True
    return len(parameters) > 1 and any(f"{bare}?{each}" in pages for each in parameters)


def _repeated_tools(index: ShadowIndex, absent: dict[int, tuple[str, Absence]], pages: int) -> Iterator[int]:
    """Finds tools whatever they are called: most pages link to one of their own, all of one pattern."""
    by_pattern: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for node, (key, _) in absent.items():
        if not (only := index.only_source(node)):
            continue
        source, is_singled_out = only
        pattern = _NUMBER.sub("#", re.sub(rf"\b{re.escape(_name(source))}\b", "*", _tail(key)))
        names_its_page = "*" in pattern and "#" not in pattern.partition("?")[0]
        if names_its_page or is_singled_out:
            by_pattern[pattern][node] = source
    for instances in by_pattern.values():
        if len(set(instances.values())) >= max(_FEWEST_REPEATS, pages / 2):
            yield from instances


def _name(key: str) -> str:
    """What a page is called in its address: "Rates" for /wiki/Rates.html and for /view?page=Rates."""
    last_part = path_of(key).rstrip("/").rpartition("/")[2].partition(".")[0]
    return query_of(key).rpartition("=")[2] or last_part or "index"


def _tail(key: str) -> str:
    return key[key.find("/", len("https://")) :]
