"""Judges whether a run looks more like an accident than like a change to the site."""

from collections.abc import Sequence
from typing import NamedTuple

from mirror_gui.links.addresses import host_of, origin_of, path_of
from mirror_gui.model.files import Change, ChangeKind, Snapshot
from mirror_gui.model.reasons import VIEWS, Verdict
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.crawler import CrawlResult
from mirror_gui.sync.crawl.damage import became_alike
from mirror_gui.sync.redirect_chains import chain_from
from mirror_gui.sync.rules import Rulebook


class Hold(NamedTuple):
    reason: str = ""  # in words for the user; empty if the run may be published
    impostors: Sequence[Node] = ()  # what they hold may not come from the site
    moved_to: str = ""


def judge_run(
    published: Snapshot,
    changes: Sequence[Change],
    crawled: CrawlResult,
    store: SiteStore,
    comparison: Comparison,
) -> Hold:
    start = [crawled.start] if crawled.start else []
    rulebook, listed_at = comparison.rulebook, comparison.listing.address
    has_left = not comparison.is_hint and listed_at and not rulebook.is_own_host(listed_at)
    moved_to = crawled.moved_to or (listed_at if has_left else "")
    # Pages that scripts build may all come as one empty page.
    built = (key for key, recording in store.recordings.by_key.items() if recording.is_built)
    settled = {*store.state.behind_sign_in, *built}
    files = [record for record in published.values() if record.address not in settled]
    if alike := became_alike(files, crawled.nodes, store.content):
        reason = (
            f"{len(alike)} pages that used to differ now all show the same thing. "
            "That is often a hotel’s or the site’s own sign-in page."
        )
        return Hold(reason, alike + start)
    duplicates = {node.key for node in crawled.reached if node.reason == Verdict.SORTING}
    views = {each.address for each in files if each.is_page and rulebook.unwanted_view(each.address)}
    views |= duplicates | {node.key for node, (verdict, _) in crawled.declined.items() if verdict in VIEWS}
    pages = {each.address for each in published.values() if each.is_page} - views
    reason = _why_most_pages_go(pages, _without_respelled(changes, rulebook), crawled.nodes, store)
    if reason and moved_to:
        reason = f"The site seems to have moved to {origin_of(moved_to)}{path_of(moved_to)}."
        return Hold(reason, start, moved_to)
    return Hold(reason, start if reason else ())


def _without_respelled(changes: Sequence[Change], rulebook: Rulebook) -> list[Change]:
    """Leaves out the removal of a page that comes back under the same address, now without its token."""
    new = {each.record.address for each in changes if each.kind is ChangeKind.NEW}
    removed = {
        rulebook.key_of(each.record.address): each for each in changes if each.kind is ChangeKind.REMOVED
    }
    respelled = {removed[key] for key in new & removed.keys()}
    return [each for each in changes if each not in respelled]


def _why_most_pages_go(pages: set[str], changes: Sequence[Change], nodes: NodeTable, store: SiteStore) -> str:
    leaving = pages.intersection(each.record.address for each in changes if each.kind is ChangeKind.REMOVED)
    going = len(leaving)
    if going * 2 <= len(pages):
        return ""
    start = nodes.by_key.get(store.state.start_page)
    end = chain_from(start, nodes)[-1] if start else None
    why = "The site may be down for repairs, or behind a sign-in page."
    if all(nodes.by_key[key].status is Status.SAVED for key in leaving if key in nodes.by_key):
        why = "Nothing leads to them now: that may be a sign-in page, or new rules of what to copy."
    if end and end is not start and end.status is Status.OUTSIDE:
        why = (
            f"The site now sends readers to {host_of(end.key)}{path_of(end.key)}. "
            "That may be a sign-in page. If the site has moved there, give it that address in its settings."
        )
    return f"{going:,} of the {len(pages):,} pages in the copy would be removed. {why}"
