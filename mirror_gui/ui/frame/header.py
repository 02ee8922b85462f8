"""A site's name, how it stands, and its main buttons."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from mirror_gui.model.site import Site
from mirror_gui.ui.background.board import Board
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.frame.more_menu import MoreMenu
from mirror_gui.ui.frame.opening import has_copy, open_copy
from mirror_gui.ui.frame.progress import ProgressLine
from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import Space, set_role
from mirror_gui.ui.widgets import (
    ElidedLabel,
    IconLabel,
    Label,
    button,
    column,
    panel,
    plain_tooltip,
    primary_button,
    row,
)


class Header(QWidget):
    site: Site

    def __init__(self, board: Board, actions: SiteActions) -> None:
        super().__init__()
        self._board = board
        workspace = board.workspace
        self.title = ElidedLabel(role="title")
        self.more_button = button(self.tr("More"))
        self.more_menu = MoreMenu(board, actions, self)
        self.more_button.setMenu(self.more_menu)
        self.more_menu.aboutToHide.connect(self._end_hover)
        self.check_button = button(self.tr("Check for changes"), lambda: actions.check(self.site))
        self.open_button = button(self.tr("Open copy"), lambda: open_copy(workspace, self.site), "open")
        self.sync_button = primary_button(self.tr("Sync"), lambda: actions.sync(self.site), "sync")
        self._explain(
            self.check_button,
            self.tr("See what a sync would change, and leave the copy as it is"),
            "Shift+F5",
        )
        self._explain(self.sync_button, self.tr("Check every file, and bring the copy up to date"), "F5")
        self._explain(self.open_button, self.tr("Works with no internet"), "Ctrl+O")
        self.sync_button.setMinimumWidth(self.sync_button.sizeHint().width())
        self.sign = IconLabel("up-to-date")
        self.sentence = Label(role="muted", wrap=True)
        self.progress = ProgressLine()
        words = row(self.sign, self.sentence)
        words.setStretch(1, 1)
        self._status = panel(words)
        self._status.setMinimumHeight(self.progress.sizeHint().height())  # So the tabs do not jump.
        top = row(
            self.title, Space.S, self.more_button, self.check_button, self.open_button, self.sync_button
        )
        top.setStretch(0, 1)
        self.setLayout(column(top, self._status, self.progress, spacing=Space.S))

    def show_site(self, site: Site) -> None:
        self.site = self.more_menu.site = site
        standing, task = self._board.standing(site), self._board.workspace.running(site)
        self.title.setText(site.name)
        self.sign.set_icon(standing.icon_name)
        self.sentence.setText(standing.sentence.strip())
        self.progress.follow(task)
        hidden, shown = (self._status, self.progress) if task else (self.progress, self._status)
        hidden.hide()
        shown.show()
        for each in (self.check_button, self.sync_button):
            each.setVisible(site.is_mirrored)
        status = self._board.status(site)
        self.sync_button.setEnabled(task is None)
        self.check_button.setEnabled(task is None and bool(status.synced_at))
        self.open_button.setEnabled(has_copy(site, status))
        if self.open_button.text() != (
            words := self.tr("Open copy") if site.is_mirrored else self.tr("Open folder")
        ):
            keys = self.open_button.shortcut()
            self.open_button.setText(words)
            self.open_button.setShortcut(keys)  # New words take the shortcut away.

    def give_way(self, to_tab: bool) -> None:
        """A screen has one prominent button, and a tab may have its own."""
        set_role(self.sync_button, "plain" if to_tab else "primary")
        self.sync_button.setIcon(icon("sync", "text" if to_tab else "on_accent"))

    def _end_hover(self) -> None:
        """The menu swallows the pointer's leaving, so the button would stay shaded."""
        self.more_button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)

    def _explain(self, target: QPushButton, words: str, keys: str) -> None:
        target.setShortcut(keys)
        native = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
        target.setToolTip(plain_tooltip(f"{words} ({native})"))
