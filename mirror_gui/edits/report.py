"""The edits of one or more sites as a page that needs nothing else, and as plain text."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from mirror_gui.links.addresses import is_web
from mirror_gui.links.tokens import hide, without_token_values
from mirror_gui.model.edits import Edit, EditKind, Edits, Spot
from mirror_gui.model.files import ChangeKind
from mirror_gui.model.site import Site
from mirror_gui.resources import RESOURCES
from mirror_gui.words import counted, one_line

MOST_LINES = 30  # for one site, in plain text
_MARK = b'<meta name="generator" content="Site Mirror changes">'


class Section(NamedTuple):
    site: Site
    edits: Edits
    remark: str = ""  # what a reader must know to trust it
    is_known: bool = True

    @property
    def summary(self) -> str:
        if not self.is_known:
            return self.remark
        count, others = len(self.edits.edits), self.edits.others
        edits = f"{counted(count, 'edit')}." if count else "No wording, document or picture changed."
        rest = f"{counted(others, 'file')} changed only in markup, styles or scripts." if others else ""
        return " ".join(filter(None, (edits, rest, self.remark)))


def report_page(heading: str, sections: Sequence[Section]) -> bytes:
    head = (RESOURCES / "report-head.html").read_text("utf-8")
    parts = [f"{head}<title>{escape(heading)}</title>\n<h1>{escape(heading)}</h1>"]
    parts += [hide("\n".join(_markup_of(each)), each.site.address_tokens) for each in sections]
    return "\n".join([*parts, ""]).encode(errors="replace")


def is_report_page(file: Path) -> bool:
    with file.open("rb") as stream:
        return _MARK in stream.read(200)


def report_text(heading: str, sections: Sequence[Section]) -> str:
    lines = [heading]
    for each in sections:
        edits = each.edits.edits
        own = [
            "",
            one_line(each.site.name),
            each.summary,
            *(f"- {edit.headline}" for edit in edits[:MOST_LINES]),
        ]
        own += [f"and {len(edits) - MOST_LINES:,} more"] if len(edits) > MOST_LINES else []
        lines.append(hide("\n".join(own), each.site.address_tokens))
    return "\n".join([*lines, ""])


def _markup_of(section: Section) -> Iterator[str]:
    yield f'<h2 dir="auto">{escape(section.site.name)}</h2>\n<p class="quiet">{escape(section.summary)}</p>'
    if section.edits.edits:
        yield "<table>"
        for edit in section.edits.edits:
            yield f'<tr><th dir="auto">{_where(edit)}</th><td dir="auto">{_what(edit)}</td></tr>'
        yield "</table>"


def _where(edit: Edit) -> str:
    star = "★ " if edit.is_starred else ""
    if len(edit.spots) == 1:
        return star + _link(edit.spots[0])
    pages = "".join(f"<li>{_link(spot)}</li>" for spot in edit.spots)
    return f"<details><summary>{star}{escape(edit.subject)}</summary><ul>{pages}</ul></details>"


def _link(spot: Spot) -> str:
    record = spot.change.record
    if spot.change.kind is ChangeKind.REMOVED or record.path != spot.path or not is_web(record.address):
        return escape(spot.name)
    return (
        f'<a href="{escape(without_token_values(record.address))}" rel="noreferrer">{escape(spot.name)}</a>'
    )


def _what(edit: Edit) -> str:
    if edit.kind is EditKind.WORDING:
        before, after = map(escape, edit.surroundings)
        sides = [
            f"<{tag}>{escape(text)}</{tag}>"
            for tag, text in (("del", edit.removed), ("ins", edit.added))
            if text
        ]
        return f"{before}{' → '.join(sides)}{'' if edit.added else ' '}{after}"
    if edit.kind is EditKind.RENAMED:
        return escape(f"Renamed: {edit.removed} → {edit.added}")
    words = edit.subject if edit.kind in (EditKind.NEW, EditKind.REMOVED) else edit.gist
    return escape(f"{words[:1].upper()}{words[1:]}. {edit.note}".strip())
