"""What a change of rules would take out of a copy, from the shadow index alone."""

from collections import deque

from mirror_gui.links.media import is_page
from mirror_gui.links.roles import Role
from mirror_gui.model.report import RulesPreview
from mirror_gui.model.site import Site, Source
from mirror_gui.progress import Monitor
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.compare.staleness import stored_listing
from mirror_gui.sync.rules import DOWNLOAD, FETCHED, FRAME, NEEDED, Rulebook


def preview_rules(site: Site, store: SiteStore, monitor: Monitor) -> RulesPreview:
    nodes, rulebook = NodeTable(store.database), Rulebook(site.scope, site.rules, store.state.systems)
    saved = [node for node in nodes if node.status is Status.SAVED and node.path]
    reached = _reach(site, store, nodes, rulebook, monitor)
    limit = site.rules.max_file_bytes
    staying = {}  # addresses that differ only in an ignored parameter become one
    for node in saved:
        if node.id in reached and (limit is None or node.size <= limit):
            staying[rulebook.key_of(node.key)] = node.path
    pages = {node.path or "" for node in saved if is_page(node.media_type)}
    skipped = {node.path or "" for node in saved} - set(staying.values())
    return RulesPreview(tuple(sorted(skipped & pages)), tuple(sorted(skipped - pages)), len(pages))


def _reach(site: Site, store: SiteStore, nodes: NodeTable, rulebook: Rulebook, monitor: Monitor) -> set[int]:
    waiting: deque[tuple[Node | None, int, int | None]] = (
        deque()
    )  # node, clicks, roles (None: named outright)
    crawl = site.source is Source.CRAWL
    for url in ((site.address,) if crawl else ()) + site.extra_addresses:
        waiting.append((nodes.by_key.get(rulebook.key_of(url)), 0, None))
    for entry in stored_listing(store).entries:
        key = rulebook.key_of(entry.url)
        if crawl and site.rules.max_depth is None:
            waiting.append((nodes.by_key.get(key), 1, int(Role.NAVIGATE)))
        elif not crawl and rulebook.for_listed(key, entry.is_page) in FETCHED:
            waiting.append((nodes.by_key.get(key), 0, None))
    keeps, drops_views = not store.state.ignored_robots, store.state.may_drop_views
    reached: set[int] = set()
    judged: dict[int, int] = {}
    while waiting:
        monitor.check()
        node, clicks, roles = waiting.popleft()
        if node is None or node.id in reached:
            continue
        if (
            roles is not None
            and rulebook.for_link(node.key, roles, clicks, keeps and bool(node.path)) not in FETCHED
        ):
            continue
        if roles is not None and not roles & NEEDED and drops_views and rulebook.unwanted_view(node.key):
            continue
        reached.add(node.id)
        if node.redirect_to is not None:
            waiting.appendleft(
                (nodes.by_id[node.redirect_to], clicks, (roles or int(Role.NAVIGATE)) | DOWNLOAD)
            )
        for target, link_roles in nodes.links_of(node):
            if link_roles & ~judged.get(target, 0):
                judged[target] = judged.get(target, 0) | link_roles
                if link_roles & (NEEDED | FRAME):
                    waiting.appendleft((nodes.by_id[target], clicks, link_roles))
                else:
                    waiting.append((nodes.by_id[target], clicks + 1, link_roles))
    return reached
