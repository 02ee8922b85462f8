"""The dates in a sitemap."""

from collections.abc import Callable

from mirror_gui.model.listing import Listing
from mirror_gui.model.signals import Effect, Mark, Method
from mirror_gui.sync.compare.signals.signal import Ask, Marks, SignalLost


class Sitemap:
    method = Method.SITEMAP
    lists_all = True

    def __init__(self, listing: Callable[[], Listing]) -> None:
        self._listing = listing

    def read(self, ask: Ask, known: Marks) -> Marks:
        listing = self._listing()
        if not listing.complete:
            raise SignalLost
        return {
            each.url: Mark(each.url, each.date, Effect.PAGE if each.is_page else Effect.PART)
            for each in listing.entries
        }
