"""Takes a reader's steps on a page, live or in the copy, and says what each one showed."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Self

import msgspec

from mirror_gui.model.recording import Seen, Step
from mirror_gui.sync.browser.gate import Gate
from mirror_gui.sync.browser.process import Tab

DESK, PHONE = (1280, 800), (390, 800)


class Control(msgspec.Struct):
    key: str
    sort: str  # "click", "choice", "search", or "link" for one that leads to a page if its script fails
    group: str  # the same for those that differ only in their words
    label: str
    is_tab: bool
    leads_to: str  # of a link round a picture
    options: list[int]  # of a drop-down: those that can be chosen

    @property
    def name(self) -> str:
        """The same for those that have the same words too."""
        return self.key.rpartition(" ")[0]


class Notes(msgspec.Struct):
    title: str
    word: str  # one that a search should find
    other_word: str  # one that it should find on another page, if there is any
    classic: list[str]  # scripts that a tag loads
    blocking: list[str]
    revealed: str  # the tags of the links and pictures that controls brought in
    has_router: bool
    starts_worker: bool
    search_forms: list[tuple[str, str, str]]  # action, the box's name, its first value
    queried: list[str]  # parameters that scripts have read


class Visit:
    """`open_tab` opens the page of a step. With a gate it is a live page."""

    tab: Tab

    def __init__(self, open_tab: Callable[[Step], AbstractContextManager[Tab]], gate: Gate | None) -> None:
        self._open_tab, self._gate = open_tab, gate
        self._stack = ExitStack()
        self._is_narrow = self._has_left = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def take(self, step: Step, expected: Seen | None = None) -> Seen | None:
        """Takes a step, and waits a while for what is `expected`. None if the page lacks its control."""
        if step.control:
            self.prepare(step.narrow, step.closes_first)
            self._note(after_click=True, typed=step.word)
            if not self.tab.call("use", bool, step.control, step.option, step.word):
                return None
        else:
            self._open(step)
            self.tab.run("scroll")
        self._settle()
        seen = self.tab.call("look", Seen, *((expected.words, expected.pictures) if expected else ()))
        seen.led_to, self.tab.led_to = seen.led_to + self.tab.led_to, []
        seen.missing, self.tab.refused = seen.missing + self.tab.refused, []
        self._has_left = (expected or seen).has_left
        return seen

    def prepare(self, narrow: bool, closes: bool = False) -> None:
        """Makes the page ready for its next control."""
        if self._has_left:
            self._open(Step())
        if closes:
            self.tab.run("close")
        if narrow != self._is_narrow:
            self._is_narrow = narrow
            self.tab.resize(*PHONE if narrow else DESK)
            self.tab.run("rest")
            self._settle()

    def _open(self, step: Step) -> None:
        self._stack.close()
        self._note(after_click=False, typed=step.word)
        self.tab = self._stack.enter_context(self._open_tab(step))
        self._is_narrow = self._has_left = False
        self.tab.run("arrive")
        self._settle()

    def _note(self, after_click: bool, typed: str) -> None:
        if self._gate:
            self._gate.is_after_click = after_click
            self._gate.typed = typed

    def _settle(self) -> None:
        if self._gate:
            self._gate.settle(lambda: self.tab.run("rest"))
