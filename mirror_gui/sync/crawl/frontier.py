"""The set of addresses that a crawl has reached, and those that it turned down."""

from collections import deque

from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.links.roles import Role
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.model.site import Source
from mirror_gui.store.nodes import Node, NodeTable, Status, unpack_link
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.node_updates import NodeUpdater, mark_declined
from mirror_gui.sync.crawl.traps import Trail, Traps, is_beyond_the_calendar, shows_only_other_dates
from mirror_gui.sync.job import Job
from mirror_gui.sync.rules import DOWNLOAD, FETCHED, FOLLOWED, FRAME, NEEDED

MOST_REDIRECTS = 20
_NAVIGATE = int(Role.NAVIGATE)
_CARRIED = int(Role.CARRIED)
_FROM_THE_LISTING = Trail()
_HAS_FILE = (Status.SAVED, Status.REDIRECT, Status.ALIAS)
_UNREMARKABLE = (Verdict.OUTSIDE, Verdict.MENTIONED)


class Frontier:
    def __init__(self, job: Job, nodes: NodeTable, comparison: Comparison, updater: NodeUpdater) -> None:
        self._site, self._nodes, self._comparison = job.site, nodes, comparison
        self._rulebook, self._updater = comparison.rulebook, updater
        self._keeps_nofollow = not job.store.state.ignored_robots  # but not what the owner's switch brought
        self._traps = Traps(node.key for node in nodes if node.status is Status.SAVED)
        self._content, self._may_drop_views = job.store.content, job.store.state.may_drop_views
        self._announced = job.store.state.announced
        self._depth_matters = job.site.rules.max_depth is not None
        self._roles: dict[int, int] = {}  # every role in which a node has been judged
        self._revalidated: set[int] = set()
        self._offered_links: set[int] = set()
        self._rechecked_links: set[int] = set()
        self._barred: set[int] = set()  # removed for good, and listed under any address
        self._redirects_followed: set[tuple[int, int, int, int]] = set()
        self.start: Node | None = None  # of a crawl
        self.trails: dict[int, Trail] = {}  # of each node that belongs in the copy
        self.verdicts: dict[int, Verdict] = {}
        self.declined: dict[int, tuple[Verdict, str]] = {}
        self.surplus: set[str] = set()  # views that stay until the user agrees to a clean-up
        self._files_to_recheck: set[int] = set()  # once a link that may be followed has reached them
        self.waiting: deque[tuple[Node, bool]] = deque()  # with whether to ask the server, come what may

    def reached(self) -> list[Node]:
        return [self._nodes.by_id[each] for each in self.trails]

    def start_again(self) -> None:
        """Forgets what has been reached, so that the next pass finds only what is still linked."""
        for found in (self._roles, self._offered_links, self._rechecked_links, self._redirects_followed):
            found.clear()
        for judged in (self.trails, self.verdicts, self.declined, self.surplus):
            judged.clear()
        self.seed()

    def seed(self) -> None:
        if self._site.source is Source.CRAWL:
            self.start = self._node_at(self._site.address)
            if self.start.address != (pasted := self._rulebook.at_home(self._site.address)):
                self._nodes.update(self.start, url=pasted)  # with its token
            self._admit(self.start, Verdict.FETCH, Trail(), _NAVIGATE)
        for url in self._site.extra_addresses:
            self._seed_listed(self._node_at(url), page=False)
        for key, entry in self._comparison.entries.items():
            if self._rulebook.is_removed_id(entry.id):
                self._barred.add(node_id := self._updater.node(key).id)
                self.declined[node_id] = (Verdict.REMOVED_FOR_GOOD, "")
            elif not self._comparison.is_hint:
                self._seed_listed(self._updater.node(key, self._rulebook.at_home(entry.url)), entry.is_page)
            elif self._rulebook.in_section(key) and not self._depth_matters:
                self._offer(self._node_at(entry.url), _NAVIGATE, Trail(1))
        for key in () if self._depth_matters else self._announced:
            self._offer(self._updater.node(key), _NAVIGATE, Trail(1))

    def keep(self, node: Node) -> None:
        """Admits a page that nothing links to now, and has the server asked whether it is still there."""
        self._admit(node, Verdict.FETCH, Trail(1), _NAVIGATE)
        self.waiting.append((node, True))

    def expand(self, node: Node, recheck_files: bool) -> None:
        """Offers what `node` links to. After a download, the files that it uses are checked too."""
        recheck_files = recheck_files or (node.id in self._revalidated and not is_page(node.media_type))
        links = self._nodes.packed_links_of(node)
        if not self._depth_matters:  # most links are menus, and have been dealt with for another page
            done = self._rechecked_links if recheck_files else self._offered_links
            if done.issuperset(links):
                return
            links = [link for link in links if link not in done]
            done.update(links)
        here = self.trails[node.id]._replace(
            redirects=0, referer=node.id, empty_steps=self._empty_steps(node)
        )
        onward = here._replace(clicks=here.clicks + 1)
        judged, by_id = self._roles, self._nodes.by_id
        for target, roles in map(unpack_link, links):
            if roles & ~judged.get(target, 0) or self._depth_matters:
                self._offer(by_id[target], roles, here if roles & (NEEDED | FRAME) else onward)
            if recheck_files and target not in self._revalidated:
                self._revalidate_if_file(by_id[target], roles)

    def offer_needed(self, page: Node, node: Node, roles: int) -> None:
        """Offers a file that the browser asks for while it shows `page`."""
        self._offer(node, roles, self.trails[page.id]._replace(redirects=0, referer=page.id))

    def follow_redirect(self, node: Node, revalidate: bool) -> None:
        assert node.redirect_to is not None
        target, trail, roles = self._nodes.by_id[node.redirect_to], self.trails[node.id], self._roles[node.id]
        if target.status is Status.ALIAS and target.redirect_to == node.id and target.id in self.trails:
            self._admit(
                target, Verdict.FETCH, trail, roles
            )  # the spelling that is not listed is the real one
        step = (node.id, target.id, roles, trail.clicks)
        if step not in self._redirects_followed:
            self._redirects_followed.add(step)
            if trail.redirects >= MOST_REDIRECTS:
                self._nodes.update(node, status=Status.NEW, redirect_to=None)
                self._updater.failed(node, Fault.REDIRECT_LOOP, "")
                return
            # A download link often redirects to a file on another host, with no telling extension.
            self._offer(target, roles | DOWNLOAD, trail._replace(redirects=trail.redirects + 1))
        if revalidate and target.id in self.trails and target.id not in self._revalidated:
            self._revalidated.add(target.id)
            self.waiting.append((target, True))

    def accepts_page(self, node: Node) -> bool:
        """Whether a page may come from here. In place of a picture or PDF, it is an error in disguise."""
        if self.verdicts[node.id] is not Verdict.FETCH:
            return False
        if node.status is not Status.SAVED or is_page(node.media_type):
            return True
        return bool(self._roles[node.id] & ~NEEDED) and is_page(media_type_for(node.key) or "text/html")

    def is_embedded(self, node: Node) -> bool:
        """Whether pages only load it, and no reader opens it."""
        roles = self._roles[node.id]
        return bool(roles & NEEDED) and not roles & FOLLOWED & ~NEEDED

    def may_drop(self, view: Node, kind: Verdict) -> bool:
        """Whether to leave a view out. One that the copy has from earlier waits for the user's word."""
        if not self._rulebook.leaves_out(kind):
            return False
        if view.status in _HAS_FILE and view.path and not self._may_drop_views:
            self.surplus.add(view.key)
            return False
        return True

    def is_named(self, node: Node) -> bool:
        """Whether the listing names it, or a link that may be followed."""
        return bool(self._roles[node.id] & FOLLOWED)

    def is_shown(self, node: Node) -> bool:
        """Whether a reader can open it. A page that only a script fetches is data."""
        return bool(self._roles[node.id] & ~(NEEDED | _CARRIED)) or node.key in self._comparison.entries

    def _node_at(self, url: str) -> Node:
        return self._updater.node(self._rulebook.key_of(url), self._rulebook.at_home(url))

    def _seed_listed(self, node: Node, page: bool) -> None:
        verdict = self._rulebook.for_listed(node.key, page)
        is_new = verdict is Verdict.FETCH and node.status not in _HAS_FILE and node.id not in self.trails
        if is_new and not self._traps.has_room_for(node.key):
            verdict = Verdict.TOO_MANY
        if verdict is Verdict.FETCH:
            self._admit(node, verdict, _FROM_THE_LISTING, _NAVIGATE if page else NEEDED)
        elif node.id not in self.trails:
            self.declined[node.id] = (verdict, "")

    def _offer(self, node: Node, roles: int, trail: Trail) -> None:
        known = self.trails.get(node.id)
        judged = self._roles.get(node.id, 0)
        self._roles[node.id] = judged | roles
        nearer = known is not None and self._depth_matters and trail.clicks < known.clicks
        if known and not nearer and self.verdicts[node.id] is Verdict.FETCH:
            if node.redirect_to is not None and roles & ~judged:
                self.waiting.append((node, False))
            return
        in_copy = self._keeps_nofollow and node.status in _HAS_FILE
        verdict, detail = self._rulebook.for_link(node.key, roles, trail.clicks, in_copy), ""
        if verdict is Verdict.ACTION and roles & FOLLOWED and node.key in self._comparison.entries:
            verdict = self._rulebook.for_listed(node.key, page=True)  # a sitemap names only pages
        if node.id in self._barred:
            return
        if known:
            if nearer or verdict is Verdict.FETCH:
                self._admit(node, verdict if verdict in FETCHED else self.verdicts[node.id], trail, roles)
            return
        if (
            verdict in FETCHED
            and (kind := self._kind_of_view(node, roles, trail))
            and self.may_drop(node, kind)
        ):
            verdict = kind
        if verdict in FETCHED:
            trail = trail if roles & NEEDED else trail.followed(node.key)
            if node.status not in _HAS_FILE:
                cut_off = self._traps.admit(node.key, trail, self._echo(trail, roles))
                verdict, detail = cut_off or (verdict, "")
        if verdict in FETCHED:
            self._admit(node, verdict, trail, roles)
        elif verdict not in _UNREMARKABLE or node.id not in self.declined:
            self.declined[node.id] = (verdict, detail)
            self._updater.expect_file(node, False)
            if verdict is Verdict.OUTSIDE and node.status is Status.NEW:
                mark_declined(self._nodes, node, verdict)  # now, so that its row is written only once

    def _kind_of_view(self, node: Node, roles: int, trail: Trail) -> Verdict | None:
        if roles & (NEEDED | FRAME) or trail.redirects or node.key in self._comparison.entries:
            return None
        if trail.empty_steps and is_beyond_the_calendar(
            node.key, trail, self._nodes.by_id[trail.referer].key
        ):
            return Verdict.CALENDAR
        return self._rulebook.unwanted_view(node.key)

    def _empty_steps(self, page: Node) -> int:
        trail = self.trails[page.id]
        earlier = self._nodes.by_id.get(trail.referer) if trail.calendar_steps else None
        if not (earlier and earlier.original and page.original and is_page(page.media_type)):
            return 0
        is_empty = shows_only_other_dates(
            self._content.read(page.original), self._content.read(earlier.original)
        )
        return trail.empty_steps + 1 if is_empty else 0

    def _admit(self, node: Node, verdict: Verdict, trail: Trail, roles: int) -> None:
        self.trails[node.id], self.verdicts[node.id] = trail, verdict
        self._roles[node.id] = self._roles.get(node.id, 0) | roles
        if self.declined.pop(node.id, None):
            self._updater.expect_file(node, True)
        twin_key = self._comparison.listed_twin(node.key)
        if twin_key and (twin := self._updater.node(twin_key)).status is not Status.REDIRECT:
            self._updater.redirected(node, twin, status=Status.ALIAS)
        elif node.status is Status.ALIAS:
            self._nodes.update(node, status=Status.NEW, redirect_to=None)
        if revalidate := node.id in self._files_to_recheck:
            self._files_to_recheck.remove(node.id)
            self._revalidated.add(node.id)
        self.waiting.append((node, revalidate))

    def _revalidate_if_file(self, node: Node, roles: int) -> None:
        is_file = roles & NEEDED or (node.media_type and not is_page(node.media_type))
        if not is_file or self._comparison.vouches_for(node):
            return
        if node.id in self.trails:
            self._revalidated.add(node.id)
            self.waiting.append((node, True))
        elif node.status is Status.SAVED:
            self._files_to_recheck.add(node.id)

    def _echo(self, trail: Trail, roles: int) -> str:
        """The page that holds a link, if it is byte for byte the page that led to it."""
        page = None if roles & NEEDED else self._nodes.by_id.get(trail.referer)
        earlier = page and self._nodes.by_id.get(self.trails[page.id].referer)
        if (
            page
            and earlier
            and page.original == earlier.original
            and page.key.count("/") > earlier.key.count("/")
        ):
            return page.key
        return ""
