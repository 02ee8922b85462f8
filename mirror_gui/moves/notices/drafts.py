"""Drafts notices when a plan is applied or undone, or a page changes. Nothing here sends anything."""

import hashlib
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mirror_gui.disk import digest_of
from mirror_gui.index.addresses import PublicSite
from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.notices import OutsideLink
from mirror_gui.model.site import Site
from mirror_gui.moves.notices.database import is_in_use, transaction
from mirror_gui.moves.notices.outbox import Drafts, Item, News, Outbox
from mirror_gui.moves.notices.register import Register, read_links
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore

Renames = Mapping[str, str | None]  # file by file; None: deleted


class _Seen(NamedTuple):
    digest: str  # empty once the file is gone
    wording: str
    reference: str


def recipients(site_folder: Path, renames: Renames) -> tuple[str, ...]:
    """The e-mail addresses that would be told if these files moved."""
    moved, deleted = _split(renames)
    spellings: dict[str, str] = {}
    for link in Register(site_folder).all():
        if link.email and (link.our_path in moved or link.our_path in deleted):
            spellings.setdefault(link.email.lower(), link.email)
    return tuple(spellings[key] for key in sorted(spellings))


def after_plan(site_folder: Path, site: Site, plan_id: str, renames: Renames) -> int:
    """Drafts the notices and re-points the register, once for each plan. Returns how many notices wait."""
    moved, deleted = _split(renames)
    return _record(site_folder, site, plan_id, moved, deleted, applied=True)


def after_undo(site_folder: Path, site: Site, plan_id: str, renames: Renames) -> int:
    """Reverses `after_plan`. An unsent notice is withdrawn; a sent one is followed by a correction."""
    moved, deleted = _split(renames)
    return _record(
        site_folder, site, plan_id, {new: old for old, new in moved.items()}, deleted, applied=False
    )


def draft_change_notices(site_folder: Path, site: Site) -> int:
    """Compares each watched file with how it was last seen. Returns how many recipients have news.

    A page counts as changed when its wording does, so a link that a plan rewrote troubles nobody.
    """
    paths = {link.our_path for link in Register(site_folder).all() if link.wants_changes}
    if not paths:
        return 0
    with transaction(site_folder, writing=False) as database:
        before = {path: _Seen(*rest) for path, *rest in database.execute("SELECT * FROM seen")}
    with SiteStore(site_folder) as store:
        public = PublicSite(site, ShadowIndex(store.database))
        if not public.files:  # an unplugged drive or a rebuilt catalog removes no page
            return 0
        now = {path: seen for path in paths if (seen := _look(path, before.get(path), public, store))}
    if now == before:
        return 0
    with transaction(site_folder) as database:
        drafts = Drafts(database)
        for link in read_links(database):
            old, new = before.get(link.our_path), now.get(link.our_path)
            if not (link.wants_changes and old and new):
                continue
            items = drafts.items_for(link.email)
            if old.digest and not new.digest:
                _tell_removed(items, link, new.reference)
            elif new.digest and not old.digest and old.reference == new.reference:
                _tell_restored(items, link, new.reference)
            if old.wording != new.wording:
                items.append(Item(News.CHANGED, link.their_page, link.our_path, new.reference))
        database.execute("DELETE FROM seen")
        database.executemany("INSERT INTO seen VALUES (?, ?, ?, ?)", ((path, *now[path]) for path in now))
        return drafts.save()


def _split(renames: Renames) -> tuple[dict[str, str], set[str]]:
    moved = {old: new for old, new in renames.items() if new is not None and new != old}
    # An address that another file takes over still works.
    return moved, {old for old, new in renames.items() if new is None} - set(moved.values())


