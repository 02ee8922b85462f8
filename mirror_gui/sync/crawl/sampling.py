"""Chooses the pages to record: one of each kind, and more while they keep needing things of their own."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from mirror_gui.links.diff.plain import PlainFile
from mirror_gui.links.media import is_page
from mirror_gui.links.roles import Role
from mirror_gui.links.types import Original
from mirror_gui.model.recording import Recording, Result
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.compare.listing import looks_like_page
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.rules import shallowness

RECORDER_VERSION = 1  # raise it whenever the same page would be recorded or checked differently
QUIET_FOR_EACH = 3  # pages that need nothing of their own, before one that does is taken for an exception
MOST_UNLIKE = 20  # recordings of one kind, beyond which no more are made for their markup alone
MOST_ATTEMPTS = 2  # at a page that hangs, until it changes

_CLASSES = re.compile(rb"""<(?!body|html)[a-z][^<>]*? class=["']([^"']*)""")
_SCRIPT_OR_COMMENT = re.compile(rb"<script\b.*?</script|<!--.*?-->", re.I | re.S)
_FIGURES = re.compile(rb"\w*\d\w*")


def settings_of(job: Job) -> str:
    """A hash of the settings under which a recording holds."""
    settings = RECORDER_VERSION, job.site.rules, job.is_signed_in, job.may_click
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:12]


def essence_of(data: bytes, media_type: str, is_built: bool) -> str:
    """A hash of a page without its stamps. Unless scripts build it, the figures in them are left out too."""
    if not is_built:
        data = _SCRIPT_OR_COMMENT.sub(lambda found: _FIGURES.sub(b"", found[0]), data)
    page = PlainFile(Original(data, media_type, "", "http://site/"), lambda url: not looks_like_page(url))
    return hashlib.sha256(page.data).hexdigest()


def page_at(key: str, nodes: NodeTable) -> Node | None:
    """The page that an address leads to, if it has been downloaded and read."""
    end = chain_from(node, nodes)[-1] if (node := nodes.by_key.get(key)) else None
    return end if end and end.status is Status.SAVED and end.scanned and is_page(end.media_type) else None


