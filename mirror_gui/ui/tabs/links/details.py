"""One file: what links to it, and where it links."""

from typing import NamedTuple
from urllib.parse import unquote

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from mirror_gui.app.map.link_map import Lines, LinkMap, Targets
from mirror_gui.app.places import local_folder
from mirror_gui.links.media import media_type_for
from mirror_gui.model.findings import Condition
from mirror_gui.model.graph import SiteFile
from mirror_gui.ui.icons import icon_for
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, quiet_button, segments
from mirror_gui.ui.widgets.layouts import STRETCH, FlowLayout, column, panel, row, stack
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, name_over, show_two_lines
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace
from mirror_gui.words import one_line

INCOMING, OUTGOING = 0, 1
_SCROLL_PAUSE_MS = 80
_ROWS_AT_ONCE = 4
_LINES_SHOWN = 2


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


class _LinksTable(RowsTable[LinkRow]):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignores a double click whose first click went to another file."""
        if self.current_row() is not None:
            super().mouseDoubleClickEvent(event)


class FileDetails(QWidget):
    """Lists one file's links. Lines are looked up only for the rows in view, as there may be thousands."""

    followed = Signal(str)

    def __init__(self, workspace: Workspace, back_button: QPushButton) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[LinkMap, SiteFile] | None = None
        self._rows: dict[int, list[LinkRow]] = {}
        self._lines: dict[str, Lines] = {}
        self._unread = ""
        self.name = ElidedLabel("", "heading")
        self.path = ElidedLabel("", "muted", middle=True)
        self.open_button = quiet_button(self.tr("Open"), self._open, "open")
        self.map_button = quiet_button(self.tr("Show on map"), lambda: self._go_to("map"), "map")
        self.move_button = quiet_button(self.tr("Move…"), lambda: self._go_to("move"), "folder-move")
        self.direction = segments(self.tr("Links in or out"), "", "")  # named in `_show_counts`
        self.direction.currentChanged.connect(self._show_rows)
        self.table = self._make_table()
        self.nothing = EmptyState("link", "")
        self._body = stack(self.table, panel(column(self.nothing), "card"))
        self._pause = QTimer(self, singleShot=True, interval=_SCROLL_PAUSE_MS)
        self._pause.timeout.connect(self._find_lines)
        self.table.verticalScrollBar().valueChanged.connect(lambda: self._pause.start())
        heading = row(column(self.name, self.path, spacing=2), back_button)
        heading.setStretch(0, 1)
        heading.setAlignment(back_button, Qt.AlignmentFlag.AlignTop)
        actions = FlowLayout(self.open_button, self.map_button, self.move_button, spacing=Space.M)
        whole = column(
            heading, actions, row(self.direction, STRETCH), self._body, spacing=Space.S, grow=self._body
        )
        self.setLayout(whole)

    def show_file(self, link_map: LinkMap, file: SiteFile) -> None:
        self._shown, self._rows, self._lines, self._unread = (link_map, file), {}, {}, ""
        self._workspace.drop_query(self)
        self.name.setText(file.name)
        self.path.setText(one_line(file.path))
        # Anything else might be a program, which the desktop would run.
        opens_itself = _is_for_reading(file) or local_folder(link_map.site.folder) is None
        self.open_button.setText(self.tr("Open") if opens_itself else self.tr("Open folder"))
        self._show_rows()
        if not link_map.graph.is_counted:
            return

        def outgoing(_: object) -> tuple[Targets, list[LinkRow]]:
            targets = link_map.targets(file.path)
            return targets, outgoing_rows(link_map, targets)

        self._workspace.query(
            self, lambda _: incoming_rows(link_map, file.path), self._got_incoming, key="in"
        )
        self._workspace.query(self, outgoing, self._got_outgoing, key="out")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pause.start()

    def _make_table(self) -> RowsTable[LinkRow]:
        target = Column[LinkRow](
            self.tr("Page or file"),
            lambda link: name_over(link.name, link.note),
            icon=lambda link: link.icon,
            tooltip=lambda link: "\n".join(filter(None, (link.address or link.name, link.note, link.detail))),
        )
        lines = Column[LinkRow](
            self.tr("Line"),
            lambda link: _listed(self._lines_of(link), _LINES_SHOWN),
            self._lines_of,
            tone=lambda _: "muted",
            tooltip=lambda link: _listed(self._lines_of(link), 50),
            width=8,
            numeric=True,
        )
        table = _LinksTable(RowsModel([target, lines], parent=self), self.tr("Links of this file"))
        show_two_lines(table, 0)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.clicked.connect(lambda index: self._follow(table.rows.shown()[index.row()], browse=False))
        table.row_activated.connect(lambda link: self._follow(link, browse=True))
        table.rows.modelReset.connect(self._find_lines)
        return table

    def _got_incoming(self, rows: list[LinkRow]) -> None:
        self._got(INCOMING, rows)

    def _got_outgoing(self, result: tuple[Targets, list[LinkRow]]) -> None:
        self._unread = result[0].unread
        self._got(OUTGOING, result[1])

    def _got(self, direction: int, rows: list[LinkRow]) -> None:
        self._rows[direction] = rows
        if direction == self.direction.currentIndex():
            self._show_rows()
        else:
            self._show_counts()

    def _show_counts(self) -> None:
        for direction, words in ((INCOMING, self.tr("Links in")), (OUTGOING, self.tr("Links out"))):
            rows = self._rows.get(direction)
            self.direction.setTabText(direction, words if rows is None else f"{words}  {len(rows):,}")

    def _show_rows(self) -> None:
        self._show_counts()
        rows = self._rows.get(self.direction.currentIndex())
        self.table.clearSelection()
        self.table.rows.set_rows(rows or ())
        self.table.scrollToTop()
        self._body.setCurrentIndex(int(rows == []))
        if self.direction.currentIndex() == INCOMING:
            self.nothing.tell(
                "link", self.tr("Nothing links here"), self.tr("Pages that link to it would be listed here.")
            )
        elif self._unread:
            self.nothing.tell("warning", self.tr("This file could not be read"), self._unread)
        else:
            self.nothing.tell(
                "link", self.tr("It links to nothing"), self.tr("Its links would be listed here.")
            )

    def _lines_of(self, link: LinkRow) -> Lines:
        return link.lines or self._lines.get(link.path, ())

    def _find_lines(self) -> None:
        if self._shown is None or self.direction.currentIndex() != INCOMING:
            return
        link_map, file = self._shown
        top = max(0, self.table.rowAt(0))
        rows_in_view = self.height() // self.table.verticalHeader().defaultSectionSize()
        in_view = self.table.rows.shown()[top : top + rows_in_view]
        if paths := [link.path for link in in_view if link.path and link.path not in self._lines][
            :_ROWS_AT_ONCE
        ]:
            self._workspace.query(
                self,
                lambda monitor: link_map.lines_to(file.path, paths, monitor),
                self._got_lines,
                key="lines",
            )

    def _got_lines(self, lines: dict[str, Lines]) -> None:
        self._lines.update(lines)
        self.table.viewport().update()
        self._find_lines()

    def _follow(self, link: LinkRow, browse: bool) -> None:
        if link.path:
            self.followed.emit(link.path)
        elif browse and link.address.lower().startswith(("http://", "https://")):
            self._workspace.open_url(link.address)

    def _go_to(self, tab: str) -> None:
        if self._shown:
            self._workspace.navigate.emit(tab, self._shown[1].path)

    def _open(self) -> None:
        if self._shown:
            link_map, file = self._shown
            if folder := local_folder(link_map.site.folder):
                place = folder / file.path
                self._workspace.open_path(place if _is_for_reading(file) else place.parent)
            else:  # The copy is only in Dropbox or a bucket.
                self._workspace.open_url(link_map.public.address(file.path))


def _is_for_reading(file: SiteFile) -> bool:
    """Whether a file is a page, document or picture, by its ending, as the desktop will judge it."""
    is_plain_page = file.path.lower().endswith((".html", ".htm", ".xhtml"))
    return is_plain_page or icon_for(media_type_for(file.path)) in ("document", "picture", "video")


def _listed(lines: Lines, most: int) -> str:
    if len(lines) <= most:
        return ", ".join(map(str, lines))
    return ", ".join(map(str, lines[: most - 1])) + f" +{len(lines) - most + 1:,}"
