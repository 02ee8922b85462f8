"""A plan as one HTML page that needs nothing else, for a colleague to review."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from mirror_gui.model.conflicts import EXPLANATIONS
from mirror_gui.model.plan import EditedFile, Plan
from mirror_gui.model.site import Site
from mirror_gui.words import counted

_OPEN_UP_TO_LINKS = 200
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="Site Mirror plan">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .3rem; font-size: 1.15rem }
.summary { font-size: 1.25rem; font-weight: 600 }
.refusal { border-left: 4px solid #d33; padding: .4rem .8rem; background: #d331 }
table { border-collapse: collapse; width: 100% }
td, th { text-align: left; vertical-align: top; padding: .2rem .6rem; border-top: 1px solid #8884 }
td { overflow-wrap: break-word }
td:last-child { overflow-wrap: anywhere }
summary { cursor: pointer; padding: .2rem 0 }
details td { font: 13px/1.6 ui-monospace, Consolas, monospace }
details th { width: 5.5rem; font-weight: 400; opacity: .7 }
del { background: #d333 }
ins { background: #2a54; text-decoration: none }
</style>
"""


def review_page(site: Site, plan: Plan) -> bytes:
    return b"".join(part.encode(errors="replace") + b"\n" for part in _parts(site, plan))


def is_review_page(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_HEAD)).startswith(_HEAD.partition("<style>")[0].encode())


def _parts(site: Site, plan: Plan) -> Iterator[str]:
    title = escape(f"Plan for {site.name}")
    yield f"{_HEAD}<title>{title}</title>\n<h1>{title}</h1>"
    yield f'<p class="summary">{escape(plan.summary)}.</p>'
    if site.is_mirrored:
        yield "<p>This changes only the copy, not the website.</p>"
    if plan.override_locks:
        yield "<p>Locks on permanent addresses are overridden.</p>"
    yield "<ol>" + "".join(f"<li>{escape(str(step))}</li>" for step in plan.steps) + "</ol>"
    for refusal in plan.refusals:
        yield f'<p class="refusal"><b>{escape(refusal.headline)}</b> {escape(refusal.advice)}</p>'
    breaks = [(each.path, each.line or "", each.link) for each in plan.breaks]
    yield from _table("Links that would break", ("Page", "Line", "Link"), breaks)
    yield from _table("To check by hand: paths that are not links", ("File", "Line", "Text"), plan.mentions)
    yield from _table("Files that could not be looked into", ("File",), list(zip(plan.unread)))
    conflicts = [(each.path, EXPLANATIONS[each.cause]) for each in plan.conflicts]
    yield from _table("Conflicts, left as they are in production", ("File", "Why"), conflicts)
    yield from _table("Who will be told", ("E-mail",), list(zip(plan.told)))
    files = [(old, f"Moves to {new}" if new else "Deleted") for old, new in plan.renames.items()]
    files += [(path, "New") for path in plan.added] + [(path, "Replaced") for path in plan.replaced]
    yield from _table("Files", ("File", "What happens"), files)
    if plan.edited:
        yield f"<h2>Links to update ({plan.link_count:,})</h2>"
        yield from (_edits(file, plan.link_count <= _OPEN_UP_TO_LINKS) for file in plan.edited)
    yield from _table("To make the same move on the website", ("Address", "What to do"), plan.worklist)
    yield "</html>"


def _table(heading: str, columns: Iterable[str], rows: Sequence[Iterable[object]]) -> Iterator[str]:
    if rows:
        yield f"<h2>{heading} ({len(rows):,})</h2>\n<table><tr><th>{'<th>'.join(columns)}"
        yield from ("<tr>" + "".join(f"<td>{escape(str(cell))}" for cell in row) for row in rows)
        yield "</table>"


def _edits(file: EditedFile, is_open: bool) -> str:
    rows = "\n".join(
        f"<tr><th>Line {edit.line}<td>{escape(edit.text_before, False)}<del>{escape(edit.before)}</del>"
        f"<ins>{escape(edit.after)}</ins>{escape(edit.text_after, False)}"
        for edit in file.edits
    )
    summary = f"<summary>{escape(file.path)}: {counted(len(file.edits), 'link')}</summary>"
    return f"<details{' open' if is_open else ''}>{summary}<table>\n{rows}</table></details>"
