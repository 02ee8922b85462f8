"""How planned moves have rearranged a copy, so that later syncs keep it so."""

from dataclasses import replace
from itertools import pairwise

from mirror_gui.store.site_store import SiteStore


def begin_move(store: SiteStore) -> None:
    store.state.move_follows = max((each.id for each in store.history.versions()), default=0)


def end_move(store: SiteStore) -> None:
    """Once every file has landed. A move is one version, however many attempts it took."""
    if (layout := store.state.layout).moving:
        store.state.layout = replace(layout, moving=())
        for version, _ in pairwise(store.history.versions()):
            if version.cause == "move" and version.id > store.state.move_follows:
                store.history.drop(version.id)
