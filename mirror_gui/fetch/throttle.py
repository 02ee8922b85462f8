"""What a run learns about one host: whether to slow down, wait, or give up on it."""

import math
import threading
import time

from mirror_gui.fetch.deadline import STEP_SECONDS, Deadline
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.messages import Limits
from mirror_gui.model.reasons import Fault

_GOOD_REPLIES_PER_STEP = 10  # after which a host that was busy gets one connection more
_TRANSIENT_FAULTS = frozenset(
    {Fault.BUSY, Fault.SERVER_ERROR, Fault.TIMEOUT, Fault.CUT_SHORT}
    | {Fault.CONNECTION_REFUSED, Fault.NO_NETWORK, Fault.PROXY}
)


class Throttle:
    """Limits the requests to one host by how it has been answering."""

    def __init__(self, limits: Limits, most_failures: int) -> None:
        self._limits = limits
        self._most_failures = most_failures
        self._changed = threading.Condition(threading.Lock())
        self._active = 0
        self._allowed = math.inf
        self._good_replies = 0
        self._slowed_at = self._not_before = -math.inf
        self._errors = 0  # attempts in a row that went wrong in any transient way
        self._failures = 0  # attempts in a row that could not reach the host, or were told to stay away
        self._failing_since = 0.0
        self._given_up: FetchError | None = None
        self._next_probe = 0.0
        self._sent_away: FetchError | None = None  # with a wait that is too long for this run
        self._sent_away_at = 0.0
        self._is_closed = False  # for the rest of the run
        self._entered_at = -math.inf  # the last request
        self.crawl_delay = 0.0

    @property
    def wait_asked(self) -> float:
        """The seconds for which the host has asked not to be contacted."""
        asked = (self._sent_away and self._sent_away.retry_after) or 0
        until = self._sent_away_at + min(asked, self._limits.longest_retry_after_seconds)
        return max(0, max(until, self._not_before, self._entered_at + self.crawl_delay) - time.monotonic())

    def enter(self, deadline: Deadline, skips_delay: bool = False) -> float:
        """Waits for a turn, and returns the time for leave(). Raises FetchError if the host is given up."""
        with self._changed:
            while True:
                deadline.check()
                now = time.monotonic()
                if self._is_closed and self._sent_away:
                    raise _for_later_files(self._sent_away)
                if self._given_up and now < self._next_probe:
                    raise _for_later_files(self._given_up)
                turn = max(
                    self._not_before, -math.inf if skips_delay else self._entered_at + self.crawl_delay
                )
                if self._active < self._allowed and now >= turn:
                    break
                self._changed.wait(min(STEP_SECONDS, turn - now) if now < turn else STEP_SECONDS)
            self._entered_at = now
            self._next_probe = now + self._limits.host_rest_seconds
            self._active += 1
            return now

    def leave(self, entered_at: float, failure: FetchError | None) -> None:
        with self._changed:
            now = time.monotonic()
            self._errors = self._errors + 1 if failure and failure.fault in _TRANSIENT_FAULTS else 0
            if failure and failure.fault is Fault.BUSY:
                self._slow_down(entered_at, now, failure.retry_after)
            elif not self._errors:
                self._good_replies += 1
                if self._good_replies % _GOOD_REPLIES_PER_STEP == 0:
                    self._allowed += 1
            if failure and (failure.retry_after or 0) > self._limits.retry_after_seconds:
                # A 429 is about us. One 503 may be about one page, which must not stop every sync.
                self._is_closed |= failure.status == 429 or self._sent_away is not None
                self._sent_away, self._sent_away_at, self._allowed = failure, now, 1
            elif self._sent_away and not self._is_closed and entered_at >= self._sent_away_at:
                self._sent_away = None
            if failure and (failure.host_down or failure.retry_after):
                self._count_failure(entered_at, now, failure)
            else:
                self._failures, self._given_up = 0, None
            self._active -= 1
            self._changed.notify_all()

    def is_worth_retrying(self, failure: FetchError) -> bool:
        if failure.fault not in _TRANSIENT_FAULTS or self._given_up:
            return False
        if failure.retry_after is not None:
            return failure.retry_after <= self._limits.retry_after_seconds
        # When every page fails, second tries only make a lost run longer.
        return self._errors < self._limits.site_failures

    def _slow_down(self, entered_at: float, now: float, wait: float | None) -> None:
        if entered_at > self._slowed_at:  # requests that were already under way bring no news
            self._allowed = max(1, min(self._allowed, self._active) // 2)
            self._slowed_at, self._good_replies = now, 0
        if wait and wait <= self._limits.retry_after_seconds:
            self._not_before = max(self._not_before, now + wait)

    def _count_failure(self, entered_at: float, now: float, failure: FetchError) -> None:
        if not self._failures:
            self._failing_since = entered_at
        self._failures += 1
        # One page that fails on every attempt is not yet a dead host.
        for_too_long = (
            self._failures > self._limits.attempts
            and now - self._failing_since > self._limits.host_patience_seconds
        )
        if self._failures >= self._most_failures or for_too_long:
            self._given_up = failure
            self._next_probe = now + self._limits.host_rest_seconds


def _for_later_files(failure: FetchError) -> FetchError:
    return FetchError(failure.fault, f"{failure.detail} (for earlier files)", explanation=failure.explanation)
