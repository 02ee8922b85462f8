"""A plan as one HTML page that needs nothing else, for a colleague to review."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from mirror_gui.model.conflicts import EXPLANATIONS
from mirror_gui.model.plan import EditGroup, Fate, Plan, TreeRow
from mirror_gui.model.site import Site
from mirror_gui.words import counted

_FATES = {Fate.MOVED: "moves", Fate.NEW: "new", Fate.DELETED: "deleted"}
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
details th { width: 30%; font-weight: 400; opacity: .7; overflow-wrap: anywhere }
.trees { display: flex; flex-wrap: wrap; gap: 0 3rem }
.trees section { flex: 1 1 18rem }
.trees div { padding-left: calc(var(--depth) * 1.4rem); overflow-wrap: anywhere }
small { opacity: .7 }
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
    if any(plan.trees):
        sides = (_tree(heading, rows) for heading, rows in zip(("Before", "After"), plan.trees, strict=True))
        yield f'<div class="trees">{"".join(sides)}</div>'
    breaks = [(each.path, each.line or "", each.link) for each in plan.breaks]
    yield from _table("Links that would break", ("Page", "Line", "Link"), breaks)
    if plan.edited:
        yield f"<h2>Links to update ({plan.link_count:,})</h2>"
        yield from map(_edits, plan.edit_groups())
    mentions = [(each.path, each.line or "", each.text) for each in plan.mentions]
    yield from _table("To check by hand", ("File", "Line", "Text"), mentions)
    yield from _table("Files that could not be looked into", ("File",), list(zip(plan.unread)))
    conflicts = [(each.path, EXPLANATIONS[each.cause]) for each in plan.conflicts]
    yield from _table("Conflicts, left as they are in production", ("File", "Why"), conflicts)
    yield from _table("Pages that run that code", ("Page",), list(zip(plan.pages_to_try)))
    yield from _table("Who will be told", ("E-mail",), list(zip(plan.told)))
    files = [(old, f"Moves to {new}" if new else "Deleted") for old, new in plan.renames.items()]
    files += [(path, "New") for path in plan.added] + [(path, "Replaced") for path in plan.replaced]
    files += [(f"{path}/", "New") for path in plan.new_folders]
    yield from _table("Files", ("File", "What happens"), files)
    yield from _table("To make the same move on the website", ("Address", "What to do"), plan.worklist)
    yield "</html>"


def _table(heading: str, columns: Iterable[str], rows: Sequence[Iterable[object]]) -> Iterator[str]:
    if rows:
        yield f"<h2>{heading} ({len(rows):,})</h2>\n<table><tr><th>{'<th>'.join(columns)}"
        yield from ("<tr>" + "".join(f"<td>{escape(str(cell))}" for cell in row) for row in rows)
        yield "</table>"


def _tree(heading: str, rows: Sequence[TreeRow]) -> str:
    lines = []
    for depth, name, files, fate in rows:
        notes = ", ".join(filter(None, (_FATES.get(fate), counted(files, "file") if files else "")))
        words = f"<strong>{escape(name)}</strong>" if fate else escape(name)
        lines.append(f'<div style="--depth:{depth}">{words} <small>{notes}</small></div>')
    return f"<section><h2>{heading}</h2>{''.join(lines)}</section>"


def _edits(group: EditGroup) -> str:
    rows = "\n".join(
        f"<tr><th>{escape(path)}, line {edit.line}"
        f"<td>{escape(edit.text_before, False)}<del>{escape(edit.before)}</del>"
        f"<ins>{escape(edit.after)}</ins>{escape(edit.text_after, False)}"
        for path, edit in group.edits
    )
    becomes = escape(" → ".join(group.cause)) if any(group.cause) else "Links out of what moves"
    amount = f"{counted(len(group.edits), 'link')} in {counted(group.pages, 'page')}"
    return f"<details><summary>{becomes}, {amount}</summary><table>\n{rows}</table></details>"
