"""Consults a site's signals, so that a quick check asks only about what they name."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from mirror_gui.fetch.client import Client
from mirror_gui.links.diff.substance import words_in
from mirror_gui.links.media import is_page
from mirror_gui.links.types import Original
from mirror_gui.model.files import Change, ChangeKind, Snapshot
from mirror_gui.model.listing import Listing
from mirror_gui.model.signals import Mark, Method
from mirror_gui.model.site import Source
from mirror_gui.store.content import ContentLost
from mirror_gui.store.nodes import Node
from mirror_gui.sync.compare.comparison import Advice
from mirror_gui.sync.compare.listers import stale_after
from mirror_gui.sync.compare.sentinel import Sighting, watch
from mirror_gui.sync.compare.signals.finding import Named, signals_named_by
from mirror_gui.sync.compare.signals.signal import Marks, News, Signal, SignalLost
from mirror_gui.sync.compare.signals.sitemap import Sitemap
from mirror_gui.sync.compare.staleness import stored_listing
from mirror_gui.sync.job import Job
from mirror_gui.sync.probes import Prober
from mirror_gui.sync.rules import Rulebook
from mirror_gui.sync.tasks import Stored

DISTRUST_SECONDS = 7 * 24 * 3600


class Consultation:
    """One run's dealings with the signals: before the crawl, and after it."""

    def __init__(self, job: Job, client: Client, read_listing: Callable[[], Listing]) -> None:
        self._job, self._client, self._state = job, client, job.store.state
        self._rulebook = Rulebook(job.site.scope, job.site.rules)
        self._prober = Prober(job, client, self._rulebook)
        self._listing = cache(read_listing)
        self._started = job.clock()
        self._known = self._state.signals
        self._read: dict[str, Marks] = {}
        self._news = News()
        self._method = Method.EVERY_PAGE
        self._is_followed = False  # whether the news is all that has happened since the last reading
        self._foreseen: set[str] = set()
        self._start = self._start_page()

    def advise(self, published: Snapshot, is_quick: bool) -> tuple[Listing, Advice]:
        """Marks in the store what is stale. Returns the listing, and how far the crawl may trust it."""
        self._job.monitor.report("Asking the site what is new")
        self._read_signals(published, from_the_top=not is_quick)
        nodes, state, news = self._job.store.nodes, self._state, self._news
        stale = stale_after(news, nodes, self._rulebook)
        self._foreseen = stale.named | stale.listers
        is_enough = self._is_followed or (self._job.site.source is Source.SITEMAP and not self._read)
        is_quick = is_quick and is_enough and not (state.thorough_owed or self._is_distrusted)
        sighting = Sighting.NOTHING
        if is_quick and not news.is_site_wide:
            sighting = (
                watch(self._job, self._client, self._start, self._foreseen)
                if self._start
                else Sighting.UNCLEAR
            )
        if news.is_site_wide or sighting is Sighting.TEMPLATE:
            nodes.mark_types_stale(is_page)
            self._is_followed = False
        is_quick = is_quick and not news.is_site_wide and sighting in (Sighting.NOTHING, Sighting.START_PAGE)
        due = stale.named | self._owed_a_second_look(stale.named) | (stale.listers if is_quick else set())
        if sighting is Sighting.START_PAGE or (stale.new and is_quick):
            due.add(state.start_page)
        is_idle = is_quick and not (due or stale.new) and self._method in (Method.WORDPRESS, Method.WIKI)
        listing = stored_listing(self._job.store) if is_idle else self._listing()
        nodes.mark_stale(due)
        self._announce(stale.new)
        if due or stale.new:
            state.require_crawl()
        if not is_quick:
            state.thorough_owed = True  # until it has finished
        state.had_news |= bool(news)
        self._remember()
        gone = frozenset(map(self._rulebook.key_of, news.gone))
        dates_all = self._method in (Method.WORDPRESS, Method.WIKI)
        return listing, Advice(is_quick, dates_all, frozenset(stale.named | stale.new), gone)

    def learn(self, published: Snapshot, changes: Iterable[Change], was_thorough: bool) -> Method:
        """Notes what the signals missed, or finds them on a new start page. Returns how it is checked."""
        state = self._state
        if not self._start:
            self._start = self._start_page()
            self._read_signals(published, from_the_top=True)
            # What changed during the crawl is news for the next run.
            since = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(self._started))
            for name, marks in self._read.items():
                if name != Method.SITEMAP:
                    self._read[name] = {each: _unseen_if_later(mark, since) for each, mark in marks.items()}
            self._remember()
        elif was_thorough and self._is_followed and self._has_missed(published, changes):
            state.distrusted_at = self._started
        if was_thorough:
            state.had_news = False
        self._job.store.database.commit()
        return Method.DISTRUSTED if self._is_distrusted and self._read else self._method

    def _read_signals(self, published: Snapshot, from_the_top: bool) -> None:
        """Reads the system's own list, or failing that, the sitemap and the feed."""
        named = Named()
        if self._start:
            with suppress(ContentLost):
                named = signals_named_by(Stored.of(self._start).load(self._job.store.content), self._rulebook)
        self._read, is_whole = {}, True
        if named.own and self._has_read(named.own, from_the_top):
            self._method = named.own.method
        else:
            if self._listing().entries:
                is_whole = self._has_read(Sitemap(self._listing), from_the_top)
            if named.feed:
                is_whole &= self._has_read(named.feed, from_the_top)
            self._method = self._method_without_a_system(published) if is_whole else Method.EVERY_PAGE
        self._is_followed = self._method is not Method.EVERY_PAGE and self._read.keys() <= self._known.keys()

    def _has_read(self, signal: Signal, from_the_top: bool) -> bool:
        known = self._known.get(signal.method, {})
        try:
            marks = signal.read(self._ask, {} if from_the_top and signal.lists_all else known)
        except SignalLost:
            if not known:
                return False
            del self._known[signal.method]  # it may have lost only its thread, which a crawl makes up for
            return self._has_read(signal, from_the_top)
        if signal.method in self._known:
            self._news.add(signal, known, marks)
        self._read[signal.method] = marks
        return True

    def _method_without_a_system(self, published: Snapshot) -> Method:
        pages = {each.address for each in published.values() if each.is_page}
        dated = {
            self._rulebook.key_of(each.url)
            for each in self._read.get(Method.SITEMAP, {}).values()
            if each.date
        }
        if dated and 2 * len(pages & dated) >= len(pages):
            return Method.SITEMAP
        return Method.FEED if Method.FEED in self._read else Method.EVERY_PAGE

    def _ask(self, url: str) -> bytes:
        if not isinstance(reply := self._prober.get(url), Original):
            raise SignalLost
        return reply.data

    def _remember(self) -> None:
        if self._read != self._state.signals:
            self._state.signals = {name: dict(marks) for name, marks in self._read.items()}

    def _owed_a_second_look(self, named: set[str]) -> set[str]:
        """The pages of the last news that came back the same, since a cache may have been lagging."""
        nodes, state = self._job.store.nodes, self._state
        owed = {
            key
            for key, was in state.before_news.items()
            if (node := nodes.by_key(key)) and node.original == was
        }
        # A listed date gets its second look from the crawl.
        is_listed = self._job.site.source is Source.SITEMAP and self._method is Method.SITEMAP
        now = {
            key: node.original
            for key in named
            if (node := nodes.by_key(key)) and node.original and not is_listed
        }
        if now != state.before_news:
            state.before_news = now
        return owed

    def _announce(self, new: set[str]) -> None:
        """Has a crawl start from new pages too, for as long as they exist and nothing links to them."""
        nodes, state = self._job.store.nodes, self._state
        gone = set(map(self._rulebook.key_of, self._news.gone))
        earlier = (node for key in set(state.announced) - gone if (node := nodes.by_key(key)))
        unlinked = {node.key for node in earlier if node.path and not nodes.sources_of(node)}
        if self._job.site.source is Source.CRAWL and (new | unlinked) != set(state.announced):
            state.announced = sorted(new | unlinked)

    def _has_missed(self, published: Snapshot, changes: Iterable[Change]) -> bool:
        """Whether a page's words have changed that a quick check would not have asked about."""
        marks = [mark for each in self._read.values() for mark in each.values()]
        dated = {self._rulebook.key_of(mark.url) for mark in marks if mark.url and mark.date}
        undated = {self._rulebook.key_of(mark.url) for mark in marks if mark.url} - dated
        edited = {each.record.address for each in changes if self._has_other_words(each)}
        if self._state.start_page in edited and 2 * len(edited) > sum(
            each.is_page for each in published.values()
        ):
            return False  # a new template, which the start page would have shown
        missed = edited - self._foreseen - undated - {self._state.start_page}
        # News also changes lists and archives, some of which only a thorough check reaches.
        return bool(missed & dated if self._state.had_news else missed)

    def _has_other_words(self, change: Change) -> bool:
        if not (
            change.kind is ChangeKind.STALE and change.record.is_page and change.old and change.old.original
        ):
            return False
        with suppress(ContentLost):
            old, new = map(self._job.store.content.read, (change.old.original, change.record.original))
            return words_in(old) != words_in(new)
        return False

    @property
    def _is_distrusted(self) -> bool:
        return 0 <= self._started - self._state.distrusted_at < DISTRUST_SECONDS

    def _start_page(self) -> Node | None:
        node = self._job.store.nodes.by_key(self._state.start_page)
        return node if node and node.original else None


def _unseen_if_later(mark: Mark, since: str) -> Mark:
    return mark._replace(version=-1) if mark.date > since else mark
