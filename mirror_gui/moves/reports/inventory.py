"""The pages, styles and scripts that a sitemap or castlist should name, with their dates and ids."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mirror_gui.links.media import CSS, is_page
from mirror_gui.links.records import Syntax
from mirror_gui.moves.memory import IN_EFFECT, Memory
from mirror_gui.moves.reports.public_site import PublicSite
from mirror_gui.moves.reports.readers import Reader, Unreadable
from mirror_gui.progress import Monitor
from mirror_gui.store.site_store import SiteStore

_HIDDEN = re.compile(r"(^|/)\.")


class Listed(NamedTuple):
    path: str
    address: str
    kind: str  # "html", "css", "js", or "template" for a file that pages include
    time: float | None  # of its last change
    id: str


def inventory(public: PublicSite, store: SiteStore, reader: Reader, monitor: Monitor) -> list[Listed]:
    """Leaves out pages that only send the reader on."""
    pages = [path for path, file in public.files.items() if is_page(file.media_type)]
    included, forwarding = _parts_and_forwarders(pages, reader, monitor)
    times = _times_in_history(store) if public.site.is_mirrored else _times_on_disk(public)
    ids = _ids(public, store)
    listed = []
    for path, file in public.files.items():
        kind = "template" if path in included else _kind(path, file.media_type)
        if kind and path not in forwarding and not _HIDDEN.search(path):
            listed.append(Listed(path, public.address(path), kind, times.get(path), ids[path]))
    return listed


def _kind(path: str, media_type: str) -> str:
    if is_page(media_type):
        return "html"
    return "css" if media_type == CSS else "js" if "javascript" in media_type else ""


def _parts_and_forwarders(
    pages: Sequence[str], reader: Reader, monitor: Monitor
) -> tuple[set[str], set[str]]:
    included, forwarding = set(), set()
    for done, path in enumerate(pages, 1):
        monitor.report("Reading pages", done, len(pages))
        with suppress(Unreadable):
            text = reader.bytes_of(path).lower()
            if b"#include" not in text and b"refresh" not in text:
                continue
            page = reader.read(path)
            for link in page.links:
                lead = page.leads[link.text]
                if lead and link.is_include:
                    included.add(lead.target)
                elif lead and Syntax.REFRESH in link.context and lead.target != path:
                    forwarding.add(path)
    return included, forwarding


def _times_on_disk(public: PublicSite) -> dict[str, float]:
    times = {}
    for path in public.files:
        with suppress(OSError):
            times[path] = Path(public.site.folder, path).stat().st_mtime
    return times


def _times_in_history(store: SiteStore) -> dict[str, float]:
    """When a sync last brought a change to each file."""
    query = "SELECT path, max(time) FROM version_files JOIN versions ON id = version GROUP BY path"
    return dict(store.database.execute(query))


def _ids(public: PublicSite, store: SiteStore) -> dict[str, str]:
    """A file keeps its id when a plan moves it, which is how a reader of the castlist sees the move."""
    if public.site.is_mirrored:
        given = {path: record.listed_id for path, record in store.ledger.published().items()}
        return {path: given.get(path) or _hashed(file.address) for path, file in public.files.items()}
    with Memory(store.folder) as memory:
        plans = memory.plans(*IN_EFFECT)
    names: dict[str, str] = {}
    for plan in plans:
        arrived = {new: names.get(old, old) for old, new in plan.renames.items() if new}
        # Whatever comes to stand in a vacated place is another file.
        names |= {old: f"{old}\0{plan.id}" for old, new in plan.renames.items() if new} | arrived
    return {path: _hashed(names.get(path, path)) for path in public.files}


def _hashed(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]
