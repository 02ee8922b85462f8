"""What every signal gives, and the news that two readings of one make."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import msgspec

from mirror_gui.model.signals import Effect, Mark, Method

Marks = Mapping[str, Mark]  # by an id of the signal's own
Ask = Callable[[str], bytes]  # raises SignalLost
Value = TypeVar("Value")


class SignalLost(Exception):
    """It cannot be read, or no longer reaches back to the last reading."""


class Signal(Protocol):
    method: Method
    lists_all: bool  # so that a page which it stops listing has gone

    def read(self, ask: Ask, known: Marks) -> Marks:
        """What it says now. With marks that are `known`, it may stop where it meets them."""


@dataclass(slots=True)
class News:
    """Addresses, as signals spell them."""

    changed: set[str] = field(default_factory=set)
    gone: set[str] = field(default_factory=set)
    neighbours: set[str] = field(
        default_factory=set
    )  # the latest before the new ones, and listed as they will be
    arrived: set[str] = field(
        default_factory=set
    )  # those of `changed` that belong in the copy even if unlinked
    is_site_wide: bool = False

    def __bool__(self) -> bool:
        return bool(self.changed or self.gone or self.is_site_wide)

    def add(self, signal: Signal, before: Marks, now: Marks) -> None:
        for name, mark in now.items():
            if (old := before.get(name)) != mark and mark.url:
                (self.gone if mark.effect is Effect.GONE else self.changed).add(mark.url)
                self.arrived.update([mark.url] if mark.effect in (Effect.PAGE, Effect.SHARED_PAGE) else ())
                self.gone.update([old.url] if old and old.url != mark.url else ())
                self.is_site_wide |= mark.effect in (Effect.TEMPLATE, Effect.SHARED_PAGE)
        for name in before.keys() - now.keys() if signal.lists_all else ():
            if (old := before[name]).url:
                (self.gone if old.effect is Effect.PAGE else self.changed).add(old.url)
        pages = (mark for mark in before.values() if mark.effect is Effect.PAGE and mark.date)
        self.neighbours.update(mark.url for mark in sorted(pages, key=lambda mark: mark.date)[-3:])


def decoded(data: bytes, kind: type[Value]) -> Value:
    try:
        return msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=kind)
    except ValueError as error:
        raise SignalLost from error


def with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}"
