"""Records one page: opens it, uses its controls as a reader would, and works out what it needs."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager
from html import escape
from typing import NamedTuple
from urllib.parse import urlencode
from zlib import crc32

from msgspec.structs import replace

from mirror_gui.links.addresses import is_web, split_fragment
from mirror_gui.links.media import HTML
from mirror_gui.links.page_outline import outline_of
from mirror_gui.links.roles import Role
from mirror_gui.links.types import Original
from mirror_gui.model.recording import Recording, Seen, Step
from mirror_gui.store.nodes import Node
from mirror_gui.sync.actions import may_act
from mirror_gui.sync.browser.gate import Gate
from mirror_gui.sync.browser.index_parts import parts_like
from mirror_gui.sync.browser.process import Tab
from mirror_gui.sync.browser.visit import Control, Notes, Visit
from mirror_gui.sync.crawl.sampling import essence_of
from mirror_gui.sync.job import Job
from mirror_gui.sync.privacy import PrivacyFilter
from mirror_gui.sync.rules import FOLLOWED, NEEDED, Rulebook
from mirror_gui.sync.tasks import Stored, TaskContext, links_in

EXPLORING_SECONDS = 90.0
MOST_STEPS = 400
MOST_IN_VAIN = 2  # controls of one group that ask for nothing, before the rest are taken to be alike
MOST_TABS_IN_VAIN = 8
MOST_REPEATS = 10  # of one that keeps bringing more, such as "Next"

_CARRIED = int(Role.EMBED | Role.CARRIED)
_NOT_FOLLOWED = int(Role.NOFOLLOW | Role.ACTS)
_STYLES = re.compile(rb"<style\b.*?</style>", re.S)
_WORD = re.compile(r"[^\W_]+")


class Brief(NamedTuple):
    """What is known before a page is recorded."""

    page: Node
    linked: Set[str]  # keys that its links lead to, or those of its style sheets and scripts
    known_controls: Set[str]  # other recordings show what these do
    claim_search: Callable[[str], bool]  # for a form's key: whether it is for this recording to try
    page_at: Callable[[str], Node | None]  # the copy's page for a key


class PageRecorder:
    """Runs on a thread of its own. `open_tab` opens the page of a step behind `gate`."""

    def __init__(
        self, job: Job, brief: Brief, gate: Gate, open_tab: Callable[[Step], AbstractContextManager[Tab]]
    ) -> None:
        self._job, self._brief, self._gate = job, brief, gate
        self._visit = Visit(open_tab, gate)
        self._key_of = Rulebook(job.site.scope, job.site.rules).key_of
        self._context = TaskContext.of(job.site, job.store.content, job.is_signed_in)
        self._original = Stored.of(brief.page).load(job.store.content)
        self._recording = Recording()
        self._notes: list[Notes] = []
        self._met = set(brief.linked)
        self._until = time.monotonic() + EXPLORING_SECONDS
        self._used: set[str] = set()
        self._in_vain: Counter[str] = Counter()  # by group
        self._index_parts: set[str] = set()  # addresses
        self._has_closed = self._was_kept_from_acting = False
        self.own_links = links_in(self._original, self._context, brief.page.nofollow)

    @property
    def has_guessed(self) -> bool:
        """Whether it may have asked for addresses that nothing links to."""
        return bool(self._index_parts)

    def record(self) -> Recording:
        recording, visit = self._recording, self._visit
        with visit:
            self._take(Step())
            recording.loaded = _hash({key for key, _ in self._needs("script")})
            snapshot = self._cleaned(visit.tab.call("snapshot", str))
            notes = self._take_notes()
            if self._job.may_click and not recording.steps[0].seen.led_to:
                self._explore(notes.word)
                self._take_notes()
            for action, name, value in notes.search_forms:
                self._try_search(
                    self._key_of(split_fragment(action)[0].partition("?")[0]), name, value or notes.word
                )
        recording.snapshot = self._job.store.content.add(snapshot.data)
        recording.title, recording.has_router = notes.title, notes.has_router
        recording.is_built = self._is_built(recording.steps[0].seen)
        recording.essence = essence_of(self._original.data, self._original.media_type, recording.is_built)
        recording.online, recording.searches_online = (
            sorted(set(self._gate.online)),
            self._gate.searches_online,
        )
        self._note_requests()
        # Of the pictures that a script's style sheets name, only those that were shown are wanted.
        self._note_links(snapshot._replace(data=_STYLES.sub(b"", snapshot.data)))
        self._note_links(self._as_page(self._revealed()))
        return recording

    def _take(self, step: Step) -> set[str] | None:
        """Takes a step. Returns the keys that it newly asked for or led to; None if its control has gone."""
        if (seen := self._visit.take(step)) is None:
            return None
        onward = [url for url in seen.led_to if is_web(url)]
        seen.led_to = [url for url in onward if not may_act(url, bool(step.control))]
        self._was_kept_from_acting = seen.led_to != onward
        step.seen = seen
        self._recording.steps.append(step)
        keys = {self._key_of(split_fragment(url)[0]) for url in (*self._gate.needs, *seen.led_to)}
        new, self._met = keys - self._met, keys | self._met
        return new

    def _take_notes(self) -> Notes:
        self._notes.append(self._visit.tab.call("notes", Notes))
        return self._notes[-1]

    def _explore(self, word: str) -> None:
        """Uses each distinct control at both widths, and after each, those that it has revealed."""
        for narrow in (False, True):
            for control in self._worth_using(self._controls(narrow)):
                before = {each.key for each in self._controls(narrow)}
                self._use(control, narrow, word)
                revealed = [each for each in self._controls(narrow) if each.key not in before]
                for inner in self._worth_using(revealed if control.sort != "link" else []):
                    self._use(inner, narrow, word)
                if revealed:
                    self._visit.prepare(narrow, closes=True)
                    self._has_closed = True

    def _controls(self, narrow: bool) -> list[Control]:
        self._visit.prepare(narrow)
        controls = self._visit.tab.call("controls", list[Control])
        for each in controls:  # a wiki's File:Pump.jpg only looks like a picture
            if is_web(each.leads_to) and self._page_at(self._key_of(split_fragment(each.leads_to)[0])):
                each.sort = "link"
        return controls

    def _page_at(self, key: str) -> Node | None:
        page, absent = self._brief.page_at(key), self._recording.absent_pages
        if not (page or key in absent):
            absent.append(key)
        return page

    def _worth_using(self, controls: list[Control]) -> Iterator[Control]:
        """Yields search boxes first. It passes over a control once those like it have brought nothing."""
        for each in sorted(controls, key=lambda control: control.sort != "search"):
            if len(self._recording.steps) >= MOST_STEPS or time.monotonic() > self._until:
                return
            is_known = each.name in self._brief.known_controls or self._recording.yields.get(each.name) == ""
            most = MOST_TABS_IN_VAIN if each.is_tab else MOST_IN_VAIN
            if not (is_known or each.key in self._used) and self._in_vain[each.group] < most:
                yield each

    def _use(self, control: Control, narrow: bool, word: str) -> None:
        """Uses a control, and notes what it brought."""
        first = len(self._recording.steps)
        step = Step(
            control.key, control.label, 0, word if control.sort == "search" else "", self._has_closed, narrow
        )
        if control.sort == "choice":
            brought = self._choose(step, control.options)
        elif control.sort == "search":
            brought = self._search(step)
        else:
            brought = self._press(step, MOST_REPEATS if control.sort == "click" else 1)
        if len(self._recording.steps) == first:
            return
        self._has_closed = False
        self._used.add(control.key)
        if control.sort == "link":  # on other pages the reader gets the page that it leads to
            self._recording.optional += sorted(brought)
            brought = set()
        self._recording.yields[control.name] = _hash(brought) or self._recording.yields.get(control.name, "")
        self._in_vain[control.group] += not brought

    def _press(self, step: Step, most: int) -> set[str]:
        """Presses a control, and again for as long as that brings more, as "Next" does."""
        brought: set[str] = set()
        for turn in range(most):
            new = self._take(replace(step, closes_first=step.closes_first and not turn))
            brought |= new or set()
            if not new or self._recording.steps[-1].seen.led_to or self._shows_new_search_box(step.narrow):
                break
        return brought

    def _shows_new_search_box(self, narrow: bool) -> bool:
        """Whether there is one yet to be tried. A second press might put it away again."""
        return any(each.sort == "search" for each in self._worth_using(self._controls(narrow)))

    def _search(self, step: Step) -> set[str]:
        """Types a word. If that loads data, a second word tells whether the copy will have all the index."""
        brought = self._take(step) or set()
        if not self._data_among(brought):
            return brought
        self._complete_index(brought)
        if other := self._notes[0].other_word:
            more = self._take(replace(step, word=other, closes_first=False)) or set()
            self._gate.searches_online |= not self._complete_index(more)
            brought |= more
        return brought | set(map(self._key_of, self._index_parts))

    def _data_among(self, keys: Set[str]) -> list[str]:
        return [url for key, url in self._needs("data") if key in keys]

    def _complete_index(self, brought: Set[str]) -> bool:
        """Adds the parts listed with those that a word brought. Returns whether it knows them all."""
        asked = [url for url in self._data_among(brought) if url not in self._index_parts]
        self._index_parts |= parts_like(asked, (url for _, url in self._needs("data")), self._gate.read)
        return self._index_parts.issuperset(asked)

    def _choose(self, step: Step, options: list[int]) -> set[str]:
        """Goes through a drop-down's options. If one leads where programs may not go, none is followed."""
        first, brought = len(self._recording.steps), set[str]()
        for turn, option in enumerate(options):
            new = self._take(replace(step, option=option, closes_first=step.closes_first and not turn))
            if new is None:
                break
            led_to = self._recording.steps[-1].seen.led_to
            if self._was_kept_from_acting or any(map(self._is_forbidden, led_to)):
                for taken in self._recording.steps[first:]:
                    taken.seen.led_to = []
                return set()
            brought |= new
            if turn and not (new or led_to):
                break
        return brought

    def _is_forbidden(self, url: str) -> bool:
        return bool(self.own_links.targets.get(self._key_of(split_fragment(url)[0]), 0) & _NOT_FOLLOWED)

    def _try_search(self, key: str, name: str, word: str) -> None:
        """Sees whether a search form's page searches by itself. It gets the query; the server does not."""
        if key in self._recording.searches or not self._brief.claim_search(key):
            return
        works = False
        if (page := self._page_at(key)) and page.kind:
            self._visit.take(Step(page=page.key))
            without = self._visit.tab.call("text", str)
            asked_online, self._gate.searches_online = self._gate.searches_online, False
            self._take(Step(label="Search", word=word, page=page.key, query=urlencode({name: word})))
            text, notes = self._visit.tab.call("text", str), self._take_notes()
            shows_results = text.count(word) > without.count(word) or (
                name in notes.queried and text != without
            )
            works = shows_results and not self._gate.searches_online
            self._gate.searches_online = asked_online
            if not works:
                self._recording.steps.pop()
        self._recording.searches[key] = works

    def _needs(self, *sorts: str) -> list[tuple[str, str]]:
        return [
            (self._key_of(url), url) for url, need in list(self._gate.needs.items()) if need.sort in sorts
        ]

    def _note_requests(self) -> None:
        recording, needs = self._recording, self._gate.needs
        classic = {url for notes in self._notes for url in notes.classic}
        has_worker = any(notes.starts_worker for notes in self._notes)
        for key, url in self._needs("script", "worker", "data", "picture", "other"):
            need = needs[url]
            is_tagged = need.sort in ("picture", "other") or (
                need.sort == "script" and need.written in classic
            )
            if not (is_tagged and key in self._brief.linked):
                self._note_link(key, url, int(Role.EMBED) if is_tagged else _CARRIED)
            if need.sort == "script" and has_worker and not (is_tagged or need.is_module):
                recording.worker_scripts.append(key)
            if need.headers:
                recording.headers[key] = need.headers
        for url in sorted(self._index_parts):
            self._note_link(self._key_of(url), url, _CARRIED)
        # The list of an index's parts decides what is loaded, as code does.
        deciding = self._needs("script", "worker") + (self._needs("data") if self._index_parts else [])
        # The caller fills in their digests.
        recording.scripts = {key: "" for key, _ in deciding}
        recording.data = {key: "" for key, _ in self._needs("data")}
        blocking = {url for notes in self._notes for url in notes.blocking}
        recording.blocking = sorted(key for key, url in self._needs("data") if needs[url].written in blocking)

    def _note_links(self, markup: Original) -> None:
        links = links_in(markup, self._context, self._brief.page.nofollow)
        for key, roles in links.targets.items():
            self._note_link(key, links.spellings.get(key, key), roles)

    def _note_link(self, key: str, url: str, roles: int) -> None:
        """Adds to what the page's own markup says. It cannot make a link followed which that forbids."""
        own = self.own_links.targets.get(key, 0)
        roles &= ~own & (~FOLLOWED | NEEDED if own & _NOT_FOLLOWED else -1)
        if roles:
            self._recording.links[key] = self._recording.links.get(key, 0) | roles
            self.own_links.spellings.setdefault(key, url)

    def _revealed(self) -> str:
        visited = (url for step in self._recording.steps for url in step.seen.led_to)
        onward = "".join(f'<a href="{escape(url)}">' for url in visited)
        return onward + "".join(notes.revealed for notes in self._notes)

    def _as_page(self, markup: str) -> Original:
        return Original(markup.encode(errors="replace"), HTML, "utf-8", self._original.address)

    def _cleaned(self, markup: str) -> Original:
        page = self._as_page(markup)
        return page._replace(data=PrivacyFilter(self._job).without_account(page))

    def _is_built(self, seen: Seen) -> bool:
        sent = outline_of(self._original.data, self._original.charset).whole.text.casefold()
        joined, words = sent.replace(" ", ""), set(_WORD.findall(sent))
        added = [word for word in map(str.casefold, seen.words) if word not in words and word not in joined]
        return 2 * sum(map(len, added)) > sum(map(len, seen.words))


def _hash(keys: Set[str]) -> str:
    return f"{crc32(ascii(sorted(keys)).encode()):x}" if keys else ""
