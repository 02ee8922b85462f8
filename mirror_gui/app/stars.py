"""Starred pages and documents: those that matter most to the user."""

from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from mirror_gui.app.app import App
from mirror_gui.errors import UsageError
from mirror_gui.links.addresses import is_web, resolve, split_fragment
from mirror_gui.model.edits import Edit, EditKind
from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.model.site import Site
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.rules import Rulebook

MOST_STARS = 100  # each costs a request at every check


def set_stars(app: App, site: Site, star: Sequence[str] = (), unstar: Sequence[str] = ()) -> Site:
    """Each is a path in the copy, or an address on the site."""
    if not site.is_mirrored:
        raise UsageError(f"“{site.name}” is a site folder.", "Only a mirrored site has stars.")
    starred = dict.fromkeys(app.sites.get(site.id).starred)
    with app.reading(site) as store:
        for typed in unstar:
            path = _plain(typed) if _plain(typed) in starred else _path_of(store, site, typed)
            if path not in starred:
                raise UsageError(f"“{typed}” has no star.", f"These have: {', '.join(starred) or 'none'}.")
            del starred[path]
        for typed in star:
            if not (path := _path_of(store, site, typed)):
                advice = "Give its path in the copy, such as prices/index.html, or its address on the site."
                raise UsageError(f"The copy has no page or document “{typed}”.", advice)
            starred[path] = None
    if len(starred) > MOST_STARS:
        raise UsageError(f"A site can have {MOST_STARS} stars.", "Take some away first.")
    return app.sites.update(site.id, starred=tuple(starred))


def follow_renames(app: App, site: Site, changes: Iterable[Change], edits: Iterable[Edit]) -> None:
    """Has each star go along with a file that has a new name."""
    if starred := app.sites.get(site.id).starred:
        names = {
            each.old.path: each.record.path for each in changes if each.kind is ChangeKind.MOVED and each.old
        }
        names |= {each.removed: each.added for each in edits if each.kind is EditKind.RENAMED}
        if not names.keys().isdisjoint(starred):
            app.sites.update(site.id, starred=tuple(dict.fromkeys(names.get(each, each) for each in starred)))


def _plain(typed: str) -> str:
    return typed.strip().replace("\\", "/").removeprefix("./").lstrip("/")


def _path_of(store: SiteStore, site: Site, typed: str) -> str:
    plain = _plain(typed.strip().removeprefix(site.folder))
    for path in (plain, unquote(plain)):
        if (record := store.ledger.record(path)) and record.address:
            return path
    url = resolve(site.scope.origin + "/", typed.strip()) or ""
    key = Rulebook(site.scope, site.rules).key_of(split_fragment(url)[0]) if is_web(url) else ""
    node = store.nodes.by_key(key) or store.nodes.by_key(key + "/")
    return (node.path or "") if node else ""
