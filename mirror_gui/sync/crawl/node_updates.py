"""Writes what was learnt about an address into its node. It decides nothing about what to fetch next."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from sys import intern

from mirror_gui.destinations.protocol import Upload
from mirror_gui.links.media import has_links
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.files import FileRecord
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.store.nodes import REMARKS, TOO_LARGE_TO_SCAN, UNPARSABLE_LINK, Node, NodeTable, Status
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.download_log import Download
from mirror_gui.sync.job import Job
from mirror_gui.sync.tasks import Fixed, Guesser, Links, Scanned, ScanTask, Stored, TaskContext, is_scanned

_LEFT_OUT = (Fault.ROBOTS, Fault.TOO_LARGE, Fault.PRIVATE_ADDRESS, Fault.ACCOUNT)
_BROKEN_ANYWHERE = (Fault.NOT_FOUND, Fault.FORBIDDEN, Fault.SIGN_IN, Fault.REDIRECT_LOOP)
_BROKEN_ELSEWHERE = (
    Fault.BOT_PROTECTION,
    Fault.UNKNOWN_HOST,
    Fault.CONNECTION_REFUSED,
    Fault.CERTIFICATE,
    Fault.CERTIFICATE_EXPIRED,
)
MOST_UNSAVED_HINTS = 100  # they travel with every scan task
MOST_SECOND_GUESSES = 2


def mark_declined(nodes: NodeTable, node: Node, verdict: Verdict, detail: str = "") -> None:
    """Records why an address is left out. A file and links that it had stay."""
    if verdict is Verdict.MENTIONED:
        status, reason = Status.NEW, ""
    elif verdict is Verdict.OUTSIDE:
        status, reason = Status.OUTSIDE, ""
    else:
        status, reason = Status.SKIPPED, verdict.value
    nodes.update(node, status=status, reason=reason, detail=detail, redirect_to=None, recheck=False)


class NodeUpdater:
    def __init__(self, job: Job, nodes: NodeTable, comparison: Comparison, follows_a_check: bool) -> None:
        self._content = job.store.content
        self._nodes = nodes
        self._comparison = comparison
        self._rulebook = rulebook = comparison.rulebook
        self.start_key = rulebook.key_of(job.site.address)
        self._context = TaskContext.of(job.site, job.store.content, job.is_signed_in)
        # `path` always says what the pages that link to a node were fixed against, be it only a guess.
        self._guesser = None if nodes.by_id else Guesser(rulebook)
        self._recordings = job.store.recordings.by_key
        self.doubtful_links: list[str] = []  # for the crawl to take
        self._unsaved: frozenset[str] = frozenset()
        self._misguessed: dict[Node, None] = {}
        self._second_guesses: Counter[Node] = Counter()
        # A sync often follows within seconds, too soon to be the second look at a lagging cache.
        self._follows_a_check = follows_a_check
        self.on_fixed: Callable[[Upload], None] | None = None  # told of each file that is ready early

    def node(self, key: str, url: str = "") -> Node:
        node = self._nodes.by_key.get(key)
        if node is None:
            node = self._nodes.get_or_add(key, url)
            if self._guesser and (guess := self._guesser.location(key)):
                node.path = guess.path
        return node

    def is_saved(self, url: str) -> bool:
        node = self._nodes.by_key.get(self._rulebook.key_of(url))
        return node is not None and node.status is Status.SAVED

    def _is_first_look(self, node: Node, download: Download) -> bool:
        """Whether the listing's date is new, so that a second look is owed if nothing has changed."""
        return node.stamp != download.stamp or (node.recheck and self._follows_a_check)

    def downloaded(self, node: Node, download: Download) -> list[Node]:
        """Records a download. Returns the other addresses of the same file that it shows to be stale."""
        update = partial(self._nodes.update, node)
        now = (download.digest, download.media_type, download.charset, download.nofollow)
        same = now == (node.original, node.media_type, node.charset, node.nofollow)
        changed = bool(node.original) and not same
        lagging = same and self._is_first_look(node, download)
        if not same:
            update(original=download.digest, size=download.size, scanned=False, fixed="")
            update(
                media_type=intern(download.media_type),
                charset=intern(download.charset),
                nofollow=download.nofollow,
            )
        self.confirmed(node)
        update(filename=download.filename, etag=download.etag, last_modified=download.last_modified)
        update(stamp=download.stamp, recheck=lagging, made_up=download.made_up)
        if not changed:
            return []
        self._nodes.unfix([node])
        return [twin for twin in self._nodes.sharing_file_with(node) if twin.original != node.original]

    def confirmed(self, node: Node) -> None:
        remark = node.scanned and node.reason in REMARKS
        self._settle(node, Status.SAVED, node.reason if remark else "", node.detail if remark else "")

    def redirected(
        self, node: Node, target: Node, fragment: str = "", status: Status = Status.REDIRECT
    ) -> None:
        self._settle(node, status)
        self._nodes.update(node, redirect_to=target.id, redirect_fragment=fragment)

    def found_duplicate(self, node: Node, of: Node) -> None:
        """Records a page as left out. Links to it lead to the one that it repeats."""
        self._settle(node, Status.SKIPPED, Verdict.SORTING)
        self._nodes.update(node, redirect_to=of.id)

    def failed(self, node: Node, fault: Fault, detail: str) -> None:
        if fault is Fault.UNWANTED_PAGE and node.status is not Status.SAVED:
            self._settle(node, Status.OUTSIDE, "", fault)
        elif fault not in (Fault.NOT_FOUND, Fault.ACCOUNT) and node.status in (Status.SAVED, Status.REDIRECT):
            self._nodes.update(node, reason=fault.value, detail=detail)  # what we have stays
        elif fault in _LEFT_OUT:
            self._settle(node, Status.SKIPPED, fault, detail)
        elif fault in (Fault.FORBIDDEN, Fault.SIGN_IN) and self._comparison.vouches_for(node):
            self._settle(node, Status.FAILED, fault, detail)
        elif fault in _BROKEN_ANYWHERE or (
            fault in _BROKEN_ELSEWHERE and not self._rulebook.is_own_host(node.key)
        ):
            # A page may be listed a moment before it is put up, and a host may be down for a moment.
            doubtful = node.key in self._comparison.entries or fault in _BROKEN_ELSEWHERE
            again = doubtful and node.status is not Status.MISSING
            forward = node.redirect_to if node.status is Status.MISSING else None
            self._settle(node, Status.MISSING, fault, detail)
            self._nodes.update(node, recheck=again, redirect_to=forward)
        else:
            self._settle(node, Status.FAILED, fault, detail)
        if node.status not in (Status.SAVED, Status.REDIRECT):
            self.expect_file(node, False)

    def back_to(self, node: Node, record: FileRecord, fault: str, detail: str = "") -> None:
        """Puts a node back to its published version, since what it holds is not believed."""
        update = partial(self._nodes.update, node)
        if node.original != record.original:
            update(original=record.original, size=record.size, scanned=False, fixed="", stamp="")
            update(media_type=record.media_type, charset=record.charset, etag="", last_modified="")
            update(made_up="")
            self._nodes.set_links(node, {})
        update(status=Status.SAVED, redirect_to=None, reason=str(fault), recheck=True)
        update(detail=detail or node.detail)

    def found_feed(self, node: Node, media_type: str) -> None:
        """Records a feed as left out. Its type is kept, so that it is not downloaded again."""
        self._nodes.update(node, media_type=media_type)
        self._settle(node, Status.SKIPPED, Verdict.MACHINE)
        self.expect_file(node, False)

    def never_came(self, node: Node, fault: Fault, detail: str) -> None:
        """Records as failed a node whose reply is not believed, and that has no earlier version."""
        self._nodes.update(node, status=Status.NEW)
        self.failed(node, fault, detail)

    def expect_file(self, node: Node, expected: bool) -> None:
        """Corrects a guess early. One dead link in a menu would otherwise have every page fixed twice."""
        if self._guesser is None:
            return
        if expected and node.key in self._unsaved:
            self._unsaved -= {node.key}
        elif not expected and node.path and len(self._unsaved) < MOST_UNSAVED_HINTS:
            self._unsaved |= {node.key}
        else:
            return
        guess = self._guesser.location(node.key) if expected else None
        self._nodes.update(node, path=guess and guess.path)
        sources = self._nodes.sources_of(node)
        self._nodes.unfix(sources)
        self._misguessed.update(dict.fromkeys(sources))

    def take_misguessed(self) -> list[Node]:
        """Files that were fixed on a wrong guess. One that keeps coming back is left until the end."""
        nodes, self._misguessed = self._misguessed, {}
        self._second_guesses.update(iter(nodes))
        return [node for node in nodes if self._second_guesses[node] <= MOST_SECOND_GUESSES]

    def scan_task(self, node: Node) -> ScanTask | None:
        """Makes the task that scans a node. None if there is nothing to scan, which is then recorded."""
        if is_scanned(node.media_type) and node.size <= LARGEST_SCANNED_BYTES:
            early_path = node.path if self._guesser and not self._has_snapshot(node) else None
            return ScanTask(self._context, Stored.of(node), node.nofollow, early_path, self._unsaved)
        if has_links(node.media_type):
            self._nodes.update(node, reason=TOO_LARGE_TO_SCAN)  # and its earlier links stay
        else:
            self._nodes.set_links(node, {})
            self._nodes.update(node, title="")
            self._fixed(node, Fixed(node.original, node.size))
        self._nodes.update(node, scanned=True, kind="")
        return None

    def scanned(self, node: Node, task: ScanTask, scan: Scanned) -> None:
        self._rulebook.systems.update(scan.systems)
        self.set_links(node, scan.links, is_scripted=bool(scan.kind))
        self.doubtful_links += scan.links.doubtful
        self._nodes.update(node, title=scan.title, kind=intern(scan.kind), scanned=True, fixed="")
        if scan.unparsable and not node.reason:
            self._nodes.update(node, reason=UNPARSABLE_LINK, detail=", ".join(scan.unparsable[:5])[:300])
        if not scan.fixed or self._has_snapshot(node):  # it may have been recorded meanwhile
            return
        if scan.links.targets.keys().isdisjoint(self._unsaved ^ task.unsaved):
            self._fixed(node, scan.fixed)
        else:
            self._misguessed[node] = None

    def set_links(self, node: Node, own: Links, is_scripted: bool) -> None:
        """Indexes a file's own links, with those that a browser saw its scripts use."""
        known, targets = self._nodes.by_key, own.targets
        if is_scripted and (recording := self._recordings.get(node.key)):
            targets = targets | {key: roles | targets.get(key, 0) for key, roles in recording.links.items()}
        self._nodes.set_links(
            node,
            {
                (known.get(key) or self.node(key, own.spellings.get(key, ""))).id: roles
                for key, roles in targets.items()
            },
        )

    def _has_snapshot(self, node: Node) -> bool:
        return node.key in self._recordings and bool(self._recordings[node.key].shown)

    def _fixed(self, node: Node, fixed: Fixed) -> None:
        self._nodes.update(node, fixed=fixed.digest, fixed_size=fixed.size)
        if self.on_fixed:
            self.on_fixed(
                Upload(node.path or "", self._content.location(fixed.digest), fixed.digest, fixed.size)
            )

    def _settle(self, node: Node, status: Status, reason: str = "", detail: str = "") -> None:
        self._nodes.update(node, status=status, reason=str(reason), detail=str(detail), recheck=False)
        stamp = self._comparison.stamp(node.key, node.media_type)
        self._nodes.update(node, redirect_to=None, redirect_fragment="", stamp=stamp)
