"""The rows that list one file's links, in the user's words."""

from typing import NamedTuple
from urllib.parse import unquote

from mirror_gui.app.map.link_map import Lines, LinkMap, Targets
from mirror_gui.model.findings import Condition
from mirror_gui.model.graph import SiteFile
from mirror_gui.ui.icons import icon_for
from mirror_gui.ui.wording import tr
from mirror_gui.words import one_line


class LinkRow(NamedTuple):
    name: str
    note: str
    icon: str
    path: str = ""  # of the file at the other end, if there is one
    address: str = ""  # otherwise where a browser may be sent
    lines: Lines = ()
    tone: str = ""
    detail: str = ""


def file_row(file: SiteFile) -> LinkRow:
    return LinkRow(file.name, one_line(file.path), icon_for(file.media_type), file.path)


def incoming_rows(link_map: LinkMap, path: str) -> list[LinkRow]:
    graph = link_map.graph
    note = tr("Outside site, from your register")
    outside = [LinkRow(_short(page), note, "globe", address=page) for page in link_map.outside_pages(path)]
    return outside + [file_row(graph.files[number]) for number in graph.sources[graph.numbers[path]]]


def outgoing_rows(link_map: LinkMap, targets: Targets) -> list[LinkRow]:
    """Lists where a file links: what needs mending, then pages, then the rest, each in file order."""
    looks = {
        Condition.MISSING: (tr("Broken: nothing is there"), "broken-link", "bad"),
        Condition.UNPARSABLE: (tr("Broken: not an address"), "broken-link", "bad"),
        Condition.NOT_CHECKED: (tr("Could not be checked"), "warning", "warning"),
        Condition.NOT_COPIED: (tr("Not in the copy; needs the internet"), "globe", ""),
        Condition.OUTSIDE: (tr("Outside this site; not checked"), "globe", ""),
    }
    rows = []
    for end, lines in targets.lines.items():
        if end.has_file and end.target in link_map.graph.numbers:
            row = file_row(link_map.graph.files[link_map.graph.numbers[end.target]])
            if end.condition is Condition.LETTER_CASE:
                note = tr("Capitals differ from {path}").format(path=row.note)
                row = row._replace(note=note, icon="warning", tone="warning")
        else:
            note, icon, tone = looks.get(end.condition, looks[Condition.NOT_CHECKED])
            row = LinkRow(
                _short(end.target.removeprefix(link_map.public.root) or end.target),
                note,
                icon,
                address=end.target,
                tone=tone,
            )
        rows.append(row._replace(lines=lines, detail=end.detail))
    return sorted(rows, key=lambda row: (row.tone != "bad", not row.tone, row.icon != "page"))


def _short(address: str) -> str:
    return one_line(unquote(address.removeprefix("https://").removeprefix("http://")))