class Sampler:
    def __init__(self, job: Job, nodes: NodeTable) -> None:
        self._job, self._nodes, self._settings = job, nodes, settings_of(job)
        self._recordings = job.store.recordings.by_key
        self._classes = cache(self._classes_in)
        self._essence = cache(self._essence_of)

    def stale(self, pages: Sequence[Node], reached: Sequence[Node]) -> list[Node]:
        """The recorded pages that have changed since, or whose scripts or data have."""
        digests = {node.original for node in reached if node.status is Status.SAVED}
        recorded = [page for page in pages if page.key in self._recordings]
        particular = self._particular(recorded)
        return [page for page in recorded if not self._holds(page, page in particular, digests)]

    def unrecorded(self, pages: Sequence[Node], has_changed: bool) -> list[Node]:
        """The next pages to record for the first time."""
        if not self._recordings:  # alone, so that the others can skip the controls which all pages share
            return self._shallowest(pages, 1)
        if self._job.site.browser:
            return [page for page in pages if page.key not in self._recordings]
        groups: defaultdict[str, list[Node]] = defaultdict(list)
        for page in pages:
            groups[page.kind.partition(" ")[0]].append(page)
        particular = self._particular([page for page in pages if page.key in self._recordings])
        return [page for group in groups.values() for page in self._next_of(group, particular, has_changed)]

    def _next_of(self, group: list[Node], particular: set[Node], has_changed: bool) -> list[Node]:
        """`group`: the pages that load the same scripts."""
        done = [page for page in group if page.key in self._recordings]
        others = [page for page in group if page.key not in self._recordings]
        if chosen := list(self._with_new_traits(done, others)):
            return chosen
        found = len(particular.intersection(done))
        if (owed := QUIET_FOR_EACH * found - (len(done) - found)) > 0:
            alike = {page.kind for page in done if page in particular}
            others.sort(key=lambda page: (page.kind not in alike, self._by_depth(page.key)))
            return others[: min(owed, len(done))]
        needs_vary = len({self._recordings[page.key].loaded for page in done}) > 1
        return self._most_unlike(done, others) if needs_vary and has_changed else []

    def _with_new_traits(self, done: list[Node], others: list[Node]) -> Iterator[Node]:
        covered = {trait for page in done for trait in page.kind.split()}
        by_kind: defaultdict[str, list[Node]] = defaultdict(list)
        for page in others:
            by_kind[page.kind].append(page)
        for kind in sorted(by_kind, key=lambda each: (-each.count(" "), each)):
            if not covered.issuperset(kind.split()):
                covered.update(kind.split())
                yield from self._shallowest(by_kind[kind], 1)

    def _most_unlike(self, done: list[Node], others: list[Node]) -> list[Node]:
        """Where pages load different code, it goes by their classes: one for a sortable table, say."""
        classes = {page: self._classes(page.original) for page in (*done, *others)}
        counts = Counter(name for each in classes.values() for name in each)
        lacking = {name for name, count in counts.items() if count > 1}.difference(
            *(classes[page] for page in done)
        )
        chosen: list[Node] = []
        others.sort(key=lambda page: self._by_depth(page.key))
        while lacking and len(done) + len(chosen) < MOST_UNLIKE:
            chosen.append(max(others, key=lambda page: sum(counts[name] for name in lacking & classes[page])))
            lacking -= classes[chosen[-1]]
        return chosen

    def _by_depth(self, key: str) -> tuple[object, ...]:
        """Sorts first the pages that readers are likeliest to open."""
        return key.count("="), *shallowness(key, self._job.site.scope)

    def _shallowest(self, pages: Sequence[Node], most: int) -> list[Node]:
        return sorted(pages, key=lambda page: self._by_depth(page.key))[:most]

    def _particular(self, recorded: list[Node]) -> set[Node]:
        """The pages for which no other page's recording can stand in."""
        users = Counter(key for page in recorded for key in self._recordings[page.key].links)

        def is_its_own(key: str, roles: int) -> bool:
            node = self._nodes.by_key.get(key) if users[key] == 1 else None
            if not (node and node.status in (Status.SAVED, Status.REDIRECT)):
                return False
            return bool(roles & Role.CARRIED) or len(self._nodes.sources_of(node)) == 1

        return {
            page
            for page in recorded
            if (recording := self._recordings[page.key]).shown
            or any(
                is_its_own(key, roles)
                for key, roles in recording.links.items()
                if key not in recording.optional
            )
        }

    def _holds(self, page: Node, is_particular: bool, digests: set[str]) -> bool:
        recording = self._recordings[page.key]
        if (recording.settings, recording.kind) != (self._settings, page.kind):
            return False
        if recording.result is Result.UNCHECKED and recording.attempts < MOST_ATTEMPTS:
            return False
        if any(page_at(key, self._nodes) for key in recording.absent_pages):
            return False
        is_exact = is_particular or recording.result is not Result.WORKS
        if is_exact and not self._is_the_same(page, recording):
            return False
        sources = recording.scripts | recording.data if is_exact else recording.scripts
        return all(
            digest in digests if digest else not self._is_saved(key) for key, digest in sources.items()
        )

    def _is_the_same(self, page: Node, recording: Recording) -> bool:
        return page.original == recording.original or recording.essence == self._essence(
            page.original, page.media_type, bool(recording.is_built)
        )

    def _is_saved(self, key: str) -> bool:
        node = self._nodes.by_key.get(key)
        return node is not None and chain_from(node, self._nodes)[-1].status is Status.SAVED

    def _essence_of(self, digest: str, media_type: str, is_built: bool) -> str:
        return essence_of(self._job.store.content.read(digest), media_type, is_built)

    def _classes_in(self, digest: str) -> frozenset[bytes]:
        written = b" ".join(set(_CLASSES.findall(self._job.store.content.read(digest))))
        return frozenset(_FIGURES.sub(b"", written).split())
