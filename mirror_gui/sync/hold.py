"""Whether a run looks more like an accident than like a change to the site."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import quote

from mirror_gui.links.addresses import host_of, path_of
from mirror_gui.links.likeness import bare_wording
from mirror_gui.links.media import is_page
from mirror_gui.store.content import ContentLost, ContentStore
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.store.records import Change, ChangeKind, FileRecord, Snapshot
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.fetch.messages import Fault
from mirror_gui.sync.reading import LARGEST_SCANNED_BYTES
from mirror_gui.sync.redirects import chain_from

FEWEST_ALIKE = 3


def reason_to_hold(published: Snapshot, changes: Sequence[Change], nodes: NodeTable, store: SiteStore) -> str:
    """In words for the user; empty if the run may be published."""
    pages = [record for record in published.values() if record.is_page]
    settled = set(store.fact("behind_sign_in", ()))
    files = [record for record in published.values() if record.address not in settled]
    if alike := became_alike(files, nodes, store.content):
        for node in alike:  # they are the impostor's, and the real server might answer 304 to them
            nodes.update(node, etag="", last_modified="")
        return (
            f"{len(alike)} pages that used to differ now all show the same thing. "
            "That is often a hotel’s or the site’s own sign-in page."
        )
    leaving = [
        each.record.address for each in changes if each.kind is ChangeKind.REMOVED and each.record.is_page
    ]
    going = len(leaving)
    if going * 2 <= len(pages):
        return ""
    start = nodes.by_key.get(store.fact("start", ""))
    end = chain_from(start, nodes)[-1] if start else None
    why = "The site may be down for repairs, or behind a sign-in page."
    if all(nodes.by_key[key].status is Status.SAVED for key in leaving if key in nodes.by_key):
        why = "Nothing leads to them now: that may be a sign-in page, or new rules of what to copy."
    if end and end is not start and end.status is Status.OUTSIDE:
        why = (
            f"The site now sends readers to {host_of(end.key)}{path_of(end.key)}. "
            "That may be a sign-in page. If the site has moved there, add that address as a new site."
        )
    return f"{going:,} of the {len(pages):,} pages in the copy would be removed. {why}"


def note_pages_behind_sign_in(nodes: NodeTable, store: SiteStore) -> None:
    """Once a run with them has been published, they are no reason to hold the next."""
    store.set_fact(
        "behind_sign_in", [node.key for node in nodes if node.reason == Fault.SIGN_IN and node.original]
    )


def became_alike(files: list[FileRecord], nodes: NodeTable, content: ContentStore) -> list[Node]:
    """Three or more of these files that used to differ, and now show one thing."""
    # Titles sort out the few candidates, so that a new template does not have every page read again.
    by_title: defaultdict[str, list[tuple[FileRecord, Node, Node]]] = defaultdict(list)
    for record in files:
        if node := nodes.by_key.get(record.address):
            end = chain_from(node, nodes)[-1]
            if _where_sent(node, end) or (
                end.status is Status.SAVED and end.fixed != record.digest and is_page(end.media_type)
            ):
                by_title[_where_sent(node, end) or end.title].append((record, node, end))
    for candidates in by_title.values():
        if len(candidates) < FEWEST_ALIKE:
            continue
        by_wording: defaultdict[str, list[tuple[FileRecord, Node]]] = defaultdict(list)
        for record, node, end in candidates:
            now = _where_sent(node, end) or _wording(content, end.original, end.size, node.key)
            by_wording[now].append((record, node))
        for group in by_wording.values():
            if len(group) >= FEWEST_ALIKE:
                before = {_wording(content, old.digest, old.size, old.address) for old, _ in group}
                if len(before) >= FEWEST_ALIKE:
                    return [node for _, node in group]
    return []


def _where_sent(node: Node, end: Node) -> str:
    """For a page that now sends readers to something that is not saved."""
    if node.status is Status.SAVED and node.reason == Fault.SIGN_IN:
        return "<sign-in>"
    return (
        f"<{host_of(end.key)}{path_of(end.key)}>" if end is not node and end.status is Status.OUTSIDE else ""
    )


def _wording(content: ContentStore, digest: str, size: int, address: str) -> str:
    try:
        text = bare_wording(content.read(digest)) if size <= LARGEST_SCANNED_BYTES else None
    except ContentLost:
        text = None
    if text is None:
        return digest or address
    # A sign-in page often names the address that was asked for.
    for echo in (address, quote(address, safe=""), path_of(address), quote(path_of(address), safe="")):
        text = text.replace(echo.encode(), b"") if len(echo) > 3 else text
    return hashlib.sha256(text).hexdigest()
