"""Decides whether a reply that calls itself a success is the file that was asked for.

The evidence is what the address held when it was last published, what a made-up address gets, and what
other addresses give. A reply that is not believed counts as a failure, so the last good version stays.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from mirror_gui.errors import Remedy
from mirror_gui.links.addresses import family_of, origin_of, path_of
from mirror_gui.links.diff.likeness import (
    NOTICE_CHARACTERS,
    Page,
    are_one_reply,
    bare_wording,
    holds_words_of,
    is_stranger,
)
from mirror_gui.links.media import is_page
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.types import Original
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.model.reasons import Fault
from mirror_gui.model.site import Source
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.state import Doubt
from mirror_gui.sync.actions import link_acts
from mirror_gui.sync.backups import ensure_stored
from mirror_gui.sync.crawl.damage import FEWEST_ALIKE, Sample, became_alike, damage_in
from mirror_gui.sync.crawl.node_updates import NodeUpdater
from mirror_gui.sync.download_log import Download
from mirror_gui.sync.job import Job
from mirror_gui.sync.probes import Prober
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.tasks import Stored

# A temporary redirect, a soft 404 or a steady notice is believed once it has lasted for both of these.
DOUBT_SECONDS = 7 * 24 * 3600
DOUBT_RUNS = 3
_LARGEST_NOTICE_BYTES = 100_000
_AS_MADE_UP = "The same reply as for an address that does not exist"
_NOTICE = "A short notice that has nothing in common with the page"
_SHARED_NOTICE = "The same short notice as for other addresses"


class Screen:
    """Judges the replies of one crawl that asks the site."""

    def __init__(
        self, job: Job, published: Snapshot, nodes: NodeTable, updater: NodeUpdater, prober: Prober
    ) -> None:
        self._job, self._nodes, self._updater, self._prober = job, nodes, updater, prober
        self._published = published
        self._content = job.store.content
        self._believes_all = Remedy.ACCEPT_REPLIES in job.allowed
        self._suspects: dict[Node, tuple[Page, Page, FileRecord]] = {}  # each as it is now, and as it was
        self._seen: set[Node] = set()
        self._refused: dict[str, Page] = {}  # notices, by title
        self._new_pages: list[Node] = []
        self._doubted_before = job.store.state.doubted
        self._doubted: dict[str, Doubt] = {}
        self._block_page = job.store.state.block_page
        self._without_good_version: list[Node] = []  # the copy has that block page for them

    def last_good(self, node: Node) -> FileRecord | None:
        """The published file of this address, or of the same one under an earlier cache stamp."""
        record = self._published.get(node.path or "")
        if record:
            family = family_of(record.address, record.is_page)
            return record if family == family_of(node.key, record.is_page) else None
        family = family_of(node.key, False)
        return self._files_by_family.get(family) if family != node.key else None

    def damage(self, node: Node, download: Download) -> str:
        """Why the bytes cannot be a new version of the file; empty if they can."""
        if self._believes_all or download.digest == node.original or not (record := self.last_good(node)):
            return ""
        new = self._content.file(download.digest)
        if not (new.exists() and (digest := self._stored_digest(record))):
            return ""
        old = Sample.of(self._content.file(digest), record.media_type)
        return damage_in(Sample.of(new, download.media_type), old, download.may_be_cut)

    def doubt_about_redirect(self, node: Node, url: str) -> str:
        """Why a temporary redirect is not taken for a move; empty if it is."""
        end = chain_from(node, self._nodes)[-1]
        record = self.last_good(end) if end.status is Status.SAVED else None
        is_signed_anew = record and not record.is_page and path_of(url) == path_of(end.key)
        if self._believes_all or not record or is_signed_anew:
            return ""
        reply = self._prober.get(url)
        if isinstance(reply, Fault):  # a target that fails for the moment is dealt with like any other
            is_doubtful = end is node and (
                reply is Fault.NOT_FOUND or (reply is Fault.FORBIDDEN and record.is_page)
            )
        elif not is_page(reply.media_type):
            is_doubtful = False
        elif not (record.is_page and (old := self._published_page(record))):
            is_doubtful = not record.is_page
        elif end is node:
            is_doubtful = self._is_no_move(Page(reply), old)
        else:  # such as /latest, whose target is meant to change
            is_doubtful = is_stranger(Page(reply), old)
        if not is_doubtful or self._has_lasted(node):
            return ""
        return f"Redirected for the time being to {path_of(url)}"

    def detains(self, node: Node, is_fresh: bool) -> bool:
        """Whether a page's links must wait until `judge` has seen it beside the others that came."""
        if node in self._seen or not (is_fresh or not node.fixed):
            return node in self._suspects
        if not (node.original and is_page(node.media_type)) or node.size > LARGEST_SCANNED_BYTES:
            return False
        self._seen.add(node)
        if not (record := self.last_good(node)):
            self._new_pages.append(node)
            return self._drop_if_not_found(node)
        if node.original == record.original or not (old := self._published_original(record)):
            return False
        if node.kind and b"<script" not in old.data and self._job.store.state.originals_are_snapshots:
            return False  # what the server sends cannot be held against what a browser showed
        new = Stored.of(node).load(self._content)
        now, before = Page(new), Page(old)
        if self._block_page and before.gist == self._block_page:
            self._without_good_version.append(node)
            return False
        if node.title == record.title and len(new.data) * 4 > len(old.data) * 3:
            is_suspect = self._prober.is_lenient(node.key)
        else:
            longest = max(NOTICE_CHARACTERS, len(bare_wording(old.data)) * 0.9)
            is_suspect = len(bare_wording(new.data)) <= longest or not now.styles & before.styles
        if is_suspect:
            self._suspects[node] = now, before, record
        return is_suspect

    def judge(self, is_named: Callable[[Node], bool]) -> list[Node]:
        """Settles the detained pages, and returns them. `is_named`: whether the site still leads there."""
        suspects, self._suspects = self._suspects, {}
        doubts: dict[Node, str] = {}
        others = {}
        for node, (new, old, _) in suspects.items():
            self._job.monitor.check()
            if not self._answers_as_made_up(node, new, old):
                others[node] = new, old
            elif self._prober.is_lenient(node.key) and (not is_named(node) or self._has_lasted(node)):
                self._updater.failed(node, Fault.NOT_FOUND, _AS_MADE_UP)
            else:
                doubts[node] = _AS_MADE_UP
        notices = self._notices(others)
        givers = Counter(others[node][0].gist for node in notices)
        for node, why in notices.items():
            new = others[node][0]
            # One notice for many addresses, or with an incident number, is a firewall's, lasting or not.
            if not (
                givers[new.gist] < FEWEST_ALIKE and self._has_lasted(node, new.gist) and self._is_steady(new)
            ):
                doubts[node] = why
        for node in doubts.keys() - self._left_to_the_hold(doubts):
            if not self._believes_all:
                self._refused[suspects[node][0].title] = suspects[node][0]
                self._updater.back_to(node, suspects[node][2], Fault.WRONG_REPLY, doubts[node])
        return list(suspects)

    def finish(self) -> None:
        """Refuses new pages that are only a notice, and stores the doubts, once the crawl has ended."""
        if not self._believes_all:
            for node in self._new_notices():
                self._doubted[node.key] = Doubt(self._job.clock(), 1)
                self._updater.never_came(node, Fault.WRONG_REPLY, _SHARED_NOTICE)
        if self._doubted != self._doubted_before:
            self._job.store.state.doubted = self._doubted
        self._note_block_page()

    def _note_block_page(self) -> None:
        """Notes a notice that is all that the site gave, where there was no good version to keep."""
        candidates = self._without_good_version if self._published else self._new_pages
        pages = [node for node in candidates if node.status is Status.SAVED]
        if self._believes_all:
            self._job.store.state.block_page = ""
        elif len({node.title for node in pages}) == 1:
            page = self._page(min(pages, key=lambda node: node.key))
            if self._is_block_page(page):
                self._job.store.state.block_page = page.gist

    def _is_block_page(self, page: Page) -> bool:
        """Tells it from a site of one short page, by two of three signs."""
        if page.length > NOTICE_CHARACTERS or page.onward:
            return False
        origin = origin_of(page.address)
        is_bare = not any(origin_of(url) == origin for url in page.displayed)
        is_numbered = page.has_serial and not self._is_steady(page)
        if is_bare == is_numbered:
            return is_bare
        elsewhere = [self._prober.made_up_reply(page.address)]
        site = self._job.site
        if site.source is Source.CRAWL and site.rules.obey_robots:  # what lets a listing by lets this by too
            elsewhere.append(self._prober.page_at(f"{origin}/robots.txt"))
        return any(reply and are_one_reply(page, reply) for reply in elsewhere)

    def _drop_if_not_found(self, node: Node) -> bool:
        if node.key == self._updater.start_key or not self._prober.is_lenient(node.key):
            return False
        not_found = self._prober.not_found_page(node.key)
        if not (not_found and are_one_reply(self._page(node), not_found)):
            return False
        self._updater.failed(node, Fault.NOT_FOUND, _AS_MADE_UP)
        return True

    def _answers_as_made_up(self, node: Node, new: Page, old: Page) -> bool:
        if holds_words_of(new, old, None) and new.length >= old.length:
            return False
        reply = self._prober.made_up_reply(node.key)
        if not reply or are_one_reply(old, reply):
            return False
        if node.key == self._updater.start_key and self._prober.is_lenient(node.key):
            return False  # many sites show their start page for any address
        has_its_title = bool(reply.title) and new.title == reply.title != old.title
        return are_one_reply(new, reply) or (has_its_title and not holds_words_of(new, old, self._frame))

    def _notices(self, pages: dict[Node, tuple[Page, Page]]) -> dict[Node, str]:
        """Finds the pages that became a notice. A firewall has one for all; a redesign gives each its own."""
        strangers = {node for node, (new, old) in pages.items() if is_stranger(new, old)}
        openings = Counter(opening for node in strangers for opening in pages[node][0].openings)
        unique = [node for node in strangers if all(openings[each] == 1 for each in pages[node][0].openings)]
        doubts = {
            node: _NOTICE
            for node in strangers.difference(unique if len(unique) >= FEWEST_ALIKE else ())
            if not (self._is_in_the_new_design(node) or self._announces_a_move(*pages[node]))
        }
        by_title: defaultdict[str, list[Node]] = defaultdict(list)
        for node, (new, old) in pages.items():
            is_lesser = new.length < old.length or not new.styles & old.styles
            if node not in strangers and is_lesser and not holds_words_of(new, old, self._frame):
                by_title[new.title].append(node)
        for first, *others in by_title.values():
            new, old = pages[first]
            alike = [
                each
                for each in others
                if are_one_reply(pages[each][0], new) and pages[each][1].lines != old.lines
            ]
            doubts |= dict.fromkeys([first, *alike] if alike else (), _SHARED_NOTICE)
        return doubts

    def _left_to_the_hold(self, doubts: dict[Node, str]) -> list[Node]:
        """The pages that all show one thing, if they are most of the copy. The run is then held instead."""
        if len(doubts) < FEWEST_ALIKE:
            return []
        pages = [record for record in self._published.values() if record.is_page]
        alike = became_alike(pages, self._nodes, self._content)
        return alike if len(alike) * 2 > len(pages) else []

    def _new_notices(self) -> Iterator[Node]:
        """New pages that are a notice which this run has refused, or that many share and that is foreign."""
        groups: defaultdict[str, list[Node]] = defaultdict(list)
        for node in self._new_pages:
            if node.status is Status.SAVED and node.size <= _LARGEST_NOTICE_BYTES:
                groups[node.title].append(node)
        for title, group in groups.items():
            fewest = 1 if all(node.key in self._doubted_before for node in group) else FEWEST_ALIKE
            if title in self._refused:
                yield from (node for node in group if are_one_reply(self._page(node), self._refused[title]))
            elif len({path_of(node.key) for node in group}) >= fewest:
                alike = self._one_foreign_notice(group)
                yield from alike if len(alike) >= fewest else ()

    def _one_foreign_notice(self, group: list[Node]) -> list[Node]:
        first, frame = self._page(group[0]), self._frame
        if not (frame and frame.styles and is_stranger(first, frame)):
            return []
        if self._leads_into_the_site(first):
            return []  # such as the stub that is left where a page has moved
        alike = {node: page for node in group if are_one_reply(page := self._page(node), first)}
        is_steady = self._is_steady(first)
        return [
            node for node, page in alike.items() if not is_steady or page.words - page.echo <= first.words
        ]

    def _leads_into_the_site(self, page: Page) -> bool:
        return any(self._updater.is_saved(url) for url in page.followed if url != page.address)

    def _is_steady(self, page: Page) -> bool:
        """Whether a second look gives the same page. Its figures are then content, not an incident number."""
        again = self._prober.page_at(page.address)
        return again is not None and again.lines == page.lines

    def _is_no_move(self, new: Page, old: Page) -> bool:
        if holds_words_of(new, old, self._frame):
            return False
        is_start_page = self._frame and are_one_reply(new, self._frame)
        is_foreign = old.styles and not new.styles & old.styles
        return bool(is_start_page or is_foreign) or new.length_beyond(old) <= NOTICE_CHARACTERS

    def _is_in_the_new_design(self, node: Node) -> bool:
        """Whether it has styles and leads into the site, or a page of another title uses those styles."""
        targets = (self._nodes.by_id[target] for target, _ in self._nodes.links_of(node))
        styles = (page := self._page(node)).styles
        if styles and self._leads_into_the_site(page) and self._is_steady(page):
            return True
        return any(
            is_page(user.media_type) and user.title != node.title
            for target in targets
            if target.address.partition("?")[0] in styles
            for user in self._nodes.sources_of(target)
        )

    def _announces_a_move(self, new: Page, old: Page) -> bool:
        """Whether its one or two links lead to where the page's words are now."""
        onward = [
            url for url in new.followed if url != new.address and not link_acts(url, self._job.is_signed_in)
        ]
        pages = map(self._prober.page_at, onward if len(onward) <= 2 else ())
        return any(page and holds_words_of(page, old, self._frame) for page in pages)

    def _has_lasted(self, node: Node, gist: str = "") -> bool:
        """Notes the doubt, and says whether it is old enough. Another notice starts the count again."""
        now, earlier = self._job.clock(), self._doubted_before.get(node.key)
        since, runs = (earlier.since, earlier.runs) if earlier and earlier.gist == gist else (now, 0)
        self._doubted[node.key] = Doubt(min(since, now), runs + 1, gist)
        return self._believes_all or (runs + 1 >= DOUBT_RUNS and now - since >= DOUBT_SECONDS)

    def _page(self, node: Node) -> Page:
        return Page(Stored.of(node).load(self._content))

    def _stored_digest(self, record: FileRecord) -> str:
        """The digest of a file's original, or in a copy that was taken over, of the published file."""
        if record.original and self._content.size_of(record.original):
            return record.original
        return record.digest if ensure_stored(self._job, record) else ""

    def _published_original(self, record: FileRecord) -> Original | None:
        if record.size > LARGEST_SCANNED_BYTES or not (digest := self._stored_digest(record)):
            return None
        return Stored(digest, record.media_type, record.charset, record.address).load(self._content)

    def _published_page(self, record: FileRecord) -> Page | None:
        original = self._published_original(record)
        return Page(original) if original else None

    @cached_property
    def _frame(self) -> Page | None:
        """The start page, which shows what the site's pages share."""
        node = self._nodes.by_key.get(self._job.store.state.start_page or self._updater.start_key)
        end = chain_from(node, self._nodes)[-1] if node else None
        if not (end and end.original and is_page(end.media_type)):
            return None
        record = self.last_good(end)
        return self._published_page(record) if record else self._page(end)

    @cached_property
    def _files_by_family(self) -> dict[str, FileRecord]:
        files = self._published.values()
        return {family_of(each.address, False): each for each in files if each.address and not each.is_page}
