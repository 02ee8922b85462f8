"""One change, seen four ways. Only the pane that is in view is read."""

from collections.abc import Callable
from enum import IntEnum
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QWidget

from mirror_gui.app import previews
from mirror_gui.app.changes import Comparison
from mirror_gui.app.previews import Drawable, LinkFixes, Pair
from mirror_gui.errors import MirrorError
from mirror_gui.links.media import has_links
from mirror_gui.model.edits import Edit, EditKind
from mirror_gui.model.files import Change, ChangeKind, FileRecord
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.preview.change_rows import dates_of, name_of, route_of
from mirror_gui.ui.preview.page_view import PageView
from mirror_gui.ui.preview.pictures_view import MOST_PAIRS, Pictures, PicturesView, read_pictures
from mirror_gui.ui.preview.text_views import FixesView, Folded, WordingView, fold_unchanged
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, Label, segments
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row, stack
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

T = TypeVar("T")
_PATIENCE_MS = 250


class Pane(IntEnum):
    PAGE = 0
    WORDING = 1
    PICTURES = 2
    FIXES = 3


class ChangePreview(QWidget):
    """Shows one change in four panes.

    `buttons` is the layout beside the title, for what a screen offers to do with the file.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[Comparison, Change] | None = None
        self._edit: Edit | None = None
        self._wanted: Pane | None = None  # the user's own choice
        self.title = ElidedLabel(role="heading")
        self.facts = ElidedLabel(role="muted", middle=True)
        self.buttons = row()
        self.panes = segments(tr("What to show"), tr("Page"), tr("Wording"), tr("Pictures"), tr("Link fixes"))
        self.sides = segments(tr("Which version"), tr("Before"), tr("After"))
        self.sides.setCurrentIndex(1)
        self.note = Label(role="muted", wrap=True)
        self.message = EmptyState("page", "")
        self.wording, self.pictures = WordingView(), PicturesView()
        self.fixes, self.page = FixesView(), PageView()
        self._card = panel(column(self.message), "card")
        self._stack = stack(self._card, self.wording, self.pictures, self.fixes, self.page)
        words = column(self.title, self.facts, spacing=2)
        heading = row(words, self.buttons, grow=words)
        self.beside_panes = row(self.panes, STRETCH)
        self._top = panel(column(heading, self.beside_panes, spacing=Space.S))
        remark = row(self.note, self.sides, grow=self.note)
        self.setLayout(column(self._top, remark, self._stack, spacing=Space.S, grow=self._stack))
        self._slow = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._slow.timeout.connect(lambda: self._say("clock", tr("One moment…")))
        self.panes.currentChanged.connect(self._pane_chosen)
        self.sides.currentChanged.connect(self._read)
        self.page.failed.connect(self._failed)
        self.page.marked.connect(self._note_mark)
        self.clear()

    def clear(self) -> None:
        self._shown = None
        self._workspace.drop_query(self)
        self._top.hide()
        self.sides.hide()
        self._say("page", tr("Choose an edit"), tr("The page is shown here, with the edit marked."))

    def show_change(self, comparison: Comparison, change: Change, edit: Edit | None = None) -> None:
        """`edit`, with its one spot in this file, is marked in the page."""
        if self._shown and (self._shown[0].fingerprint, self._shown[1], self._edit) == (
            comparison.fingerprint,
            change,
            edit,
        ):
            return
        self._shown, self._edit = (comparison, change), edit
        self.title.setText(name_of(change))
        self.facts.setText("  ·  ".join(each for each in (route_of(change), dates_of(change)) if each))
        offered = _panes_for(change.record)
        with QSignalBlocker(self.panes):
            for pane in Pane:
                self.panes.setTabEnabled(pane, pane in offered)
            liked = [each for each in (self._wanted, _usual_pane(edit)) if each in offered]
            self.panes.setCurrentIndex([*liked, *offered, Pane.WORDING][0] or 0)
        self.panes.setVisible(len(offered) > 1)
        self._top.show()
        self._read()

    def _pane_chosen(self, pane: int) -> None:
        self._wanted = Pane(pane)
        self._read()

    def _read(self) -> None:
        if self._shown is None:
            return
        comparison, change = self._shown
        pane, pair = Pane(self.panes.currentIndex()), Pair.of(change)
        self.sides.setVisible(pane is Pane.PAGE and change.record.is_page and all(pair))
        earlier = pair.after is None or (not self.sides.isHidden() and self.sides.currentIndex() == 0)
        copy = comparison.before if earlier else comparison.after
        record = pair.before if earlier and pair.before else change.record
        if not _panes_for(record):
            self._workspace.drop_query(self)
            sizes = dict.fromkeys(wording.size(each.size) for each in pair if each)
            self._say("document", tr("This kind of file has no preview"), " → ".join(sizes))
        elif pane is Pane.WORDING:
            self._ask(
                lambda monitor: fold_unchanged(previews.wording_of(copy, change, monitor)), self._show_wording
            )
        elif pane is Pane.PICTURES:
            self._ask(lambda monitor: _pictures_of(comparison, change, monitor), self._show_pictures)
        elif pane is Pane.FIXES:
            self._ask(lambda _: previews.link_fixes(copy, record), self._show_fixes)
        else:
            self._ask(lambda _: previews.drawable(copy, record.path), self._show_page)

    def _ask(self, work: Callable[[Monitor], T], on_result: Callable[[T], None]) -> None:
        self._slow.start()  # until then the last preview stays, which flickers less than clearing it
        self._workspace.query(self, work, on_result, self._failed)

    def _show_wording(self, folded: Folded) -> None:
        assert self._shown
        change = self._shown[1]
        if not folded.lines:
            self._say("page", tr("It has no wording"), _wording_note(change, False) if change.old else "")
            return
        self.wording.show_wording(folded, marked=all(Pair.of(change)))
        self._show(self.wording, _wording_note(change, folded.differs))

    def _show_pictures(self, found: tuple[list[Pictures], int]) -> None:
        assert self._shown
        pairs, total = found
        if not pairs:
            sentence = tr("Pictures that come, go or look different on this page are shown here.")
            self._say("picture", tr("No picture changed"), sentence)
            return
        self.pictures.show_pictures(pairs, named=not previews.is_picture(self._shown[1].record))
        first = tr("The first {shown} of {total} pictures.").format(shown=len(pairs), total=f"{total:,}")
        self._show(self.pictures, first if total > len(pairs) else "")

    def _show_fixes(self, found: LinkFixes) -> None:
        if not found.rewrites:
            sentence = (
                tr("Its links work in the copy as they are.") if found.links else tr("It has no links.")
            )
            self._say("link", tr("No link needed fixing"), sentence)
            return
        self.fixes.show_fixes(found.rewrites)
        note = tr("Fixed for the copy: {fixed} of {links}.")
        self._show(
            self.fixes, note.format(fixed=f"{len(found.rewrites):,}", links=wording.links(found.links))
        )

    def _show_page(self, page: Drawable) -> None:
        assert self._shown
        self._show(self.page, tr("Scripts and the internet are off."))
        edit = self._edit if page.copy is self._shown[0].after else None
        self.page.show_page(
            page, edit if edit and (edit.kind is EditKind.WORDING or edit.spots[0].picture) else None
        )

    def _note_mark(self, is_seen: bool) -> None:
        if not is_seen and self._stack.currentWidget() is self.page:
            self.note.setText(tr("The edit cannot be seen in the page itself. Wording shows it."))

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MirrorError):
            self._say("warning", error.headline, error.advice)
        else:
            self._say("warning", tr("This could not be shown"))
            self._workspace.show_error(error)

    def _say(self, icon_name: str, headline: str, sentence: str = "") -> None:
        self.message.tell(icon_name, headline, sentence)
        self._show(self._card, "")

    def _show(self, view: QWidget, note: str) -> None:
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self._slow.stop()
        self._stack.setCurrentWidget(view)


def _usual_pane(edit: Edit | None) -> Pane:
    if edit is None or edit.kind is EditKind.FILE or edit.spots[0].place:
        return Pane.WORDING
    return Pane.PICTURES if edit.kind is EditKind.PICTURE else Pane.PAGE


def _panes_for(record: FileRecord) -> list[Pane]:
    if record.is_page:
        return list(Pane)
    if previews.is_picture(record):
        return [Pane.PICTURES]
    if has_links(record.media_type):
        return [Pane.WORDING, Pane.FIXES]
    return [Pane.WORDING] if previews.has_wording(record) else []


def _pictures_of(comparison: Comparison, change: Change, monitor: Monitor) -> tuple[list[Pictures], int]:
    pairs = previews.changed_pictures(comparison.before, comparison.after, change)
    read = []
    for pair in pairs[:MOST_PAIRS]:
        monitor.check()
        read.append(read_pictures(comparison.before, comparison.after, pair))
    return read, len(pairs)


def _wording_note(change: Change, differs: bool) -> str:
    if change.kind is ChangeKind.NEW:
        return tr("All of this is new.")
    if change.kind is ChangeKind.REMOVED:
        return tr("This is what it said before it was removed.")
    if change.kind is ChangeKind.RELINKED:
        return tr(
            "The same on the site. Something that it links to came, moved or went, so its links changed."
        )
    if differs:
        return tr("Removed words are struck out; new ones are underlined.")
    if change.kind is ChangeKind.MOVED:
        return tr("It moved. The wording is the same.")
    if not change.differs:
        return tr("It has a new date, but nothing in it changed.")
    return tr("The wording is the same. Only the markup changed, such as layout, pictures or links.")
