"""A site's files written as a sitemap, and as a castlist."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import PurePath
from xml.sax.saxutils import escape, quoteattr

from mirror_gui.moves.reports.inventory import Listed
from mirror_gui.moves.reports.public_site import escaped

# The sitemap protocol's limits for one file.
MOST_ADDRESSES = 50_000
MOST_BYTES = 50_000_000

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def sitemap_files(pages: Iterable[Listed], name: str, root: str) -> dict[str, bytes]:
    """By file name. When one file is too small, `name` is an index of the others."""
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
