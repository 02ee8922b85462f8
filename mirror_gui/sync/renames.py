"""How planned moves have rearranged a copy, so that later syncs keep it so."""

from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any

from mirror_gui.model.files import Snapshot
from mirror_gui.store.site_store import SiteStore


@dataclass(frozen=True, slots=True)
class Layout:
    moves: tuple[tuple[str, str], ...] = ()  # (old, new) files or folders, oldest first
    forwards: tuple[tuple[str, str], ...] = ()  # (old path, address key) of each forwarding page
    # (address key, new path) of each file of a move that has not wholly landed. Any run completes it.
    moving: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    def place(self, path: str) -> str:
        for old, new in self.moves:
            old, new = old.rstrip("/"), new.rstrip("/")
            if path == old or path.startswith(old + "/"):
                path = (new + path[len(old) :]).lstrip("/")
        return path

    def renames_in(self, published: Snapshot) -> dict[str, str]:
        """The new path of each published file that has yet to move."""
        places = dict(self.moving)
        wanted = ((path, places.get(record.address, path)) for path, record in published.items())
        return {path: new for path, new in wanted if new != path}


def layout_from_json(stored: dict[str, Any]) -> Layout:
    def pairs(name: str) -> tuple[tuple[str, str], ...]:
        return tuple((str(first), str(second)) for first, second in stored.get(name, ()))

    return Layout(pairs("moves"), pairs("forwards"))


def read_layout(store: SiteStore) -> Layout:
    stored = store.fact("layout", {})
    return replace(layout_from_json(stored), moving=tuple(map(tuple, stored.get("moving", ()))))


def write_layout(store: SiteStore, layout: Layout) -> None:
    store.set_fact("layout", asdict(layout))


def begin_move(store: SiteStore) -> None:
    store.set_fact("move_follows", max((each.id for each in store.history.versions()), default=0))


def end_move(store: SiteStore) -> None:
    """Once every file has landed. A move is one version, however many attempts it took."""
    if (layout := read_layout(store)).moving:
        write_layout(store, replace(layout, moving=()))
        for version, _ in pairwise(store.history.versions()):
            if version.cause == "move" and version.id > store.fact("move_follows"):
                store.history.drop(version.id)
