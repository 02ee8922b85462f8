"""What will not work offline, by page."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QWidget

from mirror_gui.app.travel import Flaw, Shortfall
from mirror_gui.links.copy_links import Need
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import STRETCH, Column, Label, RowsModel, RowsTable, SearchField, column, row
from mirror_gui.ui.widgets.two_lines import show_two_lines, two_lines
from mirror_gui.ui.wording import tr

_MOST_ADDRESSES = 12  # in a tooltip
_ON_SITE_TOO = "on-site-too"


class ExceptionRow(NamedTuple):
    shortfall: Shortfall
    page: str
    what: str
    icon: str


class _Words(NamedTuple):
    icon: str
    heading: str
    one: str
    many: str


def exception_rows(shortfalls: Sequence[Shortfall]) -> list[ExceptionRow]:
    """The most noticeable kinds first, so that a link in every page's footer does not bury them."""
    words = _words()
    rank = {kind: number for number, kind in enumerate(words)}
    rows = []
    for each in sorted(shortfalls, key=lambda shortfall: rank[_kind_of(shortfall)]):
        icon, _, one, many = words[_kind_of(each)]
        what = many.format(number=f"{len(each.addresses):,}") if len(each.addresses) > 1 else one
        page = two_lines(each.title, each.path) if each.title else two_lines(each.path, "")
        rows.append(
            ExceptionRow(each, page, two_lines(what, *each.addresses[:_MOST_ADDRESSES] or [""]), icon)
        )
    return rows


class Exceptions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        columns: list[Column[ExceptionRow]] = [
            Column(self.tr("Page or file"), lambda row: row.page),
            Column(self.tr("Without the internet"), lambda row: row.what, icon=lambda row: row.icon),
        ]
        self.table = RowsTable(RowsModel(columns), self.tr("What will not work offline"))
        show_two_lines(self.table, 0, 1)
        self.kinds = QComboBox()
        self.kinds.setAccessibleName(self.tr("Kind"))
        self.kinds.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.search = SearchField()
        self.search.setMaximumWidth(5 * Space.XXL)
        top = row(Label(self.tr("Exceptions"), "strong"), STRETCH, self.search, self.kinds)
        self.setLayout(column(top, self.table, spacing=Space.S))
        self.search.searched.connect(self.table.rows.set_search)
        self.kinds.currentIndexChanged.connect(self._narrow)

    def show_rows(self, rows: list[ExceptionRow]) -> None:
        things: defaultdict[str, set[str]] = defaultdict(set)  # each once, however many pages name it
        for shortfall in (each.shortfall for each in rows):
            things[_kind_of(shortfall)].update(each or shortfall.path for each in shortfall.addresses or [""])
        self.table.rows.set_rows([])
        self.search.clear()
        self.kinds.clear()
        self.kinds.addItem(self.tr("Everything"), "")
        for kind, words in _words().items():
            if things[kind]:
                self.kinds.addItem(f"{words.heading}: {len(things[kind]):,}", str(kind))
        self.table.rows.set_rows(rows)

    def _narrow(self) -> None:
        kind = self.kinds.currentData()
        self.table.rows.set_filter((lambda each: _kind_of(each.shortfall) == kind) if kind else None)


def _kind_of(shortfall: Shortfall) -> str:
    return _ON_SITE_TOO if shortfall.on_site_too else shortfall.kind


def _words() -> dict[str, _Words]:
    return {
        Flaw.MISSING: _Words("bad", tr("Missing"), tr("It is not on this computer"), ""),
        Flaw.DAMAGED: _Words("bad", tr("Damaged"), tr("It is damaged, or was edited"), ""),
        Flaw.ONLINE_ONLY: _Words("cloud", tr("Online-only"), tr("It is online-only"), ""),
        Need.PICTURE: _Words(
            "picture", tr("Pictures"), tr("A picture is missing"), tr("{number} pictures are missing")
        ),
        Need.VIDEO: _Words(
            "video",
            tr("Video"),
            tr("A video or sound will not play"),
            tr("{number} videos or sounds will not play"),
        ),
        Need.EMBEDDED: _Words(
            "globe",
            tr("Embedded pages"),
            tr("An embedded page will be blank"),
            tr("{number} embedded pages will be blank"),
        ),
        Need.PART: _Words(
            "style",
            tr("Styles and scripts"),
            tr("A style, script or font is missing"),
            tr("{number} styles, scripts or fonts are missing"),
        ),
        Need.FORM: _Words(
            "form", tr("Forms"), tr("A form cannot be sent"), tr("{number} forms cannot be sent")
        ),
        Need.LINK: _Words(
            "link", tr("Links"), tr("A link needs the internet"), tr("{number} links need the internet")
        ),
        _ON_SITE_TOO: _Words(
            "broken-link",
            tr("Missing on the live site too"),
            tr("Missing on the live site too"),
            tr("{number} are missing on the live site too"),
        ),
    }
