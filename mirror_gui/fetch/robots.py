"""robots.txt by RFC 9309, read once for each origin and only when it is needed."""

import re
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from mirror_gui.disk import MEGABYTE
from mirror_gui.fetch.deadline import STEP_SECONDS, Deadline
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.messages import KILOBYTE, Crashed, Downloaded, Failed, Reply, Request
from mirror_gui.links.addresses import is_web, resolve
from mirror_gui.model.agent import ROBOT_NAME
from mirror_gui.model.reasons import Fault

if TYPE_CHECKING:
    from protego import Protego

_PARSED_BYTES = 512 * KILOBYTE
_DOWNLOADED_BYTES = 16 * MEGABYTE
# These mean that there are no rules. After any other fault the rules are unknown, and nothing is fetched.
_NO_RULES = frozenset(
    {Fault.NOT_FOUND, Fault.SIGN_IN, Fault.FORBIDDEN, Fault.REDIRECT_LOOP}
    | {Fault.UNREADABLE, Fault.TOO_LARGE, Fault.PRIVATE_ADDRESS, Fault.BOT_PROTECTION}
)
_GROUP = re.compile(r"^[ \t]*user[- ]?agent[ \t]*:?([^#\n]*)", re.IGNORECASE | re.MULTILINE)


class Robots:
    """Each origin's rules, shared by all threads of a run."""

    def __init__(self, follow: Callable[[Request], tuple[str, Reply]]) -> None:
        self._follow = follow
        self._locks: dict[str, threading.Lock] = {}
        self._rules: dict[str, Protego | Failed | None] = {}

    def check(self, origin: str, target: str, deadline: Deadline) -> float:
        """Returns the Crawl-delay. Raises FetchError if the rules forbid the address, or cannot be read."""
        rules = self._rules_of(origin, deadline)
        if isinstance(rules, Failed):
            detail = f"{rules.detail} (while reading robots.txt)"
            raise FetchError(rules.fault, detail, explanation=rules.explanation)
        if rules is None:
            return 0
        if not rules.can_fetch(origin + target, ROBOT_NAME):
            raise FetchError(Fault.ROBOTS, f"{origin}/robots.txt")
        delay = rules.crawl_delay(ROBOT_NAME) or 0
        if delay > deadline.limits.crawl_delay_seconds:
            raise FetchError(Fault.ROBOTS, f"{origin}/robots.txt asks for {delay:g} s between requests")
        return delay if delay > 0 else 0

    def sitemaps(self, origin: str, deadline: Deadline) -> list[str]:
        rules = self._rules_of(origin, deadline)
        if rules is None or isinstance(rules, Failed):
            return []
        found = (resolve(origin + "/", written) for written in rules.sitemaps)
        return list(dict.fromkeys(url for url in found if url and is_web(url)))

    def _rules_of(self, origin: str, deadline: Deadline) -> "Protego | Failed | None":
        if origin not in self._rules:
            lock = self._locks.setdefault(origin, threading.Lock())
            while not lock.acquire(timeout=STEP_SECONDS):
                deadline.check()
            try:
                if origin not in self._rules:
                    self._rules[origin] = self._read(origin)
            finally:
                lock.release()
        return self._rules[origin]

    def _read(self, origin: str) -> "Protego | Failed | None":
        _, reply = self._follow(Request(f"{origin}/robots.txt", max_bytes=_DOWNLOADED_BYTES))
        if isinstance(reply, Crashed):
            raise reply.error
        if not isinstance(reply, Downloaded):
            return reply if isinstance(reply, Failed) and reply.fault not in _NO_RULES else None
        from protego import Protego

        data = reply.file.read_bytes()
        reply.discard()
        if len(data) > _PARSED_BYTES:  # half a rule would forbid more than the whole one
            data = data[: data.rfind(b"\n", 0, _PARSED_BYTES) + 1]
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        return Protego.parse(
            _GROUP.sub(_plain_group, "\n".join(data.decode(encoding, "replace").splitlines()))
        )


def _plain_group(line: re.Match[str]) -> str:
    """Names a group as ours, for all or another's. Protego would take "Site" for us, not "Site Mirror"."""
    name = re.sub(r"[\s_*-]", "", line[1].partition("/")[0]).lower()
    is_for_all = line[1].split()[:1] == ["*"]
    return f"User-agent: {ROBOT_NAME if name == ROBOT_NAME.lower() else '*' if is_for_all else 'other'}"
