"""How planned moves have rearranged a copy, so that later syncs keep it so."""

from dataclasses import asdict, dataclass
from typing import Any

from mirror_gui.store.site_store import SiteStore


@dataclass(frozen=True, slots=True)
class Layout:
    moves: tuple[tuple[str, str], ...] = ()  # (old, new) files or folders, oldest first
    forwards: tuple[tuple[str, str], ...] = ()  # (old path, address key) of each forwarding page

    def place(self, path: str) -> str:
        for old, new in self.moves:
            old, new = old.rstrip("/"), new.rstrip("/")
            if path == old or path.startswith(old + "/"):
                path = (new + path[len(old) :]).lstrip("/")
        return path


def layout_from_json(stored: dict[str, Any]) -> Layout:
    def pairs(name: str) -> tuple[tuple[str, str], ...]:
        return tuple((str(first), str(second)) for first, second in stored.get(name, ()))

    return Layout(pairs("moves"), pairs("forwards"))


def read_layout(store: SiteStore) -> Layout:
    return layout_from_json(store.fact("layout", {}))


def write_layout(store: SiteStore, layout: Layout) -> None:
    store.set_fact("layout", asdict(layout))
