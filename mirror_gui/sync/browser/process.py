"""The helper process and its tabs. It starts when a page is first opened, and again after a crash."""

import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from mirror_gui.errors import Cancelled
from mirror_gui.model.agent import USER_AGENT
from mirror_gui.progress import Monitor
from mirror_gui.sync.browser import messages
from mirror_gui.sync.browser.messages import HELPER_FLAG, Answer, Order, Setup, to_line
from mirror_gui.sync.browser.proxy import Proxy, Responder

TABS = 3  # open at once: a page spends much of its time waiting
START_SECONDS = 60.0
CALL_SECONDS = 30.0  # a page that takes longer over one thing has hung
_POLL_SECONDS = 0.05

Value = TypeVar("Value")


class NoBrowser(Exception):
    """The helper cannot be started here."""


class PageLost(Exception):
    """A page hung or crashed."""


class Browser:
    """Any thread may open a tab. Nothing runs until one does."""

    def __init__(self, folder: Path, monitor: Monitor) -> None:
        self._log, self._monitor = folder / "browser.log", monitor
        self._starting = threading.Lock()
        self._closed = threading.Event()
        self._proxy: Proxy | None = None
        self._helper: _Helper | None = None
        self._copy: messages.OfferCopy | None = None
        self._fault = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        with self._starting:
            if self._helper:
                self._helper.end()
            if self._proxy:
                self._proxy.close()

    def offer_copy(self, folder: Path, files: dict[str, str]) -> None:
        """Lets pages be opened from `folder`, as if it held these stored files. Open tabs keep theirs."""
        self._copy = messages.OfferCopy(0, "", str(folder), files)

    @contextmanager
    def tab(self, url: str, responder: Responder | None = None) -> Iterator["Tab"]:
        """Opens a live page, whose every request goes to `responder`, or else a page on the disk."""
        helper, proxy = self._running()
        tab = Tab(helper, secrets.token_hex(16))
        with proxy.answering(tab.name, responder):
            try:
                tab.ask(messages.Open(0, tab.name, url))
                yield tab
            finally:
                helper.send(messages.Close(0, tab.name))

    def can_start(self) -> bool:
        with suppress(NoBrowser):
            return bool(self._running())
        return False

    def check(self) -> None:
        """Raises Cancelled once the run is over."""
        self._monitor.check()
        if self._closed.is_set():
            raise Cancelled

    def _running(self) -> tuple["_Helper", Proxy]:
        with self._starting:
            self.check()
            self._proxy = self._proxy or Proxy()
            if not self._fault and not (self._helper and self._helper.is_running):
                self._start(self._proxy.port)
            if self._fault or not self._helper:
                raise NoBrowser(self._fault)
            if self._copy and self._helper.copy is not self._copy:
                self._helper.copy = self._copy
                self._helper.send(self._copy)
            return self._helper, self._proxy

    def _start(self, proxy_port: int) -> None:
        if self._helper:
            self._helper.end()
        try:
            self._helper = _Helper(self._log, self.check)
            self._helper.start(Setup(proxy_port, USER_AGENT))
        except (OSError, PageLost):
            self._fault = "The embedded browser could not be started."


class Tab:
    def __init__(self, helper: "_Helper", name: str) -> None:
        self._helper, self.name = helper, name
        self.led_to: list[str] = []  # these two grow until the caller empties them
        self.refused: list[str] = []

    def call(self, name: str, kind: type[Value], *arguments: object) -> Value:
        """Calls a function of visit.js. The page can tamper with the result, so it is checked."""
        try:
            return msgspec.json.decode(
                self.ask(messages.Call(0, self.name, name, list(arguments))), type=kind
            )
        except ValueError as error:
            raise PageLost from error

    def run(self, name: str) -> None:
        self.ask(messages.Call(0, self.name, name, []))

    def resize(self, width: int, height: int) -> None:
        self.ask(messages.Resize(0, self.name, width, height))

    def photograph(self, file: Path) -> None:
        self.ask(messages.Photograph(0, self.name, str(file)))

    def ask(self, order: Order) -> str:
        answer = self._helper.ask(order)
        self.led_to += answer.led_to
        self.refused += answer.refused
        return answer.value


class _Helper:
    def __init__(self, log: Path, check: Callable[[], None]) -> None:
        self._check = check
        self._numbers = count(1)
        self._writing = threading.Lock()
        self._waiting: dict[int, Future[Answer]] = {0: Future()}
        self.copy: messages.OfferCopy | None = None
        self.is_running = True
        # -P keeps the current folder, which may be a copy of a site, off the import path.
        words = [HELPER_FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", "mirror_gui.browser_helper"]
        with log.open("wb") as errors:
            self._process = subprocess.Popen(
                [sys.executable, *words],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def start(self, setup: Setup) -> None:
        threading.Thread(target=self._read, name="browser", daemon=True).start()
        self.send(setup)
        self._answer_to(0, START_SECONDS)

    def ask(self, order: Order) -> Answer:
        order.number = next(self._numbers)
        self._waiting[order.number] = Future()
        self.send(order)
        return self._answer_to(order.number, CALL_SECONDS)

    def send(self, message: msgspec.Struct) -> None:
        assert self._process.stdin
        with self._writing, suppress(OSError, ValueError):  # it has ended, which the reader notices
            self._process.stdin.write(to_line(message))
            self._process.stdin.flush()

    def end(self) -> None:
        self._process.kill()  # it keeps nothing on disk, and Chromium's own processes follow it
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _answer_to(self, number: int, seconds: float) -> Answer:
        until = time.monotonic() + seconds
        try:
            while self.is_running and time.monotonic() < until:
                self._check()
                with suppress(TimeoutError):
                    if (answer := self._waiting[number].result(_POLL_SECONDS)).is_lost:
                        break
                    return answer
            raise PageLost
        finally:
            del self._waiting[number]

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines, suppress(ValueError):  # half a line, if it was killed
            for line in lines:
                answer = msgspec.json.decode(line, type=Answer)
                if future := self._waiting.get(answer.number):
                    future.set_result(answer)
        self.is_running = False
