"""Ready to travel: the verdict on whether a copy works with no internet, and what will not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QDialog, QProgressBar, QTabWidget, QWidget

from mirror_gui.app.places import local_folder
from mirror_gui.app.travel import Flaw, Readiness, Shortfall, Verdict, check_readiness
from mirror_gui.errors import MirrorError
from mirror_gui.links.copy_links import Need
from mirror_gui.model.offline_check import PageFault
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor, Progress
from mirror_gui.ui import wording
from mirror_gui.ui.file_actions import open_entry
from mirror_gui.ui.page_faults import PageFaults
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, IconLabel, Label, OnClick, button, primary_button
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row
from mirror_gui.ui.widgets.menus import Entry
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, show_two_lines, two_lines
from mirror_gui.ui.wording import remedy_words, tr
from mirror_gui.ui.workspace import Task, Workspace

WIDTH, WIDTH_WITH_PICTURES, FULL_HEIGHT = 760, 960, 560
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


class TravelDialog(QDialog):
    """Checks a copy as soon as it opens, and gives the verdict. Closing it stops the check."""

    def __init__(
        self, workspace: Workspace, site: Site, parent: QWidget | None = None, known: Readiness | None = None
    ) -> None:
        super().__init__(parent)
        self._workspace, self._site = workspace, site
        self._task: Task | None = None
        self.setWindowTitle(self.tr("Ready to travel?"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._icon = IconLabel("travel", 44, "accent")
        self.headline = Label(role="title", wrap=True)
        self.sentence = Label(wrap=True, selectable=True)
        self.not_checked = Label(role="muted", wrap=True, selectable=True)
        self.reason = Banner()
        self.step, self.bar = ElidedLabel(role="muted"), QProgressBar()
        self.bar.setAccessibleName(self.tr("Progress"))
        self.faults, self.exceptions = PageFaults(workspace), Exceptions()
        self.lists = QTabWidget()
        self.lists.addTab(self.faults, self.tr("Pages to look at"))
        self.lists.addTab(self.exceptions, self.tr("What needs the internet"))
        for each in (self.faults, self.exceptions):
            each.setContentsMargins(0, Space.S, 0, 0)
        self.again_button = button(self.tr("Check again"), self._start, "sync")
        self.cancel_button = button(self.tr("Cancel"), self.reject)
        self.close_button = primary_button(self.tr("Close"), self.accept)
        self._progress = panel(column(self.bar, self.step, spacing=Space.S))
        top = row(column(self._icon, STRETCH), spacing=Space.L)
        top.addLayout(column(self.headline, self.sentence, self.not_checked, spacing=Space.XS), 1)
        whole = column(top, self.reason, self._progress, spacing=Space.L, margin=Space.XL)
        whole.addWidget(self.lists, 1)
        whole.addLayout(row(self.again_button, STRETCH, self.cancel_button, self.close_button))
        self.setLayout(whole)
        self._whole = whole
        self.exceptions.table.row_activated.connect(lambda chosen: self._open(chosen.shortfall))
        self.faults.table.row_activated.connect(self._open)
        self.exceptions.table.entries_for = lambda chosen: self._entries(chosen.shortfall)
        self.faults.table.entries_for = self._entries
        QShortcut(QKeySequence.StandardKey.Find, self, self.exceptions.search.setFocus)
        self.finished.connect(self._stop)
        if known:
            self._show((known, exception_rows(known.shortfalls)))
        else:
            self._start()

    def _start(self) -> None:
        app, site = self._workspace.app, self._site

        def check(monitor: Monitor) -> tuple[Readiness, list[ExceptionRow]]:
            readiness = check_readiness(app, site, monitor)
            return readiness, exception_rows(readiness.shortfalls)

        waits = self._workspace.is_busy(site)
        self._task = self._workspace.start(
            site, self.tr("Getting ready to travel"), check, self._show, self._failed
        )
        self._task.progressed.connect(self._show_progress)
        self._task.finished.connect(self._ended)
        self._show_progress(
            Progress(self.tr("Waiting for other work to finish") if waits else self.tr("Starting"))
        )
        sentence = self.tr(
            "“{name}” is brought up to date, and then each of its files on this computer is checked."
        )
        self.reason.hide()
        self._tell("travel", self.tr("Checking your copy…"), sentence.format(name=site.name), is_working=True)

    def _stop(self) -> None:
        if self._task:
            self._task.finished.disconnect(self._ended)
            self._task.cancel()
            self._task = None

    def _ended(self) -> None:
        self._task = None
        if not self._progress.isHidden():  # cancelled from outside
            self._tell("info", self.tr("The check was stopped"), self.tr("Your copy is safe."))

    def _show_progress(self, progress: Progress) -> None:
        self.bar.setRange(0, progress.total)
        self.bar.setValue(min(progress.done, progress.total))
        self.step.setText(wording.step(progress))

    def _show(self, found: tuple[Readiness, list[ExceptionRow]]) -> None:
        readiness, rows = found
        faults = readiness.check.failing + readiness.check.untried
        self.exceptions.show_rows(rows)
        self.faults.show_pages(faults)
        self.lists.setTabVisible(0, bool(faults))
        self.lists.setTabVisible(1, bool(rows))
        self.lists.tabBar().setVisible(bool(faults and rows))
        has_flaws = any(isinstance(each.kind, Flaw) for each in readiness.shortfalls)
        self.lists.setCurrentWidget(self.faults if faults and not has_flaws else self.exceptions)
        if reason := readiness.reason:
            self.reason.tell(
                "bad" if readiness.verdict is Verdict.NOT_READY else "warning",
                f"{reason.headline} {reason.advice}".strip(),
                self._ways_out(readiness),
                "offline" if readiness.offline else "",
            )
        icon_name, headline = verdict_words(readiness)
        not_checked = "" if readiness.verdict is Verdict.NOT_READY else "; ".join(readiness.not_checked)
        self._tell(icon_name, headline, self._facts(readiness), not_checked, has_lists=bool(rows or faults))

    def _facts(self, readiness: Readiness) -> str:
        tried = self.tr("{pages} tried in a browser with no internet.").format(
            pages=wording.count(readiness.check.tried, self.tr("page was"), self.tr("pages were"))
        )
        if readiness.verdict is Verdict.NOT_READY:
            words = self.tr("Not all of “{name}” would work without the internet.")
            if not readiness.check.failing:
                words, tried = self.tr("“{name}” would not open properly without the internet."), ""
            return f"{words.format(name=self._site.name)} {tried}".strip()
        whole = self.tr("“{name}” is whole on this computer: {pages}, {size} in all.")
        facts = [
            whole.format(
                name=self._site.name, pages=wording.pages(readiness.pages), size=wording.size(readiness.size)
            )
        ]
        if readiness.verdict is Verdict.READY:
            facts.append(self.tr("It is up to date."))
        elif readiness.synced_at:
            when = wording.moment(readiness.synced_at, self._workspace.app.clock())
            facts.append(self.tr("It was last synced at {time}.").format(time=when))
        if readiness.check.tried:
            facts.append(tried)
        if readiness.repaired:
            facts.append(
                self.tr("{files} had to be put back.").format(files=wording.files(readiness.repaired))
            )
        if readiness.shortfalls:
            facts.append(self.tr("The exceptions are listed below."))
        return " ".join(facts)

    def _ways_out(self, readiness: Readiness) -> list[tuple[str, OnClick]]:
        workspace, site = self._workspace, self._site

        def leave_for(step: OnClick) -> OnClick:
            def leave() -> None:
                self.accept()
                if isinstance(above := self.parentWidget(), QDialog):  # the one for all sites
                    above.accept()
                workspace.site_wanted.emit(site.id)
                step()

            return leave

        if (remedy := readiness.reason and readiness.reason.remedy) and (words := remedy_words(remedy)):
            return [(words, leave_for(lambda: workspace.remedy_wanted.emit(site.id, remedy)))]
        if (folder := local_folder(site.folder)) is None:
            return [(self.tr("Settings…"), leave_for(lambda: workspace.settings_wanted.emit(site.id)))]
        if any(isinstance(each.kind, Flaw) for each in readiness.shortfalls):
            return [(self.tr("Show the folder"), lambda: workspace.open_path(folder.parent))]
        if readiness.reason and readiness.reason.is_in_problems:
            return [(self.tr("Show problems"), leave_for(lambda: workspace.navigate.emit("problems", "")))]
        return []

    def _failed(self, error: Exception) -> None:
        known = isinstance(error, MirrorError)
        self._tell("warning", self.tr("The copy could not be checked"), str(error) if known else "")
        if not known:
            self._workspace.show_error(error)

    def _tell(
        self,
        icon_name: str,
        headline: str,
        sentence: str,
        not_checked: str = "",
        is_working: bool = False,
        has_lists: bool = False,
    ) -> None:
        middle, room = self.geometry().center(), self.screen().availableGeometry()
        self._icon.set_icon(icon_name, "accent" if is_working else "")
        self.headline.setText(headline)
        self.sentence.setText(sentence)
        self.not_checked.setText(self.tr("Not checked: {what}.").format(what=not_checked))
        self.not_checked.setVisible(bool(not_checked))
        self.lists.setVisible(has_lists)
        for each in (self._progress, self.cancel_button):
            each.setVisible(is_working)
        for each in (self.again_button, self.close_button):
            each.setVisible(not is_working)
        (self.cancel_button if is_working else self.close_button).setFocus()
        self._whole.activate()
        width = (
            min(WIDTH_WITH_PICTURES, room.width() - Space.XXL)
            if has_lists and self.lists.isTabVisible(0)
            else WIDTH
        )
        self.resize(
            width,
            min(FULL_HEIGHT, room.height() - Space.XXL)
            if has_lists
            else self._whole.totalHeightForWidth(width),
        )
        if self.isVisible():  # Growing only downwards would push the buttons off a small screen.
            corner = self.pos() + middle - self.geometry().center()
            self.move(max(corner.x(), room.left()), max(corner.y(), room.top()))

    def _entries(self, chosen: Shortfall | PageFault) -> list[Entry]:
        entry = open_entry(self._workspace, self._site, chosen.path)
        return [entry] if entry else []

    def _open(self, chosen: Shortfall | PageFault) -> None:
        folder = local_folder(self._site.folder)
        if folder and chosen.path.endswith((".html", ".htm")):
            self._workspace.open_path(folder / chosen.path)


def verdict_words(readiness: Readiness) -> tuple[str, str]:
    """An icon's name and a headline."""
    if readiness.verdict is Verdict.READY:
        return "good", tr("Ready to travel")
    if readiness.verdict is Verdict.NOT_READY:
        return "bad", tr("Not ready to travel")
    if not readiness.check.obstacle:
        return "warning", tr("It works offline, but may be out of date")
    if readiness.is_up_to_date:
        return "warning", tr("It is up to date, but not fully checked")
    return "warning", tr("It is not fully checked, and may be out of date")


def exception_rows(shortfalls: Sequence[Shortfall]) -> list[ExceptionRow]:
    """The rows of what will not work offline.

    The most noticeable kinds first, so that a link in every page's footer does not bury them.
    """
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
        Need.REQUEST: _Words(
            "script",
            tr("Parts that ask the server"),
            tr("A part of the page needs the internet"),
            tr("{number} parts of the page need the internet"),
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
