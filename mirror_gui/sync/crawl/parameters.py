"""Finds out whether a query parameter tells pages apart, by comparing what its addresses return."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from mirror_gui.links.addresses import parameters_of, path_of, query_of
from mirror_gui.links.diff.likeness import Page
from mirror_gui.links.media import is_page
from mirror_gui.links.tokens import token_parameters
from mirror_gui.links.types import Original
from mirror_gui.model.site import SettingsLearned, Source
from mirror_gui.store.nodes import Node
from mirror_gui.sync.job import Job
from mirror_gui.sync.probes import Prober
from mirror_gui.sync.redirect_chains import is_sign_in_address
from mirror_gui.sync.rules import Rulebook, doubtful_links, doubtful_names
from mirror_gui.sync.session import is_sign_in_form
from mirror_gui.words import named

MOST_COMPARISONS, MOST_FOR_ONE_ADDRESS = 16, 4  # in one run
FEWEST_WITH_A_SESSION = 3  # of the start page's links
_ID = re.compile(r"(?=[a-zA-Z]*\d)[a-zA-Z\d]{16,}")
_ID_FOLDER = re.compile(rf"(/(?:[^/]+/)*?)({_ID.pattern})/")


class ParameterCheck:
    """Tests the ignored parameters against the site. Raises SettingsLearned if they are wrong."""

    def __init__(self, job: Job, rulebook: Rulebook, prober: Prober) -> None:
        self._job, self._rulebook, self._prober = job, rulebook, prober
        self._ignored = job.site.rules.ignored_parameters
        self._doubtful = doubtful_names(job.site)
        self._compared: set[str] = set()
        self._comparisons: Counter[str] = Counter()
        self._earlier: dict[str, str] = {}  # key → the spelling that was compared last

    def pasted_address(self) -> None:
        """Finds out, once, which parameters of the pasted address are no part of the start page's name."""
        site, store = self._job.site, self._job.store
        pairs = parameters_of(self._rulebook.key_of(site.address))
        if not pairs or site.source is not Source.CRAWL or store.state.address_examined:
            return
        if not (page := self._prober.page_at(site.address)):
            return
        linked = (pair for url in page.followed for pair in parameters_of(url).items())
        in_use = {name for name, value in linked if value != pairs.get(name)}
        tokens = token_parameters(site.address).keys() & pairs.keys() - in_use
        others = sorted(pairs.keys() - in_use - tokens)
        idle = [others] if others and self._changes_nothing(site.address, others) else []
        if not idle and len(others) > 1:
            idle = [
                [name]
                for name in others[:MOST_FOR_ONE_ADDRESS]
                if self._changes_nothing(site.address, [name])
            ]
        if names := sorted(tokens.union(*idle)):
            raise _learned((*self._ignored, *names))
        store.state.address_examined = True

    def sessions(self, start: Node, links: Iterable[str]) -> None:
        """Asks for the start page again if its links share a long id, which a session would make anew."""
        urls = [url for url in (start.address, *links) if self._rulebook.is_own_host(url)]
        ids = _shared_ids(map(self._rulebook.key_of, urls))
        if not ids or not (again := self._prober.page_at(self._job.site.address)):
            return
        now = _shared_ids(map(self._rulebook.key_of, (again.address, *again.followed)))
        if places := sorted(place for place in ids.keys() & now.keys() if ids[place].isdisjoint(now[place])):
            raise _learned((*self._ignored, *places))

    def listing(self, urls: Iterable[str]) -> None:
        spellings: defaultdict[str, list[str]] = defaultdict(list)
        for url in doubtful_links((url for url in urls if "=" in url), self._doubtful):
            spellings[self._rulebook.key_of(url)].append(url)
        for first, *others in spellings.values():
            for url in others:
                self.link(url, first)

    def link(self, url: str, known: str) -> None:
        """Compares an address with the one that its page is known by, and with the bare one."""
        key = self._rulebook.key_of(url)
        is_spent = self._comparisons.total() >= MOST_COMPARISONS
        if url in self._compared or is_spent or self._comparisons[key] >= MOST_FOR_ONE_ADDRESS:
            return
        self._compared.add(url)
        self._comparisons[key] += 1
        names = [name for name in parameters_of(url) if name.lower() in self._doubtful]
        others = dict.fromkeys([self._earlier.get(key, known), _without(url, names)])
        self._earlier[key] = url
        if any(other != url and self._differ(url, other) for other in others):
            telling = {name.lower() for name in names}
            notice = (
                f"The parameter {named(sorted(telling))} tells this site’s pages apart, so it now counts."
            )
            raise _learned((each for each in self._ignored if each.lower() not in telling), notice)

    def _changes_nothing(self, url: str, names: list[str]) -> bool:
        counted = parameters_of(self._rulebook.key_of(url)).keys() | token_parameters(url).keys()
        ignored = parameters_of(url).keys() - counted
        return self._differ(url, _without(url, [*names, *ignored])) is False

    def _differ(self, first: str, second: str) -> bool | None:
        """Whether two addresses give different pages, noise aside. None if either gives nothing."""
        one, other = self._content(first), self._content(second)
        if one is None or other is None:
            return None
        if one == other:
            return False
        again, other_again = self._content(first) or set(), self._content(second) or set()
        return bool((one & again) - other - other_again or (other & other_again) - one - again)

    def _content(self, url: str) -> set[object] | None:
        reply = self._prober.get(url)
        if not isinstance(reply, Original) or is_sign_in_address(reply.address):
            return None
        if not is_page(reply.media_type):
            return {reply.data}
        if is_sign_in_form(reply.data):
            return None
        page = Page(reply)
        return {page.title, *page.lines, *map(self._rulebook.key_of, page.displayed)}


def _learned(ignored: Iterable[str], notice: str = "") -> SettingsLearned:
    names = tuple(ignored)
    return SettingsLearned(lambda site: {"rules": replace(site.rules, ignored_parameters=names)}, notice)


def _shared_ids(keys: Iterable[str]) -> dict[str, set[str]]:
    """The long ids that several addresses have, by their parameter, or their folder as in /s/{32}/."""
    counts: Counter[tuple[str, str]] = Counter()
    for key in set(keys):
        counts.update(pair for pair in parameters_of(key).items() if _ID.fullmatch(pair[1]))
        if folder := _ID_FOLDER.match(path_of(key)):
            counts[f"{folder[1]}{{{len(folder[2])}}}/", folder[2]] += 1
    ids: defaultdict[str, set[str]] = defaultdict(set)
    for (place, value), count in counts.items():
        if count >= FEWEST_WITH_A_SESSION:
            ids[place].add(value)
    return ids


def _without(url: str, names: list[str]) -> str:
    kept = [pair for pair in query_of(url).split("&") if pair.partition("=")[0] not in names]
    return f"{url.partition('?')[0]}?{'&'.join(kept)}".removesuffix("?")
