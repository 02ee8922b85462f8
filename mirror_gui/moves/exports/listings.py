"""Lists a site's files as a sitemap, a castlist or a shadow web."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from mirror_gui.index.addresses import PublicSite, escaped
from mirror_gui.index.reader import Reader
from mirror_gui.links.media import CSS, is_page
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.graph import SiteGraph
from mirror_gui.model.notices import OutsideLink
from mirror_gui.moves.history import IN_EFFECT, PlanHistory
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore

_HIDDEN = re.compile(r"(^|/)\.")
# The sitemap protocol's limits for one file.
MOST_ADDRESSES = 50_000
MOST_BYTES = 50_000_000

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


class Listed(NamedTuple):
    path: str
    address: str
    kind: str  # "html", "css", "js", or "template" for a file that pages include
    time: float | None  # of its last change
    id: str


def inventory(public: PublicSite, store: SiteStore, monitor: Monitor) -> list[Listed]:
    """Lists the pages, styles and scripts, less pages that only send the reader on."""
    pages = [path for path, file in public.files.items() if is_page(file.media_type)]
    included, forwarding = _parts_and_forwarders(pages, Reader(public.site, store), monitor)
    times = ShadowIndex(store.database).change_times() if public.site.is_mirrored else _times_on_disk(public)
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
    included, forwarding = set[str](), set[str]()
    for done, path in enumerate(pages, 1):
        monitor.report("Reading pages", done, len(pages))
        if page := reader.read_if_it_says(path, b"#include", b"refresh"):
            included.update(each.target for each in page.includes())
            if page.refresh():
                forwarding.add(path)
    return included, forwarding


def _times_on_disk(public: PublicSite) -> dict[str, float]:
    times = {}
    for path in public.files:
        with suppress(OSError):
            times[path] = (without_length_limit(public.site.folder) / path).stat().st_mtime
    return times


def _ids(public: PublicSite, store: SiteStore) -> dict[str, str]:
    """Gives each file an id that survives a move, which is how a reader of the castlist sees the move."""
    if public.site.is_mirrored:
        given = {path: record.listed_id for path, record in store.ledger.published().items()}
        return {path: given.get(path) or _hashed(file.address) for path, file in public.files.items()}
    with PlanHistory(store.folder) as history:
        plans = history.plans(*IN_EFFECT)
    names: dict[str, str] = {}
    for plan in plans:
        arrived = {new: names.get(old, old) for old, new in plan.renames.items() if new}
        # Whatever comes to stand in a vacated place is another file.
        names |= {old: f"{old}\0{plan.id}" for old, new in plan.renames.items() if new} | arrived
    return {path: _hashed(names.get(path, path)) for path in public.files}


def _hashed(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def sitemap_files(pages: Iterable[Listed], name: str, root: str) -> dict[str, bytes]:
    """The sitemap's files, by name. When one is too small, `name` is an index of the others."""
    parts: list[list[str]] = [[]]
    size = 0
    for page in pages:
        date = "" if page.time is None else f"<lastmod>{_moment(page.time):%Y-%m-%dT%H:%M:%SZ}</lastmod>"
        entry = f"<url><loc>{escape(page.address)}</loc>{date}</url>\n"
        size += len(entry)
        if len(parts[-1]) == MOST_ADDRESSES or size > MOST_BYTES:
            parts.append([])
            size = len(entry)
        parts[-1].append(entry)
    if len(parts) == 1:
        return {name: _sitemap("urlset", parts[0])}
    stem = PurePath(name).stem
    files = {f"{stem}-{number}.xml": _sitemap("urlset", part) for number, part in enumerate(parts, 1)}
    children = [f"<sitemap><loc>{escape(root + escaped(child))}</loc></sitemap>\n" for child in files]
    return files | {name: _sitemap("sitemapindex", children)}


def castlist(files: Sequence[Listed]) -> bytes:
    lines = ["<castlist>", "  <templates>"]
    lines += [
        f"    <template {_id_and_date(file)} name={quoteattr(escaped(file.path))} />"
        for file in files
        if file.kind == "template"
    ]
    lines += ["  </templates>", "  <assets>"]
    lines += [
        f'    <asset content_type="{file.kind}" {_id_and_date(file)} path={quoteattr(file.address)} />'
        for file in files
        if file.kind != "template"
    ]
    return (_DECLARATION + "\n".join([*lines, "  </assets>", "</castlist>", ""])).encode()


def _sitemap(tag: str, entries: list[str]) -> bytes:
    return f'{_DECLARATION}<{tag} xmlns="{_NAMESPACE}">\n{"".join(entries)}</{tag}>\n'.encode()


def _id_and_date(file: Listed) -> str:
    moment = _moment(file.time or 0)
    return f'id={quoteattr(file.id)} updated_at="{moment:%Y-%m-%d %H:%M:%S}.{moment.microsecond // 100_000}"'


def _moment(time: float) -> datetime:
    return datetime.fromtimestamp(max(time, 0), UTC)


def shadow_records(graph: SiteGraph, outside: Iterable[OutsideLink]) -> dict[str, bytes]:
    """For each file, by path, a record of who links to it. It is empty if nobody does."""
    line_for = [f"Link: /{escaped(file.path)}\n" for file in graph.files]
    lines = {file.path: [line_for[source] for source in graph.sources[file.number]] for file in graph.files}
    for link in outside:
        email = f"e-mail: {link.email}\n" if link.email else ""
        lines.get(link.our_path, []).append(f"HREF: {link.their_page}\n{email}")
    return {path: "".join(record).encode() for path, record in lines.items()}
