"""Drafting notices for those who asked to hear when a page is changed."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.links.text import visible_text
from mirror_gui.moves.outside.database import transaction
from mirror_gui.moves.outside.notices import tell_removed, tell_restored
from mirror_gui.moves.outside.outbox import Drafts, Item, News
from mirror_gui.moves.outside.register import Register, read_links
from mirror_gui.moves.reports.public_site import PublicSite
from mirror_gui.store.disk import digest_of
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site import Site
from mirror_gui.store.site_store import SiteStore


class _Seen(NamedTuple):
    digest: str  # empty once the file is gone
    wording: str
    reference: str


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
                tell_removed(items, link, new.reference)
            elif new.digest and not old.digest and old.reference == new.reference:
                tell_restored(items, link, new.reference)
            if old.wording != new.wording:
                items.append(Item(News.CHANGED, link.their_page, link.our_path, new.reference))
        database.execute("DELETE FROM seen")
        database.executemany("INSERT INTO seen VALUES (?, ?, ?, ?)", ((path, *now[path]) for path in now))
        return drafts.save()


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
            file, charset = Path(public.site.folder, path), ""
            digest = digest_of(file)
        if before and before.digest == digest:
            return before._replace(reference=reference)
        if not is_page(public.files[path].media_type or media_type_for(path)):
            return _Seen(digest, digest, reference)
        wording = visible_text(file.read_bytes(), charset).encode("utf-8", "replace")
    except OSError:
        return before  # not checked, which is neither changed nor removed
    return _Seen(digest, hashlib.sha256(wording).hexdigest(), reference)