def _record(
    site_folder: Path, site: Site, plan_id: str, moved: Mapping[str, str], deleted: set[str], applied: bool
) -> int:
    if not is_in_use(site_folder):
        return 0
    with SiteStore(site_folder) as store:
        public = PublicSite(site, ShadowIndex(store.database))
    # Undoing a repair puts links back, but not the files that someone moved by hand.
    moved = {old: new for old, new in moved.items() if new in public.files}
    with transaction(site_folder) as database:
        if database.execute("SELECT applied FROM plans WHERE id = ?", (plan_id,)).fetchone() != (applied,):
            database.execute("INSERT OR REPLACE INTO plans VALUES (?, ?)", (plan_id, applied))
            drafts, links = Drafts(database), read_links(database)
            _tell_moved(drafts, links, moved, public)
            for link in links:
                if link.email and link.our_path in deleted:
                    tell = _tell_removed if applied else _tell_restored
                    tell(drafts.items_for(link.email), link, public.reference(link.our_path) or "")
            drafts.save()
            _repoint(database, links, moved, deleted)
    return len(Outbox(site_folder).waiting())


def _tell_moved(
    drafts: Drafts, links: list[OutsideLink], moved: Mapping[str, str], public: PublicSite
) -> None:
    # In two passes, since one file may take the path that another leaves.
    told: list[tuple[str, Item]] = []
    for link in links:
        path = moved.get(link.our_path)
        if path is None or not link.email:
            continue
        old, new = public.reference(link.our_path, path), public.reference(path)
        if old is None or new is None:
            continue
        for item in _take(drafts.items_for(link.email), link):
            if item.news is News.CHANGED:
                told.append((link.email, item._replace(our_path=path, old=new)))
            else:
                old = item.old
        if old != new:
            told.append((link.email, Item(News.MOVED, link.their_page, path, old, new)))
    for email, item in told:
        drafts.items_for(email).append(item)


def _tell_removed(items: list[Item], link: OutsideLink, reference: str) -> None:
    earlier = _take(items, link)
    if all(item.news is not News.RESTORED for item in earlier):
        known_as = next((item.old for item in earlier if item.news is not News.CHANGED), reference)
        items.append(Item(News.REMOVED, link.their_page, link.our_path, known_as))


def _tell_restored(items: list[Item], link: OutsideLink, reference: str) -> None:
    known_as = next((item.old for item in _take(items, link) if item.news is News.REMOVED), None)
    if known_as is None:
        items.append(Item(News.RESTORED, link.their_page, link.our_path, reference))
    elif known_as != reference:
        items.append(Item(News.MOVED, link.their_page, link.our_path, known_as, reference))


def _take(items: list[Item], link: OutsideLink) -> list[Item]:
    taken = [item for item in items if (item.their_page, item.our_path) == (link.their_page, link.our_path)]
    items[:] = [item for item in items if item not in taken]
    return taken


def _repoint(
    database: sqlite3.Connection, links: list[OutsideLink], moved: Mapping[str, str], deleted: set[str]
) -> None:
    database.executemany(
        "UPDATE links SET our_path = ? WHERE id = ?",
        ((moved[link.our_path], link.id) for link in links if link.our_path in moved),
    )
    # The watch for changes follows a moved page, and has nothing to add about a deleted one.
    seen = database.execute("SELECT * FROM seen").fetchall()
    database.execute("DELETE FROM seen")
    kept = sorted((row for row in seen if row[0] not in deleted), key=lambda row: row[0] in moved)
    database.executemany(
        "INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)",
        ((moved.get(row[0], row[0]), *row[1:]) for row in kept),
    )


def _look(path: str, before: _Seen | None, public: PublicSite, store: SiteStore) -> _Seen | None:
    if path not in public.files:
        return before and before._replace(digest="")
    reference = public.reference(path)
    if reference is None:
        return None
    try:
        if public.site.is_mirrored:
            record = store.ledger.record(path)
            if record is None:
                return before
            digest, charset = record.original or record.digest, record.charset
            file = store.content.file(digest)
        else:
            file, charset = without_length_limit(public.site.folder) / path, ""
            digest = digest_of(file)
        if before and before.digest == digest:
            return before._replace(reference=reference)
        if not is_page(public.files[path].media_type or media_type_for(path)):
            return _Seen(digest, digest, reference)
        wording = visible_text(file.read_bytes(), charset).encode("utf-8", "replace")
    except OSError:
        return before  # not checked, which is neither changed nor removed
    return _Seen(digest, hashlib.sha256(wording).hexdigest(), reference)
